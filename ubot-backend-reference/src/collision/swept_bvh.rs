//! A BVH in space and time, for bodies that move many times their size in a tick.
//!
//! Their swept AABBs would all overlap, even where they fly side by side and never meet. Here each
//! node has a box at the start and at the end of the tick, and moves linearly between them.

use ubot_physics_api::{DVec3, glam::Vec3};

use super::Aabb;
use crate::parallel::Split;

/// A box at the start and at the end of a tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MovingAabb {
    pub(crate) start: Aabb,
    pub(crate) end: Aabb,
}

impl MovingAabb {
    const EMPTY: Self = Self {
        start: Aabb::EMPTY,
        end: Aabb::EMPTY,
    };

    pub(crate) fn new(start: Aabb, displacement: DVec3) -> Self {
        let end = Aabb {
            min: start.min + displacement,
            max: start.max + displacement,
        };
        Self { start, end }
    }

    fn union(&self, other: &Self) -> Self {
        Self {
            start: self.start.union(&other.start),
            end: self.end.union(&other.end),
        }
    }

    /// Whether the two overlap at one and the same time.
    #[inline]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
        for (a, b) in [(self, other), (other, self)] {
            let (before, after) = (a.start.min - b.start.max, a.end.min - b.end.max);
            for (before, after) in before.to_array().into_iter().zip(after.to_array()) {
                match (before > 0.0, after > 0.0) {
                    (true, true) => return false,
                    (true, false) => enter = enter.max(before / (before - after)),
                    (false, true) => leave = leave.min(before / (before - after)),
                    (false, false) => {}
                }
            }
        }
        enter <= leave
    }
}

/// A complete binary tree in heap order, with at most one item in each leaf.
#[derive(Debug, Default)]
pub(crate) struct SweptBvh {
    nodes: Vec<MovingAabb>,
    centers: Vec<(Vec3, u32)>,
    split: Split,
}

impl SweptBvh {
    pub(crate) fn rebuild(&mut self, items: &[u32], aabb: impl Fn(u32) -> MovingAabb) {
        let center = |&item: &u32| (aabb(item).start.center().as_vec3(), item);
        self.centers.clear();
        self.centers.extend(items.iter().map(center));
        self.split = Split::new(items.len(), items.len());
        self.split.arrange(&mut self.centers);
        let leaves = self.split.count();
        self.nodes.resize(2 * leaves, MovingAabb::EMPTY);
        for node in (1..2 * leaves).rev() {
            self.nodes[node] = match node.checked_sub(leaves) {
                Some(leaf) => self.item(leaf).map_or(MovingAabb::EMPTY, &aabb),
                None => self.nodes[2 * node].union(&self.nodes[2 * node + 1]),
            };
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.centers.len()
    }

    fn item(&self, leaf: usize) -> Option<u32> {
        self.centers[self.split.range(leaf)]
            .first()
            .map(|center| center.1)
    }

    /// Visits each item whose box is `wanted`.
    pub(crate) fn search(&self, wanted: impl Fn(&MovingAabb) -> bool, mut visit: impl FnMut(u32)) {
        self.descend(1, &wanted, &mut visit);
    }

    fn descend(
        &self,
        node: usize,
        wanted: &impl Fn(&MovingAabb) -> bool,
        visit: &mut impl FnMut(u32),
    ) {
        if !wanted(&self.nodes[node]) {
            return;
        }
        match node.checked_sub(self.split.count()) {
            Some(leaf) => self.item(leaf).into_iter().for_each(visit),
            None => (2 * node..2 * node + 2).for_each(|child| self.descend(child, wanted, visit)),
        }
    }
}

//! A BVH over boxes that are added, moved and removed.
//!
//! It is a few bulk-built trees of geometrically growing capacity (the logarithmic method of
//! Bentley and Saxe). New boxes wait in a short list, which is then merged with the smallest trees,
//! so n insertions cost O(n log² n) in all. A box that moves a little is refitted in its tree. One
//! that jumps is inserted anew, since refitting would stretch its ancestors across the scene.

use ubot_physics_api::glam::Vec3;

use super::{Aabb, Cast, bvh::Bvh};

/// So few boxes are searched faster one by one.
const MAX_PENDING: usize = 16;
/// Each tree holds this many times as many boxes as the one before.
const GROWTH: usize = 8;
/// A tree is rebuilt after this many refits for each of its boxes.
const REFITS_PER_BOX: usize = 4;

#[derive(Clone, Copy, Debug)]
enum Location {
    Absent,
    Pending,
    Leaf { level: u8, leaf: u32 },
}

#[derive(Clone, Debug, Default)]
struct Level {
    tree: Bvh,
    /// Since the tree was built. Each may have made it worse.
    refits: usize,
}

/// Boxes by id. Searches are right at any time, and fast after [`optimize`](Self::optimize).
#[derive(Clone, Debug, Default)]
pub(crate) struct DynamicBvh {
    /// By id. A removed box is empty.
    boxes: Vec<Aabb>,
    locations: Vec<Location>,
    /// From the smallest to the largest.
    levels: Vec<Level>,
    /// The ids that are in no tree yet.
    pending: Vec<u32>,
    /// Scratch memory for building.
    centers: Vec<(Vec3, u32)>,
}

impl DynamicBvh {
    pub(crate) fn get(&self, id: u32) -> &Aabb {
        self.boxes.get(id as usize).unwrap_or(&Aabb::EMPTY)
    }

    /// Adds or moves a box.
    pub(crate) fn set(&mut self, id: u32, bounds: Aabb) {
        let at = id as usize;
        if at >= self.boxes.len() {
            self.boxes.resize(at + 1, Aabb::EMPTY);
            self.locations.resize(at + 1, Location::Absent);
        }
        let has_jumped = !self.boxes[at].overlaps(&bounds) || bounds.is_empty();
        self.boxes[at] = bounds;
        if let Location::Leaf { level, leaf } = self.locations[at] {
            let Level { tree, refits } = &mut self.levels[usize::from(level)];
            if has_jumped {
                tree.remove(leaf, id);
                self.locations[at] = Location::Absent;
            }
            tree.refit(leaf, |id| self.boxes[id as usize]);
            *refits += 1;
        }
        if matches!(self.locations[at], Location::Absent) && !bounds.is_empty() {
            self.locations[at] = Location::Pending;
            self.pending.push(id);
        }
    }

    pub(crate) fn remove(&mut self, id: u32) {
        self.set(id, Aabb::EMPTY);
    }

    /// Puts the pending boxes into a tree, and rebuilds the trees that refitting has degraded.
    #[inline]
    pub(crate) fn optimize(&mut self) {
        let is_degraded = |level: &Level| level.refits > REFITS_PER_BOX * level.tree.len();
        let degraded = self.levels.iter().rposition(is_degraded);
        if degraded.is_some() || self.pending.len() > MAX_PENDING {
            self.merge(degraded.unwrap_or(0));
        }
    }

    /// Builds one tree from the pending boxes and the levels up to `lowest`, or up to the first
    /// after it that can hold them all.
    fn merge(&mut self, lowest: usize) {
        let (mut level, mut capacity) = (0, MAX_PENDING * GROWTH);
        loop {
            if level == self.levels.len() {
                self.levels.push(Level::default());
            }
            let Level { tree, refits } = &mut self.levels[level];
            self.pending.extend(tree.leaves().map(|(id, _)| id));
            tree.clear();
            *refits = 0;
            if level >= lowest && self.pending.len() <= capacity {
                break;
            }
            (level, capacity) = (level + 1, capacity.saturating_mul(GROWTH));
        }
        for &id in &self.pending {
            self.locations[id as usize] = Location::Absent;
        }
        let bounds = |id: u32| self.boxes[id as usize];
        let present = self.pending.drain(..).filter(|&id| !bounds(id).is_empty());
        let tree = &mut self.levels[level].tree;
        tree.rebuild(present, bounds, &mut self.centers);
        for (id, leaf) in tree.leaves() {
            let level = level as u8;
            self.locations[id as usize] = Location::Leaf { level, leaf };
        }
    }

    /// Visits the id of each box that is `wanted`. A box around a wanted one must be wanted too.
    #[inline]
    pub(crate) fn search(&self, wanted: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(u32)) {
        let mut offer = |id: u32| {
            // An infinite region overlaps even the empty box of a removed id.
            let bounds = &self.boxes[id as usize];
            if wanted(bounds) && !bounds.is_empty() {
                visit(id);
            }
        };
        for level in self.levels.iter().rev() {
            level.tree.search(&wanted, &mut offer);
        }
        self.pending.iter().copied().for_each(offer);
    }

    /// Visits the id of each box that `cast` enters within `limit`, roughly nearest first. `visit`
    /// may shorten the limit.
    #[inline]
    pub(crate) fn cast(
        &self,
        cast: &impl Cast,
        limit: &mut f64,
        mut visit: impl FnMut(u32, &mut f64),
    ) {
        let mut offer = |id: u32, limit: &mut f64| {
            let bounds = &self.boxes[id as usize];
            if cast.entry(bounds, *limit).is_some() && !bounds.is_empty() {
                visit(id, limit);
            }
        };
        for level in self.levels.iter().rev() {
            level.tree.cast(cast, limit, &mut offer);
        }
        self.pending.iter().for_each(|&id| offer(id, limit));
    }

    #[inline]
    pub(crate) fn overlapping(&self, region: &Aabb, visit: impl FnMut(u32)) {
        self.search(|bounds| bounds.overlaps(region), visit);
    }
}

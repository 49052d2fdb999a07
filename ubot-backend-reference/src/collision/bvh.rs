//! A bounding volume hierarchy (BVH) of AABBs, built top-down by median splits.
//!
//! It is written here because parry's takes five times the memory and the time to build, which
//! decides how long a large level takes to load.

use ubot_physics_api::glam::Vec3;

use super::{Aabb, Cast};
use crate::parallel::Split;

/// The most items in one leaf.
const LEAF_ITEMS: usize = 4;
/// Takes the place of a removed item in its leaf.
const REMOVED: u32 = u32::MAX;

/// A complete binary tree in heap order: node `n` has the children `2n` and `2n + 1`.
#[derive(Clone, Debug, Default)]
pub(super) struct Bvh {
    nodes: Vec<Aabb>,
    items: Vec<u32>,
    /// Which of those each leaf holds.
    split: Split,
}

impl Bvh {
    /// Halves the items again and again, across their longest spread.
    pub(super) fn new(items: impl Iterator<Item = u32>, bounds: impl Fn(u32) -> Aabb) -> Self {
        let mut tree = Self::default();
        tree.rebuild(items, bounds, &mut Vec::new());
        tree
    }

    /// [`new`](Self::new) in the memory of the old tree and of `centers`.
    pub(super) fn rebuild(
        &mut self,
        items: impl Iterator<Item = u32>,
        bounds: impl Fn(u32) -> Aabb,
        centers: &mut Vec<(Vec3, u32)>,
    ) {
        centers.clear();
        centers.extend(items.map(|item| (bounds(item).center().as_vec3(), item)));
        self.split = Split::new(centers.len(), centers.len().div_ceil(LEAF_ITEMS));
        self.split.arrange(centers);
        self.items.clear();
        self.items.extend(centers.iter().map(|center| center.1));
        let leaves = self.split.count();
        self.nodes.resize(2 * leaves, Aabb::EMPTY);
        for node in (1..2 * leaves).rev() {
            self.refit_node(node, &bounds);
        }
    }

    /// The items of a leaf, or `None` for an inner node.
    #[inline]
    fn items_of(&self, node: usize) -> Option<impl Iterator<Item = u32>> {
        let leaf = node.checked_sub(self.split.count())?;
        let items = self.items[self.split.range(leaf)].iter().copied();
        Some(items.filter(|&item| item != REMOVED))
    }

    fn refit_node(&mut self, node: usize, bounds: impl Fn(u32) -> Aabb) {
        let aabb = match self.items_of(node) {
            Some(items) => items.fold(Aabb::EMPTY, |all, item| all.union(&bounds(item))),
            None => self.nodes[2 * node].union(&self.nodes[2 * node + 1]),
        };
        self.nodes[node] = aabb;
    }

    /// Empties the tree, and keeps its memory.
    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        self.items.clear();
    }

    /// Takes an item out of its leaf, which should then be refitted.
    pub(super) fn remove(&mut self, leaf: u32, item: u32) {
        let range = self.split.range(leaf as usize - self.split.count());
        for slot in self.items[range].iter_mut().filter(|slot| **slot == item) {
            *slot = REMOVED;
        }
    }

    /// Follows a change to the bounds of an item in `leaf`.
    pub(super) fn refit(&mut self, leaf: u32, bounds: impl Fn(u32) -> Aabb) {
        let mut node = leaf as usize;
        while node > 0 {
            let before = self.nodes[node];
            self.refit_node(node, &bounds);
            if self.nodes[node] == before {
                break;
            }
            node /= 2;
        }
    }

    /// Each item with its leaf.
    pub(super) fn leaves(&self) -> impl Iterator<Item = (u32, u32)> {
        (1..self.nodes.len()).flat_map(|node| {
            let items = self.items_of(node).into_iter().flatten();
            items.map(move |item| (item, node as u32))
        })
    }

    /// The number of items that it was built with.
    pub(super) fn len(&self) -> usize {
        self.items.len()
    }

    /// Visits the items of the leaves that `cast` enters within `limit`, the nearer child first.
    /// `visit` shortens the limit when it finds a hit, which prunes all that lies beyond.
    #[inline]
    pub(super) fn cast(
        &self,
        cast: &impl Cast,
        limit: &mut f64,
        mut visit: impl FnMut(u32, &mut f64),
    ) {
        let root = self.nodes.get(1);
        if root.and_then(|root| cast.entry(root, *limit)).is_none() {
            return;
        }
        // The farther children that wait, with their entry distances. At most one for each level.
        let (mut waiting, mut count) = ([(0_u32, 0.0); 32], 0);
        let mut node = 1;
        loop {
            if let Some(items) = self.items_of(node) {
                items.for_each(|item| visit(item, limit));
            } else {
                let (left, right) = (2 * node, 2 * node + 1);
                let entry = |child: usize| cast.entry(&self.nodes[child], *limit);
                let nearer = match (entry(left), entry(right)) {
                    (Some(to_left), Some(to_right)) => {
                        let nearer = if to_left <= to_right { left } else { right };
                        waiting[count] = (nearer as u32 ^ 1, to_left.max(to_right));
                        count += 1;
                        Some(nearer)
                    }
                    (to_left, to_right) => to_left.and(Some(left)).or(to_right.and(Some(right))),
                };
                if let Some(nearer) = nearer {
                    node = nearer;
                    continue;
                }
            }
            let in_reach = |&(_, entry): &(u32, f64)| entry <= *limit;
            let Some(last) = waiting[..count].iter().rposition(in_reach) else {
                return;
            };
            (node, count) = (waiting[last].0 as usize, last);
        }
    }

    /// Visits the items of each leaf whose bounds, and whose ancestors' bounds, are `wanted`.
    #[inline]
    pub(super) fn search(&self, wanted: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(u32)) {
        // At most one node waits for each level.
        let (mut waiting, mut count) = ([1_u32; 32], 0);
        count += usize::from(self.nodes.get(1).is_some_and(&wanted));
        while count > 0 {
            count -= 1;
            let node = waiting[count] as usize;
            if let Some(items) = self.items_of(node) {
                items.for_each(&mut visit);
                continue;
            }
            // No branch, since the processor could not predict it.
            for child in [2 * node + 1, 2 * node] {
                waiting[count] = child as u32;
                count += usize::from(wanted(&self.nodes[child]));
            }
        }
    }
}

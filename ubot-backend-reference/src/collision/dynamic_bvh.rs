//! Finds the boxes in a region, among boxes that come, move and go.

use ubot_physics_api::glam::Vec3;

use super::{Aabb, AabbCast, bvh::Bvh};

/// In `leaves`: the id is neither in the tree nor loose.
const ABSENT: u32 = u32::MAX;
/// In `leaves`: the id is in `loose`. No node has this number.
const LOOSE: u32 = 0;
/// So few boxes are searched faster one by one.
const FEW: usize = 16;

/// A [`Bvh`] that is refitted as boxes move, and rebuilt when it has worn.
#[derive(Clone, Debug, Default)]
pub(crate) struct DynamicBvh {
    /// By id. A removed box is empty.
    boxes: Vec<Aabb>,
    /// By id: its leaf.
    leaves: Vec<u32>,
    tree: Bvh,
    /// Ids that came after the tree was built.
    loose: Vec<u32>,
    /// Changes since the tree was built.
    wear: usize,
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
            self.leaves.resize(at + 1, ABSENT);
        }
        self.boxes[at] = bounds;
        match self.leaves[at] {
            ABSENT => {
                self.leaves[at] = LOOSE;
                self.loose.push(id);
            }
            LOOSE => {}
            leaf => {
                self.tree.refit(leaf, |id| self.boxes[id as usize]);
                self.wear += 1;
            }
        }
    }

    pub(crate) fn remove(&mut self, id: u32) {
        self.set(id, Aabb::EMPTY);
    }

    /// Rebuilds the tree if searches have expanded slow. They are right either way.
    #[inline]
    pub(crate) fn optimize(&mut self) {
        let built = self.tree.len();
        if self.loose.len().pow(2) > built.max(FEW * FEW) || self.wear > 4 * built {
            self.rebuild();
        }
    }

    fn rebuild(&mut self) {
        let present =
            (0..self.boxes.len() as u32).filter(|&id| !self.boxes[id as usize].is_empty());
        (self.tree).rebuild(present, |id| self.boxes[id as usize], &mut self.centers);
        self.leaves.fill(ABSENT);
        for (id, leaf) in self.tree.leaves() {
            self.leaves[id as usize] = leaf;
        }
        self.loose.clear();
        self.wear = 0;
    }

    /// Visits the id of each box that is `wanted`. A box around a wanted one must be wanted too.
    #[inline]
    pub(crate) fn search(&self, wanted: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(u32)) {
        let mut offer = |id: u32| {
            // A region without end overlaps even the empty box of a removed id.
            let bounds = &self.boxes[id as usize];
            if wanted(bounds) && !bounds.is_empty() {
                visit(id);
            }
        };
        self.tree.search(&wanted, &mut offer);
        self.loose.iter().copied().for_each(offer);
    }

    /// Visits the id of each box that `cast` enters within `limit`, roughly nearest first. `visit`
    /// may shorten the limit.
    #[inline]
    pub(crate) fn cast(
        &self,
        cast: &AabbCast,
        limit: &mut f64,
        mut visit: impl FnMut(u32, &mut f64),
    ) {
        let mut offer = |id: u32, limit: &mut f64| {
            let bounds = &self.boxes[id as usize];
            if cast.entry(bounds, *limit).is_some() && !bounds.is_empty() {
                visit(id, limit);
            }
        };
        self.tree.cast(cast, limit, &mut offer);
        self.loose.iter().for_each(|&id| offer(id, limit));
    }

    #[inline]
    pub(crate) fn overlapping(&self, region: &Aabb, visit: impl FnMut(u32)) {
        self.search(|bounds| bounds.overlaps(region), visit);
    }
}

//! The pair cache: what the broad and the narrow phase know of one body's neighbours.

use ubot_physics_api::{DVec3, glam::Vec3};

use super::{Articulation, BodyId, Manifold, constraint::Constraint};
use crate::{collision::WarmStart, tuning::MAX_PAIRS};

/// The edges of the constraint graph that one body owns: its pairs with the scene and with larger
/// bodies, and its joints.
#[derive(Clone, Debug, Default)]
pub(crate) struct PairCache {
    /// Sorted by the other body, so the dynamic ones come first.
    pub(crate) pairs: Vec<Pair>,
    pub(crate) manifolds: Vec<Manifold>,
    /// The loaded manifolds that ended within the present step, each with the owner's centre of
    /// mass at that time. They are kept for contact reports.
    pub(crate) ended: Vec<(Manifold, DVec3)>,
    /// The model whose root link the owner is.
    pub(crate) articulation: Option<Box<Articulation>>,
    pub(crate) constraints: Vec<Constraint>,
    /// How far past its expiry a pair may be skipped by a tick's narrow phase, in metres.
    pub(crate) reuse_distance: f64,
    /// The owner has slept since its manifolds were last solved.
    pub(crate) has_slept: bool,
}

/// A body whose proxy overlaps the owner's, or did when the pair was last updated.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    pub(crate) other: BodyId,
    /// The pair's contacts are exact until the sum of the two odometers passes this.
    pub(crate) expiry: f64,
    /// The narrow phase is updating it.
    pub(crate) is_due: bool,
    /// It lies on a bullet's path in this tick, so it holds although the proxies are apart.
    pub(crate) is_swept: bool,
    /// A substep found its contacts where the bodies stood, and not further along their paths.
    pub(crate) is_in_place: bool,
    /// The last separating axis, or zero.
    pub(crate) axis: Vec3,
    pub(crate) warm_start: WarmStart,
}

impl PairCache {
    #[inline]
    pub(crate) fn has_joints(&self) -> bool {
        self.articulation.is_some() || !self.constraints.is_empty()
    }

    /// Whether the owner needs a solver, even if no other body has an edge to it.
    #[inline]
    pub(crate) fn has_constraints(&self) -> bool {
        !self.manifolds.is_empty() || self.has_joints()
    }

    /// Forgets the pairs and every warm start. The joints stay.
    pub(super) fn clear_contacts(&mut self) {
        self.pairs.clear();
        self.manifolds.clear();
        self.ended.clear();
        for constraint in &mut self.constraints {
            constraint.warm_start = [DVec3::ZERO; 2];
        }
    }

    #[inline]
    pub(crate) fn find(&self, other: BodyId) -> Option<usize> {
        self.search(other).ok()
    }

    #[inline]
    fn search(&self, other: BodyId) -> Result<usize, usize> {
        self.pairs.binary_search_by_key(&other, |pair| pair.other)
    }

    /// Whether it may take no more pairs with dynamic bodies.
    #[inline]
    pub(crate) fn is_full(&self) -> bool {
        self.pairs
            .get(MAX_PAIRS - 1)
            .is_some_and(|pair| pair.other.is_dynamic())
    }

    /// Adds the pair unless it exists, and has the next narrow phase update it.
    pub(crate) fn insert(&mut self, other: BodyId) -> &mut Pair {
        let index = self.search(other).unwrap_or_else(|index| {
            let pair = Pair {
                other,
                expiry: 0.0,
                is_due: false,
                is_swept: false,
                is_in_place: false,
                axis: Vec3::ZERO,
                warm_start: WarmStart::default(),
            };
            self.pairs.insert(index, pair);
            index
        });
        self.pairs[index].expiry = f64::NEG_INFINITY;
        &mut self.pairs[index]
    }

    /// Has the next narrow phase update the pair, if it exists.
    pub(super) fn expire(&mut self, other: BodyId) {
        if let Some(index) = self.find(other) {
            self.pairs[index].expiry = f64::NEG_INFINITY;
        }
    }

    /// Removes the pair. The others expire, since `other` may have hidden their seams.
    pub(super) fn remove(&mut self, other: BodyId) {
        let Some(index) = self.find(other) else {
            return;
        };
        self.manifolds.retain(|manifold| manifold.other != other);
        self.pairs.remove(index);
        for pair in &mut self.pairs {
            pair.expiry = f64::NEG_INFINITY;
        }
    }

    /// Seams lie between scene bodies, so if one of those pairs is due, all are.
    #[inline]
    pub(crate) fn widen_due_scene_pairs(&mut self) {
        let first = self.pairs.partition_point(|pair| pair.other.is_dynamic());
        let scene = &mut self.pairs[first..];
        if scene.iter().any(|pair| pair.is_due) {
            scene.iter_mut().for_each(|pair| pair.is_due = true);
        }
    }
}

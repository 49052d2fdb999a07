//! The pair cache: what the broad and the narrow phase know of one body's neighbours.

use ubot_physics_api::{DVec3, glam::Vec3};

use super::{BodyId, Manifold};
use crate::collision::WarmStart;

/// The pairs that one body owns: those with the scene, and those with larger bodies.
#[derive(Clone, Debug, Default)]
pub(crate) struct PairCache {
    pub(crate) pairs: Vec<Pair>,
    pub(crate) manifolds: Vec<Manifold>,
    /// The loaded manifolds that ended within the present step, each with the owner's centre of
    /// mass at that time. They are kept for contact reports.
    pub(crate) ended: Vec<(Manifold, DVec3)>,
    /// The owner has slept since its manifolds were last solved.
    pub(crate) has_slept: bool,
}

/// A body whose proxy overlaps the owner's, or did when the pair was last updated.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    pub(crate) other: BodyId,
    /// The narrow phase skips the pair until the sum of the two odometers passes this.
    pub(crate) expiry: f64,
    /// The narrow phase is updating it.
    pub(crate) is_due: bool,
    /// The last separating axis, or zero.
    pub(crate) axis: Vec3,
    pub(crate) warm_start: WarmStart,
}

impl PairCache {
    /// Adds the pair unless it exists, and has the next narrow phase update it.
    pub(crate) fn insert(&mut self, other: BodyId) {
        let expiry = f64::NEG_INFINITY;
        match self.pairs.iter_mut().find(|pair| pair.other == other) {
            Some(pair) => pair.expiry = expiry,
            None => self.pairs.push(Pair {
                other,
                expiry,
                is_due: false,
                axis: Vec3::ZERO,
                warm_start: WarmStart::default(),
            }),
        }
    }

    /// Has the next narrow phase update the pair, if it exists.
    pub(super) fn expire(&mut self, other: BodyId) {
        for pair in self.pairs.iter_mut().filter(|pair| pair.other == other) {
            pair.expiry = f64::NEG_INFINITY;
        }
    }

    /// Removes the pair. The others expire, since `other` may have hidden their seams.
    pub(crate) fn remove(&mut self, other: BodyId) {
        self.manifolds.retain(|manifold| manifold.other != other);
        self.pairs.retain(|pair| pair.other != other);
        for pair in &mut self.pairs {
            pair.expiry = f64::NEG_INFINITY;
        }
    }
}

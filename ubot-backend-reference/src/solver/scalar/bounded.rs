//! The law of a joint's rows: an impulse between two bounds.
//!
//! ```text
//! u = 0 while min < λ < max,  u ≥ 0 at min,  u ≤ 0 at max
//! ```
//!
//! | Row | Bounds |
//! |---|---|
//! | an equality, such as a weld or a mimic joint | ±∞ |
//! | a limit | 0 and ∞ |
//! | dry friction | ± the friction's impulse |
//!
//! The law holds for each component of u. A single row uses the first, and leaves the others zero.
//! Only an equality has more, so the first says whether all are within the bounds.

use ubot_physics_api::{DMat3, DVec3};

/// A warm start beyond this fraction of a bound is at that bound.
const AT_BOUND: f64 = 1.0 - 1e-9;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounded {
    min: f64,
    pub(super) max: f64,
    /// λ̂: the warm start before a solve, and λ after it.
    pub(super) impulse: DVec3,
}

impl Bounded {
    /// A row that does nothing.
    pub(crate) const FREE: Self = Self::new(0.0, 0.0, DVec3::ZERO);

    pub(crate) const fn new(min: f64, max: f64, mut warm_start: DVec3) -> Self {
        if warm_start.x <= AT_BOUND * min {
            warm_start.x = min;
        } else if warm_start.x >= AT_BOUND * max {
            warm_start.x = max;
        }
        Self {
            min,
            max,
            impulse: warm_start,
        }
    }

    pub(super) fn violation(&self, velocity: DVec3) -> f64 {
        match (self.min, self.max) {
            (f64::NEG_INFINITY, _) => velocity.length(),
            (_, f64::INFINITY) => -velocity.x,
            _ => 0.0,
        }
    }

    /// λ(u): λ̂ - ρ u, clamped.
    #[inline]
    pub(super) fn impulse_at(&self, velocity: DVec3, penalty: f64) -> DVec3 {
        (self.impulse - penalty * velocity)
            .max(DVec3::splat(self.min))
            .min(DVec3::splat(self.max))
    }

    #[inline]
    pub(super) fn stiffness_at(&self, velocity: DVec3, penalty: f64) -> Option<DMat3> {
        let trial = self.impulse.x - penalty * velocity.x;
        (self.min <= trial && trial < self.max).then(|| DMat3::IDENTITY * penalty)
    }

    #[inline]
    pub(super) fn warm_stiffness(&self, penalty: f64) -> Option<DMat3> {
        (self.min < self.impulse.x && self.impulse.x < self.max).then(|| DMat3::IDENTITY * penalty)
    }

    #[inline]
    pub(super) fn allows(&self, impulse: DVec3, velocity: DVec3, allowed: f64) -> bool {
        (self.min..=self.max).contains(&impulse.x)
            && (velocity.x >= -allowed || impulse.x == self.max)
            && (velocity.x <= allowed || impulse.x == self.min)
    }
}

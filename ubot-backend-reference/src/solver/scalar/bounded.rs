//! The law of a joint's rows: an impulse between two bounds.
//!
//! ```text
//! rigid   u = 0 while min < λ < max,  u ≥ 0 at min,  u ≤ 0 at max
//! soft    λ = clamp(λ₀ - k u, min, max)
//! ```
//!
//! | Row | Bounds | |
//! |---|---|---|
//! | an equality, such as a weld or a mimic joint | ±∞ | rigid |
//! | a limit | 0 and ∞ | rigid |
//! | dry friction | ± the friction's impulse | rigid |
//! | a drive or a damper, integrated implicitly | ± the greatest effort's impulse | soft |
//!
//! The law holds for each component of u. A single row uses the first, and leaves the others zero.

use ubot_physics_api::{DMat3, DVec3};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounded {
    min: f64,
    pub(super) max: f64,
    /// λ₀ and k, if it is soft.
    spring: Option<(f64, f64)>,
    /// λ̂: the warm start before a solve, and λ after it.
    pub(super) impulse: DVec3,
}

impl Bounded {
    /// A row that does nothing.
    pub(crate) const FREE: Self = Self::rigid(0.0, 0.0, DVec3::ZERO);

    pub(crate) const fn rigid(min: f64, max: f64, warm_start: DVec3) -> Self {
        Self {
            min,
            max,
            spring: None,
            impulse: warm_start,
        }
    }

    pub(crate) fn soft(at_rest: f64, stiffness: f64, limit: f64) -> Self {
        Self {
            spring: Some((at_rest, stiffness)),
            ..Self::rigid(-limit, limit, DVec3::ZERO)
        }
    }

    pub(super) fn violation(&self, velocity: DVec3) -> f64 {
        match (self.spring, self.min, self.max) {
            (None, f64::NEG_INFINITY, _) => velocity.length(),
            (None, _, f64::INFINITY) => -velocity.x,
            _ => 0.0,
        }
    }

    /// λ before it is clamped, and its slope.
    #[inline]
    fn trial(&self, velocity: DVec3, penalty: f64) -> (DVec3, f64) {
        match self.spring {
            Some((at_rest, stiffness)) => (DVec3::X * at_rest - stiffness * velocity, stiffness),
            None => (self.impulse - penalty * velocity, penalty),
        }
    }

    #[inline]
    pub(super) fn impulse_at(&self, velocity: DVec3, penalty: f64) -> DVec3 {
        let (trial, _) = self.trial(velocity, penalty);
        trial
            .max(DVec3::splat(self.min))
            .min(DVec3::splat(self.max))
    }

    /// Only an equality has more than one row, so the first says whether all are within the bounds.
    #[inline]
    pub(super) fn stiffness_at(&self, velocity: DVec3, penalty: f64) -> Option<DMat3> {
        let (trial, slope) = self.trial(velocity, penalty);
        (self.min <= trial.x && trial.x < self.max)
            .then(|| DMat3::from_diagonal(DVec3::splat(slope)))
    }

    pub(super) fn update_impulse(&mut self, velocity: DVec3, penalty: f64) -> f64 {
        let before = self.impulse;
        self.impulse = self.impulse_at(velocity, penalty);
        if self.spring.is_some() {
            0.0
        } else {
            self.impulse.distance(before) / penalty
        }
    }
}

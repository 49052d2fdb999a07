//! Every allowance that is shared between checks, with its reason.

use super::{Band, Lab};

/// How far below its exact height a body may rest, in metres. Good engines rest 20 mm deep.
pub(crate) const RESTS_DEEP: f64 = 0.035;

/// How far above it, in metres. Good engines rest 7 mm high, and a collision margin is 40 mm.
pub(crate) const RESTS_HIGH: f64 = 0.025;

/// The hidden damping that must rules overlook, per second. It is left to PHYS-1.
const DAMPING: f64 = 0.6;

/// What `f32` can lose of a number of this size in `steps` steps of four substeps each.
pub(crate) fn rounding(size: f64, steps: u64) -> f64 {
    1e-5 + size * f64::from(f32::EPSILON) * (8.0 + 4.0 * steps as f64)
}

impl Lab {
    /// The share of its motion that a body may have lost after some seconds of flight. It starts
    /// near zero, so that the first steps tell a wrong step or gravity from damping.
    pub(crate) fn slack_curve(&self) -> impl Fn(f64) -> f64 + use<> {
        // A probe may have real air drag, which over long steps takes most of its speed.
        let most = if self.probe.is_some() { 0.9 } else { 0.15 };
        move |seconds| 0.005 + (DAMPING * seconds).min(most)
    }

    /// The heights that pass for the origin of a test body that rests on a surface at `surface`.
    pub(crate) fn resting_on(&self, surface: f64) -> Band {
        // A driven body pushes on for a step before it is stopped, and the front of one that is
        // driven sideways need not be ahead of its origin.
        let driven = self.drive_speed().map_or(0.0, |speed| speed * self.step);
        let extra = driven + if self.is_turned() { 0.1 } else { 0.0 };
        Band::lopsided(
            surface + self.underside,
            RESTS_DEEP + extra,
            RESTS_HIGH + extra,
        )
    }
}

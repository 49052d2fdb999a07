//! A contact as a damped spring, solved implicitly, so that it is stable at any stiffness.

use std::f64::consts::TAU;

use crate::{
    dynamics::Physics,
    tuning::{CONTACT_DAMPING, CONTACT_STIFFNESS, MAX_CONTACT_HERTZ},
};

/// The spring's terms for one substep: Δλ = -m · `mass_scale` · (v + `rate` · gap) - `leak` · λ.
#[derive(Clone, Copy, Debug)]
pub(super) struct Softness {
    /// In seconds.
    pub(super) tick: f32,
    /// In seconds.
    pub(super) substep: f32,
    /// How fast the spring closes an overlap, in 1/s.
    pub(super) rate: f32,
    pub(super) mass_scale: f32,
    pub(super) leak: f32,
}

impl Softness {
    #[inline]
    pub(super) fn new(physics: &Physics) -> Self {
        let substep = physics.tick / f64::from(physics.substeps);
        let omega = TAU * (CONTACT_STIFFNESS / substep).min(MAX_CONTACT_HERTZ);
        let damping = 2.0 * CONTACT_DAMPING + substep * omega;
        let leak = 1.0 / (1.0 + substep * omega * damping);
        Self {
            tick: physics.tick as f32,
            substep: substep as f32,
            rate: (omega / damping) as f32,
            mass_scale: (1.0 - leak) as f32,
            leak: leak as f32,
        }
    }

    /// The overlap at which the spring carries an impulse of 1 N·s per kilogram, in metres.
    pub(super) fn sag(&self) -> f32 {
        self.leak / (self.mass_scale * self.rate)
    }
}

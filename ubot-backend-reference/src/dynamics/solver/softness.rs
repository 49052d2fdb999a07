//! A contact as a damped spring, solved implicitly, so that it is stable at any stiffness (PHYS-4).

use std::f64::consts::TAU;

use crate::{
    dynamics::Physics,
    tuning::{CONTACT_DAMPING, CONTACT_STIFFNESS, MAX_CONTACT_HERTZ},
};

/// The spring's terms. A substep's impulse λ meets v + `rate` · gap + `compliance` · λ / m = 0.
#[derive(Clone, Copy, Debug)]
pub(super) struct Softness {
    /// In seconds.
    pub(super) tick: f32,
    /// In seconds.
    pub(super) substep: f32,
    /// How fast the spring closes an overlap, in 1/s.
    pub(super) rate: f32,
    pub(super) compliance: f32,
}

impl Softness {
    #[inline]
    pub(super) fn new(physics: &Physics) -> Self {
        let substep = physics.tick / f64::from(physics.substeps);
        let omega = TAU * (CONTACT_STIFFNESS / substep).min(MAX_CONTACT_HERTZ);
        let damping = 2.0 * CONTACT_DAMPING + substep * omega;

        Self {
            tick: physics.tick as f32,
            substep: substep as f32,
            rate: (omega / damping) as f32,
            compliance: (substep * omega * damping).recip() as f32,
        }
    }
}

//! Soft constraints: a contact as a spring and damper, integrated implicitly, so that it is stable
//! at any stiffness (PHYS-4).
//!
//! With the natural frequency ω, the damping ratio ζ and the substep h, the impulse λ satisfies
//!
//! ```text
//! J v + rate C + compliance K λ = 0,  rate = ω / (2ζ + hω),  compliance = 1 / (hω (2ζ + hω))
//! ```
//!
//! where C, J and K are those of `contact`.

use std::f64::consts::TAU;

use crate::{
    state::Params,
    tuning::{CONTACT_DAMPING, CONTACT_STIFFNESS, MAX_CONTACT_HERTZ},
};

#[derive(Clone, Copy, Debug)]
pub(super) struct Softness {
    /// In seconds.
    pub(super) tick: f32,
    /// In seconds.
    pub(super) substep: f32,
    /// The bias rate, in 1/s.
    pub(super) rate: f32,
    pub(super) compliance: f32,
}

impl Softness {
    #[inline]
    pub(super) fn new(params: &Params) -> Self {
        let substep = params.substep;
        let omega = TAU * (CONTACT_STIFFNESS / substep).min(MAX_CONTACT_HERTZ);
        let damping = 2.0 * CONTACT_DAMPING + substep * omega;

        Self {
            tick: params.tick as f32,
            substep: substep as f32,
            rate: (omega / damping) as f32,
            compliance: (substep * omega * damping).recip() as f32,
        }
    }
}

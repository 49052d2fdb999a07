//! What stays the same for the life of a world.

use ubot_physics_api::DVec3;

use crate::{
    options::ReferenceOptions,
    tuning::{MAX_FINE_SUBSTEP, MAX_SCALAR_SUBSTEP, MAX_SUBSTEP, MAX_TICK},
};

#[derive(Clone, Debug)]
pub(crate) struct Params {
    /// In m/s².
    pub(crate) gravity: DVec3,
    pub(crate) options: ReferenceOptions,
    /// The number of ticks in a step.
    pub(crate) ticks: u32,
    /// The length of a tick, in seconds.
    pub(crate) tick: f64,
    /// The number of the wide solver's substeps in a tick.
    pub(crate) substeps: u32,
    /// Their length, in seconds. Manifolds keep their impulses for this time.
    pub(crate) substep: f64,
    /// The longest substep of the scalar solver, in seconds.
    pub(crate) scalar_substep: f64,
}

impl Params {
    pub(crate) fn new(gravity: DVec3, options: ReferenceOptions) -> Self {
        let ticks = parts(options.step_seconds, MAX_TICK);
        let tick = options.step_seconds / f64::from(ticks);
        let substeps = options.substeps.unwrap_or(parts(tick, MAX_SUBSTEP));
        let scalar_substeps = options.substeps.unwrap_or(parts(tick, MAX_SCALAR_SUBSTEP));
        Self {
            scalar_substep: tick / f64::from(scalar_substeps),
            gravity,
            options,
            ticks,
            tick,
            substeps,
            substep: tick / f64::from(substeps),
        }
    }

    /// The same with the wide solver's substeps for small bodies.
    pub(crate) fn for_small_bodies(&self) -> Self {
        let substeps = self
            .options
            .substeps
            .unwrap_or(parts(self.tick, MAX_FINE_SUBSTEP));
        Self {
            substeps,
            substep: self.tick / f64::from(substeps),
            ..self.clone()
        }
    }
}

/// The fewest equal parts of `whole` that are at most about `longest`: 0.01667 s is one tick, not two.
fn parts(whole: f64, longest: f64) -> u32 {
    (0.999 * whole / longest).ceil() as u32
}

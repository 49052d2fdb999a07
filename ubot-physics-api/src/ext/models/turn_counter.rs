//! A hinge's angle, past one turn.

use std::f64::consts::TAU;

/// Unwraps the angle of a hinge whose engine reports it modulo one turn (JOINT-1).
///
/// ```
/// use std::f64::consts::TAU;
/// use ubot_physics_api::ext::TurnCounter;
///
/// let mut counter = TurnCounter::new(3.0);
/// assert_eq!(counter.update(-3.0, 0.0), TAU - 3.0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TurnCounter {
    position: f64,
}

impl TurnCounter {
    /// A counter at this unwrapped position, in radians.
    pub const fn new(position: f64) -> Self {
        Self { position }
    }

    /// The unwrapped position.
    pub const fn position(&self) -> f64 {
        self.position
    }

    /// Takes the engine's angle after a step, and returns the unwrapped position. Call it after
    /// every step.
    ///
    /// `expected_change` is the joint's velocity times the step. It has to be right to half a turn.
    pub fn update(&mut self, wrapped: f64, expected_change: f64) -> f64 {
        let turns = ((self.position + expected_change - wrapped) / TAU).round();
        self.position = wrapped + turns * TAU;
        self.position
    }
}

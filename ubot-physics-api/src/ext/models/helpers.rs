//! What most adapters of `models` need, and their engines lack.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use crate::types::{limits::MIN_HALF_SIZE, pose::Pose, shape::Shape};

/// The fewest sides that MODEL-5 allows.
const PRISM_SIDES: u32 = 32;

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

/// Returns a hull for a cylinder at `local_pose`: the inscribed prism of 32 sides (MODEL-5).
pub fn cylinder_prism(radius: f64, half_height: f64, local_pose: Pose) -> Shape {
    // The prism is narrower across its flats, and has to be of legal thickness there too.
    let sides = f64::from(PRISM_SIDES);
    let radius = radius.max(MIN_HALF_SIZE / (PI / sides).cos());
    let edge = |side: u32| {
        let (sin, cos) = (TAU * f64::from(side) / sides).sin_cos();
        [-half_height, half_height]
            .map(|z| local_pose.transform_point(DVec3::new(radius * cos, radius * sin, z)))
    };
    Shape::convex((0..PRISM_SIDES).flat_map(edge).collect::<Vec<_>>())
}

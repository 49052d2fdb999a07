//! A character's state and controls.

use ubot_physics_api::{DQuat, DVec3, Pose};

use super::ground::Ground;
use super::mover::Mover;
use super::query::ShapeQuery;
use super::report::CharacterReport;
use super::scene::{BodyKey, Scene};
use super::settings::CharacterSettings;
use super::shape::CharacterShape;
use super::tuning::MAX_SPEED;
use crate::{
    collision::Piece,
    movement::contact::{limited, unit},
};

/// The controls and the report of a body that walks.
///
/// A body becomes one through [`CharacterSettings`], and is reached with
/// [`ReferenceSolver::character_mut`](crate::ReferenceSolver::character_mut). Up is against
/// gravity, or +Z in a world without any.
///
/// A velocity or an input holds until the next of either, and a turn rate until the next one. A
/// command that is not finite counts as zero, and speeds are cut to 1,000 m/s or rad/s.
#[derive(Clone, Debug)]
pub struct Character {
    pub(super) settings: CharacterSettings,
    pub(super) up: DVec3,
    /// In m/s², after the character's own scale.
    pub(super) gravity: f64,
    /// In the body's axes.
    pub(super) local_shape: CharacterShape,
    /// In the world's axes.
    pub(super) shape: CharacterShape,

    pub(super) command: Command,
    pub(super) turn_rate: f64,
    pub(super) jump: Option<f64>,

    pub(super) pose: Pose,
    pub(super) ground: Option<Ground>,
    /// The velocity of the ground, or of the ground last left.
    pub(super) inherited_velocity: DVec3,
    /// The upward speed of a jump or fall, on top of the inherited velocity.
    pub(super) vertical_speed: f64,

    pub(super) carried_velocity: DVec3,
    pub(super) linear_velocity: DVec3,
    pub(super) angular_velocity: DVec3,
    pub(super) report: CharacterReport,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Command {
    Velocity(DVec3),
    Input { forward: f64, right: f64 },
}

impl Character {
    /// Asks for a velocity relative to the ground, in m/s and world axes. Its vertical part counts
    /// only for a character without gravity.
    pub fn set_velocity(&mut self, velocity: DVec3) {
        self.command = Command::Velocity(limited(velocity, MAX_SPEED));
    }

    /// Asks for a velocity by two axes of -1 to 1, along the body's X and to the right of that.
    /// Full input is [`walk_speed`](CharacterSettings::walk_speed), on a diagonal too.
    pub fn set_input(&mut self, forward: f64, right: f64) {
        let [forward, right, _] = limited(DVec3::new(forward, right, 0.0), 1.0).to_array();
        self.command = Command::Input { forward, right };
    }

    /// Turns the character about up, in rad/s. With Z up, a positive rate turns it to the right.
    pub fn set_turn_rate(&mut self, rate: f64) {
        self.turn_rate = limited(DVec3::X * rate, MAX_SPEED).x;
    }

    /// Leaves the ground at `speed` m/s in the next step, to a height of `speed² / 2g`. It does
    /// nothing if the character is in the air then, or if `speed` is not above zero.
    pub fn jump(&mut self, speed: f64) {
        self.jump = Some(limited(DVec3::X * speed, MAX_SPEED).x).filter(|&speed| speed > 0.0);
    }

    /// What the character touched in the last step.
    pub fn report(&self) -> &CharacterReport {
        &self.report
    }

    /// The settings that the character was handed over with.
    pub fn settings(&self) -> &CharacterSettings {
        &self.settings
    }

    /// `None` if there is no piece.
    pub(crate) fn new(
        settings: CharacterSettings,
        pieces: &[Piece],
        pose: Pose,
        gravity: DVec3,
    ) -> Option<Self> {
        let shape = CharacterShape::new(pieces, settings.skin)?;
        Some(Self {
            settings,
            up: unit(-gravity).unwrap_or(DVec3::Z),
            gravity: gravity.length().min(1e12) * settings.gravity_scale,
            shape: shape.rotated(pose.rotation),
            local_shape: shape,
            command: Command::Velocity(DVec3::ZERO),
            turn_rate: 0.0,
            jump: None,
            pose,
            ground: None,
            inherited_velocity: DVec3::ZERO,
            vertical_speed: 0.0,
            carried_velocity: DVec3::ZERO,
            linear_velocity: DVec3::ZERO,
            angular_velocity: DVec3::ZERO,
            report: CharacterReport::default(),
        })
    }

    /// Throws the character, which keeps `velocity` until it lands.
    pub(crate) fn launch(&mut self, velocity: DVec3) {
        let velocity = limited(velocity, MAX_SPEED);
        let vertical_speed = velocity.dot(self.up);
        // In a tilted world, rounding gives a horizontal velocity a tiny vertical part.
        self.vertical_speed = if vertical_speed.abs() < 1e-9 {
            0.0
        } else {
            vertical_speed
        };
        self.inherited_velocity = velocity - self.up * vertical_speed;
        self.linear_velocity = velocity;
        self.ground = None;
    }

    pub(crate) fn teleport(&mut self, pose: Pose) {
        self.pose.position = pose.position;
        self.set_rotation(pose.rotation);
        self.ground = None;
    }

    /// A long step moves the character several times, and has one report.
    pub(crate) fn begin_step(&mut self) {
        self.report.walls.clear();
    }

    pub(crate) fn pose(&self) -> Pose {
        self.pose
    }

    /// Linear and angular.
    pub(crate) fn velocities(&self) -> (DVec3, DVec3) {
        (self.linear_velocity, self.angular_velocity)
    }

    /// The part of the linear velocity that is due to other bodies.
    pub(crate) fn carried_velocity(&self) -> DVec3 {
        self.carried_velocity
    }

    pub(crate) fn ground(&self) -> Option<BodyKey> {
        self.ground.map(|ground| ground.contact.body)
    }

    pub(super) fn set_rotation(&mut self, rotation: DQuat) {
        self.pose.rotation = rotation;
        self.shape = self.local_shape.rotated(rotation);
    }

    pub(super) fn desired_velocity(&self) -> DVec3 {
        match self.command {
            Command::Velocity(velocity) => velocity,
            Command::Input { forward, right } => {
                let rightward = self.up.cross(self.pose.rotation * DVec3::X);
                let rightward = rightward.normalize_or(self.pose.rotation * DVec3::Y);
                (rightward.cross(self.up) * forward + rightward * right) * self.settings.walk_speed
            }
        }
    }

    pub(super) fn substep_length(&self) -> f64 {
        0.5 * self.local_shape.aabb.half_extents().min_element()
    }

    pub(super) fn mover<'a>(&'a self, scene: &'a dyn Scene, time: f64) -> Mover<'a> {
        Mover {
            query: ShapeQuery {
                shape: &self.shape,
                scene,
                time,
            },
            settings: &self.settings,
            up: self.up,
            gravity: self.gravity,
            substep_length: self.substep_length(),
        }
    }
}

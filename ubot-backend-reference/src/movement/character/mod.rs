//! The character mover. A tick has two halves, and a file for each stage:
//!
//! 1. `ride`: leave overlaps (`escape`), go with the ground, be pushed.
//! 2. `gait`: sweep the wanted motion (`walker`) over `stairs` and `ground` or through the air,
//!    and `push` what is in the way.
//!
//! They see the world through a `feeler`, which measures `convex` pieces of the `surroundings`.

mod convex;
mod escape;
mod feeler;
mod figure;
mod gait;
mod ground;
mod push;
mod report;
mod ride;
mod settings;
mod stairs;
mod surroundings;
mod tuning;
mod walker;

use parry3d_f64::shape::Shape;
use ubot_physics_api::{DQuat, DVec3, Pose};

use self::feeler::Feeler;
use self::figure::Figure;
use self::ground::Ground;
use self::tuning::MAX_SPEED;
use self::walker::Walker;
use super::contact::{limited, unit};

pub(crate) use self::push::Push;
pub use self::report::{CharacterReport, Touch};
pub use self::settings::CharacterSettings;
pub(crate) use self::surroundings::{BodyKey, Motion, Piece, Role, Surroundings};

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
    settings: CharacterSettings,
    up: DVec3,
    /// In m/s², after the character's own scale.
    gravity: f64,
    /// In the body's axes.
    unturned_figure: Figure,
    /// In the world's axes.
    figure: Figure,

    wish: Wish,
    turn_rate: f64,
    jump: Option<f64>,

    pose: Pose,
    ground: Option<Ground>,
    /// The velocity of the ground, or of the ground last left.
    drift: DVec3,
    /// The upward speed of a jump or fall, on top of the drift.
    rise: f64,

    carried_velocity: DVec3,
    linear_velocity: DVec3,
    angular_velocity: DVec3,
    report: CharacterReport,
}

#[derive(Clone, Copy, Debug)]
enum Wish {
    Velocity(DVec3),
    Input { forward: f64, right: f64 },
}

impl Character {
    /// Asks for a velocity relative to the ground, in m/s and world axes. Its vertical part counts
    /// only for a character without gravity.
    pub fn set_velocity(&mut self, velocity: DVec3) {
        self.wish = Wish::Velocity(limited(velocity, MAX_SPEED));
    }

    /// Asks for a velocity by two axes of -1 to 1, along the body's X and to the right of that.
    /// Full input is [`walk_speed`](CharacterSettings::walk_speed), on a diagonal too.
    pub fn set_input(&mut self, forward: f64, right: f64) {
        let [forward, right, _] = limited(DVec3::new(forward, right, 0.0), 1.0).to_array();
        self.wish = Wish::Input { forward, right };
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

    /// Nothing if there is no shape, or one is not convex.
    pub(crate) fn new<'a>(
        settings: CharacterSettings,
        shapes: impl IntoIterator<Item = (&'a dyn Shape, Pose)>,
        pose: Pose,
        gravity: DVec3,
    ) -> Option<Self> {
        let figure = Figure::new(shapes, settings.skin)?;
        Some(Self {
            settings,
            up: unit(-gravity).unwrap_or(DVec3::Z),
            gravity: gravity.length().min(1e12) * settings.gravity_scale,
            figure: figure.turned(pose.rotation),
            unturned_figure: figure,
            wish: Wish::Velocity(DVec3::ZERO),
            turn_rate: 0.0,
            jump: None,
            pose,
            ground: None,
            drift: DVec3::ZERO,
            rise: 0.0,
            carried_velocity: DVec3::ZERO,
            linear_velocity: DVec3::ZERO,
            angular_velocity: DVec3::ZERO,
            report: CharacterReport::default(),
        })
    }

    /// Throws the character, which keeps `velocity` until it lands.
    pub(crate) fn launch(&mut self, velocity: DVec3) {
        let velocity = limited(velocity, MAX_SPEED);
        let rise = velocity.dot(self.up);
        // In a tilted world, rounding gives a level velocity a trace of height.
        self.rise = if rise.abs() < 1e-9 { 0.0 } else { rise };
        self.drift = velocity - self.up * rise;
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

    /// The part of the linear velocity that is not the character's own doing.
    pub(crate) fn carried_velocity(&self) -> DVec3 {
        self.carried_velocity
    }

    pub(crate) fn ground(&self) -> Option<BodyKey> {
        self.ground.map(|ground| ground.contact.body)
    }

    fn set_rotation(&mut self, rotation: DQuat) {
        self.pose.rotation = rotation;
        self.figure = self.unturned_figure.turned(rotation);
    }

    fn wanted_velocity(&self) -> DVec3 {
        match self.wish {
            Wish::Velocity(velocity) => velocity,
            Wish::Input { forward, right } => {
                let rightward = self.up.cross(self.pose.rotation * DVec3::X);
                let rightward = rightward.normalize_or(self.pose.rotation * DVec3::Y);
                (rightward.cross(self.up) * forward + rightward * right) * self.settings.walk_speed
            }
        }
    }

    fn stride(&self) -> f64 {
        0.5 * self.unturned_figure.bounds().half_extents().min_element()
    }

    fn walker<'a>(&'a self, surroundings: &'a dyn Surroundings, time: f64) -> Walker<'a> {
        Walker {
            feeler: Feeler {
                figure: &self.figure,
                surroundings,
                time,
            },
            settings: &self.settings,
            up: self.up,
            gravity: self.gravity,
            stride: self.stride(),
        }
    }
}

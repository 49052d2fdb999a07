//! What goes into a joint and what comes out: its drive, and its state.

use crate::types::validate::{InvalidInput, require};

/// A joint's actuator: a feed-forward effort and a PD controller (DRIVE-1).
///
/// At position q and velocity v it applies `effort + stiffness (position - q) + damping (velocity -
/// v)`, limited to the joint's `max_effort` (DRIVE-3). The default applies nothing.
///
/// Units are SI for a hinge (rad, N·m) or a slide (m, N). The gains do not depend on the step or on
/// the inertia, and a hinge's target is not wrapped (DRIVE-2).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Drive {
    /// The feed-forward torque or force.
    pub effort: f64,
    /// The target position.
    pub position: f64,
    /// The target velocity.
    pub velocity: f64,
    /// The proportional gain, at least 0.
    pub stiffness: f64,
    /// The derivative gain, at least 0.
    pub damping: f64,
}

impl Drive {
    /// A drive that applies nothing.
    pub const fn new() -> Self {
        Self {
            effort: 0.0,
            position: 0.0,
            velocity: 0.0,
            stiffness: 0.0,
            damping: 0.0,
        }
    }

    /// A constant torque or force.
    pub fn from_effort(effort: f64) -> Self {
        Self::new().with_effort(effort)
    }

    /// A servo that moves to `position` and stops there.
    pub fn to_position(position: f64, stiffness: f64, damping: f64) -> Self {
        Self {
            position,
            stiffness,
            damping,
            ..Self::new()
        }
    }

    /// A motor that runs at `velocity`.
    pub fn to_velocity(velocity: f64, damping: f64) -> Self {
        Self::new().with_velocity(velocity).with_damping(damping)
    }

    setters! {
        with_effort => effort: f64,
        with_position => position: f64,
        with_velocity => velocity: f64,
        with_stiffness => stiffness: f64,
        with_damping => damping: f64,
    }

    /// Returns the effort at this position and velocity, before `max_effort` limits it.
    pub fn effort_at(&self, position: f64, velocity: f64) -> f64 {
        self.effort
            + self.stiffness * (self.position - position)
            + self.damping * (self.velocity - velocity)
    }

    /// Returns an equivalent drive with `effort` folded into a target, for an engine whose effort
    /// limit covers its motor alone.
    ///
    /// A drive with no gain has no target, and is returned as it is: clamp its `effort` instead.
    #[must_use]
    pub fn fold_effort(&self) -> Self {
        let position = self.position + self.effort / self.stiffness;
        let velocity = self.velocity + self.effort / self.damping;
        if position.is_finite() {
            self.with_position(position).with_effort(0.0)
        } else if velocity.is_finite() {
            self.with_velocity(velocity).with_effort(0.0)
        } else {
            *self
        }
    }

    /// Checks that every number is finite, and that the gains are at least 0.
    pub fn validate(&self) -> Result<(), InvalidInput> {
        let targets = [self.effort, self.position, self.velocity];
        require!(
            targets.iter().all(|target| target.is_finite()),
            "a drive's effort, position and velocity must be finite, but are {targets:?}"
        );
        let gains = [self.stiffness, self.damping];
        require!(
            gains.iter().all(|gain| gain.is_finite() && *gain >= 0.0),
            "a drive's stiffness and damping must be finite and at least 0, but are {gains:?}"
        );
        Ok(())
    }
}

/// Checks the input of [`Models::set_drives`](super::Models::set_drives): one legal drive for each
/// of a model's `joints`.
pub fn validate_drives(drives: &[Drive], joints: usize) -> Result<(), InvalidInput> {
    require!(
        drives.len() == joints,
        "there are {} drives, but the model has {joints} joints",
        drives.len()
    );
    drives.iter().enumerate().try_for_each(|(joint, drive)| {
        drive
            .validate()
            .map_err(|error| error.within(format_args!("joint {joint}")))
    })
}

/// A joint at the end of a step, signed by its axis (JOINT-1).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct JointState {
    /// In radians or metres. A hinge counts its turns: it is never wrapped.
    pub position: f64,
    /// In rad/s or m/s.
    pub velocity: f64,
    /// The mean over the step of the drive's limited effort, if the backend reports it. The joint's
    /// own damping, friction and limits are not part of it (DRIVE-3).
    pub effort: Option<f64>,
}

impl JointState {
    /// A state with no effort.
    pub const fn new(position: f64, velocity: f64) -> Self {
        Self {
            position,
            velocity,
            effort: None,
        }
    }

    setters! {
        with_position => position: f64,
        with_velocity => velocity: f64,
        with_effort => effort: impl Into<Option<f64>>,
    }
}

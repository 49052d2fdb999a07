//! `body_inputs`: forces and torques on a body, and setting its state.

use std::ops::Add;

use glam::DVec3;

use crate::{BackendError, BodyHandle, BodyState, InvalidInput, types::validate::finite};

/// Applies wrenches to a solver's own bodies, and sets their states.
pub trait BodyInputs {
    /// Sets the wrench on a body, replacing the last one (INPUT-1).
    ///
    /// It acts in every step until it is replaced, and wakes the body. A new body has none, and
    /// [`Wrench::ZERO`] clears it. The force acts at the body's **origin**: an engine that applies
    /// forces at the centre of mass needs [`Wrench::torque_about`], again at each step, since the
    /// lever arm turns with the body.
    ///
    /// # Errors
    ///
    /// The handle is unknown, or the wrench fails [`Wrench::validate`] (EXT-3).
    fn set_wrench(&mut self, body: BodyHandle, wrench: Wrench) -> Result<(), BackendError>;

    /// Sets the pose of the body's origin, in **metres**, and its velocities (INPUT-2). The other
    /// fields of `state` are ignored, and the body's wrench stays.
    ///
    /// The next step starts from this state; until then `body_state` may return the old one. The
    /// body wakes, touches nothing on the way, and what rested on it falls. Once every body's state
    /// is set, what follows should not depend on the past, such as on warm starting (INPUT-3).
    ///
    /// # Errors
    ///
    /// The handle is unknown or a link's, or the state fails [`BodyState::validate`] (EXT-3).
    fn set_body_state(&mut self, body: BodyHandle, state: &BodyState) -> Result<(), BackendError>;
}

/// A force at a body's origin and a torque, both in world axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wrench {
    /// In N.
    pub force: DVec3,
    /// In N·m.
    pub torque: DVec3,
}

impl Wrench {
    /// No force and no torque.
    pub const ZERO: Self = Self::new(DVec3::ZERO, DVec3::ZERO);

    /// A force at the origin, and a torque.
    #[inline]
    pub const fn new(force: DVec3, torque: DVec3) -> Self {
        Self { force, torque }
    }

    /// The wrench of a force that acts at `offset` from the origin, in metres and world axes: its
    /// torque is r × F.
    #[inline]
    pub fn from_force_at(force: DVec3, offset: DVec3) -> Self {
        Self::new(force, offset.cross(force))
    }

    setters! {
        with_force => force: DVec3,
        with_torque => torque: DVec3,
    }

    /// The torque about the point at `offset` from the origin, in metres and world axes: τ - r × F.
    ///
    /// For the centre of mass, the offset is `pose.rotation * local_center`.
    #[inline]
    pub fn torque_about(&self, offset: DVec3) -> DVec3 {
        self.torque - offset.cross(self.force)
    }

    /// Checks that the force and the torque are finite.
    #[inline]
    pub fn validate(&self) -> Result<(), InvalidInput> {
        finite("the wrench's force", self.force)?;
        finite("the wrench's torque", self.torque)
    }
}

impl Add for Wrench {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.force + other.force, self.torque + other.torque)
    }
}

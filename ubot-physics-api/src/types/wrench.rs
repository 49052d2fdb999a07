//! A force and a torque on a body.

use std::ops::Add;

use glam::DVec3;

use super::validate::{InvalidInput, finite};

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

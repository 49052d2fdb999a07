//! Forces, impulses and direct changes. They are no part of the contract.

use ubot_physics_api::{BodyHandle, DVec3, InvalidInput, Pose};

use super::ReferenceSolver;
use crate::state::{Activity, Body, Load};

/// Why a control or a query was refused. Nothing has changed then.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ControlError {
    /// No live rigid body has the handle.
    #[error("no rigid body has the handle {}", .0.0)]
    UnknownBody(BodyHandle),
    /// No live character has the handle.
    #[error("no character has the handle {}: hand the body over with `character = true`", .0.0)]
    NotACharacter(BodyHandle),
    /// The body is [quarantined](ReferenceSolver::quarantined).
    #[error("body {} is quarantined: set its pose to release it", .0.0)]
    Quarantined(BodyHandle),
    /// The body is a link of a model, which only its joints can move.
    #[error("body {} is a link of a model: use `set_model_state` or `remove_model`", .0.0)]
    IsLink(BodyHandle),
    /// The argument of this name holds an infinity or a NaN.
    #[error("the {0} is not finite")]
    NotFinite(&'static str),
    /// A pose is not legal input.
    #[error(transparent)]
    Invalid(#[from] InvalidInput),
    /// A shape cannot be used, for this reason.
    #[error("the shape cannot be used: {0}")]
    BadShape(String),
}

pub(crate) fn finite(name: &'static str, vector: DVec3) -> Result<DVec3, ControlError> {
    vector
        .is_finite()
        .then_some(vector)
        .ok_or(ControlError::NotFinite(name))
}

/// # Controls
///
/// Vectors are in world axes and SI units, and points are in the world's frame. Each method fails
/// with a [`ControlError`] for an unknown body, and for a number that is not finite. One that
/// changes a body wakes it, and all of those but [`set_pose`](Self::set_pose) refuse a quarantined
/// one. A link of a model takes forces and torques only.
impl ReferenceSolver {
    /// Adds a force at the centre of mass, for the next step.
    pub fn apply_force(&mut self, body: BodyHandle, force: DVec3) -> Result<(), ControlError> {
        let force = finite("force", force)?;
        self.woken(body)?.next_load().force += force;
        Ok(())
    }

    /// Adds a force at a point, for the next step.
    pub fn apply_force_at(
        &mut self,
        body: BodyHandle,
        force: DVec3,
        point: DVec3,
    ) -> Result<(), ControlError> {
        let (force, point) = (finite("force", force)?, finite("point", point)?);
        let body = self.woken(body)?;
        let torque = (point - body.center).cross(force);
        body.next_load().force += force;
        body.next_load().torque += torque;
        Ok(())
    }

    /// Adds a torque, for the next step.
    pub fn apply_torque(&mut self, body: BodyHandle, torque: DVec3) -> Result<(), ControlError> {
        let torque = finite("torque", torque)?;
        self.woken(body)?.next_load().torque += torque;
        Ok(())
    }

    /// Sets a force at the centre of mass and a torque that act in every step, until they are set
    /// again or [a wrench](ubot_physics_api::ext::BodyInputs::set_wrench) replaces them. Use this
    /// from a host's frame, which may hold any number of steps.
    pub fn hold_force(
        &mut self,
        body: BodyHandle,
        force: DVec3,
        torque: DVec3,
    ) -> Result<(), ControlError> {
        let (force, torque) = (finite("force", force)?, finite("torque", torque)?);
        *self.woken(body)?.held_load() = Load::at_center(force, torque);
        Ok(())
    }

    /// Applies an impulse at the centre of mass, at once.
    pub fn apply_impulse(&mut self, body: BodyHandle, impulse: DVec3) -> Result<(), ControlError> {
        self.apply_impulse_at(body, impulse, self.center_of_mass(body)?)
    }

    /// Applies an impulse at a point, at once.
    pub fn apply_impulse_at(
        &mut self,
        body: BodyHandle,
        impulse: DVec3,
        point: DVec3,
    ) -> Result<(), ControlError> {
        let (impulse, point) = (finite("impulse", impulse)?, finite("point", point)?);
        self.change(body, |body| {
            body.apply_impulses(impulse, (point - body.center).cross(impulse))
        })
    }

    /// Applies an angular impulse, in N·m·s, at once.
    pub fn apply_angular_impulse(
        &mut self,
        body: BodyHandle,
        impulse: DVec3,
    ) -> Result<(), ControlError> {
        let impulse = finite("angular impulse", impulse)?;
        self.change(body, |body| body.apply_impulses(DVec3::ZERO, impulse))
    }

    /// Sets the velocity of the body's origin, and its angular velocity.
    ///
    /// It throws a character, which keeps `linear` until it lands and ignores `angular`.
    pub fn set_velocity(
        &mut self,
        body: BodyHandle,
        linear: DVec3,
        angular: DVec3,
    ) -> Result<(), ControlError> {
        let (linear, angular) = (
            finite("velocity", linear)?,
            finite("angular velocity", angular)?,
        );
        if let Ok(character) = self.character_mut(body) {
            character.launch(linear);
            return Ok(());
        }
        self.change(body, |body| body.set_velocities(linear, angular))
    }

    /// Puts the body's origin at `pose`, in metres, without touching what lies between. It keeps
    /// its velocities. This also releases a quarantined body.
    pub fn set_pose(&mut self, body: BodyHandle, pose: Pose) -> Result<(), ControlError> {
        pose.validate()?;
        if !self.teleport_character(body, pose) {
            self.free_body(body)?;
            self.world.state_mut().teleport_body(body.0, pose);
        }
        Ok(())
    }

    /// Where the body's centre of mass is.
    pub fn center_of_mass(&self, body: BodyHandle) -> Result<DVec3, ControlError> {
        Ok(self.body(body)?.center)
    }

    /// Whether the body is at rest and not being simulated.
    pub fn is_asleep(&self, body: BodyHandle) -> Result<bool, ControlError> {
        Ok(self.body(body)?.activity == Activity::Asleep)
    }

    /// The bodies whose motion turned non-finite, or faster than 1e12 m/s or rad/s.
    ///
    /// Each stands at its last finite pose and collides with nothing, so that the others go on.
    /// A warning is logged when that happens.
    pub fn quarantined(&self) -> impl Iterator<Item = BodyHandle> + '_ {
        let bodies = self.world.state().bodies().dynamic.iter();
        bodies.filter_map(|(slot, body)| {
            (body.activity == Activity::Quarantined).then_some(BodyHandle(slot))
        })
    }

    pub(crate) fn body(&self, handle: BodyHandle) -> Result<&Body, ControlError> {
        self.world
            .state()
            .body(handle.0)
            .ok_or(ControlError::UnknownBody(handle))
    }

    pub(super) fn free_body(&self, handle: BodyHandle) -> Result<(), ControlError> {
        match self.body(handle)?.link {
            Some(_) => Err(ControlError::IsLink(handle)),
            None => Ok(()),
        }
    }

    #[inline]
    pub(super) fn woken(&mut self, handle: BodyHandle) -> Result<&mut Body, ControlError> {
        if self.body(handle)?.activity == Activity::Quarantined {
            return Err(ControlError::Quarantined(handle));
        }
        Ok(self.world.state_mut().woken_body(handle.0))
    }

    /// Changes a body's velocities. Finite numbers can still overflow, and no state may show that.
    fn change(
        &mut self,
        handle: BodyHandle,
        change: impl FnOnce(&mut Body),
    ) -> Result<(), ControlError> {
        self.free_body(handle)?;
        change(self.woken(handle)?);
        self.world.quarantine_if_diverged(handle.0);
        Ok(())
    }
}

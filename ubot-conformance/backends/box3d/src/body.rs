//! An own body or a link.

use boxddd::{BodyId, World};
use ubot_physics_api::ext::Wrench;
use ubot_physics_api::{BackendError, BodyState, DVec3};

use crate::convert::{from_rotation, from_transform, from_vector, to_transform, to_vector};

/// Box3D keeps the velocity of the centre of mass, the contract that of the origin (UNIT-2).
#[derive(Clone, Copy)]
pub(crate) struct OwnBody {
    pub(crate) id: BodyId,
    /// In the body's frame.
    pub(crate) center_of_mass: DVec3,
    pub(crate) link: Option<LinkId>,
}

#[derive(Clone, Copy)]
pub(crate) struct LinkId {
    pub(crate) model: usize,
    pub(crate) index: usize,
}

impl OwnBody {
    pub(crate) fn state(&self, world: &World) -> Result<BodyState, BackendError> {
        let pose = from_transform(world.body_transform(self.id)?);
        let spin = from_vector(world.body_angular_velocity(self.id)?);
        let velocity = from_vector(world.body_linear_velocity(self.id)?);
        let velocity = pose.origin_velocity(self.center_of_mass, velocity, spin);
        Ok(BodyState::new(pose, velocity, spin))
    }

    pub(crate) fn set_state(
        &self,
        world: &mut World,
        state: &BodyState,
    ) -> Result<(), BackendError> {
        let (pose, spin) = (state.pose, state.angular_velocity);
        let velocity =
            pose.center_of_mass_velocity(self.center_of_mass, state.linear_velocity, spin);
        // This wakes its whole island. A sleeping body has no velocity to set.
        world.set_body_awake(self.id, true)?;
        let transform = to_transform(pose);
        world.set_body_transform(self.id, transform.p, transform.q)?;
        world.set_body_linear_velocity(self.id, to_vector(velocity))?;
        world.set_body_angular_velocity(self.id, to_vector(spin))?;
        Ok(())
    }

    /// Box3D applies forces at the centre of mass, whose offset turns with the body (INPUT-1).
    pub(crate) fn apply(&self, world: &mut World, wrench: Wrench) -> Result<(), BackendError> {
        let offset = from_rotation(world.body_rotation(self.id)?) * self.center_of_mass;
        world.apply_force_to_center(self.id, to_vector(wrench.force), true)?;
        Ok(world.apply_torque(self.id, to_vector(wrench.torque_about(offset)), true)?)
    }
}

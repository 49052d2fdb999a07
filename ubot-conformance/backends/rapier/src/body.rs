//! An own body or a link.

use rapier3d::prelude::{PhysicsWorld, RigidBodyHandle};
use ubot_physics_api::ext::Wrench;
use ubot_physics_api::{BodyState, DVec3};

use crate::convert;

/// Rapier keeps the velocity of the centre of mass, the contract that of the origin (UNIT-2).
#[derive(Clone, Copy)]
pub(crate) struct OwnBody {
    pub(crate) body: RigidBodyHandle,
    /// The contract's origin, in the frame of Rapier's body. It is zero but for a link.
    pub(crate) origin: DVec3,
    pub(crate) link: Option<LinkId>,
}

#[derive(Clone, Copy)]
pub(crate) struct LinkId {
    pub(crate) model: usize,
    pub(crate) index: usize,
}

impl OwnBody {
    /// Not for a link.
    pub(crate) fn state(&self, world: &PhysicsWorld) -> BodyState {
        let body = &world.bodies[self.body];
        let pose = convert::from_rapier(body.position());
        let center = body.local_center_of_mass().as_dvec3();
        let spin = body.angvel().as_dvec3();
        let velocity = pose.origin_velocity(center, body.linvel().as_dvec3(), spin);
        BodyState::new(pose, velocity, spin)
    }

    /// Not for a link.
    pub(crate) fn set_state(&self, world: &mut PhysicsWorld, state: &BodyState) {
        world.wake_up(self.body, true);
        let body = &mut world.bodies[self.body];
        let (pose, spin) = (state.pose, state.angular_velocity);
        let center = body.local_center_of_mass().as_dvec3();
        let velocity = pose.center_of_mass_velocity(center, state.linear_velocity, spin);
        body.set_position(convert::to_rapier(pose), true);
        body.set_linvel(velocity.as_vec3(), true);
        body.set_angvel(spin.as_vec3(), true);
    }

    /// Replaces the forces, which Rapier applies at the centre of mass. Call it before each step,
    /// since that point's offset turns with the body (INPUT-1).
    pub(crate) fn apply(&self, world: &mut PhysicsWorld, wrench: Wrench) {
        let body = &mut world.bodies[self.body];
        let offset = *body.rotation() * (body.local_center_of_mass() - self.origin.as_vec3());
        body.reset_forces(true);
        body.reset_torques(true);
        body.add_force(wrench.force.as_vec3(), true);
        body.add_torque(wrench.torque_about(offset.as_dvec3()).as_vec3(), true);
    }
}

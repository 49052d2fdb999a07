use ubot_physics_api::ext::{BodyInputs, Wrench};
use ubot_physics_api::{BackendError, BodyHandle, BodyState};

use crate::convert;
use crate::solver::RapierSolver;

impl BodyInputs for RapierSolver {
    fn set_wrench(&mut self, handle: BodyHandle, wrench: Wrench) -> Result<(), BackendError> {
        wrench.validate()?;
        let body = self.own_body(handle)?.body;
        if wrench == Wrench::ZERO {
            // Rapier keeps a force until it is reset.
            self.wrenches.remove(&handle);
            self.world.bodies[body].reset_forces(true);
            self.world.bodies[body].reset_torques(true);
        } else {
            self.wrenches.insert(handle, wrench);
        }
        Ok(())
    }

    fn set_body_state(
        &mut self,
        handle: BodyHandle,
        state: &BodyState,
    ) -> Result<(), BackendError> {
        state.validate()?;
        let own = self.own_body(handle)?;
        if own.link.is_some() {
            return Err(BackendError::new(
                "a link's state is set only with its model's",
            ));
        }
        self.world.wake_up(own.body, true);
        let body = &mut self.world.bodies[own.body];
        let velocity = state.pose.center_of_mass_velocity(
            body.local_center_of_mass().as_dvec3(),
            state.linear_velocity,
            state.angular_velocity,
        );
        body.set_position(convert::to_rapier(state.pose), true);
        body.set_linvel(velocity.as_vec3(), true);
        body.set_angvel(state.angular_velocity.as_vec3(), true);
        Ok(())
    }
}

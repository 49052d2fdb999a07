use ubot_physics_api::ext::{BodyInputs, Wrench};
use ubot_physics_api::{BackendError, BodyHandle, BodyState};

use crate::solver::Box3dSolver;

impl BodyInputs for Box3dSolver {
    fn set_wrench(&mut self, handle: BodyHandle, wrench: Wrench) -> Result<(), BackendError> {
        // Box3D would refuse it in every later step.
        if !(wrench.force.as_vec3().is_finite() && wrench.torque.as_vec3().is_finite()) {
            return Err(BackendError::new("the wrench is not finite in Box3D's f32"));
        }
        let id = self.bodies.set_wrench(handle, wrench)?.id;
        let world = &mut self.engine.world;
        // A force does not reset the sleep timer, and falling asleep would zero a slow body's velocity.
        world.enable_body_sleep(id, wrench == Wrench::ZERO)?;
        Ok(world.set_body_awake(id, true)?)
    }

    fn set_body_state(
        &mut self,
        handle: BodyHandle,
        state: &BodyState,
    ) -> Result<(), BackendError> {
        let body = self.bodies.set_state(handle, state)?;
        body.set_state(&mut self.engine.world, state)
    }
}

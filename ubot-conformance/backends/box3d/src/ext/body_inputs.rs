use ubot_physics_api::ext::{BodyInputs, Wrench};
use ubot_physics_api::{BackendError, BodyHandle, BodyState};

use crate::solver::Box3dSolver;

impl BodyInputs for Box3dSolver {
    fn set_wrench(&mut self, handle: BodyHandle, wrench: Wrench) -> Result<(), BackendError> {
        wrench.validate()?;
        let body = self.own_body(handle)?;
        // Box3D would refuse it in every later step.
        if !(wrench.force.as_vec3().is_finite() && wrench.torque.as_vec3().is_finite()) {
            return Err(BackendError::new("the wrench is too large for Box3D's f32"));
        }
        // A force does not reset the sleep timer, and falling asleep would zero a slow body's velocity.
        self.world
            .enable_body_sleep(body.id, wrench == Wrench::ZERO)?;
        self.world.set_body_awake(body.id, true)?;
        match wrench == Wrench::ZERO {
            true => self.wrenches.remove(&handle),
            false => self.wrenches.insert(handle, wrench),
        };
        Ok(())
    }

    fn set_body_state(
        &mut self,
        handle: BodyHandle,
        state: &BodyState,
    ) -> Result<(), BackendError> {
        state.validate()?;
        let body = self.own_body(handle)?;
        if body.is_link {
            return Err(BackendError::new(
                "a link's state is set only with its model's",
            ));
        }
        body.set_state(&mut self.world, state)
    }
}

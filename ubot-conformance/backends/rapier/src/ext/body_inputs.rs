use ubot_physics_api::ext::{BodyInputs, Wrench};
use ubot_physics_api::{BackendError, BodyHandle, BodyState};

use crate::solver::RapierSolver;

impl BodyInputs for RapierSolver {
    fn set_wrench(&mut self, handle: BodyHandle, wrench: Wrench) -> Result<(), BackendError> {
        let own = self.bodies.set_wrench(handle, wrench)?;
        // Each step applies the others. Rapier keeps a force until it is reset.
        if wrench == Wrench::ZERO {
            own.apply(&mut self.engine.world, wrench);
        }
        Ok(())
    }

    fn set_body_state(
        &mut self,
        handle: BodyHandle,
        state: &BodyState,
    ) -> Result<(), BackendError> {
        let own = self.bodies.set_state(handle, state)?;
        own.set_state(&mut self.engine.world, state);
        Ok(())
    }
}

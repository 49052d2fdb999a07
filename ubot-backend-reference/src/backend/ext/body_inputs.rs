//! Wrenches, and setting a body's state.

use ubot_physics_api::{
    BackendError, BodyHandle, BodyState,
    ext::{BodyInputs, Wrench},
};

use crate::{backend::ReferenceSolver, state::Load};

// EXT-3: input is validated before anything changes.
impl BodyInputs for ReferenceSolver {
    // INPUT-1: it is held from step to step, acts at the origin, and wakes the body.
    // EXT-2: it is stored in the body, so it goes with it.
    fn set_wrench(&mut self, body: BodyHandle, wrench: Wrench) -> Result<(), BackendError> {
        wrench.validate()?;
        let load = Load::at_origin(wrench.force, wrench.torque);
        *self.woken(body)?.held_load() = load;
        Ok(())
    }

    // INPUT-2: a teleport wakes what rested on the body. INPUT-3: it also drops the body's
    // warm-starting impulses.
    fn set_body_state(&mut self, body: BodyHandle, state: &BodyState) -> Result<(), BackendError> {
        state.validate()?;
        self.set_pose(body, state.pose)?;
        Ok(self.set_velocity(body, state.linear_velocity, state.angular_velocity)?)
    }
}

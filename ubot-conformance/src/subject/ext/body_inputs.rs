//! The callbacks of `body_inputs`.

use ubot_physics_api::ext::{BodyInputs, Wrench};
use ubot_physics_api::{BackendError, BodyHandle, BodyState};

use crate::contract::Outcome;
use crate::isolation::Callback;
use crate::subject::Monitor;
use crate::subject::trace;
use crate::subject::watched::{WatchedSolver, withdrawn};

impl BodyInputs for WatchedSolver {
    fn set_wrench(&mut self, body: BodyHandle, wrench: Wrench) -> Result<(), BackendError> {
        let input = || format!("{body:?}, {wrench:?}");
        self.call(Callback::SetWrench, input, |solver| {
            let inputs = solver.ext_body_inputs().ok_or_else(withdrawn)?;
            inputs.set_wrench(body, wrench)
        })
    }

    fn set_body_state(&mut self, body: BodyHandle, state: &BodyState) -> Result<(), BackendError> {
        let input = || format!("{body:?}, {}", trace::state(state));
        self.call(Callback::SetBodyState, input, |solver| {
            let inputs = solver.ext_body_inputs().ok_or_else(withdrawn)?;
            inputs.set_body_state(body, state)
        })
    }
}

impl Monitor {
    pub(crate) fn set_wrench(&mut self, body: BodyHandle, wrench: Wrench) -> Outcome {
        self.call_extension("INPUT-1", "set_wrench", |solver| {
            Some(solver.ext_body_inputs()?.set_wrench(body, wrench))
        })
    }

    pub(crate) fn set_body_state(&mut self, body: BodyHandle, state: &BodyState) -> Outcome {
        self.call_extension("INPUT-2", "set_body_state", |solver| {
            Some(solver.ext_body_inputs()?.set_body_state(body, state))
        })
    }
}

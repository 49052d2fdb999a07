//! The callbacks of `models`.

use ubot_physics_api::BackendError;
use ubot_physics_api::ext::{
    AddedModel, Drive, JointState, ModelDesc, ModelHandle, ModelState, Models,
};

use crate::isolation::Callback;
use crate::subject::watched::{WatchedSolver, withdrawn};

impl Models for WatchedSolver {
    fn add_model(&mut self, desc: &ModelDesc) -> Result<AddedModel, BackendError> {
        let input = || {
            let (model, base, state) = (&desc.model, desc.base, &desc.state);
            format!("{:?}, {base:?}, {:?}, {state:?}", model.name, model.joints)
        };
        self.call(Callback::AddModel, input, |solver| {
            solver.ext_models().ok_or_else(withdrawn)?.add_model(desc)
        })
    }

    fn remove_model(&mut self, model: ModelHandle) -> Result<(), BackendError> {
        let input = || format!("{model:?}");
        self.call(Callback::RemoveModel, input, |solver| {
            let models = solver.ext_models().ok_or_else(withdrawn)?;
            models.remove_model(model)
        })
    }

    fn set_drives(&mut self, model: ModelHandle, drives: &[Drive]) -> Result<(), BackendError> {
        let input = || format!("{model:?}, {drives:?}");
        self.call(Callback::SetDrives, input, |solver| {
            let models = solver.ext_models().ok_or_else(withdrawn)?;
            models.set_drives(model, drives)
        })
    }

    fn set_model_state(
        &mut self,
        model: ModelHandle,
        state: &ModelState,
    ) -> Result<(), BackendError> {
        let input = || format!("{model:?}, {state:?}");
        self.call(Callback::SetModelState, input, |solver| {
            let models = solver.ext_models().ok_or_else(withdrawn)?;
            models.set_model_state(model, state)
        })
    }

    fn joint_states(&self, model: ModelHandle, out: &mut [JointState]) -> bool {
        let states = self.ask(
            Callback::JointStates,
            || format!("{model:?}"),
            |solver| {
                solver
                    .ext_models()?
                    .joint_states(model, out)
                    .then_some(&*out)
            },
            |states| format!("{states:?}"),
        );
        states.is_some()
    }
}

//! The callbacks of `models`.

use ubot_physics_api::ext::{
    AddedModel, Drive, JointState, ModelDesc, ModelHandle, ModelState, Models,
};
use ubot_physics_api::{BackendError, BodyState, Solver};

use crate::contract::{Because, Failure, Outcome};
use crate::isolation::Callback;
use crate::subject::Monitor;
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

    fn joint_states(&mut self, model: ModelHandle, out: &mut [JointState]) -> bool {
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

impl Monitor {
    /// `links` are the links' hand-over states. The inner error is a refusal, for the caller to
    /// judge.
    pub(crate) fn add_model(
        &mut self,
        desc: &ModelDesc,
        links: &[BodyState],
    ) -> Outcome<Result<AddedModel, BackendError>> {
        let add = |solver: &mut dyn Solver| Some(solver.ext_models()?.add_model(desc));
        let added = match self.try_extension("add_model", add)? {
            Ok(added) => added,
            Err(error) => return Ok(Err(error)),
        };
        if added.links.len() != links.len() {
            let expected = format!("a handle for each of the {} links", links.len());
            let observed = format!("{} handles", added.links.len());
            let cause = "The root is a link too, also on a fixed base.";
            return Err(Failure::new("MODEL-1", "", expected, observed)
                .because(cause)
                .into());
        }
        if self
            .models
            .insert(added.handle, added.links.clone())
            .is_some()
        {
            let observed = format!("handle {}, which a live model has", added.handle.0);
            let expected = "a model handle that is not in use";
            return Err(Failure::new("MODEL-1", "", expected, observed).into());
        }
        for (&handle, state) in added.links.iter().zip(links) {
            self.note_added(handle, state.clone(), true)
                .blaming("MODEL-1")?;
        }
        Ok(Ok(added))
    }

    pub(crate) fn remove_model(&mut self, model: ModelHandle) -> Outcome {
        for link in self.models.remove(&model).unwrap_or_default() {
            self.note_removed(link);
        }
        self.call_extension("MODEL-1", "remove_model", |solver| {
            Some(solver.ext_models()?.remove_model(model))
        })
    }

    pub(crate) fn set_drives(&mut self, model: ModelHandle, drives: &[Drive]) -> Outcome {
        self.call_extension("DRIVE-1", "set_drives", |solver| {
            Some(solver.ext_models()?.set_drives(model, drives))
        })
    }

    pub(crate) fn set_model_state(&mut self, model: ModelHandle, state: &ModelState) -> Outcome {
        self.call_extension("MODEL-6", "set_model_state", |solver| {
            Some(solver.ext_models()?.set_model_state(model, state))
        })
    }

    /// Returns whether the solver answers for a model of `joints` joints, live or not.
    pub(crate) fn has_joint_states(&mut self, model: ModelHandle, joints: usize) -> Outcome<bool> {
        self.read_joints(model, &mut vec![JointState::default(); joints])
    }

    /// Reads a live model that has been stepped.
    pub(crate) fn joint_states(&mut self, model: ModelHandle) -> Outcome<Vec<JointState>> {
        // NaN shows an element that the solver leaves unwritten.
        let joints = self.models[&model].len() - 1;
        let mut states = vec![JointState::new(f64::NAN, f64::NAN); joints];
        let is_finite = |it: &JointState| {
            it.position.is_finite()
                && it.velocity.is_finite()
                && it.effort.is_none_or(f64::is_finite)
        };
        let observed = match self.read_joints(model, &mut states)? {
            false => "`joint_states` returned false".to_owned(),
            true => match states.iter().position(|state| !is_finite(state)) {
                Some(joint) => format!("joint {joint} has {:?}", states[joint]),
                None => return Ok(states),
            },
        };
        let scene = format!(
            "The model of handle {} is live and has been stepped.",
            model.0
        );
        Err(Failure::new("JOINT-1", scene, "a finite state for each joint", observed).into())
    }

    fn read_joints(&mut self, model: ModelHandle, out: &mut [JointState]) -> Outcome<bool> {
        self.try_extension("joint_states", |solver| {
            Some(solver.ext_models()?.joint_states(model, out))
        })
    }
}

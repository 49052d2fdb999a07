//! `models` (HOST-20, HOST-21).

use ubot_physics_api::{
    BackendError, BodyState,
    ext::{Drive, Extensions, JointState, ModelState},
};

use super::call::call_or_fault;
use crate::{
    HostError, ModelId, WarningKind,
    model::in_model,
    omissions::leave_out_unoffered,
    session::{Body, Session, bound_model::BoundModel, guarded::Fault},
    tree::{Tree, models::link_states},
    warning::Warnings,
};

impl Session {
    /// Hands over a model with its drives, whole or not at all.
    pub(crate) fn add_model(
        &mut self,
        id: ModelId,
        tree: &mut Tree,
        warnings: &mut Warnings,
    ) -> Result<(), HostError> {
        self.require(Extensions::NONE.with_models())?;
        let instance = &tree.models[id];
        let mut desc = tree.describe_model(instance);
        let states =
            link_states(&desc.model, desc.base, &desc.state).map_err(in_model(&instance.name))?;
        let omissions = leave_out_unoffered(&mut desc.model, self.extensions);
        if instance.strict && !omissions.is_empty() {
            let cause =
                BackendError::new(format_args!("it would leave out {}", omissions.join("; ")));
            return Err(self.rejected(format!("model `{}`", instance.name), cause));
        }

        let added = self.request("add_model", warnings, |solver| {
            Some(solver.ext_models()?.add_model(&desc))
        })?;
        let mut send_drives = || {
            if added.links.len() != states.len() {
                let (found, expected) = (added.links.len(), states.len());
                let cause = BackendError::new(format_args!(
                    "it returned {found} handles for {expected} links (MODEL-1)"
                ));
                return Err(Fault {
                    callback: "add_model",
                    cause,
                });
            }
            let drives = &instance.joints.drives;
            match self.solver.as_deref_mut() {
                Some(solver) if drives.iter().any(|drive| *drive != Drive::new()) => {
                    call_or_fault("set_drives", || {
                        Some(solver.ext_models()?.set_drives(added.handle, drives))
                    })
                }
                _ => Ok(()),
            }
        };
        send_drives().map_err(|fault| self.fail(fault, warnings))?;

        for omission in omissions {
            let message = format!("model `{}` runs without {omission}", instance.name);
            warnings.raise(
                WarningKind::ModelReduced,
                &self.name,
                Some(instance.root()),
                message,
            );
        }
        self.models
            .insert(id, BoundModel::new(added.handle, instance));
        let links = instance.links.clone();
        for ((&link, handle), state) in links.iter().zip(added.links).zip(states) {
            self.insert_body(Body::new(link, handle, state), tree);
        }
        // A link that was moved on its own while unbound goes back to where its joint puts it.
        let first = self.bodies.len() - links.len();
        for body in &mut self.bodies[first..] {
            body.write_back(tree, &self.name, warnings);
        }
        self.send_constraints(&links, tree, warnings);
        Ok(())
    }

    /// Removes the model with its last link, so that the others' states can be read until then.
    pub(in crate::session) fn release_link(&mut self, id: ModelId) -> Result<(), Fault> {
        let Some(model) = self.models.get_mut(&id) else {
            return Ok(());
        };
        model.bound_links -= 1;
        if model.bound_links > 0 {
            return Ok(());
        }
        let handle = model.handle;
        self.models.remove(&id);
        self.solver.as_deref_mut().map_or(Ok(()), |solver| {
            call_or_fault("remove_model", || {
                Some(solver.ext_models()?.remove_model(handle))
            })
        })
    }

    /// Replaces the drives from joint `first` on with `drives`, which have been checked.
    pub(crate) fn set_drives(
        &mut self,
        id: ModelId,
        first: usize,
        drives: &[Drive],
        tree: &Tree,
        warnings: &mut Warnings,
    ) -> Result<(), HostError> {
        self.slot_of(tree.models[id].root(), tree)?;
        let mut all = std::mem::take(&mut self.drives_to_send);
        let model = &self.models[&id];
        let handle = model.handle;
        all.clone_from(&model.joints.drives);
        all[first..][..drives.len()].copy_from_slice(drives);
        self.request("set_drives", warnings, |solver| {
            Some(solver.ext_models()?.set_drives(handle, &all))
        })?;
        self.models
            .entry(id)
            .and_modify(|model| model.joints.drives.copy_from_slice(&all));
        self.drives_to_send = all;
        Ok(())
    }

    /// `links` are what [`link_states`] returns for `state`.
    pub(crate) fn set_model_state(
        &mut self,
        id: ModelId,
        state: &ModelState,
        links: &[BodyState],
        tree: &Tree,
        warnings: &mut Warnings,
    ) -> Result<(), HostError> {
        let handle = self.models[&id].handle;
        self.request("set_model_state", warnings, |solver| {
            Some(solver.ext_models()?.set_model_state(handle, state))
        })?;
        self.unstepped_change = Some("a model's state was set");
        self.models
            .entry(id)
            .and_modify(|model| model.joints.set_states(state));
        for (&link, state) in tree.models[id].links.iter().zip(links) {
            let index = self.slot_of(link, tree)?.index;
            self.bodies[index].overwrite(state.clone());
        }
        Ok(())
    }

    /// A model's joints after the step that has just run.
    pub(crate) fn joints_after_step(
        &mut self,
        id: ModelId,
        tree: &Tree,
        warnings: &mut Warnings,
    ) -> Result<&[JointState], HostError> {
        let instance = tree.model(id)?;
        self.slot_of(instance.root(), tree)?;
        self.solver()?;
        if let (Some(solver), Some(model)) = (self.solver.as_deref_mut(), self.models.get_mut(&id))
            && let Err(fault) = call_or_fault("joint_states", || {
                solver
                    .ext_models()
                    .map(|models| model.fetch(models))
                    .map(Ok)
            })
        {
            return Err(self.fail(fault, warnings));
        }
        self.models[&id]
            .fetched()
            .map_err(|problem| HostError::BadState {
                name: instance.name.clone(),
                problem,
            })
    }

    /// Reads every model's joints, after the frame's last step.
    pub(in crate::session) fn read_joints(&mut self) -> Result<(), Fault> {
        let Some(solver) = self
            .solver
            .as_deref_mut()
            .filter(|_| !self.models.is_empty())
        else {
            return Ok(());
        };
        call_or_fault("joint_states", || {
            let models = solver.ext_models()?;
            for model in self.models.values_mut() {
                model.fetch(models);
                model.keep_fetched();
            }
            Some(Ok(()))
        })
    }
}

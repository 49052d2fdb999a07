//! `models` (HOST-20, HOST-21).

use ubot_physics_api::{
    callback,
    ext::{Drive, ModelState},
};

use crate::{
    HostError, ModelId, ModelInstance, ModelSpec, model::in_model, tree::models::link_states,
    world::World,
};

/// # Models
///
/// A model is an actor with a component for each link and each frame, and one binding. It keeps its
/// joints' states and drives while it is unbound, so [`unbind`](Self::unbind) and
/// [`rebind_to`](Self::rebind_to) move it to another backend in mid-motion (HOST-20).
impl World {
    /// Makes a model's actor and components and binds them, all or nothing. Needs `models`.
    ///
    /// # Errors
    ///
    /// The model or its state is not legal, or as for [`bind`](Self::bind). A
    /// [strict](ModelSpec::strict) model is also rejected by a backend that lacks part of it.
    pub fn spawn(
        &mut self,
        backend: &str,
        spec: impl Into<ModelSpec>,
    ) -> Result<ModelId, HostError> {
        callback::require_outside("spawn a model")?;
        let spec = spec.into();
        spec.desc.validate().map_err(in_model(&spec.name))?;
        self.release_unregistered()?;
        let before = (self.tree.revision, self.tree.last_edited);
        let actor = self.add_actor(&spec.name);
        let spawned = self.tree.add_model(actor, spec).and_then(|id| {
            let binding = self.insert_binding(backend, self.tree.models[id].links.clone());
            self.tree.models[id].binding = binding;
            let handed_over = self.hand_over(binding);
            self.keep_binding_if(binding, handed_over).map(|_| id)
        });
        if spawned.is_err() {
            self.destroy_actor(actor)?;
            // No solver has seen the components, so snapshots stay good.
            (self.tree.revision, self.tree.last_edited) = before;
        }
        spawned
    }

    /// A model, to read its joints and to find its frames.
    pub fn model(&self, id: ModelId) -> Result<&ModelInstance, HostError> {
        self.tree.model(id)
    }

    /// The state of a model's root link and of its joints.
    pub fn model_state(&self, id: ModelId) -> Result<ModelState, HostError> {
        Ok(self.tree.model_state(self.tree.model(id)?))
    }

    /// Teleports a model, bound or not, and sets its velocities. Its drives stay.
    pub fn set_model_state(&mut self, id: ModelId, state: &ModelState) -> Result<(), HostError> {
        callback::require_outside("set a model's state")?;
        let instance = self.tree.model(id)?;
        let links =
            link_states(&instance.model, instance.base, state).map_err(in_model(&instance.name))?;
        if let Some(index) = self.session_with(instance.root()) {
            self.sessions[index].set_model_state(
                id,
                state,
                &links,
                &self.tree,
                &mut self.warnings,
            )?;
        }
        self.tree.place_model(id, state, &links);
        Ok(())
    }

    /// Sets one joint's drive, by name. It holds until it is replaced, in any later backend too.
    pub fn set_drive(&mut self, id: ModelId, joint: &str, drive: Drive) -> Result<(), HostError> {
        let index = self.tree.model(id)?.check_drive(joint, drive)?;
        self.replace_drives(id, index, &[drive])
    }

    /// Sets every joint's drive, in the model's order.
    pub fn set_drives(&mut self, id: ModelId, drives: &[Drive]) -> Result<(), HostError> {
        self.tree.model(id)?.check_drives(drives)?;
        self.replace_drives(id, 0, drives)
    }

    fn replace_drives(
        &mut self,
        id: ModelId,
        first: usize,
        drives: &[Drive],
    ) -> Result<(), HostError> {
        callback::require_outside("set drives")?;
        if let Some(index) = self.session_with(self.tree.models[id].root()) {
            self.sessions[index].set_drives(id, first, drives, &self.tree, &mut self.warnings)?;
        }
        self.tree.models[id].joints.drives[first..][..drives.len()].copy_from_slice(drives);
        Ok(())
    }
}

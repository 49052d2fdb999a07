//! Handing components to a backend, and taking them back (HOST-5, HOST-6).

use std::collections::HashSet;

use ubot_physics_api::{BindingId, BodyDesc, ComponentId, callback};

use super::World;
use crate::{BindingStatus, BodySpec, HostError, Mobility, binding::Binding, session::Session};

/// # Bindings
///
/// A binding is a backend's name and some components of one actor. It outlives
/// [`unbind`](Self::unbind) and the loss of its backend, so that [`rebind`](Self::rebind) can hand
/// the same bodies over again. A component belongs to its latest binding alone.
impl World {
    /// Hands movable components of one actor to a backend, all or none. From then on only that
    /// backend moves them.
    ///
    /// `bodies` are [`BodySpec`]s, or bare component ids for plain bodies of 1 kg.
    ///
    /// # Errors
    ///
    /// A component cannot be bound, or the backend is [missing](HostError::BackendMissing),
    /// [rejects](HostError::Rejected) the world or a body, or is [faulted](HostError::Faulted).
    /// No binding is made; for one that keeps its status, use [`add_binding`](Self::add_binding).
    pub fn bind(
        &mut self,
        backend: &str,
        bodies: impl IntoIterator<Item = impl Into<BodySpec>>,
    ) -> Result<BindingId, HostError> {
        let id = self.insert_binding(backend, bodies);
        let handed_over = self.hand_over(id);
        self.keep_binding_if(id, handed_over)
    }

    /// Makes an unbound binding, for [`rebind`](Self::rebind). Its backend need not exist yet.
    ///
    /// # Errors
    ///
    /// A component cannot be bound.
    pub fn add_binding(
        &mut self,
        backend: &str,
        bodies: impl IntoIterator<Item = impl Into<BodySpec>>,
    ) -> Result<BindingId, HostError> {
        let id = self.insert_binding(backend, bodies);
        let described = self.describe(id).map(drop);
        self.keep_binding_if(id, described)
    }

    /// Hands over the components of a binding that is not bound, in their current state.
    ///
    /// # Errors
    ///
    /// The id is stale, or the components have not been unbound, which a fault does not do.
    /// Otherwise as for [`bind`](Self::bind), and then the binding's status and error say so too.
    pub fn rebind(&mut self, id: BindingId) -> Result<(), HostError> {
        self.bindings.get(id).ok_or(HostError::StaleBinding(id))?;
        let result = self.hand_over(id);
        if !matches!(
            result,
            Err(HostError::AlreadyBound { .. } | HostError::InsideCallback(_))
        ) {
            self.bindings[id].error = result.clone().err();
        }
        result
    }

    /// [`rebind`](Self::rebind), to another backend, which the binding then keeps.
    ///
    /// A solver that had no bodies starts its clock in the next frame, and so does not move them in
    /// it. To lose no time, run a frame at the last frame's time first.
    ///
    /// # Errors
    ///
    /// As for `rebind`. A binding that is still bound keeps its backend.
    pub fn rebind_to(&mut self, id: BindingId, backend: &str) -> Result<(), HostError> {
        callback::require_outside("bind")?;
        self.release_unregistered()?;
        if self.session_of_binding(id).is_none()
            && let Some(binding) = self.bindings.get_mut(id)
        {
            backend.clone_into(&mut binding.backend);
        }
        self.rebind(id)
    }

    /// Takes a binding's components back, and leaves each with its last pose and velocity. A
    /// binding that is not bound only forgets its error.
    ///
    /// # Errors
    ///
    /// The id is stale. A backend that fails to remove a body is faulted, and this still succeeds.
    pub fn unbind(&mut self, id: BindingId) -> Result<(), HostError> {
        callback::require_outside("unbind")?;
        let binding = self
            .bindings
            .get_mut(id)
            .ok_or(HostError::StaleBinding(id))?;
        binding.error = None;
        let components = binding.components();
        self.take_back(components);
        Ok(())
    }

    /// A binding's status. A stale one is unbound.
    pub fn binding_status(&self, id: BindingId) -> BindingStatus {
        match self.binding_error(id) {
            Some(HostError::BackendMissing { .. }) => BindingStatus::BackendMissing,
            Some(HostError::Faulted { .. }) => BindingStatus::Faulted,
            Some(_) => BindingStatus::Rejected,
            None if self.session_of_binding(id).is_some() => BindingStatus::Bound,
            None => BindingStatus::Unbound,
        }
    }

    /// Why a binding is neither bound nor unbound: the backend's message, or the known backends.
    pub fn binding_error(&self, id: BindingId) -> Option<&HostError> {
        match self.session_of_binding(id) {
            Some(session) => session.fault(),
            None => self.bindings.get(id)?.error.as_ref(),
        }
    }

    /// A binding's components are bound all or none, so the first one decides.
    fn session_of_binding(&self, id: BindingId) -> Option<&Session> {
        let first = self.bindings.get(id)?.bodies.values().next()?;
        Some(&self.sessions[self.session_with(first.component)?])
    }

    pub(super) fn insert_binding(
        &mut self,
        backend: &str,
        bodies: impl IntoIterator<Item = impl Into<BodySpec>>,
    ) -> BindingId {
        self.bindings.insert(Binding {
            backend: backend.to_owned(),
            bodies: bodies.into_iter().map(Into::into).enumerate().collect(),
            error: None,
        })
    }

    /// Assigns a new binding to its components, or removes it if `outcome` is an error.
    pub(super) fn keep_binding_if(
        &mut self,
        id: BindingId,
        outcome: Result<(), HostError>,
    ) -> Result<BindingId, HostError> {
        outcome.inspect_err(|_| _ = self.bindings.remove(id))?;
        for (key, component) in self.bindings[id].components().into_iter().enumerate() {
            self.set_binding(component, Some((id, key)));
        }
        Ok(id)
    }

    pub(super) fn hand_over(&mut self, id: BindingId) -> Result<(), HostError> {
        callback::require_outside("bind")?;
        // A backend that was registered again must not be served by its old solver.
        self.release_unregistered()?;
        let descs = self.describe(id)?;
        let index = self.start_session(&self.bindings[id].backend.clone())?;
        let session = &mut self.sessions[index];
        match self.tree.components[descs[0].component].link_of {
            Some(model) => session.add_model(model, &mut self.tree, &mut self.warnings),
            None => session.add_bodies(&descs, &mut self.tree, &mut self.warnings),
        }
    }

    fn describe(&self, id: BindingId) -> Result<Vec<BodyDesc>, HostError> {
        let bodies = &self.bindings[id].bodies;
        let first = bodies.values().next().ok_or(HostError::EmptyBinding)?;
        let actor = self.tree.get(first.component)?.actor;
        let mut seen = HashSet::new();
        let describe_one = |body: &BodySpec| {
            let component = self.tree.get(body.component)?;
            if component
                .link_of
                .is_some_and(|model| self.tree.models[model].binding != id)
            {
                self.tree.require_not_link(body.component, "rebind_to")?;
            }
            let name = component.name.clone();
            if component.actor != actor {
                Err(HostError::MixedActors { name })
            } else if component.mobility != Mobility::Movable {
                Err(HostError::NotMovable { name })
            } else if self.tree.bound.contains(body.component) {
                Err(HostError::AlreadyBound { name })
            } else if !seen.insert(body.component) {
                Err(HostError::ListedTwice { name })
            } else {
                body.describe(component, id)
            }
        };
        bodies.values().map(describe_one).collect()
    }

    /// Takes back those that are bound, parents first. An unbound component follows its parent, so
    /// an ancestor that moved afterwards would drag it from its last pose (HOST-6).
    pub(super) fn take_back(&mut self, mut components: Vec<ComponentId>) {
        components.retain(|&id| self.tree.bound.contains(id));
        components.sort_by_cached_key(|&id| self.tree.self_and_ancestors(id).count());
        for id in components {
            let above = self.tree.self_and_ancestors(id).skip(1).map(|(id, _)| id);
            for above in above.collect::<Vec<_>>() {
                if self.tree.displaced.remove(&above) {
                    self.return_displaced(above);
                }
            }
            if let Some(index) = self.session_with(id) {
                self.sessions[index].take_back(id, &mut self.tree, &mut self.warnings);
            }
        }
    }

    /// Unbinds components and removes them from their bindings.
    pub(super) fn leave_bindings(&mut self, components: &[ComponentId]) {
        self.take_back(components.to_vec());
        for &id in components {
            self.set_binding(id, None);
        }
    }

    fn set_binding(&mut self, id: ComponentId, binding: Option<(BindingId, usize)>) {
        if let Some((old, key)) = std::mem::replace(&mut self.tree.components[id].binding, binding)
        {
            self.bindings[old].bodies.remove(&key);
            if self.bindings[old].bodies.is_empty() {
                self.bindings.remove(old);
            }
        }
    }
}

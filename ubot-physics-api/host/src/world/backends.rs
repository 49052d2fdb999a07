//! The world's solvers: making, reaching and dropping them.

use std::{any::type_name, sync::Arc};

use ubot_physics_api::{
    BodyHandle, BodyState, Capabilities, ComponentId, Solver, callback, ext::Extensions,
};

use super::World;
use crate::{
    ClockStats, HostError, SceneStats,
    ids::SessionId,
    mirror::Mirror,
    session::{Body, Session},
};

/// # Backends and their bodies
///
/// Backends are named ignoring ASCII case. For one that has not been bound to in this world, a
/// method returns `None` or [`HostError::NoSolver`].
impl World {
    /// A bound component's last good state, stamped with its step's end time and its source
    /// (HOST-10). There is none until a step has run with the body.
    pub fn body_state(&self, component: ComponentId) -> Option<BodyState> {
        let (session, body) = self.body(component).ok()?;
        body.state(&session.name)
    }

    /// The handle that a bound component has in its solver.
    pub fn body_handle(&self, component: ComponentId) -> Option<BodyHandle> {
        Some(self.body(component).ok()?.1.handle)
    }

    /// A backend's concrete solver, for its own queries.
    ///
    /// # Errors
    ///
    /// The backend has no solver here or is faulted, or its solver is not an `S`.
    pub fn solver<S: Solver>(&self, backend: &str) -> Result<&S, HostError> {
        let session = &self.sessions[self.index_of(backend)?];
        session
            .solver()?
            .downcast_ref()
            .ok_or_else(|| wrong_type::<S>(&session.name))
    }

    /// A backend's concrete solver, for its own controls. Leave the methods of [`Solver`] to the
    /// world, which would not know of a body added or a step run by the caller.
    ///
    /// # Errors
    ///
    /// As for [`solver`](Self::solver).
    pub fn solver_mut<S: Solver>(&mut self, backend: &str) -> Result<&mut S, HostError> {
        let index = self.index_of(backend)?;
        let session = &mut self.sessions[index];
        let name = Arc::clone(&session.name);
        session
            .solver_mut()?
            .downcast_mut()
            .ok_or_else(|| wrong_type::<S>(&name))
    }

    /// The concrete solver that moves a component, and the component's handle in it: all that a
    /// backend's own controls need.
    ///
    /// # Errors
    ///
    /// The component is stale or not bound, its backend is faulted, or its solver is not an `S`.
    pub fn body_mut<S: Solver>(
        &mut self,
        component: ComponentId,
    ) -> Result<(&mut S, BodyHandle), HostError> {
        let (session, body) = self.body(component)?;
        let (backend, handle) = (Arc::clone(&session.name), body.handle);
        Ok((self.solver_mut(&backend)?, handle))
    }

    /// The backends that have a solver or a fault in this world, in the order in which they step.
    pub fn backends(&self) -> impl Iterator<Item = &str> {
        self.sessions.iter().map(|session| &*session.name)
    }

    /// What a backend declared when its solver was made (HOST-3).
    pub fn capabilities(&self, backend: &str) -> Option<Capabilities> {
        Some(self.session(backend)?.capabilities)
    }

    /// What a backend offered when its solver was made.
    pub fn extensions(&self, backend: &str) -> Option<Extensions> {
        Some(self.session(backend)?.extensions)
    }

    /// The name of the backend that a component is bound to.
    pub fn backend_of(&self, component: ComponentId) -> Option<&str> {
        Some(&self.sessions[self.session_with(component)?].name)
    }

    /// How much of the scene a backend sees (HOST-16).
    pub fn scene_stats(&self, backend: &str) -> Option<SceneStats> {
        let mirror = self.session(backend)?.mirror.as_ref();
        Some(mirror.map(Mirror::stats).unwrap_or_default())
    }

    /// How many steps a backend has run and dropped.
    pub fn clock_stats(&self, backend: &str) -> Option<ClockStats> {
        Some(self.session(backend)?.clock.stats)
    }

    /// The error or panic that has faulted a backend in this world (HOST-15). Its bodies hold
    /// their last good states until they are unbound, and the fault lasts until
    /// [`reset_backend`](Self::reset_backend).
    pub fn backend_fault(&self, backend: &str) -> Option<&HostError> {
        self.session(backend)?.fault()
    }

    /// Unbinds all of a backend's bodies, and drops its solver and any fault. The next binding
    /// makes a new solver.
    ///
    /// # Errors
    ///
    /// The backend has not been bound to in this world.
    pub fn reset_backend(&mut self, backend: &str) -> Result<(), HostError> {
        callback::require_outside("reset a backend")?;
        self.end_session(self.index_of(backend)?, None);
        Ok(())
    }

    /// Takes back the bodies of every backend that has been unregistered, and drops its solver,
    /// without waiting for the next frame (HOST-7). Those bindings are then
    /// [`BackendMissing`](crate::BindingStatus::BackendMissing).
    ///
    /// # Errors
    ///
    /// The call comes from inside a callback.
    pub fn release_unregistered(&mut self) -> Result<(), HostError> {
        callback::require_outside("release unregistered backends")?;
        let revision = self.registry.revision();
        if std::mem::replace(&mut self.seen_revision, revision) == revision {
            return Ok(());
        }
        for index in (0..self.sessions.len()).rev() {
            let session = &self.sessions[index];
            let found = self.registry.find(&session.name);
            if !found.is_some_and(|factory| Arc::ptr_eq(&factory, &session.factory)) {
                let error = HostError::BackendMissing {
                    backend: session.name.to_string(),
                    known: self.registry.names(),
                    was_unregistered: true,
                };
                self.end_session(index, Some(error));
            }
        }
        Ok(())
    }

    /// The index of a backend's session, which is started if there is none.
    pub(super) fn start_session(&mut self, backend: &str) -> Result<usize, HostError> {
        if let Ok(index) = self.index_of(backend) {
            return Ok(index);
        }
        let known = self.registry.names();
        let name = known.iter().find(|name| name.eq_ignore_ascii_case(backend));
        let (Some(name), Some(factory)) = (name, self.registry.find(backend)) else {
            return Err(HostError::BackendMissing {
                backend: backend.to_owned(),
                known,
                was_unregistered: false,
            });
        };
        self.sessions_started += 1;
        let id = SessionId(self.sessions_started);
        let session = Session::start(
            id,
            name,
            factory,
            &self.desc,
            &self.tree,
            &mut self.warnings,
        )?;
        self.sessions.push(session);
        Ok(self.sessions.len() - 1)
    }

    fn end_session(&mut self, index: usize, error: Option<HostError>) {
        let bodies = &self.sessions[index].bodies;
        let components: Vec<ComponentId> = bodies.iter().map(|body| body.component).collect();
        self.take_back(components.clone());
        self.sessions.remove(index);
        for id in components {
            if let Some(binding) = self.tree.components[id].binding() {
                self.bindings[binding].error.clone_from(&error);
            }
        }
    }

    pub(super) fn index_of(&self, backend: &str) -> Result<usize, HostError> {
        self.sessions
            .iter()
            .position(|session| session.name.eq_ignore_ascii_case(backend))
            .ok_or_else(|| HostError::NoSolver {
                backend: backend.to_owned(),
            })
    }

    fn session(&self, backend: &str) -> Option<&Session> {
        self.sessions.get(self.index_of(backend).ok()?)
    }

    /// The index of the session that has the component's body, if it is live and bound.
    #[inline]
    pub(super) fn session_with(&self, id: ComponentId) -> Option<usize> {
        let body = self.tree.bound.get(id)?;
        self.sessions.iter().position(|s| s.id == body.session)
    }

    /// [`session_with`](Self::session_with), with an error that says why there is none.
    #[inline]
    pub(super) fn require_session_with(&self, id: ComponentId) -> Result<usize, HostError> {
        match self.session_with(id) {
            Some(index) => Ok(index),
            None => Err(HostError::NotBound {
                name: self.tree.get(id)?.name.clone(),
            }),
        }
    }

    pub(super) fn body(&self, id: ComponentId) -> Result<(&Session, &Body), HostError> {
        let session = &self.sessions[self.require_session_with(id)?];
        Ok((
            session,
            &session.bodies[session.slot_of(id, &self.tree)?.index],
        ))
    }
}

fn wrong_type<S>(backend: &str) -> HostError {
    HostError::WrongSolverType {
        backend: backend.to_owned(),
        expected: type_name::<S>(),
    }
}

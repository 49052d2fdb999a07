//! One backend in one world: its solver, its bodies, its clock and its view of the scene.

mod body;
pub(crate) mod ext;
pub(crate) mod frame;
mod guarded;
mod step_contacts;

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use ubot_physics_api::{
    BackendError, BackendFactory, BodyDesc, BodyHandle, Capabilities, ComponentId, SceneId, Solver,
    WorldDesc,
    ext::{BodyRef, Contact, Extensions},
    validate_step_seconds,
};

use crate::{
    HostError, WarningKind,
    clock::Clock,
    ids::{BodySlot, SessionId},
    mirror::Mirror,
    touches::TouchLog,
    tree::Tree,
    warning::Warnings,
};
pub(crate) use body::Body;
use guarded::{Fault, guarded};
use step_contacts::StepContacts;

#[derive(Debug)]
pub(crate) struct Session {
    pub(crate) id: SessionId,
    pub(crate) name: Arc<str>,
    pub(crate) capabilities: Capabilities,
    pub(crate) extensions: Extensions,
    pub(crate) bodies: Vec<Body>,
    components_by_handle: HashMap<BodyHandle, ComponentId>,
    pub(crate) clock: Clock,
    pub(crate) mirror: Option<Mirror>,
    /// `None` only before `start` and after a fault.
    solver: Option<Box<dyn Solver>>,
    fault: Option<HostError>,
    /// States were read in this frame, and wait to be written back.
    has_new_states: bool,
    /// A change that no step has followed yet, and that rays might therefore miss (RAY-2).
    unstepped_change: Option<&'static str>,
    contacts: StepContacts,
    /// Scratch space for the solver's list of contacts.
    reported_contacts: Vec<Contact>,
    /// The bodies whose touches are gathered.
    watched: BTreeSet<ComponentId>,
    pub(crate) touches: TouchLog,
    /// Pairs, with the lower id first, whose filter is sent before the next step.
    pub(crate) unsent_filters: BTreeSet<[ComponentId; 2]>,
    /// Outlives the solver, which keeps the backend's code loaded (HOST-7).
    pub(crate) factory: Arc<dyn BackendFactory>,
}

impl Session {
    /// Makes the solver (HOST-3). A refusal is an error; a panic returns a faulted session.
    pub(crate) fn start(
        id: SessionId,
        name: &str,
        factory: Arc<dyn BackendFactory>,
        world: &WorldDesc,
        tree: &Tree,
        warnings: &mut Warnings,
    ) -> Result<Self, HostError> {
        let mut session = Self {
            id,
            name: name.into(),
            capabilities: Capabilities::NONE,
            extensions: Extensions::NONE,
            bodies: Vec::new(),
            components_by_handle: HashMap::new(),
            clock: Clock::default(),
            mirror: None,
            solver: None,
            fault: None,
            has_new_states: false,
            unstepped_change: Some("its solver was made"),
            contacts: StepContacts::default(),
            reported_contacts: Vec::new(),
            watched: BTreeSet::new(),
            touches: TouchLog::default(),
            unsent_filters: BTreeSet::new(),
            factory,
        };
        match session.create_solver(world) {
            Ok(Ok(())) => session.mirror = Mirror::new(id, session.capabilities, tree),
            Ok(Err(refusal)) => return Err(session.rejected("the world".to_owned(), refusal)),
            Err(fault) => _ = session.fail(fault, warnings),
        }
        Ok(session)
    }

    fn create_solver(&mut self, world: &WorldDesc) -> Result<Result<(), BackendError>, Fault> {
        self.capabilities = guarded("capabilities", || Ok(self.factory.capabilities()))?;
        self.extensions = guarded("ext_offered", || Ok(self.factory.ext_offered()))?;
        let solver = match guarded("create_solver", || Ok(self.factory.create_solver(world)))? {
            Ok(solver) => self.solver.insert(solver),
            Err(refusal) => return Ok(Err(refusal)),
        };
        let step_seconds = guarded("step_seconds", || Ok(solver.step_seconds()))?;
        self.clock.stats.step_seconds = step_seconds;
        Ok(validate_step_seconds(step_seconds).map_err(BackendError::from))
    }

    pub(crate) fn fault(&self) -> Option<&HostError> {
        self.fault.as_ref()
    }

    pub(crate) fn solver(&self) -> Result<&dyn Solver, HostError> {
        self.solver
            .as_deref()
            .ok_or_else(|| no_solver(&self.fault, &self.name))
    }

    #[inline]
    pub(crate) fn solver_mut(&mut self) -> Result<&mut dyn Solver, HostError> {
        self.solver
            .as_deref_mut()
            .ok_or_else(|| no_solver(&self.fault, &self.name))
    }

    /// The index in `bodies` of a component that is bound to this backend.
    #[inline]
    pub(crate) fn body_index(&self, id: ComponentId, tree: &Tree) -> Result<usize, HostError> {
        let component = tree.get(id)?;
        match component.body {
            Some(slot) if slot.session == self.id => Ok(slot.index),
            Some(_) => Err(HostError::BoundElsewhere {
                name: component.name.clone(),
                backend: self.name.to_string(),
            }),
            None => Err(HostError::NotBound {
                name: component.name.clone(),
            }),
        }
    }

    /// The id of a component that collides in the solver's scene.
    fn scene_id_of(&self, id: ComponentId) -> Option<SceneId> {
        self.mirror.as_ref()?.scene_id_of(id)
    }

    fn component_of(&self, body: BodyRef) -> Option<ComponentId> {
        match body {
            BodyRef::Own(handle) => self.components_by_handle.get(&handle).copied(),
            BodyRef::Scene(id) => self.mirror.as_ref()?.component_of(id),
            _ => None,
        }
    }

    /// Hands over all the bodies or none (HOST-5).
    pub(crate) fn add_bodies(
        &mut self,
        descs: &[BodyDesc],
        tree: &mut Tree,
        warnings: &mut Warnings,
    ) -> Result<(), HostError> {
        let mut handles = Vec::with_capacity(descs.len());
        let solver = self.solver_mut()?;
        match add_all_or_none(solver, descs, &mut handles) {
            Ok(None) => {}
            Ok(Some((name, refusal))) => return Err(self.rejected(format!("`{name}`"), refusal)),
            Err(fault) => return Err(self.fail(fault, warnings)),
        }
        for (desc, handle) in descs.iter().zip(handles) {
            let slot = BodySlot {
                session: self.id,
                index: self.bodies.len(),
            };
            tree.mark_bound(desc.component, slot);
            self.bodies.push(Body::new(desc, handle));
            self.components_by_handle.insert(handle, desc.component);
            self.unsent_filters
                .extend(tree.filtered_pairs.pairs_of(desc.component));
        }
        self.unstepped_change = Some("a component was bound");
        Ok(())
    }

    /// Reads a body's last state, removes it, and leaves its component that way (HOST-6).
    pub(crate) fn take_back(&mut self, id: ComponentId, tree: &mut Tree, warnings: &mut Warnings) {
        let Some(BodySlot { index, .. }) = tree.components[id].body.take() else {
            return;
        };
        let mut body = self.bodies.swap_remove(index);
        self.components_by_handle.remove(&body.handle);
        self.watched.remove(&id);
        self.unstepped_change = Some("a component was unbound");
        if let Some(moved) = self.bodies.get(index) {
            let session = self.id;
            tree.components[moved.component].body = Some(BodySlot { session, index });
        }
        if let Some(solver) = self.solver.as_deref_mut() {
            let read = guarded("body_state", || {
                if let Some(time) = body.stepped_until {
                    body.read(solver, time);
                }
                Ok(())
            });
            let removed =
                read.and_then(|()| guarded("remove_body", || solver.remove_body(body.handle)));
            if let Err(fault) = removed {
                self.fail(fault, warnings);
            }
        }
        body.write_back(tree, &self.name, warnings);
        tree.mark_subtree(id);
    }

    fn rejected(&self, subject: String, cause: BackendError) -> HostError {
        HostError::Rejected {
            backend: self.name.to_string(),
            subject,
            cause,
        }
    }

    /// Drops the solver. The bodies stay, with their last good states (HOST-15).
    fn fail(&mut self, Fault { callback, cause }: Fault, warnings: &mut Warnings) -> HostError {
        let message = format!("faulted in `{callback}`: {cause}");
        warnings.raise(WarningKind::Faulted, &self.name, None, message);
        self.drop_solver();
        let error = HostError::Faulted {
            backend: self.name.to_string(),
            callback,
            cause,
        };
        self.fault.insert(error).clone()
    }

    fn drop_solver(&mut self) {
        let solver = self.solver.take();
        let dropped = guarded("drop", || {
            drop(solver);
            Ok(())
        });
        if let Err(fault) = dropped {
            log::warn!("backend `{}`: its solver's drop {}", self.name, fault.cause);
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.drop_solver();
    }
}

fn no_solver(fault: &Option<HostError>, backend: &str) -> HostError {
    fault.clone().unwrap_or_else(|| HostError::NoSolver {
        backend: backend.to_owned(),
    })
}

/// Fills `handles`, or returns the name of the component that was refused, and why.
fn add_all_or_none<'a>(
    solver: &mut dyn Solver,
    descs: &'a [BodyDesc],
    handles: &mut Vec<BodyHandle>,
) -> Result<Option<(&'a str, BackendError)>, Fault> {
    for desc in descs {
        match guarded("add_body", || Ok(solver.add_body(desc)))? {
            Ok(handle) => handles.push(handle),
            Err(refusal) => {
                for handle in handles.drain(..).rev() {
                    guarded("remove_body", || solver.remove_body(handle))?;
                }
                return Ok(Some((&desc.component_name, refusal)));
            }
        }
    }
    Ok(None)
}

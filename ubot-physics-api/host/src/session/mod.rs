//! One backend in one world: its solver, its bodies, its clock and its view of the scene.

mod body;
mod bound_model;
pub(crate) mod ext;
pub(crate) mod frame;
mod guarded;
mod hand_over;
mod step_contacts;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use ubot_physics_api::{
    BackendError, BackendFactory, BodyHandle, Capabilities, ComponentId, SceneId, Solver,
    WorldDesc,
    ext::{BodyRef, ConstraintHandle, Contact, Drive, Extensions},
    validate_step_seconds,
};

use crate::{
    HostError, WarningKind,
    clock::Clock,
    ids::{BodySlot, ConstraintId, ModelId, SessionId},
    mirror::Mirror,
    touches::TouchLog,
    tree::Tree,
    warning::Warnings,
};
pub(crate) use body::Body;
use bound_model::BoundModel;
use guarded::{Fault, guarded};
use step_contacts::StepContacts;

#[derive(Debug)]
pub(crate) struct Session {
    pub(crate) id: SessionId,
    pub(crate) name: Arc<str>,
    pub(crate) capabilities: Capabilities,
    pub(crate) extensions: Extensions,
    /// The links of its models are among them.
    pub(crate) bodies: Vec<Body>,
    models: BTreeMap<ModelId, BoundModel>,
    pub(crate) constraints: BTreeMap<ConstraintId, ConstraintHandle>,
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
    /// Scratch space, so that a controller's `set_drives` allocates nothing.
    drives_to_send: Vec<Drive>,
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
            models: BTreeMap::new(),
            constraints: BTreeMap::new(),
            components_by_handle: HashMap::new(),
            clock: Clock::default(),
            mirror: None,
            solver: None,
            fault: None,
            has_new_states: false,
            unstepped_change: Some("its solver was made"),
            contacts: StepContacts::default(),
            reported_contacts: Vec::new(),
            drives_to_send: Vec::new(),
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

    /// Where a component that is bound to this backend has its body.
    #[inline]
    pub(crate) fn slot_of(&self, id: ComponentId, tree: &Tree) -> Result<BodySlot, HostError> {
        match tree.bound.get(id) {
            Some(slot) if slot.session == self.id => Ok(slot),
            _ => Err(self.not_bound_here(id, tree)),
        }
    }

    #[cold]
    fn not_bound_here(&self, id: ComponentId, tree: &Tree) -> HostError {
        let Some(component) = tree.components.get(id) else {
            return HostError::StaleComponent(id);
        };
        let name = component.name.clone();
        match tree.bound.get(id) {
            Some(_) => HostError::BoundElsewhere {
                name,
                backend: self.name.to_string(),
            },
            None => HostError::NotBound { name },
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

    #[cold]
    fn rejected(&self, subject: String, cause: BackendError) -> HostError {
        HostError::Rejected {
            backend: self.name.to_string(),
            subject,
            cause,
        }
    }

    /// Drops the solver. The bodies stay, with their last good states (HOST-15).
    #[cold]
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

#[cold]
fn no_solver(fault: &Option<HostError>, backend: &str) -> HostError {
    fault.clone().unwrap_or_else(|| HostError::NoSolver {
        backend: backend.to_owned(),
    })
}

//! One backend in one world: its solver, its bodies, its clock and its view of the scene.

mod body;
mod guarded;

use std::sync::Arc;

use ubot_physics_api::{
    BackendError, BackendFactory, BodyDesc, BodyHandle, Capabilities, ComponentId, Solver,
    StepInfo, WorldDesc, validate_step_seconds,
};

use crate::{
    HostError, WarningKind,
    clock::Clock,
    ids::{BodySlot, SessionId},
    mirror::Mirror,
    tree::Tree,
    warning::Warnings,
};
pub(crate) use body::Body;
use guarded::{Fault, guarded};

#[derive(Debug)]
pub(crate) struct Session {
    pub(crate) id: SessionId,
    pub(crate) name: Arc<str>,
    pub(crate) capabilities: Capabilities,
    pub(crate) bodies: Vec<Body>,
    pub(crate) clock: Clock,
    pub(crate) mirror: Option<Mirror>,
    /// `None` only before `start` and after a fault.
    solver: Option<Box<dyn Solver>>,
    fault: Option<HostError>,
    /// States were read in this frame, and wait to be written back.
    has_new_states: bool,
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
            bodies: Vec::new(),
            clock: Clock::default(),
            mirror: None,
            solver: None,
            fault: None,
            has_new_states: false,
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

    pub(crate) fn solver_mut(&mut self) -> Result<&mut dyn Solver, HostError> {
        self.solver
            .as_deref_mut()
            .ok_or_else(|| no_solver(&self.fault, &self.name))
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
        }
        Ok(())
    }

    /// Reads a body's last state, removes it, and leaves its component that way (HOST-6).
    pub(crate) fn take_back(&mut self, id: ComponentId, tree: &mut Tree, warnings: &mut Warnings) {
        let Some(BodySlot { index, .. }) = tree.components[id].body.take() else {
            return;
        };
        let mut body = self.bodies.swap_remove(index);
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

    /// The solver's part of a frame: the scene, the steps that are due, and the new states.
    pub(crate) fn run_frame(
        &mut self,
        time: f64,
        max_steps: u32,
        tree: &Tree,
        warnings: &mut Warnings,
    ) {
        if self.fault.is_some() {
            return;
        }
        if let Some(mirror) = &mut self.mirror {
            mirror.mark_dirty(tree);
        }
        if self.bodies.is_empty() {
            self.clock.stop();
            self.teleport_scene();
            return;
        }
        let result = self
            .update_scene(time, tree, warnings)
            .and_then(|()| self.run_due_steps(time, max_steps, warnings));
        if let Err(fault) = result {
            self.fail(fault, warnings);
        }
    }

    fn update_scene(
        &mut self,
        time: f64,
        tree: &Tree,
        warnings: &mut Warnings,
    ) -> Result<(), Fault> {
        if let (Some(mirror), Some(solver)) = (&mut self.mirror, &mut self.solver)
            && let Some(update) = mirror.next_update(time, tree, &self.name, warnings)
        {
            let report = guarded("update_scene", || solver.update_scene(update))?;
            mirror.take_report(report, tree, &self.name, warnings);
        }
        Ok(())
    }

    fn run_due_steps(
        &mut self,
        time: f64,
        max_steps: u32,
        warnings: &mut Warnings,
    ) -> Result<(), Fault> {
        let due = self.clock.take_due(time, max_steps);
        if due.dropped > 0 {
            let message = format!(
                "dropped {} steps: a frame runs at most {max_steps}",
                due.dropped
            );
            warnings.raise(WarningKind::StepsDropped, &self.name, None, message);
            self.teleport_scene();
        }
        let Some(solver) = self.solver.as_deref_mut().filter(|_| !due.run.is_empty()) else {
            return Ok(());
        };
        let last_end_time = self.clock.end_time(due.run.end - 1).min(time);
        guarded("step", || {
            for number in due.run {
                let end_time = self.clock.end_time(number).min(time);
                solver.step(&StepInfo::new(end_time))?;
                self.clock.stats.steps += 1;
                self.clock.stats.last_end_time = Some(end_time);
            }
            Ok(())
        })?;
        self.has_new_states = true;
        guarded("body_state", || {
            for body in &mut self.bodies {
                body.read(solver, last_end_time);
            }
            Ok(())
        })
    }

    pub(crate) fn write_back(&mut self, tree: &mut Tree, warnings: &mut Warnings) {
        if std::mem::take(&mut self.has_new_states) {
            for body in &mut self.bodies {
                body.write_back(tree, &self.name, warnings);
            }
        }
    }

    fn teleport_scene(&mut self) {
        if let Some(mirror) = &mut self.mirror {
            mirror.teleport_all = true;
        }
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

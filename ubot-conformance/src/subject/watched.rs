//! Wrappers that tell the [`Watch`] of every call into the backend.

use std::sync::Arc;

use ubot_physics_api::{
    BackendError, BackendFactory, BodyDesc, BodyHandle, BodyState, Capabilities, ContractVersion,
    SceneReport, SceneUpdate, Solver, StepInfo, WorldDesc,
};

use super::probe::Start;
use crate::isolation::{Callback, Watch};

/// An object of the backend's, whose drop is watched as its calls are.
struct Watched<T> {
    /// `None` only while it is being dropped.
    object: Option<T>,
    drop: Callback,
    watch: Arc<Watch>,
}

const ALIVE: &str = "the object is there until it is dropped";

impl<T> Watched<T> {
    fn new(object: T, drop: Callback, watch: Arc<Watch>) -> Self {
        let object = Some(object);
        Self {
            object,
            drop,
            watch,
        }
    }

    fn get(&self) -> &T {
        self.object.as_ref().expect(ALIVE)
    }

    fn read<'a, R>(&'a self, callback: Callback, call: impl FnOnce(&'a T) -> R) -> R {
        self.watch.call(callback, || call(self.get()))
    }

    fn write<R>(&mut self, callback: Callback, call: impl FnOnce(&mut T) -> R) -> R {
        let object = self.object.as_mut().expect(ALIVE);
        self.watch.call(callback, || call(object))
    }
}

impl<T> Drop for Watched<T> {
    fn drop(&mut self) {
        let object = self.object.take();
        if self.watch.saw_panic() {
            // What a panic left half changed may panic again, abort, and so hide the first cause.
            std::mem::forget(object);
        } else {
            self.watch.call(self.drop, || drop(object));
        }
    }
}

pub(super) struct WatchedFactory {
    backend: Watched<Arc<dyn BackendFactory>>,
    start: Option<Arc<Start>>,
}

impl WatchedFactory {
    pub(super) fn new(
        backend: Arc<dyn BackendFactory>,
        start: Option<Arc<Start>>,
        watch: Arc<Watch>,
    ) -> Self {
        let backend = Watched::new(backend, Callback::DropFactory, watch);
        Self { backend, start }
    }

    /// Whether nothing else holds the backend's factory.
    pub(super) fn is_sole_owner(&self) -> bool {
        Arc::strong_count(self.backend.get()) == 1
    }
}

impl BackendFactory for WatchedFactory {
    fn name(&self) -> &str {
        self.backend.read(Callback::Name, |backend| backend.name())
    }

    fn contract_version(&self) -> ContractVersion {
        self.backend.read(Callback::ContractVersion, |backend| {
            backend.contract_version()
        })
    }

    fn capabilities(&self) -> Capabilities {
        self.backend
            .read(Callback::Capabilities, |backend| backend.capabilities())
    }

    fn create_solver(&self, world: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        let solver = self.backend.read(Callback::CreateSolver, |backend| {
            backend.create_solver(world)
        })?;
        Ok(Box::new(WatchedSolver {
            solver: Watched::new(
                solver,
                Callback::DropSolver,
                Arc::clone(&self.backend.watch),
            ),
            // Under `rigid_bodies` the checks use plain bodies, which nothing may set going.
            start: self
                .start
                .clone()
                .filter(|_| !self.capabilities().rigid_bodies),
        }))
    }
}

struct WatchedSolver {
    solver: Watched<Box<dyn Solver>>,
    /// The probe's, to be run on each body that is taken.
    start: Option<Arc<Start>>,
}

impl Solver for WatchedSolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        self.solver.write(Callback::AddBody, |solver| {
            let handle = solver.add_body(desc)?;
            if let Some(start) = &self.start {
                start(&mut **solver, handle);
            }
            Ok(handle)
        })
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        self.solver
            .write(Callback::RemoveBody, |solver| solver.remove_body(handle))
    }

    fn step_seconds(&self) -> f64 {
        self.solver
            .read(Callback::StepSeconds, |solver| solver.step_seconds())
    }

    fn step(&mut self, step: &StepInfo) -> Result<(), BackendError> {
        self.solver
            .write(Callback::Step, |solver| solver.step(step))
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        self.solver
            .read(Callback::BodyState, |solver| solver.body_state(handle))
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Result<SceneReport, BackendError> {
        self.solver
            .write(Callback::UpdateScene, |solver| solver.update_scene(update))
    }
}

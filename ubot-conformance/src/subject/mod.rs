//! The backend under test, wrapped so that every call into it is watched.

mod probe;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ubot_physics_api::{
    BackendError, BackendFactory, BodyDesc, BodyHandle, BodyState, Capabilities, ContractVersion,
    SceneReport, SceneUpdate, Solver, StepInfo, WorldDesc,
};

pub use self::probe::Probe;
use self::probe::Start;
use crate::isolation::{Callback, Watch};

type OtherProcess = dyn Fn() -> Result<u64, String> + Send + Sync;

/// All that a check is given.
#[derive(Clone)]
pub(crate) struct Subject {
    /// Empty once the backend is released.
    factory: Arc<Mutex<Option<Arc<WatchedFactory>>>>,
    /// Holds the user's settings and extension. Checks choose the gravity.
    pub(crate) world: WorldDesc,
    pub(crate) probe: Option<Probe>,
    other_process: Option<Arc<OtherProcess>>,
}

impl Subject {
    pub(crate) fn new(
        backend: Arc<dyn BackendFactory>,
        world: WorldDesc,
        probe: Option<Probe>,
        watch: Arc<Watch>,
    ) -> Self {
        let factory = WatchedFactory {
            backend: Watched::new(backend, Callback::DropFactory, watch),
            start: probe.as_ref().and_then(|probe| probe.start.clone()),
        };
        Self {
            factory: Arc::new(Mutex::new(Some(Arc::new(factory)))),
            world,
            probe,
            other_process: None,
        }
    }

    /// `digest` runs `checks::state_digest` on the same backend in a new process.
    pub(crate) fn with_other_process(
        mut self,
        digest: impl Fn() -> Result<u64, String> + Send + Sync + 'static,
    ) -> Self {
        self.other_process = Some(Arc::new(digest));
        self
    }

    /// The backend, with each call to it or its solvers watched.
    ///
    /// # Panics
    /// After [`Self::release_backend`] has returned true.
    pub(crate) fn factory(&self) -> Arc<dyn BackendFactory> {
        let factory = self.slot().clone();
        factory.expect("a check that releases the backend asks for it no more")
    }

    /// Lets go of the backend's factory, so that it is dropped with the last of what
    /// [`Self::factory`] has given out. Does nothing and returns false if something outside the
    /// check holds it too, as in process.
    pub(crate) fn release_backend(&self) -> bool {
        let is_sole_owner =
            |factory: &mut Arc<WatchedFactory>| Arc::strong_count(factory.backend.get()) == 1;
        let released = self.slot().take_if(is_sole_owner);
        released.is_some()
    }

    pub(crate) fn digest_in_other_process(&self) -> Result<u64, String> {
        match &self.other_process {
            Some(digest) => digest(),
            None => Err("this run cannot start another process".to_owned()),
        }
    }

    fn slot(&self) -> MutexGuard<'_, Option<Arc<WatchedFactory>>> {
        self.factory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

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

struct WatchedFactory {
    backend: Watched<Arc<dyn BackendFactory>>,
    start: Option<Arc<Start>>,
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

//! The backend under test, wrapped so that every call into it is announced.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ubot_physics_api::{
    BackendError, BackendFactory, BodyDesc, BodyHandle, BodyState, Capabilities, ContractVersion,
    SceneReport, SceneUpdate, Solver, StepInfo, WorldDesc,
};

use crate::probe::Probe;

/// A way into the backend's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Callback {
    Name,
    ContractVersion,
    Capabilities,
    CreateSolver,
    AddBody,
    RemoveBody,
    StepSeconds,
    Step,
    BodyState,
    UpdateScene,
    Drop,
}

impl Callback {
    pub(crate) const ALL: [Self; 11] = [
        Self::Name,
        Self::ContractVersion,
        Self::Capabilities,
        Self::CreateSolver,
        Self::AddBody,
        Self::RemoveBody,
        Self::StepSeconds,
        Self::Step,
        Self::BodyState,
        Self::UpdateScene,
        Self::Drop,
    ];

    /// The name of the trait method.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Name => "name",
            Self::ContractVersion => "contract_version",
            Self::Capabilities => "capabilities",
            Self::CreateSolver => "create_solver",
            Self::AddBody => "add_body",
            Self::RemoveBody => "remove_body",
            Self::StepSeconds => "step_seconds",
            Self::Step => "step",
            Self::BodyState => "body_state",
            Self::UpdateScene => "update_scene",
            Self::Drop => "drop",
        }
    }
}

type CallHook = dyn Fn(Option<Callback>) + Send + Sync;
type OtherProcess = dyn Fn() -> Result<u64, String> + Send + Sync;

/// All that a check is given.
#[derive(Clone)]
pub(crate) struct Subject {
    backend: Arc<dyn BackendFactory>,
    /// Holds the user's settings and extension. Checks choose the gravity.
    pub(crate) world: WorldDesc,
    pub(crate) probe: Option<Probe>,
    hook: Arc<CallHook>,
    other_process: Option<Arc<OtherProcess>>,
}

impl Subject {
    pub(crate) fn new(
        backend: Arc<dyn BackendFactory>,
        world: WorldDesc,
        probe: Option<Probe>,
    ) -> Self {
        Self {
            backend,
            world,
            probe,
            hook: Arc::new(|_| {}),
            other_process: None,
        }
    }

    /// `hook` gets the callback before each call into the backend, and `None` when it has
    /// returned. After a panic it gets no `None`, so the last word names the callback at fault.
    pub(crate) fn with_call_hook(
        mut self,
        hook: impl Fn(Option<Callback>) + Send + Sync + 'static,
    ) -> Self {
        self.hook = Arc::new(hook);
        self
    }

    /// `digest` runs [`crate::checks::state_digest`] on the same backend in a new process.
    pub(crate) fn with_other_process(
        mut self,
        digest: impl Fn() -> Result<u64, String> + Send + Sync + 'static,
    ) -> Self {
        self.other_process = Some(Arc::new(digest));
        self
    }

    /// The backend, with each call to it or its solvers announced.
    pub(crate) fn factory(&self) -> Arc<dyn BackendFactory> {
        Arc::new(self.clone())
    }

    pub(crate) fn digest_in_other_process(&self) -> Result<u64, String> {
        match &self.other_process {
            Some(digest) => digest(),
            None => Err("this run cannot start another process".to_owned()),
        }
    }
}

fn announce<T>(hook: &CallHook, callback: Callback, call: impl FnOnce() -> T) -> T {
    hook(Some(callback));
    let answer = call();
    hook(None);
    answer
}

impl BackendFactory for Subject {
    fn name(&self) -> &str {
        announce(&*self.hook, Callback::Name, || self.backend.name())
    }

    fn contract_version(&self) -> ContractVersion {
        announce(&*self.hook, Callback::ContractVersion, || {
            self.backend.contract_version()
        })
    }

    fn capabilities(&self) -> Capabilities {
        announce(&*self.hook, Callback::Capabilities, || {
            self.backend.capabilities()
        })
    }

    fn create_solver(&self, world: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        let solver = announce(&*self.hook, Callback::CreateSolver, || {
            self.backend.create_solver(world)
        })?;
        Ok(Box::new(AnnouncedSolver {
            solver: Some(solver),
            hook: Arc::clone(&self.hook),
            probe: self.probe.clone(),
        }))
    }
}

struct AnnouncedSolver {
    /// `None` only while it is being dropped.
    solver: Option<Box<dyn Solver>>,
    hook: Arc<CallHook>,
    probe: Option<Probe>,
}

const ALIVE: &str = "the solver is there until it is dropped";

impl AnnouncedSolver {
    fn read<T>(&self, callback: Callback, call: impl FnOnce(&dyn Solver) -> T) -> T {
        let solver = self.solver.as_deref().expect(ALIVE);
        announce(&*self.hook, callback, || call(solver))
    }

    fn write<T>(&mut self, callback: Callback, call: impl FnOnce(&mut dyn Solver) -> T) -> T {
        let solver = self.solver.as_deref_mut().expect(ALIVE);
        announce(&*self.hook, callback, || call(solver))
    }
}

impl Solver for AnnouncedSolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        let start = self.probe.as_ref().and_then(|probe| probe.start.clone());
        self.write(Callback::AddBody, |solver| {
            let handle = solver.add_body(desc)?;
            if let Some(start) = start {
                start(solver, handle);
            }
            Ok(handle)
        })
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        self.write(Callback::RemoveBody, |solver| solver.remove_body(handle))
    }

    fn step_seconds(&self) -> f64 {
        self.read(Callback::StepSeconds, |solver| solver.step_seconds())
    }

    fn step(&mut self, step: &StepInfo) -> Result<(), BackendError> {
        self.write(Callback::Step, |solver| solver.step(step))
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        self.read(Callback::BodyState, |solver| solver.body_state(handle))
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Result<SceneReport, BackendError> {
        self.write(Callback::UpdateScene, |solver| solver.update_scene(update))
    }
}

impl Drop for AnnouncedSolver {
    fn drop(&mut self) {
        // While a panic unwinds, the hook must go on naming the callback that panicked.
        if !std::thread::panicking() {
            announce(&*self.hook, Callback::Drop, || drop(self.solver.take()));
        }
    }
}

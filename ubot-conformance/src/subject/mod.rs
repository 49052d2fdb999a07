//! The backend under test, wrapped so that every call into it is watched.

mod experiment;
mod ext;
pub(crate) mod forms;
mod monitor;
mod observer;
mod probe;
mod statements;
mod trace;
mod watched;

use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ubot_physics_api::{BackendFactory, WorldDesc};

use self::experiment::Rig;
pub(crate) use self::experiment::{Experiment, Restatement, Survey, Trial};
pub(crate) use self::ext::body_name;
pub(crate) use self::monitor::Monitor;
use self::observer::Observer;
pub(crate) use self::observer::{PANIC_CALL, PANIC_CASE, announce_if_panicking};
pub use self::probe::Probe;
use self::watched::WatchedFactory;
use crate::contract::{Outcome, Stop};
use crate::isolation::Watch;

type OtherProcess = dyn Fn() -> Result<Vec<u64>, String> + Send + Sync;

/// All that a check is given.
#[derive(Clone)]
pub(crate) struct Subject {
    /// Empty once the backend is released.
    factory: Arc<Mutex<Option<Arc<WatchedFactory>>>>,
    /// Holds the user's settings and extension. Checks choose the gravity.
    pub(crate) world: WorldDesc,
    pub(crate) probe: Option<Probe>,
    observer: Arc<Observer>,
    rig: Arc<Rig>,
    other_process: Option<Arc<OtherProcess>>,
    /// Stands in for the factory, and calls it.
    wrapper: Option<Arc<dyn BackendFactory>>,
}

impl Subject {
    pub(crate) fn new(
        backend: Arc<dyn BackendFactory>,
        world: WorldDesc,
        probe: Option<Probe>,
        watch: Arc<Watch>,
    ) -> Self {
        let start = probe.as_ref().and_then(|probe| probe.start.clone());
        let observer = Arc::new(Observer::new(watch));
        let factory = WatchedFactory::new(backend, start, Arc::clone(&observer));
        Self {
            factory: Arc::new(Mutex::new(Some(Arc::new(factory)))),
            world,
            probe,
            observer,
            rig: Arc::default(),
            other_process: None,
            wrapper: None,
        }
    }

    /// `digest` runs `checks::state_digest` on the same backend in a new process.
    pub(crate) fn with_other_process(
        mut self,
        digest: impl Fn() -> Result<Vec<u64>, String> + Send + Sync + 'static,
    ) -> Self {
        self.other_process = Some(Arc::new(digest));
        self
    }

    /// Writes every call from now on to `sink`.
    pub(crate) fn trace_to(&self, sink: impl Write + Send + 'static) {
        self.observer.trace_to(Box::new(sink));
    }

    /// Runs `check` with the experiment's layers over the solvers that it creates.
    pub(crate) fn experiment(
        &self,
        experiment: Experiment,
        check: impl FnOnce() -> Outcome,
    ) -> Trial {
        self.rig.run(experiment, check)
    }

    /// Adds to a failure what the backend itself said in the failing case.
    pub(crate) fn with_statements(&self, mut stop: Stop) -> Stop {
        if let Stop::Failed(failure) = &mut stop {
            failure.statements = self.observer.statements.to_vec();
        }
        stop
    }

    /// Returns the same subject behind a wrapper, whose own calls to the backend are watched too.
    pub(crate) fn wrapped(
        &self,
        wrap: impl FnOnce(Arc<dyn BackendFactory>) -> Arc<dyn BackendFactory>,
    ) -> Self {
        Self {
            wrapper: Some(wrap(self.factory())),
            ..self.clone()
        }
    }

    /// The backend, with each call to it or its solvers watched.
    ///
    /// # Panics
    /// After [`Self::release_backend`] has returned true.
    pub(crate) fn factory(&self) -> Arc<dyn BackendFactory> {
        if let Some(wrapper) = &self.wrapper {
            return Arc::clone(wrapper);
        }
        let factory = self.slot().clone();
        factory.expect("a check that releases the backend asks for it no more")
    }

    /// Lets go of the backend's factory, so that it is dropped with the last of what
    /// [`Self::factory`] has given out. Does nothing and returns false if something outside the
    /// check holds it too, as in process.
    pub(crate) fn release_backend(&self) -> bool {
        let released = self.slot().take_if(|factory| factory.is_sole_owner());
        released.is_some()
    }

    pub(crate) fn digest_in_other_process(&self) -> Result<Vec<u64>, String> {
        match &self.other_process {
            Some(digest) => digest(),
            None => Err("this run cannot start another process".to_owned()),
        }
    }

    fn slot(&self) -> MutexGuard<'_, Option<Arc<WatchedFactory>>> {
        self.factory.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

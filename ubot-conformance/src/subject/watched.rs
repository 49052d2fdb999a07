//! The backend's factory and solvers, wrapped so that the [`Observer`] sees every call.
//!
//! A wrapper that inherited a default `ext_` accessor would hide the extension, so clippy refuses a
//! missing method. Each accessor returns the wrapper itself, which implements the extension's trait
//! in `ext/`. The backend's own trait object is never handed out.

#![deny(clippy::missing_trait_methods)]

use std::cell::{Cell, RefCell};
use std::fmt::Debug;
use std::sync::Arc;

use ubot_physics_api::{
    BackendError, BackendFactory, BodyDesc, BodyHandle, BodyState, Capabilities, ContractVersion,
    SceneReport, SceneUpdate, Solver, StepInfo, WorldDesc, ext,
};

use super::observer::{Observer, Receiver};
use super::probe::Start;
use super::trace;
use crate::isolation::Callback;

const ALIVE: &str = "the object is there until it is dropped";

pub(super) struct WatchedFactory {
    /// `None` only while it is being dropped.
    backend: Option<Arc<dyn BackendFactory>>,
    start: Option<Arc<Start>>,
    observer: Arc<Observer>,
}

impl WatchedFactory {
    pub(super) fn new(
        backend: Arc<dyn BackendFactory>,
        start: Option<Arc<Start>>,
        observer: Arc<Observer>,
    ) -> Self {
        Self {
            backend: Some(backend),
            start,
            observer,
        }
    }

    /// Whether nothing else holds the backend's factory.
    pub(super) fn is_sole_owner(&self) -> bool {
        Arc::strong_count(self.backend()) == 1
    }

    fn backend(&self) -> &Arc<dyn BackendFactory> {
        self.backend.as_ref().expect(ALIVE)
    }

    fn ask<T: Debug>(&self, callback: Callback, code: impl FnOnce() -> T) -> T {
        let answer = |value: &T| format!("{value:?}");
        self.observer
            .call(Receiver::Factory, callback, String::new, code, answer)
    }
}

impl BackendFactory for WatchedFactory {
    fn name(&self) -> &str {
        self.ask(Callback::Name, || self.backend().name())
    }

    fn contract_version(&self) -> ContractVersion {
        self.ask(Callback::ContractVersion, || {
            self.backend().contract_version()
        })
    }

    fn capabilities(&self) -> Capabilities {
        self.ask(Callback::Capabilities, || self.backend().capabilities())
    }

    fn ext_offered(&self) -> ext::Extensions {
        self.ask(Callback::ExtOffered, || self.backend().ext_offered())
    }

    fn create_solver(&self, world: &WorldDesc) -> Result<Box<dyn Solver>, BackendError> {
        let observer = &self.observer;
        let number = observer.next_solver();
        let solver = observer.call(
            Receiver::Factory,
            Callback::CreateSolver,
            || trace::world(world),
            || self.backend().create_solver(world),
            |result| match result {
                Ok(_) => format!("solver {number}"),
                Err(_) => trace::result(result),
            },
        );
        let statements = &observer.statements;
        let solver = solver.inspect_err(|it| statements.note_error(Callback::CreateSolver, it))?;
        statements.solver_created();
        let mut solver = WatchedSolver {
            solver: RefCell::new(Some(solver)),
            receiver: Receiver::Solver(number),
            observer: Arc::clone(observer),
            start: None,
            stated_step: Cell::new(None),
        };
        // Under `rigid_bodies` the checks use plain bodies, which nothing may set in motion.
        solver.start = self
            .start
            .clone()
            .filter(|_| !self.capabilities().rigid_bodies);
        Ok(Box::new(solver))
    }
}

impl Drop for WatchedFactory {
    fn drop(&mut self) {
        let backend = self.backend.take();
        self.observer
            .drop_object(Receiver::Factory, Callback::DropFactory, backend);
    }
}

pub(super) struct WatchedSolver {
    /// In a cell because an accessor takes `&mut self`, also for a callback that does not. `None`
    /// only while it is being dropped.
    solver: RefCell<Option<Box<dyn Solver>>>,
    receiver: Receiver,
    observer: Arc<Observer>,
    /// The probe's, to be run on each body that is added.
    start: Option<Arc<Start>>,
    /// The last answer of `step_seconds`.
    stated_step: Cell<Option<f64>>,
}

impl WatchedSolver {
    /// Makes a call that can fail. `input` is called only for a trace, which also prints the `T`.
    pub(super) fn call<T: Debug>(
        &self,
        callback: Callback,
        input: impl FnOnce() -> String,
        code: impl FnOnce(&mut dyn Solver) -> Result<T, BackendError>,
    ) -> Result<T, BackendError> {
        self.ask(callback, input, code, trace::result)
            .inspect_err(|error| self.observer.statements.note_error(callback, error))
    }

    /// Makes a call that cannot fail. `input` and `answer` are called only for a trace.
    pub(super) fn ask<T>(
        &self,
        callback: Callback,
        input: impl FnOnce() -> String,
        code: impl FnOnce(&mut dyn Solver) -> T,
        answer: impl FnOnce(&T) -> String,
    ) -> T {
        let code = || self.with_solver(code);
        self.observer
            .call(self.receiver, callback, input, code, answer)
    }

    fn with_solver<T>(&self, code: impl FnOnce(&mut dyn Solver) -> T) -> T {
        code(&mut **self.solver.borrow_mut().as_mut().expect(ALIVE))
    }

    fn offers(&self, accessor: Callback, is_some: fn(&mut dyn Solver) -> bool) -> bool {
        let answer = |is_some: &bool| if *is_some { "Some" } else { "None" }.to_owned();
        self.ask(accessor, String::new, is_some, answer)
    }
}

/// The error for an accessor that returned its trait a moment ago, and now returns `None`.
pub(super) fn withdrawn() -> BackendError {
    BackendError::new("the solver's accessor no longer returns the extension (EXT-1)")
}

/// Implements an accessor, given its callback and its trait.
macro_rules! accessor {
    ($name:ident, $callback:ident, $extension:ident) => {
        fn $name(&mut self) -> Option<&mut dyn ext::$extension> {
            self.offers(Callback::$callback, |solver| solver.$name().is_some())
                .then_some(self)
        }
    };
}

impl Solver for WatchedSolver {
    fn add_body(&mut self, desc: &BodyDesc) -> Result<BodyHandle, BackendError> {
        let add = |solver: &mut dyn Solver| {
            let handle = solver.add_body(desc)?;
            if let Some(start) = &self.start {
                start(solver, handle);
            }
            Ok(handle)
        };
        self.call(Callback::AddBody, || trace::body(desc), add)
    }

    fn remove_body(&mut self, handle: BodyHandle) -> Result<(), BackendError> {
        let input = || format!("{handle:?}");
        self.call(Callback::RemoveBody, input, |it| it.remove_body(handle))
    }

    fn step_seconds(&self) -> f64 {
        let callback = Callback::StepSeconds;
        let code = || self.with_solver(|solver| solver.step_seconds());
        // The monitor asks after every call, so a trace lists only the first answer and changes.
        let step = self.observer.call_untraced(callback, code);
        if self.stated_step.replace(Some(step)) != Some(step) {
            self.ask(callback, String::new, |_| step, f64::to_string);
        }
        step
    }

    fn step(&mut self, step: &StepInfo) -> Result<(), BackendError> {
        let input = || format!("end_time {}", step.end_time);
        self.call(Callback::Step, input, |solver| solver.step(step))
    }

    fn body_state(&self, handle: BodyHandle) -> Option<BodyState> {
        self.ask(
            Callback::BodyState,
            || format!("{handle:?}"),
            |solver| solver.body_state(handle),
            |state| state.as_ref().map_or("None".to_owned(), trace::state),
        )
    }

    fn update_scene(&mut self, update: &SceneUpdate) -> Result<SceneReport, BackendError> {
        let input = || trace::update(update);
        self.call(Callback::UpdateScene, input, |it| it.update_scene(update))
            .inspect(|report| self.observer.statements.note_report(report))
    }

    accessor!(ext_body_inputs, ExtBodyInputs, BodyInputs);
    accessor!(ext_rays, ExtRays, Rays);
    accessor!(ext_contact_reports, ExtContactReports, ContactReports);
    accessor!(ext_pair_filter, ExtPairFilter, PairFilter);
    accessor!(ext_snapshots, ExtSnapshots, Snapshots);
    accessor!(ext_models, ExtModels, Models);
    accessor!(ext_constraints, ExtConstraints, Constraints);
}

impl Drop for WatchedSolver {
    fn drop(&mut self) {
        self.observer.statements.solver_dropped();
        let solver = self.solver.take();
        self.observer
            .drop_object(self.receiver, Callback::DropSolver, solver);
    }
}

//! The rules that hold at every call: FACTORY-3, CALL-1, CALL-2, CALL-3 and CALL-9.
//!
//! The lab and the player of random sequences both drive their solvers through a [`Monitor`], so a
//! breach of these rules ends any check, and is reported under the rule that it breaks.

use std::collections::{BTreeMap, BTreeSet};

use ubot_physics_api::ext::ModelHandle;
use ubot_physics_api::limits::{MAX_STEP_SECONDS, MIN_STEP_SECONDS};
use ubot_physics_api::{
    BackendError, BodyDesc, BodyHandle, BodyState, SceneReport, SceneUpdate, Solver, StepInfo,
    WorldDesc, validate_step_seconds,
};

use super::Subject;
use crate::contract::{Failure, Outcome};

/// How far a reported quaternion's length may be from 1: many roundings of `f32`.
const UNIT_LENGTH: f64 = 1e-4;

/// How far a new body's state may be from its hand-over state, in m, rad, m/s and rad/s.
const HAND_OVER: f64 = 0.01;

const NO_REASON: &str = "The refusal does not give its reason.";

/// A solver whose every answer is checked.
pub(crate) struct Monitor {
    solver: Box<dyn Solver>,
    number: usize,
    step_seconds: f64,
    steps: u64,
    takes_plain_bodies: bool,
    live: BTreeMap<BodyHandle, LiveBody>,
    removed: BTreeSet<BodyHandle>,
    /// The first handle, for as long as each has been that plus the number of live bodies.
    counted_from: Option<usize>,
    /// The links of each live model.
    pub(super) models: BTreeMap<ModelHandle, Vec<BodyHandle>>,
}

struct LiveBody {
    hand_over: BodyState,
    /// False for a probe, which its driver may have set in motion already.
    keeps_its_velocities: bool,
    /// The number of steps before it was added.
    added_after: u64,
}

impl Monitor {
    /// Creates a solver. The inner error is the factory's refusal, which the contract allows.
    pub(crate) fn create(
        subject: &Subject,
        world: &WorldDesc,
    ) -> Outcome<Result<Self, BackendError>> {
        let factory = subject.factory();
        let takes_plain_bodies = factory.capabilities().rigid_bodies;
        let (number, solver) = match subject.rig.create_solver(&*factory, world) {
            Ok(created) => created,
            Err(error) if is_blank(&error) => {
                let expected = "a solver, or an error that says why there is none";
                let failure = Failure::new("FACTORY-3", "", expected, "an empty message");
                return Err(failure.because(NO_REASON).into());
            }
            Err(error) => return Ok(Err(error)),
        };
        let step_seconds = solver.step_seconds();
        if validate_step_seconds(step_seconds).is_err() {
            let expected = format!("a step of {MIN_STEP_SECONDS} to {MAX_STEP_SECONDS} s");
            let observed = format!("`step_seconds` returned {step_seconds}");
            let cause = match world.requested_step_seconds() {
                Ok(Some(request)) => {
                    format!("The step is out of range when {request} s is requested.")
                }
                _ => "The step may be in milliseconds, be a rate, or not be set yet.".to_owned(),
            };
            let failure = Failure::new("CALL-1", "", expected, observed);
            return Err(failure.because(cause).into());
        }
        Ok(Ok(Self {
            solver,
            number,
            step_seconds,
            steps: 0,
            takes_plain_bodies,
            live: BTreeMap::new(),
            removed: BTreeSet::new(),
            counted_from: None,
            models: BTreeMap::new(),
        }))
    }

    /// The solver itself, for calls whose answers the check judges. They are still watched.
    pub(crate) fn unchecked(&self) -> &dyn Solver {
        &*self.solver
    }

    /// The solver itself, for input that is not legal.
    pub(crate) fn unchecked_mut(&mut self) -> &mut dyn Solver {
        &mut *self.solver
    }

    /// Its place among the monitored solvers of the check, which is the same in a rerun.
    pub(crate) fn number(&self) -> usize {
        self.number
    }

    /// The step that the solver stated when it was new.
    pub(crate) fn step_seconds(&self) -> f64 {
        self.step_seconds
    }

    pub(crate) fn is_live(&self, handle: BodyHandle) -> bool {
        self.live.contains_key(&handle)
    }

    /// Whether a body with this handle has been removed. A later one may have it again.
    pub(super) fn was_removed(&self, handle: BodyHandle) -> bool {
        self.removed.contains(&handle)
    }

    /// Makes a call whose input is legal, so that an error breaks CALL-9.
    pub(crate) fn call<T>(
        &mut self,
        callback: &str,
        call: impl FnOnce(&mut dyn Solver) -> Result<T, BackendError>,
    ) -> Outcome<T> {
        let answer = call(&mut *self.solver).map_err(|error| {
            let expected = format!("`{callback}` succeeds, because its input is legal");
            Failure::new("CALL-9", "", expected, format!("the error \"{error}\""))
        })?;
        self.expect_same_step(callback)?;
        Ok(answer)
    }

    /// The inner error is a refusal. Whether that is allowed is for the caller to judge.
    pub(crate) fn add_body(
        &mut self,
        desc: &BodyDesc,
    ) -> Outcome<Result<BodyHandle, BackendError>> {
        let answer = self.call("add_body", |solver| Ok(solver.add_body(desc)))?;
        match &answer {
            Ok(handle) => {
                let is_plain = self.takes_plain_bodies && desc.is_plain();
                self.note_added(*handle, desc.initial_state(), is_plain)?;
            }
            Err(error) if is_blank(error) => {
                let expected = "a handle, or an error with a message";
                let failure = Failure::new("CALL-2", "", expected, "an empty message");
                return Err(failure.because(NO_REASON).into());
            }
            Err(_) => {}
        }
        Ok(answer)
    }

    pub(crate) fn remove_body(&mut self, handle: BodyHandle) -> Outcome {
        self.note_removed(handle);
        self.call("remove_body", |solver| solver.remove_body(handle))
    }

    pub(crate) fn step(&mut self, step: &StepInfo) -> Outcome {
        self.steps += 1;
        self.call("step", |solver| solver.step(step))
    }

    pub(crate) fn update_scene(&mut self, update: &SceneUpdate) -> Outcome<SceneReport> {
        self.call("update_scene", |solver| solver.update_scene(update))
    }

    /// Reads any handle. Returns a state only for a live body that has been stepped.
    pub(crate) fn read(&self, handle: BodyHandle) -> Outcome<Option<BodyState>> {
        let why = match self.live.get(&handle) {
            _ if self.steps == 0 => "The solver has not stepped yet.".to_owned(),
            Some(body) if body.added_after < self.steps => return self.state(handle).map(Some),
            Some(body) => return self.expect_hand_over(handle, body).map(|()| None),
            None if self.removed.contains(&handle) => {
                format!("The body of handle {} has been removed.", handle.0)
            }
            None => format!("Handle {} was never given out.", handle.0),
        };
        match self.solver.body_state(handle) {
            Some(state) => Err(Failure::new("CALL-3", why, "no state", describe(&state)).into()),
            None => Ok(None),
        }
    }

    /// Reads a live body that has been stepped.
    pub(crate) fn state(&self, handle: BodyHandle) -> Outcome<BodyState> {
        let (observed, cause) = match self.solver.body_state(handle) {
            None => (
                "no state".to_owned(),
                "The solver has lost the body or its handle, or does not answer at every reading.",
            ),
            Some(state) if !state.is_finite() => (
                format!("{state:?}"),
                "A number in the state is NaN or infinite. Look for a division by zero, such as \
                 the normalisation of a zero vector.",
            ),
            Some(state) if (state.pose.rotation.length() - 1.0).abs() > UNIT_LENGTH => (
                format!("a quaternion of length {:.6}", state.pose.rotation.length()),
                "The rotation is not normalised.",
            ),
            Some(state) => return Ok(state),
        };
        let scene = format!(
            "The body of handle {} is live and has been stepped.",
            handle.0
        );
        let expected = "a finite state with a unit quaternion";
        let failure = Failure::new("CALL-3", scene, expected, observed);
        Err(failure.because(cause).into())
    }

    /// Records a handle that the solver has given out, which no live body may have.
    pub(super) fn note_added(
        &mut self,
        handle: BodyHandle,
        hand_over: BodyState,
        keeps_its_velocities: bool,
    ) -> Outcome {
        let body = LiveBody {
            hand_over,
            keeps_its_velocities,
            added_after: self.steps,
        };
        let start = (handle.0 as usize).checked_sub(self.live.len());
        let is_first = self.live.is_empty() && self.removed.is_empty();
        self.counted_from = start.filter(|_| is_first || start == self.counted_from);
        if self.live.insert(handle, body).is_none() {
            return Ok(());
        }
        let observed = format!("handle {}, which a live body has", handle.0);
        let failure = Failure::new("CALL-2", "", "a handle that is not in use", observed);
        let cause = match (self.counted_from, self.removed.contains(&handle)) {
            (Some(_), _) => {
                "The handle is the number of live bodies, which repeats after a removal."
            }
            (None, true) => {
                "The handle of a removed body is given out twice: a free list may hold it twice."
            }
            (None, false) => {
                "A counter of handles may wrap, or a free list may hold a live handle."
            }
        };
        Err(failure.because(cause).into())
    }

    pub(super) fn note_removed(&mut self, handle: BodyHandle) {
        self.live.remove(&handle);
        self.removed.insert(handle);
    }

    fn expect_hand_over(&self, handle: BodyHandle, body: &LiveBody) -> Outcome {
        let Some(state) = self.solver.body_state(handle) else {
            return Ok(());
        };
        let given = &body.hand_over;
        let turn = state
            .pose
            .rotation
            .normalize()
            .angle_between(given.pose.rotation);
        let keeps_pose =
            state.pose.position.distance(given.pose.position) < HAND_OVER && turn < HAND_OVER;
        let keeps_velocities = state.linear_velocity.distance(given.linear_velocity) < HAND_OVER
            && state.angular_velocity.distance(given.angular_velocity) < HAND_OVER;
        if keeps_pose && (keeps_velocities || !body.keeps_its_velocities) {
            return Ok(());
        }
        let scene = format!(
            "The body of handle {} was added after the last step.",
            handle.0
        );
        let expected = format!("no state, or {}", describe(given));
        Err(Failure::new("CALL-3", scene, expected, describe(&state)).into())
    }

    fn expect_same_step(&self, after: &str) -> Outcome {
        let step = self.solver.step_seconds();
        if step == self.step_seconds {
            return Ok(());
        }
        let expected = format!("a step of {} s, as at first", self.step_seconds);
        let failure = Failure::new("CALL-1", "", expected, format!("{step} s after `{after}`"));
        let cause = "`step_seconds` changes during the solver's life. It may adapt to the scene, \
                     or be a global that another solver has set.";
        Err(failure.because(cause).into())
    }
}

fn is_blank(error: &BackendError) -> bool {
    error.message().trim().is_empty()
}

fn describe(state: &BodyState) -> String {
    format!(
        "position {:.3} m, rotation {:.3}, velocity {:.3} m/s, angular velocity {:.3} rad/s",
        state.pose.position, state.pose.rotation, state.linear_velocity, state.angular_velocity
    )
}

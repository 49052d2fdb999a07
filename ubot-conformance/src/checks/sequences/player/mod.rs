//! Makes a sequence's calls, and has the model judge the states that come back.

mod constraints;
mod extensions;
mod models;

use std::collections::BTreeMap;

use ubot_physics_api::glam::DVec3;
use ubot_physics_api::{
    BackendError, BodyHandle, BodyState, Capabilities, STEP_SECONDS_SETTING, StepInfo,
};

use self::constraints::Mechanisms;
use self::extensions::Changes;
use super::model::{Model, Setting};
use super::sequence::{Body, BodyShape, Call, FloorKind, MOST_STEPS_PER_CALL, Sequence};
use super::states::{self, Bits};
use crate::contract::{Capability, Declared, Failure, Outcome, Stop};
use crate::lab::MODEL_STEP;
use crate::subject::{Monitor, Probe, Subject};

/// What a sequence that passed has shown.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    /// Bodies that the backend took, and that it refused.
    pub(super) taken: usize,
    pub(super) refused: usize,
    /// States of stepped bodies.
    pub(super) states: usize,
    /// Those of them whose motion was certain.
    pub(super) judged: usize,
}

/// Plays a legal sequence on a new solver, and on a second if the backend is deterministic.
pub(super) fn play(subject: &Subject, sequence: &Sequence) -> Outcome<Tally> {
    let flags = Declared::of(&*subject.factory());
    require_flags(sequence, flags, subject.probe.as_ref())?;
    let declared = flags.capabilities;
    let (tally, first) = Player::new(subject, sequence, declared)?.play(sequence)?;
    if declared.deterministic {
        let player = Player::new(subject, sequence, declared)?;
        let solver = player.solver.number();
        let (_, second) = player.play(sequence)?;
        first.expect_same(&second, solver)?;
    }
    Ok(tally)
}

/// A sequence from a file may have been made for another backend.
fn require_flags(sequence: &Sequence, flags: Declared, probe: Option<&Probe>) -> Outcome {
    let declared = flags.capabilities;
    let lacks = |what: &str| Err(Stop::NotRun(format!("the sequence needs {what}")));
    let takes_updates = declared.static_scene_geometry || declared.kinematic_foreign_bodies;
    for call in &sequence.calls {
        match call {
            Call::AddBody(body) if body.shape == BodyShape::Probe && probe.is_none() => {
                return lacks("a probe, and none is given");
            }
            Call::AddBody(body) if body.shape != BodyShape::Probe && !declared.rigid_bodies => {
                return lacks("`rigid_bodies`, which is not declared");
            }
            Call::UpdateScene(_) if !takes_updates => {
                return lacks("a backend that declares a kind of scene body");
            }
            _ => {}
        }
    }
    let floors = sequence.floors().map(|floor| floor.kind.need());
    let mut needs = floors.chain(sequence.calls.iter().filter_map(Call::extension));
    match needs.find(|need| !need.is_declared(flags)) {
        Some(need) => lacks(&format!("`{}`, which is not declared", need.name())),
        None => Ok(()),
    }
}

impl FloorKind {
    pub(super) fn need(self) -> Capability {
        match self {
            Self::Static => Capability::StaticSceneGeometry,
            Self::Kinematic => Capability::KinematicForeignBodies,
        }
    }
}

struct Player<'a> {
    solver: Monitor,
    declared: Capabilities,
    probe: Option<&'a Probe>,
    model: Model,
    step: f64,
    /// The clock is `start + steps × step`, as the host's is.
    start: f64,
    steps: u32,
    /// Every body that was taken, the removed ones too.
    taken: BTreeMap<u32, Taken<'a>>,
    gravity: DVec3,
    mechanisms: Mechanisms,
    changes: Changes,
    tally: Tally,
    bits: Bits,
    /// The number of the running call, from 1.
    number: usize,
}

struct Taken<'a> {
    body: &'a Body,
    handle: BodyHandle,
    /// Its index among the probe's names.
    name: usize,
    is_live: bool,
}

impl<'a> Player<'a> {
    fn new(subject: &'a Subject, sequence: &Sequence, declared: Capabilities) -> Outcome<Self> {
        let solver = create_solver(subject, sequence)?;
        let step = solver.step_seconds();
        if sequence.has_joints() && step > 1.01 * MODEL_STEP {
            return Err(Stop::NotRun(format!(
                "joints are judged at steps of at most 1/240 s, and the solver keeps its step of \
                 {step} s"
            )));
        }
        let gravity = sequence.gravity.into();
        Ok(Self {
            solver,
            declared,
            probe: subject.probe.as_ref(),
            model: Model::new(Setting { gravity, step }),
            step,
            start: 0.0,
            steps: 0,
            taken: BTreeMap::new(),
            gravity,
            mechanisms: Mechanisms::default(),
            changes: Changes::default(),
            tally: Tally::default(),
            bits: Bits::default(),
            number: 0,
        })
    }

    fn play(mut self, sequence: &'a Sequence) -> Outcome<(Tally, Bits)> {
        for call in &sequence.calls {
            self.number += 1;
            self.make(call).map_err(|stop| match stop {
                Stop::Failed(mut failure) => {
                    let (number, count) = (self.number, sequence.calls.len());
                    let scene = format!("At call {number} of {count}. {}", failure.scene);
                    failure.scene = scene.trim_end().to_owned();
                    failure.solver = Some(self.solver.number());
                    Stop::Failed(failure)
                }
                stop => stop,
            })?;
        }
        Ok((self.tally, self.bits))
    }

    fn make(&mut self, call: &'a Call) -> Outcome {
        match call {
            Call::AddBody(body) => self.add(body),
            Call::RemoveBody { body } => self.remove(*body),
            Call::Step { count } => self.take_steps(*count),
            Call::Run { seconds } => {
                let count = (seconds / self.step).ceil() as u32;
                self.take_steps(count.min(MOST_STEPS_PER_CALL))
            }
            Call::Idle { seconds } => {
                (self.start, self.steps) = (self.now() + seconds, 0);
                self.model.jump();
                Ok(())
            }
            Call::Read { body } => {
                let wanted = self
                    .taken
                    .iter()
                    .filter(|(number, _)| body.is_none_or(|body| body == **number));
                let handles: Vec<_> = wanted.map(|(_, taken)| taken.handle).collect();
                handles.into_iter().try_for_each(|handle| self.read(handle))
            }
            Call::ReadHandle { handle } => self.read(BodyHandle(*handle)),
            Call::UpdateScene(update) => {
                let update = self.model.update_scene(update, self.now());
                if !(update.added.is_empty() && update.removed.is_empty()) {
                    self.changes.note_membership();
                }
                self.solver.update_scene(&update).map(drop)
            }
            &Call::SetWrench { body, force } => self.set_wrench(body, force.into()),
            &Call::SetBodyState { body, at, velocity } => self.set_body_state(body, at, velocity),
            &Call::CastRay { body } => self.cast_ray(body),
            Call::Contacts => self.read_contacts(),
            &Call::SetPairCollides {
                body,
                floor,
                collides,
            } => self.set_pair_collides(body, floor, collides),
            &Call::Save { snapshot } => self.save(snapshot),
            &Call::Restore { snapshot } => self.restore(snapshot),
            &Call::AddModel {
                model,
                shape,
                floating,
                at,
            } => self.add_model(model, shape, floating, at),
            &Call::RemoveModel { model } => self.remove_model(model),
            &Call::SetDrives { model, drives } => self.set_drives(model, drives),
            &Call::SetModelState {
                model,
                at,
                positions,
                velocities,
            } => self.set_model_state(model, at, positions, velocities),
            &Call::ReadModel { model } => self.read_model(model),
            &Call::AddConstraint {
                constraint,
                kind,
                first,
                second,
            } => self.add_constraint(constraint, kind, first, second),
            &Call::RemoveConstraint { constraint } => self.remove_constraint(constraint),
        }
    }

    fn now(&self) -> f64 {
        self.start + f64::from(self.steps) * self.step
    }

    fn live(&self) -> impl Iterator<Item = &Taken<'a>> {
        self.taken.values().filter(|taken| taken.is_live)
    }

    fn add(&mut self, body: &'a Body) -> Outcome {
        let probe = self.probe.filter(|_| body.shape == BodyShape::Probe);
        let mut desc = body.desc();
        let is_free = |name: &usize| self.live().all(|taken| taken.name != *name);
        let name = (0..).find(is_free).unwrap_or_default();
        if let Some(probe) = probe {
            if self.live().count() >= probe.max_bodies {
                return Ok(());
            }
            desc = probe.apply_to(desc, probe.names.iter().cycle().nth(name).cloned());
            desc.linear_velocity = probe.velocity.unwrap_or_default();
        }
        let handle = match self.solver.add_body(&desc)? {
            Ok(handle) => handle,
            Err(error) => return self.judge_refusal(body, &error),
        };
        let has_used_handle = self.taken.values().any(|taken| taken.handle == handle);
        let probe_speed = probe.map(|probe| probe.velocity.map_or(0.0, DVec3::length));
        self.model.add(body, probe_speed, has_used_handle);
        let taken = Taken {
            body,
            handle,
            name,
            is_live: true,
        };
        self.taken.insert(body.body, taken);
        self.tally.taken += 1;
        self.changes.note_membership();
        Ok(())
    }

    /// Which shapes are taken is for SHAPE-1's own checks to judge, as those can be waived.
    fn judge_refusal(&mut self, body: &Body, error: &BackendError) -> Outcome {
        self.model.refuse(body);
        self.tally.refused += 1;
        // A probe that states no limit promises just one body.
        let is_promised =
            |probe: &Probe| probe.max_bodies != usize::MAX || self.live().count() == 0;
        let expected = match body.shape {
            BodyShape::Ball => "that the first 64 plain bodies are taken",
            BodyShape::Probe if self.taken.is_empty() => {
                return Err(Stop::NotRun(format!(
                    "the kit asked for the probe, and it was refused: {error}"
                )));
            }
            BodyShape::Probe if self.probe.is_some_and(is_promised) => {
                "that the probe is taken, as fewer than its `max_bodies` are there"
            }
            _ => return Ok(()),
        };
        let scene = format!(
            "Body {} was added beside {} others.",
            body.body,
            self.live().count()
        );
        Err(Failure::new("CALL-7", scene, expected, format!("the error: {error}")).into())
    }

    fn remove(&mut self, body: u32) -> Outcome {
        let Some(taken) = self.taken.get_mut(&body) else {
            return Ok(());
        };
        taken.is_live = false;
        let handle = taken.handle;
        self.model.remove(body);
        self.forget_constraints_on(handle);
        self.changes.note_membership();
        self.solver.remove_body(handle)
    }

    fn take_steps(&mut self, count: u32) -> Outcome {
        for _ in 0..count {
            self.steps += 1;
            self.solver.step(&StepInfo::new(self.now()))?;
            if self.mechanisms.may_act_on_bodies() {
                self.model.leave_motion_open();
            }
            self.model.step();
            let has_bodies = self.live().next().is_some();
            self.mechanisms
                .note_step(self.step, self.model.has_floors(), has_bodies);
            self.changes.note_step();
        }
        Ok(())
    }

    fn read(&mut self, handle: BodyHandle) -> Outcome {
        if self.changes.awaits_step(handle) {
            return Ok(());
        }
        let state = self.solver.read(handle)?;
        let owner = self.live().find(|taken| taken.handle == handle);
        match (owner.map(|taken| taken.body.body), state) {
            (Some(body), Some(state)) => {
                self.mechanisms.judge(body, handle, &state, self.gravity)?;
                return self.judge_stepped(body, &state);
            }
            (Some(body), None) => self.model.read_before_first_step(body),
            (None, _) => {}
        }
        Ok(())
    }

    fn judge_stepped(&mut self, body: u32, state: &BodyState) -> Outcome {
        let is_judged = self.model.judge(body, state).map_err(Stop::Failed)?;
        self.bits.record(self.number, body, state);
        self.tally.states += 1;
        self.tally.judged += usize::from(is_judged);
        if self.declared.accelerations {
            let acceleration = states::expect_accelerations(state, body)?;
            self.model
                .judge_acceleration(body, acceleration)
                .map_err(Stop::Failed)?;
        }
        Ok(())
    }
}

/// A backend may refuse a step that it cannot take, or a gravity that it cannot work in.
fn create_solver(subject: &Subject, sequence: &Sequence) -> Outcome<Monitor> {
    let mut world = subject.world.clone();
    world.gravity = sequence.gravity.into();
    if let Some(step) = sequence
        .step_seconds
        .filter(|_| sequence.has_joints() || world.settings.get(STEP_SECONDS_SETTING).is_none())
    {
        let mut asking = world.clone();
        asking.settings.set(STEP_SECONDS_SETTING, step);
        if let Ok(solver) = Monitor::create(subject, &asking)? {
            return Ok(solver);
        }
    }
    let solver = Monitor::create(subject, &world)?;
    solver.map_err(|error| Stop::NotRun(format!("the factory gave no solver: {error}")))
}

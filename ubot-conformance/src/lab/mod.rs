//! One solver under test, driven the way a host would drive it.
//!
//! Every call goes through a [`Monitor`], so an error from a callback, a repeated handle or a broken
//! state ends any check.

pub(crate) mod assortment;
mod band;
mod bodies;
mod departures;
pub(crate) mod diagnosis;
mod drawing;
pub(crate) mod encounter;
mod expect;
mod ext;
mod flight;
mod models;
pub(crate) mod polyhedron;
pub(crate) mod props;
mod quantity;
mod resting;
mod scene;
pub(crate) mod solids;
mod sweep;
pub(crate) mod tolerance;
mod variation;

pub(crate) use band::{Band, Near, number, vector};
pub(crate) use bodies::{Body, Sample};
pub(crate) use departures::{Departure, for_each_departure, for_each_set};
pub(crate) use flight::turn_between;
pub(crate) use models::{Instance, MODEL_STEP, PROMISED_LINKS};
pub(crate) use quantity::Quantity;
pub(crate) use scene::{Frames, Kind};
pub(crate) use sweep::{Sweep, also_only_when, only_when, with_measured_cause};
use ubot_physics_api::{
    BackendError, Capabilities, DQuat, DVec3, STEP_SECONDS_SETTING, StepInfo, WorldDesc,
};
pub(crate) use variation::{Variation, needed_variations, only_under, varied};

use crate::contract::{Outcome, Stop};
use crate::subject::{Monitor, PANIC_CASE, Probe, Subject, announce_if_panicking};

pub(crate) const GRAVITY: DVec3 = DVec3::new(0.0, 0.0, -9.8);

/// About the weakest gravity that a must rule covers, in m/s².
pub(crate) const WEAK_GRAVITY: DVec3 = DVec3::new(0.0, 0.0, -1.05);

/// The longest step at which contacts are judged, in seconds: 1/30, also when rounded up.
const LONGEST_CONTACT_STEP: f64 = 0.0334;

/// What the lab asks for when the backend's own step is too long for contacts, in seconds.
const REQUESTED_STEP: f64 = 1.0 / 60.0;

pub(crate) struct Lab {
    pub(crate) solver: Monitor,
    pub(crate) world: WorldDesc,
    pub(crate) declared: Capabilities,
    /// The solver's step, in seconds.
    pub(crate) step: f64,
    /// Set only if the backend takes no plain bodies.
    pub(crate) probe: Option<Probe>,
    /// From the test body's origin to the side on which it lands, in metres.
    pub(crate) underside: f64,
    /// Takes the lab's axes to the world's, so that a driven probe moves along the lab's -Z and
    /// every scene can be written for a body that falls.
    stage: DQuat,
    /// What the host's clock showed before the first step, plus every jump since.
    clock_offset: f64,
    steps: u64,
    bodies: Vec<bodies::OwnBody>,
    scene: scene::Scene,
    note: Note,
    /// Whether each frame ends with a reading of every body.
    is_reading: bool,
    reads_after_updates: bool,
}

/// Which case of a check is running.
#[derive(Default)]
struct Note(String);

impl Drop for Note {
    fn drop(&mut self) {
        if !self.0.is_empty() {
            announce_if_panicking(PANIC_CASE, || self.0.clone());
        }
    }
}

impl Lab {
    /// A solver for exactly this world, at whatever step it has.
    pub(crate) fn in_world(subject: &Subject, world: WorldDesc) -> Outcome<Self> {
        match Self::try_world(subject, world)? {
            Ok(lab) => Ok(lab),
            Err(error) => Err(Stop::NotRun(format!("the factory made no solver: {error}"))),
        }
    }

    /// Like [`Self::in_world`], for checks that judge a refusal themselves.
    pub(crate) fn try_world(
        subject: &Subject,
        world: WorldDesc,
    ) -> Outcome<Result<Self, BackendError>> {
        let declared = subject.factory().capabilities();
        let solver = match Monitor::create(subject, &world)? {
            Ok(solver) => solver,
            Err(error) => return Ok(Err(error)),
        };
        let step = solver.step_seconds();
        let probe = subject.probe.clone().filter(|_| !declared.rigid_bodies);
        let drive = probe.as_ref().and_then(|probe| probe.velocity);
        Ok(Ok(Self {
            solver,
            world,
            declared,
            step,
            underside: probe.as_ref().map_or(props::BALL_RADIUS, |it| it.underside),
            probe,
            stage: drive.map_or(DQuat::IDENTITY, |velocity| {
                DQuat::from_rotation_arc(DVec3::NEG_Z, velocity.normalize())
            }),
            clock_offset: 0.0,
            steps: 0,
            bodies: Vec::new(),
            scene: scene::Scene::default(),
            note: Note::default(),
            is_reading: true,
            reads_after_updates: false,
        }))
    }

    /// Requests a step. The solver may ignore the request, and if the factory rejects it, the solver
    /// is created without it.
    pub(crate) fn asking_for(subject: &Subject, world: WorldDesc, step: f64) -> Outcome<Self> {
        let asking = world.clone().with_setting(STEP_SECONDS_SETTING, step);
        Self::try_world(subject, asking)?.or_else(|_| Self::in_world(subject, world))
    }

    /// A solver at its own step, under this gravity.
    pub(crate) fn under(subject: &Subject, gravity: DVec3) -> Outcome<Self> {
        Self::in_world(subject, subject.world.clone().with_gravity(gravity))
    }

    /// For free flight, at any step. At long steps gravity is weak, so that a few of them do not
    /// reach the speed limit of an ordinary engine. A probe always gets the usual gravity.
    /// The check is not run if the backend takes no plain body and has no probe.
    pub(crate) fn for_flight(subject: &Subject) -> Outcome<Self> {
        let lab = Self::under(subject, GRAVITY)?;
        lab.test_body(props::SPOT)?;
        if !lab.needs_weak_gravity() {
            return Ok(lab);
        }
        drop(lab);
        Self::under(subject, WEAK_GRAVITY)
    }

    /// For collisions under the usual gravity.
    pub(crate) fn for_contact(subject: &Subject) -> Outcome<Self> {
        let front = Self::measure_front(subject)?;
        let mut lab = Self::for_contact_under(subject, GRAVITY)?;
        lab.underside = front.unwrap_or(lab.underside);
        Ok(lab)
    }

    /// For collisions. Requests a shorter step if the solver's own is too long, and is not run if
    /// that is not granted.
    pub(crate) fn for_contact_under(subject: &Subject, gravity: DVec3) -> Outcome<Self> {
        let lab = Self::under(subject, gravity)?;
        lab.test_body(props::SPOT)?;
        if lab.resolves_contacts() {
            return Ok(lab);
        }
        let world = lab.world.clone();
        drop(lab);
        let lab = Self::asking_for(subject, world, REQUESTED_STEP)?;
        if lab.resolves_contacts() {
            return Ok(lab);
        }
        Err(Stop::NotRun(format!(
            "contacts are judged at steps of at most 1/30 s, and the solver keeps its step of {} s \
             when the world setting `{STEP_SECONDS_SETTING}` asks for 1/60 s",
            lab.step
        )))
    }

    /// A probe states only its underside. One that is driven another way meets things with a side
    /// whose distance has to be measured, by driving it into a flat wall.
    fn measure_front(subject: &Subject) -> Outcome<Option<f64>> {
        if subject
            .probe
            .as_ref()
            .is_none_or(Probe::leads_with_underside)
        {
            return Ok(None);
        }
        let mut lab = Self::for_contact_under(subject, GRAVITY)?;
        let Some(kind) = lab.scene_kind().filter(|_| lab.probe.is_some()) else {
            return Ok(None);
        };
        let start = 2.0 + 3.0 * lab.underside;
        lab.add_scene(props::floor(kind));
        let body = lab.add_test_body(props::SPOT + DVec3::Z * start)?;
        lab.run_for(lab.fall_time(start) + 0.5)?;
        let front = lab.state(body)?.pose.position.z - props::SPOT.z;
        Ok((-0.1..start - 0.1).contains(&front).then_some(front))
    }

    pub(crate) fn needs_weak_gravity(&self) -> bool {
        self.step > 0.5 && self.probe.is_none()
    }

    pub(crate) fn resolves_contacts(&self) -> bool {
        self.step <= LONGEST_CONTACT_STEP
    }

    /// Says which case of a check is running. A failure repeats it.
    pub(crate) fn note(&mut self, case: impl Into<String>) {
        self.note.0 = case.into();
    }

    /// Simulated seconds so far.
    pub(crate) fn time(&self) -> f64 {
        self.steps as f64 * self.step
    }

    /// The host's clock at the end of the last step.
    pub(crate) fn clock(&self) -> f64 {
        self.clock_offset + self.time()
    }

    /// Moves the host's clock on without steps, as after dropped steps or an idle period.
    pub(crate) fn skip_clock(&mut self, seconds: f64) {
        self.clock_offset += seconds;
        self.scene.teleport_all();
    }

    /// The number of steps in `seconds`, but at least `least`.
    pub(crate) fn steps_in(&self, seconds: f64, least: u64) -> u64 {
        ((seconds / self.step).round() as u64).max(least)
    }

    /// One step, with no update before it and no reading after it.
    pub(crate) fn step(&mut self) -> Outcome {
        self.steps += 1;
        let step = StepInfo::new(self.clock());
        self.call(|solver| solver.step(&step))
    }

    /// Calls the solver. A failure says which case of the check was running.
    pub(crate) fn call<T>(&mut self, call: impl FnOnce(&mut Monitor) -> Outcome<T>) -> Outcome<T> {
        call(&mut self.solver).map_err(|stop| match stop {
            Stop::Failed(failure) => self.in_context(*failure).into(),
            not_run => not_run,
        })
    }
}

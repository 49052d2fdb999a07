//! A model of the contract's motion rules, which judges the states that a sequence reads.
//!
//! It is no physics engine. For each plain body it keeps ranges of position and velocity that hold
//! for every legal backend. Once two bodies may have touched, or one may have hit a floor at an angle,
//! the contract leaves the outcome open, and the model stops judging the motion of every body that
//! exists at the same time. It works from the calls alone, so it also judges a shrunk or edited
//! sequence.

mod blame;
mod bounds;
mod extensions;
mod judge;
mod scene;
mod tolerances;
mod track;

use std::collections::{BTreeMap, BTreeSet};

use ubot_physics_api::glam::DVec3;
use ubot_physics_api::{BodyState, SceneUpdate};

use self::blame::Suspect;
use self::bounds::Bounds;
pub(super) use self::extensions::Saved;
use self::judge::{Miss, expect};
use self::scene::Scene;
use self::tolerances::{POSITION, PROBE_JUMP, ROUNDING, UNLIMITED_SPEED};
pub(super) use self::track::Setting;
use self::track::{Track, reach};
use super::sequence::{Body, FloorId, Update};
use crate::contract::Failure;

pub(super) struct Model {
    setting: Setting,
    scene: Scene,
    bodies: BTreeMap<u32, Known>,
    has_jumped: bool,
    /// How many updates have moved a floor.
    floor_moves: u32,
}

/// What is known of a live body.
#[derive(Clone)]
struct Known {
    /// `None` once the contract leaves its motion open.
    track: Option<Track>,
    /// For a body of the backend's own model, the speed that it is driven at.
    probe_speed: Option<f64>,
    observation: Observation,
    /// What its wrench adds to gravity, in m/s².
    thrust: DVec3,
    /// The floors that it does not collide with.
    filtered: BTreeSet<FloorId>,
}

/// Where a body was last read, or handed over.
#[derive(Clone)]
struct Observation {
    position: DVec3,
    speed: f64,
    steps_since: u32,
    /// What has happened since, but for steps.
    suspect: Suspect,
    /// Whether something may have been put into the body since.
    is_disturbed: bool,
}

impl Model {
    pub(super) fn new(setting: Setting) -> Self {
        Self {
            setting,
            scene: Scene::default(),
            bodies: BTreeMap::new(),
            has_jumped: false,
            floor_moves: 0,
        }
    }

    /// `probe_speed` is given for a body whose motion is not a plain rigid body's.
    pub(super) fn add(&mut self, body: &Body, probe_speed: Option<f64>, has_used_handle: bool) {
        let position = DVec3::from(body.at);
        self.suspect_all(Suspect::OtherBodyCameOrWent);
        for Known { observation, .. } in self.bodies.values_mut() {
            observation.is_disturbed |= observation.position.distance(position) < PROBE_JUMP;
        }
        let mut track = probe_speed.is_none().then(|| Track::handed_over(body));
        if let Some(track) = track.as_mut().filter(|_| has_used_handle) {
            track.suspect(Suspect::ReusedHandle);
        }
        let known = Known {
            track,
            probe_speed,
            observation: Observation::new(position, body.velocity.into()),
            thrust: DVec3::ZERO,
            filtered: BTreeSet::new(),
        };
        self.bodies.insert(body.body, known);
    }

    pub(super) fn refuse(&mut self, body: &Body) {
        self.suspect_all(Suspect::RefusedBody);
        self.scene
            .vacate(reach(Bounds::at(body.at.into())), Suspect::RefusedBody);
    }

    pub(super) fn remove(&mut self, body: u32) {
        if let Some(track) = self.bodies.remove(&body).and_then(|known| known.track) {
            self.scene
                .vacate(reach(track.position), Suspect::RemovedBody);
        }
        self.suspect_all(Suspect::OtherBodyCameOrWent);
    }

    /// `now` is the end of the last step. Returns the update for the solver.
    pub(super) fn update_scene(&mut self, update: &Update, now: f64) -> SceneUpdate {
        self.suspect_all(Suspect::SceneUpdate);
        let may_push = !update.added.is_empty() || !update.moved.is_empty();
        for known in self.bodies.values_mut() {
            known.observation.is_disturbed |= may_push;
            known.filtered.retain(|id| !update.removed.contains(id));
        }
        self.floor_moves += u32::from(!update.moved.is_empty());
        self.scene.update(update, now, self.setting.step)
    }

    /// Something that the model does not know may act on any body in the next step.
    pub(super) fn leave_motion_open(&mut self) {
        for known in self.bodies.values_mut() {
            (known.track, known.observation.is_disturbed) = (None, true);
        }
    }

    pub(super) fn has_floors(&self) -> bool {
        !self.scene.floors.is_empty()
    }

    pub(super) fn jump(&mut self) {
        self.has_jumped = true;
    }

    pub(super) fn step(&mut self) {
        if std::mem::take(&mut self.has_jumped) {
            self.suspect_all(Suspect::TimeJump);
        }
        let mut reaches: Vec<Bounds> = Vec::with_capacity(self.bodies.len());
        let is_certain = self.bodies.values_mut().all(|known| {
            let (scene, setting) = (
                self.scene.without(&known.filtered),
                known.under(self.setting),
            );
            let reach = known
                .track
                .as_mut()
                .and_then(|track| track.advance(&scene, setting));
            let clear = reach.filter(|&reach| !reaches.iter().any(|other| other.touches(reach)));
            reaches.extend(clear);
            clear.is_some()
        });
        // Nothing is known of a probe's shape, so any floor may be inside it.
        let has_floors = !self.scene.floors.is_empty();
        for known in self.bodies.values_mut() {
            known.track.take_if(|_| !is_certain);
            known.observation.steps_since += 1;
            known.observation.is_disturbed |= has_floors;
        }
        self.scene.end_step(self.setting.step);
    }

    pub(super) fn read_before_first_step(&mut self, body: u32) {
        if let Some(track) = self
            .bodies
            .get_mut(&body)
            .and_then(|known| known.track.as_mut())
        {
            track.suspect(Suspect::Read);
        }
    }

    /// Judges the state of a live body that has been stepped. Returns whether its motion was certain.
    pub(super) fn judge(&mut self, body: u32, state: &BodyState) -> Result<bool, Box<Failure>> {
        let Some(known) = self.bodies.get_mut(&body) else {
            return Ok(false);
        };
        let (miss, doing, suspect) = match known.judge(state, known.under(self.setting)) {
            Ok(()) => return Ok(known.track.is_some()),
            Err(wrong) => wrong,
        };
        let mut others = self.bodies.iter().filter(|&(&other, _)| other != body);
        let is_mixed = !self.bodies[&body].may_be_at(state.pose.position)
            && others.any(|(_, other)| other.may_be_at(state.pose.position));
        let suspect = suspect.max(is_mixed.then_some(Suspect::MixedHandles));
        Err(Box::new(
            miss.failure(format!("Body {body} {doing}."), suspect),
        ))
    }

    /// Judges the linear acceleration in a state that [`Self::judge`] has passed.
    pub(super) fn judge_acceleration(
        &self,
        body: u32,
        observed: DVec3,
    ) -> Result<(), Box<Failure>> {
        let Some(
            known @ Known {
                track: Some(track), ..
            },
        ) = self.bodies.get(&body)
        else {
            return Ok(());
        };
        let judged = track.judge_acceleration(observed, known.under(self.setting));
        judged.map_err(|miss| Box::new(miss.failure(format!("Body {body} touches nothing."), None)))
    }

    fn suspect_all(&mut self, suspect: Suspect) {
        for known in self.bodies.values_mut() {
            known.observation.suspect = known.observation.suspect.max(suspect);
            if let Some(track) = &mut known.track {
                track.suspect(suspect);
            }
        }
    }
}

impl Known {
    /// An error holds the miss, the body's phase and the likeliest suspect.
    fn judge(
        &mut self,
        state: &BodyState,
        setting: Setting,
    ) -> Result<(), (Miss, &'static str, Option<Suspect>)> {
        let position = state.pose.position;
        if let Some((range, doing)) = self.near_last_reading(setting) {
            let suspect = Some(self.observation.suspect)
                .filter(|&suspect| self.observation.steps_since == 0 || suspect != Suspect::Read);
            expect("UNIT-1", "position", "m", range, position)
                .map_err(|miss| (miss, doing, suspect))?;
        }
        if let Some(track) = &mut self.track {
            let judged = track.judge(state, setting);
            judged.map_err(|miss| (miss, track.doing(), track.likeliest_suspect()))?;
            track.learn(state, setting);
        }
        self.observation = Observation::new(position, state.linear_velocity);
        Ok(())
    }

    /// Bounds that hold even where the contract leaves the motion open: nothing moves without a
    /// step, and a probe does not jump.
    fn near_last_reading(
        &self,
        Setting { gravity, step }: Setting,
    ) -> Option<(Bounds, &'static str)> {
        let seen = &self.observation;
        let (radius, doing) = match (seen.steps_since, self.probe_speed) {
            _ if seen.is_disturbed => return None,
            (0, _) => (POSITION, "has not been stepped since it was last read"),
            (steps @ 1..=2, Some(driven)) => {
                let seconds = f64::from(steps) * step;
                let speed = seen.speed + driven + gravity.length() * seconds + UNLIMITED_SPEED;
                (
                    PROBE_JUMP + speed * seconds,
                    "has had at most two steps since it was last seen",
                )
            }
            _ => return None,
        };
        let rounding = seen.position.abs().max_element() * ROUNDING;
        Some((Bounds::at(seen.position).grown(radius + rounding), doing))
    }

    fn may_be_at(&self, position: DVec3) -> bool {
        match &self.track {
            Some(track) => track.position.grown(POSITION).holds(position),
            None => self.observation.position.distance(position) < 1.0,
        }
    }
}

impl Observation {
    fn new(position: DVec3, velocity: DVec3) -> Self {
        Self {
            position,
            speed: velocity.length(),
            steps_since: 0,
            suspect: Suspect::Read,
            is_disturbed: false,
        }
    }
}

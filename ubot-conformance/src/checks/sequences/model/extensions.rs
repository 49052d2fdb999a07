//! What the extensions' calls do to the model, and what it expects of their readings.

use std::collections::BTreeMap;

use ubot_physics_api::SceneId;
use ubot_physics_api::glam::DVec3;

use super::blame::Suspect;
use super::tolerances::LANDING_GRAVITY;
use super::track::{Phase, Setting, Track};
use super::{Known, Model, Observation};
use crate::checks::sequences::sequence::{Body, FloorId};
use crate::checks::sequences::shapes::scene_id;

/// What was known when a snapshot was saved.
pub(in crate::checks::sequences) struct Saved {
    bodies: BTreeMap<u32, Known>,
    /// [`Model::floor_moves`], unless a floor was on its way.
    floor_moves: Option<u32>,
}

impl Known {
    /// The setting, with the body's wrench as a part of gravity.
    pub(super) fn under(&self, setting: Setting) -> Setting {
        Setting {
            gravity: setting.gravity + self.thrust,
            ..setting
        }
    }

    fn suspect(&mut self, suspect: Suspect) {
        if let Some(track) = &mut self.track {
            track.suspect(suspect);
        }
    }
}

impl Model {
    /// A body has 1 kg, so the force is its acceleration.
    pub(in crate::checks::sequences) fn set_wrench(&mut self, body: u32, force: DVec3) {
        let Some(known) = self.bodies.get_mut(&body) else {
            return;
        };
        known.thrust = force;
        let pull = known.under(self.setting).gravity;
        let presses = pull.truncate() == Default::default() && LANDING_GRAVITY.contains(&-pull.z);
        known.track.take_if(|track| match &mut track.phase {
            Phase::Flying(flight) => {
                // The reported acceleration is still that of the last step.
                flight.strict_steps = flight.strict_steps.min(1);
                false
            }
            Phase::Landing { .. } => true,
            Phase::Resting { .. } => !presses,
        });
        known.suspect(Suspect::Wrench);
    }

    /// `body` holds the new state.
    pub(in crate::checks::sequences) fn set_body_state(&mut self, body: &Body) {
        // A body whose motion is open may be anywhere, also at the new place.
        let are_others_known = self
            .bodies
            .iter()
            .all(|(number, it)| *number == body.body || it.track.is_some());
        for known in self.bodies.values_mut() {
            known.observation.is_disturbed = true;
        }
        let Some(known) = self.bodies.get_mut(&body.body) else {
            return;
        };
        let is_certain = known.probe_speed.is_none() && are_others_known;
        known.track = is_certain.then(|| Track::handed_over(body));
        known.observation = Observation {
            suspect: Suspect::SetState,
            ..Observation::new(body.at.into(), body.velocity.into())
        };
        known.suspect(Suspect::SetState);
    }

    pub(in crate::checks::sequences) fn set_pair_collides(
        &mut self,
        body: u32,
        floor: FloorId,
        collides: bool,
    ) {
        let Some(known) = self.bodies.get_mut(&body) else {
            return;
        };
        match collides {
            true => known.filtered.remove(&floor),
            false => known.filtered.insert(floor),
        };
        known.suspect(Suspect::Filter);
    }

    pub(in crate::checks::sequences) fn save(&self) -> Saved {
        let is_still = self
            .scene
            .floors
            .values()
            .all(|floor| floor.transit.is_none());
        Saved {
            bodies: self.bodies.clone(),
            floor_moves: is_still.then_some(self.floor_moves),
        }
    }

    pub(in crate::checks::sequences) fn restore(&mut self, saved: &Saved) {
        self.bodies.clone_from(&saved.bodies);
        for known in self.bodies.values_mut() {
            // SNAPSHOT-1 leaves the motion open once a kinematic body has moved.
            known
                .track
                .take_if(|_| saved.floor_moves != Some(self.floor_moves));
            known.observation.suspect = Suspect::Restored;
            known.suspect(Suspect::Restored);
        }
    }

    pub(in crate::checks::sequences) fn has_floor(&self, id: SceneId) -> bool {
        self.scene.floors.keys().any(|floor| scene_id(*floor) == id)
    }

    /// Whether the body touched something in the last step, if that is certain.
    pub(in crate::checks::sequences) fn is_touching(&self, body: u32) -> Option<bool> {
        match self.bodies.get(&body)?.track.as_ref()?.phase {
            Phase::Flying(flight) => (flight.strict_steps > 2).then_some(false),
            Phase::Landing { .. } => None,
            Phase::Resting { .. } => Some(true),
        }
    }
}

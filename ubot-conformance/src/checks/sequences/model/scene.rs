//! The floors' poses, and the earlier poses at which a lagging solver may still have them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use ubot_physics_api::glam::DVec3;
use ubot_physics_api::{KinematicPose, SceneUpdate};

use super::blame::Suspect;
use super::bounds::Bounds;
use super::tolerances::LONGEST_TELEPORT_LAG;
use crate::checks::sequences::sequence::{Floor, FloorId, FloorKind, FloorShape, Move, Update};
use crate::checks::sequences::shapes::{FLOOR_THICKNESS, scene_id};

/// How many vacated places are remembered, to name the rule when something still collides there.
const REMEMBERED_PLACES: usize = 32;

#[derive(Clone, Default)]
pub(super) struct Scene {
    pub(super) floors: BTreeMap<FloorId, Placed>,
    /// Where bodies and floors were, and what to suspect if they still act there.
    pub(super) vacated: Vec<(Bounds, Suspect)>,
    known_ids: BTreeSet<FloorId>,
    known_components: BTreeSet<u32>,
    floors_added: u32,
    last_update: Option<f64>,
}

#[derive(Clone)]
pub(super) struct Placed {
    /// Distinguishes two additions under the same id.
    pub(super) stay: u32,
    pub(super) top: DVec3,
    /// What to suspect if it does not hold a body.
    pub(super) suspect: Option<Suspect>,
    pub(super) transit: Option<Transit>,
    kind: FloorKind,
    shape: FloorShape,
    /// The time of the last update that marked it as teleported.
    teleported_at: Option<f64>,
}

/// A kinematic floor has a new pose, which SCENE-5 gives the solver a frame and a step to reach.
#[derive(Clone, Default)]
pub(super) struct Transit {
    /// Where it was teleported from.
    pub(super) left: Vec<Bounds>,
    /// Its swept bounds.
    pub(super) swept: Option<Bounds>,
    seconds: f64,
    /// Whether a later frame has repeated the pose. A solver that lags by a frame waits for that.
    repeated: bool,
}

impl Placed {
    pub(super) fn bounds(&self) -> Bounds {
        let half = self.shape.half_width();
        Bounds {
            low: self.top - DVec3::new(half, half, FLOOR_THICKNESS),
            high: self.top + DVec3::new(half, half, 0.0),
        }
    }
}

impl Scene {
    /// Takes an update at `now`, the end of the last step, and returns the update for the solver.
    pub(super) fn update(&mut self, update: &Update, now: f64, step: f64) -> SceneUpdate {
        let wanted = now + f64::from(update.steps_ahead) * step;
        let time = self.last_update.map_or(wanted, |last| last.max(wanted));
        let frame = time - self.last_update.replace(time).unwrap_or(time);

        for id in &update.removed {
            if let Some(floor) = self.floors.remove(id) {
                self.vacate(floor.bounds(), Suspect::RemovedFloor);
            }
        }
        for floor in &update.added {
            self.add(floor);
        }
        let transits = self
            .floors
            .values_mut()
            .flat_map(|floor| &mut floor.transit);
        for transit in transits.filter(|transit| frame > 0.0 && !transit.repeated) {
            transit.repeated = true;
            transit.seconds = transit.seconds.max(time - now + 2.0 * step);
        }
        for moved in &update.moved {
            self.shift(moved, time, frame, time - now + 2.0 * step);
        }

        let mut sent = SceneUpdate::new(time);
        sent.removed = update.removed.iter().copied().map(scene_id).collect();
        sent.added = update.added.iter().map(Floor::scene_body).collect();
        for (&id, floor) in &self.floors {
            if floor.kind == FloorKind::Kinematic {
                let mut pose = KinematicPose::new(scene_id(id), floor.shape.pose(floor.top));
                // Of two updates at one time the later wins, so it has to repeat the mark.
                pose.teleported = floor.teleported_at == Some(time);
                sent.kinematic_poses.push(pose);
            }
        }
        sent
    }

    /// The scene as a body meets it that does not collide with these floors.
    pub(super) fn without(&self, ids: &BTreeSet<FloorId>) -> Cow<'_, Self> {
        let mut scene = Cow::Borrowed(self);
        for id in ids {
            scene.to_mut().floors.remove(id);
        }
        scene
    }

    pub(super) fn end_step(&mut self, step: f64) {
        for floor in self.floors.values_mut() {
            floor.transit.take_if(|transit| {
                transit.seconds -= step;
                transit.repeated && transit.seconds <= 0.0
            });
        }
    }

    pub(super) fn vacate(&mut self, place: Bounds, suspect: Suspect) {
        if self.vacated.len() == REMEMBERED_PLACES {
            self.vacated.remove(0);
        }
        self.vacated.push((place, suspect));
    }

    fn add(&mut self, floor: &Floor) {
        let is_new_id = self.known_ids.insert(floor.id);
        let is_new_component = self.known_components.insert(floor.component);
        let suspect = match floor.shape {
            _ if !is_new_id => Some(Suspect::ReusedId),
            _ if !is_new_component => Some(Suspect::KnownComponent),
            FloorShape::Mesh => Some(Suspect::MeshFloor),
            FloorShape::Hull => Some(Suspect::HullFloor),
            FloorShape::Box => None,
        };
        self.floors_added += 1;
        let placed = Placed {
            stay: self.floors_added,
            top: floor.at.into(),
            suspect,
            transit: None,
            kind: floor.kind,
            shape: floor.shape,
            teleported_at: None,
        };
        self.floors.insert(floor.id, placed);
    }

    /// `due` is how many seconds of steps it takes to get safely past the update's `time`.
    fn shift(&mut self, moved: &Move, time: f64, frame: f64, due: f64) {
        let Some(floor) = self.floors.get_mut(&moved.id) else {
            return;
        };
        let from = floor.bounds();
        floor.top = moved.to.into();
        floor.suspect = floor.suspect.max(Some(Suspect::MovedFloor));
        let path = from.or(floor.bounds());

        let transit = floor.transit.get_or_insert_default();
        transit.repeated = false;
        if moved.teleported {
            floor.teleported_at = Some(time);
            transit.left.push(from);
            transit.seconds = transit.seconds.max(due + frame.min(LONGEST_TELEPORT_LAG));
        } else {
            // A solver that lags may take a short cut from anywhere that the floor has been.
            let earlier = transit.left.drain(..).chain(transit.swept);
            transit.swept = Some(earlier.fold(path, Bounds::or));
            transit.seconds = transit.seconds.max(due + frame);
        }
        self.vacate(from, Suspect::MovedFloor);
    }
}

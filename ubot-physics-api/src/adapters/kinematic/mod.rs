//! Turns scene updates, which come once per frame, into motion for each step.

mod path;

use std::collections::HashMap;

use glam::DVec3;

use crate::{Pose, SceneBodyKind, SceneId, SceneUpdate, StepInfo};
use path::{Clock, Path, rotation_between};

/// What one kinematic body does during one step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct KinematicMotion {
    /// The body.
    pub id: SceneId,
    /// Its pose at the step's start.
    pub start: Pose,
    /// Its pose at the step's end.
    pub end: Pose,
    /// The velocity of its origin that takes it from `start` to `end`, in m/s and world axes.
    pub linear_velocity: DVec3,
    /// The angular velocity that takes it from `start` to `end`, in rad/s and world axes.
    pub angular_velocity: DVec3,
    /// `start` does not follow on from the last step: the body is new or was teleported, or the
    /// clock jumped. Put it at `start` without sweeping, and wake what is at either place.
    pub jumped: bool,
    /// It moved in the last step and does not in this one. Clear its velocity in the engine.
    pub stopped: bool,
}

impl KinematicMotion {
    fn standing(id: SceneId, pose: Pose) -> Self {
        Self {
            id,
            start: pose,
            end: pose,
            linear_velocity: DVec3::ZERO,
            angular_velocity: DVec3::ZERO,
            jumped: true,
            stopped: false,
        }
    }

    /// Whether the body has a velocity in this step.
    #[inline]
    pub fn is_moving(&self) -> bool {
        self.linear_velocity != DVec3::ZERO || self.angular_velocity != DVec3::ZERO
    }

    /// Whether there is nothing to tell the engine: the body stands where it already stood.
    #[inline]
    pub fn is_idle(&self) -> bool {
        !(self.jumped || self.stopped || self.is_moving())
    }
}

/// Interpolates the poses and velocities of the kinematic bodies for each step, at any ratio of
/// frame to step (SCENE-5, SCENE-9).
///
/// A 1 kHz solver that applied a whole 30 Hz frame's motion in one step would have a wall at 1 m/s
/// throw a ball at 33 m/s. The tracker spreads the motion over the steps.
///
/// `T` is the backend's own data for each body, such as its engine's handle. Bodies are stored
/// densely, in an order that depends only on the calls made, and a step allocates nothing.
///
/// ```
/// use ubot_physics_api::*;
///
/// let wall = SceneId(7);
/// let mut tracker = KinematicTracker::new(0.001);
/// tracker.insert(wall, Pose::IDENTITY, 0.0, "the engine's handle");
///
/// // In `update_scene`, after the removals and additions:
/// let moved = KinematicPose::new(wall, Pose::from_position(DVec3::X / 30.0));
/// tracker.set_poses(&SceneUpdate::new(1.0 / 30.0).with_kinematic_poses([moved]));
///
/// // In `step`:
/// tracker.step(&StepInfo::new(0.001));
/// for (motion, _handle) in tracker.iter() {
///     assert!(motion.linear_velocity.abs_diff_eq(DVec3::X, 1e-9));
/// }
/// ```
///
/// | When | The body |
/// |---|---|
/// | steps run past the last update | stands still |
/// | an update follows such a gap | moves from where it stands, and arrives at the update's time |
/// | the steps have already reached that time | follows one frame behind, at most 0.1 s |
/// | an update's time repeats | takes the later pose; it jumps if that time has been stepped |
/// | the end time jumps | jumps to where it was one step before the end time |
/// | a later pose is not legal, or its id is unknown | ignores it (CALL-11) |
#[derive(Clone, Debug)]
pub struct KinematicTracker<T = ()> {
    clock: Clock,
    bodies: Vec<Tracked<T>>,
    slots: HashMap<SceneId, usize>,
    /// The slot of each pose of the last update. Hosts keep their order, so this saves the hashing.
    cached_slots: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Tracked<T> {
    motion: KinematicMotion,
    path: Path,
    /// Where the body was put since the last step.
    jump: Option<Pose>,
    payload: T,
}

impl<T> KinematicTracker<T> {
    /// A tracker with no bodies, for a solver with this step.
    pub fn new(step_seconds: f64) -> Self {
        Self {
            clock: Clock::new(step_seconds),
            bodies: Vec::new(),
            slots: HashMap::new(),
            cached_slots: Vec::new(),
        }
    }

    /// Follows a whole update: its removals, its kinematic bodies and their poses.
    ///
    /// A backend with its own data for each body calls [`remove`](Self::remove),
    /// [`insert`](Self::insert) and [`set_poses`](Self::set_poses) instead, in that order.
    pub fn apply(&mut self, update: &SceneUpdate)
    where
        T: Default,
    {
        for &id in &update.removed {
            self.remove(id);
        }
        for body in &update.added {
            if body.kind == SceneBodyKind::Kinematic && body.pose.validate().is_ok() {
                self.insert(body.id, body.pose, update.sim_time, T::default());
            }
        }
        self.set_poses(update);
    }

    /// Starts to follow a body that is at `pose` at `sim_time`, the time of the update that adds
    /// it. If the id was already followed, returns the data that it had.
    ///
    /// `pose` is taken as it is: skip a body that fails [`validate`](crate::SceneBody::validate).
    pub fn insert(&mut self, id: SceneId, pose: Pose, sim_time: f64, payload: T) -> Option<T> {
        let replaced = self.remove(id);
        // Finite, since a segment that starts at -∞ cannot be interpolated.
        let time = if sim_time.is_finite() {
            sim_time
        } else {
            f64::MIN
        };
        self.slots.insert(id, self.bodies.len());
        self.bodies.push(Tracked {
            motion: KinematicMotion::standing(id, pose),
            path: Path::standing(time, pose),
            jump: Some(pose),
            payload,
        });
        replaced
    }

    /// Stops following a body and returns its data, or `None` for any other id.
    pub fn remove(&mut self, id: SceneId) -> Option<T> {
        let slot = self.slots.remove(&id)?;
        let removed = self.bodies.swap_remove(slot);
        if let Some(moved) = self.bodies.get(slot) {
            self.slots.insert(moved.motion.id, slot);
        }
        Some(removed.payload)
    }

    /// Takes the update's kinematic poses, and nothing else of it.
    pub fn set_poses(&mut self, update: &SceneUpdate) {
        let time = update.sim_time;
        if !time.is_finite() {
            return;
        }
        self.cached_slots.resize(update.kinematic_poses.len(), 0);
        for (given, cached) in update.kinematic_poses.iter().zip(&mut self.cached_slots) {
            if self
                .bodies
                .get(*cached)
                .is_none_or(|body| body.motion.id != given.id)
            {
                let Some(&slot) = self.slots.get(&given.id) else {
                    continue;
                };
                *cached = slot;
            }
            if given.validate().is_err() {
                continue;
            }
            let body = &mut self.bodies[*cached];
            let current = body.jump.unwrap_or(body.motion.end);
            if given.teleported || !body.path.extend(time, given.pose, current, self.clock) {
                body.path = Path::standing(time, given.pose);
                body.jump = Some(given.pose);
            }
        }
    }

    /// Computes every body's motion in this step. Call it once per step, with bodies or without,
    /// and then read [`iter`](Self::iter).
    pub fn step(&mut self, step: &StepInfo) {
        let seconds = self.clock.step;
        let end_time = if step.end_time.is_finite() {
            step.end_time
        } else if self.clock.now.is_finite() {
            self.clock.now + seconds
        } else {
            return;
        };
        let clock = self.clock.at(end_time);
        let clock_jumped = end_time - self.clock.now > seconds + clock.tolerance;
        self.clock = clock;
        let per_second = seconds.recip();

        for body in &mut self.bodies {
            let motion = &mut body.motion;
            let jump = body.jump.take();
            let start = if clock_jumped {
                body.path.advance_to(end_time - seconds, clock.tolerance)
            } else {
                jump.unwrap_or(motion.end)
            };
            let end = body.path.advance_to(end_time, clock.tolerance);
            let was_moving = motion.is_moving();
            motion.jumped = jump.is_some() || (clock_jumped && start != motion.end);
            (motion.start, motion.end) = (start, end);
            motion.linear_velocity = (end.position - start.position) * per_second;
            motion.angular_velocity = rotation_between(start.rotation, end.rotation) * per_second;
            motion.stopped = was_moving && !motion.is_moving();
        }
    }

    /// Each body's motion in the last [`step`](Self::step), with its data.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&KinematicMotion, &T)> {
        self.bodies.iter().map(|body| (&body.motion, &body.payload))
    }

    /// [`iter`](Self::iter), with data that can be changed.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (&KinematicMotion, &mut T)> {
        self.bodies
            .iter_mut()
            .map(|body| (&body.motion, &mut body.payload))
    }

    /// One body's motion in the last step, with its data. A body not yet stepped stands where it
    /// was inserted.
    pub fn get(&self, id: SceneId) -> Option<(&KinematicMotion, &T)> {
        let body = &self.bodies[*self.slots.get(&id)?];
        Some((&body.motion, &body.payload))
    }

    /// [`get`](Self::get), with data that can be changed.
    pub fn get_mut(&mut self, id: SceneId) -> Option<(&KinematicMotion, &mut T)> {
        let body = &mut self.bodies[*self.slots.get(&id)?];
        Some((&body.motion, &mut body.payload))
    }

    /// The number of bodies.
    pub fn len(&self) -> usize {
        self.bodies.len()
    }

    /// Whether there is no body.
    pub fn is_empty(&self) -> bool {
        self.bodies.is_empty()
    }
}

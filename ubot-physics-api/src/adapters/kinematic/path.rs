//! The path of one kinematic body: the poses from the updates, and the interpolation between them.

use std::collections::VecDeque;

use glam::{DQuat, DVec3};

use crate::Pose;

/// The most poses kept for steps that have not yet run. A host needs two; the bound keeps updates
/// with no steps between them from using memory without end.
const MAX_WAYPOINTS: usize = 256;
/// The longest time, in seconds, over which a late pose is caught up with.
const MAX_CATCH_UP_SECONDS: f64 = 0.1;

/// How far the solver has stepped.
#[derive(Clone, Copy, Debug)]
pub(super) struct Clock {
    pub(super) step: f64,
    /// The last step's end time, or -∞ before the first.
    pub(super) now: f64,
    /// Times closer than this differ only by rounding.
    pub(super) tolerance: f64,
}

impl Clock {
    pub(super) fn new(step: f64) -> Self {
        Self {
            step,
            now: f64::NEG_INFINITY,
            tolerance: 1e-6 * step,
        }
    }

    pub(super) fn at(self, now: f64) -> Self {
        let tolerance = Self::new(self.step).tolerance + 8.0 * f64::EPSILON * now.abs();
        Self {
            now,
            tolerance,
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Waypoint {
    time: f64,
    pose: Pose,
}

/// Linear segments from `from`, through `between`, to `to`. The body stands still outside them.
#[derive(Clone, Debug)]
pub(super) struct Path {
    from: Waypoint,
    /// Empty, and so never allocated, unless updates run more than a frame ahead of the steps.
    between: VecDeque<Waypoint>,
    to: Waypoint,
    /// The time of the last update. `to.time` is later only while catching up.
    updated_at: f64,
}

impl Path {
    pub(super) fn standing(time: f64, pose: Pose) -> Self {
        let waypoint = Waypoint { time, pose };
        Self {
            from: waypoint,
            between: VecDeque::new(),
            to: waypoint,
            updated_at: time,
        }
    }

    /// Extends the path to `pose` at `time`, for a body that is now at `current`. Returns false, and
    /// changes nothing, if there is no time to get there.
    #[inline]
    pub(super) fn extend(&mut self, time: f64, pose: Pose, current: Pose, clock: Clock) -> bool {
        let pose = same_hemisphere(pose, self.to.pose.rotation);
        if time <= self.updated_at {
            return self.replace_end(pose, current, clock);
        }
        let mut arrival = time;
        if self.updated_at < clock.now - clock.tolerance {
            // Steps ran past the last update. What was not moved then has to be moved from now on.
            self.restart(current, clock);
            if time < clock.now + clock.step - clock.tolerance {
                // They ran past this one too. Follow a frame behind, not a whole frame in one step.
                arrival = time.max(clock.now + (time - self.updated_at).min(MAX_CATCH_UP_SECONDS));
            }
        } else if self.to.time <= clock.now + clock.step + clock.tolerance {
            // The next step ends after every waypoint so far, so only the last one matters.
            self.between.clear();
            self.from = self.to;
        } else if self.to.time > self.updated_at {
            self.restart(current, clock);
        } else if self.to.time > self.from.time {
            if self.between.len() == MAX_WAYPOINTS {
                self.between.pop_front();
            }
            self.between.push_back(self.to);
        }
        self.to = Waypoint {
            time: arrival,
            pose,
        };
        self.updated_at = time;
        true
    }

    /// A second update at the same time: the later one wins.
    fn replace_end(&mut self, pose: Pose, current: Pose, clock: Clock) -> bool {
        if pose == self.to.pose {
            return true;
        }
        if self.to.time <= self.from.time.max(clock.now + clock.tolerance) {
            return false;
        }
        if self.between.is_empty() && self.from.time < clock.now {
            self.restart(current, clock);
        }
        self.to.pose = pose;
        true
    }

    fn restart(&mut self, current: Pose, clock: Clock) {
        self.between.clear();
        self.from = Waypoint {
            time: clock.now,
            pose: current,
        };
    }

    /// The pose at `time`. Earlier waypoints are forgotten, so times must not decrease.
    #[inline]
    pub(super) fn advance_to(&mut self, time: f64, tolerance: f64) -> Pose {
        if time >= self.to.time - tolerance {
            return self.to.pose;
        }
        while let Some(&passed) = self.between.front().filter(|next| next.time <= time) {
            self.from = passed;
            self.between.pop_front();
        }
        let (from, next) = (&self.from, self.between.front().unwrap_or(&self.to));
        if time <= from.time + tolerance {
            return from.pose;
        }
        let fraction = (time - from.time) / (next.time - from.time);
        let (from, next) = (from.pose, next.pose);
        let position = from.position + (next.position - from.position) * fraction;
        if from.rotation == next.rotation {
            return Pose::new(position, from.rotation);
        }
        let turn =
            DQuat::from_scaled_axis(rotation_between(from.rotation, next.rotation) * fraction);
        Pose::new(position, turn * from.rotation)
    }
}

/// `q` and `-q` are the same rotation. Keeping one sign lets `==` see that a body has not turned.
#[inline]
fn same_hemisphere(pose: Pose, reference: DQuat) -> Pose {
    if pose.rotation.dot(reference) < 0.0 {
        return Pose::new(pose.position, -pose.rotation);
    }
    pose
}

/// The shortest rotation from one orientation to another, as axis times angle, in world axes.
#[inline]
pub(super) fn rotation_between(from: DQuat, to: DQuat) -> DVec3 {
    if from == to {
        return DVec3::ZERO;
    }
    let turn = to * from.conjugate();
    let sine = turn.xyz().length();
    if sine == 0.0 {
        return DVec3::ZERO;
    }
    // atan2 keeps its precision for the tiny turns of a short step, where acos loses it.
    turn.xyz() * (2.0 * sine.atan2(turn.w.abs()) / sine).copysign(turn.w)
}

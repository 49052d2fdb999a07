//! Being moved by other bodies: carried by the ground, and pushed by what comes.

use parry3d_f64::bounding_volume::BoundingVolume;
use ubot_physics_api::{DQuat, DVec3};

use super::Character;
use super::escape::Escape;
use super::ground::Ground;
use super::surroundings::{Motion, Role, Surroundings};
use super::tuning::{MAX_SLICES, TOUCH};

impl Character {
    /// The first half of a tick. All characters ride before any walks, so those that share a
    /// platform do not meet each other where they were a tick ago.
    pub(crate) fn ride(&mut self, seconds: f64, surroundings: &dyn Surroundings) {
        self.start_tick(surroundings);
        let start = self.pose.position;
        let platform = self
            .ground
            .and_then(|ground| surroundings.motion(ground.contact.body));
        let platform_turn = platform.map_or(0.0, |motion| motion.turn().dot(self.up));
        let turn = platform_turn + self.turn_rate * seconds;
        if let (Some(ground), Some(platform)) = (self.ground, platform) {
            self.drift =
                carry(start, &ground, &platform, self.up * platform_turn, 0.0, 1.0) / seconds;
        }

        // In slices so thin that nothing gets deep into the figure, pushing out is a sweep.
        let slices = self.slices(self.drift * seconds, turn, surroundings);
        let mut underfoot = self.ground;
        for slice in 0..slices {
            let [from, to] = [slice, slice + 1].map(|index| f64::from(index) / f64::from(slices));
            let carried = match (&mut underfoot, &platform) {
                (Some(ground), Some(platform)) => {
                    let yaw = self.up * (platform_turn * (to - from));
                    let carried = carry(self.pose.position, ground, platform, yaw, from, to);
                    *ground = ground.shifted(platform.travel(ground.contact.core_point, from, to));
                    carried
                }
                _ => self.drift * (seconds * (to - from)),
            };
            self.turn_by(self.up * (turn * (to - from)));
            self.pose.position += carried;
            let pushed = self.get_out(surroundings, to, false);
            underfoot = underfoot.map(|ground| ground.shifted(pushed));
            // What stops a drift uses it up, but a push alone leaves no speed behind.
            let away = pushed.normalize_or_zero();
            self.drift += away
                * (-self.drift.dot(away)).clamp(0.0, pushed.length() / (seconds * (to - from)));
        }
        self.ground = underfoot;
        self.carried_velocity = (self.pose.position - start) / seconds;
        self.angular_velocity = self.up * (turn / seconds);
    }

    /// Moves the character out of what it overlaps at `time`, and returns that move.
    pub(super) fn get_out(
        &mut self,
        surroundings: &dyn Surroundings,
        time: f64,
        of_characters: bool,
    ) -> DVec3 {
        let escape = Escape {
            feeler: self.walker(surroundings, time).feeler,
            up: self.up,
            ground: self.ground(),
            skin_to_characters: of_characters.then_some(self.settings.skin),
        };
        let way = escape.find(self.pose.position);
        self.pose.position += way.offset;
        self.report.squeezed = way.squeezed;
        way.offset
    }

    /// Leaves any overlap that the tick begins with, which is no motion, and finds the ground.
    fn start_tick(&mut self, surroundings: &dyn Surroundings) {
        let moved = self.get_out(surroundings, 0.0, false);
        if self.rise > 0.0 {
            return;
        }
        let (walker, position) = (self.walker(surroundings, 0.0), self.pose.position);
        self.ground = walker.ground_at(position, self.ground()).or_else(|| {
            // Halfway up a bevelled step there is no ground to find, yet the climb goes on.
            let last = self.ground?.shifted(moved);
            let pieces = walker.feeler.nearby(position, TOUCH);
            pieces
                .iter()
                .any(|piece| piece.body == last.contact.body)
                .then_some(last)
        });
    }

    fn turn_by(&mut self, turn: DVec3) {
        if turn != DVec3::ZERO {
            self.set_rotation((DQuat::from_scaled_axis(turn) * self.pose.rotation).normalize());
        }
    }

    /// How many slices keep every body's motion against the figure under a stride in each.
    fn slices(&self, carried: DVec3, turn: f64, surroundings: &dyn Surroundings) -> u32 {
        let (position, radius) = (self.pose.position, self.figure.outer_radius());
        let bounds = self.figure.bounds().translated(position);
        let reach = bounds
            .merged(&bounds.translated(carried))
            .loosened(radius * turn.abs().min(2.0));
        let mut travel = 0.0_f64;
        surroundings.for_each_body(&reach, &mut |role, motion| {
            if matches!(role, Role::Static | Role::Kinematic) {
                let relative = motion.travel(position, 0.0, 1.0) - carried;
                travel = travel.max(relative.length() + radius * motion.turn().length());
            }
        });
        let slices = ((travel + radius * turn.abs()) / self.stride())
            .ceil()
            .min(MAX_SLICES);
        (slices as u32).max(u32::from(carried != DVec3::ZERO))
    }
}

/// How far a rider's origin moves with its platform, while the rider turns by `yaw`.
///
/// The rider stays upright. The point of its core that is nearest to the platform goes with it, so
/// a platform that tilts keeps the same gap and the same spot underfoot.
fn carry(
    origin: DVec3,
    ground: &Ground,
    platform: &Motion,
    yaw: DVec3,
    from: f64,
    to: f64,
) -> DVec3 {
    let arm = origin - ground.contact.core_point;
    platform.travel(ground.contact.core_point, from, to)
        + (DQuat::from_scaled_axis(yaw) * arm - arm)
}

//! Being moved by other bodies: carried by a platform, and pushed by kinematic bodies.

use ubot_physics_api::{DQuat, DVec3};

use super::controller::Character;
use super::depenetration::Depenetration;
use super::ground::Ground;
use super::scene::{Motion, MotionType, Scene};
use super::tuning::{CONTACT_DISTANCE, MAX_CARRY_SUBSTEPS};

impl Character {
    /// The first half of a tick. All characters ride before any walks, so those that share a
    /// platform do not meet each other where they were a tick ago.
    pub(crate) fn ride(&mut self, seconds: f64, scene: &dyn Scene) {
        self.start_tick(scene);
        let start = self.pose.position;
        let platform = self
            .ground
            .and_then(|ground| scene.motion(ground.contact.body));
        let platform_turn = platform.map_or(0.0, |motion| motion.turn().dot(self.up));
        let turn = platform_turn + self.turn_rate * seconds;
        if let (Some(ground), Some(platform)) = (self.ground, platform) {
            self.inherited_velocity =
                carry(start, &ground, &platform, self.up * platform_turn, 0.0, 1.0) / seconds;
        }

        // The substeps are so short that nothing gets deep into the shape, so depenetration
        // acts as a sweep.
        let count = self.substep_count(self.inherited_velocity * seconds, turn, scene);
        let mut underfoot = self.ground;
        for substep in 0..count {
            let [from, to] =
                [substep, substep + 1].map(|index| f64::from(index) / f64::from(count));
            let carried = match (&mut underfoot, &platform) {
                (Some(ground), Some(platform)) => {
                    let yaw = self.up * (platform_turn * (to - from));
                    let carried = carry(self.pose.position, ground, platform, yaw, from, to);
                    *ground = ground.shifted(platform.travel(ground.contact.core_point, from, to));
                    carried
                }
                _ => self.inherited_velocity * (seconds * (to - from)),
            };
            self.turn_by(self.up * (turn * (to - from)));
            self.pose.position += carried;
            let pushed = self.depenetrate(scene, to, false);
            underfoot = underfoot.map(|ground| ground.shifted(pushed));
            // An obstacle takes away the inherited velocity into it, but a push adds none.
            let away = pushed.normalize_or_zero();
            self.inherited_velocity += away
                * (-self.inherited_velocity.dot(away))
                    .clamp(0.0, pushed.length() / (seconds * (to - from)));
        }
        self.ground = underfoot;
        self.carried_velocity = (self.pose.position - start) / seconds;
        self.angular_velocity = self.up * (turn / seconds);
    }

    /// Moves the character out of what it overlaps at `time`, and returns that move.
    pub(super) fn depenetrate(
        &mut self,
        scene: &dyn Scene,
        time: f64,
        of_characters: bool,
    ) -> DVec3 {
        let depenetration = Depenetration {
            query: self.mover(scene, time).query,
            up: self.up,
            ground: self.ground(),
            skin_to_characters: of_characters.then_some(self.settings.skin),
        };
        let way = depenetration.find(self.pose.position);
        self.pose.position += way.offset;
        self.report.squeezed = way.squeezed;
        way.offset
    }

    /// Resolves the initial overlap, which does not count as motion, and finds the ground.
    fn start_tick(&mut self, scene: &dyn Scene) {
        let moved = self.depenetrate(scene, 0.0, false);
        if self.vertical_speed > 0.0 {
            return;
        }
        let (mover, position) = (self.mover(scene, 0.0), self.pose.position);
        self.ground = mover.ground_at(position, self.ground()).or_else(|| {
            // Halfway up a bevelled step there is no ground to find, yet the climb goes on.
            let last = self.ground?.shifted(moved);
            let contacts = mover.query.contacts(position, CONTACT_DISTANCE);
            contacts
                .iter()
                .any(|contact| contact.body == last.contact.body)
                .then_some(last)
        });
    }

    fn turn_by(&mut self, turn: DVec3) {
        if turn != DVec3::ZERO {
            self.set_rotation((DQuat::from_scaled_axis(turn) * self.pose.rotation).normalize());
        }
    }

    /// Returns how many substeps keep each body's relative motion within the substep length.
    fn substep_count(&self, carried: DVec3, turn: f64, scene: &dyn Scene) -> u32 {
        let (position, radius) = (self.pose.position, self.shape.bounding_radius());
        let bounds = self.shape.aabb.translated(position);
        let reach = bounds.swept(carried).expanded(radius * turn.abs().min(2.0));
        let mut travel = 0.0_f64;
        scene.for_each_body(&reach, &mut |motion_type, motion| {
            if matches!(motion_type, MotionType::Static | MotionType::Kinematic) {
                let relative = motion.travel(position, 0.0, 1.0) - carried;
                travel = travel.max(relative.length() + radius * motion.turn().length());
            }
        });
        let count = ((travel + radius * turn.abs()) / self.substep_length())
            .ceil()
            .min(MAX_CARRY_SUBSTEPS);
        (count as u32).max(u32::from(carried != DVec3::ZERO))
    }
}

/// Returns the displacement of a rider's origin with its platform, while it turns by `yaw`.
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

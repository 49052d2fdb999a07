//! A character's own motion: walking, jumping, falling and flying.

use ubot_physics_api::DVec3;

use super::controller::Character;
use super::ground::Ground;
use super::mover::Mover;
use super::push::Push;
use super::query::CharacterContact;
use super::scene::Scene;
use super::tuning::{MAX_SPEED, MAX_WALK_SUBSTEPS};
use crate::movement::exact::slide;

/// The result of a character's own motion in one tick.
struct Moved {
    end: DVec3,
    velocity: DVec3,
    vertical_speed: f64,
    ground: Option<Ground>,
    walls: Vec<CharacterContact>,
}

impl Character {
    /// The second half of a tick, with all bodies at their end poses. Returns the pushes to apply.
    pub(crate) fn walk(&mut self, seconds: f64, scene: &dyn Scene) -> Vec<Push> {
        let shift = self.depenetrate(scene, 1.0, true);
        let jump = self.jump.take();
        let mover = self.mover(scene, 1.0);
        let start = self.pose.position;
        let mut desired = self.desired_velocity();
        if mover.gravity > 0.0 {
            desired = mover.horizontal(desired);
        }

        let moved = match (self.ground, jump) {
            (Some(_), Some(speed)) => mover.in_the_air(start, desired, speed, seconds),
            // Only a weightless character wants to go up, and rounding must not lift it off.
            (Some(ground), None) if desired.dot(self.up) <= 1e-9 => {
                mover.on_the_ground(start, ground.shifted(shift), desired, seconds)
            }
            (Some(_), None) => mover.in_the_air(start, desired, 0.0, seconds),
            (None, _) => mover.in_the_air(start, desired, self.vertical_speed, seconds),
        };
        let pushes = mover.pushes(
            moved.end,
            &moved.walls,
            desired,
            self.carried_velocity,
            seconds,
        );
        let mut walls = mover.walls_at(moved.end, moved.ground.as_ref());
        walls.extend(moved.walls);

        self.report.add_touches(moved.ground, &walls);
        self.pose.position = moved.end;
        self.linear_velocity = self.carried_velocity + moved.velocity;
        self.vertical_speed = moved.vertical_speed;
        self.ground = moved.ground;
        pushes
    }
}

impl Mover<'_> {
    fn on_the_ground(&self, start: DVec3, ground: Ground, desired: DVec3, seconds: f64) -> Moved {
        let motion = self.horizontal(desired) * seconds;
        let count = (motion.length() / self.substep_length)
            .ceil()
            .clamp(1.0, MAX_WALK_SUBSTEPS);
        let mut moved = Moved {
            end: start,
            velocity: DVec3::ZERO,
            vertical_speed: 0.0,
            ground: Some(ground),
            walls: Vec::new(),
        };
        for _ in 0..count as u32 {
            let substep = match &moved.ground {
                Some(ground) => self.ground_substep(moved.end, ground, motion / count),
                None => self.unsupported_substep(moved.end, motion / count),
            };
            moved.end = substep.end;
            moved.velocity += substep.walked / seconds;
            moved.ground = substep.ground;
            moved.walls.extend(substep.walls);
        }
        moved
    }

    /// Steering and falling are swept one after the other, so steering cannot climb a steep face.
    fn in_the_air(&self, start: DVec3, desired: DVec3, vertical_speed: f64, seconds: f64) -> Moved {
        // The mean speed over the tick makes a jump the same parabola at every rate.
        let mean_speed = (vertical_speed - 0.5 * self.gravity * seconds).max(-MAX_SPEED);
        let end_speed = (vertical_speed - self.gravity * seconds).max(-MAX_SPEED);
        let steered = if self.gravity > 0.0 {
            self.walk(start, self.up, desired * seconds)
        } else {
            self.float(start, desired * seconds)
        };
        let fallen = self.drop(steered.end, self.up * (mean_speed * seconds));
        let rising = mean_speed + desired.dot(self.up) > 1e-9;
        let ground = if rising {
            None
        } else {
            self.ground_at(fallen.end, None)
        };

        let falling = match ground {
            Some(_) => DVec3::ZERO,
            None => slide(self.up * end_speed, &fallen.planes),
        };
        Moved {
            end: fallen.end,
            velocity: (steered.end - start) / seconds + falling,
            // A ceiling ends a jump. A steep face only deflects a fall, which gathers speed along it.
            vertical_speed: if ground.is_some() || end_speed > 0.0 {
                falling.dot(self.up)
            } else {
                end_speed
            },
            ground,
            walls: [steered.walls, fallen.walls].concat(),
        }
    }

    /// Returns the contacts at `position` that are not walkable, except a step's edge underfoot.
    fn walls_at(&self, position: DVec3, ground: Option<&Ground>) -> Vec<CharacterContact> {
        let mut walls = self.query.touching(position, None);
        walls.retain(|wall| !self.is_walkable(wall.normal));
        if let (Some(ground), [_]) = (ground, &walls[..])
            && !self.is_walkable(ground.contact.normal)
        {
            walls.clear();
        }
        walls
    }
}

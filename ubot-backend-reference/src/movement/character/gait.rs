//! A character's own motion: walking, jumping, falling and flying.

use ubot_physics_api::DVec3;

use super::Character;
use super::feeler::Nearby;
use super::ground::Ground;
use super::push::Push;
use super::surroundings::Surroundings;
use super::tuning::{MAX_SPEED, MAX_STRIDES};
use super::walker::Walker;
use crate::movement::slide;

/// Where a character's own motion led in one tick.
struct Moved {
    end: DVec3,
    velocity: DVec3,
    rise: f64,
    ground: Option<Ground>,
    walls: Vec<Nearby>,
}

impl Character {
    /// The second half of a tick, among bodies that are where the tick leaves them.
    pub(crate) fn walk(&mut self, seconds: f64, surroundings: &dyn Surroundings) -> Vec<Push> {
        let shift = self.get_out(surroundings, 1.0, true);
        let jump = self.jump.take();
        let walker = self.walker(surroundings, 1.0);
        let start = self.pose.position;
        let mut wanted = self.wanted_velocity();
        if walker.gravity > 0.0 {
            wanted = walker.level(wanted);
        }

        let moved = match (self.ground, jump) {
            (Some(_), Some(speed)) => walker.in_the_air(start, wanted, speed, seconds),
            // Only a weightless character wants to go up, and rounding must not lift it off.
            (Some(ground), None) if wanted.dot(self.up) <= 1e-9 => {
                walker.on_the_ground(start, ground.shifted(shift), wanted, seconds)
            }
            (Some(_), None) => walker.in_the_air(start, wanted, 0.0, seconds),
            (None, _) => walker.in_the_air(start, wanted, self.rise, seconds),
        };
        let pushes = walker.pushes(
            moved.end,
            &moved.walls,
            (wanted, self.carried_velocity),
            seconds,
        );
        let mut walls = walker.walls_at(moved.end, moved.ground.as_ref());
        walls.extend(moved.walls);

        self.report.add_touches(moved.ground, &walls);
        self.pose.position = moved.end;
        self.linear_velocity = self.carried_velocity + moved.velocity;
        self.rise = moved.rise;
        self.ground = moved.ground;
        pushes
    }
}

impl Walker<'_> {
    fn on_the_ground(&self, start: DVec3, ground: Ground, wanted: DVec3, seconds: f64) -> Moved {
        let motion = self.level(wanted) * seconds;
        let strides = (motion.length() / self.stride)
            .ceil()
            .clamp(1.0, MAX_STRIDES);
        let mut moved = Moved {
            end: start,
            velocity: DVec3::ZERO,
            rise: 0.0,
            ground: Some(ground),
            walls: Vec::new(),
        };
        for _ in 0..strides as u32 {
            let stride = match &moved.ground {
                Some(ground) => self.stride(moved.end, ground, motion / strides),
                None => self.stride_over_nothing(moved.end, motion / strides),
            };
            moved.end = stride.end;
            moved.velocity += stride.walked / seconds;
            moved.ground = stride.ground;
            moved.walls.extend(stride.walls);
        }
        moved
    }

    /// Steering and falling are swept one after the other, so steering cannot climb a steep face.
    fn in_the_air(&self, start: DVec3, wanted: DVec3, rise: f64, seconds: f64) -> Moved {
        // The mean speed over the tick makes a jump the same parabola at every rate.
        let mean_rise = (rise - 0.5 * self.gravity * seconds).max(-MAX_SPEED);
        let end_rise = (rise - self.gravity * seconds).max(-MAX_SPEED);
        let steered = if self.gravity > 0.0 {
            self.walk(start, self.up, wanted * seconds)
        } else {
            self.float(start, wanted * seconds)
        };
        let fallen = self.drop(steered.end, self.up * (mean_rise * seconds));
        let rising = mean_rise + wanted.dot(self.up) > 1e-9;
        let ground = if rising {
            None
        } else {
            self.ground_at(fallen.end, None)
        };

        let falling = match ground {
            Some(_) => DVec3::ZERO,
            None => slide(self.up * end_rise, &fallen.steering),
        };
        Moved {
            end: fallen.end,
            velocity: (steered.end - start) / seconds + falling,
            // A ceiling ends a jump. A steep face only turns a fall, which gathers speed along it.
            rise: if ground.is_some() || end_rise > 0.0 {
                falling.dot(self.up)
            } else {
                end_rise
            },
            ground,
            walls: [steered.walls, fallen.walls].concat(),
        }
    }

    /// All that is touched at `position` and is not walkable, but for the edge of a step underfoot.
    fn walls_at(&self, position: DVec3, ground: Option<&Ground>) -> Vec<Nearby> {
        let mut walls = self.feeler.touching(position, None);
        walls.retain(|wall| !self.is_walkable(wall.normal));
        if let (Some(ground), [_]) = (ground, &walls[..])
            && !self.is_walkable(ground.contact.normal)
        {
            walls.clear();
        }
        walls
    }
}

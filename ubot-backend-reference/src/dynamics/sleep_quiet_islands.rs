//! Stage 7: bodies that have come to rest together stop being simulated.
//!
//! Here an island is all the bodies whose rooms overlap, touching or not. So an awake body never
//! meets a sleeping one: to come near it, it needs a new room, and finding that pair wakes it.

use super::{Activity, Body, Key, Physics, World, partition::Partition};
use crate::tuning::{QUIET_SPEED, QUIET_TIME, SLEEP_INTERVAL};

#[derive(Debug, Default)]
pub(super) struct Sleep {
    /// Seconds since quiet islands were last looked for.
    waited: f64,
    partition: Partition,
    /// By the least body of an island: whether all of the island is quiet.
    is_quiet: Vec<bool>,
    /// Buffers for waking.
    pub(super) found: Vec<u32>,
    pub(super) in_region: Vec<u32>,
}

impl World {
    pub(super) fn sleep_quiet_islands(&mut self) {
        let (sleep, layers) = (&mut self.sleep, &mut self.layers);
        sleep.waited += self.physics.tick;
        if !self.physics.options.sleeping || sleep.waited < SLEEP_INTERVAL {
            return;
        }
        sleep.waited = 0.0;
        if (self.awake.iter()).all(|&index| layers.bodies[index].quiet < QUIET_TIME) {
            return;
        }

        sleep.partition.reset(&self.awake);
        for &index in &self.awake {
            let room = *layers.bodies.rooms.get(index);
            for neighbour in &self.links[index as usize].neighbours {
                match neighbour.key {
                    key if !layers.room(key).overlaps(&room) => {}
                    Key::Body(other) => sleep.partition.join(index, other),
                    Key::Kinematic(other) if layers.kinematics[other].travel > 0.0 => {
                        layers.bodies[index].quiet = 0.0;
                    }
                    _ => {}
                }
            }
        }
        sleep.is_quiet.clear();
        sleep.is_quiet.resize(self.links.len(), true);
        for &index in &self.awake {
            let is_quiet = layers.bodies[index].quiet >= QUIET_TIME;
            sleep.is_quiet[sleep.partition.root(index) as usize] &= is_quiet;
        }
        self.awake.retain(|&index| {
            let sleeps = sleep.is_quiet[sleep.partition.root(index) as usize];
            if sleeps {
                let body = &mut layers.bodies[index];
                body.stop();
                body.activity = Activity::Asleep;
            }
            !sleeps
        });
    }
}

impl Body {
    /// A body that is being moved out of an overlap has no velocity, but is not quiet.
    #[inline]
    pub(super) fn count_quiet_time(&mut self, physics: &Physics) {
        if self.moved > QUIET_SPEED * physics.tick {
            self.quiet = 0.0;
            return;
        }
        // Only a body that is held up can stay slow under gravity. Without gravity, slow may mean
        // drifting, and nothing sleeps in mid-air (PHYS-1).
        let gain = physics.gravity.length_squared() * QUIET_TIME * QUIET_TIME;
        let limit = if gain > 100.0 * QUIET_SPEED * QUIET_SPEED {
            QUIET_SPEED
        } else {
            0.0
        };
        let is_quiet = self.velocity.length() + self.spin.length() * self.course.reach <= limit
            && (limit > 0.0 || gain == 0.0)
            && self.load().is_none();
        self.quiet = if is_quiet {
            self.quiet + physics.tick
        } else {
            0.0
        };
    }
}

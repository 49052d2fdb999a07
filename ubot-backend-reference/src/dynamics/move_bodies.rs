//! Stage 5: every awake body moves, as the contact solver found or in free flight.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use ubot_physics_api::{DQuat, DVec3};

use super::{Body, Physics, World, rotation::tumble, solve_islands::FREE, solver::Member};
use crate::tuning::MAX_SPEED;

/// Bodies whose free turns are worked out together.
const TILE: usize = 8;

impl World {
    pub(super) fn move_bodies(&mut self) {
        let (islands, physics) = (&self.islands, &self.physics);
        let (any_wild, stray) = (AtomicBool::new(false), AtomicU64::new(0));
        let slots = &mut self.layers.bodies.slots;
        self.workers
            .for_each_chunk(&self.awake, slots, 0, &|chunk, slots, first| {
                let (mut is_wild, mut furthest) = (false, 0.0_f64);
                for tile in chunk.chunks(TILE) {
                    let free = |&index: &u32| {
                        slots[index as usize - first]
                            .as_ref()
                            .filter(|_| islands.places[index as usize] == FREE)
                    };
                    let turns = tumble_all(tile.iter().map(free), physics.tick);
                    for (&index, turn) in tile.iter().zip(turns) {
                        let Some(body) = &mut slots[index as usize - first] else {
                            continue;
                        };
                        match islands.places[index as usize] {
                            FREE => body.fly(physics.gravity, physics.tick, turn),
                            place => {
                                body.follow(&islands.members[place as usize]);
                                furthest = furthest.max(body.moved);
                            }
                        }
                        body.count_quiet_time(physics);
                        is_wild |= body.is_wild(physics);
                    }
                }
                any_wild.fetch_or(is_wild, Relaxed);
                // The bits of positive numbers sort as the numbers do.
                stray.fetch_max(furthest.to_bits(), Relaxed);
            });
        self.layers.stray = f64::from_bits(stray.into_inner());
        if any_wild.into_inner() {
            self.quarantine_wild_bodies();
        }
    }

    pub(super) fn quarantine_wild_bodies(&mut self) {
        (self.awake.clone().into_iter()).for_each(|index| self.quarantine_if_wild(index));
        self.awake.sort_unstable();
    }
}

/// The free turn of each body that is given. One body's is a long chain of products, each waiting
/// for the last. In a short loop over several, the processor works on them side by side.
#[inline]
fn tumble_all<'a>(
    bodies: impl Iterator<Item = Option<&'a Body>>,
    seconds: f64,
) -> [(DQuat, DVec3); TILE] {
    let mut turns = [(DQuat::IDENTITY, DVec3::ZERO); TILE];
    for (turn, body) in turns.iter_mut().zip(bodies) {
        if let Some(body) = body {
            *turn = tumble(
                body.momentum(body.half_kick(seconds)),
                body.mass.inverse_moments,
                seconds,
            );
        }
    }
    turns
}

impl Body {
    #[inline]
    fn follow(&mut self, member: &Member) {
        (self.velocity, self.spin) = member.velocity.halves();
        let (shift, angle) = member.displacement.halves();
        let energy = self.spin_energy();
        self.displace(shift, angle);
        // The solver found the spin for the body as it stood. Turned, it must not be worth more.
        if energy < self.spin_energy() {
            self.spin *= (energy / self.spin_energy()).sqrt();
        }
    }

    /// Whether its motion is not finite, or about to be too fast for the contact solver.
    #[inline]
    pub(super) fn is_wild(&self, physics: &Physics) -> bool {
        let mut size = self.velocity.length_squared() + self.spin.length_squared();
        if let Some(load) = self.load() {
            let spin = load.torque * self.mass.inverse_moments.max_element();
            let rates = (load.force * self.mass.inverse).length_squared() + spin.length_squared();
            size += rates * physics.tick * physics.tick;
        }
        size.is_nan() || size > MAX_SPEED * MAX_SPEED
    }
}

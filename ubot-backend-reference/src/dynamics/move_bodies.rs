//! Stage 5: every awake body moves, as the contact solver found or in free flight.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::{Body, Physics, World, solve_islands::FREE, solver::Member};
use crate::tuning::MAX_SPEED;

impl World {
    pub(super) fn move_bodies(&mut self) {
        let (islands, physics, any_wild) = (&self.islands, &self.physics, AtomicBool::new(false));
        let stray = AtomicU64::new(0);
        self.workers
            .for_each(&self.awake, &mut self.layers.bodies.slots, |index, slot| {
                let Some(body) = slot else { return };
                let odometer = body.course.odometer;
                match islands.places[index as usize] {
                    FREE => body.fly(physics.gravity, physics.tick),
                    place => {
                        body.follow(&islands.members[place as usize]);
                        // The bits of positive numbers sort as the numbers do.
                        let moved = (body.course.odometer - odometer).to_bits();
                        if moved > stray.load(Relaxed) {
                            stray.fetch_max(moved, Relaxed);
                        }
                    }
                }
                body.count_quiet_time(body.course.odometer - odometer, physics);
                if body.is_wild(physics) {
                    any_wild.store(true, Relaxed);
                }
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

//! Bounces, by Poisson's law of restitution, and the time of impact.
//!
//! ```text
//! compression   a kick of no duration stops every approach, with the impulses λ_c
//! expansion     the same contact law again, with λ·n ≥ e λ_c·n at the points that were struck
//! ```
//!
//! Unlike Newton's law, this always has a solution, and gains no energy where contacts are coupled.

use super::{
    Member,
    system::{System, TOUCHING},
    warm_start,
};
use crate::tuning::MAX_SUBSTEP_ANGLE;

/// The error that is allowed besides the solver's relative one, in m/s.
const TOLERANCE: f64 = 1e-9;

/// Applies the expansion phase. `system` must hold the compression phase and the velocities before it.
pub(super) fn bounce(system: &mut System, members: &mut [Member], horizon: f64) {
    let System {
        problem,
        points,
        velocities,
        ..
    } = system;
    let mut bounces = false;
    for (point, &velocity) in points.iter().zip(&*velocities) {
        let mut law = *problem.law(point.constraint);
        law.impulse = law.normal * law.normal_impulse() * point.restitution;
        if point.is_struck(velocity, horizon) {
            law.min_impulse = law.normal_impulse();
        }
        bounces |= law.min_impulse > 0.0;
        problem.set_law(point.constraint, law, point.velocity(members));
    }
    if !bounces {
        return;
    }
    problem.clear_impulses();
    problem.solve(TOLERANCE);
    for member in members.iter_mut().filter(|member| member.dof.is_some()) {
        let [linear, angular] = member.part_of(problem.solution());
        member.body.add_velocities(linear, angular);
    }
    warm_start::add_to_totals(system, members, 1.0);
}

/// The time until the first impact, if that comes within `seconds`. A slow arrival counts too if
/// the body rotates until then, since a speculative impulse would have the wrong lever arm.
pub(super) fn time_of_impact(system: &System, members: &[Member], seconds: f64) -> Option<f64> {
    let times = system
        .points
        .iter()
        .zip(&system.velocities)
        .filter_map(|(point, velocity)| {
            let (speed, acceleration) = (-velocity.dot(point.normal), point.closing_acceleration);
            // The root of v t + a t² / 2 = distance.
            let distance = point.gap - 0.5 * TOUCHING * point.slop;
            let root = (speed * speed + 2.0 * acceleration * distance).sqrt();
            let time = 2.0 * distance / (speed + root);
            let rotates = speed > 0.0
                && time * members[point.member].body.turn_rate() > 0.05 * MAX_SUBSTEP_ANGLE;
            (!point.touches(*velocity, 0.0) && (root > point.impact_speed || rotates))
                .then_some(time)
        });
    times
        .filter(|&time| 0.0 < time && time < seconds)
        .reduce(f64::min)
}

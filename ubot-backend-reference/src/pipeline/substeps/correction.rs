//! The split impulse: the least displacement that removes penetration. It never becomes velocity
//! (PHYS-5).
//!
//! ```text
//! minimise ½ Δxᵀ M Δx   subject to   n·J Δx ≥ -C - slop   at every point with the gap C
//! ```
//!
//! A body that is clamped between scene bodies has no way out. The multipliers are bounded, so
//! there is still a solution, and the points that reach the bound are *jammed*: friction holds
//! them as if they were pressed together.

use super::{Member, system::System};
use crate::{
    solver::scalar::Contact,
    tuning::{MAX_SUBSTEP_ANGLE, SEPARATION_SPEED},
};

/// The fraction of the slop that is left, so that rounding does not call for a correction again.
const KEPT: f64 = 0.75;
/// The bound on a multiplier, in units of the one that would move the whole island. It makes a
/// wedge of under about 15° a jam.
const JAM: f64 = 30.0;

/// Sets each member's correction for a substep of `seconds`.
pub(super) fn correct_positions(system: &mut System, members: &mut [Member], seconds: f64) {
    let System {
        problem, points, ..
    } = system;
    if points.iter().all(|point| point.gap >= -point.slop) {
        return;
    }
    let furthest = f64::from(SEPARATION_SPEED) * seconds;
    let needed = |gap: f64, slop: f64| (-gap - KEPT * slop).min(furthest);
    let (mut deepest, mut least_slop) = (0.0_f64, f64::INFINITY);
    for point in points.iter() {
        deepest = deepest.max(needed(point.gap, point.slop));
        least_slop = least_slop.min(point.slop);
    }
    let mass: f64 = members
        .iter()
        .map(|member| member.body.mass.inverse.recip())
        .sum();
    let (limit, tolerance) = (JAM * mass * deepest, 0.01 * least_slop.min(deepest));
    for point in points.iter() {
        let mut law = Contact::new(point.normal, 0.0);
        law.max_impulse = limit;
        problem.set_law(
            point.constraint,
            law,
            -point.normal * needed(point.gap, point.slop),
        );
    }
    problem.clear_impulses();
    problem.solve(tolerance);

    let is_at_limit = |law: &Contact| law.normal_impulse() > 0.999 * limit;
    if points
        .iter()
        .any(|point| is_at_limit(problem.law(point.constraint)))
    {
        // Without friction, the body would be squeezed out sideways.
        for point in points.iter_mut() {
            let law = problem.law(point.constraint);
            (law.friction, point.jam) = (point.friction, law.normal_impulse() / limit);
        }
        problem.solve(tolerance);
    }

    // The gaps are linear in Δx only while it is small.
    let mut scale = 1.0_f64;
    for member in members.iter() {
        let [shift, angle] = member.part_of(problem.solution());
        scale = scale
            .min(4.0 * furthest / shift.length())
            .min(MAX_SUBSTEP_ANGLE / angle.length());
    }
    for member in members {
        member.correction = member.part_of(problem.solution()).map(|part| part * scale);
    }
    for point in points {
        let bias = -needed(point.gap, point.slop);
        let opened = scale * (problem.velocity(point.constraint).dot(point.normal) - bias);
        point.gap += opened;
    }
}

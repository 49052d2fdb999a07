//! The split impulse: the least displacement that removes penetration and the errors of joints.
//! It never becomes velocity
//! (PHYS-5).
//!
//! ```text
//! minimise ½ Δxᵀ M Δx   subject to   n·J Δx ≥ -C - slop   at every point with the gap C
//! ```
//!
//! A body that is clamped between scene bodies has no way out. The multipliers are bounded, so
//! there is still a solution, and the points that reach the bound are *jammed*: friction holds
//! them as if they were pressed together.

use super::{
    member::Member,
    point::Point,
    row::{Phase, Row},
    system::System,
};
use crate::{
    solver::scalar::Contact,
    tuning::{MAX_SUBSTEP_ANGLE, SEPARATION_SPEED},
};

/// The fraction of the slop that is left, so that rounding does not call for a correction again.
const KEPT: f64 = 0.75;
/// Stands in for the slop where there are only joints, in metres or radians.
const JOINT_SLOP: f64 = 1e-5;
/// The bound on a multiplier, in units of the one that would move the whole island. It makes a
/// wedge of under about 15° a jam.
const JAM: f64 = 30.0;

/// Sets each member's correction for a substep of `seconds`.
pub(super) fn correct_positions(system: &mut System, members: &mut [Member], seconds: f64) {
    let System { points, rows, .. } = &*system;
    let is_jointed_apart = rows.iter().any(Row::is_violated);
    if !is_jointed_apart && points.iter().all(|point| point.gap >= -point.slop) {
        return;
    }
    let furthest = f64::from(SEPARATION_SPEED) * seconds;
    let needed = |point: &Point| (-point.gap - KEPT * point.slop).min(furthest);
    let deepest = if is_jointed_apart {
        furthest
    } else {
        points.iter().map(needed).fold(0.0, f64::max)
    };
    let least_slop = points
        .iter()
        .map(|point| point.slop)
        .fold(JOINT_SLOP, f64::min);
    let mass: f64 = members
        .iter()
        .map(|member| member.body.mass.kilograms)
        .sum();
    let (limit, tolerance) = (JAM * mass * deepest, 0.01 * least_slop.min(deepest));
    for point in &mut system.points {
        (point.law, point.bias) = (
            Contact::new(point.normal, 0.0),
            -point.normal * needed(point),
        );
        point.law.max_impulse = limit;
    }
    let phase = Phase::Correction(furthest);
    system.problem.clear_impulses();
    system.solve(members, phase, tolerance);

    if system
        .points
        .iter()
        .any(|point| point.law.normal_impulse() > 0.999 * limit)
    {
        // Without friction, the body would be squeezed out sideways.
        for point in &mut system.points {
            (point.law.friction, point.jam) = (point.friction, point.law.normal_impulse() / limit);
        }
        system.solve(members, phase, tolerance);
    }

    // The constraints are linear in Δx only while it is small.
    let mut scale = 1.0_f64;
    for Member {
        change: [shift, angle],
        ..
    } in members.iter()
    {
        scale = scale
            .min(4.0 * furthest / shift.length())
            .min(MAX_SUBSTEP_ANGLE / angle.length());
    }
    for member in members {
        member.correction = member.change.map(|part| part * scale);
        if let Some(articulation) = &mut member.cache.articulation {
            articulation
                .joints
                .iter_mut()
                .for_each(|joint| joint.correction = joint.change * scale);
        }
    }
    let System {
        problem,
        points,
        rows,
        ..
    } = system;
    for point in points {
        point.gap += scale * problem.change(point.constraint).dot(point.normal);
    }
    for row in rows.iter_mut().filter(|row| row.has_position()) {
        row.error += scale * problem.change(row.constraint);
    }
}

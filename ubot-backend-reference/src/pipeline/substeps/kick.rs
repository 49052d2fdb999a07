//! The velocity solves of one substep h of RATTLE: a kick, a drift and a kick.
//!
//! ```text
//! opening kick   M (v½ - v) = h/2 f + Jᵀ λ     C + h n·J v½ + h²/2 n·J̇ v ≥ 0, for a gap C
//! drift          x' = x + h v½
//! closing kick   M (v' - v½) = h/2 f + J'ᵀ λ'  n·J' v' ≥ 0 at the points that touch at x'
//! ```
//!
//! It is of second order, and exact for constant accelerations. Impacts come between substeps.

use ubot_physics_api::DVec3;

use super::{
    member::{Member, Role},
    point::Point,
    row::Phase,
    system::System,
    warm_start::{self, WarmStart},
};
use crate::{
    solver::scalar::Contact,
    state::Params,
    tuning::{ACCELERATION_TOLERANCE, FEW_BODIES, MAX_CRUSH},
};

/// The method is symmetric, so that the energy does not drift, if the closing kick has the Coriolis
/// forces of its own result. It extrapolates that from the opening kick. Past this rotation of a link
/// in a substep, in radians, it is then solved again.
const CORIOLIS_ANGLE: f64 = 0.01;

/// The same for the gyroscopic torque on a free body.
const GYROSCOPIC_ANGLE: f64 = 0.015;

/// Solves the opening kick of a substep of `seconds`. It changes no member's motion.
pub(super) fn solve_opening(
    system: &mut System,
    members: &mut [Member],
    params: &Params,
    seconds: f64,
) {
    members
        .iter_mut()
        .for_each(|member| member.kick = 0.5 * seconds);
    let per_second = seconds.recip();
    let closable = |point: &Point| {
        Some(point.normal * (point.gap.max(0.0) * per_second) + 0.5 * seconds * point.curvature)
    };
    solve(system, members, params, Phase::Opening(seconds), closable);
}

/// Applies the closing kick of a substep of `seconds`. A point that has only just arrived takes no
/// part: it carried nothing during the substep.
pub(super) fn close(system: &mut System, members: &mut [Member], params: &Params, seconds: f64) {
    let held =
        |point: &Point| (point.touches(0.0) && !point.has_arrived(0.0)).then_some(DVec3::ZERO);
    solve(system, members, params, Phase::Closing(seconds), held);
    let turns = |Member { body, kick, .. }: &Member| {
        let exceeds =
            |angle: f64| (2.0 * kick * body.angular_velocity).length_squared() > angle * angle;
        match body.link {
            Some(_) => exceeds(CORIOLIS_ANGLE),
            None => {
                exceeds(GYROSCOPIC_ANGLE) && !body.is_isotropic() && members.len() <= FEW_BODIES
            }
        }
    };
    if members.iter().any(turns) {
        system
            .dofs
            .set_impulses(members, params.gravity, true, &mut system.problem);
        system.solve_again(members, tolerance(params));
    }
    apply(system, members, params);
    system.update_velocities(members);
}

/// The compression phase of an impact: a kick of no duration, which stops every approach. A point
/// that would bounce within `horizon` seconds counts as touching.
pub(super) fn compress(system: &mut System, members: &mut [Member], params: &Params, horizon: f64) {
    solve(system, members, params, Phase::Impact, |point| {
        point.touches(horizon).then_some(DVec3::ZERO)
    });
    apply(system, members, params);
}

/// Adds the last solve's result to the velocities.
pub(super) fn apply(system: &System, members: &mut [Member], params: &Params) {
    warm_start::add_to_totals(system, members, 1.0);
    for member in members {
        if member.role == Role::Unconstrained && member.kick > 0.0 {
            let [linear, angular] = member.external_impulse(params.gravity, false);
            member.change = [
                linear * member.body.mass.inverse,
                member.body.inverse_inertia() * angular,
            ];
        }
        if member.change != [DVec3::ZERO; 2] {
            member
                .body
                .add_velocities(member.change[0], member.change[1]);
        }
        if let Some(articulation) = &mut member.cache.articulation {
            articulation
                .joints
                .iter_mut()
                .for_each(|joint| joint.velocity += joint.change);
        }
        member.kick = 0.0;
    }
}

/// The error that a kick may leave, in m/s.
pub(super) fn tolerance(params: &Params) -> f64 {
    ACCELERATION_TOLERANCE * params.scalar_substep
}

/// `allowance` returns what to add to a point's velocity, or `None` to leave the point out.
fn solve(
    system: &mut System,
    members: &mut [Member],
    params: &Params,
    phase: Phase,
    allowance: impl Fn(&Point) -> Option<DVec3>,
) {
    if !system.points.is_empty() {
        set_contact_laws(system, members, params, phase.kick(), allowance);
    }
    let is_closing = matches!(phase, Phase::Closing(_));
    system
        .dofs
        .set_impulses(members, params.gravity, is_closing, &mut system.problem);
    system.solve(members, phase, tolerance(params));
}

/// For a kick of `seconds`.
fn set_contact_laws(
    system: &mut System,
    members: &[Member],
    params: &Params,
    seconds: f64,
    allowance: impl Fn(&Point) -> Option<DVec3>,
) {
    // Standing still satisfies every point, unless one must be pushed apart. Then a body may be crushed.
    let may_crush = system.points.iter().any(|point| {
        let must_part = |bias: DVec3| bias.dot(point.normal) < -tolerance(params);
        point.scene_velocity.is_some() || allowance(point).is_some_and(must_part)
    });
    let plausible = plausible_impulse(system, members, params.gravity, seconds);
    for points in system.points.chunk_by_mut(Point::shares_manifold) {
        let warm_start = WarmStart::new(members, &points[0], seconds / params.substep);
        for point in points {
            let (mut law, allowance) =
                (Contact::new(point.normal, point.friction), allowance(point));
            if allowance.is_some() {
                law.impulse = warm_start.of(point).clamp_length_max(plausible);
                law.preload = point.jam * plausible;
                law.max_impulse = if may_crush { plausible } else { f64::INFINITY };
            } else {
                law.max_impulse = 0.0;
            }
            (point.law, point.bias) = (law, point.velocity + allowance.unwrap_or_default());
        }
    }
}

/// A generous multiple of all the momentum that a kick of `seconds` can change.
fn plausible_impulse(system: &System, members: &[Member], gravity: DVec3, seconds: f64) -> f64 {
    let speeds = system
        .points
        .iter()
        .map(|point| point.velocity.length_squared());
    let (speed, mut sum) = (speeds.fold(0.0, f64::max).sqrt(), 0.0);
    for member @ Member { body, cache, .. } in members {
        let [force, torque] = member.external_wrench(gravity);
        let mut force = force.length();
        if torque != DVec3::ZERO || cache.articulation.is_some() {
            // The efforts count as forces at the body's own size, or at 1 m for a slide.
            let efforts = cache
                .articulation
                .as_ref()
                .map_or(0.0, |model| model.sum_of_efforts());
            force += torque.length() / body.length() + efforts / body.length().min(1.0);
        }
        sum += speed * body.mass.kilograms + force * seconds;
    }
    MAX_CRUSH * sum
}

//! One substep h of RATTLE: a kick, a drift and a kick, with the contact law of `solver::scalar`.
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
    Member,
    system::{Point, System},
    warm_start,
};
use crate::{
    solver::scalar::Contact,
    state::Params,
    tuning::{ACCELERATION_TOLERANCE, MAX_CRUSH, MAX_SUBSTEP_ANGLE},
};

/// Under this speed, in m/s, and acceleration, in m/s², a body is in equilibrium.
const REST_SPEED: f64 = 1e-6;
const REST_ACCELERATION: f64 = 1e-4;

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
    let closable = |point: &Point, _| {
        Some(point.normal * (point.gap.max(0.0) / seconds) + 0.5 * seconds * point.curvature)
    };
    solve(system, members, params, 0.5 * seconds, closable);
}

/// Applies the closing kick of a substep of `seconds`. A point that has only just arrived takes no
/// part: it carried nothing during the substep.
pub(super) fn close(system: &mut System, members: &mut [Member], params: &Params, seconds: f64) {
    let held = |point: &Point, velocity| {
        (point.touches(velocity, 0.0) && !point.has_arrived(velocity, 0.0)).then_some(DVec3::ZERO)
    };
    solve(system, members, params, 0.5 * seconds, held);
    apply(system, members, params);
    system.update_velocities(members);
}

/// The compression phase of an impact: a kick of no duration, which stops every approach. A point
/// that would bounce within `horizon` seconds counts as touching.
pub(super) fn compress(system: &mut System, members: &mut [Member], params: &Params, horizon: f64) {
    let touching =
        |point: &Point, velocity| point.touches(velocity, horizon).then_some(DVec3::ZERO);
    solve(system, members, params, 0.0, touching);
    apply(system, members, params);
}

fn apply(system: &mut System, members: &mut [Member], params: &Params) {
    warm_start::add_to_totals(system, members, 1.0);
    for member in members {
        if member.dof.is_some() {
            let [linear, angular] = member.part_of(system.problem.solution());
            member.body.add_velocities(linear, angular);
        } else if member.kick > 0.0 {
            let [linear, angular] = member.external_impulse(params.gravity);
            let body = &mut member.body;
            body.add_velocities(linear * body.mass.inverse, body.inverse_inertia() * angular);
        }
        member.kick = 0.0;
    }
}

/// `allowance` returns what to add to a point's velocity, or `None` to leave it out.
fn solve(
    system: &mut System,
    members: &[Member],
    params: &Params,
    seconds: f64,
    allowance: impl Fn(&Point, DVec3) -> Option<DVec3>,
) {
    // Standing still satisfies every point, unless one must be pushed apart. Then a body may be crushed.
    let may_crush = system.any(|point, velocity| {
        point.is_on_moving_body
            || allowance(point, velocity)
                .is_some_and(|bias| bias.dot(point.normal) < -ACCELERATION_TOLERANCE * seconds)
    });
    let plausible = plausible_impulse(system, members, params.gravity, seconds);
    let limit = if may_crush { plausible } else { f64::INFINITY };
    let System {
        problem,
        points,
        velocities,
        ..
    } = system;
    for member in members {
        let Some(dof) = member.dof else { continue };
        let [linear, angular] = member.external_impulse(params.gravity);
        for axis in 0..3 {
            problem.set_impulse(dof + axis, linear[axis]);
            problem.set_impulse(dof + 3 + axis, angular[axis]);
        }
    }
    for (point, &velocity) in points.iter().zip(&*velocities) {
        let (mut law, allowance) = (
            Contact::new(point.normal, point.friction),
            allowance(point, velocity),
        );
        if allowance.is_some() {
            law.impulse =
                warm_start::load(members, point, params, seconds).clamp_length_max(plausible);
            (law.max_impulse, law.preload) = (limit, point.jam * plausible);
        } else {
            law.max_impulse = 0.0;
        }
        problem.set_law(
            point.constraint,
            law,
            velocity + allowance.unwrap_or_default(),
        );
    }
    problem.solve(ACCELERATION_TOLERANCE * params.scalar_substep);
}

/// A generous multiple of all the momentum that a substep can change.
fn plausible_impulse(system: &System, members: &[Member], gravity: DVec3, seconds: f64) -> f64 {
    let speeds = system
        .velocities
        .iter()
        .map(|velocity| velocity.length_squared());
    let speed = speeds.fold(0.0, f64::max).sqrt();
    let momenta = members.iter().map(|Member { body, .. }| {
        let torque = body
            .torque()
            .map_or(0.0, |torque| torque.length() / body.motion.radius);
        (speed + body.acceleration(gravity).length() * seconds) / body.mass.inverse
            + torque * seconds
    });
    MAX_CRUSH * momenta.sum::<f64>()
}

/// Whether the opening kick takes a body beyond what this substep's collision detection covered.
pub(super) fn outruns_contacts(
    system: &System,
    members: &[Member],
    params: &Params,
    seconds: f64,
) -> bool {
    members
        .iter()
        .filter(|member| member.dof.is_some())
        .any(|member| {
            let (body, [linear, angular]) =
                (&member.body, member.part_of(system.problem.solution()));
            let (path, shift) = (body.motion.displacement, (body.velocity + linear) * seconds);
            let along =
                (shift.dot(path) / path.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            let swing = (body.angular_velocity + angular).length() * seconds * body.core_radius;
            shift.distance(path * along) > body.margin(params.gravity, seconds)
                || swing > 2.0 * MAX_SUBSTEP_ANGLE * body.motion.radius
        })
}

/// Whether the island is at rest, and stays so in the opening kick. Every later kick of the tick
/// would then repeat it.
pub(super) fn is_in_equilibrium(system: &System, members: &[Member], seconds: f64) -> bool {
    let is_still = |member: &Member| {
        let (body, [linear, angular]) = (&member.body, member.part_of(system.problem.solution()));
        let speed =
            |linear: DVec3, angular: DVec3| linear.length() + angular.length() * body.motion.radius;
        member.dof.is_some()
            && member.correction == [DVec3::ZERO; 2]
            && speed(body.velocity, body.angular_velocity) <= REST_SPEED
            && speed(linear, angular) <= REST_ACCELERATION * seconds
    };
    members.iter().all(is_still) && system.points.iter().all(|point| !point.is_on_moving_body)
}

/// Applies the opening kick, and moves the members for `seconds`.
pub(super) fn drift(system: &mut System, members: &mut [Member], params: &Params, seconds: f64) {
    warm_start::add_to_totals(system, members, 1.0);
    warm_start::store(system, members, params, 0.5 * seconds);
    for point in &system.points {
        for member in [Some(point.member), point.other].into_iter().flatten() {
            members[member].is_pushed |=
                system.problem.law(point.constraint).impulse != DVec3::ZERO;
            if point.jam > 0.0 {
                // Asleep, it would lose the preload.
                members[member].body.sleep_timer = 0.0;
            }
        }
    }
    for member in members {
        let ([linear, angular], [shift, angle]) =
            (member.part_of(system.problem.solution()), member.correction);
        let body = &mut member.body;
        if member.is_pushed {
            body.add_velocities(linear, angular);
            body.displace(
                body.velocity * seconds + shift,
                body.angular_velocity * seconds + angle,
            );
        } else {
            // Free flight holds both kicks, and conserves the angular momentum exactly.
            body.fly(params.gravity, seconds, body.free_rotation(seconds));
            member.kick = 0.0;
            if member.correction != [DVec3::ZERO; 2] {
                body.displace(shift, angle);
            }
        }
    }
}

//! The motion of a substep, once its opening kick is solved.

use std::mem::take;

use ubot_physics_api::DVec3;

use super::{
    dofs::Model,
    member::{Member, Role},
    system::System,
    warm_start,
};
use crate::{state::Params, tuning::MAX_SUBSTEP_ANGLE};

/// Under this speed, in m/s, and acceleration, in m/s², a body is in equilibrium.
const REST_SPEED: f64 = 1e-6;
const REST_ACCELERATION: f64 = 1e-4;

/// Whether the opening kick takes a body beyond what this substep's collision detection covered,
/// or turns it so far that its Jacobians no longer hold.
pub(super) fn outruns_detection(members: &[Member], params: &Params, seconds: f64) -> bool {
    let mut constrained = members
        .iter()
        .filter(|member| member.role != Role::Unconstrained);
    constrained.any(
        |Member {
             body,
             cache,
             change,
             ..
         }| {
            let (path, shift) = (
                body.motion.displacement,
                (body.velocity + change[0]) * seconds,
            );
            let along =
                (shift.dot(path) / path.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            let has_shapes = body.motion.radius > 0.0;
            let exceeds = |vector: DVec3, limit: f64| vector.length_squared() > limit * limit;
            let is_jointed = body.link.is_some() || cache.has_joints();
            let share = if is_jointed { 1.0 } else { body.turn_share() };
            (has_shapes && exceeds(shift - path * along, body.margin(params.gravity, seconds)))
                || exceeds(
                    (body.angular_velocity + change[1]) * (seconds * share),
                    2.0 * MAX_SUBSTEP_ANGLE,
                )
        },
    )
}

/// Whether the island is at rest, and stays so in the opening kick. Every later kick of the tick
/// would then repeat it.
pub(super) fn is_in_equilibrium(system: &System, members: &[Member], seconds: f64) -> bool {
    let is_still = |Member {
                        body,
                        role,
                        change,
                        correction,
                        ..
                    }: &Member| {
        let speed =
            |linear: DVec3, angular: DVec3| linear.length() + angular.length() * body.length();
        *role != Role::Unconstrained
            && *correction == [DVec3::ZERO; 2]
            && speed(body.velocity, body.angular_velocity) <= REST_SPEED
            && speed(change[0], change[1]) <= REST_ACCELERATION * seconds
    };
    members.iter().all(is_still)
        && system
            .points
            .iter()
            .all(|point| point.scene_velocity.is_none())
}

/// Applies the opening kick, and moves the members for `seconds`.
pub(super) fn drift(system: &System, members: &mut [Member], params: &Params, seconds: f64) {
    warm_start::add_to_totals(system, members, 1.0);
    warm_start::store(system, members, params, 0.5 * seconds);
    // A joint may move ever so slowly, and a jam would lose its preload.
    let stays_awake = !system.rows.is_empty() || system.points.iter().any(|point| point.jam > 0.0);
    for point in system
        .points
        .iter()
        .filter(|point| point.law.impulse != DVec3::ZERO)
    {
        for member in [Some(point.member), point.other].into_iter().flatten() {
            members[member].is_pushed = true;
        }
    }
    for member in members.iter_mut() {
        let ([linear, angular], [shift, angle], body) =
            (member.change, member.correction, &mut member.body);
        if stays_awake || body.link.is_some() {
            body.sleep_timer = 0.0;
        }
        match member.role {
            Role::Link { link: 1.., .. } => {}
            _ if body.is_fixed() => {}
            role if member.is_pushed
                || body.link.is_some()
                || (role != Role::Unconstrained && !system.rows.is_empty()) =>
            {
                body.add_velocities(linear, angular);
                body.displace(
                    body.velocity * seconds + shift,
                    body.angular_velocity * seconds + angle,
                );
            }
            _ => {
                // Free flight holds both kicks, and conserves the angular momentum exactly.
                body.fly(params.gravity, seconds, body.free_rotation(seconds));
                member.kick = 0.0;
                if member.correction != [DVec3::ZERO; 2] {
                    body.displace(shift, angle);
                }
            }
        }
    }
    for model in system.dofs.models() {
        move_links(model, members, seconds);
    }
}

/// Integrates a model's joints, and has its links follow them (MODEL-3).
fn move_links(model: &Model, members: &mut [Member], seconds: f64) {
    let links = &model.members;
    model.with_articulation(members, |articulation, members| {
        for index in 0..articulation.joints.len() {
            let joint = &mut articulation.joints[index];
            joint.velocity += joint.change;
            joint.position += joint.velocity * seconds + take(&mut joint.correction);
            let parent = &members[links[articulation.model.joints[index].parent]].body;
            let state = articulation.child_state(index, parent);
            members[links[index + 1]].body.follow(&state);
        }
        articulation.update_tree(|link| members[links[link]].body);
    });
}

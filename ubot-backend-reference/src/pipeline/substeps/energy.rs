//! A bound on the energy of a jointed island that turns faster than any substep resolves.
//!
//! The Coriolis and centripetal terms are explicit, and would blow up there. So the velocities are
//! scaled back to the kinetic energy before the substep, plus the work of the forces and the drives.

use ubot_physics_api::DVec3;

use super::Member;
use crate::tuning::MAX_STABLE_ANGLE;

/// The kinetic energy before the opening kick, if that makes a member turn too far in `seconds`.
pub(super) fn before_unstable_substep(members: &[Member], seconds: f64) -> Option<f64> {
    let turns_too_far = |member: &Member| {
        let turn = (member.body.angular_velocity + member.change[1]) * seconds;
        turn.length_squared() > MAX_STABLE_ANGLE * MAX_STABLE_ANGLE
    };
    let is_unstable =
        members.iter().any(turns_too_far) && members.iter().any(|member| member.cache.has_joints());
    is_unstable.then(|| kinetic_energy(members))
}

/// Applies the bound after a substep of `seconds`. Returns whether that changed the velocities.
pub(super) fn limit(members: &mut [Member], before: f64, gravity: DVec3, seconds: f64) -> bool {
    let (mut allowed, now) = (before, kinetic_energy(members));
    for member @ Member { body, cache, .. } in &*members {
        let [force, torque] = member.external_wrench(gravity);
        let mut work = (force.dot(body.velocity) + torque.dot(body.angular_velocity)) * seconds;
        for joint in cache.articulation.iter().flat_map(|model| &model.joints) {
            work += 2.0 * joint.solved_impulse * joint.velocity;
        }
        // At the velocities that will be left.
        allowed += work.max(0.0) * (before / now).sqrt().min(1.0);
    }
    if now <= allowed {
        return false;
    }
    let scale = (allowed / now).sqrt();
    for Member { body, cache, .. } in members {
        body.add_velocities(
            body.velocity * (scale - 1.0),
            body.angular_velocity * (scale - 1.0),
        );
        for joint in cache
            .articulation
            .iter_mut()
            .flat_map(|model| &mut model.joints)
        {
            joint.velocity *= scale;
        }
    }
    true
}

fn kinetic_energy(members: &[Member]) -> f64 {
    let twice = members.iter().map(|Member { body, .. }| {
        let spin = body.angular_velocity;
        body.mass.kilograms * body.velocity.length_squared() + spin.dot(body.inertia() * spin)
    });
    0.5 * twice.sum::<f64>()
}

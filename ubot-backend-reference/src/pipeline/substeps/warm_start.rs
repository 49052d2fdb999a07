//! The impulses that are kept: for warm starting either solver, and for reports.

use ubot_physics_api::DVec3;

use super::{
    member::Member,
    point::Point,
    row::{JointRow, Kind},
    system::System,
};
use crate::state::{Manifold, Params};

/// Stores the solution of a kick of `seconds` as the next one's warm start.
pub(super) fn store(system: &System, members: &mut [Member], params: &Params, seconds: f64) {
    for points in system
        .points
        .chunk_by(|a, b| (a.member, a.manifold) == (b.member, b.manifold))
    {
        let (first, mut impulses) = (&points[0], [DVec3::ZERO; 4]);
        for point in points {
            impulses[point.index] = point.law.impulse * (params.substep / seconds);
        }
        store_impulses(
            &mut members[first.member].cache.manifolds[first.manifold],
            first.normal,
            &impulses,
        );
    }
    for row in &system.rows {
        let (force, cache) = (
            system.problem.impulse(row.constraint) / seconds,
            &mut members[row.member].cache,
        );
        match (row.kind, &mut cache.articulation) {
            (Kind::Constraint(rows), _) => {
                cache.constraints[row.index].warm_start[rows.part.number()] = force
            }
            (Kind::Joint(JointRow::Drive | JointRow::Damping), _) | (_, None) => {}
            (Kind::Joint(kind), Some(model)) => {
                model.joints[row.index].warm_start[kind as usize] = force.x
            }
        }
    }
}

/// The warm start of one point for a kick of `seconds`.
pub(super) fn load(members: &[Member], point: &Point, params: &Params, seconds: f64) -> DVec3 {
    let manifold = &members[point.member].cache.manifolds[point.manifold];
    last_impulse(manifold, point) * (seconds / params.substep)
}

/// Adds the solution's impulses, `times` over, to the step's totals.
pub(super) fn add_to_totals(system: &System, members: &mut [Member], times: f64) {
    for point in &system.points {
        let law = &point.law;
        let manifold = &mut members[point.member].cache.manifolds[point.manifold];
        manifold.points[point.index].total +=
            (law.normal_impulse().max(law.preload) * times) as f32;
        manifold.friction_total +=
            (law.impulse.reject_from_normalized(point.normal) * times).as_vec3();
    }
    for row in &system.rows {
        if let (Kind::Joint(JointRow::Drive), Some(model)) =
            (row.kind, &mut members[row.member].cache.articulation)
        {
            model.joints[row.index].drive_impulse +=
                system.problem.impulse(row.constraint).x * times;
        }
    }
}

/// The centre of pressure of a manifold, and its total normal impulse.
fn center_of_pressure(manifold: &Manifold) -> (DVec3, f64) {
    let (mut moment, mut sum) = (DVec3::ZERO, 0.0);
    for point in manifold.points() {
        moment += point.arm.as_dvec3() * f64::from(point.impulse);
        sum += f64::from(point.impulse);
    }
    (moment / sum.max(f64::MIN_POSITIVE), sum)
}

/// A manifold stores friction as one impulse and one twist, which the wide solver can start from too.
fn store_impulses(manifold: &mut Manifold, normal: DVec3, impulses: &[DVec3; 4]) {
    for (point, impulse) in manifold.points_mut().iter_mut().zip(impulses) {
        point.impulse = impulse.dot(normal).max(0.0) as f32;
    }
    let (center, _) = center_of_pressure(manifold);
    let (mut sliding, mut twisting) = (DVec3::ZERO, 0.0);
    for (point, impulse) in manifold.points().iter().zip(impulses) {
        sliding += impulse.reject_from_normalized(normal);
        twisting += (point.arm.as_dvec3() - center).cross(*impulse).dot(normal);
    }
    (manifold.sliding, manifold.twisting) = (sliding.as_vec3(), twisting as f32);
}

/// One point's impulse in the last substep. Friction is shared in proportion to the normal impulses.
fn last_impulse(manifold: &Manifold, point: &Point) -> DVec3 {
    let own = f64::from(manifold.points[point.index].impulse);
    if own == 0.0 {
        return DVec3::ZERO;
    }
    let (center, sum) = center_of_pressure(manifold);
    let tangent = |arm: DVec3| point.normal.cross(arm - center);
    let moments = manifold
        .points()
        .iter()
        .map(|point| f64::from(point.impulse) * tangent(point.arm.as_dvec3()).length_squared());
    let per_moment = f64::from(manifold.twisting) / moments.sum::<f64>();
    let twist = if per_moment.is_finite() {
        tangent(point.arms[0]) * per_moment
    } else {
        DVec3::ZERO
    };
    let friction = (manifold.sliding.as_dvec3() / sum + twist).reject_from_normalized(point.normal);
    (point.normal + friction.clamp_length_max(point.friction)) * own
}

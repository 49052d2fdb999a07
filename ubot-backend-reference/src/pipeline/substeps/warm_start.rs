//! The impulses that are kept: for warm starting either solver, and for reports.

use ubot_physics_api::DVec3;

use super::{member::Member, point::Point, row::Kind, system::System};
use crate::state::{Manifold, Params};

/// Stores the solution of a kick of `seconds` as the next one's warm start.
pub(super) fn store(system: &System, members: &mut [Member], params: &Params, seconds: f64) {
    for points in system.points.chunk_by(Point::shares_manifold) {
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
            (_, None) => {}
            (Kind::Joint(kind), Some(model)) => {
                model.joints[row.index].warm_start[kind as usize] = force.x
            }
        }
    }
}

/// The impulses of one manifold in the last substep. Friction is shared in proportion to the
/// normal impulses.
pub(super) struct WarmStart<'a> {
    manifold: &'a Manifold,
    scale: f64,
    center: DVec3,
    /// For each unit of normal impulse: the sliding friction, and the twist at 1 m from `center`.
    sliding: DVec3,
    twisting: f64,
}

impl<'a> WarmStart<'a> {
    /// For the manifold of `point`, with each impulse times `scale`.
    #[inline]
    pub(super) fn new(members: &'a [Member], point: &Point, scale: f64) -> Self {
        let manifold = &members[point.member].cache.manifolds[point.manifold];
        let (center, sum) = center_of_pressure(manifold);
        let moments = manifold.points().iter().map(|other| {
            let tangent = point.normal.cross(other.arm.as_dvec3() - center);
            f64::from(other.impulse) * tangent.length_squared()
        });
        let twisting = f64::from(manifold.twisting) / moments.sum::<f64>();
        Self {
            manifold,
            scale,
            center,
            sliding: manifold.sliding.as_dvec3() * sum.recip(),
            twisting: if twisting.is_finite() { twisting } else { 0.0 },
        }
    }

    #[inline]
    pub(super) fn of(&self, point: &Point) -> DVec3 {
        let own = f64::from(self.manifold.points[point.index].impulse);
        if own == 0.0 {
            return DVec3::ZERO;
        }
        let twist = point.normal.cross(point.arms[0] - self.center) * self.twisting;
        let friction = (self.sliding + twist).reject_from_normalized(point.normal);
        (point.normal + friction.clamp_length_max(point.friction)) * (own * self.scale)
    }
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
    for model in system.dofs.models() {
        if let Some(articulation) = &mut members[model.members[0]].cache.articulation {
            for joint in &mut articulation.joints {
                joint.drive_impulse += joint.solved_impulse * times;
            }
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

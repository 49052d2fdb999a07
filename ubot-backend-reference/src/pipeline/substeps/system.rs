//! An island's equations in one substep: its mass matrix, and the Jacobian of each contact point.
//!
//! A free body has six degrees of freedom, the velocity of its centre of mass and its angular
//! velocity, both in world axes.

use ubot_physics_api::DVec3;

use super::{Member, member::position};
use crate::{
    collision::Aabb,
    pipeline::span::Span,
    solver::scalar::{Column, Problem},
    state::{Bodies, Body, BodyId, Manifold, Params},
    tuning::{CONTACT_MARGIN, IMPACT_TRAVEL, MAX_SUBSTEP_ANGLE, RESTITUTION_SPEED},
};

/// A gap under this fraction of the slop counts as touching.
pub(super) const TOUCHING: f64 = 0.1;

/// A slower approach is left to the ordinary kicks, in m/s.
const ARRIVAL_SPEED: f64 = 1e-4;

/// A contact point, with the number of its constraint. Vectors are in world axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub(super) constraint: usize,
    /// The member that owns it, which is body A, and where in its cache the point is.
    pub(super) member: usize,
    pub(super) manifold: usize,
    pub(super) index: usize,
    /// Body B, if it is a member.
    pub(super) other: Option<usize>,
    /// r_A and r_B.
    pub(super) arms: [DVec3; 2],
    /// From B towards A.
    pub(super) normal: DVec3,
    pub(super) gap: f64,
    /// J̇ v: its relative acceleration that comes from rotation alone, in m/s².
    pub(super) curvature: DVec3,
    /// Penetration up to this is not corrected, in metres.
    pub(super) slop: f64,
    /// The gap up to which it still touches. A loaded point may have lifted, since its path curves.
    touching_gap: f64,
    /// Whether it carried an impulse in the last opening kick.
    is_loaded: bool,
    pub(super) friction: f64,
    pub(super) restitution: f64,
    /// The velocity of B at the point, if it is in the scene.
    pub(super) scene_velocity: DVec3,
    pub(super) is_on_moving_body: bool,
    /// An estimate of the acceleration with which the gap closes, in m/s².
    pub(super) closing_acceleration: f64,
    /// An approach faster than this is an impact, in m/s.
    pub(super) impact_speed: f64,
    /// The point's part of a jam's self-stress, as a fraction of the greatest impulse.
    pub(super) jam: f64,
}

impl Point {
    /// Whether it touches, or would bounce within `horizon` seconds at `velocity`.
    pub(super) fn touches(&self, velocity: DVec3, horizon: f64) -> bool {
        let early = if self.restitution > 0.0 {
            -horizon * velocity.dot(self.normal)
        } else {
            0.0
        };
        self.gap <= self.touching_gap + early.max(0.0)
    }

    /// Whether it has come into contact, and is still to be stopped.
    pub(super) fn has_arrived(&self, velocity: DVec3, horizon: f64) -> bool {
        let least = if self.is_loaded {
            self.impact_speed
        } else {
            ARRIVAL_SPEED
        };
        -velocity.dot(self.normal) > least && self.touches(velocity, horizon)
    }

    /// Whether it has arrived fast enough to bounce.
    pub(super) fn is_struck(&self, velocity: DVec3, horizon: f64) -> bool {
        -velocity.dot(self.normal) > self.impact_speed && self.touches(velocity, horizon)
    }

    /// The velocity of A relative to B at the point.
    pub(super) fn velocity(&self, members: &[Member]) -> DVec3 {
        let at = |member: usize, arm: DVec3| {
            let body = &members[member].body;
            body.velocity + body.angular_velocity.cross(arm)
        };
        at(self.member, self.arms[0])
            - self
                .other
                .map_or(self.scene_velocity, |b| at(b, self.arms[1]))
    }
}

#[derive(Debug, Default)]
pub(super) struct System {
    pub(super) problem: Problem,
    /// Manifold by manifold.
    pub(super) points: Vec<Point>,
    /// By point: its velocity before the present solve.
    pub(super) velocities: Vec<DVec3>,
    /// The members that have contacts, each with its place along the island.
    order: Vec<(f64, usize)>,
}

impl System {
    /// Sets M and J from the members' present poses and manifolds. The laws and f are left to set.
    pub(super) fn build(
        &mut self,
        members: &mut [Member],
        world: &Bodies,
        params: &Params,
        span: Span,
    ) {
        self.problem.clear();
        self.points.clear();
        for member in 0..members.len() {
            for manifold in 0..members[member].cache.manifolds.len() {
                self.add_points(members, member, manifold, world, params, span);
            }
        }
        self.number_dofs(members);
        for point in &mut self.points {
            let a = columns(&members[point.member], point.arms[0], 1.0);
            let b = point.other.into_iter();
            let b = b.flat_map(|other| columns(&members[other], point.arms[1], -1.0));
            point.constraint = self.problem.add_constraint(a.chain(b));
        }
        self.update_velocities(members);
    }

    pub(super) fn update_velocities(&mut self, members: &[Member]) {
        self.velocities.clear();
        self.velocities
            .extend(self.points.iter().map(|point| point.velocity(members)));
    }

    /// Whether `test` holds for any point, at its velocity.
    pub(super) fn any(&self, test: impl Fn(&Point, DVec3) -> bool) -> bool {
        let mut points = self.points.iter().zip(&self.velocities);
        points.any(|(point, &velocity)| test(point, velocity))
    }

    fn add_points(
        &mut self,
        members: &[Member],
        member: usize,
        number: usize,
        world: &Bodies,
        params: &Params,
        span: Span,
    ) {
        let (body, manifold) = (
            &members[member].body,
            &members[member].cache.manifolds[number],
        );
        let normal = manifold.normal.as_dvec3().normalize();
        let other = match manifold.other {
            BodyId::Dynamic(slot) => position(members, slot),
            _ => None,
        };
        let towards =
            |body: &Body, direction| body.acceleration(params.gravity).dot(direction).max(0.0);
        let closing_acceleration = towards(body, -normal)
            + other.map_or(0.0, |other| towards(&members[other].body, normal));
        let impact_speed = impact_speed(body, manifold, closing_acceleration, params);
        // A round shape rolls about its core, so that is the point whose path curves.
        let radii = manifold.radii.map(f64::from);
        let centripetal = |body: &Body, arm| {
            body.angular_velocity
                .cross(body.angular_velocity.cross(arm))
        };
        let lift = MAX_SUBSTEP_ANGLE * MAX_SUBSTEP_ANGLE * body.motion.radius;
        for (index, point) in manifold.points().iter().enumerate() {
            let arm = point.arm.as_dvec3();
            let arms = [arm, arm + manifold.offset.as_dvec3()];
            let scene_velocity = match manifold.other {
                BodyId::Kinematic(slot) => {
                    let (obstacle, at) = (&world.kinematics[slot], body.center + arm);
                    obstacle.surface_velocity(at, normal, span.start(), span.seconds, params.tick)
                }
                _ => DVec3::ZERO,
            };
            let curvature = centripetal(body, arm + normal * radii[0])
                - other.map_or(DVec3::ZERO, |other| {
                    centripetal(&members[other].body, arms[1] - normal * radii[1])
                });
            self.points.push(Point {
                constraint: 0,
                member,
                manifold: number,
                index,
                other,
                arms,
                normal,
                gap: point.gap.into(),
curvature,
 slop: body.slop(),
touching_gap: (TOUCHING * body.slop()).max(if point.impulse > 0.0 { lift } else { 0.0 }),
is_loaded: point.impulse > 0.0,
                friction: manifold.friction.into(),
                restitution: manifold.restitution.into(),
                scene_velocity,
 is_on_moving_body: matches!(manifold.other, BodyId::Kinematic(slot) if world.kinematics[slot].travel > 0.0),
                closing_acceleration: (closing_acceleration - curvature.dot(normal)) * leverage(manifold, arm, body),
                impact_speed,
                jam: 0.0,
            });
        }
    }

    /// Numbers the bodies by their far ends along the island's longest axis. That keeps neighbours
    /// close, and puts a tray after what it carries, so the Hessian's envelope is narrow.
    fn number_dofs(&mut self, members: &mut [Member]) {
        let mut centers = Aabb::EMPTY;
        for member in members.iter_mut() {
            (member.dof, member.is_pushed, member.correction) = (None, false, [DVec3::ZERO; 2]);
            centers = centers.union(&Aabb::around(member.body.center, DVec3::ZERO));
        }
        let axis = (centers.max - centers.min).max_position();
        self.order.clear();
        for point in &self.points {
            for index in [Some(point.member), point.other].into_iter().flatten() {
                let Member { body, dof, .. } = &mut members[index];
                if dof.replace(0).is_none() {
                    self.order
                        .push((body.center[axis] + body.motion.radius, index));
                }
            }
        }
        self.order
            .sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        for &(_, index) in &self.order {
            members[index].dof = Some(add_free_body(&mut self.problem, &members[index].body));
        }
    }
}

/// The fraction of a free fall's acceleration that the point at `arm` can have. Next to a loaded
/// point it is small, since the body can only pivot there.
fn leverage(manifold: &Manifold, arm: DVec3, body: &Body) -> f64 {
    let loaded = manifold.points().iter().filter(|point| point.impulse > 0.0);
    let distances = loaded.map(|point| point.arm.as_dvec3().distance(arm) / body.motion.radius);
    distances.fold(1.0, f64::min).powi(2)
}

/// Adds M = diag(m 1, I), and returns the first of the six degrees of freedom.
fn add_free_body(problem: &mut Problem, body: &Body) -> usize {
    let [first, ..] = [(); 3].map(|()| problem.add_dof(body.mass.inverse.recip(), 1.0));
    let inertia = body.inertia();
    for row in 0..3 {
        let dof = problem.add_dof(inertia.col(row)[row], body.motion.radius);
        for column in 0..row {
            problem.add_mass(dof, first + 3 + column, inertia.col(column)[row]);
        }
    }
    first
}

/// `sign` times the Jacobian of v + ω × `arm`.
fn columns(member: &Member, arm: DVec3, sign: f64) -> impl Iterator<Item = Column> + use<> {
    let linear = DVec3::AXES.map(|axis| axis * sign);
    let values = linear.into_iter().chain(linear.map(|axis| axis.cross(arm)));
    values
        .zip(member.dof.unwrap_or(0)..)
        .map(|(value, dof)| Column { dof, value })
}

/// An impact gets a substep that ends at it, and may bounce. A slower approach is left to
/// the speculative contact, which stops it without a bounce.
fn impact_speed(body: &Body, manifold: &Manifold, acceleration: f64, params: &Params) -> f64 {
    // A resting body gains `acceleration` times a substep, and must not bounce on that.
    let least = f64::from(RESTITUTION_SPEED) + 2.0 * acceleration * params.scalar_substep;
    if manifold.restitution > 0.0 {
        return least;
    }
    least.max((IMPACT_TRAVEL * body.motion.radius).min(CONTACT_MARGIN) / params.scalar_substep)
}

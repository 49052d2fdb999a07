//! A contact point in one substep. Its law is in `solver::scalar::contact`.

use ubot_physics_api::DVec3;

use super::{
    dofs::Dofs,
    member::{Member, position},
};
use crate::{
    pipeline::span::Span,
    solver::scalar::Contact,
    state::{Bodies, Body, BodyId, Manifold, Params},
    tuning::{CONTACT_MARGIN, IMPACT_TRAVEL, MAX_SUBSTEP_ANGLE, RESTITUTION_SPEED},
};

/// A gap under this fraction of the slop counts as touching.
pub(super) const TOUCHING: f64 = 0.1;
/// A slower approach is left to the ordinary kicks, in m/s.
const ARRIVAL_SPEED: f64 = 1e-4;

/// Vectors are in world axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    /// Its number in the problem.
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
    /// The velocity of A relative to B, before the present solve.
    pub(super) velocity: DVec3,
    /// J̇ v: its relative acceleration that comes from rotation alone, in m/s².
    pub(super) curvature: DVec3,
    /// Its law in the present solve, which then holds its impulse, and what is added to J x there.
    pub(super) law: Contact,
    pub(super) bias: DVec3,
    pub(super) friction: f64,
    pub(super) restitution: f64,
    /// Penetration up to this is not corrected, in metres.
    pub(super) slop: f64,
    /// The gap up to which it touches. A loaded point may have lifted, since its path curves.
    touching_gap: f64,
    /// Whether it carried an impulse in the last opening kick.
    is_loaded: bool,
    /// The velocity of B at the point, if that is a kinematic body in motion.
    pub(super) scene_velocity: Option<DVec3>,
    /// The acceleration with which the gap would close in free flight, in m/s².
    pub(super) closing_acceleration: f64,
    /// An approach faster than this is an impact, in m/s.
    pub(super) impact_speed: f64,
    /// The point's part of a jam's self-stress, as a fraction of the greatest impulse.
    pub(super) jam: f64,
}

/// What the points of a substep are made from.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub(super) members: &'a [Member<'a>],
    pub(super) dofs: &'a Dofs,
    pub(super) world: &'a Bodies,
    pub(super) params: &'a Params,
    pub(super) span: Span,
}

impl Point {
    /// The points of manifold `number` of `member`.
    #[inline]
    pub(super) fn all_of<'a>(
        member: usize,
        number: usize,
        setting: Setting<'a>,
    ) -> impl Iterator<Item = Self> + use<'a> {
        let Setting {
            members,
            dofs,
            world,
            params,
            span,
        } = setting;
        let (body, manifold) = (
            &*members[member].body,
            &members[member].cache.manifolds[number],
        );
        let normal = manifold.normal.as_dvec3().normalize();
        let (other, kinematic) = match manifold.other {
            BodyId::Dynamic(slot) => (position(members, slot), None),
            BodyId::Kinematic(slot) => (
                None,
                world.kinematics.get(slot).filter(|it| it.travel > 0.0),
            ),
            BodyId::Static(_) => (None, None),
        };
        let towards =
            |body: &Body, direction| body.acceleration(params.gravity).dot(direction).max(0.0);
        let acceleration =
            towards(body, -normal) + other.map_or(0.0, |b| towards(members[b].body, normal));
        let impact_speed = impact_speed(body, manifold, acceleration, params);
        let slop = body.slop();
        let lift = MAX_SUBSTEP_ANGLE * MAX_SUBSTEP_ANGLE * body.motion.radius;
        // A round shape rolls about its core, so that is the point whose path curves.
        let curvature_of =
            move |side: usize, member: usize, arm: DVec3, inward: DVec3| match manifold.is_cylinder
                [side]
            {
                true => DVec3::ZERO,
                false => dofs.curvature(
                    members,
                    member,
                    arm + inward * f64::from(manifold.radii[side]),
                )[0],
            };

        manifold
            .points()
            .iter()
            .enumerate()
            .map(move |(index, point)| {
                let (arm, is_loaded) = (point.arm.as_dvec3(), point.impulse > 0.0);
                let arms = [arm, arm + manifold.offset.as_dvec3()];
                let of_b = other.map_or(DVec3::ZERO, |b| curvature_of(1, b, arms[1], -normal));
                let curvature = curvature_of(0, member, arm, normal) - of_b;
                let scene_velocity = kinematic.map(|obstacle| {
                    obstacle.surface_velocity(
                        body.center + arm,
                        normal,
                        span.start(),
                        span.seconds,
                        params.tick,
                    )
                });
                Self {
                    constraint: 0,
                    member,
                    manifold: number,
                    index,
                    other,
                    arms,
                    normal,
                    gap: point.gap.into(),
                    velocity: DVec3::ZERO,
                    curvature,
                    law: Contact::default(),
                    bias: DVec3::ZERO,
                    friction: manifold.friction.into(),
                    restitution: manifold.restitution.into(),
                    slop,
                    touching_gap: (TOUCHING * slop).max(if is_loaded { lift } else { 0.0 }),
                    is_loaded,
                    scene_velocity,
                    closing_acceleration: acceleration - curvature.dot(normal),
                    impact_speed,
                    jam: 0.0,
                }
            })
    }

    #[inline]
    pub(super) fn update_velocity(&mut self, members: &[Member]) {
        let of_b = self.other.map(|b| members[b].velocity_at(self.arms[1]));
        self.velocity = members[self.member].velocity_at(self.arms[0])
            - of_b.or(self.scene_velocity).unwrap_or_default();
    }

    #[inline]
    pub(super) fn shares_manifold(&self, other: &Self) -> bool {
        (self.member, self.manifold) == (other.member, other.manifold)
    }

    pub(super) fn approach_speed(&self) -> f64 {
        -self.velocity.dot(self.normal)
    }

    /// Whether it touches, or would bounce within `horizon` seconds.
    pub(super) fn touches(&self, horizon: f64) -> bool {
        let early = if self.restitution > 0.0 {
            horizon * self.approach_speed()
        } else {
            0.0
        };
        self.gap <= self.touching_gap + early.max(0.0)
    }

    /// Whether it has come into contact, and is still to be stopped.
    pub(super) fn has_arrived(&self, horizon: f64) -> bool {
        let least = if self.is_loaded {
            self.impact_speed
        } else {
            ARRIVAL_SPEED
        };
        self.approach_speed() > least && self.touches(horizon)
    }

    /// Whether it has arrived fast enough to bounce.
    pub(super) fn is_struck(&self, horizon: f64) -> bool {
        self.approach_speed() > self.impact_speed && self.touches(horizon)
    }
}

/// An impact gets a substep that ends at it, and may bounce. A slower approach is left to the
/// speculative contact, which stops it without a bounce.
fn impact_speed(body: &Body, manifold: &Manifold, acceleration: f64, params: &Params) -> f64 {
    // A resting body gains `acceleration` times a substep, and must not bounce on that.
    let least = f64::from(RESTITUTION_SPEED) + 2.0 * acceleration * params.scalar_substep;
    if manifold.restitution > 0.0 {
        return least;
    }
    least.max((IMPACT_TRAVEL * body.motion.radius).min(CONTACT_MARGIN) / params.scalar_substep)
}

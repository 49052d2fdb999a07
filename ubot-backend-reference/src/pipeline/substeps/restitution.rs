//! Bounces, by Poisson's law of restitution, and the time of impact.
//!
//! ```text
//! compression   a kick of no duration stops every approach, with the impulses λ_c
//! expansion     the same contact law again, with λ·n ≥ e λ_c·n at the points that were struck
//! ```
//!
//! Unlike Newton's law, this always has a solution, and gains no energy where contacts are coupled.

use super::{
    kick,
    member::Member,
    point::{Point, TOUCHING},
    row::Phase,
    system::System,
};
use crate::{
    state::Params,
    tuning::{FEW_BODIES, MAX_SUBSTEP_ANGLE},
};

/// An arrival ends a substep if the body rotates further than this until then, in radians.
const LEVER_ANGLE: f64 = 0.01 * MAX_SUBSTEP_ANGLE;

/// Applies the expansion phase. `system` must hold the compression phase and the velocities before it.
pub(super) fn bounce(system: &mut System, members: &mut [Member], params: &Params, horizon: f64) {
    for point in &mut system.points {
        point.law.impulse = point.normal * point.law.normal_impulse() * point.restitution;
        if point.is_struck(horizon) {
            point.law.min_impulse = point.law.normal_impulse();
        }
        point.update_velocity(members);
        point.bias = point.velocity;
    }
    if system
        .points
        .iter()
        .any(|point| point.law.min_impulse > 0.0)
    {
        system.solve(members, Phase::Impact, kick::tolerance(params));
        kick::apply(system, members, params);
    }
}

/// The time until the first impact, if that comes within `seconds`. A slow arrival counts too if
/// the body rotates until then, since a speculative impulse would have the wrong lever arm.
pub(super) fn time_of_impact(system: &System, members: &[Member], seconds: f64) -> Option<f64> {
    let time_of = |point: &Point| {
        // The root of v t + a t² / 2 = distance.
        let (speed, distance) = (
            point.approach_speed(),
            point.gap - 0.5 * TOUCHING * point.slop,
        );
        let acceleration = point.closing_acceleration * leverage(point, &members[point.member]);
        let final_speed = (speed * speed + 2.0 * acceleration * distance).sqrt();
        let time = 2.0 * distance / (speed + final_speed);
        let rotates = || {
            members.len() <= FEW_BODIES
                && speed > 0.0
                && time * members[point.member].body.turn_rate() > LEVER_ANGLE
        };
        let is_due = 0.0 < time && time < seconds;
        (is_due && (final_speed > point.impact_speed || rotates())).then_some(time)
    };
    let open = system.points.iter().filter(|point| !point.touches(0.0));
    open.filter_map(time_of).reduce(f64::min)
}

/// The fraction of a free fall's acceleration that a point of `owner` can have. Next to a loaded
/// point it is small, since the body can only pivot there.
fn leverage(point: &Point, owner: &Member) -> f64 {
    let points = owner.cache.manifolds[point.manifold].points();
    let loaded = points.iter().filter(|other| other.impulse > 0.0);
    let squares = loaded.map(|other| other.arm.as_dvec3().distance_squared(point.arms[0]));
    let radius = owner.body.motion.radius;
    (squares.fold(f64::INFINITY, f64::min) / (radius * radius)).min(1.0)
}

//! Continuous collision detection (CCD) against the scene: the last guard against tunnelling (PHYS-8).
//!
//! Speculative contacts cover each body's predicted path. But the solver can send a body along
//! another, or fail to stop it. So the inscribed sphere of each fast shape is cast along the path
//! that it took, and the body is moved back to the time of impact.

use ubot_physics_api::{DVec3, Pose};

use super::islands::Islands;
use crate::{
    collision::{Aabb, Convex, Piece},
    parallel::Workers,
    state::{Activity, Arena, Bodies, Body, BodyId, Obstacle},
    tuning::SWEPT_CORE,
};

/// A sphere's first hit.
#[derive(Clone, Copy)]
struct Impact {
    /// The time of impact, as a fraction of the tick.
    time: f64,
    /// From the end of the path back to the impact.
    rewind: DVec3,
}

/// `kinematic_travel` is the greatest of any kinematic body in this tick, in metres.
pub(super) fn sweep_fast_bodies(
    bodies: &mut Bodies,
    islands: &Islands,
    kinematic_travel: f64,
    workers: &Workers,
) {
    let (scene, filter) = ([&bodies.statics, &bodies.kinematics], &bodies.filter);
    workers.for_each(
        &islands.touching,
        &mut bodies.dynamic.slots,
        |index, slot| {
            if let Some(body) = slot
                && body.activity == Activity::Awake
                && body.moved + kinematic_travel > SWEPT_CORE * body.inner_radius
            {
                let member = &islands.members[islands.index[index as usize] as usize];
                let collides = |other| !filter.excludes(BodyId::Dynamic(index), other);
                if let Some(impact) = first_impact(body, &member.start, scene, collides) {
                    body.displace(impact.rewind, DVec3::ZERO);
                }
            }
        },
    );
}

/// The first impact of any of the body's shapes since it was at `start`.
#[inline]
fn first_impact(
    body: &Body,
    start: &Pose,
    scene: [&Arena<Obstacle>; 2],
    collides: impl Fn(BodyId) -> bool,
) -> Option<Impact> {
    let mut first: Option<Impact> = None;
    for piece in &body.collider.pieces {
        let (center, inner_radius) = piece.convex.inner_ball();
        let (center, radius) = (
            piece.pose.transform_point(center),
            SWEPT_CORE * inner_radius,
        );
        let (from, to) = (
            start.transform_point(center),
            body.pose.transform_point(center),
        );
        let path = Aabb::of_points(&[from, to]).expanded(radius);
        // A slow body can tunnel only through something that moves.
        let is_fast = from.distance_squared(to) > radius * radius;
        let kinds = scene.into_iter().zip([BodyId::Static, BodyId::Kinematic]);
        for (obstacles, id) in kinds.skip(usize::from(!is_fast)) {
            obstacles.proxies.overlapping(&path, |index| {
                if !collides(id(index)) {
                    return;
                }
                first = cast_sphere(&obstacles[index], from, to, radius)
                    .filter(|impact| first.is_none_or(|first| impact.time < first.time))
                    .or(first);
            });
        }
    }
    first
}

/// Casts a sphere through this tick, in the obstacle's moving frame.
fn cast_sphere(obstacle: &Obstacle, from: DVec3, to: DVec3, radius: f64) -> Option<Impact> {
    let from = obstacle.start.inverse_transform_point(from);
    let motion = obstacle.pose.inverse_transform_point(to) - from;
    if motion.length_squared() <= radius * radius {
        return None;
    }
    let sphere = Piece {
        pose: Pose::from_position(from),
        convex: Convex::ball(radius),
    };
    let (direction, length) = motion.normalize_and_length();
    let hit = obstacle.collider.cast_piece(&sphere, direction, length)?;
    let remaining = direction * (length - hit.distance);
    // A body that starts deep inside is being pushed out, unless it goes much deeper.
    (-hit.normal.dot(remaining) > 0.5 * radius).then(|| Impact {
        time: hit.distance / length,
        rewind: obstacle.pose.rotation * -remaining,
    })
}

//! Rays, shape casts, overlaps and the last step's contacts. They are no part of the contract.

use ubot_physics_api::{BodyHandle, DVec3, Pose, Shape};

use super::{ControlError, ReferenceSolver, controls::finite};
use crate::{
    collision::{Aabb, Collider, Hit, Piece, WarmStart, separation},
    movement::limited,
    state::BodyRef,
};

/// Casts are cut to this length, in metres. It reaches from any legal position to any other, and
/// its square, unlike that of `f64::MAX`, is finite.
const MAX_CAST: f64 = 1e10;

/// Where a ray or a shape first meets a body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CastHit {
    /// What was hit.
    pub body: BodyRef,
    /// How far the ray or the shape went, in metres.
    pub distance: f64,
    /// The point on the body's surface.
    pub point: DVec3,
    /// The surface's unit normal there, out of the body. Zero for a ray that starts inside it.
    pub normal: DVec3,
}

/// One point at which a body was pushed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactReport {
    /// The body that is pushed along the normal.
    pub body: BodyHandle,
    /// What pushes it. A pair of own bodies is reported once, from either side.
    pub other: BodyRef,
    /// The point, in the world's frame.
    pub point: DVec3,
    /// The unit normal, from `other` towards `body`.
    pub normal: DVec3,
    /// How far the two overlap there, in metres. It is negative if they have parted again.
    pub depth: f64,
    /// The mean force along the normal, in newtons.
    pub force: f64,
}

/// # Queries
///
/// They see the world as the last step left it, with the bodies added since, and change nothing.
/// `accept` says which bodies count: `|_| true` for all. A cast ends after 1e10 m, and meets
/// triangles from the front only.
impl ReferenceSolver {
    /// The first hit on the line from `origin` to `origin + motion`.
    ///
    /// # Errors
    ///
    /// If a number is not finite.
    pub fn cast_ray(
        &self,
        origin: DVec3,
        motion: DVec3,
        accept: impl Fn(BodyRef) -> bool,
    ) -> Result<Option<CastHit>, ControlError> {
        let start = Aabb::around(finite("origin", origin)?, DVec3::ZERO);
        let motion = limited(finite("motion", motion)?, MAX_CAST);
        let cast = |collider: &Collider, to_local: &Pose| {
            collider.cast_ray(to_local.transform_point(origin), to_local.rotation * motion)
        };
        Ok(self.first_hit(start, motion, &accept, cast))
    }

    /// The first hit of `shape`, on a body at `pose`, as it moves by `motion` without turning.
    /// A body that it starts in and moves out of is no hit.
    ///
    /// # Errors
    ///
    /// If the shape is a mesh, or anything is not legal input.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        pose: Pose,
        motion: DVec3,
        accept: impl Fn(BodyRef) -> bool,
    ) -> Result<Option<CastHit>, ControlError> {
        let piece = placed_piece(shape, pose)?;
        let start = piece.convex.bounds(&piece.pose);
        let motion = limited(finite("motion", motion)?, MAX_CAST);
        let cast = |collider: &Collider, to_local: &Pose| {
            collider.cast_piece(&piece.placed(to_local), to_local.rotation * motion)
        };
        Ok(self.first_hit(start, motion, &accept, cast))
    }

    /// The bodies that `shape` overlaps, on a body at `pose`, sorted.
    ///
    /// # Errors
    ///
    /// If the shape is a mesh, or anything is not legal input.
    pub fn overlaps(&self, shape: &Shape, pose: Pose) -> Result<Vec<BodyRef>, ControlError> {
        let piece = placed_piece(shape, pose)?;
        let (region, mut found) = (piece.convex.bounds(&piece.pose), Vec::new());
        let bodies = self.world.state().bodies();
        bodies.search(
            |bounds| bounds.overlaps(&region),
            |key, collider, pose| {
                let body = bodies.name(key);
                let local = piece.placed(&pose.inverse());
                let (region, to_piece) = (local.convex.bounds(&local.pose), local.pose.inverse());
                collider.search(
                    |bounds| bounds.overlaps(&region),
                    |other| {
                        let (shapes, pose) =
                            ((&local.convex, &other.convex), to_piece * other.pose);
                        let is_new = found.last() != Some(&body);
                        if is_new
                            && separation(shapes, &pose, None, &mut WarmStart::default()).gap < 0.0
                        {
                            found.push(body);
                        }
                    },
                );
            },
        );
        found.sort_unstable();
        Ok(found)
    }

    /// The points that carried a force in the last step. Those of a sleeping body are the ones that
    /// it fell asleep with.
    pub fn contacts(&self) -> impl Iterator<Item = ContactReport> + '_ {
        let state = self.world.state();
        state
            .contacts(self.world.params())
            .map(|contact| ContactReport {
                body: BodyHandle(contact.body),
                other: state.bodies().name(contact.other),
                point: contact.point,
                normal: contact.normal,
                depth: -contact.gap,
                force: contact.force.dot(contact.normal),
            })
    }

    /// `cast` is given a collider, and the pose that takes the world into its frame.
    fn first_hit(
        &self,
        start: Aabb,
        motion: DVec3,
        accept: &impl Fn(BodyRef) -> bool,
        cast: impl Fn(&Collider, &Pose) -> Option<Hit>,
    ) -> Option<CastHit> {
        let mut first: Option<CastHit> = None;
        let bodies = self.world.state().bodies();
        bodies.search(start.sweep_test(motion), |key, collider, pose| {
            let body = bodies.name(key);
            let Some(hit) = accept(body)
                .then(|| cast(collider, &pose.inverse()))
                .flatten()
            else {
                return;
            };
            let (Hit { point, normal, .. }, distance) =
                (hit.placed(pose), hit.share * motion.length());
            if first.is_none_or(|first| distance < first.distance) {
                first = Some(CastHit {
                    body,
                    distance,
                    point,
                    normal,
                });
            }
        });
        first
    }
}

fn placed_piece(shape: &Shape, pose: Pose) -> Result<Piece, ControlError> {
    pose.validate()?;
    let collider = Collider::from_shapes(std::slice::from_ref(shape))
        .map_err(|error| ControlError::BadShape(error.to_string()))?;
    let piece =
        (collider.only_piece()).ok_or_else(|| ControlError::BadShape("it is a mesh".into()))?;
    Ok(piece.placed(&Pose::new(pose.position, pose.rotation.normalize())))
}

//! Rays, shape casts, overlaps and the last step's contacts. They are no part of the contract.

use ubot_physics_api::{BodyHandle, DVec3, Pose, Shape};

use super::{ControlError, ReferenceSolver, controls::finite};
use crate::{
    collision::{AabbCast, Collider, ColliderCache, Hit, Piece, Ray},
    state::{BodyId, BodyRef},
};

/// Casts are cut to this length, in metres. It reaches from any legal position to any other.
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
        let origin = finite("origin", origin)?;
        let (direction, length) = direction_and_length(motion)?;
        let ray = Ray { origin, direction };
        let cast = |collider: &Collider, pose: &Pose, limit: f64| {
            collider.cast_ray(&ray.in_frame(pose), limit)
        };
        Ok(self.nearest_hit(&ray.aabb_cast(), length, accept, cast))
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
        let (direction, length) = direction_and_length(motion)?;
        if length == 0.0 {
            return Ok(None);
        }
        let path = AabbCast::new(&piece.convex.bounds(&piece.pose), direction);
        let cast = |collider: &Collider, pose: &Pose, limit: f64| {
            let to_local = pose.inverse();
            collider.cast_piece(
                &piece.placed(&to_local),
                to_local.rotation * direction,
                limit,
            )
        };
        Ok(self.nearest_hit(&path, length, accept, cast))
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
            |id, collider, pose| {
                if collider.overlaps(&piece.placed(&pose.inverse())) {
                    found.push(bodies.name(id));
                }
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

    /// `cast` takes a collider, its pose and the distance to beat, and returns a hit in its frame.
    #[inline]
    fn nearest_hit(
        &self,
        path: &AabbCast,
        mut limit: f64,
        accept: impl Fn(BodyRef) -> bool,
        cast: impl Fn(&Collider, &Pose, f64) -> Option<Hit>,
    ) -> Option<CastHit> {
        let (bodies, mut nearest) = (self.world.state().bodies(), None::<CastHit>);
        let mut visit = |id, collider: &Collider, pose: &Pose, limit: &mut f64| {
            let body = bodies.name(id);
            if accept(body)
                && let Some(hit) = cast(collider, pose, *limit).map(|hit| hit.placed(pose))
                // A tie goes to the least name, so that it does not depend on the BVHs' shape.
                && nearest.is_none_or(|best| (hit.distance, body) < (best.distance, best.body))
            {
                *limit = hit.distance;
                nearest = Some(CastHit {
                    body,
                    distance: hit.distance,
                    point: hit.point,
                    normal: hit.normal,
                });
            }
        };
        let (statics, kinematics, dynamic) = (&bodies.statics, &bodies.kinematics, &bodies.dynamic);
        statics.proxies.cast(path, &mut limit, |slot, limit| {
            let body = &statics[slot];
            visit(BodyId::Static(slot), &body.collider, &body.pose, limit);
        });
        kinematics.proxies.cast(path, &mut limit, |slot, limit| {
            let body = &kinematics[slot];
            visit(BodyId::Kinematic(slot), &body.collider, &body.pose, limit);
        });
        let path = path.expanded(bodies.proxy_error);
        dynamic.proxies.cast(&path, &mut limit, |slot, limit| {
            let body = &dynamic[slot];
            visit(BodyId::Dynamic(slot), &body.collider, &body.pose, limit);
        });
        nearest
    }
}

/// The length is at most [`MAX_CAST`]. No motion has the direction +X.
#[inline]
fn direction_and_length(motion: DVec3) -> Result<(DVec3, f64), ControlError> {
    // Scaled first, since the square of a very long or very short vector does not fit an `f64`.
    let scale = finite("motion", motion)?.abs().max_element();
    let (direction, length) = (motion / scale).normalize_and_length();
    Ok((direction, (length * scale).min(MAX_CAST)))
}

fn placed_piece(shape: &Shape, pose: Pose) -> Result<Piece, ControlError> {
    pose.validate()?;
    let collider = ColliderCache::default()
        .build(std::slice::from_ref(shape))
        .map_err(|error| ControlError::BadShape(error.to_string()))?;
    let piece = collider
        .only_piece()
        .ok_or_else(|| ControlError::BadShape("it is a mesh".into()))?;
    Ok(piece.placed(&Pose::new(pose.position, pose.rotation.normalize())))
}

//! Rays, shape casts, overlaps and the last step's contacts. They are no part of the contract.

use std::iter::{empty, once};

use smallvec::{SmallVec, smallvec};
use ubot_physics_api::{BodyHandle, DVec3, Pose, Shape};

use super::{ControlError, ReferenceSolver, controls::finite};
use crate::{
    collision::{AabbCast, ColliderCache, Hit, PACKET, Piece, Ray, RayPacket, furthest},
    state::BodyRef,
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
        Ok(self.cast_packet((ray, length), empty(), accept)[0])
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
        let (bodies, mut nearest) = (self.world.state().bodies(), None);
        let path = AabbCast::new(&piece.convex.bounds(&piece.pose), direction);
        bodies.cast(
            &path.expanded(bodies.proxy_error),
            length,
            |id, collider, pose, limit| {
                let (body, to_local) = (bodies.name(id), pose.inverse());
                if accept(body)
                    && let Some(hit) = collider.cast_piece(
                        &piece.placed(&to_local),
                        to_local.rotation * direction,
                        *limit,
                    )
                {
                    *limit = keep_nearer(&mut nearest, body, hit.placed(pose));
                }
            },
        );
        Ok(nearest)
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

    /// Casts `first` together with the leading ones of `others` that are close to it, each for its
    /// length. Returns their first hits.
    #[inline]
    pub(super) fn cast_packet(
        &self,
        first: (Ray, f64),
        others: impl Iterator<Item = (Ray, f64)> + Clone,
        accept: impl Fn(BodyRef) -> bool,
    ) -> SmallVec<[Option<CastHit>; PACKET]> {
        let bodies = self.world.state().bodies();
        let packet =
            RayPacket::from_leading(first.0, others.clone().map(|it| it.0), bodies.proxy_error);
        let lengths = once(first).chain(others).map(|it| it.1.min(MAX_CAST));
        let mut limits: SmallVec<[f64; PACKET]> = lengths.take(packet.len()).collect();
        let mut nearest: SmallVec<[_; PACKET]> = smallvec![None; packet.len()];
        bodies.cast(&packet, furthest(&limits), |id, collider, pose, limit| {
            let body = bodies.name(id);
            if accept(body) {
                collider.cast_rays(pose, &packet, &mut limits, |index, hit| {
                    keep_nearer(&mut nearest[index], body, hit);
                });
                *limit = furthest(&limits);
            }
        });
        nearest
    }
}

/// Returns the nearer distance. A tie goes to the least name and normal, so that it does not depend
/// on the order in which the BVHs are searched.
#[inline]
fn keep_nearer(nearest: &mut Option<CastHit>, body: BodyRef, hit: Hit) -> f64 {
    let Hit {
        distance,
        point,
        normal,
    } = hit;
    let rank = |hit: &CastHit| (hit.distance, hit.body, hit.normal.to_array());
    let new = CastHit {
        body,
        distance,
        point,
        normal,
    };
    match nearest {
        Some(best) if rank(best) <= rank(&new) => best.distance,
        _ => nearest.insert(new).distance,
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

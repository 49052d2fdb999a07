//! Ray casts, shape casts and overlap tests against a collider.

use std::cell::Cell;

use ubot_physics_api::{DVec3, Pose};

use super::{
    AabbCast, Cast, Collider, Convex, Piece, RayPacket, WarmStart,
    ray::{Entry, TriangleRay},
    separation::separation,
    time_of_impact::{CAST_TOLERANCE, time_of_impact},
};
use crate::tuning::SMOOTH_COSINE;

/// A cast looks this far past its end, in metres, to confirm a touch at the very end.
const OVERRUN: f64 = 1e-6;
/// A motion within this angle of a triangle's plane, in radians, slides along it.
const PARALLEL: f64 = 1e-12;
/// A point this near a plane, in metres, lies on it but for rounding.
const ON_PLANE: f64 = 1e-11;

/// Where a cast first meets a surface.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    /// How far the ray or the shape has moved, in metres.
    pub(crate) distance: f64,
    pub(crate) point: DVec3,
    /// Out of the collider. Zero for a ray that starts inside.
    pub(crate) normal: DVec3,
}

impl Hit {
    /// Transforms a hit from the local frame of `pose`.
    #[inline]
    pub(crate) fn placed(self, pose: &Pose) -> Self {
        Self {
            point: pose.transform_point(self.point),
            normal: pose.rotation * self.normal,
            ..self
        }
    }
}

/// The greatest of a packet's limits.
#[inline]
pub(crate) fn furthest(limits: &[f64]) -> f64 {
    limits
        .iter()
        .fold(0.0, |most, &limit| if limit > most { limit } else { most })
}

impl Collider {
    /// Casts a packet against the collider placed at `pose`. Each hit within a ray's limit shortens
    /// that, and is passed to `found` with the ray's index, in the packet's frame.
    #[inline]
    pub(crate) fn cast_rays(
        &self,
        pose: &Pose,
        packet: &RayPacket,
        limits: &mut [f64],
        mut found: impl FnMut(usize, Hit),
    ) {
        let mut offer = |index: usize, entry: Option<Entry>, frame: &Pose, limits: &mut [f64]| {
            if let Some(Entry { distance, normal }) =
                entry.filter(|it| it.distance <= limits[index])
            {
                limits[index] = distance;
                let (point, normal) = (packet.ray(index).at(distance), frame.rotation * normal);
                found(
                    index,
                    Hit {
                        distance,
                        point,
                        normal,
                    },
                );
            }
        };
        let mut cast_at_piece = |piece: &Piece, limits: &mut [f64]| {
            let (frame, convex) = (*pose * piece.pose, &piece.convex);
            let center = frame.transform_point(convex.inner_ball().0);
            for index in packet.near_ball(center, convex.outer_radius(), limits) {
                offer(
                    index,
                    packet.ray(index).in_frame(&frame).enter(convex),
                    &frame,
                    limits,
                );
            }
        };
        if let Some(piece) = self.only_piece() {
            return cast_at_piece(piece, limits);
        }

        let (local, mut limit) = (packet.in_frame(pose), furthest(limits));
        self.cast_pieces(&local, &mut limit, |piece, limit| {
            cast_at_piece(piece, limits);
            *limit = furthest(limits);
        });
        for mesh in &self.meshes {
            mesh.bvh.cast(&local, &mut limit, |triangle, limit| {
                let (corners, mut is_shorter) = (mesh.corners(triangle), false);
                for index in local.near_triangle(corners) {
                    let entry = TriangleRay::new(&local.ray(index)).enter(corners);
                    offer(index, entry, pose, limits);
                    is_shorter = true;
                }
                if is_shorter {
                    *limit = furthest(limits);
                }
            });
        }
    }

    /// Returns the nearest hit of `moving` within `limit` metres along the unit `direction`, all in
    /// the collider's frame. What it starts in and moves out of is no hit.
    pub(crate) fn cast_piece(&self, moving: &Piece, direction: DVec3, limit: f64) -> Option<Hit> {
        let cast = AabbCast::new(&moving.convex.bounds(&moving.pose), direction);
        let (mut nearest, end, mut limit) = (None, limit, limit + OVERRUN);
        let mut offer = |target: &Piece, limit: &mut f64| {
            let aabb = target.convex.bounds(&target.pose).expanded(OVERRUN);
            if let Some(skipped) = cast.entry(&aabb, *limit)
                && let Some(found) = target.cast_piece(moving, direction, skipped, *limit)
                && found.hit.distance <= end
                && (nearest.is_none() || found.rank < *limit)
            {
                (nearest, *limit) = (Some(found.hit), found.rank);
            }
        };
        self.cast_pieces(&cast, &mut limit, &mut offer);
        for mesh in &self.meshes {
            mesh.bvh.cast(&cast, &mut limit, |triangle, limit| {
                let facet = mesh.facet(triangle);
                // Triangles stop only what comes from the front.
                if facet.normal.dot(direction) < -PARALLEL {
                    offer(&Piece::from(facet), limit);
                }
            });
        }
        nearest
    }

    /// Whether `piece` overlaps any of the collider's pieces or triangles.
    pub(crate) fn overlaps(&self, piece: &Piece) -> bool {
        let (region, is_found) = (piece.convex.bounds(&piece.pose), Cell::new(false));
        self.search(
            |bounds| !is_found.get() && bounds.overlaps(&region),
            |other| is_found.set(piece.separation_from(other, DVec3::ZERO).gap < 0.0),
        );
        is_found.get()
    }
}

/// A hit on one piece.
struct Candidate {
    hit: Hit,
    /// The least rank wins. It is the distance, or a little more for a hit that should lose a tie.
    rank: f64,
}

impl Piece {
    /// Casts `moving` at this piece. It is known to move freely for the first `skipped` metres.
    fn cast_piece(
        &self,
        moving: &Piece,
        direction: DVec3,
        skipped: f64,
        limit: f64,
    ) -> Option<Candidate> {
        // In the moving shape's frame, and from beside the target, where coordinates are small.
        let start = moving.pose.position + direction * skipped;
        let frame = Pose::new(start, moving.pose.rotation);
        let to_moving = frame.rotation.conjugate();
        let offset = to_moving * (self.pose.position - start);
        let (rotation, velocity) = (to_moving * self.pose.rotation, to_moving * direction);
        let pose_at = |distance: f64| Pose::new(offset - velocity * distance, rotation);

        let (a, b, cache) = (&moving.convex, &self.convex, &mut WarmStart::default());
        let mut measure = |distance, guess| separation(a, b, &pose_at(distance), guess, cache);
        let (first, remaining) = (measure(0.0, None), limit - skipped + OVERRUN);
        let impact = time_of_impact(first, velocity, remaining, CAST_TOLERANCE, measure)?;
        let (found, overlap) = (impact.separation, -first.gap.min(0.0));
        let time = if overlap > 0.0 { 0.0 } else { impact.time };

        let distance = skipped + time;
        let mut rank = distance;
        let mut normal = rotation.conjugate() * found.normal;
        if let Convex::Facet(facet) = &self.convex {
            // An internal edge offers normals that the neighbouring triangle hides. So the face's
            // own is taken, unless the shape has dipped through its plane beside a convex edge.
            let front = rotation * facet.normal;
            let lowest = moving.convex.support(-front) - pose_at(time).transform_point(found.on_b);
            let dips = front.dot(lowest) - moving.convex.radius() < -overlap - ON_PLANE;
            // A ridge that is too flat to count as sharp still has normals of its own.
            let is_ridge = overlap == 0.0 && normal.dot(facet.normal) > SMOOTH_COSINE;
            if !(dips && (is_ridge || facet.is_sharp_at(found.on_b))) {
                normal = facet.normal;
                // At a vertex, another triangle may hold the convex edge that was really hit.
                rank += if dips { OVERRUN } else { 0.0 };
            }
        }
        let hit = Hit {
            distance,
            point: found.on_b + normal * self.convex.radius(),
            normal,
        };
        let hit = hit.placed(&self.pose);
        Some(Candidate { hit, rank })
    }
}

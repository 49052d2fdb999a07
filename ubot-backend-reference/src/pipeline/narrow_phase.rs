//! The narrow phase for one body: the contact manifolds of the pairs that it owns.
//!
//! Contacts are speculative: they are made before the shapes touch, so the solver can stop them on
//! arrival.

use std::{cell::Cell, mem::take};

use ubot_physics_api::{DVec3, Pose, glam::Vec3};

use super::{
    reduction::{ManifoldBuilder, empty_manifold, inherit_impulses},
    span::Span,
};
use crate::{
    collision::{
        Aabb, Approach, Collider, Convex, Patch, PatchFinder, PatchPoint, Piece, Seams, Tolerances,
    },
    state::{Body, BodyId, BodyView, Manifold, Pair, PairCache, Params},
    tuning::AABB_MARGIN,
};

/// The buffers for one body's contacts. Points are in world axes and relative to its centre of
/// mass, so they are as precise 100 km out as at the origin.
#[derive(Debug, Default)]
pub(super) struct NarrowPhase {
    /// The body's pieces that may touch, each with the number of the pair.
    candidates: Vec<(u32, u32)>,
    finder: PatchFinder,
    patches: Vec<Patch>,
    points: Vec<PatchPoint>,
    /// The other piece of each patch between the present piece and the scene.
    scene_pieces: Vec<Piece>,
    seams: Seams,
    /// The manifolds that are being replaced, sorted by the other body.
    old: Vec<Manifold>,
    builder: ManifoldBuilder,
}

impl NarrowPhase {
    /// Replaces the manifolds of the due pairs in `cache`, and of those that it no longer has.
    #[inline]
    pub(super) fn update<'a>(
        &mut self,
        body: &Body,
        cache: &mut PairCache,
        view: impl Fn(BodyId) -> Option<BodyView<'a>>,
        params: &Params,
        span: Span,
    ) {
        let PairCache {
            pairs,
            manifolds,
            ended,
            ..
        } = cache;
        self.old.clear();
        self.old.extend(manifolds.extract_if(.., |manifold| {
            let pair = pairs.binary_search_by_key(&manifold.other, |pair| pair.other);
            !pair.is_ok_and(|pair| !pairs[pair].is_due)
        }));
        self.old.sort_unstable_by_key(|old| old.other);

        let (margin, tolerances) = (
            body.margin(params.gravity, span.seconds),
            span.tolerances(body),
        );
        let relative = |other| Relative::new(body, other, margin, span);
        let frame = Pose::new(body.pose.position - body.center, body.pose.rotation);
        self.candidates.clear();
        for (pair, number) in pairs.iter_mut().zip(0..).filter(|(pair, _)| pair.is_due) {
            (pair.is_due, pair.is_in_place) = (false, span.is_substep);
            if let Some(other) = view(pair.other) {
                if other.is_ignored_by(body) {
                    pair.expiry = f64::INFINITY;
                    continue;
                }
                pair.expiry = body.motion.odometer + other.odometer_at(span.start());
                match distance_of_spheres(body, other, margin) {
                    Some(distance) => pair.expiry += distance - margin,
                    None if body.collider.only_piece().is_some() => {
                        self.candidates.push((0, number))
                    }
                    None => self.find_candidates(body, &frame, &relative(other), number),
                }
            }
        }

        // By piece, and for each the scene last, so that its patches are contiguous.
        let mut candidates = take(&mut self.candidates);
        candidates.sort_unstable();
        self.patches.clear();
        self.points.clear();
        for of_piece in candidates.chunk_by(|a, b| a.0 == b.0) {
            let own = body.collider.pieces[of_piece[0].0 as usize].placed(&frame);
            self.scene_pieces.clear();
            for &(_, number) in of_piece {
                let pair = &mut pairs[number as usize];
                let Some(other) = view(pair.other) else {
                    continue;
                };
                let distance =
                    self.collide(&own, &relative(other), pair, number as usize, &tolerances);
                if body.collider.only_piece().is_some() {
                    pair.expiry += (distance - margin).max(0.0);
                }
            }
            let first = self.patches.len() - self.scene_pieces.len();
            self.seams.hide(
                &own,
                &mut self.patches[first..],
                &self.scene_pieces,
                tolerances.flush,
            );
        }
        self.candidates = candidates;

        for hidden in self.patches.extract_if(.., |patch| patch.points.is_empty()) {
            // As the next guess, a seam's normal would be kept until the overlap passed for a real one.
            pairs[hidden.pair].axis = Vec3::ZERO;
        }
        self.patches
            .sort_unstable_by(|a, b| a.pair.cmp(&b.pair).then(a.gap.total_cmp(&b.gap)));
        for patches in self.patches.chunk_by_mut(|a, b| a.pair == b.pair) {
            let pair = &mut pairs[patches[0].pair];
            if patches.iter().any(|patch| patch.gap > margin) {
                // Found along this path, and valid for no other.
                pair.expiry = f64::NEG_INFINITY;
            }
            let Some(other) = view(pair.other) else {
                continue;
            };
            let empty = empty_manifold(body, pair.other, other, params);
            self.builder.build(
                &empty,
                patches,
                &self.points,
                &tolerances,
                |mut manifold| {
                    inherit_impulses(&mut manifold, &mut self.old);
                    manifolds.push(manifold);
                },
            );
        }
        if span.continues_step {
            let loaded = self.old.iter().filter(|old| old.total() > 0.0);
            ended.extend(loaded.map(|&old| (old, body.center)));
        }
    }

    /// The mid phase for a compound: its pieces that are near the other body of pair `number`.
    fn find_candidates(&mut self, body: &Body, frame: &Pose, other: &Relative, number: u32) {
        let to_body = frame.inverse();
        let region = other.collider.bounds_at(&(to_body * other.pose));
        let region = region
            .swept(to_body.rotation * -other.displacement)
            .expanded(other.margin);
        body.collider.search_pieces(
            |aabb| aabb.overlaps(&region),
            |piece| self.candidates.push((piece as u32, number)),
        );
    }

    /// Adds the patches between one piece and the other body of pair `number`. Returns a lower
    /// bound on their distance, which is 0 if there is a patch.
    fn collide(
        &mut self,
        own: &Piece,
        other: &Relative,
        pair: &mut Pair,
        number: usize,
        tolerances: &Tolerances,
    ) -> f64 {
        let to_own = own.pose.inverse();
        let other_in_own = to_own * other.pose;
        let drift = to_own.rotation * other.displacement;
        let (id, warm_start) = (pair.other, &mut pair.warm_start);
        let mut collide_piece = |piece: &Piece, pose: Pose, guess: Option<DVec3>| {
            let approach = Approach {
                pose,
                drift,
                margin: other.margin,
                guess,
                tolerances: *tolerances,
            };
            let finder = &mut self.finder;
            let distance = finder.find(&own.convex, &piece.convex, &approach, warm_start);
            pair.is_in_place &= finder.arrival == 0.0;
            if finder.points.is_empty() {
                return distance;
            }
            let (first, mut gap) = (self.points.len(), f64::INFINITY);
            for point in &finder.points {
                gap = gap.min(point.gap);
                let at = own.pose.transform_point(point.at);
                self.points.push(PatchPoint { at, ..*point });
            }
            self.patches.push(Patch {
                normal: own.pose.rotation * finder.normal,
                gap,
                points: first..self.points.len(),
                radius: own.convex.radius(),
                other_radius: piece.convex.radius(),
                is_cylinder: [own, piece].map(|piece| matches!(piece.convex, Convex::Cylinder(_))),
                pair: number,
                advance: other.displacement * finder.arrival,
            });
            if !id.is_dynamic() {
                self.scene_pieces.push(piece.placed(&other.pose));
            }
            0.0
        };

        if let Some(piece) = other.collider.only_piece() {
            let guess = (to_own.rotation * pair.axis.as_dvec3()).try_normalize();
            let distance = collide_piece(piece, other_in_own * piece.pose, guess);
            pair.axis = (own.pose.rotation * self.finder.normal).as_vec3();
            return distance;
        }
        // The mid phase: the other's pieces and triangles near this piece's path.
        let own_in_other = other_in_own.inverse();
        let region = own.convex.bounds(&own_in_other);
        let region = region
            .swept(own_in_other.rotation * drift)
            .expanded(other.margin);
        let reach = (own.convex).bounding_capsule(&own_in_other, other.margin + drift.length());
        let is_near = Cell::new(false);
        other.collider.search(
            |aabb| aabb.overlaps(&region),
            |piece| {
                is_near.set(true);
                match &piece.convex {
                    Convex::Facet(facet) if !facet.may_reach(&reach) => {}
                    Convex::Facet(_) => _ = collide_piece(piece, other_in_own, None),
                    _ => _ = collide_piece(piece, other_in_own * piece.pose, None),
                }
            },
        );
        // A body above a terrain is within its AABB, and would otherwise search it after every move.
        if !is_near.get() && other.clearance > 0.0 {
            let wider = region.expanded(other.clearance);
            let wanted = |aabb: &Aabb| !is_near.get() && aabb.overlaps(&wider);
            other.collider.search(wanted, |_| is_near.set(true));
        }
        if is_near.get() {
            0.0
        } else {
            other.margin + other.clearance
        }
    }
}

/// The distance between two dynamic bodies' bounding spheres, if those cannot come within `margin`.
#[inline]
fn distance_of_spheres(body: &Body, other: BodyView, margin: f64) -> Option<f64> {
    let BodyView::Dynamic(other) = other else {
        return None;
    };
    let distance = body.center.distance(other.center) - body.motion.radius - other.motion.radius;
    let closing = body.motion.displacement.distance(other.motion.displacement);
    (distance > margin + closing).then_some(distance)
}

/// The other body of a pair, relative to the owner's centre of mass.
struct Relative<'a> {
    collider: &'a Collider,
    pose: Pose,
    /// The owner's displacement relative to it during the span.
    displacement: DVec3,
    /// The contact margin, and what rotation can close.
    margin: f64,
    /// How far beyond that it pays to know that nothing is near. A compound keeps no distances.
    clearance: f64,
}

impl<'a> Relative<'a> {
    #[inline]
    fn new(body: &Body, other: BodyView<'a>, margin: f64, span: Span) -> Self {
        let (collider, pose, displacement, angular_travel) = match other {
            BodyView::Dynamic(other) => (
                &other.collider,
                other.pose,
                other.motion.displacement,
                other.motion.angular_travel,
            ),
            BodyView::Obstacle(other) if other.travel == 0.0 => {
                (&other.collider, other.start, DVec3::ZERO, 0.0)
            }
            BodyView::Obstacle(other) => {
                let (start, end) = (other.pose_at(span.start()), other.pose_at(span.end()));
                let arm = body.center - start.position;
                let turned = end.rotation * (start.rotation.conjugate() * arm);
                let angle = other.turn().length() * (span.end() - span.start());
                let displacement = (end.position - start.position) + (turned - arm);
                (
                    &other.collider,
                    start,
                    displacement,
                    angle * body.motion.radius,
                )
            }
        };
        Self {
            collider,
            pose: Pose::new(pose.position - body.center, pose.rotation),
            displacement: body.motion.displacement - displacement,
            margin: margin + body.motion.angular_travel + angular_travel,
            clearance: body.collider.only_piece().map_or(0.0, |_| AABB_MARGIN),
        }
    }
}

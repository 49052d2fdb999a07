//! The narrow phase: each body updates the contact manifolds of the pairs that it owns.
//!
//! Contacts are speculative: they are made before the shapes touch, so the solver can stop them on
//! arrival. A pair is skipped until its bodies' odometers say that it could have changed, so a pile
//! at rest costs one comparison per pair.

use ubot_physics_api::{DVec3, Pose};

use super::{
    reduction::{ManifoldBuilder, empty_manifold, inherit_impulses},
    tick::Tick,
};
use crate::{
    collision::{Approach, Collider, Patch, PatchFinder, PatchPoint, Piece, Seams},
    parallel::{AHEAD, Pool, prefetch},
    state::{Bodies, Body, BodyId, BodyView, ConstraintGraph, Manifold, Pair, PairCache},
    tuning::{CONTACT_MARGIN, REUSE_DISTANCE, REUSE_SHARE},
};

pub(super) fn update_contacts(
    graph: &mut ConstraintGraph,
    bodies: &Bodies,
    scratch: &Pool<NarrowPhase>,
    tick: Tick,
) {
    tick.workers.for_each_chunk(
        &graph.awake,
        &mut graph.caches,
        0,
        &|chunk, caches, first| {
            scratch.with(|phase| phase.update_all(chunk, caches, first, bodies, tick));
        },
    );
}

/// Marks the pairs that have expired, and prefetches their bodies. Returns false if there are none.
#[inline]
fn mark_due_pairs(cache: &mut PairCache, index: u32, bodies: &Bodies) -> bool {
    let (mut any_due, mut scene_due) = (false, false);
    for pair in &mut cache.pairs {
        let theirs = match pair.other {
            BodyId::Dynamic(other) => bodies.forecasts.get(other),
            BodyId::Static(_) => 0.0,
            kinematic => match bodies.colliding(index, kinematic) {
                Some(BodyView::Obstacle(other)) => other.odometer + other.travel,
                _ => f64::INFINITY,
            },
        };
        if bodies.forecasts.get(index) + theirs >= pair.expiry {
            (pair.is_due, any_due) = (true, true);
            scene_due |= !pair.other.is_dynamic();
        }
    }
    if !any_due {
        return false;
    }
    for pair in &mut cache.pairs {
        // Seams lie between scene bodies, so these are updated together.
        pair.is_due |= scene_due && !pair.other.is_dynamic();
        if pair.is_due {
            bodies.prefetch(pair.other);
        }
    }
    true
}

/// Removes the due pairs whose proxies no longer overlap.
fn remove_separated_pairs(cache: &mut PairCache, index: u32, bodies: &Bodies) {
    let proxy = bodies.dynamic.proxies.get(index);
    // The other's slot may have been reused since, so ownership is tested again.
    cache.pairs.retain(|&Pair { other, is_due, .. }| {
        !is_due
            || (bodies.proxy(other).overlaps(proxy)
                && bodies.colliding(index, other).is_some()
                && bodies.owns_pair(index, other))
    });
}

/// The buffers for one body's contacts. Points are in world axes and relative to its centre of
/// mass, so they are as precise 100 km out as at the origin.
#[derive(Debug, Default)]
pub(super) struct NarrowPhase {
    finder: PatchFinder,
    patches: Vec<Patch>,
    points: Vec<PatchPoint>,
    /// The other piece of each patch between the present piece and the scene.
    scene_pieces: Vec<Piece>,
    seams: Seams,
    /// The manifolds that are being replaced.
    old: Vec<Manifold>,
    builder: ManifoldBuilder,
}

impl NarrowPhase {
    /// Updates the sorted bodies of `chunk`. `caches` starts at that of body number `first`.
    #[inline]
    fn update_all(
        &mut self,
        chunk: &[u32],
        caches: &mut [PairCache],
        first: usize,
        bodies: &Bodies,
        tick: Tick,
    ) {
        // Each body is updated one round late, so that its prefetches have time to arrive.
        let mut waiting = None;
        for (position, &index) in chunk.iter().enumerate() {
            let cache = &mut caches[index as usize - first];
            cache.has_slept = false;
            if tick.is_first {
                cache.ended.clear();
            }
            if cache.pairs.is_empty() {
                continue;
            }
            if mark_due_pairs(cache, index, bodies) {
                bodies.dynamic.prefetch(index);
                prefetch(cache.manifolds.as_slice());
                if let Some(index) = waiting.replace(index) {
                    self.update(index, &mut caches[index as usize - first], bodies, tick);
                }
            }
            if let Some(&later) = chunk.get(position + AHEAD) {
                prefetch(caches[later as usize - first].pairs.as_slice());
            }
        }
        if let Some(index) = waiting {
            self.update(index, &mut caches[index as usize - first], bodies, tick);
        }
    }

    /// Replaces the manifolds of one body's due pairs.
    fn update(&mut self, index: u32, cache: &mut PairCache, bodies: &Bodies, tick: Tick) {
        remove_separated_pairs(cache, index, bodies);
        let (body, pairs) = (&bodies.dynamic[index], &mut cache.pairs);
        self.old.clear();
        self.old.extend(cache.manifolds.extract_if(.., |manifold| {
            let is_kept = |pair: &Pair| !pair.is_due && pair.other == manifold.other;
            !pairs.iter().any(is_kept)
        }));
        self.patches.clear();
        self.points.clear();
        for pair in pairs.iter_mut().filter(|pair| pair.is_due) {
            pair.expiry = f64::INFINITY;
        }

        let reuse = REUSE_DISTANCE.min(REUSE_SHARE * body.motion.radius);
        let frame = Pose::new(body.pose.position - body.center, body.pose.rotation);
        for piece in &body.collider.pieces {
            let own = piece.placed(&frame);
            self.scene_pieces.clear();
            // The scene comes last, so that its patches are contiguous.
            for in_scene in [false, true] {
                for (number, pair) in pairs.iter_mut().enumerate() {
                    if !pair.is_due || in_scene == pair.other.is_dynamic() {
                        continue;
                    }
                    let Some(other) = bodies.get(pair.other) else {
                        continue;
                    };
                    let distance = match Relative::new(body, other) {
                        Ok(relative) => self.collide(&own, &relative, pair, number),
                        Err(distance) => distance,
                    };
                    let odometers = body.motion.odometer + other.odometer();
                    let slack = reuse + (distance - CONTACT_MARGIN).max(0.0);
                    pair.expiry = pair.expiry.min(odometers + slack);
                }
            }
            let first = self.patches.len() - self.scene_pieces.len();
            let patches = &mut self.patches[first..];
            self.seams.hide(&own, patches, &self.scene_pieces);
        }
        pairs.iter_mut().for_each(|pair| pair.is_due = false);

        self.patches.retain(|patch| !patch.points.is_empty());
        self.patches
            .sort_unstable_by(|a, b| a.pair.cmp(&b.pair).then(a.gap.total_cmp(&b.gap)));
        for patches in self.patches.chunk_by_mut(|a, b| a.pair == b.pair) {
            let pair = &mut pairs[patches[0].pair];
            if patches.iter().any(|patch| patch.gap > CONTACT_MARGIN) {
                // Found along this tick's path, and valid for no other.
                pair.expiry = f64::NEG_INFINITY;
            }
            let Some(other) = bodies.get(pair.other) else {
                continue;
            };
            let empty = empty_manifold(body, pair.other, other, tick.params);
            self.builder
                .build(&empty, patches, &self.points, |mut manifold| {
                    inherit_impulses(&mut manifold, &mut self.old);
                    cache.manifolds.push(manifold);
                });
        }
        if !tick.is_first {
            let loaded = self.old.iter().filter(|old| old.total() > 0.0);
            cache.ended.extend(loaded.map(|&old| (old, body.center)));
        }
    }

    /// Adds the patches between one piece and the other body of pair `number`. Returns a lower
    /// bound on their distance, which is 0 if there is a patch.
    fn collide(&mut self, own: &Piece, other: &Relative, pair: &mut Pair, number: usize) -> f64 {
        let to_own = own.pose.inverse();
        let other_in_own = to_own * other.pose;
        let drift = to_own.rotation * other.displacement;
        let (id, warm_start) = (pair.other, &mut pair.warm_start);
        let mut collide_piece = |piece: &Piece, guess: Option<DVec3>| {
            let approach = Approach {
                pose: other_in_own * piece.pose,
                drift,
                margin: other.margin,
                guess,
            };
            let finder = &mut self.finder;
            let distance = finder.find((&own.convex, &piece.convex), &approach, warm_start);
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
            let distance = collide_piece(piece, guess);
            pair.axis = (own.pose.rotation * self.finder.normal).as_vec3();
            return distance;
        }
        // The mid phase: the other's pieces and triangles near this piece's path.
        let own_in_other = other_in_own.inverse();
        let region = own.convex.bounds(&own_in_other);
        let region = region
            .swept(own_in_other.rotation * drift)
            .expanded(other.margin);
        other.collider.search(
            |aabb| aabb.overlaps(&region),
            |piece| _ = collide_piece(piece, None),
        );
        0.0
    }
}

/// The other body of a pair, relative to the owner's centre of mass.
struct Relative<'a> {
    collider: &'a Collider,
    pose: Pose,
    /// The owner's displacement relative to it in this tick.
    displacement: DVec3,
    /// The contact margin, and what rotation can close.
    margin: f64,
}

impl<'a> Relative<'a> {
    /// Returns the distance of their bounding spheres instead if those cannot meet in this tick.
    #[inline]
    fn new(body: &Body, other: BodyView<'a>) -> Result<Self, f64> {
        let (collider, pose, displacement, angular_travel) = match other {
            BodyView::Dynamic(other) => (
                &other.collider,
                other.pose,
                other.motion.displacement,
                other.motion.angular_travel,
            ),
            BodyView::Obstacle(other) => (
                &other.collider,
                other.start,
                other.displacement_at(body.center),
                other.turn().length() * body.motion.radius,
            ),
        };
        let displacement = body.motion.displacement - displacement;
        if let BodyView::Dynamic(other) = other {
            let distance =
                body.center.distance(other.center) - body.motion.radius - other.motion.radius;
            if distance > CONTACT_MARGIN + displacement.length() {
                return Err(distance);
            }
        }
        Ok(Self {
            collider,
            pose: Pose::new(pose.position - body.center, pose.rotation),
            displacement,
            margin: CONTACT_MARGIN + body.motion.angular_travel + angular_travel,
        })
    }
}

//! Contact reduction: merges a pair's patches into a few manifolds of at most four points.

use ubot_physics_api::{
    DVec3,
    glam::{Vec2, Vec3},
};

use crate::{
    collision::{Patch, PatchPoint, Tolerances},
    state::{Body, BodyId, BodyView, ContactPoint, Manifold, Params},
    tuning::MAX_FRICTION,
};

/// The most manifolds of one pair. The deepest are kept.
const MAX_MANIFOLDS: usize = 16;
/// A point must widen a manifold by this much to be added, in metres.
const MIN_WIDENING: f32 = 1e-6;
/// A point this far outside a manifold, as a fraction of its width, calls for a second one.
const MIN_OUTSIDE: f32 = 0.05;
/// A new manifold continues an old one whose normal is within this cosine of its own.
const SAME_CONTACT: f32 = 0.9;

/// A manifold between `body` and `other` that has no points yet.
pub(super) fn empty_manifold(
    body: &Body,
    id: BodyId,
    other: BodyView,
    params: &Params,
) -> Manifold {
    let (material, offset) = match other {
        BodyView::Dynamic(other) => (other.material, body.center - other.center),
        BodyView::Obstacle(other) => (other.material, DVec3::ZERO),
    };
    let (own, options) = (body.material, &params.options);
    let friction = options.friction_combine.of(own.friction, material.friction);
    let restitution = options
        .restitution_combine
        .of(own.restitution, material.restitution);
    Manifold {
        other: id,
        normal: Vec3::ZERO,
        offset: offset.as_vec3(),
        radii: [0.0; 2],
        is_cylinder: [false; 2],
        points: Default::default(),
        point_count: 0,
        friction: friction.min(MAX_FRICTION) as f32,
        restitution: restitution as f32,
        sliding: Vec3::ZERO,
        twisting: 0.0,
        friction_total: Vec3::ZERO,
    }
}

/// Warm starting: takes the impulses of the old manifold that `new` continues. Each goes to the
/// nearest new point, so their sum is kept when the points change.
///
/// `old` is sorted by the other body. The one that is continued loses its points there.
pub(super) fn inherit_impulses(new: &mut Manifold, old: &mut [Manifold]) {
    let cosine = |old: &Manifold| old.normal.dot(new.normal);
    let first = old.partition_point(|old| old.other < new.other);
    let continued = old[first..]
        .iter_mut()
        .take_while(|old| old.other == new.other)
        .filter(|old| old.point_count > 0 && cosine(old) > SAME_CONTACT)
        .min_by(|a, b| cosine(b).total_cmp(&cosine(a)));
    let Some(continued) = continued else {
        return;
    };
    let old = *continued;
    continued.point_count = 0;
    for from in old.points() {
        let distances = new
            .points()
            .iter()
            .map(|point| point.arm.distance_squared(from.arm));
        let nearer =
            |best: (usize, f32), next: (usize, f32)| if next.1 < best.1 { next } else { best };
        if let Some((nearest, _)) = distances.enumerate().reduce(nearer) {
            new.points[nearest].impulse += from.impulse;
            new.points[nearest].total += from.total;
        }
    }
    (new.sliding, new.twisting) = (old.sliding, old.twisting);
    // What the old normal carried and the new one does not is booked as friction.
    new.friction_total = old.friction_total + (old.normal - new.normal) * old.total();
}

#[derive(Debug, Default)]
pub(super) struct ManifoldBuilder {
    candidates: Vec<ContactPoint>,
}

impl ManifoldBuilder {
    /// Emits one manifold for each normal among `patches`, which come deepest first.
    pub(super) fn build(
        &mut self,
        empty: &Manifold,
        mut patches: &mut [Patch],
        points: &[PatchPoint],
        tolerances: &Tolerances,
        mut emit: impl FnMut(Manifold),
    ) {
        for _ in 0..MAX_MANIFOLDS {
            let Some(deepest) = patches.iter().position(|patch| !patch.points.is_empty()) else {
                return;
            };
            patches = &mut patches[deepest..];
            let (normal, advance, mut merged) = (patches[0].normal, patches[0].advance, 0);
            let radii = [patches[0].radius as f32, patches[0].other_radius as f32];
            let is_cylinder = patches[0].is_cylinder;
            self.candidates.clear();
            for patch in patches
                .iter_mut()
                .filter(|t| t.normal.dot(normal) > tolerances.merge_cosine)
            {
                let taken = &points[std::mem::take(&mut patch.points)];
                self.candidates
                    .extend(taken.iter().map(|point| ContactPoint {
                        arm: (point.at - normal * patch.radius).as_vec3(),
                        gap: point.gap as f32,
                        ..ContactPoint::default()
                    }));
                merged += 1;
            }

            let mut manifold = *empty;
            (manifold.normal, manifold.radii) = (normal.as_vec3(), radii);
            manifold.is_cylinder = is_cylinder;
            if manifold.other.is_dynamic() {
                manifold.offset += advance.as_vec3();
            }
            let count = self.candidates.len();
            if merged == 1 && count <= 4 {
                manifold.points[..count].copy_from_slice(&self.candidates);
                manifold.point_count = count as u8;
                emit(manifold);
                continue;
            }
            choose_four(&self.candidates, tolerances, &mut manifold);
            emit(manifold);
            if tolerances.keeps_outline && manifold.point_count == 4 {
                self.keep_points_outside(&manifold);
                if !self.candidates.is_empty() {
                    choose_four(&self.candidates, tolerances, &mut manifold);
                    emit(manifold);
                }
            }
        }
    }

    /// Keeps the candidates that lie well outside the manifold's four points, as on a round face.
    fn keep_points_outside(&mut self, manifold: &Manifold) {
        let flat = projection(manifold.normal);
        let [a, b, c, d] = manifold.points.map(|point| flat(&point));
        let least = MIN_OUTSIDE * a.distance(b);
        self.candidates.retain(|point| {
            let triangles = [[a, b, c], [a, b, d], [a, c, d], [b, c, d]];
            triangles
                .iter()
                .all(|triangle| distance_to(triangle, flat(point)) > least)
        });
    }
}

/// Projects a point onto the plane across `normal`.
#[inline]
fn projection(normal: Vec3) -> impl Fn(&ContactPoint) -> Vec2 {
    let (u, v) = normal.any_orthonormal_pair();
    move |point| Vec2::new(point.arm.dot(u), point.arm.dot(v))
}

/// Chooses the points that support the body best: a deepest one, and then each time the one that
/// widens the support most, with those that do not yet touch counting less.
fn choose_four(candidates: &[ContactPoint], tolerances: &Tolerances, manifold: &mut Manifold) {
    let (chosen, level) = (&mut manifold.points, tolerances.level as f32);
    let least_gap = candidates
        .iter()
        .map(|point| point.gap)
        .fold(f32::INFINITY, f32::min);
    let middle = candidates.iter().map(|point| point.arm).sum::<Vec3>() / candidates.len() as f32;
    let is_deepest = |point: &ContactPoint| point.gap <= least_gap + level;
    chosen[0] = best(candidates, |point| {
        if is_deepest(point) {
            point.arm.distance(middle)
        } else {
            -1.0
        }
    })
    .1;

    let flat = projection(manifold.normal);
    let mut support = [flat(&chosen[0]); 3];
    for count in 1..4 {
        let (widening, point) = best(candidates, |point| {
            let weight = 1.0 + (point.gap - least_gap) / tolerances.support as f32;
            distance_to(&support[..count], flat(point)) / weight
        });
        if widening < MIN_WIDENING {
            manifold.point_count = count as u8;
            return;
        }
        chosen[count] = point;
        support[count % 3] = flat(&point);
    }
    manifold.point_count = 4;
}

/// The first candidate with the highest score, and that score.
#[inline]
fn best(candidates: &[ContactPoint], score: impl Fn(&ContactPoint) -> f32) -> (f32, ContactPoint) {
    let scored = candidates.iter().map(score).zip(0..);
    let (score, index) = scored.fold(
        (f32::MIN, 0),
        |best, next| {
            if next.0 > best.0 { next } else { best }
        },
    );
    (score, candidates[index])
}

/// The distance from `point` to a point, segment or triangle.
#[inline]
fn distance_to(corners: &[Vec2], point: Vec2) -> f32 {
    let to_edge = |from: Vec2, to: Vec2| {
        let (along, offset) = (to - from, point - from);
        let share = (offset.dot(along) / along.length_squared()).clamp(0.0, 1.0);
        (
            (offset - along * share).length_squared(),
            along.perp_dot(offset),
        )
    };
    match *corners {
        [a, b] => to_edge(a, b).0.sqrt(),
        [a, b, c] => {
            let (ab, bc, ca) = (to_edge(a, b), to_edge(b, c), to_edge(c, a));
            let is_inside = ab.1 * bc.1 > 0.0 && bc.1 * ca.1 > 0.0;
            if is_inside {
                0.0
            } else {
                ab.0.min(bc.0).min(ca.0).sqrt()
            }
        }
        _ => point.distance(corners[0]),
    }
}

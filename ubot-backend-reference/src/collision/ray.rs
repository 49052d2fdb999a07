//! Rays against the convex shapes and against triangles.

use std::hint::select_unpredictable;

use ubot_physics_api::{DVec3, Pose, glam::DVec2};

use super::{
    Aabb, Convex, WarmStart,
    aabb::{AabbCast, Cast},
    gjk::core_distance,
    hull::{Hull, Plane},
    separation::separation,
    time_of_impact::{CAST_TOLERANCE, time_of_impact},
};

/// A half line. `direction` has unit length.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ray {
    pub(crate) origin: DVec3,
    pub(crate) direction: DVec3,
}

/// Where a ray enters a shape.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) distance: f64,
    /// The outward unit normal, or zero for a ray that starts inside.
    pub(super) normal: DVec3,
}

const STARTS_INSIDE: Entry = Entry {
    distance: 0.0,
    normal: DVec3::ZERO,
};

/// The part of a ray's whole line that lies in a convex shape. `enter` may be negative.
#[derive(Clone, Copy)]
struct Span {
    enter: f64,
    exit: f64,
    /// The outward normal at `enter`, of any length.
    normal: DVec3,
}

impl Ray {
    #[inline]
    pub(crate) fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// The same ray in the local frame of `pose`.
    #[inline]
    pub(crate) fn in_frame(&self, pose: &Pose) -> Self {
        let to_local = pose.rotation.conjugate();
        Self {
            origin: to_local * (self.origin - pose.position),
            direction: to_local * self.direction,
        }
    }

    /// Returns where the ray enters `convex`, which is in its frame. A ray that starts on the
    /// surface hits it only if it goes in.
    #[inline]
    pub(super) fn enter(&self, convex: &Convex) -> Option<Entry> {
        let span = match convex {
            Convex::Ball(ball) => sphere_span(self.origin, self.direction, ball.radius)?,
            Convex::Capsule(capsule) => self.capsule_span(capsule.radius, capsule.segment.b)?,
            Convex::Cuboid(cuboid) => self.cuboid_span(cuboid.half_extents)?,
            Convex::Cylinder(cylinder) => {
                self.cylinder_span(cylinder.radius, cylinder.half_height)?
            }
            Convex::Hull(hull) => match hull.planes() {
                Some(planes) => self.polytope_span(planes.iter().copied())?,
                None => return self.enter_large_hull(convex, hull),
            },
            Convex::Facet(facet) => return TriangleRay::new(self).enter(facet.corners()),
        };
        if span.enter < 0.0 {
            return (span.exit > 0.0).then_some(STARTS_INSIDE);
        }
        Some(Entry {
            distance: span.enter,
            normal: span.normal.normalize_or(-self.direction),
        })
    }

    /// An infinite cylinder, which is a circle when seen along its axis, clipped by two planes.
    fn cylinder_span(&self, radius: f64, half_height: f64) -> Option<Span> {
        let caps = [DVec3::Z, DVec3::NEG_Z].map(|normal| Plane {
            normal,
            offset: half_height,
        });
        let origin = self.origin.with_z(0.0);
        let (across, speed) = self.direction.with_z(0.0).normalize_and_length();
        if speed == 0.0 {
            return self
                .polytope_span(caps)
                .filter(|_| origin.length() <= radius);
        }
        let mut tube = sphere_span(origin, across, radius)?;
        (tube.enter, tube.exit) = (tube.enter / speed, tube.exit / speed);
        self.clip(tube, caps)
    }

    /// A capsule is the union of two balls and a cylinder, whose flat ends lie within the balls.
    fn capsule_span(&self, radius: f64, top: DVec3) -> Option<Span> {
        // Where the cylinder is entered first, the normal is radial, at its very rim too.
        let cylinder = self
            .cylinder_span(radius, top.z)
            .map(|span| match span.normal.z {
                0.0 => span,
                _ => Span {
                    normal: self.at(span.enter).with_z(0.0),
                    ..span
                },
            });
        let cap = |center: DVec3| sphere_span(self.origin - center, self.direction, radius);
        let parts = [cap(top), cap(-top), cylinder].into_iter().flatten();
        parts.reduce(|a, b| Span {
            exit: a.exit.max(b.exit),
            ..if b.enter < a.enter { b } else { a }
        })
    }

    #[inline]
    fn cuboid_span(&self, half_extents: DVec3) -> Option<Span> {
        let plane = |side: usize| Plane {
            normal: DVec3::AXES[side / 2] * [1.0, -1.0][side % 2],
            offset: half_extents[side / 2],
        };
        self.polytope_span((0..6).map(plane))
    }

    #[inline]
    fn polytope_span(&self, planes: impl IntoIterator<Item = Plane>) -> Option<Span> {
        let whole_line = Span {
            enter: f64::NEG_INFINITY,
            exit: f64::INFINITY,
            normal: DVec3::ZERO,
        };
        self.clip(whole_line, planes)
    }

    /// Cyrus-Beck clipping: keeps the part of `span` behind all the planes.
    #[inline]
    fn clip(&self, mut span: Span, planes: impl IntoIterator<Item = Plane>) -> Option<Span> {
        for plane in planes {
            let (height, closing) = (
                plane.distance(self.origin),
                -plane.normal.dot(self.direction),
            );
            let crossing = height / closing;
            if closing == 0.0 && height > 0.0 {
                return None;
            }
            // Which way a plane faces is as good as random, so that must not be a branch.
            let enter = select_unpredictable(closing > 0.0, crossing, f64::NEG_INFINITY);
            let exit = select_unpredictable(closing < 0.0, crossing, f64::INFINITY);
            span.normal = select_unpredictable(enter > span.enter, plane.normal, span.normal);
            (span.enter, span.exit) = (span.enter.max(enter), span.exit.min(exit));
        }
        (span.enter <= span.exit).then_some(span)
    }

    /// Casts a point, which needs a few support queries and not every plane.
    fn enter_large_hull(&self, convex: &Convex, hull: &Hull) -> Option<Entry> {
        // The cast starts beside the hull, where coordinates are small and precise.
        let skipped = AabbCast::new(&Aabb::around(self.origin, DVec3::ZERO), self.direction)
            .entry(&hull.aabb.expanded(hull.inner_radius), f64::MAX)?;
        let (point, start) = (Convex::ball(0.0), self.at(skipped));
        let pose_at = |distance: f64| Pose::from_position(-(start + self.direction * distance));
        let cache = &mut WarmStart::default();
        if skipped == 0.0 && core_distance(&point, convex, &pose_at(0.0), cache).distance == 0.0 {
            return Some(STARTS_INSIDE);
        }
        let mut measure =
            |distance, guess| separation(&point, convex, &pose_at(distance), guess, cache);
        let first = measure(0.0, None);
        let limit = 4.0 * (hull.outer_radius + hull.inner_radius);
        let impact = time_of_impact(first, self.direction, limit, CAST_TOLERANCE, measure)?;
        Some(Entry {
            distance: skipped + impact.time,
            normal: impact.separation.normal,
        })
    }
}

/// For a ball at the origin. Measuring from the line's closest point avoids the cancellation that
/// the quadratic formula suffers for a small, distant ball.
#[inline]
fn sphere_span(origin: DVec3, direction: DVec3, radius: f64) -> Option<Span> {
    let middle = -origin.dot(direction);
    let closest = origin + direction * middle;
    let half_chord_squared = radius * radius - closest.length_squared();
    (half_chord_squared >= 0.0).then(|| {
        let half_chord = half_chord_squared.sqrt();
        Span {
            enter: middle - half_chord,
            exit: middle + half_chord,
            normal: closest - direction * half_chord,
        }
    })
}

/// A ray prepared for the watertight triangle test of Woop, Benthin and Wald.
///
/// Each vertex is projected along the ray, to the same bits for every triangle that shares it. So
/// neighbours agree on which side of an edge the ray passes, and no ray slips between them.
pub(super) struct TriangleRay {
    ray: Ray,
    /// `u × v` is the ray's direction.
    u: DVec3,
    v: DVec3,
}

impl TriangleRay {
    #[inline]
    pub(super) fn new(ray: &Ray) -> Self {
        let u = ray.direction.any_orthonormal_vector();
        let v = ray.direction.cross(u);
        Self { ray: *ray, u, v }
    }

    /// Only the front of a triangle is hit.
    #[inline]
    pub(super) fn enter(&self, corners: [DVec3; 3]) -> Option<Entry> {
        let origin = self.ray.origin;
        let offsets = [
            corners[0] - origin,
            corners[1] - origin,
            corners[2] - origin,
        ];
        let project = |i: usize| DVec2::new(offsets[i].dot(self.u), offsets[i].dot(self.v));
        let (a, b, c) = (project(0), project(1), project(2));
        let weights = DVec3::new(c.perp_dot(b), a.perp_dot(c), b.perp_dot(a));
        if weights.min_element() < 0.0 {
            return None;
        }
        let [a, b, c] = corners;
        let normal = (b - a).cross(c - a).normalize_or_zero();
        let closing = -normal.dot(self.ray.direction);
        // At a grazing angle the plane's crossing is ill-conditioned, but lies between the corners.
        let depths = DVec3::from(offsets.map(|offset| offset.dot(self.ray.direction)));
        let crossing = -normal.dot(offsets[0]) / closing;
        let distance = crossing.max(depths.min_element()).min(depths.max_element());
        let is_hit = closing > 0.0 && weights.max_element() > 0.0 && distance >= 0.0;
        is_hit.then_some(Entry { distance, normal })
    }
}

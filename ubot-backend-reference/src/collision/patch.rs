//! Where two convex shapes touch, or are about to: a normal and the points that share it.
//!
//! Parry's general manifolds see four corners of a face, so a hull shaped like a can would stand
//! on a sliver of its base. Here whole faces are clipped against each other.

use ubot_physics_api::{DVec3, Pose};

use super::{
    Convex, WarmStart,
    clip::Polygon,
    mesh::Facet,
    separation::{Separation, gap_along, separation},
};
use crate::tuning::{CONTACT_MARGIN, FLUSH, SMOOTH_COSINE, TOUCHING_GAP};

/// Advances along a fast shape's path. A flat surface takes one, a near miss several.
const MAX_ADVANCES: usize = 8;
/// A face that stands steeper to the normal than this cosine touches in one point only.
const MIN_FACING: f64 = 0.5;

/// How shape `a` comes at shape `b` in this tick, in `a`'s frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Approach {
    /// The pose of `b`.
    pub(crate) pose: Pose,
    /// How far `a` would move against `b`.
    pub(crate) drift: DVec3,
    /// Points with a wider gap than this, at the closest approach, are left out.
    pub(crate) margin: f64,
    /// The normal that the pair last had.
    pub(crate) guess: Option<DVec3>,
}

/// A point of `a`'s core, and the present gap between the surfaces there, along the normal.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PatchPoint {
    pub(crate) at: DVec3,
    pub(crate) gap: f64,
}

/// Finds patches, and holds the last one found, in `a`'s frame.
#[derive(Debug, Default)]
pub(crate) struct PatchFinder {
    /// Empty if the shapes do not meet in this tick.
    pub(crate) points: Vec<PatchPoint>,
    /// The direction in which `a` leaves `b`, whether they meet or not.
    pub(crate) normal: DVec3,
    /// The share of the drift after which they meet.
    pub(crate) arrival: f64,
    face_a: Polygon,
    face_b: Polygon,
}

impl PatchFinder {
    /// Finds the patch, and gives a distance that the shapes are at least apart now.
    ///
    /// A fast shape is first advanced to where it meets the other, and the patch is taken there.
    /// The plane of its present nearest point would stop it on a path that misses.
    pub(crate) fn find(
        &mut self,
        shapes: (&Convex, &Convex),
        approach: &Approach,
        warm_start: &mut WarmStart,
    ) -> f64 {
        self.points.clear();
        self.arrival = 0.0;
        let Approach { drift, margin, .. } = *approach;
        let mut pose = approach.pose;
        if let Some(axis) = approach.guess {
            // Most pairs that were apart still are, along the same axis.
            let gap = gap_along(shapes.0, shapes.1, &pose, axis);
            if gap + axis.dot(drift).min(0.0) > margin {
                self.normal = axis;
                return gap;
            }
        }
        let Some(mut near) = measure(shapes, &pose, approach.guess, warm_start) else {
            return 0.0;
        };
        let gap_now = near.at.gap;
        self.normal = near.at.normal;

        let is_fast = drift.length_squared() > CONTACT_MARGIN * CONTACT_MARGIN;
        for _ in 0..if is_fast { MAX_ADVANCES } else { 0 } {
            let closing = -near.at.normal.dot(drift);
            if near.at.gap <= TOUCHING_GAP || closing <= 0.0 || self.arrival == 1.0 {
                break;
            }
            if near.at.gap - closing * (1.0 - self.arrival) > margin {
                return gap_now;
            }
            self.arrival = (self.arrival + near.at.gap / closing).min(1.0);
            pose.position = approach.pose.position - drift * self.arrival;
            match measure(shapes, &pose, Some(near.at.normal), warm_start) {
                Some(nearer) => near = nearer,
                None => return gap_now,
            }
        }
        if near.at.gap > margin {
            return gap_now;
        }

        self.normal = near.at.normal;
        self.clip_faces(shapes, &pose, &near.at, margin);
        let deepest = (self.points.iter().map(|point| point.gap)).fold(f64::INFINITY, f64::min);
        if near.is_exact {
            if deepest > near.at.gap + 0.2 * FLUSH {
                let (at, gap) = (near.at.on_a, near.at.gap);
                self.points.push(PatchPoint { at, gap });
            }
        } else if deepest < -CONTACT_MARGIN
            && separation(shapes.0, shapes.1, &pose, None, warm_start).gap > 0.0
        {
            // Behind the triangle's plane, but not through the triangle.
            self.points.clear();
        }
        if self.arrival > 0.0 {
            let closed = -self.normal.dot(drift) * self.arrival;
            (self.points.iter_mut()).for_each(|point| point.gap = (point.gap + closed).max(0.0));
        }
        gap_now
    }

    /// Collects the corners of the area where the two facing faces lie over each other.
    fn clip_faces(
        &mut self,
        (a, b): (&Convex, &Convex),
        pose: &Pose,
        near: &Separation,
        margin: f64,
    ) {
        if matches!(a, Convex::Ball(_)) || matches!(b, Convex::Ball(_)) {
            return;
        }
        let normal = near.normal;
        let normal_a = a.face(-normal, near.on_a, &mut self.face_a.corners);
        let in_b = pose.rotation.conjugate() * normal;
        let normal_b = pose.rotation * b.face(in_b, near.on_b, &mut self.face_b.corners);
        (self.face_b.corners.iter_mut()).for_each(|corner| *corner = pose.transform_point(*corner));

        // The face that is squarer to the normal gives the outline and the plane. The other is cut.
        let cut_b = -normal_a.dot(normal) > normal_b.dot(normal);
        let (cut, outline, up, plane) = if cut_b {
            (&mut self.face_b, &self.face_a.corners, -normal, normal_a)
        } else {
            (&mut self.face_a, &self.face_b.corners, normal, normal_b)
        };
        let plane = match (&cut.corners[..], &outline[..]) {
            (&[a0, a1], &[b0, b1]) if are_parallel(a1 - a0, b1 - b0) => {
                up.reject_from(b1 - b0).normalize_or_zero()
            }
            _ => plane,
        };
        let facing = plane.dot(up);
        if facing < MIN_FACING {
            return;
        }
        cut.cut_to(outline, up);
        for &corner in &cut.corners {
            let height = plane.dot(corner - outline[0]) / facing;
            let gap = height - a.radius() - b.radius();
            if gap <= margin {
                let at = corner + normal * if cut_b { height } else { 0.0 };
                self.points.push(PatchPoint { at, gap });
            }
        }
    }
}

fn are_parallel(a: DVec3, b: DVec3) -> bool {
    a.dot(b).abs() > SMOOTH_COSINE * a.length() * b.length()
}

/// A [`Separation`] as a contact should see it.
struct Measure {
    at: Separation,
    /// False if it was measured to a triangle's whole plane, so its point may lie beside the triangle.
    is_exact: bool,
}

/// `None` for a shape behind a triangle.
#[inline]
fn measure(
    shapes: (&Convex, &Convex),
    pose: &Pose,
    guess: Option<DVec3>,
    warm_start: &mut WarmStart,
) -> Option<Measure> {
    match shapes.1 {
        Convex::Facet(facet) => measure_to_facet(shapes, facet, pose, warm_start),
        _ => Some(Measure {
            at: separation(shapes.0, shapes.1, pose, guess, warm_start),
            is_exact: true,
        }),
    }
}

/// A triangle pushes along its own normal, except at an edge or corner that is really there.
fn measure_to_facet(
    shapes @ (a, _): (&Convex, &Convex),
    facet: &Facet,
    pose: &Pose,
    warm_start: &mut WarmStart,
) -> Option<Measure> {
    let (front, on_b) = (pose.rotation * facet.normal, facet.triangle.a);
    let level = facet.normal.dot(on_b) + front.dot(pose.position);
    if front.dot(a.inner_ball().0) < level {
        return None;
    }
    let on_a = a.support(-front);
    let to_plane = Measure {
        at: Separation {
            normal: front,
            gap: front.dot(on_a) - level - a.radius(),
            on_a,
            on_b,
        },
        is_exact: false,
    };
    let is_round = a.radius() > 0.0;
    if facet.is_smooth() && !is_round {
        return Some(to_plane);
    }
    let mut at = separation(shapes.0, shapes.1, pose, None, warm_start);
    let facing = at.normal.dot(front);
    let is_real = facing > SMOOTH_COSINE || (facing > -0.1 && facet.is_sharp_at(at.on_b));
    if !is_real {
        if !is_round {
            return Some(to_plane);
        }
        at.normal = front;
    }
    Some(Measure { at, is_exact: true })
}

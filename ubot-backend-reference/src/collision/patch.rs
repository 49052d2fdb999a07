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
use crate::tuning::SMOOTH_COSINE;

/// Steps of conservative advancement along a path. A flat surface takes one, a near miss several.
const MAX_ADVANCES: usize = 16;
/// A face that stands steeper to the normal than this cosine touches in one point only.
const MIN_FACING: f64 = 0.5;

/// How finely contacts are resolved. Lengths are in metres.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tolerances {
    /// Shapes this close touch.
    pub(crate) touching: f64,
    /// Gaps that differ by less than this are level.
    pub(crate) level: f64,
    /// A point with this much more gap counts half when a manifold's are chosen.
    pub(crate) support: f64,
    /// Whether a face that four points do not cover gets four more.
    pub(crate) keeps_outline: bool,
    /// A shorter path is not followed.
    pub(crate) least_sweep: f64,
    /// A ledge lower than this is a seam.
    pub(crate) flush: f64,
    /// Normals within this cosine share a manifold.
    pub(crate) merge_cosine: f64,
}

/// How shape `a` moves towards shape `b`, in `a`'s frame.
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
    pub(crate) tolerances: Tolerances,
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
    /// The fraction of the drift after which they meet.
    pub(crate) arrival: f64,
    face_a: Polygon,
    face_b: Polygon,
}

impl PatchFinder {
    /// Finds the patch, and returns a lower bound on the shapes' present distance.
    ///
    /// The plane between the present nearest points would stop `a` even on a path that misses `b`.
    /// So `a` is moved along its path by conservative advancement, until it touches or the plane no
    /// longer crosses the path, and the patch is taken there.
    pub(crate) fn find(
        &mut self,
        a: &Convex,
        b: &Convex,
        approach: &Approach,
        warm_start: &mut WarmStart,
    ) -> f64 {
        self.points.clear();
        self.arrival = 0.0;
        let Approach {
            drift,
            margin,
            tolerances,
            ..
        } = *approach;
        let mut pose = approach.pose;
        // A triangle's plane is a separating axis, and most pairs that were apart still are along
        // the same axis. Either often saves a run of GJK.
        let plane = to_plane(a, b, &pose);
        let by_guess = || (approach.guess).map(|axis| (axis, gap_along(a, b, &pose, axis)));
        if let Some((axis, gap)) = plane.map(|it| (it.normal, it.gap)).or_else(by_guess)
            && gap + axis.dot(drift).min(0.0) > margin
        {
            self.normal = axis;
            return gap;
        }
        let Some(mut near) = measure(a, b, &pose, approach.guess, plane, warm_start) else {
            return 0.0;
        };
        let gap_now = near.at.gap;
        self.normal = near.at.normal;

        let is_swept = drift.length_squared() > tolerances.least_sweep * tolerances.least_sweep;
        let still_closing =
            |near: &Measure, arrival: f64| -near.at.normal.dot(drift) * (1.0 - arrival);
        for _ in 0..if is_swept { MAX_ADVANCES } else { 0 } {
            if near.at.gap <= tolerances.touching
                || near.at.gap >= still_closing(&near, self.arrival)
            {
                break;
            }
            self.arrival += (near.at.gap - 0.5 * tolerances.touching) / -near.at.normal.dot(drift);
            pose.position = approach.pose.position - drift * self.arrival;
            let plane = to_plane(a, b, &pose);
            match measure(a, b, &pose, Some(near.at.normal), plane, warm_start) {
                Some(nearer) => near = nearer,
                None => return gap_now,
            }
        }
        let closing = still_closing(&near, self.arrival).max(0.0);
        let closed = -near.at.normal.dot(drift) * self.arrival;
        let has_passed = self.arrival > 0.0 && near.at.gap + closed < 0.0;
        if near.at.gap - closing > margin || has_passed {
            return gap_now;
        }

        self.normal = near.at.normal;
        // When one corner is stopped, the opposite one goes on at up to twice the speed.
        self.clip_faces(a, b, &pose, &near.at, margin + 2.0 * closing);
        let deepest = self
            .points
            .iter()
            .map(|point| point.gap)
            .fold(f64::INFINITY, f64::min);
        if near.is_exact {
            if deepest > near.at.gap + tolerances.level {
                let (at, gap) = (near.at.on_a, near.at.gap);
                self.points.push(PatchPoint { at, gap });
            }
        } else if deepest < -tolerances.least_sweep
            && separation(a, b, &pose, None, warm_start).gap > 0.0
        {
            // Behind the triangle's plane, but not through the triangle.
            self.points.clear();
        }
        if self.arrival > 0.0 {
            self.points
                .iter_mut()
                .for_each(|point| point.gap = (point.gap + closed).max(0.0));
        }
        gap_now
    }

    /// Collects the corners of the area where the two facing faces lie over each other.
    fn clip_faces(&mut self, a: &Convex, b: &Convex, pose: &Pose, near: &Separation, margin: f64) {
        if matches!(a, Convex::Ball(_)) || matches!(b, Convex::Ball(_)) {
            return;
        }
        let normal = near.normal;
        let normal_a = a.face(-normal, near.on_a, &mut self.face_a.corners);
        let in_b = pose.rotation.conjugate() * normal;
        let normal_b = pose.rotation * b.face(in_b, near.on_b, &mut self.face_b.corners);
        self.face_b
            .corners
            .iter_mut()
            .for_each(|corner| *corner = pose.transform_point(*corner));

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

/// The separation of `a` from the whole plane of `b`, if that is a triangle.
#[inline]
fn to_plane(a: &Convex, b: &Convex, pose: &Pose) -> Option<Separation> {
    let Convex::Facet(facet) = b else {
        return None;
    };
    let (normal, on_b) = (pose.rotation * facet.normal, facet.triangle.a);
    let on_a = a.support(-normal);
    Some(Separation {
        normal,
        gap: normal.dot(on_a - pose.position) - facet.normal.dot(on_b) - a.radius(),
        on_a,
        on_b,
    })
}

/// `plane` is the result of [`to_plane`]. Returns `None` for a shape behind a triangle.
#[inline]
fn measure(
    a: &Convex,
    b: &Convex,
    pose: &Pose,
    guess: Option<DVec3>,
    plane: Option<Separation>,
    warm_start: &mut WarmStart,
) -> Option<Measure> {
    match (b, plane) {
        (Convex::Facet(facet), Some(plane)) => {
            measure_to_facet(a, b, facet, pose, plane, warm_start)
        }
        _ => Some(Measure {
            at: separation(a, b, pose, guess, warm_start),
            is_exact: true,
        }),
    }
}

/// A triangle pushes along its own normal, except at an edge or corner that is really there.
fn measure_to_facet(
    a: &Convex,
    b: &Convex,
    facet: &Facet,
    pose: &Pose,
    plane: Separation,
    warm_start: &mut WarmStart,
) -> Option<Measure> {
    let front = plane.normal;
    if front.dot(a.inner_ball().0 - pose.position) < facet.normal.dot(plane.on_b) {
        return None;
    }
    let to_plane = Measure {
        at: plane,
        is_exact: false,
    };
    let is_round = a.radius() > 0.0;
    if facet.is_smooth() && !is_round {
        return Some(to_plane);
    }
    let mut at = separation(a, b, pose, None, warm_start);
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

//! The signed distance between two convex shapes: their distance, or their penetration depth.
//!
//! GJK gives the distance between cores that are apart. Cores that overlap are lifted apart along
//! a good guess at the normal, and GJK then improves the guess. Resting contacts always overlap a
//! little, and this takes one GJK run for them, where EPA would take many and allocate.
//!
//! The gap is always measured along the returned normal, so it is never above the true one. It is
//! exact where a face or two crossing edges decide it, and otherwise to within the lift.

use parry3d_f64::query::sweep_toi::SimplexCache;
use ubot_physics_api::{DVec3, Pose};

use super::{
    Convex, Piece,
    gjk::{core_distance, penetration_axis, to_parry},
};

/// Cores are lifted apart by this share of their coordinates, and by at most so many metres. Much
/// closer, and rounding decides the normal.
const LIFT: f64 = 1e-5;
/// Rounded shapes need no lift while their cores are this share of it apart.
const ROUNDED_CLEARANCE: f64 = 1e-4;
/// Refinements of the normal. One is usual.
const MAX_LIFTS: usize = 6;
/// Up to this overlap the last normal is trusted to lead to the axis of least penetration.
const SHALLOW: Depth = Depth {
    metres: 0.001,
    share: 0.1,
};
/// Beyond this overlap EPA searches all directions.
const DEEP: Depth = Depth {
    metres: 0.02,
    share: 0.5,
};
/// The most face normals of one hull that are tried as separating axes.
const MAX_AXES: usize = 256;

/// The lesser of a length and a share of the thinner shape's inner radius.
struct Depth {
    metres: f64,
    share: f64,
}

/// The simplex on which the last GJK run on a pair ended. It only saves time.
pub(crate) type WarmStart = SimplexCache;

/// The closest features of shapes `a` and `b`, in `a`'s frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    /// The unit direction in which `a` leaves `b`.
    pub(crate) normal: DVec3,
    /// The distance between the surfaces, negative for an overlap.
    pub(crate) gap: f64,
    /// The witness point on `a`'s core.
    pub(crate) on_a: DVec3,
    /// The same for `b`, but in `b`'s frame.
    pub(crate) on_b: DVec3,
}

/// `pose` is `b`'s in `a`'s frame. `guess` is the normal that the pair last had.
#[inline]
pub(crate) fn separation(
    a: &Convex,
    b: &Convex,
    pose: &Pose,
    guess: Option<DVec3>,
    warm_start: &mut WarmStart,
) -> Separation {
    let pair = Cores { a, b, pose };
    let closed_form = pair.in_closed_form();
    let mut cores = closed_form.unwrap_or_else(|| pair.by_gjk(guess, warm_start));
    cores.gap -= a.radius() + b.radius();
    cores
}

/// Returns the gap between the surfaces along a unit `axis`. The true gap is never less.
#[inline]
pub(super) fn gap_along(a: &Convex, b: &Convex, pose: &Pose, axis: DVec3) -> f64 {
    Cores { a, b, pose }.along(axis).gap - a.radius() - b.radius()
}

impl Piece {
    /// Returns the separation of this piece, moved by `offset`, from `other`. All of the result is
    /// in the frame that the two are placed in.
    pub(crate) fn separation_from(&self, other: &Self, offset: DVec3) -> Separation {
        let own = Pose::new(self.pose.position + offset, self.pose.rotation);
        let to_own = own.rotation.conjugate();
        let position = to_own * (other.pose.position - own.position);
        let pose = Pose::new(position, to_own * other.pose.rotation);
        let cache = &mut WarmStart::default();
        let found = separation(&self.convex, &other.convex, &pose, None, cache);
        Separation {
            normal: own.rotation * found.normal,
            gap: found.gap,
            on_a: own.transform_point(found.on_a),
            on_b: other.pose.transform_point(found.on_b),
        }
    }
}

/// Two shapes without their radii.
struct Cores<'a> {
    a: &'a Convex,
    b: &'a Convex,
    pose: &'a Pose,
}

impl Cores<'_> {
    /// If one core is a point outside the other, or a segment in front of a triangle.
    #[inline]
    fn in_closed_form(&self) -> Option<Separation> {
        let (on_a, on_b) = match (self.a, self.b) {
            (_, Convex::Ball(_)) => (self.a.nearest_on_core(self.pose.position)?, DVec3::ZERO),
            (Convex::Ball(_), _) => {
                let center = self.pose.inverse_transform_point(DVec3::ZERO);
                (DVec3::ZERO, self.b.nearest_on_core(center)?)
            }
            (Convex::Capsule(capsule), Convex::Facet(facet)) => {
                let in_b = capsule.segment.transformed(&to_parry(&self.pose.inverse()));
                let [on_a, on_b] = facet.closest_to_segment(in_b)?;
                (self.pose.transform_point(on_a), on_b)
            }
            _ => return None,
        };
        let (normal, gap) = (on_a - self.pose.transform_point(on_b)).normalize_and_length();
        (gap > ROUNDED_CLEARANCE * LIFT).then_some(Separation {
            normal,
            gap,
            on_a,
            on_b,
        })
    }

    fn by_gjk(&self, guess: Option<DVec3>, warm_start: &mut WarmStart) -> Separation {
        let clearance = LIFT * (self.a.magnitude() + self.b.magnitude()).min(1.0);
        let is_rounded = self.a.radius() + self.b.radius() > 0.0;
        let least_distance = clearance * if is_rounded { ROUNDED_CLEARANCE } else { 0.5 };
        let mut lifted_by = |lift: DVec3| {
            let pose = Pose::new(self.pose.position - lift, self.pose.rotation);
            let found = core_distance(self.a, self.b, &pose, warm_start);
            (found.distance > least_distance).then(|| Separation {
                normal: -found.normal,
                gap: found.distance + lift.dot(found.normal),
                on_a: found.point_a,
                on_b: pose.inverse_transform_point(found.point_b),
            })
        };

        // Rounded shapes touch long before their cores do.
        let guess = guess.filter(|_| !is_rounded).map(|axis| self.along(axis));
        let mut best = match guess.filter(|guess| guess.gap > -self.depth(&SHALLOW)) {
            Some(trusted) => trusted,
            None => match lifted_by(DVec3::ZERO) {
                Some(apart) => return apart,
                None => self.best_axis(guess, clearance),
            },
        };
        for _ in 0..MAX_LIFTS {
            let lift = (clearance - best.gap).max(0.0);
            let Some(better) = lifted_by(best.normal * lift) else {
                break;
            };
            let slip = lift * better.normal.distance(best.normal);
            best = better;
            if slip < clearance {
                break;
            }
        }
        best
    }

    /// The gap measured along a given normal.
    #[inline]
    fn along(&self, normal: DVec3) -> Separation {
        let in_b = self.pose.rotation.conjugate() * normal;
        let (on_a, on_b) = (self.a.support(-normal), self.b.support(in_b));
        Separation {
            normal,
            gap: normal.dot(on_a - self.pose.position) - in_b.dot(on_b),
            on_a,
            on_b,
        }
    }

    /// In metres. A triangle or a point has no thickness, so the other shape's counts.
    #[inline]
    fn depth(&self, depth: &Depth) -> f64 {
        let of = |convex: &Convex| match convex.inner_ball().1 {
            0.0 => depth.metres,
            radius => depth.metres.min(depth.share * radius),
        };
        of(self.a).min(of(self.b))
    }

    /// Returns an axis of small penetration: `guess`, a face normal, or what EPA finds.
    fn best_axis(&self, guess: Option<Separation>, clearance: f64) -> Separation {
        // Crossing segments have no faces. They part along their common normal.
        let across = DVec3::Z.cross(self.pose.rotation * DVec3::Z);
        let mut best = guess.unwrap_or_else(|| self.along(across.normalize_or(DVec3::X)));
        let mut offer = |normal| {
            let along = self.along(normal);
            if along.gap > best.gap {
                best = along;
            }
        };
        let rotation = self.pose.rotation;
        self.b.for_each_normal(MAX_AXES, |n| offer(rotation * n));
        self.a.for_each_normal(MAX_AXES, |n| offer(-n));
        if best.gap > -self.depth(&DEEP) {
            return best;
        }
        // The best axis may be that of two edges, and this deep the difference would show.
        penetration_axis(self.a, self.b, self.pose)
            .map(|normal| self.along(normal))
            .filter(|by_epa| by_epa.gap > best.gap + clearance)
            .unwrap_or(best)
    }
}

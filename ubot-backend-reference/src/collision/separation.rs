//! The distance between two convex shapes, or the depth of their overlap.
//!
//! GJK gives the distance between cores that are apart. Cores that overlap are lifted apart along
//! a good guess at the normal, and GJK then improves the guess. Resting contacts always overlap a
//! little, and this takes one GJK run for them, where EPA would take many and allocate.

use parry3d_f64::query::{
    contact,
    sweep_toi::{SimplexCache, proxy_distance},
};
use ubot_physics_api::{DVec3, Pose};

use super::{Convex, to_parry};
use crate::tuning::{DEEP_OVERLAP, SHALLOW_OVERLAP};

/// Cores are lifted this far apart, in metres. Much closer, and rounding decides the normal.
const LIFT: f64 = 1e-5;
/// Improvements of the normal. One is usual.
const MAX_LIFTS: usize = 6;
/// The most products of a face and a vertex spent on a guess, which only huge hulls reach.
const MAX_GUESS_WORK: usize = 1_000_000;

/// Where the last GJK run on a pair ended. It only saves time.
pub(crate) type WarmStart = SimplexCache;

/// How shape `a` stands to shape `b`, in `a`'s frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    /// The unit direction in which `a` leaves `b`.
    pub(crate) normal: DVec3,
    /// The distance between the surfaces, negative for an overlap.
    pub(crate) gap: f64,
    /// The point of `a`'s core that decides the gap.
    pub(crate) on_a: DVec3,
    /// The same for `b`, but in `b`'s frame.
    pub(crate) on_b: DVec3,
}

/// `pose` is `b`'s in `a`'s frame. `guess` is the normal that the pair last had.
#[inline]
pub(crate) fn separation(
    (a, b): (&Convex, &Convex),
    pose: &Pose,
    guess: Option<DVec3>,
    warm_start: &mut WarmStart,
) -> Separation {
    let pair = Pair { a, b, pose };
    let mut cores = (pair.with_a_ball()).unwrap_or_else(|| pair.by_gjk(guess, warm_start));
    cores.gap -= a.radius() + b.radius();
    cores
}

/// The gap between the surfaces along a unit `axis`. The true gap is never less.
#[inline]
pub(super) fn gap_along((a, b): (&Convex, &Convex), pose: &Pose, axis: DVec3) -> f64 {
    Pair { a, b, pose }.along(axis).gap - a.radius() - b.radius()
}

/// Its methods measure between the cores.
struct Pair<'a> {
    a: &'a Convex,
    b: &'a Convex,
    pose: &'a Pose,
}

impl Pair<'_> {
    /// The closed form, if one core is a point outside the other.
    #[inline]
    fn with_a_ball(&self) -> Option<Separation> {
        let (on_a, on_b) = match (self.a, self.b) {
            (_, Convex::Ball(_)) => (self.a.nearest_on_core(self.pose.position)?, DVec3::ZERO),
            (Convex::Ball(_), _) => {
                let center = self.pose.inverse_transform_point(DVec3::ZERO);
                (DVec3::ZERO, self.b.nearest_on_core(center)?)
            }
            _ => return None,
        };
        let (normal, gap) = (on_a - self.pose.transform_point(on_b)).normalize_and_length();
        (gap > LIFT).then_some(Separation {
            normal,
            gap,
            on_a,
            on_b,
        })
    }

    fn by_gjk(&self, guess: Option<DVec3>, warm_start: &mut WarmStart) -> Separation {
        let cores = (self.a.core(), self.b.core());
        let mut lifted_by = |lift: DVec3| {
            let pose = Pose::new(self.pose.position - lift, self.pose.rotation);
            let found = proxy_distance(&to_parry(&pose), &cores.0, &cores.1, false, warm_start);
            (found.distance > 0.5 * LIFT).then(|| Separation {
                normal: -found.normal,
                gap: found.distance + lift.dot(found.normal),
                on_a: found.point_a,
                on_b: pose.inverse_transform_point(found.point_b),
            })
        };

        // Rounded shapes touch long before their cores do.
        let guess = guess.filter(|_| self.a.radius() + self.b.radius() == 0.0);
        let guess = guess.map(|normal| self.along(normal));
        let mut best = match guess.filter(|guess| guess.gap > -SHALLOW_OVERLAP) {
            Some(trusted) => trusted,
            None => match lifted_by(DVec3::ZERO) {
                Some(apart) => return apart,
                None => self.best_guess(guess, cores.0.points().len(), cores.1.points().len()),
            },
        };
        for _ in 0..MAX_LIFTS {
            let lift = (LIFT - best.gap).max(0.0);
            let Some(better) = lifted_by(best.normal * lift) else {
                break;
            };
            let slip = lift * better.normal.distance(best.normal);
            best = better;
            if slip < LIFT {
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

    /// A direction in which the overlap is small: a face's normal, `guess`, or what EPA finds.
    fn best_guess(
        &self,
        guess: Option<Separation>,
        points_a: usize,
        points_b: usize,
    ) -> Separation {
        // Crossing segments have no faces. They part along the normal that both have.
        let across = DVec3::Z.cross(self.pose.rotation * DVec3::Z);
        let mut best = guess.unwrap_or_else(|| self.along(across.normalize_or(DVec3::X)));
        let mut offer = |normal| {
            let along = self.along(normal);
            if along.gap > best.gap {
                best = along;
            }
        };
        let most = (MAX_GUESS_WORK / (points_a + points_b)).max(64);
        (self.b).for_each_normal(most, |normal| offer(self.pose.rotation * normal));
        (self.a).for_each_normal(most, |normal| offer(-normal));
        if best.gap > -DEEP_OVERLAP {
            return best;
        }
        // The shortest way may lie between two edges, and this deep the detour would show.
        let (origin, pose) = (to_parry(&Pose::IDENTITY), to_parry(self.pose));
        let by_epa = contact(&origin, self.a.as_parry(), &pose, self.b.as_parry(), 0.0)
            .ok()
            .flatten();
        let by_epa = by_epa
            .and_then(|found| found.normal1.try_normalize())
            .map(|normal| self.along(-normal));
        by_epa
            .filter(|by_epa| by_epa.gap > best.gap + LIFT)
            .unwrap_or(best)
    }
}

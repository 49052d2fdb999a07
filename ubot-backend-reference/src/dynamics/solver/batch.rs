//! One vector's worth of contacts, and how it is filled from manifolds and emptied into them.

use std::ops::{BitOr, Range};

use fearless_simd::prelude::*;

use super::{
    Member,
    colouring::Contact,
    coupling::Coupling,
    lanes::{MAX_LANES, Slots, Vector, Wide, Yield, inverse, splat},
    rows::{Row, STILL},
    softness::Softness,
};
use crate::{
    dynamics::prefetch::prefetch_next,
    tuning::{BEARING_GAP, CACHED_CONTACTS, SPRING_SPEED},
};

/// Contacts of one colour. Side 0 is the body that keeps the manifold, and side 1 pushes it.
/// `N` is 1 if every lane has one point, and 4 if every lane has more. An empty lane or point has
/// no mass, and so changes nothing.
#[derive(Clone, Debug)]
#[repr(C)]
pub(super) struct Batch<S: Simd, const N: usize> {
    /// Which of the part's contacts these are.
    pub(super) contacts: Range<usize>,
    pub(super) slots: [Slots; 2],
    /// False if side 1 is static in every lane.
    pub(super) is_two_sided: bool,
    /// Whether its part is too large for the cache, so that it asks for the next batch as it works.
    prefetches: bool,
    pub(super) yields: [Yield<S>; 2],
    pub(super) normal: Vector<S>,
    /// From side 1's centre of mass to side 0's.
    pub(super) offset: Vector<S>,
    pub(super) friction: Friction<S>,
    pub(super) points: [Point<S>; N],
    pub(super) coupling: Coupling<S, N>,
    pub(super) aims: [Aim<S>; N],
    pub(super) restitution: Wide<S>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Point<S: Simd> {
    /// Arm × normal, on side 0.
    pub(super) lever: Vector<S>,
    /// The gap that the spring sees, when the tick started and now.
    pub(super) first_gap: Wide<S>,
    pub(super) gap: Wide<S>,
    /// In this substep, and in the tick so far.
    pub(super) impulse: Wide<S>,
    pub(super) total: Wide<S>,
    /// From the centre of friction.
    pub(super) distance: Wide<S>,
}

/// What a point needs only after the substeps.
#[derive(Clone, Copy, Debug)]
pub(super) struct Aim<S: Simd> {
    /// The overlap that is hidden from the spring.
    pub(super) hidden: Wide<S>,
    /// The least speed or distance of parting that is wanted.
    pub(super) parting: Wide<S>,
    /// The impulse spent on that so far, and the most that may be.
    pub(super) impulse: Wide<S>,
    pub(super) cap: Wide<S>,
}

/// Friction acts once for the whole manifold, at the middle of the points that bear it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Friction<S: Simd> {
    pub(super) coefficient: Wide<S>,
    pub(super) arm: Vector<S>,
    pub(super) tangents: [Vector<S>; 2],
    /// The upper half of the 2 × 2 mass that a sliding impulse meets, and its least eigenvalue.
    pub(super) mass: [Wide<S>; 3],
    pub(super) least_mass: Wide<S>,
    pub(super) twist_mass: Wide<S>,
    /// Impulses in this substep.
    pub(super) sliding: [Wide<S>; 2],
    pub(super) twisting: Wide<S>,
}

/// Which passes are needed after the substeps.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Needs {
    /// A contact could bounce.
    pub(super) restitution: bool,
    /// One does.
    pub(super) bounce: bool,
    pub(super) separation: bool,
}

impl BitOr for Needs {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            restitution: self.restitution || other.restitution,
            bounce: self.bounce || other.bounce,
            separation: self.separation || other.separation,
        }
    }
}

impl<S: Simd, const N: usize> Batch<S, N> {
    #[inline(always)]
    pub(super) fn empty(simd: S) -> Self {
        let (zero, nowhere) = (splat(simd, 0.0), Vector::zero(simd));
        let point = Point {
            lever: nowhere,
            first_gap: zero,
            gap: zero,
            impulse: zero,
            total: zero,
            distance: zero,
        };
        let aim = Aim {
            hidden: zero,
            parting: zero,
            impulse: zero,
            cap: zero,
        };
        Self {
            contacts: 0..0,
            slots: [[STILL; MAX_LANES]; 2],
            is_two_sided: false,
            prefetches: false,
            yields: [Yield::zero(simd); 2],
            normal: nowhere,
            offset: nowhere,
            friction: Friction {
                coefficient: zero,
                arm: nowhere,
                tangents: [nowhere; 2],
                mass: [zero; 3],
                least_mass: zero,
                twist_mass: zero,
                sliding: [zero; 2],
                twisting: zero,
            },
            points: [point; N],
            coupling: Coupling::zero(simd),
            aims: [aim; N],
            restitution: zero,
        }
    }

    /// Fills every field from the manifolds of `self.contacts`.
    #[inline(always)]
    pub(super) fn load(
        &mut self,
        simd: S,
        (contacts, members): (&[Contact], &[Member]),
        masses: &[Row],
        softness: &Softness,
    ) -> Needs {
        let (zero, nowhere) = (splat(simd, 0.0), Vector::zero(simd));
        let (mut normal, mut offset, mut sliding) = (nowhere, nowhere, nowhere);
        let (mut coefficient, mut restitution, mut twisting) = (zero, zero, zero);
        let (mut arms, mut gaps, mut impulses, mut present) =
            ([nowhere; N], [zero; N], [zero; N], [zero; N]);
        (self.slots, self.is_two_sided) = ([[STILL; MAX_LANES]; 2], false);
        self.prefetches = contacts.len() > CACHED_CONTACTS;
        self.prefetch_next(0..2);
        for (lane, contact) in contacts[self.contacts.clone()].iter().enumerate() {
            let manifold = &members[contact.member as usize].manifolds[contact.manifold as usize];
            [self.slots[0][lane], self.slots[1][lane]] = contact.slots;
            self.is_two_sided |= contact.slots[1] != STILL;
            normal.set_lane(lane, manifold.normal);
            offset.set_lane(lane, manifold.offset);
            sliding.set_lane(lane, manifold.sliding);
            (coefficient[lane], twisting[lane]) = (manifold.friction, manifold.twisting);
            restitution[lane] = manifold.restitution;
            for (i, point) in manifold.points().iter().enumerate().take(N) {
                arms[i].set_lane(lane, point.arm);
                (gaps[i][lane], impulses[i][lane], present[i][lane]) =
                    (point.gap, point.impulse, 1.0);
            }
        }
        (self.normal, self.offset, self.restitution) = (normal, offset, restitution);
        self.yields[0] = Yield::gather(simd, masses, &self.slots[0]);
        self.yields[1] = Yield::gather(simd, masses, &self.slots[1]);

        self.prefetch_next(2..4);
        let center = bearing_center(simd, &arms, &gaps, &present);
        self.friction = self.friction_at(simd, center, coefficient, (sliding, twisting));
        let (mut most_hidden, far_lever) = (zero, offset.cross(normal));
        for i in 0..N {
            let lever = arms[i].cross(normal);
            let turned = [
                &self.yields[0] * lever,
                &self.yields[1] * (lever + far_lever),
            ];
            self.points[i].lever = lever;
            for j in 0..=i {
                let seen = self.points[j].lever;
                let term =
                    self.linear_give() + turned[0].dot(seen) + turned[1].dot(seen + far_lever);
                self.coupling
                    .set(simd, (i, j), term * present[i] * present[j]);
            }
            // Twice the sag under the last load, so that the spring can follow a load that grows.
            let sag = impulses[i] * self.coupling.give(i) * (2.0 * softness.compliance);
            let travel = (sag + SPRING_SPEED) * softness.rate.recip();
            let hidden = (-gaps[i] - travel).max(0.0);
            most_hidden = most_hidden.max(hidden);
            self.aims[i].hidden = hidden;
            self.points[i] = Point {
                lever,
                first_gap: gaps[i] + hidden,
                gap: gaps[i] + hidden,
                impulse: impulses[i],
                total: zero,
                distance: (arms[i] - center).dot(arms[i] - center).sqrt(),
            };
        }
        if N > 1 {
            self.coupling.factorize(simd, softness.compliance);
        }
        Needs {
            restitution: restitution.simd_gt(0.0).any_true(),
            bounce: false,
            separation: most_hidden.simd_gt(0.0).any_true(),
        }
    }

    /// Keeps what the next tick starts from.
    #[inline(always)]
    pub(super) fn store(&self, contacts: &[Contact], members: &mut [Member]) {
        let Friction {
            tangents: [u, v],
            sliding,
            ..
        } = self.friction;
        self.prefetch_next(2..4);
        let sliding = u.times(sliding[0]) + v.times(sliding[1]);
        for (lane, contact) in contacts[self.contacts.clone()].iter().enumerate() {
            let manifold =
                &mut members[contact.member as usize].manifolds[contact.manifold as usize];
            (manifold.sliding, manifold.twisting) =
                (sliding.lane(lane), self.friction.twisting[lane]);
            let stored = manifold.points.iter_mut().take(contact.point_count.into());
            for ((stored, point), aim) in stored.zip(&self.points).zip(&self.aims) {
                stored.gap = point.gap[lane] - aim.hidden[lane];
                (stored.impulse, stored.total) = (point.impulse[lane], point.total[lane]);
            }
        }
    }

    /// Asks for some quarters of the next batch. Each pass spreads those that it needs over its work.
    #[inline(always)]
    pub(super) fn prefetch_next(&self, quarters: Range<usize>) {
        if self.prefetches {
            prefetch_next(self, quarters);
        }
    }

    /// The change of relative speed that a unit impulse gives by moving both bodies.
    #[inline(always)]
    pub(super) fn linear_give(&self) -> Wide<S> {
        self.yields[0].linear + self.yields[1].linear
    }

    /// The change that an impulse with the levers `at` gives, by turning, to a speed with `seen`.
    #[inline(always)]
    fn angular_give(&self, at: [Vector<S>; 2], seen: [Vector<S>; 2]) -> Wide<S> {
        (&self.yields[0] * at[0]).dot(seen[0]) + (&self.yields[1] * at[1]).dot(seen[1])
    }

    #[inline(always)]
    fn friction_at(
        &self,
        simd: S,
        arm: Vector<S>,
        coefficient: Wide<S>,
        (sliding, twisting): (Vector<S>, Wide<S>),
    ) -> Friction<S> {
        let u = self.normal.any_across(simd);
        let v = self.normal.cross(u);
        let far_arm = arm + self.offset;
        let (of_u, of_v) = (
            [arm.cross(u), far_arm.cross(u)],
            [arm.cross(v), far_arm.cross(v)],
        );
        let uu = self.linear_give() + self.angular_give(of_u, of_u);
        let vv = self.linear_give() + self.angular_give(of_v, of_v);
        // A needle gives far more one way than the other. Keep rounding from making that singular.
        let uv = self.angular_give(of_u, of_v) * 0.9999;
        let per_determinant = inverse(simd, uu * vv - uv * uv);
        let half_difference = (uu - vv) * 0.5;
        let greatest = (uu + vv) * 0.5 + (half_difference * half_difference + uv * uv).sqrt();
        Friction {
            coefficient,
            arm,
            tangents: [u, v],
            mass: [
                vv * per_determinant,
                -uv * per_determinant,
                uu * per_determinant,
            ],
            least_mass: inverse(simd, greatest),
            twist_mass: inverse(simd, self.angular_give([self.normal; 2], [self.normal; 2])),
            sliding: [sliding.dot(u), sliding.dot(v)],
            twisting,
        }
    }
}

/// The mean of the arms, in which a point counts less the further it is from touching.
#[inline(always)]
fn bearing_center<S: Simd, const N: usize>(
    simd: S,
    arms: &[Vector<S>; N],
    gaps: &[Wide<S>; N],
    present: &[Wide<S>; N],
) -> Vector<S> {
    let mut least = gaps[0];
    for i in 1..N {
        least = present[i].simd_gt(0.0).select(least.min(gaps[i]), least);
    }
    let (mut sum, mut weights) = (Vector::zero(simd), splat(simd, 0.0));
    for i in 0..N {
        let remoteness = (gaps[i] - least.max(0.0)).max(0.0) * (1.0 / BEARING_GAP as f32) + 1.0;
        let weight = present[i] / (remoteness * remoteness);
        (sum, weights) = (sum + arms[i].times(weight), weights + weight);
    }
    sum.times(inverse(simd, weights))
}

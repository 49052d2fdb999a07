//! Solves the points of one manifold together.
//!
//! One at a time, the first point takes too much of a blow: a box dropped flat would hop sideways,
//! and one with no restitution would bounce.

use fearless_simd::prelude::*;

use super::lanes::{Wide, inverse, splat};

/// One value for each point.
pub(super) type PerPoint<S> = [Wide<S>; 4];

/// The pairs of different points.
const PAIRS: [(usize, usize); 6] = [(1, 0), (2, 0), (2, 1), (3, 0), (3, 1), (3, 2)];

const fn pair(i: usize, j: usize) -> usize {
    if i > j {
        i * (i - 1) / 2 + j
    } else {
        j * (j - 1) / 2 + i
    }
}

/// The matrix K: how much a unit impulse at one point speeds each point's parting.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coupling<S: Simd> {
    /// Its diagonal, and the inverse of that. Both are 0 for a point that is not there.
    pub(super) give: PerPoint<S>,
    pub(super) mass: PerPoint<S>,
    across: [Wide<S>; 6],
    /// L D Lᵀ of K with its diagonal softened, as four points on a plane make K itself singular.
    lower: [Wide<S>; 6],
    inverse_pivots: PerPoint<S>,
}

/// What a pass asks of the points.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demand<S: Simd> {
    /// The impulses so far.
    pub(super) impulses: PerPoint<S>,
    /// How much faster than needed each point parts. Where it is positive, no impulse is wanted.
    pub(super) excess: PerPoint<S>,
    /// The share of its own give that a point's spring adds. 0 is rigid.
    pub(super) compliance: PerPoint<S>,
    /// The greatest impulse allowed.
    pub(super) cap: PerPoint<S>,
}

impl<S: Simd> Demand<S> {
    /// Nothing asked, of rigid points with no cap.
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        let zeros = [splat(simd, 0.0); 4];
        Self {
            impulses: zeros,
            excess: zeros,
            compliance: zeros,
            cap: [splat(simd, f32::MAX); 4],
        }
    }
}

impl<S: Simd> Coupling<S> {
    #[inline(always)]
    pub(super) fn zero(simd: S) -> Self {
        let zero = splat(simd, 0.0);
        Self {
            give: [zero; 4],
            mass: [zero; 4],
            across: [zero; 6],
            lower: [zero; 6],
            inverse_pivots: [zero; 4],
        }
    }

    /// Sets K's term for the points `i` and `j`.
    #[inline(always)]
    pub(super) fn set(&mut self, simd: S, (i, j): (usize, usize), term: Wide<S>) {
        if i == j {
            (self.give[i], self.mass[i]) = (term, inverse(simd, term));
        } else {
            self.across[pair(i, j)] = term;
        }
    }

    /// Call this once all terms of four points are set.
    #[inline(always)]
    pub(super) fn factorize(&mut self, simd: S, compliance: f32) {
        let mut scaled = self.across;
        for i in 0..4 {
            let mut pivot = self.give[i] * (1.0 + compliance);
            for j in 0..i {
                for k in 0..j {
                    scaled[pair(i, j)] =
                        scaled[pair(i, j)] - scaled[pair(i, k)] * self.lower[pair(j, k)];
                }
                self.lower[pair(i, j)] = scaled[pair(i, j)] * self.inverse_pivots[j];
                pivot -= self.lower[pair(i, j)] * scaled[pair(i, j)];
            }
            self.inverse_pivots[i] = inverse(simd, pivot);
        }
    }

    /// The impulses that meet `demand` at 1 or 4 points.
    #[inline(always)]
    pub(super) fn solve(&self, simd: S, count: usize, mut demand: Demand<S>) -> PerPoint<S> {
        if count == 1 {
            return [demand.impulses[0] + self.change_at(0, &demand); 4];
        }
        let changes = self.joint_changes(simd, &demand);
        for (i, change) in changes.into_iter().enumerate() {
            self.apply(i, change, &mut demand);
        }
        // That assumed all points to touch. Those that do not are sorted out one at a time.
        for _ in 0..2 {
            for i in 0..4 {
                self.apply(i, self.change_at(i, &demand), &mut demand);
            }
        }
        demand.impulses
    }

    /// The change that would do if every point touched, cut short where one would have to pull.
    #[inline(always)]
    fn joint_changes(&self, simd: S, demand: &Demand<S>) -> PerPoint<S> {
        let mut x = demand.excess;
        for (i, j) in PAIRS {
            x[i] -= self.lower[pair(i, j)] * x[j];
        }
        for (x, inverse_pivot) in x.iter_mut().zip(self.inverse_pivots) {
            *x *= inverse_pivot;
        }
        for (i, j) in PAIRS.into_iter().rev() {
            x[j] -= self.lower[pair(i, j)] * x[i];
        }
        let mut share = splat(simd, 1.0);
        for (x, impulse) in x.into_iter().zip(demand.impulses) {
            share = x.simd_gt(impulse).select(share.min(impulse / x), share);
        }
        [-x[0] * share, -x[1] * share, -x[2] * share, -x[3] * share]
    }

    /// The change that meets point `i`'s demand if the others stay as they are.
    #[inline(always)]
    fn change_at(&self, i: usize, demand: &Demand<S>) -> Wide<S> {
        // 1 - c stands for 1 / (1 + c). It only shortens the step, and moves no fixed point.
        let mass = self.mass[i] - self.mass[i] * demand.compliance[i];
        let impulse = demand.impulses[i];
        (-mass * demand.excess[i])
            .min(demand.cap[i] - impulse)
            .max(-impulse)
    }

    #[inline(always)]
    fn apply(&self, i: usize, change: Wide<S>, demand: &mut Demand<S>) {
        demand.impulses[i] += change;
        for j in 0..4 {
            let term = if i == j {
                self.give[i] * (demand.compliance[i] + 1.0)
            } else {
                self.across[pair(i, j)]
            };
            demand.excess[j] += term * change;
        }
    }
}

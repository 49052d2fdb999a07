//! Solves the points of one manifold together.
//!
//! One at a time, the first point takes too much of a blow: a box dropped flat would hop sideways,
//! and one with no restitution would bounce.

use fearless_simd::prelude::*;

use super::lanes::{Wide, inverse, splat};

/// The matrix K of `N` points: how much a unit impulse at one speeds each one's parting.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coupling<S: Simd, const N: usize> {
    /// The inverse of K's diagonal, or 0 for a point that is not there.
    pub(super) mass: [Wide<S>; N],
    /// K on and below the diagonal. Above it stands Lᵀ of L D Lᵀ = K with its diagonal softened,
    /// as four points on a plane make K itself singular.
    terms: [[Wide<S>; N]; N],
    inverse_pivots: [Wide<S>; N],
}

/// What a pass asks of the points.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demand<S: Simd, const N: usize> {
    /// The impulses so far.
    pub(super) impulses: [Wide<S>; N],
    /// How much faster than needed each point parts. Where it is positive, no impulse is wanted.
    pub(super) excess: [Wide<S>; N],
    /// The share of its own give that a point's spring adds. 0 is rigid.
    pub(super) compliance: [Wide<S>; N],
    /// The greatest impulse allowed.
    pub(super) cap: [Wide<S>; N],
}

impl<S: Simd, const N: usize> Demand<S, N> {
    /// Nothing asked, of rigid points with no cap.
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        let zeros = [splat(simd, 0.0); N];
        Self {
            impulses: zeros,
            excess: zeros,
            compliance: zeros,
            cap: [splat(simd, f32::MAX); N],
        }
    }
}

impl<S: Simd, const N: usize> Coupling<S, N> {
    #[inline(always)]
    pub(super) fn zero(simd: S) -> Self {
        let zero = splat(simd, 0.0);
        Self {
            mass: [zero; N],
            terms: [[zero; N]; N],
            inverse_pivots: [zero; N],
        }
    }

    /// How much a unit impulse at point `i` speeds its own parting.
    #[inline(always)]
    pub(super) fn give(&self, i: usize) -> Wide<S> {
        self.terms[i][i]
    }

    /// Sets K's term for the points `i` and `j`, of which `j` is not the greater.
    #[inline(always)]
    pub(super) fn set(&mut self, simd: S, (i, j): (usize, usize), term: Wide<S>) {
        self.terms[i][j] = term;
        if i == j {
            self.mass[i] = inverse(simd, term);
        }
    }

    /// Call this once all terms are set.
    #[inline(always)]
    pub(super) fn factorize(&mut self, simd: S, compliance: f32) {
        for i in 0..N {
            let (mut scaled, mut pivot) = (self.terms[i], self.give(i) * (1.0 + compliance));
            for j in 0..i {
                for k in 0..j {
                    let before = scaled[k];
                    scaled[j] -= before * self.terms[k][j];
                }
                self.terms[j][i] = scaled[j] * self.inverse_pivots[j];
                pivot -= self.terms[j][i] * scaled[j];
            }
            self.inverse_pivots[i] = inverse(simd, pivot);
        }
    }

    /// The impulses that meet `demand`.
    #[inline(always)]
    pub(super) fn solve(&self, simd: S, mut demand: Demand<S, N>) -> [Wide<S>; N] {
        if N == 1 {
            return [demand.impulses[0] + self.change_at(0, &demand); N];
        }
        let changes = self.joint_changes(simd, &demand);
        for (i, change) in changes.into_iter().enumerate() {
            self.apply(i, change, &mut demand);
        }
        // That assumed all points to touch. Those that do not are sorted out one at a time.
        for _ in 0..2 {
            for i in 0..N {
                self.apply(i, self.change_at(i, &demand), &mut demand);
            }
        }
        demand.impulses
    }

    /// The change that would do if every point touched, cut short where one would have to pull.
    #[inline(always)]
    fn joint_changes(&self, simd: S, demand: &Demand<S, N>) -> [Wide<S>; N] {
        let mut x = demand.excess;
        for i in 0..N {
            for j in 0..i {
                x[i] -= self.terms[j][i] * x[j];
            }
        }
        for (x, inverse_pivot) in x.iter_mut().zip(self.inverse_pivots) {
            *x *= inverse_pivot;
        }
        for i in (0..N).rev() {
            for j in 0..i {
                x[j] -= self.terms[j][i] * x[i];
            }
        }
        let mut share = splat(simd, 1.0);
        for (x, impulse) in x.into_iter().zip(demand.impulses) {
            share = x.simd_gt(impulse).select(share.min(impulse / x), share);
        }
        for x in &mut x {
            *x = -*x * share;
        }
        x
    }

    /// The change that meets point `i`'s demand if the others stay as they are.
    #[inline(always)]
    fn change_at(&self, i: usize, demand: &Demand<S, N>) -> Wide<S> {
        // 1 - c stands for 1 / (1 + c). It only shortens the step, and moves no fixed point.
        let mass = self.mass[i] - self.mass[i] * demand.compliance[i];
        let impulse = demand.impulses[i];
        (-mass * demand.excess[i])
            .min(demand.cap[i] - impulse)
            .max(-impulse)
    }

    #[inline(always)]
    fn apply(&self, i: usize, change: Wide<S>, demand: &mut Demand<S, N>) {
        demand.impulses[i] += change;
        for j in 0..N {
            let term = if i == j {
                self.give(i) * (demand.compliance[i] + 1.0)
            } else {
                self.terms[i.max(j)][i.min(j)]
            };
            demand.excess[j] += term * change;
        }
    }
}

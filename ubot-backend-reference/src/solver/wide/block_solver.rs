//! The block solver: the normal impulses of one manifold's points, solved together.
//!
//! It solves the LCP  w = K Δλ + residual ≥ 0,  λ ≥ 0,  w·λ = 0,  with K = J M⁻¹ Jᵀ and the Jacobian
//! J of `contact`. In plain Gauss-Seidel the first point takes too much of an impact, so a box that
//! is dropped flat would hop sideways.

use fearless_simd::prelude::*;

use super::lanes::{Wide, inverse, splat};

/// K for `N` points, and its factors.
#[derive(Clone, Copy, Debug)]
pub(super) struct BlockSolver<S: Simd, const N: usize> {
    /// The effective mass 1 / Kᵢᵢ, or 0 for a point that is not there.
    pub(super) mass: [Wide<S>; N],
    /// K on and below the diagonal. Above it stands Lᵀ of L D Lᵀ = K with its diagonal softened,
    /// as four points on a plane make K itself singular.
    terms: [[Wide<S>; N]; N],
    inverse_pivots: [Wide<S>; N],
}

/// The right-hand side of one pass.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rhs<S: Simd, const N: usize> {
    /// The accumulated impulses.
    pub(super) impulses: [Wide<S>; N],
    /// J v + bias. Where it is positive, the point separates fast enough.
    pub(super) residual: [Wide<S>; N],
    /// The fraction by which softness enlarges Kᵢᵢ. 0 is rigid.
    pub(super) compliance: [Wide<S>; N],
    /// The upper bound of the accumulated impulse.
    pub(super) max_impulse: [Wide<S>; N],
}

impl<S: Simd, const N: usize> Rhs<S, N> {
    /// Zero, for rigid points with no upper bound.
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        let zeros = [splat(simd, 0.0); N];
        Self {
            impulses: zeros,
            residual: zeros,
            compliance: zeros,
            max_impulse: [splat(simd, f32::MAX); N],
        }
    }
}

impl<S: Simd, const N: usize> BlockSolver<S, N> {
    #[inline(always)]
    pub(super) fn zero(simd: S) -> Self {
        let zero = splat(simd, 0.0);
        Self {
            mass: [zero; N],
            terms: [[zero; N]; N],
            inverse_pivots: [zero; N],
        }
    }

    /// Kᵢᵢ, the inverse effective mass.
    #[inline(always)]
    pub(super) fn diagonal(&self, i: usize) -> Wide<S> {
        self.terms[i][i]
    }

    /// Sets Kᵢⱼ, for j ≤ i.
    #[inline(always)]
    pub(super) fn set(&mut self, simd: S, i: usize, j: usize, term: Wide<S>) {
        self.terms[i][j] = term;
        if i == j {
            self.mass[i] = inverse(simd, term);
        }
    }

    /// Call this once all terms are set.
    #[inline(always)]
    pub(super) fn factorize(&mut self, simd: S, compliance: f32) {
        for i in 0..N {
            let (mut scaled, mut pivot) = (self.terms[i], self.diagonal(i) * (1.0 + compliance));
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

    /// The new accumulated impulses.
    #[inline(always)]
    pub(super) fn solve(&self, simd: S, mut rhs: Rhs<S, N>) -> [Wide<S>; N] {
        if N == 1 {
            return [rhs.impulses[0] + self.gauss_seidel_step(0, &rhs); N];
        }
        let changes = self.direct_step(simd, &rhs);
        for (i, change) in changes.into_iter().enumerate() {
            self.apply(i, change, &mut rhs);
        }
        // That took all points to be active. Gauss-Seidel sweeps release those that are not.
        for _ in 0..2 {
            for i in 0..N {
                self.apply(i, self.gauss_seidel_step(i, &rhs), &mut rhs);
            }
        }
        rhs.impulses
    }

    /// -K⁻¹ residual, shortened so that no accumulated impulse turns negative.
    #[inline(always)]
    fn direct_step(&self, simd: S, rhs: &Rhs<S, N>) -> [Wide<S>; N] {
        let mut x = rhs.residual;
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
        let mut fraction = splat(simd, 1.0);
        for (x, impulse) in x.into_iter().zip(rhs.impulses) {
            fraction = x
                .simd_gt(impulse)
                .select(fraction.min(impulse / x), fraction);
        }
        for x in &mut x {
            *x = -*x * fraction;
        }
        x
    }

    /// The projected Gauss-Seidel update of point `i`.
    #[inline(always)]
    fn gauss_seidel_step(&self, i: usize, rhs: &Rhs<S, N>) -> Wide<S> {
        // 1 - c stands for 1 / (1 + c). It only shortens the step, and moves no fixed point.
        let mass = self.mass[i] - self.mass[i] * rhs.compliance[i];
        let impulse = rhs.impulses[i];
        (-mass * rhs.residual[i])
            .min(rhs.max_impulse[i] - impulse)
            .max(-impulse)
    }

    #[inline(always)]
    fn apply(&self, i: usize, change: Wide<S>, rhs: &mut Rhs<S, N>) {
        rhs.impulses[i] += change;
        for j in 0..N {
            let term = if i == j {
                self.diagonal(i) * (rhs.compliance[i] + 1.0)
            } else {
                self.terms[i.max(j)][i.min(j)]
            };
            rhs.residual[j] += term * change;
        }
    }
}

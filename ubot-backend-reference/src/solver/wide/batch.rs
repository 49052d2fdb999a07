//! One vector's worth of contact constraints, and its access to the solver bodies.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::{
    block_solver::BlockSolver,
    lanes::{InverseMass, MAX_LANES, Packed, STATIC, Slots, Twist, Vector, Wide, splat},
};
use crate::parallel::prefetch_next;

/// Manifolds of one colour, one in each lane. Body A owns the manifold, and B is the other.
///
/// `N` is 1 if every lane has one point, and 4 if every lane has more. An empty lane or point has
/// zero effective mass, and so changes nothing.
#[derive(Clone, Debug)]
#[repr(C)]
pub(super) struct Batch<S: Simd, const N: usize> {
    /// Which of the part's contacts these are.
    pub(super) contacts: Range<usize>,
    /// Of A and B, as in the arrays below.
    pub(super) slots: [Slots; 2],
    /// False if B is static in every lane.
    pub(super) is_two_sided: bool,
    /// Whether its part is too large for the cache.
    pub(super) prefetches: bool,
    pub(super) inverse_masses: [InverseMass<S>; 2],
    /// From B towards A.
    pub(super) normal: Vector<S>,
    /// From B's centre of mass to A's, so that r_B = r_A + `offset`.
    pub(super) offset: Vector<S>,
    pub(super) friction: Friction<S>,
    pub(super) points: [Point<S>; N],
    pub(super) block: BlockSolver<S, N>,
    pub(super) targets: [Target<S>; N],
    pub(super) restitution: Wide<S>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Point<S: Simd> {
    /// r_A × n, the angular part of A's Jacobian.
    pub(super) r_cross_n: Vector<S>,
    /// The signed distance that the spring sees, when the tick started and now.
    pub(super) initial_gap: Wide<S>,
    pub(super) gap: Wide<S>,
    /// The accumulated impulse of this substep, and the sum over the tick so far.
    pub(super) impulse: Wide<S>,
    pub(super) total: Wide<S>,
    /// From the centre of friction.
    pub(super) distance: Wide<S>,
}

/// What a point needs for restitution and for the split impulse, which follow the substeps.
#[derive(Clone, Copy, Debug)]
pub(super) struct Target<S: Simd> {
    /// The penetration that is hidden from the spring, and left to the split impulse.
    pub(super) deep_overlap: Wide<S>,
    /// The least normal velocity, or displacement, that is wanted.
    pub(super) separation: Wide<S>,
    /// The impulse accumulated towards that, and its upper bound.
    pub(super) impulse: Wide<S>,
    pub(super) max_impulse: Wide<S>,
}

/// The friction constraint of a whole manifold.
#[derive(Clone, Copy, Debug)]
pub(super) struct Friction<S: Simd> {
    pub(super) coefficient: Wide<S>,
    /// From A's centre of mass to the centre of friction.
    pub(super) arm: Vector<S>,
    pub(super) tangents: [Vector<S>; 2],
    /// The upper triangle of the 2 × 2 tangential effective mass, and its least eigenvalue.
    pub(super) mass: [Wide<S>; 3],
    pub(super) least_mass: Wide<S>,
    pub(super) twist_mass: Wide<S>,
    /// The accumulated impulses of this substep.
    pub(super) sliding: [Wide<S>; 2],
    pub(super) twisting: Wide<S>,
    /// The sum of `sliding` over the tick so far.
    pub(super) total: [Wide<S>; 2],
}

impl<S: Simd, const N: usize> Batch<S, N> {
    #[inline(always)]
    pub(super) fn empty(simd: S) -> Self {
        let (zero, origin) = (splat(simd, 0.0), Vector::zero(simd));
        let point = Point {
            r_cross_n: origin,
            initial_gap: zero,
            gap: zero,
            impulse: zero,
            total: zero,
            distance: zero,
        };
        let target = Target {
            deep_overlap: zero,
            separation: zero,
            impulse: zero,
            max_impulse: zero,
        };
        Self {
            contacts: 0..0,
            slots: [[STATIC; MAX_LANES]; 2],
            is_two_sided: false,
            prefetches: false,
            inverse_masses: [InverseMass::zero(simd); 2],
            normal: origin,
            offset: origin,
            friction: Friction {
                coefficient: zero,
                arm: origin,
                tangents: [origin; 2],
                mass: [zero; 3],
                least_mass: zero,
                twist_mass: zero,
                sliding: [zero; 2],
                twisting: zero,
                total: [zero; 2],
            },
            points: [point; N],
            block: BlockSolver::zero(simd),
            targets: [target; N],
            restitution: zero,
        }
    }

    /// Reads the velocities, or displacements, of A and B.
    #[inline(always)]
    pub(super) fn gather(&self, simd: S, values: &[Packed]) -> [Twist<S>; 2] {
        self.prefetch_next(0..1);
        let a = Twist::gather(simd, values, &self.slots[0]);
        let b = if self.is_two_sided {
            Twist::gather(simd, values, &self.slots[1])
        } else {
            Twist::zero(simd)
        };
        self.prefetch_next(1..2);
        [a, b]
    }

    #[inline(always)]
    pub(super) fn scatter(&self, simd: S, [a, b]: [Twist<S>; 2], values: &mut [Packed]) {
        self.prefetch_next(2..3);
        a.scatter(simd, values, &self.slots[0]);
        if self.is_two_sided {
            b.scatter(simd, values, &self.slots[1]);
        }
        self.prefetch_next(3..4);
    }

    /// Prefetches some quarters of the next batch.
    #[inline(always)]
    pub(super) fn prefetch_next(&self, quarters: Range<usize>) {
        if self.prefetches {
            prefetch_next(self, quarters);
        }
    }
}

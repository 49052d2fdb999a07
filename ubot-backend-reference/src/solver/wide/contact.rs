//! Non-penetration at the points of a manifold between bodies A and B.
//!
//! ```text
//! C = (p_A - p_B)·n ≥ 0           the gap; n points from B to A
//! J = [n, r_A × n, -n, -r_B × n]  the Jacobian; r runs from a centre of mass to the point
//! K = J M⁻¹ Jᵀ                    the inverse effective mass
//! ```
//!
//! Projected Gauss-Seidel finds the accumulated impulse λ ≥ 0 of a substep h for which
//!
//! ```text
//! J v + C / h ≥ 0                        while C > 0: a speculative contact, which may just close
//! J v + rate C + compliance K λ ≥ 0      while C ≤ 0: a soft constraint, see `softness`
//! ```
//!
//! with equality where λ > 0. J is constant through a tick, so C = C₀ + J Δx.

use fearless_simd::prelude::*;

use super::{
    batch::{Batch, Point},
    block_solver::Rhs,
    lanes::{Packed, Twist, Vector, Wide, splat},
    softness::Softness,
};
use crate::tuning::{SEPARATION_SPEED, SPRING_SPEED, TOUCHING_GAP};

/// The points of a batch's manifolds when the tick starts.
pub(super) struct Geometry<S: Simd, const N: usize> {
    /// r_A.
    pub(super) arms: [Vector<S>; N],
    pub(super) gaps: [Wide<S>; N],
    /// 1 where the lane has this point, and otherwise 0.
    pub(super) present: [Wide<S>; N],
}

impl<S: Simd, const N: usize> Batch<S, N> {
    /// Computes J and K. `impulses` are those that the last tick ended with.
    #[inline(always)]
    pub(super) fn prepare_points(
        &mut self,
        simd: S,
        geometry: &Geometry<S, N>,
        impulses: &[Wide<S>; N],
        softness: &Softness,
    ) {
        let Geometry {
            arms,
            gaps,
            present,
        } = geometry;
        let ([a, b], offset_cross_n) = (&self.inverse_masses, self.offset.cross(self.normal));
        for i in 0..N {
            let r_cross_n = arms[i].cross(self.normal);
            let (spin_a, spin_b) = (a * r_cross_n, b * (r_cross_n + offset_cross_n));
            self.points[i].r_cross_n = r_cross_n;
            for j in 0..=i {
                let other = self.points[j].r_cross_n;
                let k =
                    a.linear + b.linear + spin_a.dot(other) + spin_b.dot(other + offset_cross_n);
                self.block.set(simd, i, j, k * present[i] * present[j]);
            }
            // The spring sees twice its sag under the last load, so that it can follow a load that
            // grows. Deeper penetration would launch the bodies, and is left to the split impulse.
            let sag = impulses[i] * self.block.diagonal(i) * (2.0 * softness.compliance);
            let spring_depth = (sag + SPRING_SPEED) * softness.rate.recip();
            let deep_overlap = (-gaps[i] - spring_depth).max(0.0);
            self.targets[i].deep_overlap = deep_overlap;
            let point = &mut self.points[i];
            (point.initial_gap, point.gap) = (gaps[i] + deep_overlap, gaps[i] + deep_overlap);
            (point.impulse, point.total) = (impulses[i], splat(simd, 0.0));
        }
        if N > 1 {
            self.block.factorize(simd, softness.compliance);
        }
    }

    /// Warm starting: applies the impulses that the last tick ended with.
    #[inline(always)]
    pub(super) fn warm_start(&mut self, simd: S, velocities: &mut [Packed]) {
        let (mut pair, mut impulses) = (self.gather(simd, velocities), [splat(simd, 0.0); N]);
        for (impulse, point) in impulses.iter_mut().zip(&self.points) {
            *impulse = point.impulse;
        }
        self.apply_normal_impulses(simd, &mut pair, &impulses);
        self.apply_friction_impulse(&mut pair, self.friction.sliding);
        self.apply_twist_impulse(&mut pair, self.friction.twisting);
        self.scatter(simd, pair, velocities);
    }

    /// The biased solve, before the positions are integrated.
    #[inline(always)]
    pub(super) fn solve(&mut self, simd: S, velocities: &mut [Packed], softness: &Softness) {
        let (mut pair, mut rhs) = (self.gather(simd, velocities), Rhs::new(simd));
        for i in 0..N {
            let Point { gap, impulse, .. } = self.points[i];
            let is_apart = gap.simd_gt(0.0);
            let sag = impulse * self.block.diagonal(i) * softness.compliance;
            let spring = (gap * softness.rate).max(-SEPARATION_SPEED) + sag;
            let bias = is_apart.select(gap * softness.substep.recip(), spring);
            rhs.impulses[i] = impulse;
            rhs.residual[i] = self.normal_velocity(&pair, i) + bias;
            rhs.compliance[i] = is_apart.select(splat(simd, 0.0), splat(simd, softness.compliance));
        }
        let impulses = self.solve_block(simd, &mut pair, rhs);
        for (point, impulse) in self.points.iter_mut().zip(impulses) {
            point.impulse = impulse;
        }
        self.scatter(simd, pair, velocities);
    }

    /// The unbiased solve, after they are. It removes the velocity that the springs gave, and then
    /// solves friction.
    #[inline(always)]
    pub(super) fn relax(
        &mut self,
        simd: S,
        velocities: &mut [Packed],
        displacements: &[Packed],
        softness: &Softness,
    ) {
        self.update_gaps(simd, displacements);
        let (mut pair, mut rhs) = (self.gather(simd, velocities), Rhs::new(simd));
        for i in 0..N {
            let Point { gap, impulse, .. } = self.points[i];
            rhs.impulses[i] = impulse;
            rhs.residual[i] =
                self.normal_velocity(&pair, i) + gap.max(0.0) * softness.substep.recip();
            // A point that does not touch yet is not slowed, or it would bounce at a distance.
            let is_apart = gap.simd_gt(TOUCHING_GAP as f32);
            rhs.max_impulse[i] = is_apart.select(splat(simd, 0.0), rhs.max_impulse[i]);
        }
        let impulses = self.solve_block(simd, &mut pair, rhs);
        for (point, impulse) in self.points.iter_mut().zip(impulses) {
            (point.impulse, point.total) = (impulse, point.total + impulse);
        }
        self.solve_friction(simd, &mut pair);
        self.scatter(simd, pair, velocities);
    }

    /// C = C₀ + J Δx.
    #[inline(always)]
    pub(super) fn update_gaps(&mut self, simd: S, displacements: &[Packed]) {
        let pair = self.gather(simd, displacements);
        for i in 0..N {
            self.points[i].gap = self.points[i].initial_gap + self.normal_velocity(&pair, i);
        }
    }

    /// One rigid pass towards J x ≥ the targets' separation, where x is velocity or displacement.
    #[inline(always)]
    pub(super) fn solve_targets(&mut self, simd: S, values: &mut [Packed]) {
        let (mut pair, mut rhs) = (self.gather(simd, values), Rhs::new(simd));
        for i in 0..N {
            let target = self.targets[i];
            (rhs.impulses[i], rhs.max_impulse[i]) = (target.impulse, target.max_impulse);
            rhs.residual[i] = self.normal_velocity(&pair, i) - target.separation;
        }
        let impulses = self.solve_block(simd, &mut pair, rhs);
        for (target, impulse) in self.targets.iter_mut().zip(impulses) {
            target.impulse = impulse;
        }
        self.scatter(simd, pair, values);
    }

    /// J v at point `i`. It is positive when the bodies separate.
    #[inline(always)]
    pub(super) fn normal_velocity(&self, [a, b]: &[Twist<S>; 2], i: usize) -> Wide<S> {
        let at_center = a.linear - b.linear - b.angular.cross(self.offset);
        self.normal.dot(at_center) + self.points[i].r_cross_n.dot(a.angular - b.angular)
    }

    /// Returns the new accumulated impulses, and applies their change.
    #[inline(always)]
    fn solve_block(&self, simd: S, pair: &mut [Twist<S>; 2], rhs: Rhs<S, N>) -> [Wide<S>; N] {
        let impulses = self.block.solve(simd, rhs);
        let mut changes = impulses;
        for (change, before) in changes.iter_mut().zip(rhs.impulses) {
            *change -= before;
        }
        self.apply_normal_impulses(simd, pair, &changes);
        impulses
    }

    /// v += M⁻¹ Jᵀ λ.
    #[inline(always)]
    fn apply_normal_impulses(&self, simd: S, [a, b]: &mut [Twist<S>; 2], impulses: &[Wide<S>; N]) {
        let (mut sum, mut moment) = (splat(simd, 0.0), Vector::zero(simd));
        for (point, &impulse) in self.points.iter().zip(impulses) {
            (sum, moment) = (sum + impulse, moment + point.r_cross_n.scaled(impulse));
        }
        let ([inverse_a, inverse_b], impulse) = (&self.inverse_masses, self.normal.scaled(sum));
        a.linear = a.linear + impulse.scaled(inverse_a.linear);
        a.angular = a.angular + inverse_a * moment;
        b.linear = b.linear - impulse.scaled(inverse_b.linear);
        b.angular = b.angular - inverse_b * (moment + self.offset.cross(impulse));
    }
}

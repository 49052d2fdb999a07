//! Coulomb friction for a whole manifold, at the centre of its supporting points.
//!
//! ```text
//! sliding   J = [t, r_A × t, -t, -r_B × t] for both tangents t,  |λ_t| ≤ μ Σ λ_i
//! twisting  J = [0, n, 0, -n],                                   |λ_w| ≤ μ Σ λ_i d_i
//! ```
//!
//! Each drives its J v to zero. λ_i is the normal impulse of point i, and d_i its distance from the
//! centre. The cone is round, not a pyramid (PHYS-3), and with μ = 0 nothing is lost (PHYS-6).

use fearless_simd::prelude::*;

use super::{
    batch::{Batch, Friction},
    contact::Geometry,
    lanes::{Twist, Vector, Wide, inverse, splat},
};
use crate::tuning::SUPPORT_GAP;

impl<S: Simd, const N: usize> Batch<S, N> {
    /// Computes the effective masses. `sliding` and `twisting` are the last tick's impulses.
    #[inline(always)]
    pub(super) fn prepare_friction(
        &mut self,
        simd: S,
        geometry: &Geometry<S, N>,
        coefficient: Wide<S>,
        sliding: Vector<S>,
        twisting: Wide<S>,
    ) {
        let arm = support_center(simd, geometry);
        for (point, &at) in self.points.iter_mut().zip(&geometry.arms) {
            point.distance = (at - arm).dot(at - arm).sqrt();
        }
        let u = self.normal.any_orthonormal(simd);
        let v = self.normal.cross(u);
        let arm_b = arm + self.offset;
        let (of_u, of_v) = (
            [arm.cross(u), arm_b.cross(u)],
            [arm.cross(v), arm_b.cross(v)],
        );
        let linear = self.inverse_masses[0].linear + self.inverse_masses[1].linear;
        let uu = linear + self.angular_term(of_u, of_u);
        let vv = linear + self.angular_term(of_v, of_v);
        // K is nearly singular for a needle. The factor keeps rounding from making it so.
        let uv = self.angular_term(of_u, of_v) * 0.9999;
        let per_determinant = inverse(simd, uu * vv - uv * uv);
        let half_difference = (uu - vv) * 0.5;
        let greatest = (uu + vv) * 0.5 + (half_difference * half_difference + uv * uv).sqrt();
        self.friction = Friction {
            coefficient,
            arm,
            tangents: [u, v],
            mass: [
                vv * per_determinant,
                -uv * per_determinant,
                uu * per_determinant,
            ],
            least_mass: inverse(simd, greatest),
            twist_mass: inverse(simd, self.angular_term([self.normal; 2], [self.normal; 2])),
            sliding: [sliding.dot(u), sliding.dot(v)],
            twisting,
            total: [splat(simd, 0.0); 2],
        };
    }

    /// The angular part of K = J M⁻¹ Jᵀ between two rows, each given by its terms for A and B.
    #[inline(always)]
    fn angular_term(&self, row: [Vector<S>; 2], column: [Vector<S>; 2]) -> Wide<S> {
        let [a, b] = &self.inverse_masses;
        (a * row[0]).dot(column[0]) + (b * row[1]).dot(column[1])
    }

    /// Solves both constraints, bounded by the present normal impulses.
    #[inline(always)]
    pub(super) fn solve_friction(&mut self, simd: S, pair: &mut [Twist<S>; 2]) {
        let (mut load, mut moment) = (splat(simd, 0.0), splat(simd, 0.0));
        for point in &self.points {
            (load, moment) = (
                load + point.impulse,
                moment + point.impulse * point.distance,
            );
        }
        self.solve_twisting(pair, moment * self.friction.coefficient);
        self.solve_sliding(simd, pair, load * self.friction.coefficient);
    }

    #[inline(always)]
    fn solve_twisting(&mut self, pair: &mut [Twist<S>; 2], limit: Wide<S>) {
        let before = self.friction.twisting;
        let speed = self.normal.dot(pair[0].angular - pair[1].angular);
        let after = before - self.friction.twist_mass * speed;
        self.friction.twisting = after.max(-limit).min(limit);
        self.apply_twist_impulse(pair, self.friction.twisting - before);
    }

    #[inline(always)]
    fn solve_sliding(&mut self, simd: S, pair: &mut [Twist<S>; 2], limit: Wide<S>) {
        let friction = &self.friction;
        let on_a = pair[0].linear + pair[0].angular.cross(friction.arm);
        let slip = on_a - pair[1].linear - pair[1].angular.cross(friction.arm + self.offset);
        let (u, v) = (
            slip.dot(friction.tangents[0]),
            slip.dot(friction.tangents[1]),
        );
        let ([uu, uv, vv], before) = (friction.mass, friction.sliding);

        let stick = [before[0] - (uu * u + uv * v), before[1] - (uv * u + vv * v)];
        let sticks = (stick[0] * stick[0] + stick[1] * stick[1]).simd_le(limit * limit);
        // With a scalar mass, the projected impulse opposes the slip: maximum dissipation.
        let slide = [
            before[0] - friction.least_mass * u,
            before[1] - friction.least_mass * v,
        ];
        let size = (slide[0] * slide[0] + slide[1] * slide[1]).sqrt();
        let scale = (limit * inverse(simd, size)).min(1.0);
        let after = [
            sticks.select(stick[0], slide[0] * scale),
            sticks.select(stick[1], slide[1] * scale),
        ];
        self.friction.sliding = after;
        self.friction.total[0] += after[0];
        self.friction.total[1] += after[1];
        self.apply_friction_impulse(pair, [after[0] - before[0], after[1] - before[1]]);
    }

    /// v += M⁻¹ Jᵀ λ_t.
    #[inline(always)]
    pub(super) fn apply_friction_impulse(&self, [a, b]: &mut [Twist<S>; 2], [u, v]: [Wide<S>; 2]) {
        let ([inverse_a, inverse_b], friction) = (&self.inverse_masses, &self.friction);
        let impulse = friction.tangents[0].scaled(u) + friction.tangents[1].scaled(v);
        a.linear = a.linear + impulse.scaled(inverse_a.linear);
        a.angular = a.angular + inverse_a * friction.arm.cross(impulse);
        b.linear = b.linear - impulse.scaled(inverse_b.linear);
        b.angular = b.angular - inverse_b * (friction.arm + self.offset).cross(impulse);
    }

    /// v += M⁻¹ Jᵀ λ_w.
    #[inline(always)]
    pub(super) fn apply_twist_impulse(&self, [a, b]: &mut [Twist<S>; 2], impulse: Wide<S>) {
        a.angular = a.angular + &self.inverse_masses[0] * self.normal.scaled(impulse);
        b.angular = b.angular - &self.inverse_masses[1] * self.normal.scaled(impulse);
    }
}

/// The mean of the arms, in which a point weighs less the further it is from touching.
#[inline(always)]
fn support_center<S: Simd, const N: usize>(simd: S, geometry: &Geometry<S, N>) -> Vector<S> {
    let Geometry {
        arms,
        gaps,
        present,
    } = geometry;
    let mut least = gaps[0];
    for i in 1..N {
        least = present[i].simd_gt(0.0).select(least.min(gaps[i]), least);
    }
    let (mut sum, mut weights) = (Vector::zero(simd), splat(simd, 0.0));
    for i in 0..N {
        let remoteness = (gaps[i] - least.max(0.0)).max(0.0) * (1.0 / SUPPORT_GAP as f32) + 1.0;
        let weight = present[i] / (remoteness * remoteness);
        (sum, weights) = (sum + arms[i].scaled(weight), weights + weight);
    }
    sum.scaled(inverse(simd, weights))
}

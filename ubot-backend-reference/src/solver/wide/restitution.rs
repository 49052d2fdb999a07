//! Restitution, as passes after the substeps, with the Jacobian J of `contact`.
//!
//! ```text
//! J v ≥ e v_impact       Newton's law
//! 0 ≤ λ ≤ e λ_stop       Poisson's law, as a bound; λ_stop is the impulse that stopped the point
//! ```
//!
//! Newton's law alone gains energy where contacts are coupled.

use fearless_simd::prelude::*;

use super::{
    batch::Batch,
    lanes::{Packed, splat},
    softness::Softness,
};
use crate::tuning::{RESTITUTION_SPEED, TOUCHING_GAP};

impl<S: Simd, const N: usize> Batch<S, N> {
    /// Sets the targets from the velocities before the tick, and from their `increments` by
    /// external forces in one substep. Returns false if no point bounces.
    #[inline(always)]
    pub(super) fn prepare_restitution(
        &mut self,
        simd: S,
        initial: &[Packed],
        increments: &[Packed],
        softness: &Softness,
    ) -> bool {
        let (before, increment) = (self.gather(simd, initial), self.gather(simd, increments));
        let mut any = false;
        for i in 0..N {
            let point = &self.points[i];
            let speed = (-self.normal_velocity(&before, i)).max(0.0);
            let acceleration = -self.normal_velocity(&increment, i) * softness.substep.recip();
            // v² = v₀² + 2 a s. Leaving out the fall within the tick would lose 5% of a 2 m drop.
            let fall = point.initial_gap - point.gap;
            let impact = (speed * speed + acceleration * fall * 2.0).max(0.0).sqrt();
            let threshold = acceleration.max(0.0) * (2.0 * softness.tick) + RESTITUTION_SPEED;
            let bounces = speed.simd_gt(threshold) & (point.total * self.restitution).simd_gt(0.0);
            let closes_gap = -point.gap.max(0.0) * softness.substep.recip();
            // A point with a small gap left was slowed only enough to close it.
            let touches = point.gap.simd_le(TOUCHING_GAP as f32);
            let to_stop = touches.select(-closes_gap * self.block.mass[i], splat(simd, 0.0));
            let poisson = to_stop + (point.total + to_stop) * self.restitution;
            let target = &mut self.targets[i];
            target.separation = bounces.select(impact * self.restitution, closes_gap);
            target.impulse = splat(simd, 0.0);
            target.max_impulse = bounces.select(poisson, splat(simd, f32::MAX));
            any |= bounces.any_true();
        }
        any
    }

    /// Adds the bounces to the tick's totals. They take no part in warm starting.
    #[inline(always)]
    pub(super) fn accumulate_restitution(&mut self) {
        for i in 0..N {
            self.points[i].total += self.targets[i].impulse;
        }
    }
}

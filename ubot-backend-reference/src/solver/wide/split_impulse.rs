//! The split impulse: position correction that never becomes velocity (PHYS-5).
//!
//! With the Jacobian J of `contact`, it solves J Δx ≥ d on displacements, where d is the
//! penetration that the spring does not see, less any gap.

use fearless_simd::prelude::*;

use super::{batch::Batch, lanes::splat, softness::Softness};
use crate::tuning::SEPARATION_SPEED;

impl<S: Simd, const N: usize> Batch<S, N> {
    #[inline(always)]
    pub(super) fn prepare_split_impulse(&mut self, simd: S, softness: &Softness) {
        for (target, point) in self.targets.iter_mut().zip(&self.points) {
            let depth = target.deep_overlap - point.gap.max(0.0);
            target.separation = depth.min(SEPARATION_SPEED * softness.tick);
            target.max_impulse = splat(simd, f32::MAX);
            target.impulse = splat(simd, 0.0);
        }
    }
}

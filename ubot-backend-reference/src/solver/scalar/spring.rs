//! A drive or a damper on one degree of freedom, integrated implicitly.
//!
//! ```text
//! λ = clamp(λ₀ - k x, ±limit)      x is the change of its velocity, so J = 1
//! ```

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Spring {
    /// λ₀.
    pub(crate) impulse: f64,
    /// k.
    pub(crate) stiffness: f64,
    pub(crate) limit: f64,
}

impl Spring {
    #[inline]
    pub(super) fn impulse_at(&self, x: f64) -> f64 {
        let trial = self.impulse - self.stiffness * x;
        if trial.abs() > self.limit {
            self.limit.copysign(trial)
        } else {
            trial
        }
    }

    /// -∂λ/∂x.
    #[inline]
    pub(super) fn stiffness_at(&self, x: f64) -> f64 {
        if (self.impulse - self.stiffness * x).abs() < self.limit {
            self.stiffness
        } else {
            0.0
        }
    }

    /// Whether λ is linear from 0 to `x`: within the limits at both, or at the same limit.
    #[inline]
    pub(super) fn is_linear_to(&self, x: f64) -> bool {
        let (from, to) = (self.impulse_at(0.0), self.impulse_at(x));
        from == to || (from.abs() < self.limit && to.abs() < self.limit)
    }
}

//! Newton's method with an exact line search, on the convex cost of one round of `lagrangian`.
//!
//! ```text
//! g = M x - f(x) - Jᵀ λ(u)   the gradient
//! H = M + K + Jᵀ G J         the Hessian, with K = -∂f/∂x and G = -∂λ/∂u
//! x ← x - α H⁻¹ g            α minimises the cost along that line
//! ```
//!
//! H is positive definite, so the method converges from any start.

use super::problem::{Problem, add_transposed, jacobian_times};

/// The line search ends when the cost's slope has fallen to this fraction.
const SLOPE_TOLERANCE: f64 = 1e-2;
const MAX_LINE_STEPS: usize = 40;

impl Problem {
    /// Minimises until the gradient would change no velocity by more than `tolerance`, or a step
    /// is within the rounding `noise` of the velocities.
    pub(super) fn minimize(&mut self, tolerance: f64, noise: f64, steps_left: &mut usize) {
        while *steps_left > 0 {
            self.update_gradient();
            if self.is_negligible(&self.gradient, tolerance) {
                return;
            }
            *steps_left -= 1;
            self.find_active_constraints();
            self.factorize_hessian();
            self.direction.clear();
            self.direction.extend(self.gradient.iter().map(|g| -g));
            self.hessian.solve(&mut self.direction);
            self.mass.multiply(&self.direction, &mut self.momentum_rate);
            for &index in &self.enabled {
                let constraint = &mut self.constraints[index];
                constraint.slope =
                    jacobian_times(&self.columns[constraint.columns.clone()], &self.direction);
            }

            let Some(alpha) = self.line_search() else {
                return;
            };
            let mut step = 0.0_f64;
            for ((x, direction), dof) in self.x.iter_mut().zip(&self.direction).zip(&self.dofs) {
                *x += alpha * direction;
                step = step.max(direction.abs() * dof.length);
            }
            for &index in &self.enabled {
                let constraint = &mut self.constraints[index];
                constraint.velocity += alpha * constraint.slope;
            }
            if step <= noise {
                return;
            }
        }
    }

    fn update_gradient(&mut self) {
        self.mass.multiply(&self.x, &mut self.momentum);
        let terms = self.momentum.iter().zip(&self.dofs).zip(&self.x);
        self.gradient.clear();
        self.gradient
            .extend(terms.map(|((momentum, dof), &x)| momentum - dof.impulse_at(x)));
        for constraint in self.enabled.iter().map(|&index| &self.constraints[index]) {
            let impulse = constraint
                .law
                .impulse_at(constraint.velocity, constraint.penalty);
            add_transposed(
                &self.columns[constraint.columns.clone()],
                -impulse,
                &mut self.gradient,
            );
        }
    }

    fn find_active_constraints(&mut self) {
        self.active.clear();
        self.active.extend(self.enabled.iter().filter_map(|&index| {
            let constraint = &self.constraints[index];
            let stiffness = constraint
                .law
                .stiffness_at(constraint.velocity, constraint.penalty);
            Some((index, stiffness?))
        }));
    }

    /// The α in (0, 1] at which the cost stops falling, or `None` if rounding hides its slope.
    ///
    /// The slope rises with α, steeply past each point where a constraint becomes active. So this
    /// is Newton's method again, in one dimension, with bisection as a safeguard.
    fn line_search(&self) -> Option<f64> {
        let (d, x) = (&self.direction, &self.x);
        let along = |vector: &[f64]| vector.iter().zip(d).map(|(v, d)| v * d).sum::<f64>();
        let first = along(&self.gradient);
        if !(first < 0.0 && first.is_finite()) {
            return None;
        }
        // The inertia's part of the slope is dᵀ M x + α dᵀ M d.
        let (constant, rate) = (along(&self.momentum), along(&self.momentum_rate));

        let (mut low, mut high, mut alpha) = (0.0, 1.0, 1.0);
        for _ in 0..MAX_LINE_STEPS {
            let (mut slope, mut curvature) = (constant + alpha * rate, rate);
            for ((dof, x), d) in self.dofs.iter().zip(x).zip(d) {
                slope -= d * dof.impulse_at(x + alpha * d);
                curvature += d * d * dof.stiffness_at(x + alpha * d);
            }
            for constraint in self.enabled.iter().map(|&index| &self.constraints[index]) {
                let velocity = constraint.velocity + alpha * constraint.slope;
                let [work, stiffness] =
                    constraint
                        .law
                        .along(constraint.slope, velocity, constraint.penalty);
                (slope, curvature) = (slope - work, curvature + stiffness);
            }
            if slope.abs() <= -SLOPE_TOLERANCE * first || (slope < 0.0 && alpha == 1.0) {
                return Some(alpha);
            }
            *(if slope < 0.0 { &mut low } else { &mut high }) = alpha;
            alpha -= slope / curvature;
            if !(low < alpha && alpha < high) {
                alpha = low.midpoint(high);
            }
        }
        (low > 0.0).then_some(low)
    }
}

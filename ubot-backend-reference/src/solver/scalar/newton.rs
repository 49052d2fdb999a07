//! Newton's method with an exact line search, on the convex cost of one round of `problem`.
//!
//! ```text
//! g = M x - f - Jᵀ λ(u)      the gradient
//! H = M + Jᵀ G J             the Hessian, with G = -∂λ/∂u
//! x ← x - α H⁻¹ g            α minimises the cost along that line
//! ```
//!
//! H is positive definite, so the method converges from any start.

use ubot_physics_api::DVec3;

use super::problem::{Column, Constraint, MassTerm, Problem};

/// The line search ends when the cost's slope has fallen to this fraction.
const SLOPE_TOLERANCE: f64 = 1e-4;
const MAX_LINE_STEPS: usize = 40;

impl Problem {
    /// Minimises until the gradient would change no velocity by more than `tolerance`, or a step
    /// is within the rounding `noise` of the velocities.
    pub(super) fn minimize(&mut self, tolerance: f64, noise: f64, steps_left: &mut usize) {
        while self.update_gradient() > tolerance && *steps_left > 0 {
            *steps_left -= 1;
            self.assemble_hessian();
            self.hessian.factorize();
            self.direction.clear();
            self.direction.extend(self.gradient.iter().map(|g| -g));
            self.hessian.solve(&mut self.direction);
            for constraint in &mut self.constraints {
                let columns = &self.columns[constraint.columns.clone()];
                constraint.slope = jacobian_times(columns, &self.direction);
            }

            let Some(alpha) = self.line_search() else {
                return;
            };
            let mut step = 0.0_f64;
            for ((x, direction), dof) in self.x.iter_mut().zip(&self.direction).zip(&self.dofs) {
                *x += alpha * direction;
                step = step.max(direction.abs() * dof.length);
            }
            for constraint in &mut self.constraints {
                constraint.velocity += alpha * constraint.slope;
            }
            if step <= noise {
                return;
            }
        }
    }

    /// Computes g, and returns the greatest velocity that one of its terms would give.
    fn update_gradient(&mut self) -> f64 {
        self.gradient.clear();
        self.gradient
            .extend(self.dofs.iter().map(|dof| -dof.impulse));
        for &MassTerm { row, column, value } in &self.mass {
            self.gradient[row] += value * self.x[column];
            if row != column {
                self.gradient[column] += value * self.x[row];
            }
        }
        for Constraint {
            law,
            columns,
            velocity,
            penalty,
            ..
        } in &self.constraints
        {
            let impulse = law.impulse_at(*velocity, *penalty);
            for column in &self.columns[columns.clone()] {
                self.gradient[column.dof] -= column.value.dot(impulse);
            }
        }
        let errors = self.gradient.iter().zip(&self.dofs);
        errors.fold(0.0, |most, (g, dof)| {
            most.max(g.abs() * dof.length / dof.mass)
        })
    }

    /// Finds which terms of H can be other than zero.
    pub(super) fn find_envelope(&mut self) {
        self.hessian.reset(self.dofs.len());
        for term in &self.mass {
            self.hessian.include(term.row, term.column);
        }
        for constraint in &self.constraints {
            let dofs = self.columns[constraint.columns.clone()]
                .iter()
                .map(|column| column.dof);
            let first = dofs.clone().min().unwrap_or(0);
            dofs.for_each(|dof| self.hessian.include(dof, first));
        }
    }

    fn assemble_hessian(&mut self) {
        self.hessian.set_zero();
        for term in &self.mass {
            self.hessian.add(term.row, term.column, term.value);
        }
        for Constraint {
            law,
            columns,
            velocity,
            penalty,
            ..
        } in &self.constraints
        {
            let Some(stiffness) = law.stiffness_at(*velocity, *penalty) else {
                continue;
            };
            let columns = &self.columns[columns.clone()];
            for (i, a) in columns.iter().enumerate() {
                let weighted = stiffness * a.value;
                for b in &columns[..=i] {
                    self.hessian
                        .add(a.dof.max(b.dof), a.dof.min(b.dof), weighted.dot(b.value));
                }
            }
        }
    }

    /// The α in (0, 1] at which the cost stops falling, or `None` if rounding hides its slope.
    ///
    /// The slope rises with α, steeply past each point where a constraint becomes active. So this
    /// is Newton's method again, in one dimension, with bisection as a safeguard.
    fn line_search(&self) -> Option<f64> {
        let (d, x) = (&self.direction, &self.x);
        // Without constraints the slope is dᵀ (M x - f) + α dᵀ M d.
        let mut constant: f64 = -self
            .dofs
            .iter()
            .zip(d)
            .map(|(dof, d)| dof.impulse * d)
            .sum::<f64>();
        let mut rate = 0.0;
        for &MassTerm { row, column, value } in &self.mass {
            let value = if row == column { 0.5 * value } else { value };
            constant += value * (d[row] * x[column] + d[column] * x[row]);
            rate += 2.0 * value * d[row] * d[column];
        }
        let velocity = |c: &Constraint, alpha: f64| c.velocity + alpha * c.slope;
        let slope_at = |alpha: f64| {
            let work =
                |c: &Constraint| c.slope.dot(c.law.impulse_at(velocity(c, alpha), c.penalty));
            constant + alpha * rate - self.constraints.iter().map(work).sum::<f64>()
        };
        let curvature_at = |alpha: f64| {
            let curvature = |c: &Constraint| {
                let stiffness = c.law.stiffness_at(velocity(c, alpha), c.penalty)?;
                Some(c.slope.dot(stiffness * c.slope))
            };
            rate + self.constraints.iter().filter_map(curvature).sum::<f64>()
        };

        let first: f64 = self.gradient.iter().zip(d).map(|(g, d)| g * d).sum();
        if !(first < 0.0 && first.is_finite()) {
            return None;
        }
        let (mut low, mut high, mut alpha) = (0.0, 1.0, 1.0);
        for _ in 0..MAX_LINE_STEPS {
            let slope = slope_at(alpha);
            if slope.abs() <= -SLOPE_TOLERANCE * first || (slope < 0.0 && alpha == 1.0) {
                return Some(alpha);
            }
            *(if slope < 0.0 { &mut low } else { &mut high }) = alpha;
            alpha -= slope / curvature_at(alpha);
            if !(low < alpha && alpha < high) {
                alpha = low.midpoint(high);
            }
        }
        (low > 0.0).then_some(low)
    }
}

/// J x, for one constraint.
#[inline]
fn jacobian_times(columns: &[Column], x: &[f64]) -> DVec3 {
    columns
        .iter()
        .map(|column| column.value * x[column.dof])
        .sum()
}

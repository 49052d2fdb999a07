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

use super::problem::{Column, MassTerm, Problem};

/// The line search ends when the cost's slope has fallen to this fraction.
const SLOPE_TOLERANCE: f64 = 1e-2;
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
        for constraint in self.enabled.iter().map(|&index| &self.constraints[index]) {
            let impulse = constraint
                .law
                .impulse_at(constraint.velocity, constraint.penalty);
            if impulse != DVec3::ZERO {
                for column in &self.columns[constraint.columns.clone()] {
                    self.gradient[column.dof] -= column.value.dot(impulse);
                }
            }
        }
        let errors = self.gradient.iter().zip(&self.dofs);
        errors.fold(0.0, |most, (g, dof)| {
            most.max(g.abs() * dof.length / dof.mass)
        })
    }

    fn assemble_hessian(&mut self) {
        // Only the constraints that are active now widen the envelope.
        self.hessian.reset(self.dofs.len());
        for term in &self.mass {
            self.hessian.include(term.row, term.column);
        }
        self.active.clear();
        for &index in &self.enabled {
            let constraint = &self.constraints[index];
            if let Some(stiffness) = constraint
                .law
                .stiffness_at(constraint.velocity, constraint.penalty)
            {
                let columns = &self.columns[constraint.columns.clone()];
                columns
                    .iter()
                    .for_each(|column| self.hessian.include(column.dof, columns[0].dof));
                self.active.push((index, stiffness));
            }
        }

        self.hessian.set_zero();
        for term in &self.mass {
            self.hessian.add(term.row, term.column, term.value);
        }
        for (index, stiffness) in &self.active {
            let columns = &self.columns[self.constraints[*index].columns.clone()];
            for (i, a) in columns.iter().enumerate() {
                let (weighted, (first, row)) = (*stiffness * a.value, self.hessian.row_mut(a.dof));
                for b in &columns[..=i] {
                    row[b.dof - first] += weighted.dot(b.value);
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
        let first: f64 = self.gradient.iter().zip(d).map(|(g, d)| g * d).sum();
        if !(first < 0.0 && first.is_finite()) {
            return None;
        }
        // Without constraints the slope is dᵀ (M x - f) + α dᵀ M d.
        let impulses = self.dofs.iter().zip(d).map(|(dof, d)| dof.impulse * d);
        let (mut constant, mut rate) = (-impulses.sum::<f64>(), 0.0);
        for &MassTerm { row, column, value } in &self.mass {
            let value = if row == column { 0.5 * value } else { value };
            constant += value * (d[row] * x[column] + d[column] * x[row]);
            rate += 2.0 * value * d[row] * d[column];
        }

        let (mut low, mut high, mut alpha) = (0.0, 1.0, 1.0);
        for _ in 0..MAX_LINE_STEPS {
            let (mut slope, mut curvature) = (constant + alpha * rate, rate);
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

/// J x, for one constraint.
#[inline]
fn jacobian_times(columns: &[Column], x: &[f64]) -> DVec3 {
    columns
        .iter()
        .map(|column| column.value * x[column.dof])
        .sum()
}

//! The usual case: the warm start's active set is still the right one.
//!
//! If every point that stuck goes on sticking, and every open one stays open, the problem is linear:
//!
//! ```text
//! (M + K + Jᵀ G J) x = f + Jᵀ (λ̂ - G b)      G is ρ in the active rows; K holds the springs
//! ```
//!
//! A point that slides keeps its friction, which each further round corrects with the same factor.
//!
//! With no active set to search for, the penalty can be so high that one factorisation and one
//! round usually do. The result is taken only if it keeps every law. Otherwise `newton` starts afresh.

use ubot_physics_api::DVec3;

use super::{
    Law,
    lagrangian::FIRST_PENALTY,
    problem::{Constraint, Problem, add_transposed, jacobian_times},
};

/// A contact's penalty is its impulse over this many times the allowed error, so one round follows
/// a change of 1%. Redundant points then share a change in proportion to their loads, which keeps
/// the lightly loaded ones within their cones.
const CONTACT_SOFTNESS: f64 = 100.0;
/// The penalty of a joint's row, in units of its effective mass.
const JOINT_PENALTY: f64 = 1e6;
const MAX_ROUNDS: usize = 6;

impl Problem {
    /// Solves to an error of `allowed`, or returns false and leaves every λ̂ as it was. A force that
    /// would change no velocity by more than `negligible` counts as none.
    pub(super) fn solve_on_warm_set(&mut self, allowed: f64, negligible: f64) -> bool {
        if !self.is_factorized && !self.choose_active_rows(allowed) {
            return false;
        }
        // The right-hand side, without the penalty's part.
        self.direction.clear();
        self.direction
            .extend(self.dofs.iter().map(|dof| dof.impulse_at(0.0)));
        for &index in &self.enabled {
            let constraint = &mut self.constraints[index];
            constraint.trial = constraint.law.impulse();
            let columns = &self.columns[constraint.columns.clone()];
            add_transposed(columns, constraint.trial, &mut self.direction);
        }
        let is_balanced = self.is_negligible(&self.direction, negligible);
        if is_balanced && self.has_converged(allowed) {
            return self.accept(allowed);
        }

        if !self.is_factorized {
            self.factorize_hessian();
            self.is_factorized = true;
        }
        for _ in 0..MAX_ROUNDS {
            self.advance_multipliers();
            if self.has_converged(allowed) {
                return self.accept(allowed);
            }
            self.correct_friction(allowed);
        }
        false
    }

    /// Lists the active constraints with their G. Returns false if a point bounces or is jammed.
    fn choose_active_rows(&mut self, allowed: f64) -> bool {
        self.active.clear();
        let per_load = (CONTACT_SOFTNESS * allowed).recip();
        for &index in &self.enabled {
            let constraint = &mut self.constraints[index];
            let (penalty, slides) = match &constraint.law {
                Law::Contact(contact) if !contact.is_plain() => return false,
                Law::Contact(contact) => {
                    let for_load = contact.normal_impulse() * per_load;
                    (
                        for_load.max(FIRST_PENALTY * constraint.mass),
                        contact.slides(),
                    )
                }
                Law::Joint(_) => (JOINT_PENALTY * constraint.mass, false),
            };
            constraint.set_penalty(penalty);
            constraint.slides = slides;
            if let Some(stiffness) = constraint
                .law
                .warm_stiffness(constraint.bias, constraint.penalty)
            {
                self.active.push((index, stiffness));
            }
        }
        true
    }

    /// One round: x += H⁻¹ (r - Jᵀ G u) and λ -= G u. `direction` holds r, and is left zero.
    fn advance_multipliers(&mut self) {
        for (index, stiffness) in &self.active {
            let constraint = &self.constraints[*index];
            let columns = &self.columns[constraint.columns.clone()];
            add_transposed(
                columns,
                -(*stiffness * constraint.velocity),
                &mut self.direction,
            );
        }
        self.hessian.solve(&mut self.direction);
        for &index in &self.enabled {
            let constraint = &mut self.constraints[index];
            let columns = &self.columns[constraint.columns.clone()];
            constraint.velocity += jacobian_times(columns, &self.direction);
        }
        for (index, stiffness) in &self.active {
            let constraint = &mut self.constraints[*index];
            constraint.trial -= *stiffness * constraint.velocity;
        }
        for (x, step) in self.x.iter_mut().zip(&mut self.direction) {
            *x += std::mem::take(step);
        }
    }

    /// Gives each sliding point the friction that its present load and slip call for. The next round
    /// takes the tangential part of G u off again, so that is added here.
    fn correct_friction(&mut self, allowed: f64) {
        for (index, stiffness) in &self.active {
            let constraint = &mut self.constraints[*index];
            if let (Law::Contact(contact), true) = (&constraint.law, constraint.slides) {
                let change = constraint.friction_error(allowed).unwrap_or_default()
                    + (*stiffness * constraint.velocity).reject_from_normalized(contact.normal);
                constraint.trial += change;
                add_transposed(
                    &self.columns[constraint.columns.clone()],
                    change,
                    &mut self.direction,
                );
            }
        }
    }

    /// Whether the active rows hold, and each sliding point's friction is right.
    fn has_converged(&self, allowed: f64) -> bool {
        self.active.iter().all(|(index, _)| {
            let constraint = &self.constraints[*index];
            match &constraint.law {
                Law::Contact(contact) if constraint.slides => {
                    contact.violation(constraint.velocity).abs() <= allowed
                        && constraint.friction_error(allowed).is_none()
                }
                _ => constraint.velocity.length_squared() <= allowed * allowed,
            }
        })
    }

    /// Takes the trial impulses, if they and the velocities keep every law.
    fn accept(&mut self, allowed: f64) -> bool {
        let mut dofs = self.dofs.iter().zip(&self.x);
        let holds = dofs.all(|(dof, &x)| dof.drive.is_linear_to(x))
            && self.enabled.iter().all(|&index| {
                let constraint = &self.constraints[index];
                constraint
                    .law
                    .allows(constraint.trial, constraint.velocity, allowed)
            });
        if holds {
            for &index in &self.enabled {
                let constraint = &mut self.constraints[index];
                constraint.law.set_impulse(constraint.trial);
            }
        }
        holds
    }
}

impl Constraint {
    #[inline]
    fn friction_error(&self, allowed: f64) -> Option<DVec3> {
        match &self.law {
            Law::Contact(contact) => {
                contact.friction_error(self.trial, self.velocity, self.penalty, allowed)
            }
            Law::Joint(_) => None,
        }
    }
}

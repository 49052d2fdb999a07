//! The augmented Lagrangian method, which solves a `problem`.
//!
//! A rigid constraint ties λ to u by complementarity. With an estimate λ̂ and a penalty ρ, that law
//! becomes the function λ(u) = project(λ̂ - ρ u), and the equation of motion the minimum of a convex
//! cost, which `newton` finds. Then λ̂ takes the value of λ, until the two agree. At that point the
//! constraints hold exactly, whatever ρ was.
//!
//! Gauss-Seidel passes a load on by one body in each sweep, and needs about as many sweeps as the
//! mass ratio. This method factorises the whole island, so its work grows with the ratio's logarithm.

use ubot_physics_api::DVec3;

use super::{
    Law,
    problem::{Constraint, Problem},
};

/// The first penalty, in units of a constraint's effective mass. Each round then divides the error
/// by about this. More would make Newton's method search longer for the active set.
pub(super) const FIRST_PENALTY: f64 = 30.0;
/// The penalty grows by this factor after a round that left more than `SLOW` of the error.
const PENALTY_GROWTH: f64 = 30.0;
const SLOW: f64 = 0.02;
/// A warm start λ̂ gets a penalty at which λ̂ / ρ is at most this fraction of the problem's speeds.
/// So a heavy load starts stiff, and a wrong warm start cannot throw a light body.
const WARM_START_SPEED: f64 = 0.1;
const MAX_ROUNDS: usize = 16;
/// Friction limits that have not settled by this round are left to the next step's warm start.
const FRICTION_ROUNDS: usize = 6;
/// The error that is allowed, as a fraction of the violation and the slip before the step.
const RELATIVE_TOLERANCE: f64 = 1e-5;
/// The same for a pile in motion: more than two free bodies, with nothing but contacts. At rest it
/// has no violation and no slip, and is solved as exactly as any other problem.
const PILE_TOLERANCE: f64 = 1e-3;
const PILE_DOFS: usize = 18;
/// A solve ends after this many factorisations, with its best result so far.
const MAX_NEWTON_STEPS: usize = 100;

/// The speeds that a problem's tolerances are relative to.
struct Scales {
    /// The greatest violation of a constraint before the step.
    violation: f64,
    /// The greatest slip of a loaded constraint.
    motion: f64,
}

impl Problem {
    /// Solves to an error of about `tolerance`, in the units of u.
    pub(crate) fn solve(&mut self, tolerance: f64) {
        self.is_factorized = false;
        self.solve_again(tolerance);
    }

    /// The same when only the external impulses have changed, which may keep the factorisation.
    pub(crate) fn solve_again(&mut self, tolerance: f64) {
        let Scales { violation, motion } = self.begin();
        let is_contact = |constraint: &Constraint| matches!(constraint.law, Law::Contact(_));
        let is_pile = !self.has_tree
            && self.dofs.len() >= PILE_DOFS
            && self.constraints.iter().all(is_contact);
        let relative = if is_pile {
            PILE_TOLERANCE
        } else {
            RELATIVE_TOLERANCE
        };
        let negligible = tolerance + relative * violation;
        let allowed = negligible + relative * motion;
        if self.solve_on_warm_set(allowed, negligible) {
            return;
        }

        self.is_factorized = false;
        self.begin();
        let speeds = self
            .dofs
            .iter()
            .map(|dof| dof.impulse.abs() * dof.inverse_mass * dof.length);
        let speed = speeds.fold(tolerance, f64::max) + violation;
        self.set_first_penalties(speed);
        let noise = 16.0 * f64::EPSILON * (speed + motion);
        let (mut last_error, mut steps_left) = (f64::INFINITY, MAX_NEWTON_STEPS);
        for round in 0..MAX_ROUNDS {
            self.minimize(negligible, noise, &mut steps_left);
            let (mut error, mut is_friction_settled) = (0.0_f64, true);
            for &index in &self.enabled {
                let Constraint {
                    law,
                    velocity,
                    mass,
                    penalty,
                    ..
                } = &mut self.constraints[index];
                error = error.max(law.update_impulse(*velocity, *penalty));
                if let Law::Contact(contact) = law {
                    is_friction_settled &= contact.update_friction_limit(round, allowed * *mass);
                }
            }
            if error <= allowed && (is_friction_settled || round >= FRICTION_ROUNDS) {
                return;
            }
            if steps_left == 0 {
                return self.limit_solution(2.0 * speed);
            }
            // While the friction limits still change, they are the error, and no penalty helps.
            if error > allowed && error > SLOW * last_error && (is_friction_settled || round >= 2) {
                for constraint in &mut self.constraints {
                    constraint.set_penalty(constraint.penalty * PENALTY_GROWTH);
                }
            }
            last_error = error;
        }
        // Redundant joints that disagree gain an impulse in every round. It is no warm start.
        for constraint in &mut self.constraints {
            if matches!(constraint.law, Law::Joint(_)) {
                constraint.law.set_impulse(DVec3::ZERO);
            }
        }
    }

    /// Sets x to zero, and lists the constraints that can act.
    fn begin(&mut self) -> Scales {
        self.x.clear();
        self.x.resize(self.dofs.len(), 0.0);
        self.enabled.clear();
        let (mut violation, mut motion) = (0.0_f64, 0.0_f64);
        for (index, constraint) in self.constraints.iter_mut().enumerate() {
            constraint.velocity = constraint.bias;
            if !constraint.law.is_enabled() {
                constraint.law.set_impulse(DVec3::ZERO);
                continue;
            }
            self.enabled.push(index);
            violation = violation.max(constraint.law.violation(constraint.bias));
            if let Law::Contact(contact) = &constraint.law {
                motion = motion.max(contact.slip(constraint.bias));
            } else if constraint.law.impulse() != DVec3::ZERO {
                motion = motion.max(constraint.bias.length());
            }
        }
        Scales { violation, motion }
    }

    /// `speed` is what the external impulses and the violation can change a velocity by.
    fn set_first_penalties(&mut self, speed: f64) {
        for constraint in &mut self.constraints {
            let for_load = constraint.law.impulse().length() / (WARM_START_SPEED * speed);
            constraint.set_penalty(for_load.max(FIRST_PENALTY * constraint.mass));
            if let Law::Contact(contact) = &mut constraint.law {
                contact.begin();
            }
        }
    }

    /// Scales an unfinished solution down so that it changes no velocity by more than `speed`.
    fn limit_solution(&mut self, speed: f64) {
        let changes = self
            .x
            .iter()
            .zip(&self.dofs)
            .map(|(x, dof)| x.abs() * dof.length);
        let scale = speed / changes.fold(speed, f64::max);
        self.x.iter_mut().for_each(|x| *x *= scale);
        for constraint in &mut self.constraints {
            constraint.law.set_impulse(constraint.law.impulse() * scale);
            constraint.velocity = constraint.bias.lerp(constraint.velocity, scale);
        }
    }
}

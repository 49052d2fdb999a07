//! A time step as a complementarity problem, and the augmented Lagrangian method that solves it.
//!
//! ```text
//! M x = f + Jᵀ λ      x: the change of the generalised velocities; f: external impulses and springs
//! u = J x + b         u: the constraints' velocities, which are b before the step
//! ```
//!
//! A rigid constraint ties λ to u by complementarity. With an estimate λ̂ and a penalty ρ, that law
//! becomes the function λ(u) = project(λ̂ - ρ u), and the first equation the minimum of a convex
//! cost, which `newton` finds. Then λ̂ takes the value of λ, until the two agree. At that point the
//! constraints hold exactly, whatever ρ was.
//!
//! Gauss-Seidel passes a load on by one body in each sweep, and needs about as many sweeps as the
//! mass ratio. This method factorises the whole island, so its work grows with the ratio's logarithm.

use std::ops::Range;

use ubot_physics_api::{DMat3, DVec3};

use super::{Bounded, Law, Spring};
use crate::dynamics::Skyline;

/// The first penalty, in units of a constraint's effective mass. Each round then divides the error
/// by about this. More would make Newton's method search longer for the active set.
pub(super) const FIRST_PENALTY: f64 = 30.0;
/// The penalty grows by this factor after a round that left more than `SLOW` of the error.
const PENALTY_GROWTH: f64 = 30.0;
const SLOW: f64 = 0.02;
/// A warm start λ̂ gets a penalty at which λ̂ / ρ is at most this fraction of the problem's speeds.
/// So a heavy load starts stiff, and a wrong warm start cannot throw a light body.
const WARM_START_SPEED: f64 = 0.1;
/// With a greater penalty, rounding would hide the masses in the Hessian.
const MAX_PENALTY: f64 = 1e10;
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

/// One column of a constraint's Jacobian: u += `value` x\[`dof`\].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Column {
    pub(crate) dof: usize,
    pub(crate) value: DVec3,
}

/// Up to three rows of J, and their law.
#[derive(Clone, Debug)]
pub(super) struct Constraint {
    pub(super) law: Law,
    pub(super) columns: Range<usize>,
    /// b.
    pub(super) bias: DVec3,
    /// u.
    pub(super) velocity: DVec3,
    /// The change of u along the present Newton direction.
    pub(super) slope: DVec3,
    /// λ on the warm start's active set, and whether it is a contact that slides there.
    pub(super) trial: DVec3,
    pub(super) slides: bool,
    /// An estimate of the effective mass 1 / (J M⁻¹ Jᵀ), from the diagonal of M.
    pub(super) mass: f64,
    /// ρ.
    pub(super) penalty: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Dof {
    /// The reciprocal of its term on the diagonal of M.
    inverse_mass: f64,
    /// How far a unit of it moves a surface, in metres. It turns errors into m/s.
    pub(super) length: f64,
    /// The external impulse.
    impulse: f64,
    pub(super) drive: Spring,
    /// It has no limit.
    damper: Spring,
}

impl Dof {
    fn new(mass: f64, length: f64) -> Self {
        Self {
            inverse_mass: mass.recip(),
            length,
            ..Self::default()
        }
    }

    /// Its term of f.
    #[inline]
    pub(super) fn impulse_at(&self, x: f64) -> f64 {
        self.impulse + self.drive.impulse_at(x) + self.damper.impulse_at(x)
    }

    /// Its term of K = -∂f/∂x.
    #[inline]
    pub(super) fn stiffness_at(&self, x: f64) -> f64 {
        self.drive.stiffness_at(x) + self.damper.stiffness
    }
}

/// The speeds that a problem's tolerances are relative to.
struct Scales {
    /// The greatest violation of a constraint before the step.
    violation: f64,
    /// The greatest slip of a loaded constraint.
    motion: f64,
}

/// The problem, its solution, and the buffers that solving needs.
///
/// The cost of a factorisation grows with the distance between the numbers of degrees of freedom
/// that a constraint joins. So number neighbours consecutively, and a hub last.
#[derive(Debug, Default)]
pub(crate) struct Problem {
    pub(super) dofs: Vec<Dof>,
    pub(super) mass: Skyline,
    has_tree: bool,
    pub(super) columns: Vec<Column>,
    pub(super) constraints: Vec<Constraint>,
    /// Those whose law allows an impulse, and those among them with a stiffness G at present.
    pub(super) enabled: Vec<usize>,
    pub(super) active: Vec<(usize, DMat3)>,
    pub(super) x: Vec<f64>,
    pub(super) gradient: Vec<f64>,
    pub(super) direction: Vec<f64>,
    /// M x, and M times the direction.
    pub(super) momentum: Vec<f64>,
    pub(super) momentum_rate: Vec<f64>,
    pub(super) hessian: Skyline,
    /// Whether `hessian` and `active` are those of the warm start's active set.
    pub(super) is_factorized: bool,
}

impl Problem {
    pub(crate) fn clear(&mut self) {
        self.dofs.clear();
        self.mass.clear();
        self.columns.clear();
        self.constraints.clear();
        self.has_tree = false;
    }

    /// Adds a degree of freedom by its row of M, up to the diagonal, and returns its number.
    /// `length` is how far a unit of it moves a surface, in metres.
    #[inline]
    pub(crate) fn add_dof(&mut self, row: &[f64], length: f64) -> usize {
        self.mass.push_row(row);
        self.dofs.push(Dof::new(row[row.len() - 1], length));
        self.dofs.len() - 1
    }

    /// Adds an articulation's degrees of freedom by their block of M, and returns the first's number.
    pub(crate) fn add_tree(&mut self, mass: &Skyline) -> usize {
        let first = self.dofs.len();
        self.mass.push_block(mass);
        self.dofs
            .extend(mass.diagonal().map(|mass| Dof::new(mass, 1.0)));
        self.has_tree = true;
        first
    }

    /// Sets the external impulse on a degree of freedom.
    #[inline]
    pub(crate) fn set_impulse(&mut self, dof: usize, impulse: f64) {
        self.dofs[dof].impulse = impulse;
    }

    #[inline]
    pub(crate) fn set_springs(&mut self, dof: usize, drive: Spring, damper: Spring) {
        (self.dofs[dof].drive, self.dofs[dof].damper) = (drive, damper);
    }

    /// Sets the external impulses to zero.
    pub(crate) fn clear_impulses(&mut self) {
        self.dofs.iter_mut().for_each(|dof| dof.impulse = 0.0);
    }

    /// What one column adds to nᵀ J M⁻¹ Jᵀ n, estimated from the diagonal of M.
    #[inline]
    pub(crate) fn mobility(&self, column: Column, direction: DVec3) -> f64 {
        column.value.dot(direction).powi(2) * self.dofs[column.dof].inverse_mass
    }

    /// Adds a constraint by its Jacobian, whose degrees of freedom strictly rise, and returns its
    /// number. It needs [`set_law`](Self::set_law).
    #[inline]
    pub(crate) fn add_constraint(&mut self, jacobian: impl IntoIterator<Item = Column>) -> usize {
        let first = self.columns.len();
        self.columns.extend(jacobian);
        let jacobian = &self.columns[first..];
        let term =
            |column: &Column| column.value.length_squared() * self.dofs[column.dof].inverse_mass;
        let trace: f64 = jacobian.iter().map(term).sum();
        self.constraints.push(Constraint {
            law: Law::Joint(Bounded::FREE),
            columns: first..self.columns.len(),
            bias: DVec3::ZERO,
            velocity: DVec3::ZERO,
            slope: DVec3::ZERO,
            trial: DVec3::ZERO,
            slides: false,
            mass: 3.0 / trace,
            penalty: 0.0,
        });
        self.constraints.len() - 1
    }

    /// Sets a constraint's law, and b.
    #[inline]
    pub(crate) fn set_law(&mut self, constraint: usize, law: Law, bias: DVec3) {
        let constraint = &mut self.constraints[constraint];
        (constraint.law, constraint.bias) = (law, bias);
    }

    /// A constraint's λ after a solve.
    #[inline]
    pub(crate) fn impulse(&self, constraint: usize) -> DVec3 {
        self.constraints[constraint].law.impulse()
    }

    /// A drive's impulse after a solve.
    #[inline]
    pub(crate) fn drive_impulse(&self, dof: usize) -> f64 {
        self.dofs[dof].drive.impulse_at(self.x[dof])
    }

    /// A constraint's J x after a solve.
    pub(crate) fn change(&self, constraint: usize) -> DVec3 {
        self.constraints[constraint].velocity - self.constraints[constraint].bias
    }

    /// x after a solve.
    pub(crate) fn solution(&self) -> &[f64] {
        &self.x
    }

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

    /// Whether no term of a generalised impulse would give more than the velocity `tolerance`.
    #[inline]
    pub(super) fn is_negligible(&self, impulse: &[f64], tolerance: f64) -> bool {
        let mut terms = impulse.iter().zip(&self.dofs);
        !terms.any(|(term, dof)| term.abs() * dof.length * dof.inverse_mass > tolerance)
    }

    /// Factorises H = M + K + Jᵀ G J, with K at the present x and the `active` constraints' G.
    pub(super) fn factorize_hessian(&mut self) {
        // Only the constraints that are active now widen the envelope.
        self.hessian.copy_envelope(&self.mass);
        for (index, _) in &self.active {
            let columns = &self.columns[self.constraints[*index].columns.clone()];
            for column in columns {
                self.hessian.include(column.dof, columns[0].dof);
            }
        }
        self.hessian.load(&self.mass);
        for (row, (dof, &x)) in self.dofs.iter().zip(&self.x).enumerate() {
            self.hessian.add_to_diagonal(row, dof.stiffness_at(x));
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
        self.hessian.factorize();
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

impl Constraint {
    #[inline]
    pub(super) fn set_penalty(&mut self, penalty: f64) {
        self.penalty = penalty.min(MAX_PENALTY * self.mass);
    }
}

/// J x, for one constraint.
#[inline]
pub(super) fn jacobian_times(columns: &[Column], x: &[f64]) -> DVec3 {
    columns
        .iter()
        .map(|column| column.value * x[column.dof])
        .sum()
}

/// Adds Jᵀ λ to `sum`, for one constraint.
#[inline]
pub(super) fn add_transposed(columns: &[Column], impulse: DVec3, sum: &mut [f64]) {
    if impulse != DVec3::ZERO {
        for column in columns {
            sum[column.dof] += column.value.dot(impulse);
        }
    }
}

//! A time step as a complementarity problem, and the augmented Lagrangian method that solves it.
//!
//! ```text
//! M x = f + Jᵀ λ      x: the change of the generalised velocities; f: the external impulse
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

use super::{Bounded, Law, skyline::Skyline};

/// The first penalty, in units of a constraint's effective mass. Each round then divides the error
/// by about this. More would make Newton's method search longer for the active set.
const FIRST_PENALTY: f64 = 30.0;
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
    /// An estimate of the effective mass 1 / (J M⁻¹ Jᵀ), from the diagonal of M.
    mass: f64,
    /// ρ.
    pub(super) penalty: f64,
}

/// One term of the lower triangle of M.
#[derive(Clone, Copy, Debug)]
pub(super) struct MassTerm {
    pub(super) row: usize,
    pub(super) column: usize,
    pub(super) value: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Dof {
    /// Its term on the diagonal of M.
    pub(super) mass: f64,
    /// How far a unit of it moves a surface, in metres. It turns errors into m/s.
    pub(super) length: f64,
    /// f.
    pub(super) impulse: f64,
}

/// The speeds that a problem's tolerances are relative to.
struct Scales {
    /// What f and the violation can change a velocity by.
    speed: f64,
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
    pub(super) mass: Vec<MassTerm>,
    pub(super) columns: Vec<Column>,
    pub(super) constraints: Vec<Constraint>,
    /// Those whose law allows an impulse, and those among them with a stiffness G at present.
    pub(super) enabled: Vec<usize>,
    pub(super) active: Vec<(usize, DMat3)>,
    pub(super) x: Vec<f64>,
    pub(super) gradient: Vec<f64>,
    pub(super) direction: Vec<f64>,
    pub(super) hessian: Skyline,
}

impl Problem {
    pub(crate) fn clear(&mut self) {
        self.dofs.clear();
        self.mass.clear();
        self.columns.clear();
        self.constraints.clear();
    }

    /// Adds a degree of freedom with its term on the diagonal of M, and returns its number.
    /// `length` is how far a unit of it moves a surface, in metres.
    pub(crate) fn add_dof(&mut self, mass: f64, length: f64) -> usize {
        let (dof, impulse) = (self.dofs.len(), 0.0);
        self.dofs.push(Dof {
            mass,
            length,
            impulse,
        });
        self.add_mass(dof, dof, mass);
        dof
    }

    /// Adds a term of M below its diagonal.
    pub(crate) fn add_mass(&mut self, row: usize, column: usize, value: f64) {
        self.mass.push(MassTerm { row, column, value });
    }

    /// Sets a term of f.
    pub(crate) fn set_impulse(&mut self, dof: usize, impulse: f64) {
        self.dofs[dof].impulse = impulse;
    }

    /// Sets f to zero.
    pub(crate) fn clear_impulses(&mut self) {
        self.dofs.iter_mut().for_each(|dof| dof.impulse = 0.0);
    }

    /// An estimate of nᵀ J M⁻¹ Jᵀ n, from the diagonal of M.
    pub(crate) fn mobility(&self, jacobian: &[Column], direction: DVec3) -> f64 {
        let term =
            |column: &Column| column.value.dot(direction).powi(2) / self.dofs[column.dof].mass;
        jacobian.iter().map(term).sum()
    }

    /// Adds a constraint by its Jacobian, which names each degree of freedom once at most, and
    /// returns its number. It needs [`set_law`](Self::set_law).
    pub(crate) fn add_constraint(&mut self, jacobian: &[Column]) -> usize {
        let first = self.columns.len();
        self.columns.extend_from_slice(jacobian);
        self.columns[first..].sort_unstable_by_key(|column| column.dof);
        let term = |column: &Column| column.value.length_squared() / self.dofs[column.dof].mass;
        let trace: f64 = jacobian.iter().map(term).sum();
        self.constraints.push(Constraint {
            law: Law::Joint(Bounded::FREE),
            columns: first..self.columns.len(),
            bias: DVec3::ZERO,
            velocity: DVec3::ZERO,
            slope: DVec3::ZERO,
            mass: 3.0 / trace,
            penalty: 0.0,
        });
        self.constraints.len() - 1
    }

    /// Sets a constraint's law, and b.
    pub(crate) fn set_law(&mut self, constraint: usize, law: Law, bias: DVec3) {
        let constraint = &mut self.constraints[constraint];
        (constraint.law, constraint.bias) = (law, bias);
    }

    /// A constraint's λ after a solve.
    pub(crate) fn impulse(&self, constraint: usize) -> DVec3 {
        self.constraints[constraint].law.impulse()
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
        let Scales {
            speed,
            violation,
            motion,
        } = self.begin(tolerance);
        let is_contact = |constraint: &Constraint| matches!(constraint.law, Law::Contact(_));
        let is_pile = self.dofs.len() >= PILE_DOFS && self.constraints.iter().all(is_contact);
        let relative = if is_pile {
            PILE_TOLERANCE
        } else {
            RELATIVE_TOLERANCE
        };
        let allowed = tolerance + relative * (violation + motion);
        let noise = 16.0 * f64::EPSILON * (speed + motion);
        let (mut last_error, mut steps_left) = (f64::INFINITY, MAX_NEWTON_STEPS);
        for round in 0..MAX_ROUNDS {
            self.minimize(tolerance + relative * violation, noise, &mut steps_left);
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

    /// Sets x to zero and the first penalties, and lists the constraints that can act.
    fn begin(&mut self, least_speed: f64) -> Scales {
        self.x.clear();
        self.x.resize(self.dofs.len(), 0.0);
        self.enabled.clear();
        let (mut violation, mut motion) = (0.0_f64, 0.0_f64);
        for (index, constraint) in self.constraints.iter_mut().enumerate() {
            constraint.velocity = constraint.bias;
            if !constraint.law.is_enabled() {
                constraint.law.scale_impulse(0.0);
                continue;
            }
            self.enabled.push(index);
            violation = violation.max(constraint.law.violation(constraint.bias));
            if let Law::Contact(contact) = &mut constraint.law {
                contact.begin();
                motion = motion.max(contact.slip(constraint.bias));
            } else if constraint.law.impulse() != DVec3::ZERO {
                motion = motion.max(constraint.bias.length());
            }
        }
        let speeds = self
            .dofs
            .iter()
            .map(|dof| dof.impulse.abs() / dof.mass * dof.length);
        let speed = speeds.fold(least_speed, f64::max) + violation;
        for constraint in &mut self.constraints {
            let for_load = constraint.law.impulse().length() / (WARM_START_SPEED * speed);
            constraint.set_penalty(for_load.max(FIRST_PENALTY * constraint.mass));
        }
        Scales {
            speed,
            violation,
            motion,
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
            constraint.law.scale_impulse(scale);
            constraint.velocity = constraint.bias.lerp(constraint.velocity, scale);
        }
    }
}

impl Constraint {
    fn set_penalty(&mut self, penalty: f64) {
        self.penalty = penalty.min(MAX_PENALTY * self.mass);
    }
}

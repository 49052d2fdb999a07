//! A time step as a complementarity problem.
//!
//! ```text
//! M x = f + Jᵀ λ      x: the change of the generalised velocities; f: external impulses and springs
//! u = J x + b         u: the constraints' velocities, which are b before the step
//! ```
//!
//! Each constraint's law ties its λ to its u.

use std::ops::Range;

use ubot_physics_api::{DMat3, DVec3};

use super::{Bounded, Law, Spring, redundancy::Basis};
use crate::dynamics::Skyline;

/// With a greater penalty, rounding would hide the masses in the Hessian.
const MAX_PENALTY: f64 = 1e10;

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
    pub(super) inverse_mass: f64,
    /// How far a unit of it moves a surface, in metres. It turns errors into m/s.
    pub(super) length: f64,
    /// The external impulse.
    pub(super) impulse: f64,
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

/// The problem, its solution, and the buffers that solving needs.
///
/// The cost of a factorisation grows with the distance between the numbers of degrees of freedom
/// that a constraint joins. So number neighbours consecutively, and a hub last.
#[derive(Debug, Default)]
pub(crate) struct Problem {
    pub(super) dofs: Vec<Dof>,
    pub(super) mass: Skyline,
    pub(super) has_tree: bool,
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
    pub(super) basis: Basis,
    /// Whether `hessian` and `active` are those of the warm start's active set.
    pub(super) is_factorized: bool,
}

impl Problem {
    pub(crate) fn clear(&mut self) {
        self.dofs.clear();
        self.mass.clear();
        self.columns.clear();
        self.constraints.clear();
        self.basis.clear();
        self.has_tree = false;
    }

    /// Adds M = diag(m 1, I) for a free body, and returns the first of its six degrees of freedom.
    /// `length` is how far a radian moves its surface, in metres.
    pub(crate) fn add_body(&mut self, mass: f64, inertia: DMat3, length: f64) -> usize {
        let ([x, y, z], first) = (inertia.to_cols_array_2d(), self.dofs.len());
        for row in [&[mass][..], &[mass], &[mass], &x[..1], &y[..2], &z] {
            self.mass.push_row(row);
        }
        self.dofs.extend([Dof::new(mass, 1.0); 3]);
        self.dofs
            .extend([x[0], y[1], z[2]].map(|moment| Dof::new(moment, length)));
        first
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

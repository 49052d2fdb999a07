//! Finds redundant rows among the equalities, by Gram-Schmidt orthogonalisation.
//!
//! A door's second hinge repeats its first but for rounding. Solved exactly, the difference would
//! lock the door, or throw it. So a row that nearly lies in the span of the earlier ones is left out.
//! The test is geometric: each degree of freedom counts by how far it moves a surface.

use ubot_physics_api::DVec3;

use super::{Column, Problem};

/// A row is redundant if less than this share of it lies outside the span.
const INDEPENDENCE: f64 = 1e-4;
/// That share is taken of the constraint's longest row, within these bounds: a lever of 1 mm, and a
/// translation.
const LENGTHS: [f64; 2] = [1e-3, 1.0];
/// Rows beyond this many in one island are not tested, which bounds the work.
const MAX_ROWS: usize = 512;

/// An orthonormal basis of the rows so far.
#[derive(Debug, Default)]
pub(super) struct Basis {
    /// One after another, each with a term for every degree of freedom.
    vectors: Vec<f64>,
    /// What three rows have outside the span.
    residuals: Vec<DVec3>,
}

impl Basis {
    pub(super) fn clear(&mut self) {
        self.vectors.clear();
    }
}

impl Problem {
    /// Returns 1 for each of a constraint's three rows that adds to the span of those tested before,
    /// and 0 for each that is redundant. Every degree of freedom must have been added.
    pub(crate) fn independent_rows(&mut self, jacobian: &[Column]) -> DVec3 {
        let (Basis { vectors, residuals }, size) = (&mut self.basis, self.dofs.len());
        if jacobian.is_empty() || vectors.len() >= MAX_ROWS * size {
            return DVec3::ONE;
        }
        let scaled = || {
            jacobian
                .iter()
                .map(|column| (column.dof, column.value / self.dofs[column.dof].length))
        };
        let squares = |rows: &[DVec3]| rows.iter().map(|term| term * term).sum::<DVec3>();
        residuals.clear();
        residuals.resize(size, DVec3::ZERO);
        scaled().for_each(|(dof, value)| residuals[dof] = value);
        let least = INDEPENDENCE
            * squares(residuals)
                .max_element()
                .sqrt()
                .clamp(LENGTHS[0], LENGTHS[1]);
        for vector in vectors.chunks_exact(size) {
            let along: DVec3 = scaled().map(|(dof, value)| value * vector[dof]).sum();
            subtract(residuals, vector, along);
        }

        // The longest first, so that the rows that are kept are well conditioned.
        let mut kept = DVec3::ZERO;
        for _ in 0..3 {
            let left = squares(residuals) * (1.0 - kept);
            let (row, length) = (left.max_position(), left.max_element().sqrt());
            if length <= least {
                break;
            }
            kept[row] = 1.0;
            let first = vectors.len();
            vectors.extend(residuals.iter().map(|term| term[row] / length));
            let along = residuals
                .iter()
                .zip(&vectors[first..])
                .map(|(term, unit)| term * unit)
                .sum();
            subtract(residuals, &vectors[first..], along);
        }
        kept
    }
}

/// Takes `along` times `vector` from each of three rows.
fn subtract(rows: &mut [DVec3], vector: &[f64], along: DVec3) {
    if along != DVec3::ZERO {
        rows.iter_mut()
            .zip(vector)
            .for_each(|(term, unit)| *term -= along * unit);
    }
}

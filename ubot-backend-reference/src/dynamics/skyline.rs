//! A sparse symmetric matrix in skyline (envelope) storage, and its Cholesky factorisation.
//!
//! Each row is stored from its first nonzero term to the diagonal, and the factor has the same
//! envelope. So a chain costs time in proportion to its length, and a tree that is numbered from
//! its leaves has no fill-in. It is written here because it must not allocate in a steady scene.

use std::mem::take;

/// A pivot is at least this fraction of its diagonal term. Rounding can take it to zero.
const MIN_PIVOT: f64 = 1e-15;
/// Rows that start at one column, as those of a rigid body or a limb do, form a supernode. This
/// many are factorised together.
const PANEL: usize = 6;

#[derive(Clone, Debug, Default)]
pub(crate) struct Skyline {
    /// By row: its first column.
    first: Vec<usize>,
    /// By row: where its diagonal term is in `terms`.
    diagonal: Vec<usize>,
    terms: Vec<f64>,
    /// Scratch memory: the columns of one panel.
    panel: Vec<[f64; PANEL]>,
}

impl Skyline {
    pub(crate) fn clear(&mut self) {
        self.first.clear();
        self.diagonal.clear();
        self.terms.clear();
    }

    /// Adds a row by its terms up to the diagonal.
    #[inline]
    pub(crate) fn push_row(&mut self, terms: &[f64]) {
        self.first.push(self.first.len() + 1 - terms.len());
        self.terms.extend_from_slice(terms);
        self.diagonal.push(self.terms.len() - 1);
    }

    /// Adds `block` on the diagonal.
    pub(crate) fn push_block(&mut self, block: &Self) {
        let (rows, terms) = (self.first.len(), self.terms.len());
        self.first.extend(block.first.iter().map(|it| rows + it));
        self.diagonal
            .extend(block.diagonal.iter().map(|it| terms + it));
        self.terms.extend_from_slice(&block.terms);
    }

    /// Makes the envelope that of `other`. Then it can be widened, and then [`load`](Self::load)ed.
    pub(crate) fn copy_envelope(&mut self, other: &Self) {
        self.first.clone_from(&other.first);
    }

    /// Widens the envelope to hold a term of the lower triangle.
    #[inline]
    pub(crate) fn include(&mut self, row: usize, column: usize) {
        self.first[row] = self.first[row].min(column);
    }

    /// Sets the terms to those of `other`, whose envelope lies within this one.
    pub(crate) fn load(&mut self, other: &Self) {
        if self.first == other.first {
            self.diagonal.clone_from(&other.diagonal);
            return self.terms.clone_from(&other.terms);
        }
        self.diagonal.clear();
        self.terms.clear();
        for (row, (first, &theirs)) in self.first.iter().zip(&other.first).enumerate() {
            self.terms.resize(self.terms.len() + theirs - first, 0.0);
            self.terms
                .extend_from_slice(other.segment(row, theirs, row + 1));
            self.diagonal.push(self.terms.len() - 1);
        }
    }

    /// The terms on the diagonal.
    pub(crate) fn diagonal(&self) -> impl Iterator<Item = f64> {
        self.diagonal.iter().map(|&at| self.terms[at])
    }

    #[inline]
    pub(crate) fn add_to_diagonal(&mut self, row: usize, value: f64) {
        self.terms[self.diagonal[row]] += value;
    }

    /// Sets `product` to A x.
    pub(crate) fn multiply(&self, x: &[f64], product: &mut Vec<f64>) {
        product.clear();
        for (i, &first) in self.first.iter().enumerate() {
            let row = self.segment(i, first, i);
            for (sum, term) in product[first..].iter_mut().zip(row) {
                *sum += term * x[i];
            }
            product.push(dot(row, &x[first..i]) + self.terms[self.diagonal[i]] * x[i]);
        }
    }

    /// A row's first column, and its terms from there to the diagonal.
    #[inline]
    pub(crate) fn row_mut(&mut self, row: usize) -> (usize, &mut [f64]) {
        let (first, diagonal) = (self.first[row], self.diagonal[row]);
        (first, &mut self.terms[diagonal + first - row..=diagonal])
    }

    /// The terms of `row` from column `from` up to, but without, column `to`.
    #[inline]
    fn segment(&self, row: usize, from: usize, to: usize) -> &[f64] {
        &self.terms[self.diagonal[row] + from - row..self.diagonal[row] + to - row]
    }

    /// Replaces A by L, where A = L Lᵀ. The diagonal holds 1 / Lᵢᵢ.
    pub(crate) fn factorize(&mut self) {
        let mut row = 0;
        while let Some(&first) = self.first.get(row) {
            if self.first[row..].starts_with(&[first; PANEL]) {
                self.factorize_panel(row);
                row += PANEL;
            } else {
                self.factorize_row(row);
                row += 1;
            }
        }
    }

    /// Lᵢⱼ = (Aᵢⱼ - Σₖ Lᵢₖ Lⱼₖ) / Lⱼⱼ for each j < i, and Lᵢᵢ² = Aᵢᵢ - Σₖ Lᵢₖ².
    #[inline]
    fn factorize_row(&mut self, i: usize) {
        let first = self.first[i];
        let (above, rest) = self.terms.split_at_mut(self.diagonal[i] + first - i);
        let (row, term) = rest.split_at_mut(i - first);
        let mut squares = 0.0;
        for j in first..i {
            let (length, end) = (j - first.max(self.first[j]), self.diagonal[j]);
            let (done, rest) = row.split_at_mut(j - first);
            if length > 0 {
                rest[0] -= dot(&done[done.len() - length..], &above[end - length..end]);
            }
            rest[0] *= above[end];
            squares += rest[0] * rest[0];
        }
        term[0] = inverse_pivot(term[0] - squares, term[0]);
    }

    /// The same for the [`PANEL`] rows from `top` on, column by column.
    fn factorize_panel(&mut self, top: usize) {
        let (first, mut panel) = (self.first[top], take(&mut self.panel));
        panel.clear();
        panel.resize(top + PANEL - first, [0.0; PANEL]);
        for i in 0..PANEL {
            for (column, &term) in panel.iter_mut().zip(&*self.row_mut(top + i).1) {
                column[i] = term;
            }
        }
        let Some((left, square)) = panel.split_last_chunk_mut::<PANEL>() else {
            return;
        };
        let mut block = *square;
        for j in first..top {
            let from = first.max(self.first[j]);
            let mut column = left[j - first];
            for (known, term) in left[from - first..].iter().zip(self.segment(j, from, j)) {
                (0..PANEL).for_each(|i| column[i] -= known[i] * term);
            }
            let inverse = self.terms[self.diagonal[j]];
            (0..PANEL).for_each(|i| column[i] *= inverse);
            subtract_outer(&mut block, &column, 0);
            left[j - first] = column;
        }
        for j in 0..PANEL {
            let (inverse, mut column) = (inverse_pivot(block[j][j], square[j][j]), block[j]);
            (0..PANEL).for_each(|i| column[i] *= inverse);
            subtract_outer(&mut block, &column, j + 1);
            square[j] = column;
            square[j][j] = inverse;
        }
        for i in 0..PANEL {
            for (term, column) in self.row_mut(top + i).1.iter_mut().zip(&panel) {
                *term = column[i];
            }
        }
        self.panel = panel;
    }

    /// Replaces b by A⁻¹ b, after [`factorize`](Self::factorize).
    pub(crate) fn solve(&self, b: &mut [f64]) {
        let mut later = &self.terms[..];
        for (i, &first) in self.first.iter().enumerate() {
            let (row, rest) = later.split_at(i - first);
            let (known, unknown) = b.split_at_mut(i);
            if !row.is_empty() {
                unknown[0] -= dot(row, &known[first..]);
            }
            unknown[0] *= rest[0];
            later = &rest[1..];
        }
        let mut earlier = &self.terms[..];
        for (i, &first) in self.first.iter().enumerate().rev() {
            let (above, row) = earlier.split_at(earlier.len() - (i + 1 - first));
            let solved = b[i] * row[i - first];
            b[i] = solved;
            for (b, term) in b[first..i].iter_mut().zip(row) {
                *b -= term * solved;
            }
            earlier = above;
        }
    }
}

/// 1 / Lᵢᵢ, from its square and from Aᵢᵢ.
#[inline]
fn inverse_pivot(square: f64, term: f64) -> f64 {
    square.max(MIN_PIVOT * term).sqrt().recip()
}

/// Subtracts v vᵀ from the lower triangle of `block`, in the columns from `first` on.
#[inline(always)]
fn subtract_outer(block: &mut [[f64; PANEL]; PANEL], v: &[f64; PANEL], first: usize) {
    for j in first..PANEL {
        (j..PANEL).for_each(|i| block[j][i] -= v[i] * v[j]);
    }
}

/// Four partial sums, which the compiler may keep in one vector without changing a bit.
#[inline]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|i| sums[i] + a[i] * b[i]);
    }
    for ((sum, a), b) in sums.iter_mut().zip(a_rest).zip(b_rest) {
        *sum += a * b;
    }
    (sums[0] + sums[2]) + (sums[1] + sums[3])
}

#[cfg(test)]
mod tests {
    use super::Skyline;

    /// A chain with a hub that joins all of it, so the envelope is a band and seven full rows.
    #[test]
    fn it_solves_what_a_product_gave() {
        let size = 23;
        let term = |row: usize, column: usize| match row - column {
            0 => 30.0 + row as f64,
            _ if row >= size - 7 && column == 0 => 0.5,
            distance if distance <= 5 || row >= size - 7 => ((row * column) % 7) as f64 / 3.0 - 1.0,
            _ => 0.0,
        };
        let mut given = Skyline::default();
        for row in 0..size {
            let terms = (0..=row).map(|column| term(row, column));
            given.push_row(&terms.skip_while(|&term| term == 0.0).collect::<Vec<_>>());
        }
        let mut matrix = Skyline::default();
        matrix.copy_envelope(&given);
        matrix.include(12, 1);
        matrix.load(&given);
        matrix.factorize();

        let expected = |i: usize| i as f64 - 9.5;
        let product = |i: usize| {
            (0..size)
                .map(|j| term(i.max(j), i.min(j)) * expected(j))
                .sum()
        };
        let mut x: Vec<f64> = (0..size).map(product).collect();
        let mut multiplied = Vec::new();
        given.multiply(
            &(0..size).map(expected).collect::<Vec<_>>(),
            &mut multiplied,
        );
        assert!((0..size).all(|i| (multiplied[i] - x[i]).abs() < 1e-12));
        matrix.solve(&mut x);
        assert!(
            (0..size).all(|i| (x[i] - expected(i)).abs() < 1e-12),
            "{x:?}"
        );
    }
}

//! A sparse symmetric matrix in skyline (envelope) storage, and its Cholesky factorisation.
//!
//! Each row is stored from its first nonzero term to the diagonal, and the factor has the same
//! envelope. So a chain costs time in proportion to its length, and a tree that is numbered from
//! its leaves has no fill-in. It is written here because it must not allocate in a steady scene.

/// A pivot is at least this fraction of its diagonal term. Rounding can take it to zero.
const MIN_PIVOT: f64 = 1e-15;

#[derive(Debug, Default)]
pub(super) struct Skyline {
    /// By row: its first column.
    first: Vec<usize>,
    /// By row: where its diagonal term is in `terms`.
    diagonal: Vec<usize>,
    terms: Vec<f64>,
}

impl Skyline {
    /// Makes the envelope that of a diagonal matrix.
    pub(super) fn reset(&mut self, size: usize) {
        self.first.clear();
        self.first.extend(0..size);
    }

    /// Widens the envelope to hold a term of the lower triangle.
    #[inline]
    pub(super) fn include(&mut self, row: usize, column: usize) {
        self.first[row] = self.first[row].min(column);
    }

    /// Makes every term within the envelope zero.
    pub(super) fn set_zero(&mut self) {
        let mut length = 0;
        self.diagonal.clear();
        for (row, first) in self.first.iter().enumerate() {
            length += row - first + 1;
            self.diagonal.push(length - 1);
        }
        self.terms.clear();
        self.terms.resize(length, 0.0);
    }

    /// Adds to a term of the lower triangle, within the envelope.
    #[inline]
    pub(super) fn add(&mut self, row: usize, column: usize, value: f64) {
        self.terms[self.diagonal[row] + column - row] += value;
    }

    /// A row's first column, and its terms from there to the diagonal.
    #[inline]
    pub(super) fn row_mut(&mut self, row: usize) -> (usize, &mut [f64]) {
        let (first, diagonal) = (self.first[row], self.diagonal[row]);
        (first, &mut self.terms[diagonal + first - row..=diagonal])
    }

    /// The terms of `row` from column `from` up to, but without, column `to`.
    #[inline]
    fn segment(&self, row: usize, from: usize, to: usize) -> &[f64] {
        &self.terms[self.diagonal[row] + from - row..self.diagonal[row] + to - row]
    }

    /// Replaces A by L, where A = L Lᵀ. The diagonal holds 1 / Lᵢᵢ.
    pub(super) fn factorize(&mut self) {
        for (i, (&first, &diagonal)) in self.first.iter().zip(&self.diagonal).enumerate() {
            let (above, rest) = self.terms.split_at_mut(diagonal + first - i);
            let (row, term) = rest.split_at_mut(i - first);
            for j in first..i {
                let (length, end) = (j - first.max(self.first[j]), self.diagonal[j]);
                let known = dot(
                    &row[j - first - length..j - first],
                    &above[end - length..end],
                );
                row[j - first] = (row[j - first] - known) * above[end];
            }
            let pivot = (term[0] - dot(row, row)).max(MIN_PIVOT * term[0]);
            term[0] = pivot.sqrt().recip();
        }
    }

    /// Replaces b by A⁻¹ b, after [`factorize`](Self::factorize).
    pub(super) fn solve(&self, b: &mut [f64]) {
        for (i, &first) in self.first.iter().enumerate() {
            let known = dot(self.segment(i, first, i), &b[first..i]);
            b[i] = (b[i] - known) * self.terms[self.diagonal[i]];
        }
        for (i, &first) in self.first.iter().enumerate().rev() {
            b[i] *= self.terms[self.diagonal[i]];
            let solved = b[i];
            for (b, term) in b[first..i].iter_mut().zip(self.segment(i, first, i)) {
                *b -= term * solved;
            }
        }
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
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest
}

#[cfg(test)]
mod tests {
    use super::Skyline;

    /// A chain with a hub that joins all of it, so the envelope is a band and one full row.
    #[test]
    fn it_solves_what_a_product_gave() {
        let size = 23;
        let term = |row: usize, column: usize| match row - column {
            0 => 30.0 + row as f64,
            distance if distance <= 5 || row == size - 1 => ((row * column) % 7) as f64 / 3.0 - 1.0,
            _ => 0.0,
        };
        let nonzero = || {
            let lower = (0..size).flat_map(|row| (0..=row).map(move |column| (row, column)));
            lower.filter(|&(row, column)| term(row, column) != 0.0)
        };
        let mut matrix = Skyline::default();
        matrix.reset(size);
        nonzero().for_each(|(row, column)| matrix.include(row, column));
        matrix.set_zero();
        nonzero().for_each(|(row, column)| matrix.add(row, column, term(row, column)));
        matrix.factorize();

        let expected = |i: usize| i as f64 - 9.5;
        let product = |i: usize| {
            (0..size)
                .map(|j| term(i.max(j), i.min(j)) * expected(j))
                .sum()
        };
        let mut x: Vec<f64> = (0..size).map(product).collect();
        matrix.solve(&mut x);
        assert!(
            (0..size).all(|i| (x[i] - expected(i)).abs() < 1e-12),
            "{x:?}"
        );
    }
}

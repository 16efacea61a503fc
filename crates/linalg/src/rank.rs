//! Whatever rests on a rank. The units of the rows and columns are taken out first, so they do not
//! decide it.

use faer::Mat;
use faer::linalg::solvers::SolveLstsq;

use crate::{Matrix, RANK_TOLERANCE, add_scaled, difference, dot, largest, norm};

/// The square roots of a positive semidefinite Q.
#[derive(Clone, Debug)]
pub struct Roots {
    /// An F with FᵀF = Q.
    pub root: Matrix,
    /// A W with ‖Wv‖² = vᵀQ⁺v, for v in Q's range.
    pub inverse: Matrix,
    /// The rank of Q.
    pub rank: usize,
    /// The least eigenvalue once rows and columns of zeros are gone, if what is left has full rank.
    pub min: f64,
    /// The greatest eigenvalue of Q.
    pub max: f64,
}

/// The shortest x that minimises ‖Ax − b‖, and what was learnt of A on the way.
#[derive(Clone, Debug)]
pub struct LeastSquares {
    /// That x, which is A⁺b.
    pub solution: Vec<f64>,
    /// The rank of A.
    pub rank: usize,
    /// Whether Ax = b has a solution.
    pub is_exact: bool,
    /// A basis of A's null space, one vector a row.
    pub null_space: Matrix,
}

impl Matrix {
    /// The size of each variable of a covariance, or 1 if it has none.
    pub fn units(&self) -> Vec<f64> {
        (0..self.width())
            .map(|j| if self[(j, j)] > 0.0 { self[(j, j)].sqrt() } else { 1.0 })
            .collect()
    }

    /// A square matrix, with each row and each column over its unit.
    pub fn without(&self, units: &[f64]) -> Self {
        Self::from_fn(units.len(), units.len(), |i, j| self[(i, j)] / units[i] / units[j])
    }

    /// The square roots of a positive semidefinite matrix.
    pub fn roots(&self) -> Roots {
        let n = self.width();
        let units = self.units();
        let eigen = self.without(&units).eigen();
        let rank = eigen.rank();
        let [root, inverse] = [1, -1].map(|power| {
            Self::from_fn(n, n, |i, j| match eigen.values[i].sqrt() * units[j] {
                _ if i < n - rank && !eigen.max().is_nan() || self[(j, j)] == 0.0 => 0.0,
                size => eigen.vectors[(i, j)] * size.powi(power),
            })
        });
        Roots { min: inverse.norm().powi(-2), max: root.norm().powi(2), root, inverse, rank }
    }

    /// The pseudo-inverse of a square matrix applied to `b`, given the units of its variables.
    pub fn least_squares(&self, b: &[f64], units: &[f64]) -> LeastSquares {
        let a = self.without(units);
        let n = units.len();
        let values = a.singular_values();
        let rank = values.iter().filter(|value| **value > RANK_TOLERANCE * values[0]).count();
        if rank == 0 {
            // A is 0, or its singular values are NaN.
            let solution = vec![values[0]; n];
            let null_space = Self::identity(n);
            return LeastSquares { solution, rank, is_exact: norm(b) == 0.0, null_space };
        }
        // Elimination, unlike a rotation, leaves the weight of a rare state's feature its digits.
        let [rows, columns] = &a.pivots(rank);
        let solve = |b: &[f64]| {
            let b = Self::from_fn(rank, 1, |i, _| b[rows[i]] / units[rows[i]]);
            let basic = a.pick(&rows[..rank], &columns[..rank]).solve(&b);
            let mut x = vec![0.0; n];
            columns.iter().zip(basic.entries()).for_each(|(&j, entry)| x[j] = entry / units[j]);
            x
        };
        let mut solution = solve(b);
        let size = |v: &[f64]| largest(v.iter().zip(units).map(|(v, unit)| (v / unit).abs()));
        let is_exact = rank == n || size(&difference(&self.apply(&solution), b)) <= 1e-8 * size(b);
        if !is_exact {
            solution = solve(&a.transposed().null_space(columns, rows, rank, units).remove_from(b));
        }
        let mut null_space = Self::zeros(0, n);
        if rank < n {
            null_space = a.null_space(rows, columns, rank, units);
            solution = null_space.remove_from(&solution);
        }
        LeastSquares { solution, rank, is_exact, null_space }
    }

    /// The projection on all that is orthogonal to the rows, which must be independent. It is
    /// sparse if they are.
    pub fn complement(&self) -> Self {
        let mut projection = Self::identity(self.width());
        let mut basis = Vec::<Vec<f64>>::new();
        for mut v in self.rows().map(Vec::from) {
            // Units can make the rows nearly parallel, so Gram–Schmidt goes on while it cancels.
            for _ in 0..8 {
                let before = norm(&v);
                for q in &basis {
                    let along = dot(q, &v);
                    add_scaled(&mut v, -along, q);
                }
                let after = norm(&v).max(f64::MIN_POSITIVE);
                v.iter_mut().for_each(|entry| *entry /= after);
                if after > 0.5 * before {
                    break;
                }
            }
            projection.add_outer(-1.0, &v, &v);
            basis.push(v);
        }
        projection
    }

    /// The matrix with each row and then each column over its largest entry, the rows' divisors,
    /// and its rank.
    fn balanced(&self) -> (Self, Vec<f64>, usize) {
        let level = |m: &Self| {
            let size = |row: &[f64]| largest(row.iter().map(|x| x.abs())).max(f64::MIN_POSITIVE);
            let sizes = Vec::from_iter(m.rows().map(size));
            (Self::from_fn(m.width(), m.height(), |j, i| m[(i, j)] / sizes[i]), sizes)
        };
        let (turned, sizes) = level(self);
        let balanced = level(&turned).0;
        let values = balanced.singular_values();
        let rank = values.iter().filter(|value| **value > RANK_TOLERANCE * values[0]).count();
        (balanced, sizes, rank)
    }

    /// The rank of a matrix of any shape.
    pub fn rank(&self) -> usize {
        self.balanced().2
    }

    /// The largest singular value over the least that a `rank` counts, and whether that is all of
    /// them. With no rank given, every one counts that is more than rounding.
    pub fn condition(&self, rank: Option<usize>) -> (f64, bool) {
        let values = self.singular_values();
        let seen = || values.iter().filter(|value| **value > 1e-14 * values[0]).count();
        let rank = rank.unwrap_or_else(seen);
        (rank.checked_sub(1).map_or(1.0, |least| values[0] / values[least]), rank == values.len())
    }

    /// The pseudo-inverse of a matrix of any shape. A singular value decomposition would lose the small
    /// entries of a matrix whose features differ in size, so this rests on LU and QR.
    pub fn pseudo_inverse(&self) -> Self {
        let (balanced, row_sizes, rank) = self.balanced();
        let height = self.height();
        let width = self.width();
        let over_row_sizes =
            |a: &Self| Self::from_fn(height, a.width(), |i, j| a[(i, j)] / row_sizes[i]);
        if rank == 0 {
            return Self::zeros(width, height);
        } else if rank == height.max(width) {
            return over_row_sizes(self).solve(&over_row_sizes(&Self::identity(width)));
        }
        // It is FG, where F is some of its columns, and so its pseudo-inverse is G⁺F⁺.
        // The largest columns keep G small, unless their rounding is larger than the others.
        let values = self.singular_values();
        let is_plain = values[rank - 1] > RANK_TOLERANCE * values[0];
        let [rows, columns] = if is_plain { self } else { &balanced }.pivots(rank);
        let level = over_row_sizes(self);
        let rows = &rows[..rank];
        let columns = &columns[..rank];
        let g = level.pick(rows, columns).solve(&level.pick(rows, &Vec::from_iter(0..width)));
        let f = self.pick(&Vec::from_iter(0..height), columns);
        g.transposed().left_inverse().transposed().times(&f.left_inverse())
    }

    /// An order of the rows and one of the columns that put first an invertible block of its `rank`.
    /// They come from pivoted QR, since faer 0.24's complete pivoting picks the wrong row under AVX-512.
    fn pivots(&self, rank: usize) -> [Vec<usize>; 2] {
        let all_rows = Vec::from_iter(0..self.height());
        if rank == self.height().max(self.width()) {
            return [all_rows.clone(), all_rows];
        }
        let column_order = |matrix: &Self| matrix.scaled().0.col_piv_qr().P().arrays().0.to_vec();
        let columns = column_order(self);
        let rows = column_order(&self.pick(&all_rows, &columns[..rank]).transposed());
        [rows, columns]
    }

    /// The pseudo-inverse of a matrix with independent columns.
    fn left_inverse(&self) -> Self {
        let m = self.height();
        let n = self.width();
        let sizes = Vec::from_iter((0..n).map(|j| largest(self.rows().map(|row| row[j].abs()))));
        let qr = Mat::from_fn(m, n, |i, j| self[(i, j)] / sizes[j]).qr();
        let inverse = qr.solve_lstsq(Mat::<f64>::identity(m, m));
        Self::from_fn(n, m, |i, j| inverse[(i, j)] / sizes[i])
    }

    /// A basis, one vector a row and with the units put back, given the order of the pivots.
    fn null_space(&self, rows: &[usize], columns: &[usize], rank: usize, units: &[f64]) -> Self {
        let (basic, free) = columns.split_at(rank);
        let weights = self.pick(&rows[..rank], basic).solve(&self.pick(&rows[..rank], free));
        let mut basis = Self::zeros(free.len(), units.len());
        for (k, &j) in free.iter().enumerate() {
            basis[(k, j)] = -1.0 / units[j];
            // A tiny unit would magnify a weight that is only rounding.
            for i in (0..rank).filter(|&i| weights[(i, k)].abs() > RANK_TOLERANCE) {
                basis[(k, basic[i])] = weights[(i, k)] / units[basic[i]];
            }
            let size = largest(basis.row(k).iter().map(|entry| entry.abs()));
            basis.row_mut(k).iter_mut().for_each(|entry| *entry /= size);
        }
        basis
    }

    /// `v`, less its projection on the span of the rows.
    fn remove_from(&self, v: &[f64]) -> Vec<f64> {
        let k = self.height();
        let n = self.width();
        let mut v = v.to_vec();
        // Units can make the rows nearly parallel, which a ridge the size of rounding allows for.
        let ridged =
            |i: usize, j: usize| if i < n { self[(j, i)] } else { 1e-15 * f64::from(i - n == j) };
        let qr = Mat::from_fn(n + k, k, ridged).qr();
        // They can also make v far longer than what is left of it, and a pass gains 15 digits at most.
        for _ in 0..8 {
            let target = Mat::from_fn(n + k, 1, |i, _| v.get(i).copied().unwrap_or(0.0));
            let weights = qr.solve_lstsq(target);
            (0..k).for_each(|j| add_scaled(&mut v, -weights[(j, 0)], self.row(j)));
        }
        v
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Three states, two of them rare, and four features. Each φ is in C's range, so C⁺Cφ = φ.
    #[test]
    fn a_pseudo_inverse_loses_no_more_digits_than_its_condition_number_has() {
        let states = [
            (2.2e-6, [-0.01776, -0.001, -0.01, -0.01045]),
            (1.23e-8, [-0.0769, 0.07, 0.075, 0.0]),
            (1.0, [-0.863, 0.0, -0.3, 0.0]),
        ];
        let mut c = Matrix::zeros(4, 4);
        states.iter().for_each(|(pi, phi)| c.add_outer(*pi, phi, phi));
        let inverse = c.pseudo_inverse();
        let values = c.singular_values();
        for (_, phi) in states {
            let miss = norm(&difference(&inverse.apply(&c.apply(&phi)), &phi)) / norm(&phi);
            assert!(miss < 10.0 * f64::EPSILON * values[0] / values[2], "{miss}");
        }
    }

    /// The pseudo-inverse of uvᵀ is vuᵀ / (‖u‖² ‖v‖²).
    #[test]
    fn the_only_pivot_may_be_anywhere() {
        for n in [2, 3, 9] {
            for (i, j) in (0..n * n).map(|k| (k / n, k % n)) {
                let a =
                    Matrix::from_fn(n, n, |row, column| 2.0 * f64::from((row, column) == (i, j)));
                let fit = a.least_squares(&vec![1.0; n], &vec![1.0; n]);
                let wanted = Vec::from_iter((0..n).map(|k| 0.5 * f64::from(k == j)));
                assert!(norm(&difference(&fit.solution, &wanted)) < 1e-15, "{n}: ({i}, {j})");
                let mut miss = a.pseudo_inverse();
                miss.add_scaled(-0.25, &a.transposed());
                assert!(miss.frobenius() < 1e-15, "{n}: ({i}, {j})");
            }
        }
    }
}

//! Eigenvalues, singular values and linear solves. One that does not converge gives NaN.

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};

use crate::{Matrix, add_scaled, dot, largest};

/// Singular values under this share of the largest count as zero.
pub const RANK_TOLERANCE: f64 = 1e-12;

/// The spectrum of a symmetric matrix.
#[derive(Clone, Debug)]
pub struct Eigen {
    /// The eigenvalues, ascending.
    pub values: Vec<f64>,
    /// Their orthonormal eigenvectors, one a row.
    pub vectors: Matrix,
}

impl Eigen {
    /// The least eigenvalue.
    pub fn min(&self) -> f64 {
        self.values[0]
    }

    /// The greatest eigenvalue.
    pub fn max(&self) -> f64 {
        self.values[self.values.len() - 1]
    }

    /// The rank of a positive semidefinite matrix.
    pub fn rank(&self) -> usize {
        self.values.iter().filter(|value| self.counts(**value)).count()
    }

    /// Whether a positive semidefinite matrix has full rank.
    pub fn is_invertible(&self) -> bool {
        self.counts(self.min())
    }

    /// For a positive semidefinite Q, a matrix F with FᵀF = Q^power. Negative powers are those of
    /// the pseudo-inverse.
    pub fn root(&self, power: f64) -> Matrix {
        let mut root = self.vectors.clone();
        for (i, &value) in self.values.iter().enumerate() {
            let factor = if self.counts(value) { value.powf(power / 2.0) } else { 0.0 };
            root.row_mut(i).iter_mut().for_each(|entry| *entry *= factor);
        }
        root
    }

    fn counts(&self, value: f64) -> bool {
        value > RANK_TOLERANCE * self.max()
    }
}

/// The shortest x that minimises ‖Ax − b‖, and what was learnt of A on the way.
#[derive(Clone, Debug)]
pub struct LeastSquares {
    /// A⁺b.
    pub solution: Vec<f64>,
    /// The rank of A.
    pub rank: usize,
    /// ‖A‖.
    pub norm: f64,
}

impl Matrix {
    /// The spectral norm.
    pub fn norm(&self) -> f64 {
        self.singular_values()[0]
    }

    /// The singular values, descending.
    pub fn singular_values(&self) -> Vec<f64> {
        let count = self.height().min(self.width());
        if self.entries().iter().all(|entry| *entry == 0.0) {
            return vec![0.0; count];
        }
        let (unit, scale) = self.scaled();
        let values = unit.singular_values().unwrap_or_else(|_| vec![f64::NAN; count]);
        values.into_iter().map(|value| value * scale).collect()
    }

    /// The spectrum of a symmetric matrix. A diagonal one keeps the axes as its eigenvectors, so
    /// that changing to that basis leaves a sparse matrix sparse.
    pub fn eigen(&self) -> Eigen {
        let n = self.width();
        if (0..n).all(|i| (0..i).all(|j| self[(i, j)] == 0.0)) {
            let mut axes: Vec<usize> = (0..n).collect();
            axes.sort_by(|&i, &j| self[(i, i)].total_cmp(&self[(j, j)]));
            return Eigen {
                values: axes.iter().map(|&i| self[(i, i)]).collect(),
                vectors: Self::from_fn(n, n, |i, j| f64::from(axes[i] == j)),
            };
        }
        let (unit, scale) = self.scaled();
        match unit.self_adjoint_eigen(Side::Lower) {
            Ok(eigen) => Eigen {
                values: (0..n).map(|i| eigen.S()[i] * scale).collect(),
                vectors: Self::from_fn(n, n, |i, j| eigen.U()[(j, i)]),
            },
            Err(_) => Eigen { values: vec![f64::NAN; n], vectors: Self::identity(n) },
        }
    }

    /// The pseudo-inverse applied to `b`.
    pub fn least_squares(&self, b: &[f64]) -> LeastSquares {
        let (unit, scale) = self.scaled();
        let Ok(svd) = unit.thin_svd() else {
            return LeastSquares {
                solution: vec![f64::NAN; self.width()],
                rank: 0,
                norm: f64::NAN,
            };
        };
        let values = svd.S().column_vector();
        let rank = values.iter().filter(|value| **value > RANK_TOLERANCE * values[0]).count();
        let mut solution = vec![0.0; self.width()];
        for k in 0..rank {
            let [u, v] = [svd.U(), svd.V()].map(|side| Vec::from_iter(side.col(k).iter().copied()));
            add_scaled(&mut solution, dot(&u, b) / (values[k] * scale), &v);
        }
        LeastSquares { solution, rank, norm: values[0] * scale }
    }

    /// The R of the QR decomposition, for which ‖Rv‖ = ‖self · v‖.
    pub fn triangular_factor(&self) -> Self {
        let (unit, scale) = self.scaled();
        let qr = unit.qr();
        let r = qr.thin_R();
        Self::from_fn(r.nrows(), r.ncols(), |i, j| r[(i, j)] * scale)
    }

    /// X with `self · X = right`. A singular matrix gives entries that are not finite.
    pub fn solve(self, right: &Self) -> Self {
        let factors = self.view().partial_piv_lu();
        drop(self);
        let solution = factors.solve(right.view());
        drop(factors);
        Self::from_fn(right.height(), right.width(), |i, j| solution[(i, j)])
    }

    /// The matrix over its largest entry, and that entry: the decompositions square their input.
    fn scaled(&self) -> (Mat<f64>, f64) {
        let scale = largest(self.entries().iter().map(|entry| entry.abs())).max(f64::MIN_POSITIVE);
        (Mat::from_fn(self.height(), self.width(), |i, j| self[(i, j)] / scale), scale)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{difference, norm};

    #[test]
    fn a_rank_one_system_has_its_shortest_solution() {
        let found = Matrix::new(2, vec![1.0, 2.0, 2.0, 4.0]).least_squares(&[5.0, 10.0]);
        assert_eq!(found.rank, 1);
        assert!(norm(&difference(&found.solution, &[1.0, 2.0])) < 1e-14);
    }

    #[test]
    fn roots_multiply_back_to_the_matrix_at_any_scale() {
        for scale in [1e-200, 1.0, 1e200] {
            let q = Matrix::new(2, [2.0, 1.0, 1.0, 2.0].map(|entry| entry * scale).to_vec());
            let root = q.eigen().root(1.0);
            let mut error = root.transposed().times(&root);
            error.add_scaled(-1.0, &q);
            assert!(error.norm() / scale < 1e-14);
            assert!((q.norm() / scale - 3.0).abs() < 1e-14);
        }
    }
}

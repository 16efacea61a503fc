//! Eigenvalues, singular values and linear solves. One that does not converge gives NaN.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::solvers::Solve;
use faer::linalg::{evd, svd, triangular_solve};
use faer::{Mat, MatMut, Par, Spec};

use crate::{Matrix, largest};

/// Singular values under this share of the largest count as zero.
pub const RANK_TOLERANCE: f64 = 1e-12;

/// The spectrum of a symmetric matrix.
#[derive(Clone, Debug)]
pub struct Eigen {
    /// The eigenvalues, ascending.
    pub values: Vec<f64>,
    /// The orthonormal eigenvectors, one a row, in the order of the values.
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
        self.values.iter().filter(|value| **value > RANK_TOLERANCE * self.max()).count()
    }
}

impl Matrix {
    /// The spectral norm.
    pub fn norm(&self) -> f64 {
        self.singular_values()[0]
    }

    /// The singular values, descending.
    pub fn singular_values(&self) -> Vec<f64> {
        let count = self.height().min(self.width());
        if let Some(mut values) = self.lone_entries() {
            crate::sort_by_number(&mut values, |value| -value);
            values.resize(count, 0.0);
            return values;
        }
        let (unit, scale) = self.scaled();
        let mut values = Diag::zeros(count);
        // Divide and conquer can give a singular matrix a spurious value, so QR iteration does it all.
        let mut how = Spec::<svd::SvdParams, f64>::default();
        let no = svd::ComputeSvdVectors::No;
        how.recursion_threshold = usize::MAX;
        let room = svd::svd_scratch(self.height(), self.width(), no, no, Par::Seq, how);
        let mut room = MemBuffer::new(room);
        let room = MemStack::new(&mut room);
        let found = svd::svd(unit.as_ref(), values.as_mut(), None, None, Par::Seq, room, how);
        (0..count).map(|k| found.map_or(f64::NAN, |()| values[k] * scale)).collect()
    }

    /// The sizes of the non-zeros, if they are finite and no two share a row or a column.
    fn lone_entries(&self) -> Option<Vec<f64>> {
        let mut is_taken = vec![false; self.width()];
        let mut sizes = Vec::new();
        for row in self.rows() {
            let mut non_zeros = row.iter().enumerate().filter(|(_, entry)| **entry != 0.0);
            let Some((j, entry)) = non_zeros.next() else { continue };
            if non_zeros.next().is_some()
                || std::mem::replace(&mut is_taken[j], true)
                || !entry.is_finite()
            {
                return None;
            }
            sizes.push(entry.abs());
        }
        Some(sizes)
    }

    /// The spectrum of a symmetric matrix. A diagonal one keeps the axes as its eigenvectors, so
    /// that changing to that basis leaves a sparse matrix sparse.
    pub fn eigen(&self) -> Eigen {
        let n = self.width();
        let mut axes: Vec<usize> = (0..n).collect();
        crate::sort_by_number(&mut axes, |&i| self[(i, i)]);
        if (0..n).all(|i| (0..i).all(|j| self[(i, j)] == 0.0)) {
            return Eigen {
                values: axes.iter().map(|&i| self[(i, i)]).collect(),
                vectors: Self::from_fn(n, n, |i, j| f64::from(axes[i] == j)),
            };
        }
        // With the largest entries first, the small eigenvalues of a graded matrix keep their digits.
        axes.reverse();
        let (unit, scale) = self.pick(&axes, &axes).scaled();
        let attempt = |recursion_threshold| {
            let mut s = Diag::zeros(n);
            let mut u = Mat::zeros(n, n);
            let mut how = Spec::<evd::SelfAdjointEvdParams, f64>::default();
            how.recursion_threshold = recursion_threshold;
            let room =
                evd::self_adjoint_evd_scratch(n, evd::ComputeEigenvectors::Yes, Par::Seq, how);
            let mut room = MemBuffer::new(room);
            let room = MemStack::new(&mut room);
            evd::self_adjoint_evd(unit.as_ref(), s.as_mut(), Some(u.as_mut()), Par::Seq, room, how)
                .ok()?;
            let mut vectors = Self::zeros(n, n);
            (0..n * n).for_each(|k| vectors[(k / n, axes[k % n])] = u[(k % n, k / n)]);
            Some(Eigen { values: (0..n).map(|i| s[i] * scale).collect(), vectors })
        };
        // Divide and conquer is fast, and QR iteration is sure.
        let fast = attempt(128).filter(|eigen| n < 128 || self.has_spectrum(eigen));
        let failed = || Eigen { values: vec![f64::NAN; n], vectors: Self::identity(n) };
        fast.or_else(|| attempt(usize::MAX)).unwrap_or_else(failed)
    }

    /// Whether the vectors are orthonormal, and each is scaled by its value, to within rounding.
    fn has_spectrum(&self, Eigen { values, vectors }: &Eigen) -> bool {
        let n = values.len();
        let size = largest(values.iter().map(|value| value.abs()));
        let images = vectors.times(self);
        let gram = vectors.times(&vectors.transposed());
        (0..n).all(|i| {
            let miss = |j| (images[(i, j)] - values[i] * vectors[(i, j)]) / size;
            let squares =
                (0..n).map(|j| miss(j).powi(2) + (gram[(i, j)] - f64::from(i == j)).powi(2));
            squares.sum::<f64>().sqrt() <= 0.1 * RANK_TOLERANCE
        })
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

    /// X with U L X = `right`, where `self` holds U and, under the diagonal, L, whose own is 1.
    pub fn solve_factored(&self, mut right: Self) -> Self {
        let height = right.height();
        let width = right.width();
        let mut x = MatMut::from_row_major_slice_mut(right.entries_mut(), height, width);
        triangular_solve::solve_upper_triangular_in_place(self.view(), x.as_mut(), Par::Seq);
        triangular_solve::solve_unit_lower_triangular_in_place(self.view(), x, Par::Seq);
        right
    }

    /// The matrix over its largest entry, and that entry: the decompositions square their input.
    pub(crate) fn scaled(&self) -> (Mat<f64>, f64) {
        let scale = self.largest_entry().max(f64::MIN_POSITIVE);
        (Mat::from_fn(self.height(), self.width(), |i, j| self[(i, j)] / scale), scale)
    }
}

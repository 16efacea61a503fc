//! A dense matrix, stored by rows.

use std::ops::{Index, IndexMut};

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use crate::{add_scaled, dot, largest, norm};

/// Products are split into bands of this many rows. It is fixed, so that the thread count cannot
/// change a digit.
const BAND: usize = 256;

/// A dense matrix with at least one column.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    width: usize,
    entries: Vec<f64>,
}

impl Matrix {
    /// The matrix whose rows, each `width` long, are laid end to end in `entries`.
    pub fn new(width: usize, entries: Vec<f64>) -> Self {
        assert!(width > 0 && entries.len().is_multiple_of(width));
        Self { width, entries }
    }

    /// A matrix of zeros.
    pub fn zeros(height: usize, width: usize) -> Self {
        Self::new(width, vec![0.0; height * width])
    }

    /// The identity of order `n`.
    pub fn identity(n: usize) -> Self {
        Self::from_fn(n, n, |i, j| f64::from(i == j))
    }

    /// The matrix with `entry(i, j)` in row i and column j, filled row by row.
    pub fn from_fn(
        height: usize,
        width: usize,
        mut entry: impl FnMut(usize, usize) -> f64,
    ) -> Self {
        let entries = (0..height * width).map(|k| entry(k / width, k % width));
        Self::new(width, entries.collect())
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.entries.len() / self.width
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Every entry, row after row.
    pub fn entries(&self) -> &[f64] {
        &self.entries
    }

    /// Every entry, row after row.
    pub fn entries_mut(&mut self) -> &mut [f64] {
        &mut self.entries
    }

    /// The entries of row i.
    #[inline]
    pub fn row(&self, i: usize) -> &[f64] {
        &self.entries[i * self.width..][..self.width]
    }

    /// The entries of row i, to be changed.
    #[inline]
    pub fn row_mut(&mut self, i: usize) -> &mut [f64] {
        &mut self.entries[i * self.width..][..self.width]
    }

    /// The rows, in order.
    pub fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.entries.chunks_exact(self.width)
    }

    /// Some of the rows and columns, in the order given.
    pub fn pick(&self, rows: &[usize], columns: &[usize]) -> Self {
        Self::from_fn(rows.len(), columns.len(), |i, j| self[(rows[i], columns[j])])
    }

    /// The transpose.
    pub fn transposed(&self) -> Self {
        Self::from_fn(self.width, self.height(), |i, j| self[(j, i)])
    }

    /// The product with a vector.
    pub fn apply(&self, v: &[f64]) -> Vec<f64> {
        self.rows().map(|row| dot(row, v)).collect()
    }

    /// The product with a matrix.
    pub fn times(&self, other: &Self) -> Self {
        let mut product = Self::zeros(self.height(), other.width);
        if self.is_large_and_sparse() {
            for (i, row) in self.rows().enumerate() {
                let terms = row.iter().zip(other.rows()).filter(|(weight, _)| **weight != 0.0);
                terms.for_each(|(&weight, own)| add_scaled(product.row_mut(i), weight, own));
            }
            return product;
        }
        let bands = product.entries.chunks_mut(BAND * other.width);
        parallel::for_each(bands.zip(self.entries.chunks(BAND * self.width)), |(out, band)| {
            let height = band.len() / self.width;
            let out = MatMut::from_row_major_slice_mut(out, height, other.width);
            let band = MatRef::from_row_major_slice(band, height, self.width);
            matmul(out, Accum::Replace, band, other.view(), 1.0, Par::Seq);
        });
        product
    }

    /// Whether a product is quicker if it goes by the non-zeros alone.
    fn is_large_and_sparse(&self) -> bool {
        let non_zeros = || self.entries.iter().filter(|entry| **entry != 0.0).count();
        self.width > BAND && 64 * non_zeros() < self.entries.len()
    }

    /// `factor · self`.
    pub fn scaled_by(&self, factor: f64) -> Self {
        Self::new(self.width, self.entries.iter().map(|entry| factor * entry).collect())
    }

    /// `self + weight · other`.
    pub fn plus(&self, weight: f64, other: &Self) -> Self {
        let mut sum = self.clone();
        sum.add_scaled(weight, other);
        sum
    }

    /// (A + Aᵀ) / 2, of a square A.
    pub fn symmetric_part(&self) -> Self {
        Self::from_fn(self.width, self.width, |i, j| self[(i, j)].midpoint(self[(j, i)]))
    }

    /// The largest size of an entry.
    pub fn largest_entry(&self) -> f64 {
        largest(self.entries.iter().map(|entry| entry.abs()))
    }

    /// `self += weight · other`.
    pub fn add_scaled(&mut self, weight: f64, other: &Self) {
        add_scaled(&mut self.entries, weight, &other.entries);
    }

    /// `self += weight · uvᵀ`, at the cost of u's non-zeros only.
    pub fn add_outer(&mut self, weight: f64, u: &[f64], v: &[f64]) {
        for (i, u) in u.iter().enumerate().filter(|(_, u)| **u != 0.0) {
            add_scaled(self.row_mut(i), weight * u, v);
        }
    }

    /// The Frobenius norm, a cheap upper bound on [`Self::norm`].
    pub fn frobenius(&self) -> f64 {
        norm(&self.entries)
    }

    pub(crate) fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(&self.entries, self.height(), self.width)
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    #[inline]
    fn index(&self, (i, j): (usize, usize)) -> &f64 {
        &self.row(i)[j]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    #[inline]
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut f64 {
        &mut self.row_mut(i)[j]
    }
}

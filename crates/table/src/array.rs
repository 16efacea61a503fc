//! Rectangular arrays of numbers.

use crate::{Result, require};

/// No table has more axes than this.
pub const AXES: usize = 3;
/// No table has more numbers than this.
pub const ENTRIES: usize = 1 << 27;

/// An array in row-major order. A missing entry is NaN, and is refused only where it is used.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Array {
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// Every entry, the last axis changing fastest.
    pub values: Vec<f64>,
    /// The fewest decimals that any of its fractions was written with, or 0 if that is not known.
    pub decimals: u8,
}

/// A square matrix, as its entries that are not zero.
#[derive(Clone, Debug)]
pub struct Sparse {
    /// The number of rows, and of columns.
    pub order: usize,
    /// Each entry's row, column and value.
    pub entries: Vec<(usize, usize, f64)>,
}

impl Array {
    /// The array of this shape with these entries.
    pub fn new(shape: &[usize], values: Vec<f64>) -> Self {
        debug_assert_eq!(shape.iter().product::<usize>(), values.len());
        Self { shape: shape.to_vec(), values, decimals: 0 }
    }

    /// The matrix whose entries are given by row and column.
    pub fn from_fn(
        height: usize,
        width: usize,
        mut entry: impl FnMut(usize, usize) -> f64,
    ) -> Self {
        let values = (0..height * width).map(|k| entry(k / width, k % width));
        Self::new(&[height, width], values.collect())
    }

    /// Refuses a shape that no table may have, and gives its number of entries.
    pub fn check_shape(shape: &[usize]) -> Result<usize> {
        require!(shape.len() <= AXES, "it has {} axes, and no table has over {AXES}", shape.len());
        let entries = shape.iter().fold(1_usize, |count, &length| count.saturating_mul(length));
        require!(
            entries <= ENTRIES,
            "its shape is {shape:?}, over the limit of {ENTRIES} numbers in a table"
        );
        Ok(entries)
    }

    /// Whether this is a list, a single row or a single column.
    pub fn is_list(&self) -> bool {
        matches!(self.shape[..], [_] | [1, _] | [_, 1])
    }

    /// Whether this is such a list, of this length.
    pub fn is_list_of(&self, length: usize) -> bool {
        self.is_list() && self.values.len() == length
    }

    /// Everything under index i of the first axis.
    pub fn row(&self, i: usize) -> &[f64] {
        let width = self.values.len() / self.shape[0];
        &self.values[i * width..][..width]
    }

    /// A matrix of this shape, with row i of this one at `rows[i]`, column j at `columns[j]`, and
    /// `absent` everywhere else.
    pub fn spread(
        &self,
        rows: &[usize],
        columns: &[usize],
        shape: [usize; 2],
        absent: f64,
    ) -> Result<Self> {
        let mut values = vec![absent; Self::check_shape(&shape)?];
        for (row, entries) in rows.iter().zip(self.values.chunks(columns.len())) {
            for (column, entry) in columns.iter().zip(entries) {
                values[row * shape[1] + column] = *entry;
            }
        }
        Ok(Self { shape: shape.to_vec(), values, decimals: self.decimals })
    }
}

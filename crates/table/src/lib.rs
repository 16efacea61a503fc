//! A part of gtdmc, with no stability promise of its own: tables of numbers, with or without labels.
//!
//! The `formats` crate makes them from files and the `mdp` crate makes models of them, so neither needs
//! the other. A [`Sheet`] is a grid of cells as someone saved it. Its [`Frame`] says which of those are
//! the header, the labels and the numbers.

mod array;
mod cell;
mod error;
mod frame;
pub mod heading;
mod layout;
mod sheet;

pub use array::{AXES, Array, ENTRIES, Sparse};
pub use cell::{Cell, Meaning};
pub use error::{Error, Result, unknown};
pub use frame::Frame;
pub use layout::is_sum;
pub use sheet::{Hints, Row, Sheet};

/// A table, in the form that its source gave it.
#[derive(Clone, Debug)]
pub enum Content {
    /// Numbers alone.
    Numbers(Array),
    /// A square matrix that is too large to hold with its zeros.
    Sparse(Sparse),
    /// A list of words.
    Words(Vec<String>),
    /// Cells that may have labels. There are two sheets if the source does not tell rows from columns.
    Sheets(Vec<Sheet>),
}

impl Default for Content {
    fn default() -> Self {
        Self::Numbers(Array::default())
    }
}

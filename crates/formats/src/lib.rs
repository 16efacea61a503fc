//! A part of gtdmc, with no stability promise of its own: files into tables.
//!
//! A file is read by its extension. Text, workbooks and pandas' JSON become a sheet of cells, and NumPy's
//! arrays and JSON's nested lists become an array. Nothing here knows what a table is for.

mod choices;
mod delimited;
mod file;
mod json;
mod lists;
mod npy_header;
mod number;
mod numpy;
mod object;
mod pandas;
mod sparse;
mod workbook;

pub use choices::{Choices, Decimal, Orient};
pub use file::{Contents, Members, bytes, contents, is_path, table, text};
pub use json::inline;
pub use npy_header::npy_header;
pub use table::Hints;

/// Cells in a workbook's sheet or in JSON's objects, with the empty ones among them.
const CELLS: usize = 1 << 23;

/// A library's error, as a refusal.
fn cause(error: impl std::fmt::Display) -> table::Error {
    table::Error(error.to_string())
}

//! A part of gtdmc, with no stability promise of its own: a report into words, tables, plots and a
//! page. All of it is made from the report alone.

mod number;
pub mod text;
mod words;

pub use words::conclusions;

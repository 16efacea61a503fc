//! A part of gtdmc, with no stability promise of its own: a report into words, tables, plots and a
//! page. All of it is made from the report alone.
//!
//! A [`Selection`] is the part of a report that was asked for. `plots` turns it into a [`Chart`],
//! which says what to show, and `chart` lays that out and writes the files.

mod chart;
mod names;
mod number;
mod page;
mod plots;
mod selection;
pub mod tables;
pub mod text;
mod words;

pub use chart::{Chart, Look};
pub use page::page;
pub use plots::{Figure, Request};
pub use selection::{Filter, Selection};

/// A value, or a sentence that says what stands in its way.
type Result<T> = std::result::Result<T, String>;

//! A part of gtdmc, with no stability promise of its own: experiments into cases, and cases into
//! reports.
//!
//! An [`Experiment`] is a document. A `Study` is that document checked and solved: its cases, and a
//! report with nothing measured yet. A run adds the tallies, and `results` writes them into it.

mod audit;
mod case;
mod document;
mod error;
mod files;
mod results;
mod run;
mod settings;
mod shard;
mod store;
mod study;

pub use audit::AuditOptions;
pub use document::Experiment;
pub use error::{Error, Result};
pub use mdp::builtin;
pub use run::{Event, Options};
pub use shard::{merge, merge_files, read_report};
pub use solver::{Constants, SaddleProblem};
pub use store::write_file;

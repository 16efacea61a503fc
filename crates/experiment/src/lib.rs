//! A part of gtdmc, with no stability promise of its own: experiments into cases, and cases into
//! reports.
//!
//! An [`Experiment`] is a document, and a `Study` is that document checked and solved. A study gives
//! a plan, which a run turns into tallies, and an `Outline`: all that is known beforehand, as plain
//! data. `judge` makes a report of those two, whenever it is asked.

mod audit;
mod case;
mod document;
mod error;
mod estimator;
mod files;
mod hazards;
mod judge;
mod options;
mod outline;
mod refute;
mod run;
mod settings;
mod shard;
mod store;
mod study;
mod traps;
mod work;

pub use audit::AuditOptions;
pub use bounds::BUILT_IN as BOUNDS;
pub use document::Experiment;
pub use error::{Error, ErrorKind, Result};
pub use mdp::builtin;
pub use options::{Event, Options};
pub use refute::RefuteOptions;
pub use settings::schema;
pub use shard::{merge, merge_files, shard_paths};
pub use solver::{Constants, SaddleProblem};
pub use store::{read_report, report_from_json, trace_bounds, write_file};

//! A part of gtdmc, with no stability promise of its own: experiments into cases, and cases into
//! reports.
//!
//! An [`Experiment`] holds settings as they were typed. A `Study` checks them, and for each combination
//! of the sweep decides every default in a `CaseSpec`, from which it builds a `Case`. A study gives a plan,
//! which a run turns into tallies, and an `Outline`: all that is known beforehand, as plain data. `judge`
//! makes a report of those two, whenever it is asked.

mod audit;
mod built_in;
mod case;
mod error;
mod estimator;
mod evaluate;
mod hazards;
mod input;
mod judge;
mod keys;
mod measures;
mod merge;
mod migration;
mod model;
mod options;
mod outline;
mod refute;
mod run;
mod session;
mod settings;
mod shard;
mod spec;
mod store;
mod study;

pub use audit::AuditOptions;
pub use bounds::BUILT_IN as BOUNDS;
pub use built_in::{built_in_rule, built_in_rules};
pub use error::{Error, ErrorKind, Result};
pub use evaluate::Values;
pub use input::Experiment;
pub use mdp::{Goal, Missing, Usage, builtin};
pub use merge::{merge, merge_files};
pub use options::{Event, Options};
pub use refute::RefuteOptions;
pub use settings::missing_from;
pub use shard::shard_paths;
pub use solver::{Constants, SaddleProblem};
pub use store::{read_report, report_from_json, trace_bounds, write_file};

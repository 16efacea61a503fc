//! Monte Carlo quantiles of gradient TD's duality gap, beside its finite-sample bounds.
//!
//! An [`Experiment`] has the keys of the experiment file, and a [`Report`] gives its numbers, case
//! by case and [`Horizon`] by horizon, or as the JSON that the manual describes.
//!
//! ```
//! let mut experiment = gtdmc::Experiment::from_toml(r#"model.name = "garnet""#)?;
//! experiment.set("run.trajectories", "1000")?;
//! let report = experiment.run()?;
//! assert!(report.is_complete() && !report.is_violated());
//! println!("{report}");
//! # Ok::<(), gtdmc::Error>(())
//! ```
//!
//! A problem that is not an MDP implements [`SaddleProblem`], and runs through the same engine.

#[doc(hidden)]
pub mod binding;
mod command;
mod experiment;
mod finding;
mod numbers;
mod report;

pub use ::experiment::{
    Constants, Error, ErrorKind, Event, Options, RefuteOptions, Result, SaddleProblem,
};
pub use ::report::{Iterate, Method, Verdict};

#[doc(hidden)]
pub use self::command::command;
pub use self::experiment::Experiment;
pub use self::finding::Finding;
pub use self::numbers::{Bound, Case, Estimate, Horizon};
pub use self::report::Report;

//! Monte Carlo quantiles of gradient TD's duality gap, beside its finite-sample bounds.
//!
//! An [`Experiment`] has the keys of the experiment file, and a [`Report`] gives the JSON report.
//! The manual describes both.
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

mod command;
mod experiment;
mod report;

pub use ::experiment::{Constants, Error, Event, Options, Result, SaddleProblem};

#[doc(hidden)]
pub use self::command::command;
pub use self::experiment::Experiment;
pub use self::report::Report;

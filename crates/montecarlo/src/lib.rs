//! A part of gtdmc, with no stability promise of its own: trajectories across cores, into
//! distributions that merge exactly.
//!
//! A [`Plan`] says what to run, a [`State`] holds all that has been done, and an [`Engine`] takes a
//! state forward a round at a time. Every accumulator is a count or an integer sum, so the digits do
//! not depend on how the work was divided.

mod binomial;
mod engine;
mod forecast;
mod histogram;
mod islands;
mod leap;
mod legs;
mod plain;
mod plan;
mod population;
mod power;
mod quantile;
mod slope;
mod split;
mod state;
mod tally;

pub use engine::Engine;
pub use forecast::Forecasts;
pub use histogram::{Histogram, OVERFLOW, Page};
pub use islands::{Island, Pooled};
pub use legs::Leaps;
pub use plain::Sink;
pub use plan::{Estimator, Group, Job, Plan, Score, Tallied, Tap};
pub use population::{Batch, Carried, Population};
pub use power::PowerMean;
pub use quantile::{chance_of_exceedances, rank};
pub use slope::{Noisy, fitted_slope, slope};
pub use state::{CaseTallies, GroupState, JobTallies, Row, State};
pub use tally::Tally;

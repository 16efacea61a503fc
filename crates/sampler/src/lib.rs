//! A part of gtdmc, with no stability promise of its own: a seed and a trajectory's index in,
//! samples out.
//!
//! A sample is a position in [`mdp::Process::samples`]. All that follows the building of the tables
//! is integer arithmetic, so the samples are the same on every CPU.

mod alias;
mod streams;
mod walk;

pub use streams::{Generators, Streams};
pub use walk::{Dependence, Sampler, Samples, Sampling, Walk};

//! A part of gtdmc, with no stability promise of its own: the saddle problem, step sizes, the
//! update rules and their kernels, and the gap.
//!
//! A point z is x followed by y. A batch of points is a slice of [`lanes::Wide`], with an entry for
//! each coordinate and a lane for each trajectory.

mod affine;
mod affine_form;
mod compiler;
mod conditioning;
mod custom;
mod dynamics;
mod fast_part;
mod fluctuations;
mod gradients;
mod growth;
mod kernel;
mod learner;
mod linear;
mod method;
mod noise;
mod objective;
mod power_law;
mod probe;
mod rule;
mod sample_sizes;
mod sample_words;
mod scalar;
mod schedule;
mod step_formula;
mod stepping;
mod stretch;
mod team;
mod trust_region;
mod value_errors;

pub use affine::Affine;
pub use affine_form::AffineForm;
pub use compiler::{Compiled, Interpreted, Surroundings, Teamwork};
pub use conditioning::Conditioning;
pub use custom::{Constants, Custom, SaddleProblem};
pub use dynamics::{Dynamics, MeanStep, Slopes};
pub use fluctuations::Fluctuations;
pub use gradients::LaneGradients;
pub use growth::Growth;
pub use kernel::{Packed, Succession, Tabular, Vectorised, plain};
pub use learner::{BLOCK, Iterates, Learner, Snapshot, Track};
pub use linear::{Columns, Linear};
pub use method::{CREW, Drawn, Kernel, Method, Standing, Steps};
pub use noise::Noise;
pub use objective::{Domain, Metric, Norms, Objective};
pub use probe::Probe;
pub use rule::Rule;
pub use sample_sizes::SampleSizes;
pub use sample_words::{SAMPLE_WORDS, sample_word};
pub use scalar::{ScalarRule, Turn};
pub use schedule::{STRIDE, Schedule, Sums};
pub use step_formula::{StepFormula, StepSizes};
pub use stepping::{Average, Sizes, StepTable, Stepping, share_of};
pub use stretch::Stretch;
pub use team::{Roster, Team};
pub use value_errors::ValueErrors;

//! A part of gtdmc, with no stability promise of its own: the saddle problem, step sizes, the
//! update rules and their kernels, and the gap.
//!
//! A point z is x followed by y. A batch of points is a slice of [`lanes::Wide`], with an entry for
//! each coordinate and a lane for each trajectory.

mod affine;
mod conditioning;
mod custom;
mod dynamics;
mod gradients;
mod growth;
mod kernel;
mod learner;
mod linear;
mod objective;
mod reference;
mod rule;
mod sample_sizes;
mod schedule;
mod stepping;
mod stretch;
mod traced;
mod trust_region;
mod value_errors;

pub use affine::Affine;
pub use conditioning::Conditioning;
pub use custom::{Constants, Custom, SaddleProblem};
pub use dynamics::{Dynamics, Fluctuations, MeanStep};
pub use gradients::LaneGradients;
pub use growth::Growth;
pub use kernel::{Kernel, Method, Packed, TracedRows, Vectorised, plain};
pub use learner::{BLOCK, Iterates, Learner, Snapshot, Track};
pub use linear::{Columns, Linear};
pub use objective::{Domain, Metric, Norms, Objective};
pub use reference::{Descent, Reference};
pub use rule::{Rule, Update};
pub use sample_sizes::SampleSizes;
pub use schedule::{STRIDE, Schedule, Sums};
pub use stepping::{Average, Sizes, StepTable, Stepping, share_of};
pub use stretch::Stretch;
pub use traced::Traced;
pub use value_errors::ValueErrors;

//! A part of gtdmc, with no stability promise of its own: the saddle problem, step sizes, the
//! update rules and their kernels, and the gap.
//!
//! A point z is x followed by y. A batch of points is a slice of [`lanes::Wide`], with an entry for
//! each coordinate and a lane for each trajectory.

mod affine;
mod custom;
mod kernel;
mod learner;
mod objective;
mod reference;
mod rule;
mod schedule;
mod scores;
mod trust_region;

pub use custom::{Constants, Custom, SaddleProblem, probe};
pub use kernel::{Kernel, Method, Packed, Vectorised};
pub use learner::{BLOCK, Iterates, Learner, STRIDE, Track};
pub use objective::{Domain, Metric, Norms, Objective};
pub use reference::{Descent, Reference};
pub use rule::{Rule, Update};
pub use schedule::{Schedule, StepSizes, Sums};
pub use scores::{Measure, ModelScores, Scores, ValueErrors};

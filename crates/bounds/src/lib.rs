//! A part of gtdmc, with no stability promise of its own: the paper's inequalities and ours, as
//! pure functions. `docs/method.md` has them in the same symbols.

pub mod audit;
mod bound;
mod constants;
mod eta;
mod poisson;
mod theorem1;
mod theorem2;

pub use bound::{Bound, Evaluation, LAST_HORIZON, Steps};
pub use constants::{Extremes, Lipschitz};
pub use eta::Eta;
pub use poisson::{Fluctuation, Poisson};
pub use solver::Schedule;
pub use theorem1::Theorem1;
pub use theorem2::{Conditioning, ValueBound};

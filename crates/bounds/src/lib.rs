//! A part of gtdmc, with no stability promise of its own: the paper's inequalities and ours, behind
//! one trait. `docs/method.md` has them in the same symbols.
//!
//! A [`Setup`] is all that is known of a case before it runs. Each of [`BUILT_IN`] makes a [`Bound`]
//! from one, and a [`Theory`] is the bounds of a case, as plain [`Check`]s at any T.

pub mod audit;
mod bound;
mod claim;
mod constants;
mod curves;
mod eta;
mod facts;
mod memo;
mod poisson;
mod rounding;
mod setup;
mod squares;
mod theorem1;
mod theorem2;
mod theory;
pub mod vocabulary;

pub use bound::{Bound, Check, LAST_HORIZON, Role};
pub use claim::{Claimed, Statement};
pub use constants::{Extremes, Lipschitz};
pub use curves::{CURVE_POINTS, Grid, trace};
pub use eta::Eta;
pub use facts::{Facts, Source};
pub use memo::Memo;
pub use rounding::{ROUNDING, floor};
pub use setup::{Game, Known, Setup};
pub use theorem1::Theorem1;
pub use theory::{BUILT_IN, Theory};
pub use vocabulary::{Definitions, Formula, Given, Place, Quantities};

//! A part of gtdmc, with no stability promise of its own: formulas of numbers and matrices.
//!
//! Text becomes a [`Formula`], which prints as text or LaTeX. A [`Scope`] checks its names, and an
//! [`Evaluator`] gives its [`Value`] in a [`World`] that says what those names stand for.

mod evaluate;
mod functions;
mod latex;
mod mistake;
mod parse;
mod scope;
mod search;
mod token;
mod tree;
mod value;

pub use evaluate::{Cache, Evaluator, World};
pub use functions::Word;
pub use mistake::Mistake;
pub use scope::Scope;
pub use tree::Formula;
pub use value::Value;

//! A part of gtdmc, with no stability promise of its own: models, their chains and their exact
//! quantities.
//!
//! Files and built-ins give [`Tables`]. [`Model::new`] checks those once, into an [`Mdp`] or a
//! [`SaddleModel`] that cannot be wrong. Either one draws its samples from a [`Process`].

mod array;
pub mod builtin;
mod cache;
mod chain;
mod elimination;
mod error;
mod features;
mod footprint;
mod large;
pub mod limits;
mod mdp;
mod means;
mod meeting;
mod mixing;
mod model;
mod names;
mod policy;
mod probability;
mod process;
pub mod read;
mod rewards;
mod saddle;
mod spreading;
mod stationary;
mod tables;
mod trace;
mod transitions;

pub use array::Array;
pub use cache::{CacheStorage, SolutionCache};
pub use chain::Chain;
pub use error::{Error, Result, unknown};
pub use footprint::Footprint;
pub use mdp::{Mdp, Step};
pub use means::Means;
pub use meeting::Meeting;
pub use mixing::Mixing;
pub use model::Model;
pub use names::Names;
pub use process::{Process, Sample};
pub use saddle::{Quadratic, SaddleModel};
pub use tables::{FeatureKind, KEYS, Layout, Table, Tables};
pub use trace::{Cut, Trace};

/// A distribution over states, as (state, probability) with no zeros.
pub type Law = Vec<(usize, f64)>;

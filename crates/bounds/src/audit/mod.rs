//! The proof of Theorem 1, term by term, and the lemmas that lead from it to Theorem 2.

mod ledger;
mod lemmas;
mod path;

pub use lemmas::{ValueLemmas, constant_lemmas};
pub use path::Path;

use lanes::Isa;
use report::Form;
use solver::{Domain, Objective, Schedule};

use crate::Theorem1;

/// Claims are ranked as if no bound were less than this.
const LEAST_BOUND: f64 = 1e-12;

/// A run of the iteration, and the τ at which to take its proof apart.
pub struct Proof<'a> {
    /// The instructions to use, which change no digit.
    pub isa: Isa,
    /// The saddle problem that the iteration solves.
    pub objective: &'a Objective,
    /// The balls that x and y are projected on.
    pub domain: Domain,
    /// The first iterate, z[1].
    pub start: &'a [f64],
    /// The step sizes, which x and y share.
    pub schedule: Schedule,
    /// The number of steps, T.
    pub horizon: u64,
    /// τ, from 1 to T/2.
    pub tau: u64,
    /// The theorem, with the `sample` constants.
    pub theorem: &'a Theorem1,
    /// Lemmas 11 and 12, where they apply.
    pub value_lemmas: Option<ValueLemmas<'a>>,
}

/// One inequality, measured ≤ bound, where it came nearest to failing.
#[derive(Clone, Copy, Debug)]
pub struct Inequality {
    /// The lemma that makes it.
    pub lemma: &'static str,
    /// The quantity that the lemma bounds, in words.
    pub of: &'static str,
    /// How it is taken.
    pub form: Form,
    /// The left side, as the trajectories gave it.
    pub measured: f64,
    /// The right side, as the lemma gives it.
    pub bound: f64,
}

impl Inequality {
    fn new(lemma: &'static str, of: &'static str, form: Form, measured: f64, bound: f64) -> Self {
        Self { lemma, of, form, measured, bound }
    }

    /// Orders claims by how near they come to failing, even where the bound is 0.
    fn strain(&self) -> f64 {
        self.measured / self.bound.max(LEAST_BOUND)
    }

    fn is_nan(&self) -> bool {
        self.measured.is_nan() || self.bound.is_nan()
    }

    /// Whether it fails by more than rounding, or has a side that is NaN.
    pub fn is_broken(&self) -> bool {
        self.measured > self.bound * (1.0 + 1e-9) + 1e-12 || self.is_nan()
    }

    /// Becomes the other, if that comes nearer to failing.
    pub fn worsen(&mut self, other: Self) {
        if other.strain() > self.strain() && !self.is_nan() || other.is_nan() {
            *self = other;
        }
    }
}

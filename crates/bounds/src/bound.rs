//! A bound on the gap of either kind, at any horizon.

use solver::Schedule;

use crate::{Poisson, Theorem1};

/// No bound is asked about a later T.
pub const LAST_HORIZON: u64 = 10u64.pow(18);

/// The step sizes of a run, which may depend on its horizon.
#[derive(Clone, Copy, Debug)]
pub struct Steps {
    /// The schedule, or if `tuned` just its scale.
    pub schedule: Schedule,
    /// Whether the step is the constant scale/√T.
    pub tuned: bool,
}

impl Steps {
    /// The schedule of a run to `horizon`.
    pub fn to(&self, horizon: u64) -> Schedule {
        let scale = self.schedule.scale / (horizon as f64).sqrt();
        if self.tuned { Schedule { scale, power: 0.0, offset: 0.0 } } else { self.schedule }
    }
}

/// A bound on the gap, with all its constants.
#[derive(Clone, Debug)]
pub enum Bound {
    /// The paper's.
    Theorem1(Theorem1),
    /// Ours.
    Poisson(Poisson),
}

/// A bound at one T and δ.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// Its terms by name, each already over Γ.
    pub terms: Vec<(&'static str, f64)>,
    /// Theorem 1's τ and η(τ).
    pub lag: Option<(u64, f64)>,
}

impl Evaluation {
    /// The bound.
    pub fn value(&self) -> f64 {
        self.terms.iter().map(|term| term.1).sum()
    }
}

impl Bound {
    /// The bound on the gap's 1 − δ quantile, or with no δ on its mean. Theorem 1 has none at T = 1.
    pub fn at(&self, steps: &Steps, horizon: u64, delta: Option<f64>) -> Option<Evaluation> {
        match self {
            Self::Theorem1(theorem) => theorem.at_best_tau(&steps.to(horizon), horizon, delta),
            Self::Poisson(poisson) => Some(poisson.at(&steps.to(horizon), horizon, delta)),
        }
    }

    /// The first T at which the bound is under `level`, if there is one up to [`LAST_HORIZON`].
    pub fn first_below(&self, steps: &Steps, delta: Option<f64>, level: f64) -> Option<u64> {
        // No term grows with T, because the steps do not.
        let below = |horizon| self.at(steps, horizon, delta).is_some_and(|at| at.value() < level);
        let (mut before, mut first) = (0, Some(LAST_HORIZON).filter(|&last| below(last))?);
        while first - before > 1 + (first >> 20) {
            let middle = (before as f64 * first as f64).sqrt() as u64;
            let middle = middle.clamp(before + 1, first - 1);
            *if below(middle) { &mut first } else { &mut before } = middle;
        }
        Some(first)
    }
}

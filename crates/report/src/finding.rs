//! What a search for a counterexample found.

use crate::{Case, Reading, Report, Verdict};

/// The worst problem that a search found for a claim or a built-in bound, and its last run.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The claim or the bound.
    pub name: String,
    /// What was tried.
    pub search: Search,
    /// The problem as a whole experiment, in TOML.
    pub experiment: String,
    /// The run of that experiment, with a seed that the search never used.
    pub report: Report,
}

/// What a search tried.
#[derive(Clone, Debug)]
pub struct Search {
    /// Where it looked.
    pub space: Space,
    /// The trajectories of each candidate.
    pub trajectories: u64,
    /// The candidates that were simulated.
    pub tested: u64,
    /// Those on which the claim's condition was false.
    pub unmet: u64,
    /// Those that the experiment refused.
    pub refused: u64,
    /// An example of the commonest reason for that.
    pub refusal: Option<String>,
    /// The quotient before shrinking, on trajectories that had a part in choosing the problem.
    pub before_shrinking: f64,
    /// Whether it was left to finish.
    pub complete: bool,
}

/// A family of continuing MDPs.
#[derive(Clone, Copy, Debug)]
pub struct Space {
    /// The most states.
    pub states: usize,
    /// The most features.
    pub features: usize,
    /// The most actions.
    pub actions: usize,
    /// The ends of the discount's range.
    pub gamma: [f64; 2],
    /// The ends of the rewards' range.
    pub rewards: [f64; 2],
}

/// A claim or a bound beside what it is about, at one T and δ of one case.
pub struct Comparison<'a> {
    /// The case.
    pub case: &'a Case,
    /// The horizon.
    pub t: u64,
    /// What was measured.
    pub reading: Reading<'a>,
    /// What was claimed, and the verdict.
    pub bound: &'a crate::Bound,
    /// Measured over claimed. What is only rounding counts as 0.
    pub quotient: f64,
}

impl Comparison<'_> {
    /// Whether it breaks the claim.
    pub fn is_violated(&self) -> bool {
        self.bound.verdict == Some(Verdict::Violated)
    }
}

impl Report {
    /// Wherever the claim or the bound of this name applies.
    pub fn comparisons(&self, name: &str) -> Vec<Comparison<'_>> {
        let mut all = Vec::new();
        for case in &self.cases {
            let rounding = case.claims.get(name).map_or(0.0, |claim| claim.floor.powf(claim.power));
            for horizon in &case.horizons {
                let found = case.distribution(horizon, &case.series_of(name));
                all.extend(found.into_iter().flat_map(|found| found.readings).filter_map(
                    |reading| {
                        let bound = reading.bound(name).filter(|bound| !bound.number().is_nan())?;
                        let quotient = quotient(reading.value, bound.number(), rounding);
                        Some(Comparison { case, t: horizon.t, reading, bound, quotient })
                    },
                ));
            }
        }
        all
    }

    /// The comparison with the largest quotient, among the violated ones if there are any.
    pub fn worst(&self, name: &str) -> Option<Comparison<'_>> {
        self.comparisons(name).into_iter().max_by(|a, b| {
            a.is_violated().cmp(&b.is_violated()).then(a.quotient.total_cmp(&b.quotient))
        })
    }
}

/// Measured over claimed. It is 0 where what was measured is only `rounding`, or nothing is claimed.
pub fn quotient(measured: f64, claimed: f64, rounding: f64) -> f64 {
    if measured <= rounding || claimed.is_infinite() { 0.0 } else { measured / claimed.abs() }
}

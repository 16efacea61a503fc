//! The report of `gtdmc audit`.

use indexmap::IndexMap;
use serde_json::{Map, Value};

use crate::{Constants, Real, json_types};

json_types! {
    /// The proof of Theorem 1, checked term by term on real trajectories.
    pub struct Audit {
        /// The number of this format.
        pub format: u32,
        /// The version of gtdmc that wrote it.
        pub version: String,
        /// Every setting, defaults filled in.
        pub experiment: Value,
        /// What is odd about the experiment, though it runs.
        pub warnings: Vec<String>,
        /// One for each case that Theorem 1 covers.
        pub cases: Vec<AuditCase>,
    }

    /// The audit of one case.
    pub struct AuditCase {
        /// The swept keys and their values here.
        pub settings: Map<String, Value>,
        /// The number of steps that each path takes.
        #[serde(rename = "T")]
        pub t: u64,
        /// The lag at which the proof is taken apart.
        pub tau: u64,
        /// The distance from stationarity at that lag.
        pub eta: Real,
        /// The number of paths.
        pub trajectories: u64,
        /// L1 and L2, as the `sample` bound has them.
        pub constants: Constants,
        /// The means of (a) to (e), each at the z that maximises their sum.
        pub terms: IndexMap<String, Real>,
        /// The mean of that sum, added up on its own.
        pub total: Real,
        /// The mean of the gap times the sum of the steps.
        pub weighted_gap: Real,
        /// The most that the terms miss their total by on any path, relative to their sizes.
        pub identity_error: Real,
        /// The least that the total exceeds the weighted gap by on any path.
        pub least_slack: Real,
        /// Each inequality of the proof, where it came nearest to failing.
        pub checks: Vec<Check>,
        /// Each lemma that says nothing here, and why.
        pub left_out: IndexMap<String, String>,
    }

    /// One inequality, where it came nearest to failing.
    pub struct Check {
        /// The lemma's number, or "(e)" for the bound on that term.
        pub lemma: String,
        /// The quantity that the lemma bounds, in words.
        pub of: String,
        /// How it is taken.
        pub form: Form,
        /// For Lemma 6, the quantile's delta.
        pub delta: Option<f64>,
        /// The left side, as the paths gave it.
        pub measured: Real,
        /// The right side, as the lemma gives it.
        pub bound: Real,
        /// The left side over the right.
        pub share: Real,
        /// Whether it fails: on any path, or for Lemmas 6 and 8 by more than chance allows.
        pub broken: bool,
        /// How many paths are above the bound. It is null for a claim that is not about paths.
        pub paths_above: Option<u64>,
        /// The index of the first such path.
        pub first_path_above: Option<u64>,
    }

    /// How a statement of the paper is taken.
    #[derive(Copy)]
    #[serde(rename_all = "snake_case")]
    pub enum Form {
        /// As printed, and with no known fault.
        Sound,
        /// As printed, with a slip.
        Printed,
        /// With the slip that it has in print mended.
        Corrected,
    }
}

impl Audit {
    /// The audit as JSON.
    pub fn to_json(&self) -> String {
        crate::to_json(self)
    }

    /// Whether a statement fails that is not a known slip.
    pub fn is_violated(&self) -> bool {
        let mut checks = self.cases.iter().flat_map(|case| &case.checks);
        checks.any(|check| check.broken && check.form != Form::Printed)
    }
}

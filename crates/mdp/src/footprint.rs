//! The memory that models will take, from their tables alone.

use crate::limits::{ACTIONS, DENSE_STATES, FEATURES, MEMORY, STATES};
use crate::{Array, FeatureKind, KEYS, Result, Tables, require};

/// About how many bytes some models take, with their samplers and exact quantities.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint {
    /// What stays until the run ends.
    kept: f64,
    /// The most that is taken besides, while one model is set up.
    passing: f64,
}

impl Footprint {
    /// With one more model, sampled in this many ways and solved for this many traces. The factors
    /// were measured.
    pub fn with(self, tables: &Tables, samplings: usize, traces: usize) -> Self {
        let array = |key| tables.get(key).map(|table| table.array());
        let length =
            |array: &Array, axis| array.shape.get(axis).map_or(1.0, |&length| length as f64);
        let (states, transitions) = match (array("transitions"), array("transition_list")) {
            (Some(p), _) => (
                length(p, p.shape.len().max(1) - 1),
                p.values.iter().filter(|p| **p != 0.0).count() as f64,
            ),
            (_, list) => {
                list.map_or((0.0, 0.0), |list| (listed(list, "state", 0), length(list, 0)))
            }
        };
        let d = match (array("features"), tables.feature_kind) {
            (Some(features), _) => length(features, 1),
            (
                _,
                Some(
                    FeatureKind::Aggregation { groups: d }
                    | FeatureKind::Random { dimension: d, .. },
                ),
            ) => d as f64,
            _ => states,
        };
        // A count that is past its own limit gets its own refusal.
        let (states, d) = (states.min(STATES as f64), d.min(FEATURES as f64));
        let shape = array("A").map(|a| (length(a, 1), length(a, 2)));
        // The kernel's copy of a saddle problem is made once the set-up has given its memory back.
        let copy = shape.map_or(0.0, |(m, n)| 8.0 * states * (m + n) * (m + n));
        let kept = match shape {
            Some((m, n)) => 32.0 * transitions + (8.0 * states + 48.0) * (m * m + m * n + n * n),
            None => {
                let solved = 16.0 * states * d + 128.0 * d * d;
                200.0 * transitions + solved + traces as f64 * (64.0 * transitions + solved)
            }
        };
        let entries: usize =
            KEYS.into_iter().filter_map(array).map(|array| array.values.len()).sum();
        // The dense matrices, or else the policies and the most that an elimination may fill in.
        let actions = array("transition_list").map_or(1.0, |list| listed(list, "action", 1));
        let solving = match states <= DENSE_STATES as f64 {
            true => 24.0 * states * states,
            false => 16.0 * states * actions.min(ACTIONS as f64) + 6e8,
        };
        Self {
            kept: self.kept + kept + copy + 40.0 * transitions * samplings as f64,
            passing: self.passing.max((8.0 * entries as f64).max(solving) - copy),
        }
    }

    /// Refuses a total that is over the limit.
    pub fn check(self) -> Result<Self> {
        require!(
            self.kept + self.passing <= MEMORY,
            "it needs more memory than the limit of {} GB for an experiment; make the model smaller, \
             or split a sweep of it into several experiments",
            MEMORY / 1e9
        );
        Ok(self)
    }
}

/// The number of states that a list of transitions begins at, or of its actions.
fn listed(list: &Array, name: &str, usual: usize) -> f64 {
    let Some(column) = list
        .columns
        .iter()
        .position(|own| own == name)
        .or(list.columns.is_empty().then_some(usual))
    else {
        return 1.0;
    };
    let width = list.shape.get(1).map_or(1, |&width| width.max(1));
    1.0 + linalg::largest(list.values.iter().skip(column).step_by(width).copied())
}

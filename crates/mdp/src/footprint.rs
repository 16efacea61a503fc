//! The memory that models will take, from their tables alone.

use crate::limits::{FEATURES, MEMORY, STATES};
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
            (_, list) => list.map_or((0.0, 0.0), |list| (listed_states(list), length(list, 0))),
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
        Self {
            kept: self.kept + kept + copy + 40.0 * transitions * samplings as f64,
            passing: self.passing.max((8.0 * entries as f64).max(24.0 * states * states) - copy),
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

/// The number of states that a list of transitions begins at.
fn listed_states(list: &Array) -> f64 {
    let column = list.columns.iter().position(|name| name == "state").unwrap_or(0);
    let width = list.shape.get(1).map_or(1, |&width| width.max(1));
    1.0 + linalg::largest(list.values.iter().skip(column).step_by(width).copied())
}

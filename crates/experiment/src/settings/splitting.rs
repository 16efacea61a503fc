//! `run.splitting`.

use mdp::{Result, require};
use report::{Iterate, Series};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::parse::parse;
use super::values::Whole;
use crate::measures::check_name;

pub(crate) const SPLIT_TRAJECTORIES: u64 = 1 << 17;
/// Each island's masses are kept apart, and take some kilobytes at each horizon.
pub(super) const ISLANDS: u64 = 4096;
const USUAL_ISLAND: u64 = 2048;

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(
    deny_unknown_fields,
    expecting = "true, or a table such as { measure = \"distance\", iterate = \"last\" }"
)]
pub(super) struct SplittingSettings {
    /// The default is the gap.
    measure: Option<String>,
    /// The default is the average.
    iterate: Option<Iterate>,
    /// The trajectories in an island, a multiple of 8. The default is 2,048.
    island: Option<Whole>,
    /// The least probability that trajectories are spent on. The default is a tenth of the least delta.
    floor: Option<f64>,
}

/// `run.splitting`, checked and with its defaults filled in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Splitting {
    measure: String,
    iterate: Iterate,
    pub island: u64,
    pub floor: f64,
}

impl Splitting {
    pub(super) fn new(given: &Value, least_delta: f64, typed: &[&str]) -> Result<Option<Self>> {
        let given: SplittingSettings = match given {
            Value::Null | Value::Bool(false) => return Ok(None),
            Value::Bool(true) => SplittingSettings::default(),
            table => parse(table)?,
        };
        let island = given.island.unwrap_or(Whole(USUAL_ISLAND)).within("island", 64, 1 << 20)?;
        require!(island.is_multiple_of(8), "island: it is {island}; it must be a multiple of 8");
        // By way of digits, so that a tenth of 1e-9 reads 1e-10.
        let floor =
            given.floor.unwrap_or(format!("{:.3e}", least_delta / 10.0).parse().unwrap_or(0.0));
        require!(
            (1e-31..=least_delta).contains(&floor),
            "its floor is {floor:?}; that must be at most the least delta, and no delta may be under 1e-30"
        );
        let measure = given.measure.unwrap_or("gap".into());
        check_name(&measure, typed)?;
        Ok(Some(Self {
            measure,
            iterate: given.iterate.unwrap_or(Iterate::Average),
            island,
            floor,
        }))
    }

    /// The splitting of a stored experiment, if it has any.
    pub fn of(experiment: &Value) -> Option<Self> {
        Self::deserialize(&experiment["run"]["splitting"]).ok()
    }

    /// The least probability that a run of some trajectories can see, with or without splitting.
    pub fn rarest(splitting: Option<&Self>, trajectories: u64) -> f64 {
        splitting.map_or(report::rarest_among(trajectories), |splitting| splitting.floor)
    }

    pub fn series(&self) -> Series {
        Series::new(&self.measure, self.iterate)
    }
}

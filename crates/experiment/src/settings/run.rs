//! `[run]`.

use bounds::{BUILT_IN, LAST_HORIZON};
use mdp::{Result, refuse, require, unknown};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::parse::parse;
use super::splitting::{ISLANDS, SPLIT_TRAJECTORIES, Splitting};
use super::values::Whole;
use crate::measures::check_name;

const TRAJECTORIES: u64 = 10u64.pow(12);
const HORIZONS: usize = 1000;
const DELTAS: usize = 32;
const EXPONENTS: usize = 8;
/// A larger seed would not survive a JSON reader that holds numbers as doubles.
pub(crate) const SEED: u64 = (1 << 53) - 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table, [run]")]
pub(crate) struct RunSettings {
    /// The number of trajectories. The default is 10,000, or under splitting 131,072. With 0 there are only exact means.
    trajectories: Option<Whole>,
    /// The values of T: a list, or a range.
    #[cfg_attr(test, schemars(with = "super::schema::Horizons"))]
    horizons: Value,
    /// For each, the quantile that this share of the trajectories exceeds is reported.
    deltas: Vec<f64>,
    /// The seed of the samples.
    seed: Whole,
    /// The bounds to judge, where they apply.
    #[cfg_attr(test, schemars(extend("items" = { "enum": BUILT_IN.map(|bound| bound.0) })))]
    bounds: Vec<String>,
    /// What to measure, besides [measures] and what claims are about. The default is all that apply but residual, sup_error and error.
    #[serde(skip_serializing_if = "Option::is_none")]
    measures: Option<Vec<String>>,
    /// Splitting, for far quantiles: true for those of the gap, or a table that says of what.
    #[cfg_attr(test, schemars(with = "Option<super::schema::SplittingForms>"))]
    #[serde(skip_serializing_if = "Value::is_null")]
    splitting: Value,
    /// The T at which the simulation ends. Later horizons are predicted by Gaussian leaps.
    #[serde(skip_serializing_if = "Option::is_none")]
    simulate_to: Option<Whole>,
    /// Whether to work means and mean squares out with no sampling. The default is to, where that is possible and cheap.
    #[serde(skip_serializing_if = "Option::is_none")]
    exact: Option<bool>,
    /// Definitions, words or swept keys. The power of each is fitted across the sweep, at the last horizon.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    exponents: Vec<String>,
}

impl Default for RunSettings {
    fn default() -> Self {
        Self {
            trajectories: None,
            splitting: Value::Null,
            simulate_to: None,
            exact: None,
            exponents: Vec::new(),
            horizons: [100, 1000, 10_000].into(),
            deltas: vec![0.5, 0.1, 0.01],
            seed: Whole(1),
            bounds: report::USUAL_BOUNDS.map(String::from).into(),
            measures: None,
        }
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(
    deny_unknown_fields,
    expecting = "a list such as [100, 1000], or { from = 100, to = 1e6, per_decade = 4 }"
)]
pub(super) struct HorizonRange {
    /// The first horizon of the range.
    from: Whole,
    /// The last horizon of the range.
    to: Whole,
    /// How many for each factor of ten.
    per_decade: Option<Whole>,
    /// Or the number of steps from one to the next.
    every: Option<Whole>,
}

/// `[run]`, checked and with its defaults filled in.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Run {
    pub trajectories: u64,
    /// The values of T, ascending.
    pub horizons: Vec<u64>,
    pub deltas: Vec<f64>,
    pub seed: u64,
    pub bounds: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measures: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub splitting: Option<Splitting>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub simulate_to: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exact: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exponents: Vec<String>,
}

impl Run {
    /// Where the simulation ends, if a horizon lies beyond.
    pub fn leaps_from(&self) -> Option<u64> {
        self.simulate_to.filter(|end| self.horizons.last() > Some(end) && self.trajectories > 0)
    }

    /// Whether a case that has no exact means is refused.
    pub fn insists_on_exact(&self) -> bool {
        self.exact == Some(true) || self.trajectories == 0
    }

    pub fn least_delta(&self) -> f64 {
        self.deltas.iter().copied().fold(1.0, f64::min)
    }

    /// The least probability that the run can see.
    pub fn rarest(&self) -> f64 {
        Splitting::rarest(self.splitting.as_ref(), self.trajectories)
    }

    pub fn last_horizon(&self) -> u64 {
        self.horizons[self.horizons.len() - 1]
    }

    /// The most steps that a trajectory really takes.
    pub fn simulated_steps(&self) -> u64 {
        if self.trajectories == 0 { 0 } else { self.leaps_from().unwrap_or(self.last_horizon()) }
    }
}

impl RunSettings {
    /// `typed` has the names under `[measures]`.
    pub(super) fn check(&self, typed: &[&str]) -> Result<Run> {
        let count = self.deltas.len();
        require!(
            (1..=DELTAS).contains(&count),
            "run.deltas: it has {count} entries; it must have 1 to {DELTAS}"
        );
        for delta in &self.deltas {
            require!(
                *delta > 0.0 && *delta < 1.0,
                "run.deltas: it has {delta:?}; each must be above 0 and under 1"
            );
        }
        require!(
            self.exponents.len() <= EXPONENTS,
            "run.exponents: it has {} entries, over the limit of {EXPONENTS}",
            self.exponents.len()
        );
        let known = BUILT_IN.map(|bound| bound.0);
        if let Some(name) = self.bounds.iter().find(|name| !known.contains(&name.as_str())) {
            return Err(unknown("choice", name, &known).within("run.bounds"));
        }
        for name in self.measures.iter().flatten() {
            check_name(name, typed).map_err(|error| error.within("run.measures"))?;
        }
        let least = self.deltas.iter().copied().fold(1.0, f64::min);
        let splitting = Splitting::new(&self.splitting, least, typed)
            .map_err(|error| error.within("run.splitting"))?;
        require!(
            splitting.is_none() || self.measures.is_none(),
            "run.measures: splitting takes its own measure alone; remove this key"
        );
        let (usual, unit) = splitting
            .as_ref()
            .map_or((10_000, 1), |splitting| (SPLIT_TRAJECTORIES, splitting.island));
        let trajectories = self.trajectories.unwrap_or(Whole(usual)).within(
            "run.trajectories",
            0,
            TRAJECTORIES,
        )?;
        require!(
            splitting.is_none() || trajectories <= ISLANDS * unit,
            "run.trajectories: it is {trajectories}, over the limit of {ISLANDS} islands; raise run.splitting.island"
        );
        require!(
            splitting.is_none() || self.simulate_to.is_none(),
            "run.simulate_to: a leap says nothing of the far quantiles that splitting is for; remove one of the two"
        );
        Ok(Run {
            simulate_to: self
                .simulate_to
                .map(|end| end.within("run.simulate_to", 10, LAST_HORIZON))
                .transpose()?,
            splitting,
            exact: self.exact,
            exponents: self.exponents.clone(),
            trajectories: trajectories.next_multiple_of(unit),
            horizons: horizons(&self.horizons).map_err(|error| error.within("run.horizons"))?,
            deltas: distinct(&self.deltas),
            seed: self.seed.within("run.seed", 0, SEED)?,
            bounds: distinct(&self.bounds),
            measures: self.measures.as_deref().map(distinct),
        })
    }
}

fn distinct<T: Clone + PartialEq>(list: &[T]) -> Vec<T> {
    (0..list.len()).filter(|&i| !list[..i].contains(&list[i])).map(|i| list[i].clone()).collect()
}

fn horizons(given: &Value) -> Result<Vec<u64>> {
    let mut horizons = if given.is_array() {
        let list: Vec<Whole> = parse(given)?;
        list.iter().map(|t| t.within("an entry", 1, LAST_HORIZON)).collect::<Result<_>>()?
    } else {
        parse::<HorizonRange>(given)?.list()?
    };
    horizons.sort_unstable();
    horizons.dedup();
    require!(!horizons.is_empty(), "it is empty; it must have at least one T");
    require!(horizons.len() <= HORIZONS, "it is over the limit of {HORIZONS} horizons");
    Ok(horizons)
}

impl HorizonRange {
    /// Both ends, and what lies between. A list past the limit is cut short, but still past it.
    fn list(&self) -> Result<Vec<u64>> {
        let from = self.from.within("from", 1, LAST_HORIZON)?;
        let to = self.to.within("to", from, LAST_HORIZON)?;
        let before_end: Vec<u64> = match (self.per_decade, self.every) {
            (Some(count), None) => {
                let count = count.within("per_decade", 1, HORIZONS as u64)?;
                let at = |k: u64| {
                    from as f64
                        * 10f64.powi((k / count) as i32)
                        * libm::exp10((k % count) as f64 / count as f64)
                };
                (0..).map(|k| at(k).round() as u64).take_while(|&t| t < to).collect()
            }
            (None, Some(every)) => (from..to)
                .step_by(every.within("every", 1, LAST_HORIZON)? as usize)
                .take(HORIZONS)
                .collect(),
            _ => refuse!("a range needs `per_decade` or `every`, and not both"),
        };
        Ok([before_end, vec![to]].concat())
    }
}

//! All that is known of an experiment before it runs, as plain data. With tallies it makes a report.

use bounds::{Check, Role};
use report::{Judged, Real, Report, Series};
use serde_json::Value;

use crate::document::flatten;

/// The keys that change no trajectory's score. A run may be taken up with other values of them.
const FREE: [&str; 3] = ["run.deltas", "run.bounds", "run.trajectories"];

pub(crate) struct Outline {
    pub origin: Origin,
    pub warnings: Vec<String>,
    pub deltas: Vec<f64>,
    pub cases: Vec<CaseOutline>,
}

/// Which experiment something is of.
#[derive(Clone, Default)]
pub(crate) struct Origin {
    /// Every setting, defaults filled in.
    pub experiment: Value,
    /// A hash of the models, and of all settings but the number of trajectories.
    pub fingerprint: String,
    /// A hash of only what decides the trajectories and their scores, where it is known.
    pub simulation: Option<String>,
}

pub(crate) struct CaseOutline {
    /// What a report says of the case, but for its results.
    pub description: report::Case,
    /// Each T, with what is set beside the estimates there.
    pub horizons: Vec<(u64, Vec<Check>)>,
}

impl Origin {
    pub fn stored(report: &Report) -> Self {
        Self {
            experiment: report.experiment.clone(),
            fingerprint: report.fingerprint.clone(),
            simulation: None,
        }
    }

    /// The keys that make another experiment of it, each with both values.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let [own, other] = [self, other].map(|origin| flatten("", origin.experiment.clone()));
        let keys = own.keys().chain(other.keys().filter(|key| !own.contains_key(*key)));
        let is_free = |key: &&String| FREE.iter().any(|free| key.starts_with(free));
        let shown = |value: Option<&Value>| value.map_or("not given".into(), report::shown);
        let differing = keys.filter(|key| !is_free(key) && own.get(*key) != other.get(*key));
        differing
            .map(|key| {
                format!(
                    "`{key}` is {} there and {} here",
                    shown(own.get(key)),
                    shown(other.get(key))
                )
            })
            .collect()
    }
}

impl Outline {
    /// The one that a stored report was made from. It is how shards merge with no model.
    pub fn stored(report: &Report) -> Self {
        let case = |case: &report::Case| {
            let judged = |horizon: &report::Horizon| horizon.judged().flat_map(checks).collect();
            let horizons =
                case.horizons.iter().map(|horizon| (horizon.t, judged(horizon))).collect();
            CaseOutline {
                description: report::Case { horizons: Vec::new(), ..case.clone() },
                horizons,
            }
        };
        let (origin, cases) = (Origin::stored(report), report.cases.iter().map(case).collect());
        Self { origin, warnings: report.warnings.clone(), deltas: report.deltas(), cases }
    }

    /// The bounds on the quantiles of a series, at the horizon of a case with this position.
    pub fn limits(&self, case: usize, horizon: usize, series: &str) -> Vec<f64> {
        let checks = self.cases.get(case).and_then(|case| case.horizons.get(horizon));
        let checks = checks.into_iter().flat_map(|horizon| &horizon.1);
        let counted = checks.filter(|check| check.delta.is_some() && check.role == Role::Bound);
        counted
            .filter(|check| check.series.to_string() == series)
            .map(|check| check.bound.value.0)
            .collect()
    }
}

fn checks((series, judged): (Series, &Judged)) -> Vec<Check> {
    let quantiles = judged.quantiles.iter().map(|at| (Some(at.delta), &at.bounds, &at.rates));
    let mut checks = Vec::new();
    for (delta, bounds, rates) in quantiles.chain([(None, &judged.mean_bounds, &judged.mean_rates)])
    {
        let bounds = bounds.iter().map(|(name, bound)| (name, Role::Bound, bound.clone()));
        let rates = rates.iter().map(|(name, &value)| {
            (name, Role::Rate, report::Bound { value, ..Default::default() })
        });
        for (name, role, mut bound) in bounds.chain(rates) {
            bound.value = Real(bound.value.get().unwrap_or(f64::INFINITY));
            checks.push(Check { name: name.clone(), role, series: series.clone(), delta, bound });
        }
    }
    checks
}

//! All that is known of an experiment before it runs, as plain data. With tallies it makes a report.

use bounds::{Check, Role};
use mdp::require;
use montecarlo::State;
use report::{Iterate, Judged, Real, Report, Series};
use serde_json::Value;

use crate::document::flatten;

/// The keys that change no trajectory's score. A run may be taken up with other values of them.
pub(crate) const FREE: [&str; 5] =
    ["run.deltas", "run.bounds", "run.trajectories", "run.measures", "claims"];

#[derive(Default)]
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

    /// The keys that differ, each with both values, apart from those that are `free` to.
    pub fn differences(&self, other: &Self, free: &[&str]) -> Vec<String> {
        let [own, other] = [self, other].map(|origin| flatten("", origin.experiment.clone()));
        let keys = own.keys().chain(other.keys().filter(|key| !own.contains_key(*key)));
        let is_free = |key: &&String| free.iter().any(|free| key.starts_with(free));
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
            let claim = |result: &report::ClaimResult| {
                let (name, series) = (result.name.clone(), case.series_of(&result.name));
                let bound =
                    report::Bound { value: Real(result.bound.number()), ..result.bound.clone() };
                Check { name, role: Role::Claim, series, delta: result.delta, bound }
            };
            let judged = |at: &report::Horizon| {
                at.judged().flat_map(checks).chain(at.claims.iter().map(claim)).collect()
            };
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
        let Some(CaseOutline { description, horizons }) = self.cases.get(case) else {
            return Vec::new();
        };
        let checks = horizons.get(horizon).into_iter().flat_map(|horizon| &horizon.1);
        let counted = checks.filter(|check| check.delta.is_some() && check.role != Role::Rate);
        let limit = |check: &Check| {
            description
                .claims
                .get(&check.name)
                .map_or(check.bound.value.0, |claim| check.limit(claim.floor))
        };
        let own = counted.filter(|check| check.series.to_string() == series);
        own.filter(|check| !check.bound.value.0.is_nan()).map(limit).collect()
    }

    /// A saved run keeps the measures that it began with, so a claim on another is refused.
    pub fn keep_to(&mut self, saved: &State) -> mdp::Result<()> {
        for (CaseOutline { description: case, .. }, tallies) in
            self.cases.iter_mut().zip(saved.cases())
        {
            let has = |series: &Series| tallies.horizons[0].get(&series.to_string()).is_some();
            for (name, claim) in &case.claims {
                require!(
                    has(&claim.series()),
                    "claims.{name}: the saved run did not measure `{}` of the {} iterate; choose another output, or discard it with --force",
                    claim.measure,
                    claim.iterate.name()
                );
            }
            let asked = self.origin.experiment["run"]["measures"].as_array();
            let usual = solver::MEASURES.iter().map(|measure| (measure.name, measure.is_usual));
            for (name, is_usual) in usual.chain([("gap", true)]) {
                if Iterate::ALL.iter().any(|&iterate| has(&Series::new(name, iterate))) {
                    case.left_out.shift_remove(name);
                } else if asked.map_or(is_usual, |asked| asked.contains(&name.into())) {
                    case.left_out
                        .entry(name.into())
                        .or_insert("the saved run began without it".into());
                }
            }
        }
        Ok(())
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
            bound.value = Real(bound.number());
            checks.push(Check { name: name.clone(), role, series: series.clone(), delta, bound });
        }
    }
    checks
}

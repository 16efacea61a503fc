//! A report, as a pure function of an outline and any tallies. It needs no model.

mod claims;
mod leap;
mod slopes;
mod split;
mod verdict;

use bounds::{Check, Role};
use indexmap::IndexMap;
use montecarlo::{CaseTallies, Row, State, Tally};
use rayon::prelude::*;
use report::{
    ByMeasure, Errors, Horizon, Iterate, Judged, Measured, Method, Quantile, Report, Series, Shard,
    Spread,
};

pub(crate) use self::verdict::{FALSE_ALARM, mean_is_above};
use crate::outline::{CaseOutline, Outline};
use crate::settings::Splitting;

/// The report, but for its timing and whether it is complete. A shard gets no verdict and no slope.
pub(crate) fn judge(outline: &Outline, state: Option<&State>, shard: Option<Shard>) -> Report {
    let checks = outline.cases.iter().flat_map(|case| &case.horizons).flat_map(|at| &at.1);
    let level = FALSE_ALARM / checks.filter(|check| check.role != Role::Rate).count() as f64;
    let judge = Judge { deltas: &outline.deltas, level: shard.is_none().then_some(level) };
    let tallies = state.map(State::cases).unwrap_or_default();
    let cases =
        outline.cases.par_iter().enumerate().map(|(i, case)| judge.case(case, tallies.get(i)));
    let whole = if shard.is_none() { &tallies[..] } else { &[] };
    let mut report = Report {
        fingerprint: outline.origin.fingerprint.clone(),
        warnings: outline.warnings.clone(),
        cases: cases.collect(),
        sweep_slopes: slopes::across_cases(outline, whole),
        shard,
        ..Report::empty(outline.origin.experiment.clone())
    };
    Splitting::of(&report.experiment)
        .inspect(|splitting| split::mark(&mut report, splitting, &tallies));
    leap::mark(&mut report, &tallies);
    report
}

/// The series that get a tail and slopes: the gap, or with none the first error at both iterates.
fn leading(row: &Row) -> Vec<Series> {
    if row.get(&Series::gap().to_string()).is_some() {
        return vec![Series::gap()];
    }
    let first = row.0.iter().filter_map(|tally| tally.0.split('.').next()).take(1);
    first.flat_map(|measure| Iterate::ALL.map(|at| Series::new(measure, at))).collect()
}

struct Judge<'a> {
    deltas: &'a [f64],
    /// The chance at which one true bound is called violated, if verdicts are given.
    level: Option<f64>,
}

impl Judge<'_> {
    fn case(&self, case: &CaseOutline, tallies: Option<&CaseTallies>) -> report::Case {
        let horizons = case.horizons.par_iter().enumerate().map(|(i, (t, checks))| {
            self.horizon(&case.description, *t, checks, tallies.map(|tallies| tallies.horizons[i]))
        });
        let has_area = !case.description.left_out.contains_key("area_under_curve");
        let area = tallies.and_then(|tallies| tallies.extras.first()).filter(|_| has_area);
        let area = area.map(|row| self.errors(row));
        let whole = tallies.filter(|_| self.level.is_some());
        let mut claims = case.description.claims.clone();
        for (name, claim) in &mut claims {
            claim.fits = whole.map_or(Vec::new(), |tallies| claims::fits(name, case, tallies));
        }
        report::Case {
            claims,
            horizons: horizons.collect(),
            area_under_curve: area.filter(|area| area.values().any(Option::is_some)),
            slopes: whole.map_or(Vec::new(), |tallies| slopes::of_case(case, tallies, self.deltas)),
            ..case.description.clone()
        }
    }

    fn horizon(&self, case: &report::Case, t: u64, checks: &[Check], row: Option<&Row>) -> Horizon {
        let tally = |series: &Series| row?.get(&series.to_string());
        let judged = |series: Series| {
            let beside = |delta: Option<f64>| {
                let own = checks.iter().filter(|check| {
                    check.series == series && check.delta == delta && check.role != Role::Claim
                });
                let (rates, bounds): (Vec<_>, Vec<_>) =
                    own.partition(|check| check.role == Role::Rate);
                let bound = |check: &Check| {
                    (
                        check.name.clone(),
                        verdict::built_in(case, check, checks, tally(&series), self.level),
                    )
                };
                let rates = rates.into_iter().map(|rate| (rate.name.clone(), rate.bound.value));
                (bounds.into_iter().map(bound).collect(), rates.collect())
            };
            let quantile = |&delta: &f64| {
                let (bounds, rates) = beside(Some(delta));
                let estimate = tally(&series).map(|tally| tally.quantile(delta));
                Quantile { delta, estimate, bounds, rates }
            };
            let (mean_bounds, mean_rates) = beside(None);
            Judged {
                mean_bounds,
                mean_rates,
                quantiles: self.deltas.iter().map(quantile).collect(),
            }
        };
        let claimed =
            checks.iter().filter_map(|check| Some((case.claims.get(&check.name)?, check)));
        let tails = claimed.clone().map(|(_, check)| check.series.clone());
        let tails = tails.chain(row.into_iter().flat_map(leading));
        let tails = tails.filter_map(|series| Some((series.to_string(), tally(&series)?)));
        let mut tails = IndexMap::<_, _>::from_iter(tails);
        tails.shift_remove(&Series::gap().to_string());
        let gap = tally(&Series::gap()).map(|gap| &gap.histogram);
        Horizon {
            t,
            method: Method::Simulated,
            split: None,
            measured: row.map(|row| Measured {
                trajectories: row.count(),
                gap: gap.map(|gap| gap.moments()),
                tail: gap.map(|gap| gap.tail()).unwrap_or_default(),
                tails: tails
                    .into_iter()
                    .map(|(name, tally)| (name, tally.histogram.tail()))
                    .collect(),
            }),
            claims: claimed
                .map(|(claim, check)| {
                    claims::result(claim, check, tally(&check.series), self.level)
                })
                .collect(),
            gap: if case.left_out.contains_key("gap") || row.is_some() && gap.is_none() {
                Judged::default()
            } else {
                judged(Series::gap())
            },
            theorem2: case.problem.theorem2.map(|_| judged(Series::value_error())),
            errors: row.map(|row| self.errors(row)).unwrap_or_default(),
        }
    }

    /// Each measure that was taken, but for the gap.
    fn errors(&self, row: &Row) -> ByMeasure {
        let spread = |tally: &Tally| {
            let quantile = |&delta: &f64| Quantile {
                delta,
                estimate: Some(tally.quantile(delta)),
                ..Quantile::default()
            };
            Spread {
                moments: tally.histogram.moments(),
                quantiles: self.deltas.iter().map(quantile).collect(),
            }
        };
        let both = |(name, _): &(String, Tally)| {
            let measure = name.split('.').next().filter(|measure| *measure != "gap")?;
            let [average, last] =
                Iterate::ALL.map(|at| row.get(&Series::new(measure, at).to_string()));
            Some((
                measure.into(),
                Some(Errors { average: average.map(spread), last: last.map(spread) }),
            ))
        };
        let always = ["rmspbe", "rmsve"].map(|measure| (measure.into(), None));
        always.into_iter().chain(row.0.iter().filter_map(both)).collect()
    }
}

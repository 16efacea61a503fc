//! Tallies into a report. It needs no model, so shards merge wherever their files are.

mod slopes;
mod verdict;

use montecarlo::{CaseTallies, Interval, Row, State, Tally};
use rayon::prelude::*;
use report::{Area, Errors, Estimate, Judged, Measured, Moments, Quantile, Real, Report, Spread};
use solver::Measure;

pub(crate) use self::verdict::{FALSE_ALARM, judge, mean_is_above};

/// Writes what a state has measured into the report of its experiment, over whatever was there.
pub(crate) fn record(report: &mut Report, state: &State) {
    let deltas: Vec<f64> =
        serde_json::from_value(report.experiment["run"]["deltas"].clone()).unwrap_or_default();
    let tallies = state.cases();
    report
        .cases
        .par_iter_mut()
        .zip(&tallies)
        .for_each(|(case, tallies)| record_case(case, tallies, &deltas));
    if report.shard.is_none() {
        judge(report);
        slopes::add(report, &tallies);
    }
}

fn record_case(case: &mut report::Case, tallies: &CaseTallies, deltas: &[f64]) {
    let errors = |row: &Row, [average, last]: [Measure; 2]| {
        Some(Errors {
            average: spread(row.get(average)?, deltas),
            last: spread(row.get(last)?, deltas),
        })
    };
    let rmspbe = |row| errors(row, [Measure::RmspbeAverage, Measure::RmspbeLast]);
    let rmsve = |row| errors(row, [Measure::RmsveAverage, Measure::RmsveLast]);
    case.horizons.par_iter_mut().zip(&tallies.horizons).for_each(|(horizon, row)| {
        let gap = row.get(Measure::Gap);
        horizon.measured = Some(Measured {
            trajectories: row.count(),
            gap: gap.map(moments),
            tail: gap.map(|gap| gap.histogram.tail()).unwrap_or_default(),
            rmspbe: rmspbe(row),
            rmsve: rmsve(row),
        });
        gap.into_iter().for_each(|gap| set_beside_bounds(&mut horizon.gap, gap));
        if let (Some(judged), Some(rmsve)) = (&mut horizon.theorem2, row.get(Measure::RmsveAverage))
        {
            set_beside_bounds(judged, rmsve);
        }
    });
    case.area_under_curve =
        tallies.area.and_then(|row| Some(Area { rmspbe: rmspbe(row)?, rmsve: rmsve(row) }));
}

fn set_beside_bounds(judged: &mut Judged, tally: &Tally) {
    let (mean, mut exceedances) =
        (tally.histogram.moments().mean, tally.exceedances.iter().copied());
    judged
        .mean_bounds
        .values_mut()
        .for_each(|bound| bound.ratio = Some(Real(bound.value.0 / mean)));
    for quantile in &mut judged.quantiles {
        let interval = tally.histogram.quantile(quantile.delta);
        quantile.estimate = Some(estimate(interval));
        for bound in quantile.bounds.values_mut() {
            bound.ratio = Some(Real(bound.value.0 / interval.value));
            bound.exceedances = Some(exceedances.next().unwrap_or(0));
        }
    }
}

fn moments(tally: &Tally) -> Moments {
    let montecarlo::Moments { mean, std_error, min, max } = tally.histogram.moments();
    let [mean, std_error, min, max] = [mean, std_error, min, max].map(Real);
    Moments { mean, std_error, min, max, diverged: tally.histogram.diverged() }
}

fn spread(tally: &Tally, deltas: &[f64]) -> Spread {
    let quantile = |&delta: &f64| Quantile {
        delta,
        estimate: Some(estimate(tally.histogram.quantile(delta))),
        ..Quantile::default()
    };
    Spread { moments: moments(tally), quantiles: deltas.iter().map(quantile).collect() }
}

fn estimate(Interval { value, lower, upper }: Interval) -> Estimate {
    Estimate { value: Real(value), lower: Real(lower), upper: Real(upper) }
}

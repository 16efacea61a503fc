//! Verdicts, from the numbers in a report alone.

use std::f64::consts::SQRT_2;

use montecarlo::chance_of_exceedances;
use report::{Bounds, Judged, Moments, Report, Verdict};

/// The chance, at most, that a report whose bounds are all true calls any of them violated.
pub(crate) const FALSE_ALARM: f64 = 0.001;

/// Gives every bound its verdict. Where nothing was measured, only `vacuous` can be told.
pub(crate) fn judge(report: &mut Report) {
    let level = FALSE_ALARM / report.bounds().count() as f64;
    for case in &mut report.cases {
        let trivial = case.problem.trivial_bound.0;
        let trivial_in_value =
            case.problem.theorem2.map_or(f64::NAN, |constants| constants.trivial_bound.0);
        for horizon in &mut case.horizons {
            let measured = horizon.measured.as_ref();
            // A bound in value says no more than the bound on the gap that it comes from.
            let informative: Vec<bool> =
                each_value(&horizon.gap).map(|value| value < trivial).collect();
            if let Some(judged) = &mut horizon.theorem2 {
                let both = each_value(judged)
                    .zip(&informative)
                    .map(|(value, gap)| *gap && value < trivial_in_value);
                let rmsve = measured.and_then(|measured| {
                    Some((measured.trajectories, measured.rmsve.as_ref()?.average.moments))
                });
                judge_one(judged, &both.collect::<Vec<_>>(), rmsve, level);
            }
            let gap = measured.and_then(|measured| Some((measured.trajectories, measured.gap?)));
            judge_one(&mut horizon.gap, &informative, gap, level);
        }
    }
}

fn each_value(judged: &Judged) -> impl Iterator<Item = f64> + use<> {
    let values = judged.levels().flat_map(|(_, bounds)| bounds.values()).map(|bound| bound.value.0);
    Vec::from_iter(values).into_iter()
}

/// `informative` has an entry for each bound, in the order of [`Judged::levels`].
fn judge_one(
    judged: &mut Judged,
    informative: &[bool],
    measured: Option<(u64, Moments)>,
    level: f64,
) {
    let mut informative = informative.iter();
    let mut give =
        |bounds: &mut Bounds, upper: f64, is_violated: &dyn Fn(&report::Bound) -> bool| {
            for (bound, informative) in bounds.values_mut().zip(&mut informative) {
                bound.verdict = match () {
                    () if is_violated(bound) => Some(Verdict::Violated),
                    () if !informative => Some(Verdict::Vacuous),
                    () if upper <= bound.value.0 => Some(Verdict::Holds),
                    () => measured.map(|_| Verdict::Undecided),
                };
            }
        };
    for quantile in &mut judged.quantiles {
        let (delta, upper) =
            (quantile.delta, quantile.estimate.map_or(f64::NAN, |estimate| estimate.upper.0));
        give(&mut quantile.bounds, upper, &|bound| {
            let counts = measured.zip(bound.exceedances.filter(|count| *count > 0));
            counts.is_some_and(|((n, _), count)| chance_of_exceedances(n, delta, count) < level)
        });
    }
    let moments = measured.map(|(_, moments)| moments);
    let upper = moments.map_or(f64::NAN, |moments| moments.estimate().upper.0);
    give(&mut judged.mean_bounds, upper, &|bound| {
        moments.is_some_and(|at| mean_is_above(at.mean.0, at.std_error.0, bound.value.0, level))
    });
}

/// Whether a mean is above a bound by more than the normal quantile of `level`.
pub(crate) fn mean_is_above(mean: f64, std_error: f64, bound: f64, level: f64) -> bool {
    0.5 * libm::erfc((mean - bound) / std_error / SQRT_2) < level
}

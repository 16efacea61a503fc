//! What a report says of leaps: their check, and verdicts that are only predictions.

use montecarlo::{CaseTallies, Row};
use report::{LeapCheck, LeapComparison, Method, Real, Report, Verdict};

/// A Gaussian says nothing of a tail that is rarer than this.
const LEAST_DELTA: f64 = 1e-4;
/// A leap agrees with a simulation within this share of it, and these standard errors.
const SHARE: f64 = 0.05;
const ERRORS: f64 = 4.0;

/// The trial leaps are tallied as further cases, one for each real one.
pub(super) fn mark(report: &mut Report, tallies: &[CaseTallies]) {
    let Some(end) = report.experiment["run"]["simulate_to"].as_u64() else { return };
    let (deltas, is_whole) = (report.deltas(), report.shard.is_none());
    let trials = tallies.get(report.cases.len()..).filter(|_| is_whole).unwrap_or_default();
    for (index, case) in report.cases.iter_mut().enumerate() {
        let pairs = trials
            .get(index)
            .into_iter()
            .flat_map(|trial| tallies[index].extras.iter().zip(&trial.horizons));
        let checks =
            Vec::from_iter(pairs.map(|(simulated, leapt)| check(simulated, leapt, &deltas)));
        for (n, horizon) in case.horizons.iter_mut().filter(|at| at.t > end).enumerate() {
            let own = checks.get(n).or(checks.last()).and_then(Option::as_ref);
            let agrees = own.is_some_and(|check| check.agrees);
            horizon.method = Method::Leapt;
            for (delta, bound) in horizon.bounds_mut() {
                let is_trusted = agrees && delta.is_none_or(|delta| delta >= LEAST_DELTA);
                bound.verdict = bound.verdict.map(|verdict| match verdict {
                    Verdict::Holds if is_trusted => Verdict::PredictedToHold,
                    Verdict::Violated if is_trusted => Verdict::PredictedToFail,
                    Verdict::Holds | Verdict::Violated => Verdict::Undecided,
                    other => other,
                });
            }
        }
        case.leap_checks = checks.into_iter().flatten().collect();
        let mut all = case.leap_checks.iter().flat_map(|check| &check.comparisons);
        if let Some(LeapComparison { series, delta, simulated, leapt, .. }) =
            all.find(|at| !at.agrees)
        {
            let what =
                delta.map_or("mean".into(), |delta| format!("quantile for delta = {delta:?}"));
            report.warnings.push(format!(
                "{}a leap from T = {} to {end} puts the {what} of {series} at {:.3e}, and the simulation at {:.3e}, so the leapt verdicts are undecided; raise run.simulate_to, or take smaller steps",
                report::within(&case.settings),
                end / 10,
                leapt.0,
                simulated.0
            ));
        }
    }
    if is_whole && report.has(Method::Leapt) && deltas.iter().any(|delta| *delta < LEAST_DELTA) {
        report.warnings.push(format!(
            "a leap says nothing of a delta under {LEAST_DELTA:?}: those leapt quantiles are a Gaussian's, and their verdicts are undecided"
        ));
    }
}

/// None until both have enough trajectories for a standard error.
fn check(simulated: &Row, leapt: &Row, deltas: &[f64]) -> Option<LeapCheck> {
    let mut comparisons = Vec::new();
    for (series, tally) in simulated.0.iter().filter(|_| simulated.count().min(leapt.count()) > 1) {
        let levels = deltas.iter().filter(|delta| **delta >= LEAST_DELTA).copied().map(Some);
        for delta in [None].into_iter().chain(levels) {
            let [[simulated, one], [leapt, other]] =
                [tally, leapt.get(series)?].map(|tally| tally.estimate(delta, 1.0).parts());
            let std_error = one.hypot(other);
            // A quantile with no interval can show no mismatch.
            if delta.is_none() || std_error.is_finite() {
                let agrees = (leapt - simulated).abs() <= SHARE * simulated + ERRORS * std_error;
                let [simulated, leapt, std_error] = [simulated, leapt, std_error].map(Real);
                comparisons.push(LeapComparison {
                    series: series.clone(),
                    delta,
                    simulated,
                    leapt,
                    std_error,
                    agrees,
                });
            }
        }
    }
    let agrees = comparisons.iter().all(|comparison| comparison.agrees);
    (!comparisons.is_empty()).then_some(LeapCheck { agrees, comparisons })
}

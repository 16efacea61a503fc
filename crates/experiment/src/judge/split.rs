//! What a report says of splitting, and the verdicts that splitting cannot give.

use indexmap::IndexSet;
use montecarlo::CaseTallies;
use report::{Agreement, Method, RareSample, Report, Split, Verdict};

use crate::settings::Splitting;

/// A sample that a whole run expects fewer times than this may have been missed.
const SEEN: f64 = 10.0;

pub(super) fn mark(report: &mut Report, splitting: &Splitting, tallies: &[CaseTallies]) {
    let (deltas, series, mut warnings) =
        (report.deltas(), splitting.series().to_string(), IndexSet::new());
    for (index, case) in report.cases.iter_mut().enumerate() {
        let with = report::within(&case.settings);
        for (position, horizon) in case.horizons.iter_mut().enumerate() {
            horizon.method = Method::Split;
            let tally = tallies.get(index).and_then(|case| case.horizons[position].get(&series));
            let Some((tally, pooled)) = tally.and_then(|tally| Some((tally, tally.pooled()?)))
            else {
                continue;
            };
            let agreement = |&delta: &f64| {
                let [relative_error, largest_share] = pooled.agreement(delta);
                Agreement { delta, relative_error, largest_share }
            };
            let (t, agreement) = (horizon.t, Vec::from_iter(deltas.iter().map(agreement)));
            if let Some(Agreement { delta, largest_share, .. }) =
                agreement.iter().find(|at| at.largest_share.0 > 0.5)
            {
                warnings.insert(format!(
                    "{with}at T = {t} and delta = {delta:?}, one island supplies {:.0}% of the probability, so the quantile may be far off; take more or larger islands",
                    100.0 * largest_share.0
                ));
            }
            horizon.split = Some(Split {
                islands: tally.islands.len(),
                agreement,
                tail: pooled.tail(splitting.floor),
            });

            let unseen = case
                .rare_samples
                .iter()
                .filter(|rare| rare.t == t && rare.chance * (tally.count() as f64) < SEEN);
            for RareSample { sample, delta, .. } in unseen {
                warnings.insert(format!(
                    "{with}{sample} is too rare for splitting to have met it, but with any rarer ones is likely enough to decide a quantile, which may be far too low; no bound is said to hold there"
                ));
                for (_, bound) in horizon.bounds_mut().filter(|bound| bound.0 == Some(*delta)) {
                    bound
                        .verdict
                        .take_if(|verdict| *verdict == Verdict::Holds)
                        .inspect(|_| bound.verdict = Some(Verdict::Undecided));
                }
            }
        }
    }
    if report.shard.is_none() {
        report.warnings.extend(warnings);
    }
}

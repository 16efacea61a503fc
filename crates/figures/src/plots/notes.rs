//! What a figure must say about its data, since it travels without the report.

use report::{Distribution, Method, Report, Verdict};

use super::comparison::Station;
use crate::Selection;
use crate::names::{self, distinct, listed};
use crate::number::{typeset, whole};

pub(super) const INTERVALS: &str = "Intervals are 95%.";

/// What the lines through some stations at some levels are: exact, simulated, or both.
pub(super) fn on_lines(stations: &[Station], levels: &[Option<f64>]) -> Vec<String> {
    let means = stations.iter().filter_map(|station| station.distribution.reading(None));
    let exact = Vec::from_iter(means.filter(|mean| mean.is_exact && levels.contains(&None)));
    let is_sampled = stations.iter().any(|station| station.distribution.trajectories > 0);
    let is_missed = exact.iter().any(|mean| mean.sampled.is_some_and(|own| own.missed_tail));
    let notes = [
        (is_sampled, INTERVALS),
        (is_sampled && !exact.is_empty(), "A heavy line with no marks is the exact value."),
        (is_missed, "Where it is far above the marks, the sample MISSED THE TAIL."),
    ];
    notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into()).collect()
}

/// The first horizon of an incomplete run that some trajectories have not reached.
fn unreached(report: &Report) -> String {
    let horizons = report.cases.iter().flat_map(|case| &case.horizons);
    let first =
        horizons.filter(|at| at.trajectories() < report.trajectories()).map(|at| at.t).min();
    format!("Not all have reached T\u{a0}=\u{a0}{}.", typeset(&whole(first.unwrap_or(0))))
}

/// How many trajectories lie behind these distributions, and what went wrong with them.
pub(super) fn on_data(
    selection: &Selection,
    drawn: Vec<&Distribution>,
    bounds: &[&str],
) -> Vec<String> {
    let report = selection.report;
    let counts = || drawn.iter().map(|distribution| distribution.trajectories);
    let fewest = counts().min().unwrap_or(0);
    let most = counts().max().unwrap_or(0);
    let count = match (whole(fewest), whole(most)) {
        (fewest, most) if fewest == most => most,
        (fewest, most) => format!("{fewest} to {most}"),
    };
    let size = match (&report.shard, whole(report.trajectories())) {
        (Some(shard), all) => {
            format!("SHARD {}/{} alone: {count} of {all} trajectories.", shard.index, shard.count)
        }
        (None, _) if selection.is_exact_alone() => {
            "The values are exact, and nothing was simulated.".into()
        }
        (None, _) if most == 0 => "No trajectory has been simulated this far.".into(),
        (None, _) if most == 1 && report.complete => "One trajectory.".into(),
        (None, _) if report.complete => format!("{count} trajectories."),
        (None, all) => {
            format!(
                "INCOMPLETE run: {count} of {all} trajectories have come this far. {}",
                unreached(report)
            )
        }
    };
    let diverged = drawn.iter().map(|distribution| distribution.diverged()).max().unwrap_or(0);
    let diverged = (diverged > 0)
        .then(|| format!("Up to {} of them DIVERGED, and count as ∞.", whole(diverged)));
    let levels = |name: &str, verdict: Verdict| {
        let readings = drawn.iter().flat_map(|distribution| &distribution.readings);
        let readings = readings
            .filter(|at| at.bound(name).is_some_and(|bound| bound.verdict == Some(verdict)));
        let whole = if selection.series_of(name).is_of_values() { "the mean" } else { "some T" };
        Some(listed(&distinct(readings.map(|at| at.delta.map_or(whole.into(), names::delta)))))
            .filter(|all| !all.is_empty())
    };
    let verdicts = bounds.iter().flat_map(|name| {
        let it =
            selection.claim(name).map_or(format!("The {name} bound"), |_| format!("Claim {name}"));
        [
            levels(name, Verdict::Violated).map(|levels| format!("{it} is VIOLATED for {levels}.")),
            levels(name, Verdict::PredictedToFail)
                .map(|levels| format!("{it} is predicted to fail for {levels}.")),
            levels(name, Verdict::NotApplicable)
                .map(|_| format!("{it} is drawn only where its condition is true.")),
            levels(name, Verdict::NoVerdict)
                .map(|_| format!("{it} is up to a constant, taken as 1.")),
        ]
    });
    let caveats = distinct(drawn.iter().map(|at| at.method)).into_iter().filter_map(|method| {
        let marks = if method == Method::Leapt { " It is dotted, with hollow marks." } else { "" };
        Some(format!("{}{marks}", names::caveat(method)?))
    });
    let is_leapt = drawn.iter().any(|at| at.method == Method::Leapt);
    let mismatch = selection.leap_failure().filter(|_| is_leapt).map(String::from);
    let is_doubted = drawn.iter().flat_map(|at| &at.readings).any(|at| at.doubt.is_some());
    let doubted =
        is_doubted.then(|| "What is IN DOUBT has no end to its interval, or no mark.".into());
    [size]
        .into_iter()
        .chain(caveats)
        .chain(mismatch)
        .chain(doubted)
        .chain(diverged)
        .chain(verdicts.flatten())
        .collect()
}

/// Which of some bounds are violated, where a figure does not draw them.
pub(super) fn on_violations(
    selection: &Selection,
    stations: &[Station],
    bounds: &[&str],
) -> Vec<String> {
    let readings = || stations.iter().flat_map(|station| &station.distribution.readings);
    let is_violated = |name: &&&str| {
        readings()
            .filter_map(|at| at.bound(name))
            .any(|bound| bound.verdict == Some(Verdict::Violated))
    };
    let sentence = |name: &&str| {
        format!("In some of these cases the {} is VIOLATED.", names::bound(&selection.cases, name))
    };
    bounds.iter().filter(is_violated).map(sentence).collect()
}

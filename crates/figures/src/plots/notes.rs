//! What a figure must say about its data, since it travels without the report.

use report::{Report, Verdict};

use crate::number::whole;
use crate::reading::Distribution;

pub(super) const INTERVALS: &str = "Intervals are 95%.";

/// How many trajectories lie behind these distributions, and what went wrong with them.
pub(super) fn on_data<'a>(
    report: &Report,
    drawn: impl IntoIterator<Item = &'a Distribution<'a>>,
    bounds: &[&str],
) -> Vec<String> {
    let drawn = Vec::from_iter(drawn);
    let counts = || drawn.iter().map(|distribution| distribution.trajectories);
    let (fewest, most) = (counts().min().unwrap_or(0), counts().max().unwrap_or(0));
    let count = match (whole(fewest), whole(most)) {
        (fewest, most) if fewest == most => most,
        (fewest, most) => format!("{fewest} to {most}"),
    };
    let size = match (&report.shard, whole(report.trajectories())) {
        (Some(shard), all) => {
            format!("SHARD {}/{} alone: {count} of {all} trajectories.", shard.index, shard.count)
        }
        (None, _) if most == 1 && report.complete => "One trajectory.".into(),
        (None, _) if report.complete => format!("{count} trajectories."),
        (None, all) => format!("INCOMPLETE run: {count} of {all} trajectories."),
    };
    let diverged = drawn.iter().map(|distribution| distribution.diverged()).max().unwrap_or(0);
    let diverged = (diverged > 0)
        .then(|| format!("Up to {} DIVERGED at a point, and count as ∞.", whole(diverged)));
    let violated = bounds.iter().filter(|name| {
        let readings = drawn.iter().flat_map(|distribution| &distribution.readings);
        let mut bounds = readings.filter_map(|reading| reading.bound(name));
        bounds.any(|bound| bound.verdict == Some(Verdict::Violated))
    });
    let violated = violated.map(|name| format!("The {name} bound is VIOLATED."));
    [size].into_iter().chain(diverged).chain(violated).collect()
}

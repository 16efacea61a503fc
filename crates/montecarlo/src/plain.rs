//! Plain simulation: every trajectory is scored at every horizon, and counts once.

use std::io;

use lanes::Wide;
use solver::Snapshot;

use crate::job::Job;
use crate::round::Round;
use crate::state::{JobTallies, Tallies};

/// Records what `count` trajectories scored in a round that began after step `from`. For each batch and
/// job, `scored` has all the scores of the first horizon that was passed, then those of the next, and so on.
pub(crate) fn record(
    round: &Round,
    from: u64,
    count: usize,
    scored: &[Vec<Vec<Wide>>],
    tallies: &mut [JobTallies],
) -> io::Result<()> {
    let mut rows = Vec::new();
    for (j, (job, tallies)) in round.group.jobs.iter().zip(tallies).enumerate() {
        let newly_passed = scored[0][j].len().div_ceil(job.width());
        let reached = &mut tallies.rows[job.passed(from)..][..newly_passed];
        rows.extend(reached.iter_mut().enumerate().map(|(i, tallies)| (j, i, tallies)));
    }
    let outcomes = parallel::map(rows, |(j, i, tallies)| {
        let job = &round.group.jobs[j];
        let width = job.width();
        let values = |score: usize| {
            let batches = scored.iter().flat_map(|batch| batch[j][i * width + score].0);
            Vec::from_iter(batches.take(count))
        };
        record_row(job, job.passed(from) + i, round, tallies, values)
    });
    outcomes.into_iter().collect()
}

/// Records a job's row with this position, given the trajectories' values of each of its scores.
fn record_row(
    job: &Job,
    row: usize,
    round: &Round,
    tallies: &mut Tallies,
    values: impl Fn(usize) -> Vec<f64> + Sync,
) -> io::Result<()> {
    let each_series = tallies.0.iter_mut().zip(&job.series).enumerate();
    parallel::for_each(each_series, |(score, ((_, tally), tallied))| {
        // The row after the horizons' has no limits, and keeps no values.
        let limits = tallied.limits.get(row);
        let keep = limits.map_or(0, |_| tallied.kept.saturating_sub(round.first));
        tally.record(&values(score), limits.map_or(&[], Vec::as_slice), keep as usize);
    });
    let Some(&t) = job.horizons.get(row) else { return Ok(()) };
    let mut scores = job.series.len()..;
    for ((_, tally), tallied) in tallies.0.iter_mut().zip(&job.series) {
        if let Some(entries) = &tallied.entries {
            let columns = Vec::from_iter(scores.by_ref().take(entries.count).map(&values));
            tally.vector.get_or_insert_default().record(&columns);
        }
    }
    for tap in &job.taps {
        let columns = Vec::from_iter(scores.by_ref().take(tap.scores.count).map(&values));
        let rows = (0..columns[0].len()).flat_map(|n| columns.iter().map(move |column| column[n]));
        (round.sink)(tap.outlet, job.case, t, round.first, &Vec::from_iter(rows))?;
    }
    Ok(())
}

/// Scores a horizon, and after the last one the mean height of each curve, by the trapezoid rule.
pub(crate) fn score(
    job: &Job,
    stop: usize,
    iterates: &Snapshot,
    areas: &mut [Wide],
    scored: &mut Vec<Wide>,
) {
    let row = scored.len();
    job.score(iterates, scored);
    if job.has_area() {
        let t = |stop: usize| job.horizons.get(stop).copied().unwrap_or(job.last());
        let weight =
            (t(stop + 1) - t(stop.saturating_sub(1))) as f64 / (2 * (job.last() - t(0))) as f64;
        for (area, &score) in areas.iter_mut().zip(&scored[row..]) {
            *area = *area + Wide::splat(weight) * score;
        }
        if stop + 1 == job.horizons.len() {
            scored.extend(&*areas);
        }
    }
}

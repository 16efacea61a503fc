//! Plain simulation: every trajectory is scored at every horizon, and counts once.

use std::io;

use lanes::Wide;
use rayon::prelude::*;
use solver::Snapshot;

use crate::plan::Job;
use crate::population::Population;
use crate::procedure::{Procedure, Round};
use crate::state::JobTallies;

/// Simulates each trajectory to the last horizon.
pub struct Plain;

impl Procedure for Plain {}

/// Takes a wave through a round, and records the horizons that it passes.
pub(crate) fn advance(
    wave: &mut Population,
    round: &Round,
    tallies: &mut [JobTallies],
) -> io::Result<()> {
    let Round { group, first, .. } = *round;
    let from = wave.t;
    let count = (wave.end - first) as usize;
    let mut scored = wave.advance(group, round.steps, round.to, &score);
    for (j, job) in group.jobs.iter().enumerate() {
        if from < job.last() && job.last() <= round.to {
            job.procedure.score_beyond(j, wave, round, &mut scored);
        }
    }
    group.jobs.par_iter().zip(tallies).enumerate().try_for_each(|(j, (job, tallies))| {
        let passed = job.passed(from);
        let width = job.scores().count();
        let reached = &mut tallies.rows[passed..][..scored[0][j].len().div_ceil(width)];
        reached.par_iter_mut().enumerate().try_for_each(|(i, tallies)| {
            let values = |k: usize| {
                let batches = scored.iter().flat_map(|batch| batch[j][i * width + k].0);
                Vec::from_iter(batches.take(count))
            };
            let each_series = tallies.0.par_iter_mut().zip(&job.series).enumerate();
            each_series.for_each(|(k, ((_, tally), tallied))| {
                let limits = tallied.limits.get(passed + i);
                let keep = limits.map_or(0, |_| tallied.kept.saturating_sub(first));
                tally.record(&values(k), limits.map_or(&[], Vec::as_slice), keep as usize);
            });
            let Some(&t) = job.horizons.get(passed + i) else { return Ok(()) };
            let mut places = job.series.len()..;
            job.taps.iter().try_for_each(|tap| {
                let columns = Vec::from_iter(places.by_ref().take(tap.scores.len()).map(values));
                let rows = (0..count).flat_map(|n| columns.iter().map(move |column| column[n]));
                (round.sink)(tap.outlet, job.case, t, first, &Vec::from_iter(rows))
            })
        })
    })
}

/// Scores a horizon, and after the last one the mean height of each curve, by the trapezoid rule.
fn score(job: &Job, stop: usize, iterates: &Snapshot, areas: &mut [Wide], scored: &mut Vec<Wide>) {
    let row = scored.len();
    scored.extend(job.scores().map(|score| score(iterates)));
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

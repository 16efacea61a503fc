//! The plain estimator: every trajectory is scored at every horizon, and counts once.

use std::io;

use lanes::Wide;
use rayon::prelude::*;
use solver::{Snapshot, StepTable};

use crate::leap;
use crate::plan::{Group, Job};
use crate::population::Population;
use crate::state::JobTallies;

/// Takes a tap's outlet, the case, T, the index of a first trajectory, and the values from it on.
pub type Sink<'a> = dyn Fn(usize, usize, u64, u64, &[f64]) -> io::Result<()> + Sync + 'a;

/// Takes the trajectories from index `first` on to step `to`, and records the horizons passed.
pub(crate) fn advance(
    population: &mut Population,
    (group, steps): (&Group, &[StepTable]),
    (seed, first, to): (u64, u64, u64),
    tallies: &mut [JobTallies],
    sink: &Sink,
) -> io::Result<()> {
    let (from, count) = (population.t, (population.end - first) as usize);
    let mut scored = population.advance(group, steps, to, &score);
    for (j, job) in group.jobs.iter().enumerate() {
        if let Some(leaps) = job.leaps().filter(|leaps| from < leaps.from && leaps.from <= to) {
            leap::score((j, job, leaps), (seed, first), &population.batches, &mut scored);
        }
    }
    group.jobs.par_iter().zip(tallies).enumerate().try_for_each(|(j, (job, tallies))| {
        let (passed, width) = (job.passed(from), job.scores().count());
        let rows = &mut tallies.rows[passed..][..scored[0][j].len().div_ceil(width)];
        rows.par_iter_mut().enumerate().try_for_each(|(i, row)| {
            let values = |k: usize| {
                Vec::from_iter(
                    scored.iter().flat_map(|batch| batch[j][i * width + k].0).take(count),
                )
            };
            row.0.par_iter_mut().zip(&job.series).enumerate().for_each(|(k, (tally, series))| {
                let limits = series.limits.get(passed + i);
                let keep = limits.map_or(0, |_| series.kept.saturating_sub(first));
                tally.1.record(&values(k), limits.map_or(&[], Vec::as_slice), keep as usize);
            });
            let Some(&t) = job.horizons.get(passed + i) else { return Ok(()) };
            let mut places = job.series.len()..;
            job.taps.iter().try_for_each(|tap| {
                let columns = Vec::from_iter(places.by_ref().take(tap.scores.len()).map(values));
                let rows = (0..count).flat_map(|n| columns.iter().map(move |column| column[n]));
                sink(tap.outlet, job.case, t, first, &Vec::from_iter(rows))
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

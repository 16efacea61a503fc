//! Consecutive trajectories of a group, which all stand at the same step.

use std::io;
use std::ops::Range;

use lanes::{LANES, Wide};
use rayon::prelude::*;
use sampler::{Samples, Streams, Walk};
use serde::{Deserialize, Serialize};
use solver::{BLOCK, Iterates, Measure, STRIDE, StepSizes, Track};

use crate::plan::Group;
use crate::state::JobTallies;
use crate::{GapSink, Job};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Wave {
    /// The index past its last trajectory.
    pub(crate) end: u64,
    /// The steps taken, a whole number of blocks.
    pub(crate) t: u64,
    batches: Vec<Batch>,
}

/// Eight trajectories.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Batch {
    walk: Walk,
    /// For each job, its iterates and each measure's area so far.
    jobs: Vec<(Iterates, Vec<[f64; LANES]>)>,
}

/// What a batch scored in a round, for each job: a vector for each measure, row after row.
type Scored = Vec<Vec<Wide>>;

impl Wave {
    pub(crate) fn new(group: &Group, seed: u64, trajectories: Range<u64>) -> Self {
        let mut streams = Streams::new(seed, trajectories.start);
        let job =
            |job: &Job| (job.learner.first_iterates(), vec![[0.0; LANES]; job.measures().len()]);
        let batch = |_| Batch {
            walk: group.sampler.start(&mut streams),
            jobs: group.jobs.iter().map(job).collect(),
        };
        Self {
            end: trajectories.end,
            t: 0,
            batches: trajectories.step_by(LANES).map(batch).collect(),
        }
    }

    pub(crate) fn batches(&self) -> usize {
        self.batches.len()
    }

    /// Goes on to step `to`, and records the horizons passed. `first` is the first trajectory's index.
    pub(crate) fn advance(
        &mut self,
        (group, steps): (&Group, &[StepSizes]),
        (first, to): (u64, u64),
        tallies: &mut [JobTallies],
        gaps: Option<&GapSink>,
    ) -> io::Result<()> {
        let (from, count) = (std::mem::replace(&mut self.t, to), (self.end - first) as usize);
        let batches = self.batches.par_iter_mut().with_max_len(1);
        let scored: Vec<Scored> =
            batches.map(|batch| batch.advance(group, steps, from..to)).collect();

        group.jobs.par_iter().zip(tallies).enumerate().try_for_each(|(j, (job, tallies))| {
            let (passed, measures) = (job.passed(from), job.measures().len());
            let rows = &mut tallies.rows[passed..][..scored[0][j].len() / measures];
            rows.par_iter_mut().enumerate().try_for_each(|(i, row)| {
                let stop = job.stops.get(passed + i);
                row.0.par_iter_mut().enumerate().try_for_each(|(m, (measure, tally))| {
                    let values = scored.iter().flat_map(|scored| scored[j][i * measures + m].0);
                    let values: Vec<f64> = values.take(count).collect();
                    match stop
                        .and_then(|stop| stop.limits.iter().find(|limits| limits.0 == *measure))
                    {
                        Some((_, limits)) => {
                            tally.record(&values, limits, job.kept.saturating_sub(first) as usize)
                        }
                        None => tally.record(&values, &[], 0),
                    }
                    match (stop, gaps, measure) {
                        (Some(stop), Some(gaps), Measure::Gap) => {
                            gaps(job.case, stop.t, first, &values)
                        }
                        _ => Ok(()),
                    }
                })
            })
        })
    }
}

impl Batch {
    fn advance(&mut self, group: &Group, steps: &[StepSizes], span: Range<u64>) -> Scored {
        let (mut scored, mut samples) = (vec![Vec::new(); group.jobs.len()], [[0; LANES]; STRIDE]);
        for block in span.clone().step_by(BLOCK as usize) {
            let end = span.end.min(block + BLOCK);
            let jobs = group.jobs.iter().zip(steps).zip(&mut self.jobs).zip(&mut scored);
            let mut passes =
                Vec::from_iter(jobs.filter(|(((job, _), _), _)| job.last() > block).map(
                    |(((job, steps), (iterates, areas)), scored)| Pass {
                        job,
                        track: job.learner.track(steps, iterates),
                        areas,
                        scored,
                    },
                ));
            for done in (block..end).step_by(STRIDE) {
                let samples = &mut samples[..STRIDE.min((end - done) as usize)];
                group.sampler.draw(&mut self.walk, samples);
                passes.iter_mut().for_each(|pass| pass.learn(done, samples));
            }
            passes
                .into_iter()
                .filter(|pass| pass.job.last() > end)
                .for_each(|pass| pass.track.finish());
        }
        scored
    }
}

/// One job within one block.
struct Pass<'a> {
    job: &'a Job,
    track: Track<'a>,
    areas: &'a mut [[f64; LANES]],
    scored: &'a mut Vec<Wide>,
}

impl Pass<'_> {
    /// Learns from the samples after the first `done`, and scores at each stop among them.
    fn learn(&mut self, mut done: u64, mut samples: &[Samples]) {
        let job = self.job;
        for stop in job.passed(done)..job.passed(done + samples.len() as u64) {
            let (before, after) = samples.split_at((job.stops[stop].t - done) as usize);
            self.track.advance(done, before);
            self.score(stop);
            (done, samples) = (job.stops[stop].t, after);
        }
        if done < job.last() && !samples.is_empty() {
            self.track.advance(done, samples);
        }
    }

    fn score(&mut self, stop: usize) {
        let (job, row) = (self.job, self.scored.len());
        self.track.score(job.gammas[stop], self.scored);
        if job.has_area() {
            for (area, &score) in self.areas.iter_mut().zip(&self.scored[row..]) {
                *area = (Wide(*area) + Wide::splat(job.weight(stop)) * score).0;
            }
            if stop + 1 == job.stops.len() {
                self.scored.extend(self.areas.iter().copied().map(Wide));
            }
        }
    }
}

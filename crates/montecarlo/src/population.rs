//! Consecutive trajectories of a group, which all stand at the same step. An estimator is a user of
//! this: it advances them, scores them, and may put some in the place of others.

use std::ops::Range;

use lanes::{LANES, Wide};
use rayon::prelude::*;
use sampler::{Samples, Streams, Walk};
use solver::{BLOCK, Iterates, STRIDE, Snapshot, StepTable, Track};

use crate::plan::{Group, Job};

/// The trajectories.
#[derive(Clone, Debug)]
pub struct Population {
    /// The index past the last.
    pub end: u64,
    /// The steps taken. Stopping between two blocks changes no digit, and elsewhere only rounding.
    pub t: u64,
    /// Eight at a time.
    pub batches: Vec<Batch>,
}

/// Eight trajectories.
#[derive(Clone, Debug)]
pub struct Batch {
    /// Where their samples stand.
    pub walk: Walk,
    /// What they carry for each job.
    pub jobs: Vec<Carried>,
}

/// What eight trajectories carry for one job.
#[derive(Clone, Debug)]
pub struct Carried {
    /// The learner's part.
    pub iterates: Iterates,
    /// The estimator's: a vector for each series.
    pub notes: Vec<Wide>,
}

/// Given a job, the position of a horizon and the iterates there, updates the notes and adds scores.
pub trait Scorer: Fn(&Job, usize, &Snapshot, &mut [Wide], &mut Vec<Wide>) + Sync {}
impl<F: Fn(&Job, usize, &Snapshot, &mut [Wide], &mut Vec<Wide>) + Sync> Scorer for F {}

impl Population {
    /// The trajectories with these indices, before their first step.
    pub fn new(group: &Group, seed: u64, trajectories: Range<u64>) -> Self {
        let (mut streams, end) = (Streams::new(seed, trajectories.start), trajectories.end);
        let carried = |job: &Job| Carried {
            iterates: job.learner.first_iterates(job.horizons.len()),
            notes: vec![Wide::ZERO; job.series.len()],
        };
        let batch = |_| Batch {
            walk: group.sampler.start(&mut streams),
            jobs: group.jobs.iter().map(carried).collect(),
        };
        Self { end, t: 0, batches: trajectories.step_by(LANES).map(batch).collect() }
    }

    /// Goes on to step `to`, given each job's step sizes. Gives what was scored at the horizons on
    /// the way, for each batch and job.
    pub fn advance(
        &mut self,
        group: &Group,
        steps: &[StepTable],
        to: u64,
        scorer: &impl Scorer,
    ) -> Vec<Vec<Vec<Wide>>> {
        let from = std::mem::replace(&mut self.t, to);
        let batches = self.batches.par_iter_mut().with_max_len(1);
        batches.map(|batch| batch.advance(group, steps, from..to, scorer)).collect()
    }

    /// Gives member i the past of member `parents[i]`. Each keeps its own random bits.
    pub fn resample(&mut self, parents: &[usize]) {
        let old: Vec<Batch> = self.batches.par_iter().cloned().collect();
        self.batches.par_iter_mut().zip(parents.par_chunks(LANES)).for_each(|(batch, parents)| {
            for (lane, parent) in parents.iter().enumerate() {
                batch.copy(lane, &old[parent / LANES], parent % LANES);
            }
        });
    }
}

/// A span of steps, cut at each multiple of `length`.
fn pieces(span: Range<u64>, length: u64) -> impl Iterator<Item = Range<u64>> {
    let whole = span.start / length..if span.is_empty() { 0 } else { span.end.div_ceil(length) };
    whole.map(move |k| span.start.max(k * length)..span.end.min((k + 1) * length))
}

impl Batch {
    fn copy(&mut self, lane: usize, source: &Self, from: usize) {
        self.walk.last[lane] = source.walk.last[from];
        self.walk
            .memory
            .iter_mut()
            .zip(&source.walk.memory)
            .for_each(|(own, theirs)| own[lane] = theirs[from]);
        for (Carried { iterates: Iterates { z, sum }, notes }, job) in
            self.jobs.iter_mut().zip(&source.jobs)
        {
            for (own, theirs) in
                [(z, &job.iterates.z), (sum, &job.iterates.sum), (notes, &job.notes)]
            {
                own.iter_mut().zip(theirs).for_each(|(own, theirs)| own.0[lane] = theirs.0[from]);
            }
        }
    }

    fn advance(
        &mut self,
        group: &Group,
        steps: &[StepTable],
        span: Range<u64>,
        scorer: &impl Scorer,
    ) -> Vec<Vec<Wide>> {
        let (mut scored, mut samples) = (vec![Vec::new(); group.jobs.len()], [[0; LANES]; STRIDE]);
        for block in pieces(span, BLOCK) {
            let jobs = group.jobs.iter().zip(steps).zip(&mut self.jobs).zip(&mut scored);
            let mut passes = Vec::new();
            for (((job, steps), Carried { iterates, notes }), scored) in jobs {
                if job.last() > block.start {
                    passes.push(Pass {
                        job,
                        track: job.learner.track(steps, iterates, block.start),
                        notes,
                        scored,
                    });
                }
            }
            for stride in pieces(block.clone(), STRIDE as u64) {
                let samples = &mut samples[..(stride.end - stride.start) as usize];
                group.sampler.draw(&mut self.walk, samples);
                passes.iter_mut().for_each(|pass| pass.learn(stride.start, samples, scorer));
            }
            passes.retain(|pass| pass.job.horizons.last() > Some(&block.end.min(pass.job.last())));
            passes.into_iter().for_each(|pass| pass.track.finish());
        }
        scored
    }
}

/// One job within one block.
struct Pass<'a> {
    job: &'a Job,
    track: Track<'a>,
    notes: &'a mut [Wide],
    scored: &'a mut Vec<Wide>,
}

impl Pass<'_> {
    /// Learns from the samples after the first `done`, and scores at each horizon among them.
    fn learn(&mut self, mut done: u64, mut samples: &[Samples], scorer: &impl Scorer) {
        let job = self.job;
        for stop in job.passed(done)..job.passed(done + samples.len() as u64) {
            let (before, after) = samples.split_at((job.horizons[stop] - done) as usize);
            self.track.advance(before);
            (done, samples) = (job.horizons[stop], after);
            scorer(job, stop, &self.track.look(stop), self.notes, self.scored);
        }
        if done < job.last() && !samples.is_empty() {
            self.track.advance(samples);
        }
    }
}

//! Consecutive trajectories of a group, which all stand at the same step. An estimator is a user of
//! this: it advances them, scores them, and may put some in the place of others.

use std::ops::Range;

use lanes::{LANES, Wide};
use sampler::{Streams, Walk};
use solver::{BLOCK, Drawn, Iterates, STRIDE, Snapshot, StepTable, Track};

use crate::job::{Group, Job};

/// The trajectories of a pilot. They are the first by index, so that every shard has the same.
pub const PILOT: u64 = 256;
/// Where a step takes several samples, about so many are drawn at once.
const SAMPLES_AT_ONCE: usize = 512;

/// Trajectories with consecutive indices, which have all taken the same number of steps.
#[derive(Clone, Debug)]
pub struct Population {
    /// The index past the last.
    pub end: u64,
    /// The steps taken. Stopping between two blocks changes no digit, and elsewhere only rounding.
    pub t: u64,
    /// Eight at a time.
    pub batches: Vec<Batch>,
}

/// Eight trajectories, one to each lane of a vector.
#[derive(Clone, Debug)]
pub struct Batch {
    /// The index of the first of them.
    pub first: u64,
    /// Where their samples stand.
    pub walk: Walk,
    /// What they carry for each job.
    pub jobs: Vec<Carried>,
}

/// What eight trajectories carry for one job.
#[derive(Clone, Debug)]
pub struct Carried {
    /// The iterates, and whatever else the rule remembers.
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
        let mut streams = Streams::new(seed, trajectories.start);
        let end = trajectories.end;
        let carried = |job: &Job| Carried {
            iterates: job.learner.first_iterates(job.horizons.len()),
            notes: vec![Wide::ZERO; job.series.len()],
        };
        let batch = |first| Batch {
            first,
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
        scorer: &dyn Scorer,
    ) -> Vec<Vec<Vec<Wide>>> {
        let from = std::mem::replace(&mut self.t, to);
        // With few trajectories, it is better that every thread has some.
        let is_plenty = self.batches.len() >= group.crew() * parallel::current_num_threads();
        let crews = self.batches.chunks_mut(if is_plenty { group.crew() } else { 1 });
        let scored =
            parallel::map(crews, |crew| Batch::advance(crew, group, steps, from..to, scorer));
        scored.into_iter().flatten().collect()
    }
}

/// A span of steps, cut at each multiple of `length`.
fn pieces(span: Range<u64>, length: u64) -> impl Iterator<Item = Range<u64>> {
    let whole = span.start / length..if span.is_empty() { 0 } else { span.end.div_ceil(length) };
    whole.map(move |k| span.start.max(k * length)..span.end.min((k + 1) * length))
}

/// Gives member i the numbers of member `parents[i]`, in one `part` of the batches. Each entry of that
/// part has a number for each of its `lanes`.
fn inherit<Entry: Copy, Number: Copy>(
    batches: &mut [Batch],
    parents: &[usize],
    part: impl Fn(&mut Batch) -> &mut [Entry],
    lanes: impl Fn(&mut Entry) -> &mut [Number; LANES],
) {
    let length = part(&mut batches[0]).len();
    let mut old = Vec::with_capacity(length * batches.len());
    for batch in batches.iter_mut() {
        old.extend(part(batch).iter_mut().map(|entry| *lanes(entry)));
    }
    for (batch, parents) in batches.iter_mut().zip(parents.chunks(LANES)) {
        for (k, entry) in part(batch).iter_mut().enumerate() {
            for (number, parent) in lanes(entry).iter_mut().zip(parents) {
                *number = old[parent / LANES * length + k][parent % LANES];
            }
        }
    }
}

impl Batch {
    /// Gives member i of some batches the past of member `parents[i]`. Each keeps its own random bits.
    pub fn resample(batches: &mut [Self], parents: &[usize]) {
        inherit(
            batches,
            parents,
            |batch| std::slice::from_mut(&mut batch.walk.last),
            |lanes| lanes,
        );
        inherit(batches, parents, |batch| &mut batch.walk.memory, |lanes| lanes);
        for j in 0..batches[0].jobs.len() {
            inherit(batches, parents, |batch| &mut batch.jobs[j].iterates.z, |wide| &mut wide.0);
            inherit(batches, parents, |batch| &mut batch.jobs[j].iterates.sum, |wide| &mut wide.0);
            inherit(batches, parents, |batch| &mut batch.jobs[j].notes, |wide| &mut wide.0);
        }
    }

    /// Takes a crew of batches through a span of steps. Gives what was scored at the horizons on the way, for
    /// each batch and job.
    pub(crate) fn advance(
        crew: &mut [Self],
        group: &Group,
        steps: &[StepTable],
        span: Range<u64>,
        scorer: &dyn Scorer,
    ) -> Vec<Vec<Vec<Wide>>> {
        let mut scored = vec![vec![Vec::new(); group.jobs.len()]; crew.len()];
        // Splitting may stop after every step, and clearing a whole stride would then cost the most.
        let width = group.sampler.width();
        let at_once = 1 << (SAMPLES_AT_ONCE / width).clamp(1, STRIDE).ilog2();
        let longest = (span.end - span.start).min(at_once) as usize;
        let mut samples = vec![vec![[0; LANES]; longest * width]; crew.len()];
        for block in pieces(span, BLOCK) {
            let mut walks = Vec::new();
            let mut members = Vec::from_iter(group.jobs.iter().map(|_| Vec::new()));
            for (Self { first, walk, jobs }, scored) in crew.iter_mut().zip(&mut scored) {
                walks.push(walk);
                for ((carried, scored), members) in jobs.iter_mut().zip(scored).zip(&mut members) {
                    members.push(Member { first: *first, carried, scored });
                }
            }
            let jobs = group.jobs.iter().zip(steps).zip(&mut members);
            let running = jobs.filter(|((job, _), _)| job.last() > block.start);
            let passes = running
                .flat_map(|((job, steps), members)| Pass::of(job, steps, members, block.start));
            let mut passes = Vec::from_iter(passes);
            for stride in pieces(block.clone(), at_once) {
                let length = (stride.end - stride.start) as usize * width;
                for (walk, samples) in walks.iter_mut().zip(&mut samples) {
                    group.sampler.draw(walk, &mut samples[..length]);
                }
                let drawn = Vec::from_iter(samples.iter().map(|samples| &samples[..length]));
                for pass in &mut passes {
                    pass.learn(
                        stride.start,
                        Drawn::new(&drawn[pass.batches.clone()]).in_steps_of(width),
                        scorer,
                    );
                }
            }
            passes.retain(|pass| pass.job.horizons.last() > Some(&block.end.min(pass.job.last())));
            passes.into_iter().for_each(|pass| pass.track.finish());
        }
        scored
    }
}

/// One batch's part in one job.
struct Member<'a> {
    first: u64,
    carried: &'a mut Carried,
    scored: &'a mut Vec<Wide>,
}

/// One job within one block, on as many batches as its kernel takes at once.
struct Pass<'a> {
    job: &'a Job,
    track: Track<'a>,
    /// The positions of those batches in their crew.
    batches: Range<usize>,
    /// Each one's notes, and its scores so far.
    records: Vec<(&'a mut [Wide], &'a mut Vec<Wide>)>,
}

impl<'a> Pass<'a> {
    /// The passes that take a job's members on from step `done`.
    fn of(job: &'a Job, steps: &'a StepTable, members: &'a mut [Member], done: u64) -> Vec<Self> {
        let at_once = job.learner.method.crew();
        let pass = |(k, some): (usize, &'a mut [Member])| {
            let batches = k * at_once..k * at_once + some.len();
            let mut iterates = Vec::new();
            let mut records = Vec::new();
            for Member { first, carried, scored } in some {
                iterates.push((*first, &mut carried.iterates));
                records.push((&mut carried.notes[..], &mut **scored));
            }
            Self { job, track: job.learner.track(steps, iterates, done), batches, records }
        };
        members.chunks_mut(at_once).enumerate().map(pass).collect()
    }

    /// Learns from the samples after the first `done`, and scores at each horizon among them.
    fn learn(&mut self, mut done: u64, mut drawn: Drawn, scorer: &dyn Scorer) {
        let job = self.job;
        for stop in job.passed(done)..job.passed(done + drawn.count() as u64) {
            let (before, after) = drawn.split_at((job.horizons[stop] - done) as usize);
            self.track.advance(before);
            done = job.horizons[stop];
            drawn = after;
            for (batch, (notes, scored)) in self.records.iter_mut().enumerate() {
                scorer(job, stop, &self.track.look(batch, stop), notes, scored);
            }
        }
        if done < job.last() && drawn.count() > 0 {
            self.track.advance(drawn);
        }
    }
}

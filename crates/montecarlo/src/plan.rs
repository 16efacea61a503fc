//! What to run.

use std::sync::Arc;

use lanes::Wide;
use rayon::prelude::*;
use report::Series;
use sampler::Sampler;
use solver::{Learner, Snapshot, StepTable};

use crate::population::Population;
use crate::procedure::Procedure;

/// The most jobs that share one stream of samples. More would gain little, and leave fewer tasks.
const SHARERS: usize = 8;

/// One number from each of eight trajectories.
pub type Score = Arc<dyn Fn(&Snapshot) -> Wide + Send + Sync>;

/// A series of scores, one at each horizon, that are tallied. Each is at least 0, or not finite.
pub struct Tallied {
    /// Which series it is.
    pub series: Series,
    /// How it is scored.
    pub score: Score,
    /// At each horizon, the limits to count the values above.
    pub limits: Vec<Vec<f64>>,
    /// How many trajectories' values are kept one by one.
    pub kept: u64,
}

/// Numbers of each trajectory that are not tallied, but handed on one by one.
pub struct Tap {
    /// Where they go.
    pub outlet: usize,
    /// How each is scored.
    pub scores: Vec<Score>,
}

/// One learner's pass along every trajectory.
pub struct Job {
    /// The case that it gives some or all of the horizons of.
    pub case: usize,
    /// What runs.
    pub learner: Learner,
    /// Where it is scored, ascending.
    pub horizons: Vec<u64>,
    /// How its trajectories become tallies.
    pub procedure: Box<dyn Procedure>,
    /// What is tallied there.
    pub series: Vec<Tallied>,
    /// What is handed to the sink there, trajectory by trajectory.
    pub taps: Vec<Tap>,
}

impl Job {
    /// The last step that is simulated.
    pub(crate) fn last(&self) -> u64 {
        self.procedure.simulates_to().unwrap_or(self.horizons[self.horizons.len() - 1])
    }

    /// All that is scored at a horizon.
    pub(crate) fn scores(&self) -> impl Iterator<Item = &Score> {
        let tapped = self.taps.iter().flat_map(|tap| &tap.scores);
        self.series.iter().map(|series| &series.score).chain(tapped)
    }

    /// How many horizons the simulation has passed by step t.
    pub(crate) fn passed(&self, t: u64) -> usize {
        self.horizons.partition_point(|&horizon| horizon <= t.min(self.last()))
    }

    /// Whether there is a curve to find the area under. The area is a row after the horizons'.
    pub(crate) fn has_area(&self) -> bool {
        self.horizons.len() > 1 && self.procedure.simulates_to().is_none()
    }
}

/// Jobs that learn from the same samples, which are drawn once for all.
pub struct Group {
    /// What draws them.
    pub sampler: Arc<Sampler>,
    /// What learns from them.
    pub jobs: Vec<Job>,
}

impl Group {
    pub(crate) fn last(&self) -> u64 {
        self.jobs.iter().map(Job::last).max().unwrap_or(0)
    }

    /// The batches that must run together.
    pub(crate) fn unit(&self) -> usize {
        self.jobs[0].procedure.batches_together()
    }

    /// Each job's step sizes.
    pub(crate) fn step_tables(&self) -> Vec<StepTable> {
        self.jobs
            .par_iter()
            .map(|job| StepTable::new(job.learner.stepping, &job.horizons))
            .collect()
    }

    /// The updates that one trajectory needs after its first t steps.
    pub(crate) fn steps_after(&self, t: u64) -> f64 {
        self.jobs.iter().map(|job| job.last().saturating_sub(t) as f64).sum()
    }

    /// The memory of eight trajectories, with all their scores.
    pub(crate) fn batch_bytes(&self) -> usize {
        let scores = |job: &Job| (job.horizons.len() + 2) * job.scores().count();
        let vectors =
            |job: &Job| job.learner.lengths(job.horizons.len()).iter().sum::<usize>() + scores(job);
        self.sampler.walk_bytes() + self.jobs.iter().map(vectors).sum::<usize>() * size_of::<Wide>()
    }
}

/// Every job of a run.
pub struct Plan {
    pub(crate) seed: u64,
    pub(crate) groups: Vec<Group>,
}

impl Plan {
    /// The trajectories of a pilot. They are the first by index, so that every shard has the same.
    pub const PILOT: u64 = 256;

    /// Groups the jobs that have the same sampler. Saved state depends on this grouping.
    pub fn new(seed: u64, jobs: impl IntoIterator<Item = (Arc<Sampler>, Job)>) -> Self {
        let mut groups: Vec<Group> = Vec::new();
        for (sampler, job) in jobs {
            match groups.iter_mut().rfind(|group| Arc::ptr_eq(&group.sampler, &sampler)) {
                Some(group) if group.jobs.len() < SHARERS && group.unit() == 1 => {
                    group.jobs.push(job)
                }
                _ => groups.push(Group { sampler, jobs: vec![job] }),
            }
        }
        Self { seed, groups }
    }

    /// Runs the pilots of the jobs that go on past their simulation. If one of those cannot, gives its
    /// case and the reason.
    pub fn prepare(&mut self) -> Result<(), (usize, String)> {
        let seed = self.seed;
        let goes_on = |job: &Job| job.procedure.simulates_to().is_some();
        let groups = self.groups.par_iter_mut().filter(|group| group.jobs.iter().any(goes_on));
        let outcomes = groups.flat_map(|group| {
            let mut pilot = Population::new(group, seed, 0..Self::PILOT);
            let no_scores = |_: &Job, _, _: &Snapshot, _: &mut [Wide], _: &mut Vec<Wide>| ();
            pilot.advance(group, &group.step_tables(), group.last(), &no_scores);
            group.jobs.par_iter_mut().enumerate().map(move |(j, job)| {
                let outcome =
                    job.procedure.prepare(&pilot, j, &job.learner.stepping, &job.horizons);
                outcome.map_err(|why| (job.case, why))
            })
        });
        // In order, so that the same fault is named on any number of threads.
        outcomes.collect::<Vec<_>>().into_iter().collect()
    }

    /// The updates along one trajectory, over all jobs.
    pub fn steps_each(&self) -> f64 {
        self.groups.iter().map(|group| group.steps_after(0)).sum()
    }
}

//! The parts of the work: which learner runs on which samples, and what is scored of it.

use std::sync::Arc;

use lanes::Wide;
use report::Series;
use sampler::Sampler;
use solver::{Learner, Snapshot, StepTable};

/// A function that gives one number for each of eight trajectories, from their iterates.
pub type Score = Arc<dyn Fn(&Snapshot) -> Wide + Send + Sync>;

/// Several numbers for each of eight trajectories, which are worked out together.
#[derive(Clone)]
pub struct Scores {
    /// How many there are.
    pub count: usize,
    /// What adds them to a list.
    pub add: Arc<AddScores>,
}

type AddScores = dyn Fn(&Snapshot, &mut Vec<Wide>) + Send + Sync;

/// A series of scores, one at each horizon, that are tallied.
pub struct Tallied {
    /// Which series it is.
    pub series: Series,
    /// How it is scored.
    pub score: Score,
    /// If that score is the length of a vector whose mean is wanted, the entries of the vector.
    pub entries: Option<Scores>,
    /// At each horizon, the limits to count the values above.
    pub limits: Vec<Vec<f64>>,
    /// How many trajectories' values are kept one by one.
    pub kept: u64,
}

/// Numbers of each trajectory that are not tallied, but handed on one by one.
pub struct Tap {
    /// Which of the sink's files the numbers go to.
    pub outlet: usize,
    /// How they are scored.
    pub scores: Scores,
}

/// One learner's pass along every trajectory.
pub struct Job {
    /// The case that it gives some or all of the horizons of.
    pub case: usize,
    /// The algorithm, with its steps and its start.
    pub learner: Learner,
    /// Where it is scored, ascending.
    pub horizons: Vec<u64>,
    /// The step at which its simulation ends, if later horizons are reached in another way. That step is
    /// one more of its horizons, even if it is among them already, and its tallies come last.
    pub simulates_to: Option<u64>,
    /// What is tallied there.
    pub series: Vec<Tallied>,
    /// What is handed to the sink there, trajectory by trajectory.
    pub taps: Vec<Tap>,
}

impl Job {
    /// The last step that is simulated.
    pub(crate) fn last(&self) -> u64 {
        self.simulates_to.unwrap_or(self.horizons[self.horizons.len() - 1])
    }

    /// Adds all that is scored at a horizon: each series, then the entries of vectors, and then the taps.
    pub(crate) fn score(&self, z: &Snapshot, scored: &mut Vec<Wide>) {
        scored.extend(self.series.iter().map(|series| (series.score)(z)));
        self.lists().for_each(|scores| (scores.add)(z, scored));
    }

    /// How many scores that is.
    pub(crate) fn width(&self) -> usize {
        self.series.len() + self.lists().map(|scores| scores.count).sum::<usize>()
    }

    fn lists(&self) -> impl Iterator<Item = &Scores> {
        let entries = self.series.iter().flat_map(|series| &series.entries);
        entries.chain(self.taps.iter().map(|tap| &tap.scores))
    }

    /// How many horizons the simulation has passed by step t.
    pub(crate) fn passed(&self, t: u64) -> usize {
        self.horizons.partition_point(|&horizon| horizon <= t.min(self.last()))
    }

    /// Whether there is a curve to find the area under. The area is a row after the horizons'.
    pub(crate) fn has_area(&self) -> bool {
        self.horizons.len() > 1 && self.simulates_to.is_none()
    }
}

/// Jobs that learn from the same samples, which are drawn once for all.
pub struct Group {
    /// What draws the samples.
    pub sampler: Arc<Sampler>,
    /// What learns from them.
    pub jobs: Vec<Job>,
    /// The batches of trajectories that depend on each other, and so must run together.
    pub batches_together: usize,
}

impl Group {
    pub(crate) fn last(&self) -> u64 {
        self.jobs.iter().map(Job::last).max().unwrap_or(0)
    }

    /// The most batches that the kernel of any job takes at once.
    pub(crate) fn crew(&self) -> usize {
        self.jobs.iter().map(|job| job.learner.method.crew()).max().unwrap_or(1)
    }

    /// Each job's step sizes.
    pub(crate) fn step_tables(&self) -> Vec<StepTable> {
        parallel::map(&self.jobs, |job| StepTable::new(&job.learner.stepping, &job.horizons))
    }

    /// The updates that one trajectory needs after its first t steps.
    pub(crate) fn steps_after(&self, t: u64) -> f64 {
        let steps: f64 = self.jobs.iter().map(|job| job.last().saturating_sub(t) as f64).sum();
        steps * self.sampler.width() as f64
    }

    /// The memory of eight trajectories, with all their scores.
    pub(crate) fn batch_bytes(&self) -> usize {
        let scores = |job: &Job| (job.horizons.len() + 2) * job.width();
        let vectors =
            |job: &Job| job.learner.lengths(job.horizons.len()).iter().sum::<usize>() + scores(job);
        self.sampler.walk_bytes() + self.jobs.iter().map(vectors).sum::<usize>() * size_of::<Wide>()
    }
}

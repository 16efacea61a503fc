//! What to run.

use std::sync::Arc;

use lanes::{LANES, Wide};
use sampler::Sampler;
use solver::{Learner, Snapshot};

use crate::forecast::Forecasts;
use crate::legs::Leaps;

/// The most jobs that share one stream of samples. More would gain little, and leave fewer tasks.
const SHARERS: usize = 8;

/// One number from each of eight trajectories.
pub type Score = Arc<dyn Fn(&Snapshot) -> Wide + Send + Sync>;

/// A series of scores, one at each horizon, that are tallied. Each is at least 0, or not finite.
pub struct Tallied {
    /// What its tallies are filed under.
    pub name: String,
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

/// How a job's trajectories become tallies.
pub enum Estimator {
    /// Each is simulated to the end, and counts once.
    Plain,
    /// In islands, with masses. The job has one horizon and one series, and shares no samples.
    Split(Forecasts),
    /// Each is simulated so far, and leaps from there. That step is one more of the job's horizons,
    /// even if it is among them already, and its row comes last. The steps are not tuned.
    Leap(Leaps),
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
    pub estimator: Estimator,
    /// What is tallied there.
    pub series: Vec<Tallied>,
    /// What is handed to the sink there, trajectory by trajectory.
    pub taps: Vec<Tap>,
}

impl Job {
    /// The last step that is simulated.
    pub(crate) fn last(&self) -> u64 {
        self.leaps().map_or(self.horizons[self.horizons.len() - 1], |leaps| leaps.from)
    }

    pub(crate) fn leaps(&self) -> Option<&Leaps> {
        if let Estimator::Leap(leaps) = &self.estimator { Some(leaps) } else { None }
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
        self.horizons.len() > 1 && self.leaps().is_none()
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
        if let Estimator::Split(forecasts) = &self.jobs[0].estimator {
            forecasts.island / LANES
        } else {
            1
        }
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

    /// The updates along one trajectory, over all jobs.
    pub fn steps_each(&self) -> f64 {
        self.groups.iter().map(|group| group.steps_after(0)).sum()
    }
}

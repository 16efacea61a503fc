//! What to run.

use std::sync::Arc;

use lanes::Wide;
use sampler::Sampler;
use solver::{Learner, Measure};

/// The most jobs that share one stream of samples. More would gain little, and leave fewer tasks.
const SHARERS: usize = 8;
/// The most trajectories whose values are kept one by one, and the most such values for a case.
const KEPT_TRAJECTORIES: u64 = 4096;
const KEPT_VALUES: u64 = 1 << 17;

/// A horizon.
#[derive(Clone, Debug)]
pub struct Stop {
    /// T.
    pub t: u64,
    /// The measures that are set beside bounds, each with the limits to count exceedances of.
    pub limits: Vec<(Measure, Vec<f64>)>,
}

/// One learner's pass along every trajectory.
pub struct Job {
    pub(crate) case: usize,
    pub(crate) learner: Learner,
    pub(crate) stops: Vec<Stop>,
    /// Γ at each stop.
    pub(crate) gammas: Vec<f64>,
    /// How many trajectories' values are kept for slopes.
    pub(crate) kept: u64,
}

impl Job {
    /// The job that gives some of a case's `horizons` horizons, at ascending `stops`.
    pub fn new(case: usize, horizons: usize, learner: Learner, stops: Vec<Stop>) -> Self {
        let gammas = stops.iter().map(|stop| learner.schedule.sums(stop.t).gamma).collect();
        Self {
            case,
            learner,
            stops,
            gammas,
            kept: KEPT_TRAJECTORIES.min(KEPT_VALUES / horizons as u64),
        }
    }

    pub(crate) fn last(&self) -> u64 {
        self.stops[self.stops.len() - 1].t
    }

    pub(crate) fn measures(&self) -> &[Measure] {
        self.learner.scores.measures()
    }

    /// How many stops are at or before t.
    pub(crate) fn passed(&self, t: u64) -> usize {
        self.stops.partition_point(|stop| stop.t <= t)
    }

    /// Whether there is a curve to find the area under. The area is one more row after the stops.
    pub(crate) fn has_area(&self) -> bool {
        self.stops.len() > 1
    }

    /// A stop's weight in the mean height of the curve, by the trapezoid rule.
    pub(crate) fn weight(&self, stop: usize) -> f64 {
        let t = |stop: usize| self.stops.get(stop).map_or(self.last(), |stop| stop.t);
        (t(stop + 1) - t(stop.saturating_sub(1))) as f64 / (2 * (self.last() - t(0))) as f64
    }
}

/// Jobs that learn from the same samples, which are drawn once for all.
pub(crate) struct Group {
    pub(crate) sampler: Arc<Sampler>,
    pub(crate) jobs: Vec<Job>,
}

impl Group {
    pub(crate) fn last(&self) -> u64 {
        self.jobs.iter().map(Job::last).max().unwrap_or(0)
    }

    /// The updates that one trajectory needs after its first t steps.
    pub(crate) fn steps_after(&self, t: u64) -> f64 {
        self.jobs.iter().map(|job| job.last().saturating_sub(t) as f64).sum()
    }

    /// The memory of eight trajectories, with all their scores.
    pub(crate) fn batch_bytes(&self) -> usize {
        let vectors =
            |job: &Job| 2 * job.learner.start.len() + (job.stops.len() + 2) * job.measures().len();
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
                Some(group) if group.jobs.len() < SHARERS => group.jobs.push(job),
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

//! All that a run has done, as plain data. Its layout is a saved format.

use serde::{Deserialize, Serialize};
use solver::Measure;

use crate::wave::Wave;
use crate::{Job, Plan, Tally};

/// The tallies of a run's trajectories from one index on, and those that are under way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    first: u64,
    pub(crate) groups: Vec<Progress>,
}

/// How far one group has come.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// The trajectories before this index are finished.
    pub(crate) done: u64,
    /// Those from `done` on that have begun.
    pub(crate) wave: Option<Wave>,
    pub(crate) jobs: Vec<JobTallies>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JobTallies {
    case: usize,
    /// One for each stop, and then one for the area if there is one.
    pub(crate) rows: Vec<Row>,
}

/// A tally for each measure.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row(pub(crate) Vec<(Measure, Tally)>);

/// The tallies of one case.
#[derive(Default)]
pub struct CaseTallies<'a> {
    /// At each horizon.
    pub horizons: Vec<&'a Row>,
    /// Of the areas under the curves, if the horizons lie along one pass.
    pub area: Option<&'a Row>,
}

impl Row {
    /// The tally of a measure, if it was taken.
    pub fn get(&self, measure: Measure) -> Option<&Tally> {
        self.0.iter().find(|entry| entry.0 == measure).map(|entry| &entry.1)
    }

    /// The number of trajectories.
    pub fn count(&self) -> u64 {
        self.0[0].1.histogram.count()
    }
}

impl State {
    /// Nothing done yet, of the trajectories from `first` on.
    pub fn new(plan: &Plan, first: u64) -> Self {
        let tallies = |job: &Job| {
            let row =
                Row(job.measures().iter().map(|&measure| (measure, Tally::default())).collect());
            JobTallies {
                case: job.case,
                rows: vec![row; job.stops.len() + usize::from(job.has_area())],
            }
        };
        let groups = plan.groups.iter().map(|group| Progress {
            done: first,
            wave: None,
            jobs: group.jobs.iter().map(tallies).collect(),
        });
        Self { first, groups: groups.collect() }
    }

    /// From the first trajectory to just past the last that has begun.
    pub fn begun(&self) -> std::ops::Range<u64> {
        let end = |group: &Progress| group.wave.as_ref().map_or(group.done, |wave| wave.end);
        self.first..self.groups.iter().map(end).max().unwrap_or(self.first)
    }

    /// Whether every trajectory before `end` is finished.
    pub fn is_finished(&self, end: u64) -> bool {
        self.groups.iter().all(|group| group.done >= end)
    }

    /// The updates made so far.
    pub fn steps(&self, plan: &Plan) -> f64 {
        let groups = plan.groups.iter().zip(&self.groups).map(|(group, progress)| {
            let under_way = progress.wave.as_ref().map_or(0.0, |wave| {
                (wave.end - progress.done) as f64
                    * (group.steps_after(0) - group.steps_after(wave.t))
            });
            (progress.done - self.first) as f64 * group.steps_after(0) + under_way
        });
        groups.sum()
    }

    /// Adds the finished state of the same plan that begins where this finished one ends.
    pub fn merge(&mut self, next: &Self) {
        for (group, next) in self.groups.iter_mut().zip(&next.groups) {
            group.done = next.done;
            let rows = group.jobs.iter_mut().flat_map(|job| &mut job.rows);
            for (row, next) in rows.zip(next.jobs.iter().flat_map(|job| &job.rows)) {
                row.0.iter_mut().zip(&next.0).for_each(|(tally, next)| tally.1.merge(&next.1));
            }
        }
    }

    /// The tallies of each case.
    pub fn cases(&self) -> Vec<CaseTallies<'_>> {
        let mut cases = Vec::new();
        for job in self.groups.iter().flat_map(|group| &group.jobs) {
            cases.resize_with(cases.len().max(job.case + 1), CaseTallies::default);
            let (horizons, area) = job.rows.split_at((job.rows.len() - 1).max(1));
            cases[job.case].horizons.extend(horizons);
            cases[job.case].area = area.first();
        }
        cases
    }
}

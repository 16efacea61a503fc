//! All the work of a run.

use std::sync::Arc;

use lanes::Wide;
use sampler::Sampler;
use solver::Snapshot;

use crate::job::{Group, Job};
use crate::population::{PILOT, Population};
use crate::procedure::Procedure;
use crate::state::{GroupState, JobTallies, State, Tallies};
use crate::tally::Tally;

/// The most jobs that share one stream of samples. More would gain little, and leave fewer tasks.
const SHARERS: usize = 8;

/// A job, and the way in which its trajectories become tallies.
pub type Task = (Job, Box<dyn Procedure>);

/// Every job of a run.
pub struct Plan {
    pub(crate) seed: u64,
    pub(crate) groups: Vec<Group>,
    /// For each group, the procedure of each of its jobs.
    pub(crate) procedures: Vec<Vec<Box<dyn Procedure>>>,
}

impl Plan {
    /// Groups the jobs that have the same sampler. Saved state depends on this grouping.
    pub fn new(seed: u64, tasks: impl IntoIterator<Item = (Arc<Sampler>, Task)>) -> Self {
        let mut plan = Self { seed, groups: Vec::new(), procedures: Vec::new() };
        for (sampler, (job, procedure)) in tasks {
            let latest =
                plan.groups.iter().rposition(|group| Arc::ptr_eq(&group.sampler, &sampler));
            let has_room =
                |group: &Group| group.jobs.len() < SHARERS && group.batches_together == 1;
            if let Some(position) = latest.filter(|&position| has_room(&plan.groups[position])) {
                plan.groups[position].jobs.push(job);
                plan.procedures[position].push(procedure);
            } else {
                let batches_together = procedure.batches_together();
                plan.groups.push(Group { sampler, jobs: vec![job], batches_together });
                plan.procedures.push(vec![procedure]);
            }
        }
        plan
    }

    /// Runs the pilots of the jobs that go on past their simulation. If one of those cannot, gives its
    /// case and the reason.
    pub fn prepare(&mut self) -> Result<(), (usize, String)> {
        let seed = self.seed;
        let goes_on = |group: &Group| group.jobs.iter().any(|job| job.simulates_to.is_some());
        let groups = self.groups.iter().zip(&mut self.procedures);
        let outcomes =
            parallel::map(groups.filter(|(group, _)| goes_on(group)), |(group, procedures)| {
                let mut pilot = Population::new(group, seed, 0..PILOT);
                let no_scores = |_: &Job, _, _: &Snapshot, _: &mut [Wide], _: &mut Vec<Wide>| ();
                pilot.advance(group, &group.step_tables(), group.last(), &no_scores);
                parallel::map(procedures.iter_mut().enumerate(), |(position, procedure)| {
                    let job = &group.jobs[position];
                    procedure.prepare(&pilot, position, job).map_err(|why| (job.case, why))
                })
            });
        // In order, so that the same fault is named on any number of threads.
        outcomes.into_iter().flatten().collect()
    }

    /// The state in which nothing is done yet, of the trajectories from `first` on.
    pub fn start(&self, first: u64) -> State {
        let tallies = |job: &Job| {
            let empty = job.series.iter().map(|tallied| (tallied.series.clone(), Tally::default()));
            let rows = job.horizons.len() + usize::from(job.has_area());
            JobTallies { case: job.case, rows: vec![Tallies(empty.collect()); rows] }
        };
        let groups = self.groups.iter().map(|group| GroupState {
            done: first,
            wave: None,
            jobs: group.jobs.iter().map(tallies).collect(),
        });
        State { first, groups: groups.collect() }
    }

    /// The jobs of each group, in the order that a state has them in.
    pub fn jobs(&self) -> impl Iterator<Item = &[Job]> {
        self.groups.iter().map(|group| &group.jobs[..])
    }

    /// The updates along one trajectory, over all jobs.
    pub fn steps_each(&self) -> f64 {
        self.groups.iter().map(|group| group.steps_after(0)).sum()
    }

    /// The updates that have been made to reach a state.
    pub fn steps_done(&self, state: &State) -> f64 {
        let of_group = |(group, progress): (&Group, &GroupState)| {
            let each = group.steps_after(0);
            let under_way = progress.wave.as_ref().map_or(0.0, |wave| {
                (wave.end - progress.done) as f64 * (each - group.steps_after(wave.t))
            });
            (progress.done - state.first) as f64 * each + under_way
        };
        self.groups.iter().zip(&state.groups).map(of_group).sum()
    }
}

//! Rounds of work. Between two, nothing runs, so the state can be saved or reported.
//!
//! The clock decides how much a round takes on, and so where a run may stop. It never decides a digit.

use std::io;
use std::time::Instant;

use lanes::LANES;
use solver::{BLOCK, StepTable};

use crate::job::Group;
use crate::plan::Plan;
use crate::population::Population;
use crate::procedure::Procedure;
use crate::round::{Round, Sink};
use crate::state::{GroupState, State};

/// Batches for each thread in a round: enough to balance the load, and few enough to stay in cache.
const FEWEST_BATCHES: usize = 8;
const MOST_BATCHES: usize = 1024;
/// The memory for the trajectories under way, unless one batch for each thread takes more.
const ROUND_BYTES: usize = 32 << 20;
/// The updates of the first round, which takes a few milliseconds.
const FIRST_BUDGET: f64 = 1e6;

/// Takes a state towards the end of its plan.
pub struct Engine<'a> {
    seed: u64,
    groups: &'a [Group],
    /// For each group, the procedure of each of its jobs.
    procedures: &'a [Vec<Box<dyn Procedure>>],
    /// The index past the last trajectory to run.
    end: u64,
    /// The step sizes of each group that was in the last round.
    steps: Vec<Vec<StepTable>>,
    /// The updates that the last round made, and its seconds.
    last_round: Option<(f64, f64)>,
}

impl<'a> Engine<'a> {
    /// An engine for the trajectories before `end`.
    pub fn new(plan: &'a Plan, end: u64) -> Self {
        let steps = vec![Vec::new(); plan.groups.len()];
        let Plan { seed, groups, procedures } = plan;
        Self { seed: *seed, groups, procedures, end, steps, last_round: None }
    }

    /// Works for about that many seconds, on the threads of the current pool.
    pub fn round(&mut self, state: &mut State, seconds: f64, sink: &Sink) -> io::Result<()> {
        self.round_of(&mut state.groups, seconds, sink)
    }

    fn round_of(
        &mut self,
        progress: &mut [GroupState],
        seconds: f64,
        sink: &Sink,
    ) -> io::Result<()> {
        let began = Instant::now();
        let budget = self
            .last_round
            .map_or(FIRST_BUDGET, |(steps, took)| steps * (seconds / took).min(16.0));
        let (ends, work) = self.choose(progress, budget);
        let share = (budget / work).min(1.0);

        let groups = progress.iter_mut().zip(&mut self.steps).enumerate();
        let made = parallel::map(groups, |(position, (progress, steps))| {
            let Some(end) = ends[position] else {
                steps.clear();
                return Ok(0.0);
            };
            let group = &self.groups[position];
            if steps.is_empty() {
                *steps = group.step_tables();
            }
            let first = progress.done;
            let wave =
                progress.wave.get_or_insert_with(|| Population::new(group, self.seed, first..end));
            let blocks = (share * (group.last() - wave.t) as f64 / BLOCK as f64).ceil().max(1.0);
            let to = group.last().min(wave.t + blocks as u64 * BLOCK);
            let each =
                group.jobs.iter().map(|job| job.last().min(to).saturating_sub(wave.t) as f64);
            let made =
                (wave.batches.len() * LANES * group.sampler.width()) as f64 * each.sum::<f64>();
            let round = Round { group, steps, seed: self.seed, first, to, sink };
            let procedures = &self.procedures[position];
            procedures[0].advance(wave, &round, &mut progress.jobs, procedures)?;
            if to == group.last() {
                progress.done = end;
                progress.wave = None;
            }
            Ok(made)
        });
        let made = made.into_iter().sum::<io::Result<f64>>()?;
        self.last_round = Some((made, began.elapsed().as_secs_f64()));
        Ok(())
    }

    /// The end of the wave of each group that takes part in a round, and the updates that they need.
    ///
    /// Waves under way go on. The groups that are furthest behind join them until the round is full,
    /// so that a stopped sweep has something of every case.
    fn choose(&self, progress: &[GroupState], budget: f64) -> (Vec<Option<u64>>, f64) {
        let threads = parallel::current_num_threads();
        let mut order: Vec<usize> =
            (0..progress.len()).filter(|&g| progress[g].done < self.end).collect();
        order.sort_by_key(|&g| (progress[g].wave.is_none(), progress[g].done));
        let mut ends = vec![None; progress.len()];
        let mut work = 0.0;
        let mut batches = 0;
        let mut bytes = 0;
        for g in order {
            let group = &self.groups[g];
            let GroupState { done, wave, .. } = &progress[g];
            let is_full = work >= budget && batches >= FEWEST_BATCHES * threads
                || batches >= MOST_BATCHES * threads
                || bytes >= ROUND_BYTES / 2 && batches >= threads;
            let (end, t) = match wave {
                Some(wave) => (wave.end, wave.t),
                None if is_full => break,
                None => {
                    let wanted =
                        ((budget - work) / (LANES as f64 * group.steps_after(0))).ceil() as usize;
                    let count = wanted
                        .max(FEWEST_BATCHES * threads)
                        .min(most_batches(group))
                        .next_multiple_of(threads)
                        .next_multiple_of(even_share(group, threads));
                    (self.end.min(done + (count * LANES) as u64), 0)
                }
            };
            let count = (end - done).div_ceil(LANES as u64) as usize;
            work += (count * LANES) as f64 * group.steps_after(t);
            ends[g] = Some(end);
            batches += count;
            bytes += count * group.batch_bytes();
        }
        (ends, work)
    }
}

/// The batches that give each thread one set of those that must run together, if they fit in memory.
fn even_share(group: &Group, threads: usize) -> usize {
    match group.batches_together {
        1 => 1,
        unit => unit * (most_batches(group) / unit).clamp(1, threads),
    }
}

fn most_batches(group: &Group) -> usize {
    (ROUND_BYTES / group.batch_bytes()).clamp(1, MOST_BATCHES * parallel::current_num_threads())
}

impl Plan {
    /// The seconds that some trajectories would take, from a short sample of a few of the groups.
    pub fn estimate_seconds(&self, trajectories: u64) -> f64 {
        const SAMPLED: usize = 6;
        const SECONDS: f64 = 0.12;
        let mut state = self.start(0);
        let size = self.groups.len().div_ceil(SAMPLED);
        let parts = self.groups.chunks(size).zip(state.groups.chunks_mut(size)).enumerate();
        let seconds = SECONDS / parts.len() as f64;
        let part = |(position, (groups, progress)): (usize, (&[Group], &mut [GroupState]))| {
            let mut engine = Engine {
                groups: &groups[..1],
                procedures: &self.procedures[position * size..],
                steps: vec![Vec::new()],
                ..Engine::new(self, trajectories)
            };
            let began = Instant::now();
            while progress[0].done < trajectories && began.elapsed().as_secs_f64() < seconds {
                engine
                    .round_of(&mut progress[..1], seconds / 2.0, &|_, _, _, _, _| Ok(()))
                    .expect("there is no file to fail");
            }
            let (steps, took) = engine.last_round.unwrap_or((1.0, 0.0));
            let lanes = trajectories.next_multiple_of(LANES as u64) as f64;
            groups.iter().map(|group| lanes * group.steps_after(0) * took / steps).sum::<f64>()
        };
        parts.map(part).sum()
    }

    /// About the most memory that the trajectories under way and the tallies take.
    pub fn estimate_bytes(&self, trajectories: u64) -> u64 {
        /// A few packed pages.
        const HISTOGRAM: u64 = 4096;
        let wave = |group: &Group| {
            let batches =
                most_batches(group).next_multiple_of(parallel::current_num_threads()) as u64;
            batches.min(trajectories.div_ceil(LANES as u64)) * group.batch_bytes() as u64
        };
        let series = self.groups.iter().flat_map(|group| &group.jobs).flat_map(|job| &job.series);
        let kept = |count: u64| size_of::<u32>() as u64 * count.min(trajectories);
        let tallies = series.map(|one| one.limits.len() as u64 * (HISTOGRAM + kept(one.kept)));
        self.groups.iter().map(wave).max().unwrap_or(0) + tallies.sum::<u64>()
    }
}

//! Splitting: at each stop, an island's trajectories are resampled so that each decade of probability
//! gets about as many. The ranking decides only the variance: an island's mass above any value is an
//! unbiased estimate of the probability.

use std::io;
use std::ops::Range;

use lanes::{LANES, Wide};
use solver::Snapshot;

use crate::forecast::{Forecasts, Stop};
use crate::islands::Island;
use crate::job::Job;
use crate::population::{Batch, Population};
use crate::procedure::Procedure;
use crate::round::Round;
use crate::state::JobTallies;

/// The fewest batches that are worth a task of their own.
const TASK: usize = 32;

/// Splitting of one series at one horizon. A trajectory's one note is its mass.
pub struct Splitting {
    /// Where it stops, and what it expects of each trajectory from there.
    pub forecasts: Forecasts,
    /// The trajectories in an island.
    pub island: usize,
    /// The probability under which no more trajectories are spent.
    pub floor: f64,
}

impl Procedure for Splitting {
    fn batches_together(&self) -> usize {
        self.island / LANES
    }

    fn advance(
        &self,
        wave: &mut Population,
        round: &Round,
        tallies: &mut [JobTallies],
        _: &[Box<dyn Procedure>],
    ) -> io::Result<()> {
        let from = std::mem::replace(&mut wave.t, round.to);
        let islands = wave.batches.chunks_mut(self.batches_together());
        let finished = parallel::map(islands, |island| self.run(island, from, round));
        let (_, tally) = &mut tallies[0].rows[0].0[0];
        tally.islands.extend(finished.into_iter().flatten());
        Ok(())
    }
}

impl Splitting {
    /// Takes an island through a round, and gives its masses if that ends at its horizon.
    fn run(&self, island: &mut [Batch], mut t: u64, round: &Round) -> Option<Island> {
        let Round { group, steps, to, .. } = *round;
        let score = &group.jobs[0].series[0].score;
        let scorer = |_: &Job, _, z: &Snapshot, _: &mut [Wide], scored: &mut Vec<Wide>| {
            scored.push(score(z))
        };
        if t == 0 {
            for batch in island.iter_mut() {
                batch.jobs[0].notes[0] = Wide::splat(1.0 / self.island as f64);
            }
        }
        let advance = |island: &mut [Batch], span: Range<u64>| {
            parallel::map(island.chunks_mut(TASK), |task| {
                let crews = task.chunks_mut(group.crew());
                let advance = |crew| Batch::advance(crew, group, steps, span.clone(), &scorer);
                Vec::from_iter(crews.flat_map(advance))
            })
        };
        let stops = &self.forecasts.stops;
        let ahead = &stops[stops.partition_point(|stop| stop.t <= t)..];
        for stop in ahead.iter().take_while(|stop| stop.t <= to) {
            advance(island, t..stop.t);
            self.resample(island, stop, &group.jobs[0]);
            t = stop.t;
        }
        let scored = advance(island, t..to);
        let scores = scored.iter().flatten().flat_map(|batch| batch[0][0].0);
        (to == group.last()).then(|| Island::new(scores.zip(masses(island))))
    }

    /// Copies the trajectories of an island that are heading for large scores over the others.
    fn resample(&self, island: &mut [Batch], stop: &Stop, job: &Job) {
        let masses = masses(island);
        let score = &job.series[0].score;
        let forecasts = parallel::map(island.chunks(TASK), |task| {
            let mut heading = Snapshot { t: job.last(), ..Snapshot::default() };
            Vec::from_iter(task.iter().flat_map(|batch| {
                self.forecasts.forecast(stop, &batch.jobs[0].iterates, &mut heading);
                score(&heading).0
            }))
        });
        let order = worst_first(&forecasts.concat());
        let mut shares = self.shares(&order, &masses);
        // The forecast takes mean steps, so it hides an error that a run of bad samples is blowing up.
        if self.forecasts.may_burst {
            let error = |batch: &Batch| self.forecasts.squared_error(&batch.jobs[0].iterates).0;
            let by_error = self.shares(
                &worst_first(Vec::from_iter(island.iter().map(error)).as_flattened()),
                &masses,
            );
            shares
                .iter_mut()
                .zip(by_error)
                .for_each(|(share, other)| *share = share.midpoint(other));
        }
        for (member, (mass, share)) in masses.iter().zip(&shares).enumerate() {
            island[member / LANES].jobs[0].notes[0].0[member % LANES] = mass / share;
        }
        let offset = (island[0].walk.generators.draw()[0] >> 11) as f64 / (1u64 << 53) as f64;
        Batch::resample(island, &draw(&order, &shares, offset));
    }

    /// Each member's expected number of copies, given their order from the worst down.
    fn shares(&self, order: &[usize], masses: &[f64]) -> Vec<f64> {
        let mut shares = vec![0.0; masses.len()];
        let mut mass_before = self.floor;
        let mut total = 0.0;
        for &member in order {
            shares[member] = libm::log1p(masses[member] / mass_before);
            mass_before += masses[member];
            total += shares[member];
        }
        let scale = masses.len() as f64 / total;
        shares.iter_mut().for_each(|share| *share *= scale);
        shares
    }
}

fn masses(island: &[Batch]) -> Vec<f64> {
    island.iter().flat_map(|batch| batch.jobs[0].notes[0].0).collect()
}

/// The positions of some values, from the largest down. A NaN sorts as the largest.
fn worst_first(values: &[f64]) -> Vec<usize> {
    let descending = |value: &f64| match *value < 0.0 {
        true => value.to_bits(),
        false => !value.abs().to_bits() << 1 >> 1,
    };
    // A position takes the place of a value's last bits, since single words sort much faster than pairs.
    let mask = values.len().next_power_of_two() as u64 - 1;
    let keys = values.iter().zip(0..).map(|(value, position)| descending(value) & !mask | position);
    let mut keys = Vec::from_iter(keys);
    keys.sort_unstable();
    keys.into_iter().map(|key| (key & mask) as usize).collect()
}

/// Systematic resampling: with the shares laid end to end in `order`, the members under the points
/// `offset`, `offset` + 1, and so on.
fn draw(order: &[usize], shares: &[f64], offset: f64) -> Vec<usize> {
    let mut parents = Vec::with_capacity(order.len());
    let mut reach = -offset;
    for &member in order {
        reach += shares[member];
        parents.resize(parents.len().max(reach.ceil() as usize), member);
    }
    // Rounding may leave the last point just outside.
    parents.resize(order.len(), order[order.len() - 1]);
    parents
}

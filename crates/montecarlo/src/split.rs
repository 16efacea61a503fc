//! Splitting: at each stop, an island's trajectories are resampled so that each decade of probability
//! gets about as many. The forecasts decide only the variance: an island's mass above any value is
//! an unbiased estimate of the probability.

use lanes::{LANES, Wide};
use rayon::prelude::*;
use solver::{Snapshot, StepTable};

use crate::forecast::Forecasts;
use crate::islands::Island;
use crate::plan::{Group, Job};
use crate::population::{Batch, Population};
use crate::tally::Tally;

/// Takes whole islands on to step `to`, and tallies them if that is their horizon. A trajectory's one
/// note is its mass.
pub(crate) fn advance(
    population: &mut Population,
    (group, steps): (&Group, &[StepTable]),
    (forecasts, to): (&Forecasts, u64),
    tally: &mut Tally,
) {
    let (score, n, from) = (&group.jobs[0].series[0].score, forecasts.island, population.t);
    let scorer =
        |_: &Job, _, z: &Snapshot, _: &mut [Wide], scored: &mut Vec<Wide>| scored.push(score(z));
    let masses =
        |island: &[Batch]| Vec::from_iter(island.iter().flat_map(|batch| batch.jobs[0].notes[0].0));
    if from == 0 {
        population
            .batches
            .iter_mut()
            .for_each(|batch| batch.jobs[0].notes[0] = Wide::splat(1.0 / n as f64));
    }
    for stop in forecasts.stops.iter().filter(|stop| from < stop.t && stop.t <= to) {
        population.advance(group, steps, stop.t, &scorer);
        let islands = population.batches.par_chunks_mut(n / LANES).enumerate();
        let parents = islands.flat_map_iter(|(i, island)| {
            let forecast = |batch: &Batch| score(&forecasts.of(stop, &batch.jobs[0].iterates)).0;
            let expected: Vec<f64> = island.par_iter().flat_map_iter(forecast).collect();
            let masses = masses(island);
            let shares = shares(&expected, &masses, forecasts.floor);
            let offset = (island[0].walk.generators.draw()[0] >> 11) as f64 / (1u64 << 53) as f64;
            for &(member, share) in &shares {
                island[member / LANES].jobs[0].notes[0].0[member % LANES] = masses[member] / share;
            }
            draw(&shares, offset).into_iter().map(move |parent| i * n + parent)
        });
        let parents: Vec<usize> = parents.collect();
        population.resample(&parents);
    }
    let scored = population.advance(group, steps, to, &scorer);
    if to == group.last() {
        let islands = population.batches.par_chunks(n / LANES).zip(scored.par_chunks(n / LANES));
        tally.islands.par_extend(islands.map(|(island, scored)| {
            Island::new(scored.iter().flat_map(|batch| batch[0][0].0).zip(masses(island)))
        }));
    }
}

/// Each member, the worst first, with its expected number of copies.
fn shares(expected: &[f64], masses: &[f64], floor: f64) -> Vec<(usize, f64)> {
    // With no sign, a NaN sorts as the worst.
    let mut order =
        Vec::from_iter(expected.iter().enumerate().map(|(i, value)| (!value.abs().to_bits(), i)));
    order.sort_unstable();
    let mut before = floor;
    let share = |&(_, member): &(u64, usize)| {
        let share = libm::log1p(masses[member] / before);
        before += masses[member];
        (member, share)
    };
    let mut shares = Vec::from_iter(order.iter().map(share));
    let scale = masses.len() as f64 / shares.iter().map(|share| share.1).sum::<f64>();
    shares.iter_mut().for_each(|share| share.1 *= scale);
    shares
}

/// Systematic resampling: the members under the points `offset`, `offset` + 1, and so on.
fn draw(shares: &[(usize, f64)], offset: f64) -> Vec<usize> {
    let (mut parents, mut reach) = (Vec::with_capacity(shares.len()), -offset);
    for &(member, share) in shares {
        reach += share;
        parents.resize(parents.len().max(reach.ceil() as usize), member);
    }
    // Rounding may leave the last point just outside.
    parents.resize(shares.len(), shares[shares.len() - 1].0);
    parents
}

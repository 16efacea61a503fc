//! Leaps: from where its simulation ends, a trajectory takes one Gaussian step to each later horizon.

use std::f64::consts::TAU;

use lanes::{LANES, Wide};
use linalg::Matrix;
use rayon::prelude::*;
use sampler::{Generators, Streams};
use solver::{Iterates, Snapshot, StepTable};

use crate::legs::Leaps;
use crate::plan::{Estimator, Job, Plan};
use crate::population::{Batch, Population};

impl Plan {
    /// The first trajectories, by index so that every shard has the same, from which the leaps take
    /// the second moments at their start.
    pub const PILOT: u64 = 256;

    /// Works out the leaps. If one would be wrong, gives its case and the reason.
    pub fn prepare(&mut self) -> Result<(), (usize, String)> {
        let (seed, groups) = (self.seed, self.groups.par_iter_mut());
        let leaping = groups.filter(|group| group.jobs.iter().any(|job| job.leaps().is_some()));
        let outcomes = leaping.flat_map(|group| {
            let steps =
                group.jobs.iter().map(|job| StepTable::new(job.learner.stepping, &job.horizons));
            let mut pilot = Population::new(group, seed, 0..Self::PILOT);
            pilot.advance(
                group,
                &Vec::from_iter(steps),
                group.last(),
                &|_: &Job, _, _: &Snapshot, _: &mut [Wide], _: &mut Vec<Wide>| (),
            );
            group.jobs.par_iter_mut().enumerate().map(move |(j, job)| {
                let Estimator::Leap(leaps) = &mut job.estimator else { return Ok(()) };
                let q = second_moments(&pilot.batches, j, leaps.dynamics.centre());
                leaps.chart(&job.learner.stepping, &job.horizons, q).map_err(|why| (job.case, why))
            })
        });
        // In order, so that the same fault is named on any number of threads.
        outcomes.collect::<Vec<_>>().into_iter().collect()
    }
}

/// The mean of uuᵀ, with u = (z − z*, 1), in the job with this position.
fn second_moments(batches: &[Batch], job: usize, centre: &[f64]) -> Matrix {
    let mut q = Matrix::zeros(centre.len() + 1, centre.len() + 1);
    for (batch, lane) in batches.iter().flat_map(|batch| (0..LANES).map(move |lane| (batch, lane)))
    {
        let z = batch.jobs[job].iterates.z.iter().zip(centre);
        let u = Vec::from_iter(z.map(|(z, centre)| z.0[lane] - centre).chain([1.0]));
        q.add_outer(1.0 / Plan::PILOT as f64, &u, &u);
    }
    q
}

/// Adds the scores of a job's leapt horizons to those of each batch, and moves those at the end of
/// the simulation behind them. The batches begin with trajectory `first`.
pub(crate) fn score(
    (j, job, leaps): (usize, &Job, &Leaps),
    (seed, first): (u64, u64),
    batches: &[Batch],
    scored: &mut [Vec<Vec<Wide>>],
) {
    // No experiment has this seed, so the normal numbers are independent of every sample.
    let mut streams = Streams::new(!seed, first);
    let generators = Vec::from_iter(batches.iter().map(|_| streams.batch()));
    batches.par_iter().zip(generators).zip(scored).for_each(|((batch, generators), scored)| {
        let scored = &mut scored[j];
        let at_end = scored.split_off(scored.len() - job.series.len());
        leap(leaps, &batch.jobs[j].iterates, generators, |z| {
            scored.extend(job.scores().map(|score| score(z)));
        });
        scored.extend(at_end);
    });
}

/// Takes eight trajectories through every leg, and visits them at each horizon.
fn leap(
    leaps: &Leaps,
    Iterates { z, sum }: &Iterates,
    mut generators: Generators,
    mut visit: impl FnMut(&Snapshot),
) {
    let (centre, n) = (leaps.dynamics.centre(), leaps.dynamics.centre().len());
    let plus = |v: &[Wide], share: f64| {
        Vec::from_iter(v.iter().zip(centre).map(|(&v, centre)| v + Wide::splat(share * centre)))
    };
    let centred = |(sum, weight): (_, &f64)| plus(sum, -weight);
    let (mut u, mut sums) =
        (plus(z, -1.0), Vec::from_iter(sum.chunks(n).zip(&leaps.weights).map(centred)));
    for leg in &leaps.legs {
        let normals =
            std::iter::repeat_with(|| normals(&mut generators)).flatten().take(leg.normals);
        let image =
            Vec::from_iter(leg.map.apply(&Vec::from_iter(u.iter().copied().chain(normals))));
        let add = |to: &mut [Wide], more: &[Wide]| {
            to.iter_mut().zip(more).for_each(|(to, &more)| *to = *to + more)
        };
        add(&mut u, &image[..n]);
        sums[leg.windows.clone()].iter_mut().for_each(|sum| add(sum, &image[n..]));
        if let Some(weight) = leg.weight {
            let sum = &sums[leg.windows.start];
            let average = Vec::from_iter(sum.iter().map(|&sum| sum / Wide::splat(weight)));
            visit(&Snapshot { average: plus(&average, 1.0), last: plus(&u, 1.0) });
        }
    }
}

/// Two independent standard normal numbers for each lane, by Box and Muller's method.
fn normals(generators: &mut Generators) -> [Wide; 2] {
    let mut uniform =
        || generators.draw().map(|bits| ((bits >> 11) + 1) as f64 / (1u64 << 53) as f64);
    let radii = Wide(uniform().map(|u| (-2.0 * libm::log(u)).sqrt()));
    let turns = uniform().map(|u| libm::sincos(TAU * u));
    [radii * Wide(turns.map(|turn| turn.0)), radii * Wide(turns.map(|turn| turn.1))]
}

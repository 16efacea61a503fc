//! Leaps: from where its simulation ends, a trajectory takes one Gaussian step to each later horizon.

use std::f64::consts::TAU;

use lanes::{LANES, Wide};
use linalg::Matrix;
use sampler::{Generators, Streams};
use solver::{Iterates, Snapshot};

use crate::job::Job;
use crate::legs::Leaps;
use crate::population::{Batch, PILOT, Population};
use crate::procedure::Procedure;
use crate::round::Round;

impl Procedure for Leaps {
    fn prepare(&mut self, pilot: &Population, position: usize, job: &Job) -> Result<(), String> {
        let moments = second_moments(&pilot.batches, position, self.dynamics.centre());
        let charted = self.chart(&job.learner.stepping, &job.horizons, moments);
        charted.map_err(|why| format!("run.simulate_to: {why}"))
    }

    /// The scores at the end of the simulation move behind the leapt ones.
    fn score_beyond(
        &self,
        position: usize,
        wave: &Population,
        round: &Round,
        scored: &mut [Vec<Vec<Wide>>],
    ) {
        let job = &round.group.jobs[position];
        // No experiment has this seed, so the normal numbers are independent of every sample.
        let mut streams = Streams::new(!round.seed, round.first);
        let generators = Vec::from_iter(wave.batches.iter().map(|_| streams.batch()));
        let batches = wave.batches.iter().zip(generators).zip(scored);
        parallel::for_each(batches, |((batch, generators), scored)| {
            let scored = &mut scored[position];
            let at_end = scored.split_off(scored.len() - job.width());
            let horizons = &job.horizons[job.passed(job.last())..];
            let iterates = &batch.jobs[position].iterates;
            leap(self, iterates, horizons, generators, |z| job.score(z, scored));
            scored.extend(at_end);
        });
    }
}

/// The mean of uuᵀ, with u = (z − z*, 1), in the job with this position.
fn second_moments(batches: &[Batch], job: usize, centre: &[f64]) -> Matrix {
    let mut q = Matrix::zeros(centre.len() + 1, centre.len() + 1);
    for (batch, lane) in batches.iter().flat_map(|batch| (0..LANES).map(move |lane| (batch, lane)))
    {
        let z = batch.jobs[job].iterates.z.iter().zip(centre);
        let u = Vec::from_iter(z.map(|(z, centre)| z.0[lane] - centre).chain([1.0]));
        q.add_outer(1.0 / PILOT as f64, &u, &u);
    }
    q
}

/// Takes eight trajectories through every leg, and visits them at each horizon.
fn leap(
    leaps: &Leaps,
    Iterates { z, sum }: &Iterates,
    horizons: &[u64],
    mut generators: Generators,
    mut visit: impl FnMut(&Snapshot),
) {
    let centre = leaps.dynamics.centre();
    let n = leaps.dynamics.centre().len();
    let plus = |v: &[Wide], share: f64| {
        Vec::from_iter(v.iter().zip(centre).map(|(&v, centre)| v + Wide::splat(share * centre)))
    };
    let centred = |(sum, weight): (_, &f64)| plus(sum, -weight);
    let mut u = plus(z, -1.0);
    let iterates = leaps.dynamics.iterates();
    let mut sums = Vec::from_iter(sum.chunks(iterates).zip(&leaps.weights).map(centred));
    let mut horizons = horizons.iter();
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
            visit(&Snapshot {
                t: *horizons.next().expect("each horizon ends a leg"),
                average: plus(&average, 1.0),
                last: plus(&u[..iterates], 1.0),
                memory: Vec::new(),
            });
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

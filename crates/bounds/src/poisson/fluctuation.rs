//! The constants of the Poisson bound.
//!
//! Δ = g − G and the solution U of the Poisson equation are affine in z, with the block form of a
//! gradient, so each is held as the [`Quadratic`] whose gradient it is.

use linalg::{largest, norm};
use mdp::Quadratic;
use sampler::{Dependence, Sampling};
use solver::{Domain, Norms, Objective};

use super::maximum::{Maximum, Size};
use crate::constants::{Fluctuation, Lipschitz, sup};

/// U is solved for only if it has at most this many entries.
const SOLUTION_ENTRIES: usize = 1 << 24;
/// Steps are listed only up to this many.
const STEPS: usize = 1 << 21;

impl Fluctuation {
    /// The constants under a sampling with its dependence, given the `sample` constants.
    pub(super) fn new(
        objective: &Objective,
        (sampling, dependence): (Sampling, Dependence),
        domain: Domain,
        sample: Lipschitz,
    ) -> Self {
        let support = sampling.support(objective.model.process());
        let noise = Noise { objective, support, size: Size::Sup(domain), sample };
        let a = objective.a_norm();
        let b = norm(&objective.mean.b);
        let mean = sup(&Norms { a, b, m: objective.m.max(), n: objective.n.max() }, domain);
        let sigma = noise.largest_delta(noise.size, sample.l1 + mean);
        let [u, lambda, mu] = match dependence {
            Dependence::Repeats(0.0) => [sigma.times(0.0), sigma.times(0.0), sigma],
            Dependence::Repeats(stay) => noise.sticky(stay, sigma),
            Dependence::Chain => noise.markov(sigma),
        };
        let exact = [sigma, u, lambda, mu].iter().all(|maximum| maximum.exact);
        let [sigma, u, lambda, mu] = [sigma, u, lambda, mu].map(|maximum| maximum.value);
        Self { k: sample.l1, sigma, u, lambda, mu, exact }
    }
}

struct Noise<'a> {
    objective: &'a Objective,
    support: Vec<usize>,
    size: Size,
    sample: Lipschitz,
}

impl Noise<'_> {
    fn order(&self) -> usize {
        self.objective.solution.len()
    }

    /// Δ for a sample, or for a mean of samples.
    fn delta(&self, sample: &Quadratic) -> Quadratic {
        let mut delta = self.objective.mean.clone();
        delta.add_scaled(-1.0, sample);
        delta
    }

    /// Δ for the i-th sample that can occur.
    fn delta_of(&self, i: usize) -> Quadratic {
        self.delta(&self.objective.sample(self.support[i]))
    }

    fn largest_delta(&self, size: Size, ceiling: f64) -> Maximum {
        size.largest(self.order(), self.support.len(), ceiling, &|i| self.delta_of(i))
    }

    /// u, λ and μ, where U(ξ⁻) = stay/(1 − stay) · Δ(ξ⁻).
    fn sticky(&self, stay: f64, sigma: Maximum) -> [Maximum; 3] {
        let odds = stay / (1.0 - stay);
        let count = self.support.len();
        let difference = |pair: usize| {
            let mut difference = self.delta_of(pair / count);
            let before = self.delta_of(pair % count);
            difference.add_scaled(-stay, &before);
            difference
        };
        let mu =
            self.size.largest(self.order(), count * count, (1.0 + stay) * sigma.value, &difference);
        let lambda = self.largest_delta(Size::Slope, 2.0 * self.sample.l2);
        [sigma.times(odds), lambda.times(odds), mu.times(1.0 + odds)]
    }

    /// u, λ and μ, where U solves the chain's Poisson equation.
    fn markov(&self, sigma: Maximum) -> [Maximum; 3] {
        let process = self.objective.model.process();
        let pi = &process.chain.stationary;
        let order = self.order();
        let Lipschitz { l1, l2 } = self.sample;
        let states = pi.len();
        if states * order * order > SOLUTION_ENTRIES {
            // U is a combination of samples, with the weights Σ (Pᵏ − 1πᵀ).
            let (weights, rounding) =
                process.chain.poisson(states, |s, j| f64::from(s == j) - pi[j]);
            let gain =
                largest(weights.rows().map(|row| row.iter().map(|w| w.abs()).sum())) + rounding;
            let u = gain * l1.min(sigma.value);
            return [u, gain * l2, sigma.value + 2.0 * u].map(Maximum::at_most);
        }
        let deltas = self.objective.state_means().into_iter().map(|mean| flat(&self.delta(&mean)));
        let deltas: Vec<Vec<f64>> = deltas.collect();
        let (solution, rounding) = process.chain.poisson(deltas[0].len(), |s, j| deltas[s][j]);
        let solution: Vec<Quadratic> =
            solution.rows().map(|row| like(&self.objective.mean, row)).collect();
        let [u, lambda] = [self.size, Size::Slope]
            .map(|size| size.largest(order, states, f64::INFINITY, &|s| solution[s].clone()));

        let successors = |sample: usize| &process.laws[process.samples[sample].then];
        let steps =
            self.support.iter().flat_map(|&i| successors(i).iter().map(move |next| (i, next.0)));
        let steps: Vec<(usize, usize)> = steps.take(STEPS).collect();
        let count = if steps.len() < STEPS { steps.len() } else { usize::MAX };
        let mu = self.size.largest(order, count, sigma.value + 2.0 * u.value, &|step| {
            let (sample, next) = steps[step];
            let mut difference = self.delta(&self.objective.sample(sample));
            difference.add_scaled(1.0, &solution[next]);
            difference.add_scaled(-1.0, &solution[process.samples[sample].state]);
            difference
        });
        [(u, l1), (lambda, l2), (mu, 2.0 * l1)].map(|(Maximum { value, exact }, size)| Maximum {
            value: value + rounding * size,
            exact: exact && rounding <= 1e-6 * (value / size).max(1.0),
        })
    }
}

fn flat(q: &Quadratic) -> Vec<f64> {
    [q.a.entries(), &q.b, q.m.entries(), q.n.entries()].concat()
}

/// The quadratic of the same shape as `shape` whose [`flat`] entries are given.
fn like(shape: &Quadratic, entries: &[f64]) -> Quadratic {
    let mut q = shape.clone();
    let places = [q.a.entries_mut(), &mut q.b, q.m.entries_mut(), q.n.entries_mut()];
    places.into_iter().flatten().zip(entries).for_each(|(place, entry)| *place = *entry);
    q
}

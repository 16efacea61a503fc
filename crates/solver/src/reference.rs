//! One trajectory at a time, written as on paper. The tests hold every vector kernel to this.

use std::sync::Arc;

use lanes::{LANES, Wide, each};
use linalg::{add_scaled, dot};
use mdp::Mdp;
use sampler::Samples;

use crate::{Domain, Kernel, Method, Objective, Rule, Sizes, Update};

/// A method given as one plain step.
pub(crate) trait ScalarRule: Send + Sync {
    /// Takes z[t] to z[t+1]. `direction` is scratch space as long as z.
    fn step(&self, z: &mut [f64], sample: usize, sizes: Sizes, direction: &mut [f64]);
}

/// A TD rule, with no tricks.
pub struct Reference {
    /// The MDP that the samples are of.
    pub mdp: Arc<Mdp>,
    /// The rule, with its balls and its dual ratio.
    pub update: Update,
}

impl Rule {
    /// Writes the directions of x and of y that a sample gives at z.
    pub(crate) fn direction(self, mdp: &Mdp, z: &[f64], sample: usize, direction: &mut [f64]) {
        let step = &mdp.steps[sample];
        let d = z.len() / 2;
        let (x, y) = z.split_at(d);
        let (dx, dy) = direction.split_at_mut(d);
        let phi = mdp.phi(step);
        let rho = step.rho;
        let delta = step.reward - mdp.psi(step).zip(x).map(|(psi, x)| psi * x).sum::<f64>();
        let h = dot(phi, y);
        for (j, (&phi, psi)) in phi.iter().zip(mdp.psi(step)).enumerate() {
            let corrected = rho * (delta * phi - h * (phi - psi));
            (dx[j], dy[j]) = match self {
                Rule::Gtd => (rho * h * psi, rho * delta * phi - y[j]),
                Rule::Gtd2 => (rho * h * psi, (rho * delta - h) * phi),
                Rule::Td => (rho * delta * phi, 0.0),
                Rule::Tdc => (corrected, (rho * delta - h) * phi),
                Rule::Tdrc { beta } => (corrected, (rho * delta - h) * phi - beta * y[j]),
                Rule::Htd => {
                    (rho * delta * phi + (rho - 1.0) * h * psi, rho * delta * phi - h * psi)
                }
            };
        }
    }
}

impl ScalarRule for Reference {
    fn step(&self, z: &mut [f64], sample: usize, sizes: Sizes, direction: &mut [f64]) {
        self.update.rule.direction(&self.mdp, z, sample, direction);
        let (x, y) = z.split_at_mut(z.len() / 2);
        let (dx, dy) = direction.split_at(direction.len() / 2);
        add_scaled(x, sizes.alpha, dx);
        add_scaled(y, sizes.dual * self.update.dual_ratio, dy);
        self.update.domain.project(x, y);
    }
}

/// Projected gradient descent and ascent on a quadratic saddle problem, or with no y `lsa`.
pub struct Descent {
    /// The problem whose gradient is followed.
    pub objective: Arc<Objective>,
    /// What y's step is multiplied by.
    pub dual_ratio: f64,
    /// The balls to project on.
    pub domain: Domain,
}

impl ScalarRule for Descent {
    fn step(&self, z: &mut [f64], sample: usize, sizes: Sizes, gradient: &mut [f64]) {
        self.objective.gradient(z, sample, gradient);
        let (x, y) = z.split_at_mut(self.objective.primal());
        let (gx, gy) = gradient.split_at(x.len());
        add_scaled(x, -sizes.alpha, gx);
        add_scaled(y, -sizes.dual * self.dual_ratio, gy);
        self.domain.project(x, y);
    }
}

impl<S: ScalarRule> Method for S {
    fn kernel(&self, z: &[Wide]) -> Box<dyn Kernel + '_> {
        Box::new(OneByOne {
            method: self,
            z: each(|lane| z.iter().map(|z| z.0[lane]).collect()),
            sums: each(|_| vec![0.0; z.len()]),
            direction: vec![0.0; z.len()],
        })
    }
}

struct OneByOne<'a, S> {
    method: &'a S,
    z: [Vec<f64>; LANES],
    sums: [Vec<f64>; LANES],
    direction: Vec<f64>,
}

impl<S: ScalarRule> Kernel for OneByOne<'_, S> {
    fn advance(&mut self, samples: &[Samples], sizes: Sizes<&[f64]>) {
        for (lane, (z, sum)) in self.z.iter_mut().zip(&mut self.sums).enumerate() {
            for (samples, sizes) in samples.iter().zip(sizes.iter()) {
                add_scaled(sum, sizes.weight, z);
                self.method.step(z, samples[lane] as usize, sizes, &mut self.direction);
            }
        }
    }

    fn clear_sum(&mut self) {
        self.sums.iter_mut().for_each(|sum| sum.fill(0.0));
    }

    fn read(&self) -> [Vec<Wide>; 2] {
        [&self.z, &self.sums]
            .map(|lanes| (0..lanes[0].len()).map(|j| Wide(each(|lane| lanes[lane][j]))).collect())
    }
}

//! An MDP's noise at its solution, ε = b̂ − Âx*.

use linalg::{Matrix, add_scaled, difference, largest, norm};
use mdp::{Mdp, Step};
use sampler::Dependence;

use crate::bound::OrWhyNot;

/// Each sample's ε is a multiple of its φ.
pub(super) struct Noise<'a> {
    mdp: &'a Mdp,
    multiples: Vec<f64>,
}

impl<'a> Noise<'a> {
    pub fn new(mdp: &'a Mdp, x_star: &[f64]) -> Self {
        let predicted = |step| mdp.psi(step).zip(x_star).map(|(psi, x)| psi * x).sum::<f64>();
        let multiple = |step: &'a Step| step.rho * (step.reward - predicted(step));
        Self { mdp, multiples: mdp.steps.iter().map(multiple).collect() }
    }

    fn phi(&self, sample: usize) -> &[f64] {
        self.mdp.phi(&self.mdp.steps[sample])
    }

    /// The largest ‖ε‖ of some samples.
    pub fn largest(&self, samples: impl IntoIterator<Item = usize>) -> f64 {
        largest(samples.into_iter().map(|i| self.multiples[i].abs() * norm(self.phi(i))))
    }

    /// The mean of εεᵀ, times a factor.
    pub fn second_moment(&self, factor: f64) -> Matrix {
        let (process, features) = (&self.mdp.process, &self.mdp.features);
        let mut weights = vec![0.0; features.height()];
        for ((weight, step), multiple) in
            process.weights().zip(&self.mdp.steps).zip(&self.multiples)
        {
            weights[step.state] += factor * weight * multiple * multiple;
        }
        let mut sum = Matrix::zeros(features.width(), features.width());
        features.rows().zip(weights).for_each(|(phi, weight)| sum.add_outer(weight, phi, phi));
        sum
    }

    /// The sum over all lags of the mean of ε[0] ε[k]ᵀ, for an ε of mean 0.
    pub fn long_run(&self, dependence: Dependence) -> OrWhyNot<Matrix> {
        if let Dependence::Repeats(stay) = dependence {
            return Ok(self.second_moment((1.0 + stay) / (1.0 - stay)));
        }
        let (process, d) = (&self.mdp.process, self.mdp.features.width());
        let (mut means, mut mean) = (Matrix::zeros(process.chain.states.len(), d), vec![0.0; d]);
        for (i, (sample, weight)) in process.samples.iter().zip(process.weights()).enumerate() {
            add_scaled(
                means.row_mut(sample.state),
                sample.probability * self.multiples[i],
                self.phi(i),
            );
            add_scaled(&mut mean, weight * self.multiples[i], self.phi(i));
        }
        // The mean is only what rounding left in x*, but a slow chain would add it up.
        let (u, rounding) = process.chain.poisson(d, |s, j| means[(s, j)] - mean[j]);
        let size = self.largest(0..self.multiples.len());
        let kept = rounding * size <= 1e-6 * largest(u.rows().map(norm)).max(size);
        if !kept {
            return Err(
                "the chain is so close to splitting that rounding has taken its digits".into()
            );
        }
        // W = ε + U(s⁺) − U(s) is its mean given the sample, plus the scatter of U(s⁺) about that.
        let (mut ahead, mut used) =
            (Matrix::zeros(process.laws.len(), d), vec![0.0; process.laws.len()]);
        for (k, law) in process.laws.iter().enumerate() {
            law.iter().for_each(|&(next, p)| add_scaled(ahead.row_mut(k), p, u.row(next)));
        }
        let mut sum = Matrix::zeros(d, d);
        for (i, (sample, weight)) in process.samples.iter().zip(process.weights()).enumerate() {
            let mut w = difference(ahead.row(sample.then), u.row(sample.state));
            add_scaled(&mut w, self.multiples[i], self.phi(i));
            sum.add_outer(weight, &w, &w);
            used[sample.then] += weight;
        }
        for (k, law) in process.laws.iter().enumerate().filter(|(k, _)| used[*k] > 0.0) {
            for &(next, p) in law {
                let scatter = difference(u.row(next), ahead.row(k));
                sum.add_outer(used[k] * p, &scatter, &scatter);
            }
        }
        Ok(sum)
    }
}

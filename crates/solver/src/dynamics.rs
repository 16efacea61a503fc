//! A rule inside its balls, where a step is affine: z ← z + Λ B̂(ξ) u, with u = (z − z*, 1).
//!
//! B̂ has the mean B. Its noise Δ = B̂ − B has, given one sample, the sum V over all later ones.

use std::sync::Arc;

use linalg::{Matrix, add_scaled, difference};
use sampler::Dependence;

use crate::objective::{Domain, Objective};
use crate::rule::Rule;
use crate::stepping::Sizes;
use crate::stretch::Stretch;

/// Far enough from z* that a large reward takes no digit from a slope.
const FAR: f64 = (1u128 << 100) as f64;
/// The samples whose noise is multiplied out at once.
const CHUNK: usize = 256;

/// A rule on a model.
#[derive(Clone)]
pub struct Dynamics {
    /// The model's saddle problem, whose solution is z*.
    pub objective: Arc<Objective>,
    /// An MDP's rule. With none it is descent and ascent, or `lsa`.
    pub rule: Option<Rule>,
    /// What y's step is multiplied by.
    pub dual_ratio: f64,
    /// The balls that x and y are projected on.
    pub domain: Domain,
    /// How the samples depend on each other.
    pub dependence: Dependence,
}

/// The mean of a step.
pub struct MeanStep<'a> {
    dynamics: &'a Dynamics,
    b: Matrix,
}

/// What the noise adds to a step.
pub struct Fluctuations {
    /// The mean of Δ ⊗ (Δ + 2V), whose symmetric part is the sum over all lags of that of Δ ⊗ Δ.
    products: Matrix,
    /// The mean of VΔ, through x and through y. It is the bias that dependent samples leave.
    biases: [Matrix; 2],
}

impl Dynamics {
    /// The solution z*, about which the steps are written.
    pub fn centre(&self) -> &[f64] {
        &self.objective.solution
    }

    /// The diagonal of Λ.
    pub fn steps(&self, sizes: Sizes) -> Vec<f64> {
        let step = |i| {
            if i < self.objective.primal() { sizes.alpha } else { sizes.dual * self.dual_ratio }
        };
        (0..self.centre().len()).map(step).collect()
    }

    fn direction(&self, z: &[f64], sample: usize) -> Vec<f64> {
        let mut direction = vec![0.0; z.len()];
        if let Some((rule, mdp)) = self.rule.zip(self.objective.mdp()) {
            rule.direction(mdp, z, sample, &mut direction);
        } else {
            self.objective.gradient(z, sample, &mut direction);
            direction.iter_mut().for_each(|entry| *entry = -*entry);
        }
        direction
    }

    /// What a move of z along a vector adds to a sample's direction, from a point far out along it.
    pub(crate) fn slope_along(&self, sample: usize, vector: &[f64]) -> Vec<f64> {
        let at = |distance: f64| {
            self.direction(&Vec::from_iter(vector.iter().map(|entry| distance * entry)), sample)
        };
        difference(&at(FAR), &at(0.0)).into_iter().map(|change| change / FAR).collect()
    }

    /// A sample's B̂: its slope along each axis, and then its direction at z*.
    fn slopes(&self, sample: usize) -> Matrix {
        let n = self.centre().len();
        let axes = Matrix::identity(n);
        let mut columns = Vec::from_iter(axes.rows().map(|axis| self.slope_along(sample, axis)));
        columns.push(self.direction(self.centre(), sample));
        Matrix::from_fn(n, n + 1, |i, j| columns[j][i])
    }

    fn weights(&self) -> impl Iterator<Item = (usize, f64)> {
        self.objective.model.process().weights().enumerate().filter(|sample| sample.1 > 0.0)
    }

    /// The mean step, whose matrix is B.
    pub fn mean_step(&self) -> MeanStep<'_> {
        let n = self.centre().len();
        let mut b = Matrix::zeros(n, n + 1);
        match self.rule.and_then(|rule| traced_slopes(rule, &self.objective)) {
            Some(slopes) => b = slopes,
            None => self.weights().for_each(|(i, weight)| b.add_scaled(weight, &self.slopes(i))),
        }
        // What rounding leaves of the direction at a solution would add up over 1e18 steps.
        (0..n).filter(|_| self.objective.is_solvable).for_each(|i| b[(i, n)] = 0.0);
        MeanStep { dynamics: self, b }
    }

    /// Visits each sample's probability, Δ and V, for some numbers `of` a sample. Gives the share of
    /// them that rounding may have put V off by.
    fn visit_noise(
        &self,
        of: impl Fn(usize) -> Vec<f64>,
        mut visit: impl FnMut(f64, &[f64], &[f64]),
    ) -> f64 {
        let process = self.objective.model.process();
        let width = of(0).len();
        let mut by_state = Matrix::zeros(process.chain.states.len(), width);
        let mut mean = vec![0.0; width];
        for (i, sample) in process.samples.iter().enumerate() {
            add_scaled(by_state.row_mut(sample.state), sample.probability, &of(i));
        }
        by_state
            .rows()
            .zip(&process.chain.stationary)
            .for_each(|(row, &pi)| add_scaled(&mut mean, pi, row));
        let solve = || process.chain.poisson(width, |state, j| by_state[(state, j)] - mean[j]);
        let solution = (self.dependence == Dependence::Chain).then(solve);
        for (sample, weight) in self.weights() {
            let delta = difference(&of(sample), &mean);
            let mut later = vec![0.0; width];
            if let Dependence::Repeats(stay) = self.dependence {
                add_scaled(&mut later, stay / (1.0 - stay), &delta);
            } else if let Some((u, _)) = &solution {
                let law = &process.laws[process.samples[sample].then];
                law.iter().for_each(|&(next, p)| add_scaled(&mut later, p, u.row(next)));
            }
            visit(weight, &delta, &later);
        }
        solution.map_or(0.0, |solution| solution.1)
    }

    /// The long-run covariance of the direction at z*, up to an antisymmetric part. With a trace
    /// or on a large chain it is not known, and the identity stands for it.
    pub fn covariance(&self) -> Matrix {
        if self.objective.trace.is_some()
            || self.objective.model.process().chain.too_large().is_some()
        {
            return Matrix::identity(self.centre().len());
        }
        let mut sum = Matrix::zeros(self.centre().len(), self.centre().len());
        self.visit_noise(
            |sample| self.direction(self.centre(), sample),
            |weight, delta, later| {
                sum.add_outer(weight, delta, delta);
                sum.add_outer(2.0 * weight, delta, later);
            },
        );
        sum
    }

    /// The largest norm of a sample's B̂ and that of its V, added, as maps of z. A step must be small
    /// against the inverse of this for the iteration to be nearly Gaussian.
    pub fn roughness(&self) -> f64 {
        let all = Vec::from_iter(0..self.centre().len());
        let mut most = [0.0f64; 2];
        let mean = self.mean_step().b.pick(&all, &all);
        self.visit_noise(
            |sample| self.slopes(sample).pick(&all, &all).entries().into(),
            |_, delta, later| {
                let [mut own, later] =
                    [delta, later].map(|entries| Matrix::new(all.len(), entries.into()));
                own.add_scaled(1.0, &mean);
                for (most, matrix) in
                    most.iter_mut().zip([own, later]).filter(|(most, m)| m.frobenius() > **most)
                {
                    *most = most.max(matrix.norm());
                }
            },
        );
        most[0] + most[1]
    }

    /// The noise's second moments, unless the chain is so slow that rounding has taken their digits.
    pub fn fluctuations(&self) -> Option<Fluctuations> {
        let n = self.centre().len();
        let primal = self.objective.primal();
        let width = n * (n + 1);
        let mut chunk = [Vec::new(), Vec::new()];
        let mut products = Matrix::zeros(width, width);
        let mut biases = [0, 1].map(|_| Matrix::zeros(n, n + 1));
        let mut multiply = |chunk: &mut [Vec<f64>; 2]| {
            let [left, right] = std::mem::take(chunk).map(|entries| Matrix::new(width, entries));
            products.add_scaled(1.0, &left.transposed().times(&right));
        };
        let rounding = self.visit_noise(
            |sample| self.slopes(sample).entries().into(),
            |weight, delta, later| {
                if chunk[0].len() == CHUNK * width {
                    multiply(&mut chunk);
                }
                chunk[0].extend(delta);
                chunk[1].extend(
                    delta.iter().zip(later).map(|(delta, later)| weight * (delta + 2.0 * later)),
                );
                for (i, k) in (0..n).flat_map(|i| (0..n).map(move |k| (i, k))) {
                    let bias = biases[usize::from(k >= primal)].row_mut(i);
                    let through = later[i * (n + 1) + k];
                    add_scaled(bias, weight * through, &delta[k * (n + 1)..]);
                }
            },
        );
        multiply(&mut chunk);
        (rounding <= 1e-3).then_some(Fluctuations { products, biases })
    }
}

/// B, if there is a trace. With v = b − Ax, x and y each move along a matrix times y, and perhaps v.
fn traced_slopes(rule: Rule, objective: &Objective) -> Option<Matrix> {
    let (mdp, trace) = objective.mdp().zip(objective.trace)?;
    let mdp::Quadratic { a, b, m, .. } = &objective.mean;
    let d = objective.primal();
    let v = difference(b, &a.apply(&objective.solution[..d]));
    // The behavior policy ends its episodes where γ is 1, so its trace has a mean.
    let on_policy = (rule == Rule::Htd).then(|| mdp.on_policy().traced_means(&trace).ok());
    let m = on_policy.flatten().map_or_else(|| m.clone(), |means| means.a.transposed());
    let along = |half: usize, i: usize, j: usize| match (rule, half) {
        (Rule::Td, 0) => (1.0, 0.0),
        (Rule::Td, _) => (0.0, 0.0),
        (Rule::Gtd | Rule::Gtd2, 0) => (0.0, a[(j, i)]),
        (_, 0) => (1.0, a[(j, i)] - m[(i, j)]),
        (Rule::Tdrc { beta }, _) => (1.0, -m[(i, j)] - beta * f64::from(i == j)),
        _ => (1.0, -m[(i, j)]),
    };
    Some(Matrix::from_fn(2 * d, 2 * d + 1, |row, column| {
        let i = row % d;
        let j = column % d;
        let (of_v, of_y) = along(row / d, i, j);
        [-of_v * a[(i, j)], of_y, of_v * v[i]][column / d]
    }))
}

impl MeanStep<'_> {
    /// One step of these sizes: E = ΛB + weight·K.
    pub fn of(&self, sizes: Sizes) -> Stretch {
        let steps = self.dynamics.steps(sizes);
        let n = self.b.height();
        let entry = |i: usize, j| {
            if i < n { steps[i] * self.b[(i, j)] } else { sizes.weight * f64::from(i - n == j) }
        };
        Stretch { change: Matrix::from_fn(2 * n, n + 1, entry), noise: None }
    }

    /// The same with its bias, and with its noise where the mean of uuᵀ is `q`.
    pub fn noisy(
        &self,
        sizes: Sizes,
        Fluctuations { products, biases }: &Fluctuations,
        q: &Matrix,
    ) -> Stretch {
        let steps = self.dynamics.steps(sizes);
        let n = self.b.height();
        let mut change = self.of(sizes).change;
        let mut noise = Matrix::zeros(2 * n, 2 * n);
        for i in 0..n {
            for (bias, through) in biases.iter().zip([steps[0], steps[n - 1]]) {
                add_scaled(change.row_mut(i), steps[i] * through, bias.row(i));
            }
            for j in 0..n {
                let along =
                    |k: usize| linalg::dot(&products.row(i * (n + 1) + k)[j * (n + 1)..], q.row(k));
                let half = 0.5 * steps[i] * steps[j] * (0..=n).map(along).sum::<f64>();
                noise[(i, j)] += half;
                noise[(j, i)] += half;
            }
        }
        Stretch { change, noise: Some(noise) }
    }
}

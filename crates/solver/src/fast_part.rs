//! What changes when a part of a step does not shrink with its size, as under momentum.
//!
//! A kick from one sample then spreads through z over the next few steps, by powers of M = I + ΛB.

use std::sync::{Mutex, PoisonError};

use linalg::{Matrix, add_scaled, largest, norm};
use sampler::Dependence;

use crate::dynamics::{Dynamics, MeanStep};
use crate::stepping::Sizes;

/// The most states times entries of z. The bias takes some products of matrices of that order at each size.
const ORDER: usize = 4096;
/// Kicks and the chain are followed for up to 2 to this power steps.
const DOUBLINGS: usize = 30;

/// What the bias is made of: the sum over k ≥ 1 of the mean of Δ[t + k] Mᵏ⁻¹ Λ Δ[t].
pub(crate) struct Echoes {
    chain: Option<ChainEchoes>,
    /// The last bias that was asked for. A constant step asks for no other.
    last: Mutex<Option<(Sizes, Matrix)>>,
}

struct ChainEchoes {
    /// For each state, the mean Δ of the samples drawn in it, without its last column.
    ahead: Matrix,
    /// For each state, the sum of Δ over the samples that lead to it, weighted by their probabilities.
    behind: Matrix,
    /// P less its limit, and its squares until they vanish.
    powers: Vec<Matrix>,
}

impl Echoes {
    pub fn new(dynamics: &Dynamics) -> Result<Self, String> {
        let follows_chain = dynamics.dependence == Dependence::Chain;
        let chain = follows_chain.then(|| ChainEchoes::new(dynamics)).transpose()?;
        Ok(Self { chain, last: Mutex::default() })
    }

    /// The bias of each row of B̂ at these sizes. `products` is the mean of Δ ⊗ (Δ + 2V).
    pub fn bias(&self, mean: &MeanStep, sizes: Sizes, products: &Matrix) -> Matrix {
        let last = || self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, bias)) = last().as_ref().filter(|known| known.0 == sizes) {
            return bias.clone();
        }
        let bias = match (&self.chain, mean.dynamics.dependence) {
            (Some(chain), _) => chain.bias(mean, sizes),
            (None, Dependence::Repeats(stay)) => bias_of_repeats(mean, sizes, products, stay),
            (None, Dependence::Chain) => unreachable!("the chain's part was made"),
        };
        *last() = Some((sizes, bias.clone()));
        bias
    }
}

/// A sample k steps on is the same one with the probability stayᵏ, so the powers of M add up in closed form.
fn bias_of_repeats(mean: &MeanStep, sizes: Sizes, products: &Matrix, stay: f64) -> Matrix {
    let dynamics = mean.dynamics;
    let n = dynamics.centre().len();
    let spread = Matrix::identity(n).plus(-stay, &mean.map(sizes)).solve(&dynamics.gains(sizes));
    let factor = stay * (1.0 - stay) / (1.0 + stay);
    let mut bias = Matrix::zeros(dynamics.rows.len(), n + 1);
    for i in 0..dynamics.rows.len() {
        for (k, through) in spread.rows().enumerate() {
            for (product, through) in products.row(i * (n + 1) + k).chunks(n + 1).zip(through) {
                add_scaled(bias.row_mut(i), factor * through, product);
            }
        }
    }
    bias
}

impl ChainEchoes {
    fn new(dynamics: &Dynamics) -> Result<Self, String> {
        let process = dynamics.objective.model.process();
        let pi = &process.chain.stationary;
        let states = pi.len();
        let n = dynamics.centre().len();
        let count = dynamics.rows.len();
        if states * n > ORDER {
            return Err(format!(
                "a part of the rule's step does not shrink with its size, and the bias of that is worked out only while the states times the numbers remembered are at most {ORDER}; here they are {states} times {n}"
            ));
        }
        let mean = dynamics.mean_step().b;
        let mut moves = Matrix::from_fn(states, states, |_, next| -pi[next]);
        let mut ahead = Matrix::zeros(states, count * n);
        let mut behind = Matrix::zeros(states, count * (n + 1));
        for (position, sample) in process.samples.iter().enumerate() {
            let delta = dynamics.of_sample(position).plus(-1.0, &mean);
            for (to, row) in ahead.row_mut(sample.state).chunks_mut(n).zip(delta.rows()) {
                add_scaled(to, sample.probability, row);
            }
            for &(next, p) in &process.laws[sample.then] {
                moves[(sample.state, next)] += sample.probability * p;
                add_scaled(
                    behind.row_mut(next),
                    pi[sample.state] * sample.probability * p,
                    delta.entries(),
                );
            }
        }
        let mut powers = vec![moves];
        while let Some(power) = powers.last().filter(|power| power.largest_entry() > 1e-7) {
            if powers.len() == DOUBLINGS {
                return Err("a part of the rule's step does not shrink with its size, and the bias of that cannot be worked out on a chain that is periodic, or nearly split".into());
            }
            powers.push(power.times(power));
        }
        Ok(Self { ahead, behind, powers })
    }

    /// With U(s) the sum over k ≥ 0 of (Pᵏ ahead)(s) Mᵏ, the bias is the sum over s of U(s) Λ behind(s).
    fn bias(&self, mean: &MeanStep, sizes: Sizes) -> Matrix {
        let dynamics = mean.dynamics;
        let n = dynamics.centre().len();
        let mut map = mean.map(sizes);
        let mut u = self.ahead.clone();
        for power in &self.powers {
            let later = Matrix::new(n, power.times(&u).entries().into()).times(&map);
            add_scaled(u.entries_mut(), 1.0, later.entries());
            map = map.times(&map);
        }
        let mut bias = Matrix::zeros(dynamics.rows.len(), n + 1);
        for (u, behind) in u.rows().zip(self.behind.rows()) {
            let kick = dynamics.gained(sizes, &Matrix::new(n + 1, behind.into()));
            bias.add_scaled(1.0, &Matrix::new(n, u.into()).times(&kick));
        }
        bias
    }
}

impl MeanStep<'_> {
    /// The share of itself by which one sample's noise, as it spreads, can change the part of the error that
    /// the noise is in proportion to. `noise` bounds each entry of Δ, as a map of z. The rate at which x
    /// itself settles is added.
    pub(crate) fn felt_change(&self, sizes: Sizes, noise: &Matrix) -> f64 {
        let dynamics = self.dynamics;
        let n = dynamics.centre().len();
        let primal = dynamics.objective.primal();
        let is_noisy = |j: usize| noise.rows().any(|row| row[j] > 1e-9 * noise.largest_entry());
        let felt = Vec::from_iter((0..n).filter(|&j| j < primal || is_noisy(j)));
        // The bounds have no signs, so each row's kick is followed apart from the others.
        let gains = dynamics.gains(sizes);
        let kicks = Matrix::from_fn(n, noise.height(), |i, k| gains[(i, k)] * norm(noise.row(k)));
        let mut map = self.map(sizes);
        let mut rates = map.plus(-1.0, &Matrix::identity(n)).singular_values();
        linalg::sort(&mut rates);
        let still = (0..n).filter(|&j| dynamics.rows.iter().all(|row| row.entry != j)).count();
        let settling = rates[(still + primal).min(n) - 1];

        let size = |spread: &Matrix| largest(felt.iter().map(|&i| norm(spread.row(i))));
        let mut most = size(&kicks);
        // A kick is followed until x would have settled, or grown.
        let doublings = (-settling.log2()).clamp(0.0, DOUBLINGS as f64) as usize;
        for _ in 0..=doublings {
            most = most.max(size(&map.times(&kicks)));
            map = map.times(&map);
        }
        most + settling
    }
}

//! The binomial distribution, from the ratio of each probability to the next.
//!
//! That needs no special function, and stays accurate for any number of trials.

/// A probability this far under the mode's changes no digit that is used.
const NEGLIGIBLE: f64 = 1e-30;

pub(crate) struct Binomial {
    /// The least count that is not negligible.
    first: u64,
    /// P(X ≤ k), from `first` on.
    cumulative: Vec<f64>,
}

impl Binomial {
    /// The successes in `n` trials that each fail with probability `failure`.
    pub(crate) fn new(n: u64, failure: f64) -> Self {
        let odds = (1.0 - failure) / failure;
        let trials = n as f64;
        let mode = (((trials + 1.0) * (1.0 - failure)) as u64).min(n);
        let rise = |k: u64| odds * (trials - k as f64) / (k + 1) as f64;
        let slide = |weight: &mut f64, ratio: f64| {
            *weight *= ratio;
            Some(*weight).filter(|weight| *weight > NEGLIGIBLE)
        };
        let mut weights: Vec<f64> =
            (0..mode).rev().map(|k| rise(k).recip()).scan(1.0, slide).collect();
        let first = mode - weights.len() as u64;
        weights.reverse();
        weights.push(1.0);
        weights.extend((mode..n).map(rise).scan(1.0, slide));

        let total = weights.iter().sum::<f64>();
        let mut sum = 0.0;
        let cumulative = weights.iter().map(|weight| {
            sum += weight;
            sum / total
        });
        Self { first, cumulative: cumulative.collect() }
    }

    /// P(X ≤ k), the chance of at most k successes.
    pub(crate) fn at_most(&self, k: u64) -> f64 {
        k.checked_sub(self.first)
            .map_or(0.0, |i| self.cumulative.get(i as usize).copied().unwrap_or(1.0))
    }

    /// The least k with P(X ≤ k) ≥ p.
    pub(crate) fn quantile(&self, p: f64) -> u64 {
        self.first + self.cumulative.partition_point(|&cumulative| cumulative < p) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_cases_match_enumeration() {
        let binomial = Binomial::new(10, 0.25);
        for k in 0..=10 {
            let outcomes = (0..1u32 << 10).map(u32::count_ones).filter(|&ones| ones <= k);
            let chance = |ones: u32| 0.75f64.powi(ones as i32) * 0.25f64.powi(10 - ones as i32);
            assert!((binomial.at_most(k.into()) - outcomes.map(chance).sum::<f64>()).abs() < 1e-14);
        }
    }

    #[test]
    fn a_hundred_million_fair_trials_match_stirling() {
        let middle = (2.0 / (std::f64::consts::PI * 1e8)).sqrt();
        let found = Binomial::new(100_000_000, 0.5).at_most(50_000_000);
        assert!((found - (0.5 + middle / 2.0)).abs() < 1e-11);
    }
}

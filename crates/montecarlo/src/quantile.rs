//! Quantiles as order statistics, with distribution-free intervals.

use report::{Estimate, Real};

use crate::binomial::Binomial;
use crate::histogram::Histogram;

impl Histogram {
    /// The value that a share δ of the values exceeds. The interval's ends round outward.
    pub fn quantile(&self, delta: f64) -> Estimate {
        let [lower, upper] = interval_ranks(self.count, delta);
        let [value, lower, upper] = self.bins_at([rank(self.count, delta), lower, upper]);
        Estimate {
            value: Real(value[0].midpoint(value[1])),
            lower: Real(lower[0]),
            upper: Real(upper[1]),
        }
    }
}

/// ⌈(1 − δ) n⌉, with δ read as the shortest decimal that gives it: the one that was typed.
pub fn rank(n: u64, delta: f64) -> u64 {
    n - solver::share_of(n, delta)[0]
}

fn interval_ranks(n: u64, delta: f64) -> [u64; 2] {
    let below = Binomial::new(n, delta);
    [below.quantile(0.025), below.quantile(0.975) + 1]
}

/// The chance that `count` or more of `n` values exceed their true 1 − δ quantile.
pub fn chance_of_exceedances(n: u64, delta: f64, count: u64) -> f64 {
    Binomial::new(n, delta).at_most(n - count)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    fn of(values: impl IntoIterator<Item = f64>) -> Histogram {
        let mut histogram = Histogram::default();
        histogram.record(&Vec::from_iter(values));
        histogram
    }

    #[test]
    fn ranks_read_delta_as_a_decimal() {
        assert_eq!(
            [rank(100, 0.93), rank(1000, 0.18), rank(5, 0.5), rank(7, 1e-300)],
            [7, 820, 3, 7]
        );
        assert_eq!(interval_ranks(1000, 0.05), [936, 964]);
        assert!((of((1..=100).map(f64::from)).quantile(0.93).value.0 - 7.0).abs() < 0.014);
    }

    #[test]
    fn values_that_are_not_finite_rank_last() {
        let histogram = of([1.0, f64::INFINITY, 2.0, f64::NAN, 3.0]);
        assert_eq!(histogram.quantile(0.5).value.0, 3.0);
        assert_eq!(histogram.quantile(0.1).value.0, f64::INFINITY);
        assert_eq!(histogram.diverged, 2);
    }

    #[test]
    fn an_end_beyond_the_sample_does_not_exist() {
        let interval = of((1..=100).map(f64::from)).quantile(0.001);
        assert!(interval.value.0 == 100.0 && interval.upper.0.is_nan());
        assert!(Histogram::default().quantile(0.5).value.0.is_nan());
    }

    /// Each δ fails by chance with probability under 4e-5: four standard errors, on one side.
    #[test]
    fn intervals_cover_the_true_quantile() {
        const RUNS: u32 = 2000;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for delta in [0.5, 0.1, 0.02] {
            let covers = |_: &u32| {
                let interval =
                    of((0..500).map(|_| -(1.0 - rng.random::<f64>()).ln())).quantile(delta);
                (interval.lower.0..=interval.upper.0).contains(&-delta.ln())
            };
            let rate = (0..RUNS).filter(covers).count() as f64 / f64::from(RUNS);
            let std_error = (0.95 * 0.05 / f64::from(RUNS)).sqrt();
            assert!(rate > 0.95 - 4.0 * std_error && rate < 0.99, "{delta}: {rate}");
        }
    }
}

//! How heavy a sample's upper tail is, by a generalised Pareto law through its largest values.
//!
//! Such a law with the shape k has moments of the orders under 1/k. The values that are fitted and
//! the estimator, Zhang and Stephens' (2009), are those of Pareto-smoothed importance sampling.

use crate::histogram::Histogram;

/// No law is fitted to fewer values.
const FEWEST: u64 = 5;
/// Largest values that lie within this share of each other fill too few bins to show a tail.
const FLAT: f64 = 0.01;
/// The values of the law's parameter that the estimate averages over.
const CANDIDATES: u32 = 40;

/// What the largest values of a sample show of its tail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UpperTail {
    /// They are all about the same.
    Flat,
    /// Too few of them stand out from the rest for a law to be fitted.
    TooFew,
    /// They follow a generalised Pareto law.
    Pareto {
        /// Its shape k. An exponential tail has 0, and a bounded one less.
        shape: f64,
        /// The number n of values that were fitted. The shape has the standard error (1 + k)/√n.
        values: f64,
    },
}

/// Values that exceed the threshold by the same amount.
struct Excess {
    size: f64,
    count: f64,
}

impl Histogram {
    /// The tail of its values to a positive power. They must all be finite.
    pub fn upper_tail(&self, power: f64) -> UpperTail {
        let Some([least, largest]) = self.range else { return UpperTail::TooFew };
        let fitted = (self.count / 5).min((3.0 * (self.count as f64).sqrt()) as u64);
        let [[_, threshold]] = self.bins_at([self.count - fitted]);
        let lowest_seen = if fitted < FEWEST { least } else { threshold };
        if largest <= (1.0 + FLAT) * lowest_seen {
            return UpperTail::Flat;
        }
        // In units of the largest value, so that no power overflows.
        let powered = |value: f64| libm::pow(value / largest, power);
        let above = self.bins().filter(|([low, _], _)| *low > threshold);
        let excesses = Vec::from_iter(above.map(|([low, high], count)| Excess {
            size: powered(low.midpoint(high)) - powered(threshold),
            count: count as f64,
        }));
        let count: f64 = excesses.iter().map(|excess| excess.count).sum();
        if count < FEWEST as f64 {
            // Above many equal values, a few that are not far above them show no tail either.
            let is_near = fitted >= FEWEST && powered(threshold) > 0.5;
            return if is_near { UpperTail::Flat } else { UpperTail::TooFew };
        }
        UpperTail::Pareto { shape: shape(&excesses, count), values: count }
    }
}

/// The shape of the law through `count` excesses, which ascend.
///
/// With θ = k / scale, the likeliest shape is k(θ) = the mean of ln(1 + θx). The estimate of θ is the
/// mean of some candidates, each weighted by its likelihood.
fn shape(excesses: &[Excess], count: f64) -> f64 {
    let shape_at = |theta: f64| {
        let logarithms = excesses.iter().map(|x| x.count * libm::log1p(theta * x.size));
        logarithms.sum::<f64>() / count
    };
    let largest = excesses[excesses.len() - 1].size;
    let mut passed = 0.0;
    let quartile = excesses.iter().find(|excess| {
        passed += excess.count;
        passed >= count / 4.0
    });
    // A power may leave the lower values no digits beside the largest. The shape is then huge anyway.
    let quartile = quartile.map_or(largest, |excess| excess.size).max(1e-100 * largest);

    let thetas = (1..=CANDIDATES).map(|j| {
        let spread = (f64::from(CANDIDATES) / (f64::from(j) - 0.5)).sqrt() - 1.0;
        spread / (3.0 * quartile) - 1.0 / largest
    });
    let log_likelihoods = Vec::from_iter(thetas.map(|theta| {
        let k = shape_at(theta);
        (theta, count * (libm::log(theta / k) - k - 1.0))
    }));
    let best = log_likelihoods.iter().map(|(_, value)| *value).fold(f64::NEG_INFINITY, f64::max);
    let mut weighted = 0.0;
    let mut total = 0.0;
    for (theta, value) in log_likelihoods.into_iter().filter(|(_, value)| !value.is_nan()) {
        let weight = libm::exp(value - best);
        weighted += weight * theta;
        total += weight;
    }
    shape_at(weighted / total)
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

    /// U^−k is Pareto with the shape k, and its p-th power with pk. Each of the six fits fails by
    /// chance with probability 6e-5: four standard errors.
    #[test]
    fn the_shape_of_a_pareto_law_is_found_at_any_power() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for k in [0.1, 0.3, 0.8] {
            let histogram = of((0..100_000).map(|_| (1.0 - rng.random::<f64>()).powf(-k)));
            for power in [1.0, 2.0] {
                let UpperTail::Pareto { shape, values } = histogram.upper_tail(power) else {
                    panic!("no fit");
                };
                let std_error = (1.0 + power * k) / values.sqrt();
                assert!((shape - power * k).abs() < 4.0 * std_error, "{k}, {power}: {shape}");
            }
        }
    }

    #[test]
    fn a_constant_is_flat_and_a_few_outliers_cannot_be_fitted() {
        assert_eq!(of([2.0; 8]).upper_tail(2.0), UpperTail::Flat);
        assert_eq!(of([0.0; 1000]).upper_tail(2.0), UpperTail::Flat);
        assert_eq!(of((1..=20).map(f64::from)).upper_tail(1.0), UpperTail::TooFew);
        assert_eq!(of([1.0; 1000].into_iter().chain([5.0; 3])).upper_tail(1.0), UpperTail::TooFew);
    }

    #[test]
    fn a_rare_second_value_has_a_bounded_tail() {
        let two_values = of([0.0; 9900].into_iter().chain([1.0; 100]));
        assert!(matches!(two_values.upper_tail(2.0), UpperTail::Pareto { shape: ..0.0, .. }));
    }
}

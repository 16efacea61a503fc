//! The mean of a power of a histogram's values, which its bins can only bracket.

use report::{Estimate, Moments, Real};

use crate::histogram::Histogram;

/// The mean of a power.
#[derive(Clone, Copy, Debug)]
pub struct PowerMean {
    /// The least and the most that it can be. They are equal for the powers 1 and 2.
    pub between: [f64; 2],
    /// The standard error of the mean.
    pub std_error: f64,
    /// The share of it that the largest value supplies.
    pub largest_share: f64,
}

impl Histogram {
    /// The mean of the values to a positive power. It is NaN if any of them is not finite.
    pub fn power_mean(&self, power: f64) -> PowerMean {
        let Moments { mean, std_error, max, .. } = self.moments();
        let n = self.count as f64;
        // In units of the largest value, so that the squares neither overflow nor vanish.
        let unit = if max.0 == 0.0 { 1.0 } else { max.0 };
        let bins = Vec::from_iter(
            self.bins()
                .map(|(ends, count)| (ends.map(|end| (end / unit).powf(power)), count as f64)),
        );
        let over_bins = |of: &dyn Fn([f64; 2]) -> f64| {
            bins.iter().map(|bin| bin.1 * of(bin.0)).sum::<f64>() / n
        };
        let [low, high] = [0, 1].map(|side| over_bins(&|ends| ends[side]));
        // Each value as far from the mean as its bin allows, so the error is never too small.
        let variance =
            over_bins(&|[bottom, top]| (top - low).max(high - bottom).powi(2)) / (n - 1.0);
        let [low, high, error] = [low, high, variance.sqrt()].map(|x| x * unit.powf(power));
        let (between, std_error) = match power {
            1.0 => ([mean.0; 2], std_error.0),
            2.0 if self.count > 1 => ([mean.0.powi(2) + (n - 1.0) * std_error.0.powi(2); 2], error),
            _ => ([low, high], error),
        };
        PowerMean { between, std_error, largest_share: max.0.powf(power) / (n * between[0]) }
    }
}

impl PowerMean {
    /// The mean with its normal 95% interval, whose ends round outward.
    pub fn estimate(&self) -> Estimate {
        let [low, high] = self.between;
        let half = Estimate::Z * self.std_error;
        Estimate {
            value: Real(low.midpoint(high)),
            lower: Real(low - half),
            upper: Real(high + half),
        }
    }
}

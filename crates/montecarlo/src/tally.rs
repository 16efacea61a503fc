//! All that is kept of one measure at one horizon.

use serde::{Deserialize, Serialize};

use crate::Histogram;

/// A distribution, its exceedances, and its first few values.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    /// Every value.
    pub histogram: Histogram,
    /// For each limit, how many values are above it or are not finite.
    pub exceedances: Vec<u64>,
    /// The top 32 bits of the values of the run's first trajectories. Slopes take the correlation
    /// between horizons from these.
    first: Vec<u32>,
}

impl Tally {
    /// Adds the values of the next trajectories, and keeps the first `keep` of them.
    pub(crate) fn record(&mut self, values: &[f64], limits: &[f64], keep: usize) {
        self.histogram.record(values);
        self.exceedances.resize(limits.len(), 0);
        for (count, limit) in self.exceedances.iter_mut().zip(limits) {
            *count +=
                values.iter().filter(|value| !value.is_finite() || *value > limit).count() as u64;
        }
        self.first.extend(values.iter().take(keep).map(|value| (value.to_bits() >> 32) as u32));
    }

    /// Adds the tally of the trajectories that come next.
    pub(crate) fn merge(&mut self, next: &Self) {
        self.histogram.merge(&next.histogram);
        self.exceedances.resize(self.exceedances.len().max(next.exceedances.len()), 0);
        self.exceedances.iter_mut().zip(&next.exceedances).for_each(|(count, more)| *count += more);
        self.first.extend(&next.first);
    }

    pub(crate) fn first_values(&self) -> impl Iterator<Item = f64> {
        self.first.iter().map(|&top| f64::from_bits(u64::from(top) << 32))
    }
}

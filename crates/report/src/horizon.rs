//! What a report holds for one T.

use indexmap::IndexMap;

use crate::{Bound, ClaimResult, Estimate, Method, Real, Split, json_types};

/// Bounds by name.
pub type Bounds = IndexMap<String, Bound>;
/// Each measure but the gap, by name. `rmspbe` and `rmsve` are null where a case lacks them.
pub type ByMeasure = IndexMap<String, Option<Errors>>;

json_types! {
    /// The results at one T.
    pub struct Horizon {
        /// The number of steps.
        #[serde(rename = "T")]
        pub t: u64,
        /// How its estimates were made.
        #[serde(default)]
        pub method: Method,
        /// What splitting found, besides the quantiles.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub split: Option<Split>,
        /// What was simulated. `inspect` leaves it out.
        #[serde(flatten)]
        pub measured: Option<Measured>,
        /// The gap's quantiles and bounds.
        #[serde(flatten)]
        pub gap: Judged,
        /// The quantiles of the averaged iterate's RMSVE, with their bounds and printed rates.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub theorem2: Option<Judged>,
        /// Each of the user's own bounds, for the mean or for each delta.
        #[serde(default)]
        pub claims: Vec<ClaimResult>,
        /// Each other measure, such as `rmspbe` and `rmsve`, under its name.
        #[serde(flatten)]
        pub errors: ByMeasure,
    }

    /// The distributions at one T.
    pub struct Measured {
        /// How many trajectories reached T. They are the first, by index.
        pub trajectories: u64,
        /// The duality gap of the averaged iterate.
        pub gap: Option<Moments>,
        /// Points of the gap's tail, ascending: a value, and exactly how many gaps are above it.
        pub tail: Vec<(f64, u64)>,
        /// The same of each other series that a claim is about, and with no gap of the first error,
        /// under a name such as `distance.last`.
        #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
        pub tails: IndexMap<String, Vec<(f64, u64)>>,
    }

    /// Exact summaries of a distribution. One value that is not finite makes the mean null.
    #[derive(Copy)]
    pub struct Moments {
        /// The mean.
        pub mean: Real,
        /// The standard error of the mean.
        pub std_error: Real,
        /// The least value.
        pub min: Real,
        /// The greatest value.
        pub max: Real,
        /// How many values are not finite.
        pub diverged: u64,
    }

    /// An error, at both iterates. Splitting has only one of them.
    pub struct Errors {
        /// At the averaged iterate.
        pub average: Option<Spread>,
        /// At the last iterate.
        pub last: Option<Spread>,
    }

    /// A distribution that no bound is set beside.
    pub struct Spread {
        /// Its moments.
        #[serde(flatten)]
        pub moments: Moments,
        /// One for each delta.
        pub quantiles: Vec<Quantile>,
    }

    /// Quantiles with their bounds, and the bounds on the mean.
    #[derive(Default)]
    pub struct Judged {
        /// The bounds on the mean.
        pub mean_bounds: Bounds,
        /// Theorem 2's rates in expectation, as printed and with constant 1.
        #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
        pub mean_rates: IndexMap<String, Real>,
        /// One for each delta.
        pub quantiles: Vec<Quantile>,
    }

    /// The value that a share delta of the trajectories exceeds.
    #[derive(Default)]
    pub struct Quantile {
        /// The share.
        pub delta: f64,
        /// The order statistic, with its distribution-free interval. `inspect` leaves it out.
        #[serde(flatten)]
        pub estimate: Option<Estimate>,
        /// The bounds on it.
        pub bounds: Bounds,
        /// Theorem 2's rates with high probability, as printed and with constant 1.
        #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
        pub rates: IndexMap<String, Real>,
    }
}

impl Moments {
    /// The mean, with its normal 95% interval.
    pub fn estimate(self) -> Estimate {
        let [lower, upper] =
            [-Estimate::Z, Estimate::Z].map(|z| Real(self.mean.0 + z * self.std_error.0));
        Estimate { value: self.mean, lower, upper }
    }
}

impl Judged {
    /// Each δ with its bounds, and then the bounds on the mean.
    pub fn levels(&self) -> impl Iterator<Item = (Option<f64>, &Bounds)> {
        let quantiles =
            self.quantiles.iter().map(|quantile| (Some(quantile.delta), &quantile.bounds));
        quantiles.chain([(None, &self.mean_bounds)])
    }
}

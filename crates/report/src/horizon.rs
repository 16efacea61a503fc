//! What a report holds for one T.

use indexmap::IndexMap;

use crate::{Real, json_types};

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
        /// What was simulated. `inspect` leaves it out.
        #[serde(flatten)]
        pub measured: Option<Measured>,
        /// The gap's quantiles and bounds.
        #[serde(flatten)]
        pub gap: Judged,
        /// The quantiles of the averaged iterate's RMSVE, with their bounds and printed rates.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub theorem2: Option<Judged>,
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

    /// An error, at both iterates.
    pub struct Errors {
        /// At the averaged iterate.
        pub average: Spread,
        /// At the last iterate.
        pub last: Spread,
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

    /// An estimate with its 95% interval. An end is null if the run is too small to give it.
    #[derive(Copy)]
    pub struct Estimate {
        /// The estimate.
        pub value: Real,
        /// The lower end.
        pub lower: Real,
        /// The upper end.
        pub upper: Real,
    }

    /// A bound at one T and delta.
    #[derive(Default)]
    pub struct Bound {
        /// The bound.
        pub value: Real,
        /// What the run shows of it. A shard has none, and `inspect` can tell only `vacuous`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub verdict: Option<Verdict>,
        /// The bound over the measured quantile or mean.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub ratio: Option<Real>,
        /// For a quantile's bound, how many trajectories are above it for certain.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub exceedances: Option<u64>,
        /// How many may be, if that is more. Only a bound that was added after the run has this.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub exceedances_at_most: Option<u64>,
        /// Theorem 1's best tau.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub tau: Option<u64>,
        /// The distance from stationarity at that tau.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub eta: Option<Real>,
        /// The terms that add up to the bound.
        #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
        pub terms: IndexMap<String, Real>,
    }

    /// What a run shows of a bound: the first of these that applies.
    #[derive(Copy, Eq, PartialOrd, Ord, Hash)]
    #[serde(rename_all = "snake_case")]
    #[non_exhaustive]
    pub enum Verdict {
        /// More trajectories exceed it than chance allows.
        Violated,
        /// It could not have failed: it is no better than the trivial bound.
        Vacuous,
        /// The whole 95% interval is at or under it.
        Holds,
        /// It takes more trajectories to tell.
        Undecided,
    }
}

impl Moments {
    /// The mean, with its normal 95% interval.
    pub fn estimate(self) -> Estimate {
        const Z_95: f64 = 1.959_963_984_540_054;
        let [lower, upper] = [-Z_95, Z_95].map(|z| Real(self.mean.0 + z * self.std_error.0));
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

impl Bound {
    /// The bound that is the sum of these terms.
    pub fn of_terms<'a>(terms: impl IntoIterator<Item = (&'a str, f64)>) -> Self {
        let terms = IndexMap::from_iter(terms.into_iter().map(|(name, x)| (name.into(), Real(x))));
        Self { value: Real(terms.values().map(|term| term.0).sum()), terms, ..Self::default() }
    }

    /// The largest term, and its share of the bound.
    pub fn dominant_term(&self) -> Option<(&str, f64)> {
        let (name, term) = self.terms.iter().max_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
        Some((name, term.0 / self.value.get()?))
    }
}

impl Verdict {
    /// The word in the report.
    pub fn name(self) -> &'static str {
        match self {
            Self::Violated => "violated",
            Self::Vacuous => "vacuous",
            Self::Holds => "holds",
            Self::Undecided => "undecided",
        }
    }
}

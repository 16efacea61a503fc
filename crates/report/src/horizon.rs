//! What a report holds for one T: a distribution for each series, all of one shape.

use indexmap::IndexMap;

use crate::real::null_if_empty;
use crate::{Aspect, Bound, Estimate, Hazard, Method, Real, Sampled, Series, Split, json_types};

/// Bounds and claims, by name.
pub type Bounds = IndexMap<String, Bound>;
/// Points of a tail, ascending: a value, and exactly how many trajectories are above it.
pub type Tail = Vec<(f64, u64)>;

/// The results at one T.
#[derive(Clone, Debug, PartialEq)]
pub struct Horizon {
    /// The number of steps.
    pub t: u64,
    /// How its estimates were made.
    pub method: Method,
    /// How many trajectories reached T. `inspect` runs none, and has no count.
    pub reached: Option<u64>,
    /// One for each series that was measured, or that a bound is about.
    pub distributions: Vec<Distribution>,
    /// The mean of each series that is a vector.
    pub vectors: Vec<(Series, VectorMean)>,
    /// What splitting found, besides the quantiles.
    pub split: Option<Split>,
    /// What was known before the run that could make an estimate mislead.
    pub hazards: Vec<Hazard>,
}

/// One series, over the trajectories that reached a horizon.
#[derive(Clone, Debug, PartialEq)]
pub struct Distribution {
    /// The measure and the iterate that the values are of.
    pub series: Series,
    /// How many trajectories it is of.
    pub trajectories: u64,
    /// How it was estimated.
    pub method: Method,
    /// The exact summaries of the measure itself, to no power, if it was run.
    pub moments: Option<Moments>,
    /// Each quantile, and then the mean if there is one.
    pub readings: Vec<Reading>,
    /// The tail of the measure itself, if the report keeps it.
    pub tail: Option<Tail>,
}

/// A quantile or a mean, with the bounds on it.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    /// The quantile's δ. The mean has none.
    pub delta: Option<f64>,
    /// Infinite if diverged trajectories decide it, and NaN if it is withheld or was not measured.
    pub value: f64,
    /// The 95% interval. An end that is withheld or does not exist is NaN.
    pub interval: [f64; 2],
    /// Why the value or an end is withheld, and what would settle it.
    pub doubt: Option<String>,
    /// Whether it is known exactly. The ends of its interval are then the value itself.
    pub is_exact: bool,
    /// What the trajectories gave for an exact value, if there were any.
    pub sampled: Option<Sampled>,
    /// The built-in bounds and the claims that are about it.
    pub bounds: Bounds,
    /// Theorem 2's rates for it, as printed and with constant 1.
    pub rates: IndexMap<String, Real>,
}

json_types! {
    /// Exact summaries of a distribution. One value that is not finite makes the mean null.
    #[derive(Copy)]
    pub struct Moments {
        /// The mean of the values.
        pub mean: Real,
        /// Its standard error, as the values themselves give it. Under a `doubt` it is too small.
        pub std_error: Real,
        /// The least value of any trajectory.
        pub min: Real,
        /// The greatest value of any trajectory.
        pub max: Real,
        /// How many values are not finite.
        pub diverged: u64,
    }

    /// The mean of a vector over the trajectories. One vector that is not finite makes every number null.
    #[derive(Default)]
    pub struct VectorMean {
        /// The mean of each entry. It is null if there are no trajectories.
        #[serde(with = "null_if_empty")]
        #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<Real>>"))]
        pub mean: Vec<Real>,
        /// The same with no sampling, where the rule is affine.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub exact_mean: Option<Vec<Real>>,
        /// The standard error of each, as the values themselves give it. Under a `doubt` it is too small.
        #[serde(with = "null_if_empty")]
        #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<Real>>"))]
        pub std_error: Vec<Real>,
        /// The covariance of one trajectory's vector, if that has at most 64 entries.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub covariance: Option<Vec<Vec<Real>>>,
        /// The length of the mean, with a 95% interval that allows for the length of its noise.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub bias: Option<Estimate>,
        /// How many vectors are not finite.
        pub diverged: u64,
        /// Why the mean may be further off than its standard error says.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub doubt: Option<String>,
    }
}

impl Horizon {
    /// How many trajectories reached it.
    pub fn trajectories(&self) -> u64 {
        self.reached.unwrap_or(0)
    }

    /// Whether it belongs to a run, none of whose trajectories have come this far.
    pub fn is_unreached(&self) -> bool {
        self.reached == Some(0) && self.method != Method::Exact
    }

    /// The distribution of a series, if there is one.
    pub fn distribution(&self, series: &Series) -> Option<&Distribution> {
        self.distributions.iter().find(|distribution| distribution.series == *series)
    }

    /// The bias of a vector as a distribution, if a series is of that. It needs no claim.
    pub fn bias(&self, series: &Series) -> Option<Distribution> {
        let is_of = |own: &Series| *series == Series { aspect: Aspect::Bias, ..own.clone() };
        let (_, vector) = self.vectors.iter().find(|(own, _)| is_of(own))?;
        let reading = match &vector.exact_mean {
            Some(mean) => {
                let length = mean.iter().fold(0.0, |length, entry| entry.0.hypot(length));
                Reading::exactly(length, vector.sampled_bias(1.0))
            }
            None => Reading::new(None, vector.bias?, vector.doubt.clone()),
        };
        Some(Distribution {
            series: series.clone(),
            trajectories: self.trajectories(),
            method: self.method,
            moments: None,
            readings: vec![reading],
            tail: None,
        })
    }

    /// A series' quantile for a δ, or with none its mean.
    pub fn reading(&self, series: &Series, delta: Option<f64>) -> Option<&Reading> {
        self.distribution(series)?.reading(delta)
    }

    /// A series' mean, if that is known exactly.
    pub fn exact(&self, series: &Series) -> Option<f64> {
        self.reading(series, None).filter(|mean| mean.is_exact).map(|mean| mean.value)
    }

    /// Points of a series' tail, to the series' power, if the report keeps it.
    pub fn tail(&self, series: &Series) -> Option<Tail> {
        let points = self.distribution(&series.to_power(1.0))?.tail.as_ref()?;
        Some(points.iter().map(|&(value, above)| (value.powf(series.power), above)).collect())
    }
}

impl VectorMean {
    /// The length of the trajectories' own mean, to a power, as it stands beside an exact one.
    pub fn sampled_bias(&self, power: f64) -> Option<Sampled> {
        let estimate = self.bias?.map(|length| length.powf(power));
        Some(Sampled { estimate, missed_tail: false })
    }
}

impl Distribution {
    /// Its quantile for a δ, or with none its mean.
    pub fn reading(&self, delta: Option<f64>) -> Option<&Reading> {
        self.readings.iter().find(|reading| reading.delta == delta)
    }

    /// How many values are not finite.
    pub fn diverged(&self) -> u64 {
        self.moments.map_or(0, |moments| moments.diverged)
    }

    /// The standard error of its mean, unless that mean is in doubt.
    pub fn std_error(&self) -> Option<f64> {
        let is_sound = self.series.power == 1.0 && self.reading(None)?.doubt.is_none();
        self.moments.filter(|_| is_sound)?.std_error.get()
    }
}

impl Reading {
    /// An estimate with no bound beside it.
    pub fn new(delta: Option<f64>, estimate: Estimate, doubt: Option<String>) -> Self {
        let end = |end: Real| end.get().unwrap_or(f64::NAN);
        Self {
            delta,
            value: estimate.value.0,
            interval: [end(estimate.lower), end(estimate.upper)],
            doubt,
            is_exact: false,
            sampled: None,
            bounds: Bounds::new(),
            rates: IndexMap::new(),
        }
    }

    /// A mean that is known exactly, with no bound beside it.
    pub fn exactly(value: f64, sampled: Option<Sampled>) -> Self {
        Self { is_exact: true, sampled, ..Self::new(None, Estimate::exactly(value), None) }
    }

    /// The reading's value, with its interval.
    pub fn estimate(&self) -> Estimate {
        let [lower, upper] = self.interval.map(Real);
        Estimate { value: Real(self.value), lower, upper }
    }

    /// The bound or the claim of this name.
    pub fn bound(&self, name: &str) -> Option<&Bound> {
        self.bounds.get(name)
    }
}

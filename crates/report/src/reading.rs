//! Every series in one shape: a mean and some quantiles, each with its interval and its bounds.

use std::fmt::{self, Display};

use crate::{
    Bound, ByMeasure, Case, Estimate, Horizon, Judged, Moments, Quantile, Real, json_types,
};

json_types! {
    /// Where a measure is taken.
    #[derive(Copy, Eq, Hash)]
    #[serde(rename_all = "snake_case")]
    #[non_exhaustive]
    pub enum Iterate {
        /// At the averaged iterate.
        Average,
        /// At the last iterate.
        Last,
    }
}

impl Iterate {
    /// Both.
    pub const ALL: [Self; 2] = [Self::Average, Self::Last];

    /// The word in the report.
    pub fn name(self) -> &'static str {
        ["average", "last"][self as usize]
    }
}

/// A measure of an iterate. It displays as `rmspbe.last`.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// The measure's name.
    pub measure: String,
    /// The iterate.
    pub iterate: Iterate,
}

impl Series {
    /// A measure of an iterate.
    pub fn new(measure: &str, iterate: Iterate) -> Self {
        Self { measure: measure.into(), iterate }
    }

    /// The duality gap, which is of the averaged iterate.
    pub fn gap() -> Self {
        Self::new("gap", Iterate::Average)
    }

    /// The error in value that Theorem 2 is about.
    pub fn value_error() -> Self {
        Self::new("rmsve", Iterate::Average)
    }

    /// Whether its measure is the gap.
    pub fn is_gap(&self) -> bool {
        self.measure == "gap"
    }
}

impl Display for Series {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.measure, self.iterate.name())
    }
}

/// One series over the trajectories that reached a horizon.
pub struct Distribution<'a> {
    /// How many did.
    pub trajectories: u64,
    /// The exact summaries, if it was run.
    pub moments: Option<Moments>,
    /// Each quantile, and then the mean.
    pub readings: Vec<Reading<'a>>,
}

/// A quantile, or with no δ the mean.
#[derive(Clone, Debug)]
pub struct Reading<'a> {
    /// The quantile's δ.
    pub delta: Option<f64>,
    /// Infinite if diverged trajectories decide it, and NaN if nothing was measured.
    pub value: f64,
    /// The 95% interval. An end that does not exist is NaN.
    pub interval: [f64; 2],
    /// The bounds on it, by name.
    pub bounds: Vec<(&'a str, &'a Bound)>,
}

impl Horizon {
    /// How many trajectories reached it.
    pub fn trajectories(&self) -> u64 {
        self.measured.as_ref().map_or(0, |measured| measured.trajectories)
    }

    /// The series that built-in bounds are set beside, with those bounds.
    pub fn judged(&self) -> impl Iterator<Item = (Series, &Judged)> {
        let in_value = self.theorem2.iter().map(|judged| (Series::value_error(), judged));
        [(Series::gap(), &self.gap)].into_iter().chain(in_value)
    }

    /// The gap and then every other series that the report has a place for.
    pub fn series(&self) -> impl Iterator<Item = Series> {
        let errors =
            self.errors.keys().flat_map(|name| Iterate::ALL.map(|at| Series::new(name, at)));
        [Series::gap()].into_iter().chain(errors)
    }

    /// A series' distribution, if the case has it.
    pub fn distribution(&self, series: &Series) -> Option<Distribution<'_>> {
        let judged = self.judged().find(|judged| judged.0 == *series).map(|judged| judged.1);
        if *series != Series::gap() {
            return Distribution::among(&self.errors, series, self.trajectories(), judged);
        }
        let (moments, quantiles) =
            (self.measured.as_ref().and_then(|at| at.gap), &self.gap.quantiles);
        (!quantiles.is_empty())
            .then(|| Distribution::new(self.trajectories(), moments, quantiles, judged))
    }
}

impl Case {
    /// The distribution of the mean height of a series' learning curve.
    pub fn area(&self, series: &Series) -> Option<Distribution<'_>> {
        let count = self.horizons.last()?.trajectories();
        Distribution::among(self.area_under_curve.as_ref()?, series, count, None)
    }

    /// The value of a measure that no point of the domain exceeds, where a bound is set beside it.
    pub fn trivial_bound(&self, series: &Series) -> Option<f64> {
        let in_value = self.problem.theorem2.filter(|_| series.measure == "rmsve");
        let on_gap = series.is_gap().then_some(self.problem.trivial_bound);
        on_gap.or(in_value.map(|constants| constants.trivial_bound))?.get()
    }
}

impl<'a> Distribution<'a> {
    fn among(
        all: &ByMeasure,
        series: &Series,
        count: u64,
        judged: Option<&'a Judged>,
    ) -> Option<Self> {
        let errors = all.get(&series.measure)?.as_ref()?;
        let spread = [&errors.average, &errors.last][series.iterate as usize];
        Some(Self::new(count, Some(spread.moments), &spread.quantiles, judged))
    }

    fn new(
        count: u64,
        moments: Option<Moments>,
        all: &[Quantile],
        judged: Option<&'a Judged>,
    ) -> Self {
        let reading = |(delta, estimate): (Option<f64>, Option<Estimate>)| {
            // JSON has one null for both what is infinite and what is unknown.
            let estimate = estimate.filter(|_| count > 0);
            let end = |end: Real| end.get().map_or(f64::NAN, |end| end.max(0.0));
            let levels = judged.into_iter().flat_map(Judged::levels).filter(|at| at.0 == delta);
            Reading {
                delta,
                value: estimate.map_or(f64::NAN, |at| at.value.get().unwrap_or(f64::INFINITY)),
                interval: estimate.map_or([f64::NAN; 2], |at| [at.lower, at.upper].map(end)),
                bounds: levels.flat_map(|at| at.1).map(|(name, at)| (name.as_str(), at)).collect(),
            }
        };
        let quantiles = all.iter().map(|quantile| (Some(quantile.delta), quantile.estimate));
        let readings = quantiles.chain([(None, moments.map(Moments::estimate))]).map(reading);
        Self { trajectories: count, moments, readings: readings.collect() }
    }

    /// A quantile, or with no δ the mean.
    pub fn reading(&self, delta: Option<f64>) -> Option<&Reading<'a>> {
        self.readings.iter().find(|reading| reading.delta == delta)
    }

    /// How many values are not finite.
    pub fn diverged(&self) -> u64 {
        self.moments.map_or(0, |moments| moments.diverged)
    }
}

impl<'a> Reading<'a> {
    /// The bound of this name.
    pub fn bound(&self, name: &str) -> Option<&'a Bound> {
        self.bounds.iter().find(|bound| bound.0 == name).map(|bound| bound.1)
    }
}

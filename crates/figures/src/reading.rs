//! The gap and the errors in one shape: a mean and some quantiles, each with its interval and bounds.

use report::{Bound, Bounds, Case, Errors, Estimate, Horizon, Judged, Moments, Quantile, Real};

/// What is measured of a trajectory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// The duality gap.
    Gap,
    /// The root mean squared projected Bellman error.
    Rmspbe,
    /// The root mean squared error in value.
    Rmsve,
}

/// Where it is measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Iterate {
    /// At the averaged iterate.
    Average,
    /// At the last iterate.
    Last,
}

/// One measure over the trajectories that reached a horizon.
pub(crate) struct Distribution<'a> {
    pub trajectories: u64,
    pub moments: Option<Moments>,
    /// Each quantile, and then the mean.
    pub readings: Vec<Reading<'a>>,
}

/// A quantile, or with no δ the mean.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    pub delta: Option<f64>,
    /// Infinite if diverged trajectories decide it, and NaN if nothing was measured.
    pub value: f64,
    /// The 95% interval. An end that does not exist is NaN.
    pub interval: [f64; 2],
    bounds: Option<&'a Bounds>,
}

impl Measure {
    /// Each measure, at each iterate that has it.
    pub(crate) const ALL: [(Self, Iterate); 5] = [
        (Self::Gap, Iterate::Average),
        (Self::Rmspbe, Iterate::Average),
        (Self::Rmspbe, Iterate::Last),
        (Self::Rmsve, Iterate::Average),
        (Self::Rmsve, Iterate::Last),
    ];

    /// Its key in the report.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Gap => "gap",
            Self::Rmspbe => "rmspbe",
            Self::Rmsve => "rmsve",
        }
    }

    /// Its distribution at a horizon, if the case has this measure.
    pub(crate) fn at(self, iterate: Iterate, horizon: &Horizon) -> Option<Distribution<'_>> {
        let (measured, count) = (horizon.measured.as_ref(), trajectories(horizon));
        match self {
            Self::Gap => (!horizon.gap.quantiles.is_empty()).then(|| {
                let moments = measured.and_then(|measured| measured.gap);
                Distribution::new(count, moments, &horizon.gap.quantiles, Some(&horizon.gap))
            }),
            Self::Rmspbe => Some(iterate.of(measured?.rmspbe.as_ref()?, count, None)),
            Self::Rmsve => {
                let judged = horizon.theorem2.as_ref().filter(|_| iterate == Iterate::Average);
                Some(iterate.of(measured?.rmsve.as_ref()?, count, judged))
            }
        }
    }

    /// The distribution of the mean height of its learning curve.
    pub(crate) fn area(self, iterate: Iterate, case: &Case) -> Option<Distribution<'_>> {
        let area = case.area_under_curve.as_ref()?;
        let errors = match self {
            Self::Gap => None,
            Self::Rmspbe => Some(&area.rmspbe),
            Self::Rmsve => area.rmsve.as_ref(),
        };
        Some(iterate.of(errors?, trajectories(case.horizons.last()?), None))
    }

    /// The value that no point of the domain exceeds.
    pub(crate) fn trivial_bound(self, case: &Case) -> Option<f64> {
        match self {
            Self::Gap => case.problem.trivial_bound.get(),
            Self::Rmspbe => None,
            Self::Rmsve => case.problem.theorem2?.trivial_bound.get(),
        }
    }
}

impl Iterate {
    /// Its key in the report.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Average => "average",
            Self::Last => "last",
        }
    }

    fn of<'a>(self, errors: &Errors, count: u64, judged: Option<&'a Judged>) -> Distribution<'a> {
        let spread = if self == Self::Average { &errors.average } else { &errors.last };
        Distribution::new(count, Some(spread.moments), &spread.quantiles, judged)
    }
}

impl<'a> Distribution<'a> {
    fn new(
        trajectories: u64,
        moments: Option<Moments>,
        quantiles: &[Quantile],
        judged: Option<&'a Judged>,
    ) -> Self {
        let mean = moments.map(Moments::estimate).map(|mean| Estimate {
            lower: mean.lower.get().map(|end| end.max(0.0)).into(),
            ..mean
        });
        let reading = |(delta, estimate): (Option<f64>, Option<Estimate>)| {
            // JSON has one null for both what is infinite and what is unknown.
            let estimate = estimate.filter(|_| trajectories > 0);
            let end = |end: Real| end.get().unwrap_or(f64::NAN);
            let mut levels = judged.into_iter().flat_map(Judged::levels);
            Reading {
                delta,
                value: estimate.map_or(f64::NAN, |at| at.value.get().unwrap_or(f64::INFINITY)),
                interval: estimate.map_or([f64::NAN; 2], |at| [at.lower, at.upper].map(end)),
                bounds: levels.find(|level| level.0 == delta).map(|level| level.1),
            }
        };
        let quantiles = quantiles.iter().map(|quantile| (Some(quantile.delta), quantile.estimate));
        let readings = quantiles.chain([(None, mean)]).map(reading).collect();
        Self { trajectories, moments, readings }
    }

    pub fn reading(&self, delta: Option<f64>) -> Option<Reading<'a>> {
        self.readings.iter().find(|reading| reading.delta == delta).copied()
    }

    pub fn diverged(&self) -> u64 {
        self.moments.map_or(0, |moments| moments.diverged)
    }
}

impl<'a> Reading<'a> {
    pub fn bound(&self, name: &str) -> Option<&'a Bound> {
        self.bounds?.get(name)
    }
}

/// How many trajectories reached a horizon.
pub(crate) fn trajectories(horizon: &Horizon) -> u64 {
    horizon.measured.as_ref().map_or(0, |measured| measured.trajectories)
}

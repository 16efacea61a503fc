//! Every series in one shape: a mean and some quantiles, each with its interval and its bounds.

use crate::{
    Bound, ByMeasure, Case, Claim, Curves, Estimate, Horizon, Iterate, Judged, Method, Moments,
    Quantile, Real, Series, Slope, Verdict,
};

/// One series over the trajectories that reached a horizon.
pub struct Distribution<'a> {
    /// How many did.
    pub trajectories: u64,
    /// How it was found.
    pub method: Method,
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

    /// Every bound and claim, each with its δ.
    pub fn bounds_mut(&mut self) -> impl Iterator<Item = (Option<f64>, &mut Bound)> {
        let levels = [&mut self.gap].into_iter().chain(&mut self.theorem2).flat_map(|judged| {
            let quantiles = judged.quantiles.iter_mut().map(|at| (Some(at.delta), &mut at.bounds));
            quantiles.chain([(None, &mut judged.mean_bounds)])
        });
        let built_in =
            levels.flat_map(|(delta, bounds)| bounds.values_mut().map(move |bound| (delta, bound)));
        built_in.chain(self.claims.iter_mut().map(|claim| (claim.delta, &mut claim.bound)))
    }

    /// The gap and then every other series that the report has a place for.
    pub fn series(&self) -> impl Iterator<Item = Series> {
        let errors =
            self.errors.keys().flat_map(|name| Iterate::ALL.map(|at| Series::new(name, at)));
        [Series::gap()].into_iter().chain(errors)
    }

    /// Whether the report keeps a series' tail.
    pub fn has_tail(&self, series: &Series) -> bool {
        series.is_gap() || self.measured.iter().any(|at| at.tails.contains_key(&series.to_string()))
    }

    /// Points of a series' tail, ascending: a value, and how many are above it.
    pub fn tail(&self, series: &Series) -> Vec<(f64, u64)> {
        let tail = self.measured.as_ref().and_then(|at| {
            at.tails
                .get(&series.to_string())
                .or((series.to_string() == Series::gap().to_string()).then_some(&at.tail))
        });
        tail.into_iter()
            .flatten()
            .map(|&(value, above)| (value.powf(series.power), above))
            .collect()
    }
}

impl Claim {
    /// What it is about.
    pub fn series(&self) -> Series {
        Series { power: self.power, ..Series::new(&self.measure, self.iterate) }
    }
}

impl Slope {
    /// What it is of.
    pub fn series(&self) -> Series {
        Series::new(&self.of, self.iterate.unwrap_or(Iterate::Average))
    }
}

impl Case {
    /// What stands for its result: the gap, or else its first error, at the last iterate if it has that.
    pub fn chief(&self) -> Option<Series> {
        let horizon = self.horizons.first()?;
        let mut all = horizon.series().filter(|of| self.distribution(horizon, of).is_some());
        let first = all.next()?;
        Some(all.next().filter(|last| last.measure == first.measure).unwrap_or(first))
    }

    /// A series' distribution at one of its horizons, if it has that series.
    pub fn distribution<'a>(
        &self,
        horizon: &'a Horizon,
        series: &Series,
    ) -> Option<Distribution<'a>> {
        let (count, plain) = (horizon.trajectories(), Series { power: 1.0, ..series.clone() });
        let judged = horizon.judged().find(|judged| judged.0 == *series).map(|judged| judged.1);
        let (moments, quantiles) =
            (horizon.measured.as_ref().and_then(|at| at.gap), &horizon.gap.quantiles);
        let mut found = match plain == Series::gap() {
            true => (!quantiles.is_empty())
                .then(|| Distribution::new(count, moments, quantiles, judged)),
            false => Distribution::among(&horizon.errors, series, count, judged),
        };
        if let Some(found) = found.as_mut().filter(|_| plain != *series) {
            // A power of a quantile is the quantile of the power. Only a claim has the power's mean.
            found.readings.pop();
            for reading in &mut found.readings {
                reading.value = reading.value.powf(series.power);
                reading.interval = reading.interval.map(|end| end.powf(series.power));
            }
            found.moments = found.moments.map(|at| Moments {
                std_error: Real::NULL,
                min: Real(at.min.0.powf(series.power)),
                ..at
            });
        }
        for claim in horizon.claims.iter().filter(|at| self.series_of(&at.name) == *series) {
            let empty = || Distribution {
                trajectories: count,
                method: horizon.method,
                moments: None,
                readings: Vec::new(),
            };
            let readings = &mut found.get_or_insert_with(empty).readings;
            let place = readings.iter().take_while(|at| at.delta != claim.delta).count();
            if place == readings.len() {
                let estimate =
                    Estimate { value: claim.measured, lower: claim.lower, upper: claim.upper };
                readings.push(Reading::new(claim.delta, Some(estimate).filter(|_| count > 0)));
            }
            readings[place].bounds.push((&claim.name, &claim.bound));
        }
        let mut found = Distribution { method: horizon.method, ..found? };
        found.readings.retain(|reading| reading.delta.is_some() || horizon.method != Method::Split);
        Some(found)
    }

    /// The distribution of the mean height of a series' learning curve.
    pub fn area(&self, series: &Series) -> Option<Distribution<'_>> {
        let count = self.horizons.last()?.trajectories();
        Distribution::among(self.area_under_curve.as_ref()?, series, count, None)
    }

    /// The names of its built-in bounds, and then those of its claims.
    pub fn bound_names(&self) -> impl Iterator<Item = &str> {
        self.bounds.keys().chain(self.claims.keys()).map(String::as_str)
    }

    /// What the bound or claim of this name is about.
    pub fn series_of(&self, name: &str) -> Series {
        self.claims.get(name).map_or(Series::gap(), Claim::series)
    }

    /// Its curves.
    pub fn curves(&self, name: &str) -> Option<&Curves> {
        self.claims
            .get(name)
            .map_or_else(|| self.bounds.get(name)?.curves.as_ref(), |claim| claim.curves.as_ref())
    }

    /// The value of a series that no point of the domain exceeds, where a bound is set beside it.
    pub fn trivial_bound(&self, series: &Series) -> Option<f64> {
        let claims = self.horizons.iter().rev().take(1).flat_map(|horizon| &horizon.claims);
        let claimed = claims
            .filter(|at| self.series_of(&at.name) == *series)
            .find_map(|at| at.bound.trivial_bound);
        let in_value = self.problem.theorem2.filter(|_| series.measure == "rmsve");
        let own = series
            .is_gap()
            .then_some(self.problem.trivial_bound)
            .or(in_value.map(|at| at.trivial_bound));
        own.and_then(Real::get).map(|own| own.powf(series.power)).or(claimed)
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
        let spread = [&errors.average, &errors.last][series.iterate as usize].as_ref()?;
        Some(Self::new(count, Some(spread.moments), &spread.quantiles, judged))
    }

    fn new(
        count: u64,
        moments: Option<Moments>,
        all: &[Quantile],
        judged: Option<&'a Judged>,
    ) -> Self {
        let reading = |(delta, estimate): (Option<f64>, Option<Estimate>)| {
            let levels = judged.into_iter().flat_map(Judged::levels).filter(|at| at.0 == delta);
            let bounds = levels.flat_map(|at| at.1).map(|(name, at)| (name.as_str(), at)).collect();
            Reading { bounds, ..Reading::new(delta, estimate.filter(|_| count > 0)) }
        };
        let quantiles = all.iter().map(|quantile| (Some(quantile.delta), quantile.estimate));
        let readings = quantiles.chain([(None, moments.map(Moments::estimate))]).map(reading);
        Self {
            trajectories: count,
            method: Method::Simulated,
            moments,
            readings: readings.collect(),
        }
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

impl Bound {
    /// Its value, which is infinite or else NaN where the report has none.
    pub fn number(&self) -> f64 {
        let missing =
            if self.verdict == Some(Verdict::NotApplicable) { f64::NAN } else { f64::INFINITY };
        self.value.get().unwrap_or(missing)
    }
}

impl<'a> Reading<'a> {
    /// JSON has one null for both what is infinite and what is unknown.
    fn new(delta: Option<f64>, estimate: Option<Estimate>) -> Self {
        let end = |end: Real| end.get().map_or(f64::NAN, |end| end.max(0.0));
        Self {
            delta,
            value: estimate.map_or(f64::NAN, |at| at.value.get().unwrap_or(f64::INFINITY)),
            interval: estimate.map_or([f64::NAN; 2], |at| [at.lower, at.upper].map(end)),
            bounds: Vec::new(),
        }
    }

    /// The bound of this name.
    pub fn bound(&self, name: &str) -> Option<&'a Bound> {
        self.bounds.iter().find(|bound| bound.0 == name).map(|bound| bound.1)
    }
}

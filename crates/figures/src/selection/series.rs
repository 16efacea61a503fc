//! Which measure, of which iterate, a figure or a table is about.

use report::{Case, Claim, Distribution, Iterate, Series};

use super::{Filter, Selection, require};
use crate::Result;
use crate::names::distinct;

impl<'a> Selection<'a> {
    /// Whether it has the measure and the iterate that were asked for.
    pub(crate) fn fits(&self, series: &Series) -> bool {
        self.filter.measure.as_ref().is_none_or(|measure| *measure == series.measure)
            && self.filter.iterate.is_none_or(|iterate| iterate == series.iterate)
    }

    /// What the chosen claims are about, what was split, and the gap. With no claim, a case that has no
    /// gap adds its first error. If none of those was asked for, it is what was.
    pub(crate) fn judged(&self) -> Vec<Series> {
        let claims = self.bounds().into_iter().filter_map(|name| self.claim(name));
        let claimed = Vec::from_iter(claims.map(Claim::series));
        let mut chief = distinct(self.cases.iter().filter_map(|case| case.chief()));
        chief.retain(|series| series.is_gap() || claimed.is_empty());
        chief.sort_by_key(|series| !series.is_gap());
        let all = claimed.into_iter().chain(self.report.split_series()).chain(chief);
        match distinct(all.filter(|series| self.fits(series))) {
            none if none.is_empty() => Vec::from_iter(self.measured(false)),
            some => some,
        }
    }

    /// The first of those, which every chosen bound must be about.
    pub(crate) fn beside_bounds(&self) -> Result<Series> {
        let series = self.judged().into_iter().next().map_or_else(|| self.measured(false), Ok)?;
        match self.filter.bounds.iter().find(|name| self.series_of(name) != series) {
            Some(name) => Err(format!(
                "--bound {name} is about another measure than the one shown; choose it alone"
            )),
            None => Ok(series),
        }
    }

    /// What was asked for, with no regard to claims. The default is the gap, unless that is not wanted
    /// or some case lacks it, and then the first error.
    pub(crate) fn measured(&self, wants_error: bool) -> Result<Series> {
        if let Some(split) = self.report.split_series().filter(|split| self.fits(split)) {
            return Ok(split);
        }
        let iterate = self.filter.iterate;
        let wants_error = wants_error || iterate == Some(Iterate::Last) || !self.all_have("gap");
        let usual = self.errors().first().copied().filter(|_| wants_error).unwrap_or("gap");
        match (self.filter.measure.as_deref().unwrap_or(usual), iterate) {
            ("gap", Some(Iterate::Last)) => Err("the gap is of the averaged iterate; for \
                 --iterate last, choose --measure rmspbe or rmsve"
                .into()),
            ("gap", _) => Ok(Series::gap()),
            (error, iterate) => Ok(Series::new(error, iterate.unwrap_or(Iterate::Last))),
        }
    }

    /// Whether cases are compared by what a claim is about, since it was named or nothing else was.
    pub(crate) fn compares_claim(&self) -> bool {
        let Filter { bounds, measure, iterate, area, .. } = &self.filter;
        let is_meant = !bounds.is_empty() || measure.is_none() && iterate.is_none();
        is_meant && !area && self.bounds().iter().any(|name| self.claim(name).is_some())
    }

    /// What cases are compared by.
    pub(crate) fn compared(&self) -> Result<Series> {
        if self.compares_claim() { self.beside_bounds() } else { self.measured(self.filter.area) }
    }

    /// A case's distribution at T, or that of its area if that was asked for.
    pub(crate) fn outcome(
        &self,
        case: &'a Case,
        series: &Series,
        t: Option<u64>,
    ) -> Option<Distribution<'a>> {
        match self.filter.area {
            true => case.area(series),
            false => case.distribution(case.horizons.iter().find(|at| Some(at.t) == t)?, series),
        }
    }

    /// The measures besides the gap that some case has.
    pub(crate) fn errors(&self) -> Vec<&'a str> {
        let errors =
            self.cases.iter().filter_map(|case| case.horizons.first()).flat_map(|at| &at.errors);
        distinct(errors.filter(|error| error.1.is_some()).map(|error| error.0.as_str()))
    }

    /// Whether every case has a measure.
    pub(crate) fn all_have(&self, measure: &str) -> bool {
        self.cases.iter().all(|case| !case.left_out.contains_key(measure))
    }

    /// The cases that have a measure, or why none has.
    pub(crate) fn with(&self, measure: &str) -> Result<Self> {
        let mut having = self.clone();
        having.cases.retain(|case| !case.left_out.contains_key(measure));
        let known = [&["gap"][..], &self.errors()].concat();
        let why = self.cases.iter().find_map(|case| case.left_out.get(measure));
        let Some(why) = why.filter(|_| having.cases.is_empty()) else {
            let asked = Vec::from_iter(self.report.was_run().then_some(measure));
            return require("--measure", &asked, &known).map(|()| having);
        };
        let other = known.get(1).unwrap_or(&known[0]);
        Err(format!("the report has no {measure}, since {why}; try --measure {other}"))
    }
}

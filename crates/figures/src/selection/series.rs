//! Which measure, of which iterate, a figure or a table is about.

use std::borrow::Cow;

use report::{Case, Distribution, Iterate, Kind, Problem, Real, Series};

use super::{Filter, Selection, area, require};
use crate::Result;
use crate::names::distinct;

impl<'a> Selection<'a> {
    /// Whether it has the measure and the iterate that were asked for.
    pub(crate) fn fits(&self, series: &Series) -> bool {
        self.filter.measure.as_ref().is_none_or(|measure| *measure == series.measure)
            && self.filter.iterate.is_none_or(|iterate| iterate == series.iterate)
    }

    /// What the chosen claims are about, what was split, and the gap. With no claim, the typed
    /// measures come first, and failing those a case that has no gap adds its first error. If none of those was asked for, it is what was.
    pub(crate) fn judged(&self) -> Vec<Series> {
        let claims = self.bounds().into_iter().filter(|name| self.claim(name).is_some());
        let mut chosen = Vec::from_iter(claims.map(|name| self.series_of(name)));
        if chosen.is_empty()
            && self.filter.bounds.is_empty()
            && self.report.split_series().is_none()
        {
            let typed = self.typed_numbers().into_iter();
            chosen.extend(typed.map(|name| Series::new(name, self.iterate())));
        }
        let mut chief = distinct(self.cases.iter().filter_map(|case| case.chief()));
        chief.retain(|series| series.is_gap() || chosen.is_empty());
        linalg::sort_by_number(&mut chief, |series| f64::from(!series.is_gap()));
        let all = chosen.into_iter().chain(self.report.split_series()).chain(chief);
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
        let cannot_rank = !self.filter.best.is_empty() && !self.can_compare("gap");
        let wants_error =
            wants_error || iterate == Some(Iterate::Last) || !self.all_have("gap") || cannot_rank;
        let errors = self.errors();
        let error = errors.iter().find(|error| self.can_compare(error)).or(errors.first());
        let usual = error.copied().filter(|_| wants_error).unwrap_or("gap");
        // Less of a typed measure need not be better, so one is ranked by only if it is named.
        let typed = self.typed_numbers().first().copied().filter(|_| self.filter.best.is_empty());
        match (self.filter.measure.as_deref().or(typed).unwrap_or(usual), iterate) {
            (vector, _) if self.vectors().contains(&vector) => Err(format!(
                "`{vector}` is a vector, and so has no quantiles; `gtdmc table` shows its mean, and for a sweep `gtdmc plot --figure bias` draws the length of that"
            )),
            ("gap", Some(Iterate::Last)) => Err("the gap is of the averaged iterate; for \
                 --iterate last, choose --measure rmspbe or rmsve"
                .into()),
            ("gap", _) => Ok(Series::gap()),
            (error, _) if self.is_exact_alone() => {
                Ok(Series::new(error, self.iterate()).to_power(2.0))
            }
            (error, _) => Ok(Series::new(error, self.iterate())),
        }
    }

    /// The iterate that was asked for, or else the last. Whoever chose how to average wants to see that average.
    pub(crate) fn iterate(&self) -> Iterate {
        let has_own_average = self.cases.iter().any(|case| case.average.is_some());
        self.filter.iterate.unwrap_or(if has_own_average {
            Iterate::Average
        } else {
            Iterate::Last
        })
    }

    /// The typed measures that are numbers, and were taken in some case.
    pub(crate) fn typed_numbers(&self) -> Vec<&'a str> {
        self.errors().into_iter().filter(|name| self.typed(name).is_some()).collect()
    }

    /// The measures that are vectors, and were taken in some case.
    pub(crate) fn vectors(&self) -> Vec<&'a str> {
        let firsts = self.cases.iter().filter_map(|case| case.horizons.first());
        distinct(firsts.flat_map(|at| &at.vectors).map(|(series, _)| series.measure.as_str()))
    }

    /// What the values of a measure are.
    pub(crate) fn kind_of(&self, measure: &str) -> Kind {
        self.typed(measure).map_or(Kind::of_built_in(measure), |typed| typed.kind)
    }

    /// Whether a series has no quantiles to show, unless a claim is about them.
    pub(crate) fn has_mean_alone(&self, series: &Series) -> bool {
        self.kind_of(&series.measure) == Kind::Share || self.is_exact_alone()
    }

    /// Whether a measure is one function among the cases that `--best` ranks, or else among all.
    fn can_compare(&self, measure: &str) -> bool {
        let apart = if self.filter.best.is_empty() { Vec::new() } else { self.free_keys() };
        self.groups(&apart).iter().all(|cases| is_shared(measure, cases))
    }

    /// The level at which cases are compared by a series: the least δ that was asked for, or else the
    /// mean, or if it has none the level of its claim.
    pub(crate) fn compared_level(&self, series: &Series) -> Option<f64> {
        let first = self.cases.first().and_then(|case| case.horizons.first());
        let has_mean = first.is_some_and(|horizon| horizon.reading(series, None).is_some());
        if has_mean && self.filter.deltas.is_empty() {
            return None;
        }
        let claimed = self.bounds_on(series).first().and_then(|name| self.level_of(name));
        claimed.or(self.deltas().pop())
    }

    /// Whether cases are compared by what a claim is about, since it was named or nothing else was.
    pub(crate) fn compares_claim(&self) -> bool {
        let Filter { bounds, measure, iterate, area, best, .. } = &self.filter;
        let is_meant = !bounds.is_empty() || measure.is_none() && iterate.is_none();
        is_meant
            && (!area || !best.is_empty())
            && self.bounds().iter().any(|name| self.claim(name).is_some())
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
    ) -> Option<Cow<'a, Distribution>> {
        if self.filter.area {
            let of_curves = || area::of_curves(case, series).map(Cow::Owned);
            return case.area(series).map(Cow::Borrowed).or_else(of_curves);
        }
        let horizon = case.horizons.iter().find(|at| Some(at.t) == t)?;
        horizon
            .distribution(series)
            .map(Cow::Borrowed)
            .or_else(|| horizon.bias(series).map(Cow::Owned))
    }

    /// The measures besides the gap that were taken in some case.
    pub(crate) fn errors(&self) -> Vec<&'a str> {
        let firsts = self.cases.iter().filter_map(|case| case.horizons.first());
        let taken = firsts.flat_map(|at| &at.distributions).filter(|at| at.moments.is_some());
        distinct(taken.filter(|at| !at.series.is_gap()).map(|at| at.series.measure.as_str()))
    }

    /// Whether every case has a measure.
    pub(crate) fn all_have(&self, measure: &str) -> bool {
        self.cases.iter().all(|case| !case.left_out.contains_key(measure))
    }

    /// The cases that have a measure, or why none has.
    pub(crate) fn with(&self, measure: &str) -> Result<Self> {
        let mut having = self.clone();
        having.cases.retain(|case| !case.left_out.contains_key(measure));
        let known = [&["gap"][..], &self.errors(), &self.vectors()].concat();
        let why = self.cases.iter().find_map(|case| case.left_out.get(measure));
        let Some(why) = why.filter(|_| having.cases.is_empty()) else {
            let asked = Vec::from_iter(self.report.was_run().then_some(measure));
            return require("--measure", &asked, &known).map(|()| having);
        };
        if self.errors().is_empty() && !self.vectors().is_empty() {
            return Err(format!(
                "the report has no {measure}, since {why}; it has only vectors, which `gtdmc table` shows"
            ));
        }
        let other = known.get(1).unwrap_or(&known[0]);
        Err(format!("the report has no {measure}, since {why}; try --measure {other}"))
    }
}

/// Whether a measure is the same function of x in all of some cases that have the same model. Each trace
/// has its own A, b and x*, and the gap also depends on M and on the balls.
pub(super) fn is_shared(measure: &str, cases: &[&Case]) -> bool {
    let defining_numbers = |problem: &Problem| -> Vec<Vec<Real>> {
        let solution = problem.x_star.clone().unwrap_or_default();
        let a = problem.a.clone().unwrap_or_default().concat();
        let b = problem.b.clone().unwrap_or_default();
        let m = problem.m.clone().unwrap_or_default().concat();
        match measure {
            "rmsve" => Vec::new(),
            "distance" | "value_distance" => vec![solution],
            "gap" => vec![a, b, m, vec![problem.radius_x, problem.radius_y]],
            _ => vec![a, b, solution],
        }
    };
    let is_close = |(one, other): (&Vec<Real>, &Vec<Real>)| {
        let size = one.iter().map(|entry| entry.0.abs()).fold(0.0, f64::max);
        !one.iter().zip(other).any(|(a, b)| (a.0 - b.0).abs() > 1e-9 * size)
    };
    cases.iter().all(|case| {
        let first =
            cases.iter().find(|first| first.model_sha256 == case.model_sha256).unwrap_or(case);
        defining_numbers(&first.problem).iter().zip(&defining_numbers(&case.problem)).all(is_close)
    })
}

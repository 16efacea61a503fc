//! How many samples it takes for an error to stay under ε.

use report::{Case, Horizon, Method, Reading, Series};

use super::tidy::{self, number};
use super::{Cell, Table};
use crate::number::{MISSING, level, trimmed, whole};
use crate::selection::is_trusted;
use crate::{Result, Selection, names};

const COLUMNS: &str = "measure,iterate,statistic,delta,epsilon,T,T_before,T_sure,method";

/// The question, for each case and chosen δ of a selection.
pub(super) struct Reaches<'a> {
    selection: Selection<'a>,
    series: Series,
    epsilon: f64,
}

/// One answer.
struct Reach<'a> {
    delta: Option<f64>,
    /// The first horizon from which on the estimate is at most ε.
    first: Option<&'a Horizon>,
    /// The last at which it is not.
    before: Option<&'a Horizon>,
    /// The first from which on its whole 95% interval is.
    sure: Option<&'a Horizon>,
}

impl<'a> Reaches<'a> {
    pub fn new(selection: &Selection<'a>, series: Series, epsilon: f64) -> Result<Self> {
        let reaches = Self { selection: selection.with(&series.measure)?, series, epsilon };
        if reaches.selection.cases.iter().all(|case| reaches.of(case).is_empty()) {
            return Err(format!(
                "--reach: the run has no result for the {}",
                names::noun(&reaches.series)
            ));
        }
        Ok(reaches)
    }

    fn of(&self, case: &'a Case) -> Vec<Reach<'a>> {
        let reach = |delta: Option<f64>| {
            let read = |horizon| {
                let reading = case.distribution(horizon, &self.series)?.reading(delta)?.clone();
                (!reading.value.is_nan()).then_some((horizon, reading))
            };
            let horizons = self.selection.horizons_of(case).into_iter();
            let all = Vec::from_iter(horizons.filter(|at| is_trusted(case, at)).filter_map(read));
            let from = |of: fn(&Reading) -> f64| {
                all.len() - all.iter().rev().take_while(|at| of(&at.1) <= self.epsilon).count()
            };
            let (first, at) = (from(|at| at.value), |place: usize| all.get(place).map(|at| at.0));
            (!all.is_empty()).then(|| Reach {
                delta,
                first: at(first),
                before: first.checked_sub(1).and_then(at),
                sure: at(from(|at| at.interval[1])),
            })
        };
        let levels = self.selection.deltas().into_iter().map(Some).chain([None]);
        levels.filter(|&delta| self.selection.keeps_level(delta)).filter_map(reach).collect()
    }

    pub fn table(&self) -> Table {
        let about = format!(
            "The first horizon from which on the {} stays at or under {}: in the mean, or at each T with probability 1 − δ. \
             The crossing lies after the horizon before it, and is sure once the whole 95% interval is under.",
            names::noun(&self.series),
            trimmed(self.epsilon)
        );
        let cell = |horizon: Option<&Horizon>, otherwise: &str| match horizon {
            Some(at) if at.method != Method::Leapt => Cell::Number(whole(at.t)),
            Some(at) => Cell::Text(names::horizon(at)),
            None if otherwise == MISSING => Cell::Number(MISSING.into()),
            None => Cell::Text(otherwise.into()),
        };
        let row = |Reach { delta, first, before, sure }| {
            vec![
                Cell::Number(level(delta)),
                cell(first, "not reached"),
                cell(before, MISSING),
                cell(sure, MISSING),
            ]
        };
        let header = ["δ", "from T", "horizon before", "sure from"].map(String::from);
        Table::by_case(&self.selection, &about, header, |case| {
            self.of(case).into_iter().map(row).collect()
        })
    }

    pub fn csv(&self) -> String {
        let t = |horizon: Option<&Horizon>| horizon.map(|at| at.t.to_string()).unwrap_or_default();
        let row = |Reach { delta, first, before, sure }| {
            vec![
                tidy::measure(&self.series),
                self.series.iterate.name().into(),
                delta.map_or("mean", |_| "quantile").into(),
                number(delta),
                number(Some(self.epsilon)),
                t(first),
                t(before),
                t(sure),
                first.or(before).map_or("", |at| at.method.name()).into(),
            ]
        };
        tidy::by_case(&self.selection, COLUMNS.split(','), |case| {
            self.of(case).into_iter().map(row).collect()
        })
    }
}

//! How many samples it takes for an error to stay under ε.

use report::{Case, Horizon, Kind, Method, Reading, Series};

use super::tidy::{self, number};
use crate::document::{Cell, Table};
use crate::number::{MISSING, trimmed, whole};
use crate::selection::is_trusted;
use crate::{Result, Selection, names};

const COLUMNS: &str = "measure,iterate,statistic,delta,epsilon,T,T_before,T_sure,method,doubt";

/// The question, for each case and chosen δ of a selection.
pub(super) struct Reaches<'a> {
    selection: Selection<'a>,
    series: Series,
    epsilon: f64,
}

/// When one quantile, or the mean, comes to stay under ε.
struct Reach<'a> {
    delta: Option<f64>,
    /// The first horizon from which on the estimate is at most ε.
    first: Option<&'a Horizon>,
    /// The last at which it is not.
    before: Option<&'a Horizon>,
    /// The first from which on its whole 95% interval is.
    sure: Option<&'a Horizon>,
    /// Why the horizon just before `first` may or may not be under ε, if that is in doubt.
    doubt: Option<&'a String>,
}

impl<'a> Reaches<'a> {
    pub fn new(selection: &Selection<'a>, series: Series, epsilon: f64) -> Result<Self> {
        if epsilon <= 0.0 && selection.kind_of(&series.measure) != Kind::Signed {
            return Err(format!(
                "--reach: it must be above 0, since the {} is never negative",
                names::noun(&series)
            ));
        }
        if series.is_of_values()
            && selection.typed(&series.measure).is_some_and(|own| own.nominal.is_some())
        {
            return Err(format!(
                "--reach looks for when a measure stays at or under a value, and `{}` is meant to be near its nominal level; for when its misses do, type the opposite comparison as a measure",
                series.measure
            ));
        }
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
            let read = |horizon: &'a Horizon| {
                let reading = horizon.reading(&self.series, delta)?;
                let counts = (horizon.trajectories() > 0 || reading.is_exact)
                    && is_trusted(case, horizon, reading);
                counts.then_some((horizon, reading))
            };
            let all = Vec::from_iter(self.selection.horizons_of(case).into_iter().filter_map(read));
            let from = |is_under: &dyn Fn(&Reading) -> bool| {
                all.len() - all.iter().rev().take_while(|(_, reading)| is_under(reading)).count()
            };
            let first = from(&|reading| reading.value <= self.epsilon && reading.doubt.is_none());
            let sure = from(&|reading| reading.interval[1] <= self.epsilon);
            let before = first.checked_sub(1).map(|place| all[place]);
            // An estimate in doubt still shows that ε is not reached, if its lower end is above.
            let is_above = |reading: &Reading| reading.interval[0] > self.epsilon;
            let doubt = before
                .and_then(|(_, reading)| reading.doubt.as_ref().filter(|_| !is_above(reading)));
            let horizon_at = |place: usize| all.get(place).map(|(horizon, _)| *horizon);
            (!all.is_empty()).then(|| Reach {
                delta,
                first: horizon_at(first),
                before: before.map(|(horizon, _)| horizon).filter(|_| doubt.is_none()),
                sure: horizon_at(sure),
                doubt,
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
            None if otherwise == MISSING => Cell::missing(),
            None => Cell::Text(otherwise.into()),
        };
        let row = |Reach { delta, first, before, sure, doubt }| {
            vec![
                Cell::Number(names::level_of(&self.series, delta)),
                cell(first, if doubt.is_some() { "in doubt" } else { "not reached" }),
                cell(before, if doubt.and(first).is_some() { "in doubt" } else { MISSING }),
                cell(sure, MISSING),
            ]
        };
        let header = ["δ", "from T", "horizon before", "sure from"].map(String::from);
        self.selection.table_by_case(&about, header.into(), &|case| {
            self.of(case).into_iter().map(row).collect()
        })
    }

    pub fn csv(&self) -> String {
        let t = |horizon: Option<&Horizon>| horizon.map(|at| at.t.to_string()).unwrap_or_default();
        let row = |Reach { delta, first, before, sure, doubt }| {
            vec![
                tidy::measure(&self.series),
                self.series.iterate.name().into(),
                names::statistic_key(&self.series, delta).into(),
                number(delta),
                number(Some(self.epsilon)),
                t(first),
                t(before),
                t(sure),
                first.or(before).map_or("", |at| at.method.name()).into(),
                doubt.cloned().unwrap_or_default(),
            ]
        };
        tidy::by_case(&self.selection, COLUMNS.split(',').collect(), &|case| {
            self.of(case).into_iter().map(row).collect()
        })
    }
}

//! Learning curves: an error against T.

use report::Case;

use super::comparison::estimates;
use super::grid::{Grid, Line};
use super::quantiles::{along_t, t_axis};
use super::{Request, at_most_one, notes};
use crate::chart::{Axis, Chart, Panel, Role, Series, Spacing};
use crate::{Result, Selection, names};

/// An error this many times the starting one is blowing up, and must not flatten the others.
const BLOWN_UP: f64 = 30.0;

pub(super) fn chart(asked: &Selection, request: &Request) -> Result<Chart> {
    let shown = &request.series(asked, true)?;
    let delta = at_most_one("--delta", &asked.filter.deltas)?;
    if !asked.filter.bounds.is_empty() {
        return Err("the curves show no bound; --bound is for the other figures".into());
    }
    let selection = asked.with(&shown.measure)?;
    let grid = Grid::of_lines(&selection, asked, None);
    let stations = |case| along_t(&selection, case, shown);

    let all = Vec::from_iter(grid.cases().into_iter().flat_map(stations));
    let mut notes = notes::on_data(asked, all.iter().map(|at| &at.distribution), &[]);
    notes.push(notes::on_statistic(delta));
    if selection.cases.iter().any(|case| case.step.tuned || !case.steps.is_empty()) {
        notes.push(
            "With a step that depends on T, each point is the end of a run of its own.".into(),
        );
    }
    let horizons = selection.horizons();
    // The last horizon of a range may fall short of a whole stride.
    let strides = horizons.windows(2).rev().skip(1).map(|pair| pair[1].abs_diff(pair[0]));
    let is_even = horizons.len() > 3 && names::shared(strides).is_some();
    let x = t_axis(&selection, if is_even { Spacing::Linear } else { Spacing::Log });
    let series = |Line { label, style, cases }| {
        Series::new(label, style, Role::Subject, estimates(&stations(cases[0]), delta))
    };
    Ok(grid.chart([x, y_axis(&selection.cases, shown)], notes, |cases| Panel {
        series: grid.lines(cases).into_iter().map(series).collect(),
        ..Panel::default()
    }))
}

pub(super) fn y_axis(cases: &[&Case], series: &report::Series) -> Axis {
    // A run that starts at the solution has no error to compare with.
    let starts = cases.iter().filter_map(|case| case.problem.initial_rmspbe.get());
    let start = starts.filter(|start| *start > 1e-9 && !series.is_gap()).reduce(f64::max);
    let ceiling =
        start.filter(|_| cases.len() > 1).map_or(f64::INFINITY, |start| BLOWN_UP * start.max(1.0));
    Axis { ceiling, ..Axis::new(names::label(series), Spacing::Log) }
}

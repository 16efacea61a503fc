//! Learning curves: an error against T.

use report::Horizon;

use super::axes::{self, t_axis};
use super::comparison::lines;
use super::grid::{Grid, Line};
use super::quantiles::along_t;
use super::{at_most_one, notes};
use crate::chart::{Chart, Panel, Point, Role, Series, Spacing};
use crate::{Result, Selection, names};

pub(super) fn chart(asked: &Selection, shown: &report::Series) -> Result<Chart> {
    at_most_one("--delta", &asked.filter.deltas)?;
    let delta = asked.compared_level(shown);
    if !asked.filter.bounds.is_empty() {
        return Err("the curves show no bound; --bound is for the other figures".into());
    }
    let selection = asked.with(&shown.measure)?;
    let grid = Grid::of_lines(&selection, asked, None);
    let stations = |case| along_t(&selection, case, shown);

    let all = Vec::from_iter(grid.cases().into_iter().flat_map(stations));
    let mut notes = notes::on_data(asked, all.iter().map(|at| &*at.distribution).collect(), &[]);
    notes.extend(notes::on_lines(&all, &[delta]));
    let is_plain_mean = delta.is_none() && shown.power == 1.0 && shown.is_of_values();
    let roots = |case| match is_plain_mean {
        true => root_mean_squares(&selection.horizons_of(case), shown),
        false => Vec::new(),
    };
    if grid.cases().into_iter().any(|case| !roots(case).is_empty()) {
        notes.push(
            "A line with no marks is the exact root mean square, which the mean never exceeds."
                .into(),
        );
    }
    if selection
        .cases
        .iter()
        .any(|case| case.step.power_law().is_some_and(|step| step.tuned) || !case.steps.is_empty())
    {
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
        let [exact, sampled] = lines(label, style, &stations(cases[0]), delta);
        [Series::new("", style.thin(), Role::Subject, roots(cases[0])), exact, sampled]
    };
    let y = axes::measured(&selection, shown, names::axis(shown, &[delta]));
    Ok(grid.chart([x, y], notes, &|cases| Panel {
        series: grid.lines(cases).into_iter().flat_map(series).collect(),
        ..Panel::default()
    }))
}

/// The root of a measure's exact mean square, at each horizon that has one.
fn root_mean_squares(horizons: &[&Horizon], series: &report::Series) -> Vec<Point> {
    let square = series.to_power(2.0);
    let root = |at: &&Horizon| Some(Point::at(at.t as f64, at.exact(&square)?.sqrt()));
    horizons.iter().filter_map(root).collect()
}

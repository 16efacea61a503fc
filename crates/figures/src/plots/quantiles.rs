//! A series' quantiles against T, under the bounds.

use std::borrow::Cow;

use report::Case;

use super::axes::{self, t_axis};
use super::comparison::{Lines, Station};
use super::grid::Grid;
use crate::chart::{Chart, Spacing};
use crate::{Result, Selection, names};

pub(super) fn chart(asked: &Selection, shown: &report::Series) -> Result<Chart> {
    let selection = asked.with(&shown.measure)?;
    let grid = Grid::of_cases(&selection, asked);
    let lines = Lines::new(&selection, shown);
    let stations = |case| along_t(&selection, case, shown);

    let notes = lines.notes(&Vec::from_iter(grid.cases().into_iter().flat_map(stations)));
    let y = axes::measured(&selection, shown, names::axis(shown, &lines.levels));
    let axes = [t_axis(&selection, Spacing::Log), y];
    Ok(grid.chart(axes, notes, &|cases| lines.panel(&stations(cases[0]))))
}

/// A case's distribution at each horizon.
pub(super) fn along_t<'a>(
    selection: &Selection<'a>,
    case: &'a Case,
    series: &report::Series,
) -> Vec<Station<'a>> {
    let station = |horizon: &'a report::Horizon| {
        Some(Station {
            x: horizon.t as f64,
            case,
            distribution: Cow::Borrowed(horizon.distribution(series)?),
        })
    };
    selection.horizons_of(case).into_iter().filter_map(station).collect()
}

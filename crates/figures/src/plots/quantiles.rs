//! A series' quantiles against T, under the bounds.

use report::Case;

use super::comparison::{Lines, Station};
use super::grid::Grid;

use crate::chart::{Axis, Chart, Spacing};
use crate::number::{typeset, whole};
use crate::{Result, Selection, names};

pub(super) const T_LABEL: &str = "steps T";

pub(super) fn chart(asked: &Selection, shown: &report::Series) -> Result<Chart> {
    let selection = asked.with(&shown.measure)?;
    let (grid, lines) = (Grid::of_cases(&selection, asked), Lines::new(&selection, shown));
    let stations = |case| along_t(&selection, case, shown);

    let notes = lines.notes(&Vec::from_iter(grid.cases().into_iter().flat_map(stations)));
    let label = match *shown == report::Series::gap() && !lines.levels.contains(&None) {
        true => "(1 − δ)-quantile of the gap Err".into(),
        false => names::label(shown),
    };
    let axes = [t_axis(&selection, Spacing::Log), Axis::new(label, Spacing::Log)];
    Ok(grid.chart(axes, notes, |cases| lines.panel(&stations(cases[0]))))
}

/// A single horizon need not be a round number, so the label gives it.
pub(super) fn t_axis(selection: &Selection, spacing: Spacing) -> Axis {
    match selection.horizons()[..] {
        [t] => Axis::new(format!("{T_LABEL} (only {})", typeset(&whole(t))), spacing),
        _ => Axis::new(T_LABEL, spacing),
    }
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
            distribution: case.distribution(horizon, series)?,
        })
    };
    selection.horizons_of(case).into_iter().filter_map(station).collect()
}

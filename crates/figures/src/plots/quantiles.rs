//! The gap's quantiles against T, under the bounds.

use report::Case;

use super::comparison::{self, Station};
use super::grid::Grid;

use crate::chart::{Axis, Chart, Spacing};
use crate::number::{typeset, whole};
use crate::{Result, Selection};

pub(super) const T_LABEL: &str = "steps T";

pub(super) fn chart(asked: &Selection) -> Result<Chart> {
    let selection = asked.with("gap")?;
    let (grid, deltas, bounds) =
        (Grid::of_cases(&selection, asked), comparison::deltas(&selection), selection.bounds());
    let stations = |case| along_t(&selection, case, &report::Series::gap());

    let all = Vec::from_iter(grid.cases().into_iter().flat_map(stations));
    let notes = comparison::notes(asked.report, &all, &deltas, &bounds);
    let axes = [
        t_axis(&selection, Spacing::Log),
        Axis::new("(1 − δ)-quantile of the gap Err", Spacing::Log),
    ];
    Ok(grid.chart(axes, notes, |cases| comparison::panel(&stations(cases[0]), &deltas, &bounds)))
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
        Some(Station { x: horizon.t as f64, case, distribution: horizon.distribution(series)? })
    };
    selection.horizons_of(case).into_iter().filter_map(station).collect()
}

//! The gap's quantiles against T, under the bounds.

use report::Case;

use super::comparison::{self, Station};
use super::grid::Grid;
use super::notes;
use crate::chart::{Axis, Chart, Spacing};
use crate::{Iterate, Measure, Result, Selection};

pub(super) const T_LABEL: &str = "steps T";

pub(super) fn chart(asked: &Selection) -> Result<Chart> {
    let selection = Measure::Gap.cases(asked)?;
    let (grid, deltas, bounds) =
        (Grid::of_cases(&selection, asked), selection.deltas(), selection.bounds());
    let stations = |case| along_t(&selection, case, (Measure::Gap, Iterate::Average));

    let all = Vec::from_iter(grid.cases().into_iter().flat_map(stations));
    let mut notes = notes::on_data(asked.report, all.iter().map(|at| &at.distribution), &bounds);
    notes.extend([notes::INTERVALS.into()].into_iter().chain(comparison::note(&deltas, &bounds)));
    let axes =
        [T_LABEL, "1 − δ quantile of the gap Err"].map(|label| Axis::new(label, Spacing::Log));
    Ok(grid.chart(axes, notes, |cases| comparison::panel(&stations(cases[0]), &deltas, &bounds)))
}

/// A case's distribution at each horizon.
pub(super) fn along_t<'a>(
    selection: &Selection<'a>,
    case: &'a Case,
    (measure, iterate): (Measure, Iterate),
) -> Vec<Station<'a>> {
    let station = |horizon: &'a report::Horizon| {
        Some(Station { x: horizon.t as f64, case, distribution: measure.at(iterate, horizon)? })
    };
    selection.horizons_of(case).into_iter().filter_map(station).collect()
}

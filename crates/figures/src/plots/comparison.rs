//! Quantiles beside their bounds, along T or along a swept key.

use report::{Case, Distribution, Report};

use super::notes::{self, delta_label};
use crate::chart::{Panel, Point, Role, Series, Style, Vacuous};

use crate::selection::thinned;
use crate::{Selection, names};

/// A case's distribution at one place on the x axis.
pub(super) struct Station<'a> {
    pub x: f64,
    pub case: &'a Case,
    pub distribution: Distribution<'a>,
}

/// A quantile, or with no δ the mean, with its interval at each station.
pub(super) fn estimates(stations: &[Station], delta: Option<f64>) -> Vec<Point> {
    let point = |station: &Station| {
        let reading = station.distribution.reading(delta)?;
        Some(Point { x: station.x, y: reading.value, range: Some(reading.interval) })
    };
    stations.iter().filter_map(point).collect()
}

/// The δ that were asked for, or some of the report's with the smallest among them.
pub(super) fn deltas(selection: &Selection) -> Vec<f64> {
    const USUAL: usize = 6;
    thinned(&selection.deltas(), USUAL.max(selection.filter.deltas.len())).copied().collect()
}

/// A line for each δ and for each bound on the gap. `deltas` descend.
pub(super) fn panel(stations: &[Station], deltas: &[f64], bounds: &[&str]) -> Panel {
    let quantiles = deltas.iter().enumerate().map(|(n, &delta)| {
        Series::new(
            delta_label(delta),
            Style::nth(n),
            Role::Subject,
            estimates(stations, Some(delta)),
        )
    });
    // A bound's lines for all δ would lie almost on top of each other, so the highest stands alone.
    let bounds = bounds.iter().map(|name| {
        let point = |station: &Station| {
            let bound = station.distribution.reading(Some(*deltas.last()?))?.bound(name)?;
            Some(Point::at(station.x, bound.value.get().unwrap_or(f64::INFINITY)))
        };
        let label = names::bound(&Vec::from_iter(stations.iter().map(|at| at.case)), name);
        Series::new(label, Style::bound(name), Role::Context, stations.iter().filter_map(point))
    });
    let mut panel = Panel { series: quantiles.rev().chain(bounds).collect(), ..Panel::default() };

    // With no bound to call vacuous, the trivial one would only take room from the data.
    if panel.series.iter().all(|series| series.role == Role::Subject || series.points.is_empty()) {
        return panel;
    }
    let trivial = |station: &Station| station.case.trivial_bound(&report::Series::gap());
    match names::shared(stations.iter().map(trivial)) {
        Some(constant) => panel.vacuous = constant.map(Vacuous::Above),
        None => {
            let points = stations.iter().filter_map(|at| Some(Point::at(at.x, trivial(at)?)));
            panel.series.push(Series::new("trivial bound", Style::TRIVIAL, Role::Context, points));
        }
    }
    panel
}

/// What [`panel`] needs said.
pub(super) fn notes(
    report: &Report,
    all: &[Station],
    deltas: &[f64],
    bounds: &[&str],
) -> Vec<String> {
    let mut notes = notes::on_data(report, all.iter().map(|at| &at.distribution), bounds);
    if all.iter().any(|at| at.distribution.trajectories > 0) {
        notes.push("Intervals are 95%.".into());
    }
    let delta = deltas.last().filter(|_| !bounds.is_empty());
    notes.extend(delta.map(|&delta| format!("Bounds are for {}.", delta_label(delta))));
    notes
}

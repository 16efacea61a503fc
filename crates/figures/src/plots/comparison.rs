//! Quantiles beside their bounds, along T or along a swept key.

use report::Case;

use crate::chart::{Panel, Point, Role, Series, Style, Vacuous};
use crate::number::{level, typeset};
use crate::reading::Distribution;
use crate::{Measure, names};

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
    // A bound's lines for all δ would lie almost on top of each other, so they make one band.
    let bounds = bounds.iter().map(|name| {
        let point = |station: &Station| {
            let at = |delta: &f64| {
                let bound = station.distribution.reading(Some(*delta))?.bound(name)?;
                Some(bound.value.get().unwrap_or(f64::INFINITY))
            };
            let (least, most) = (at(deltas.first()?)?, at(deltas.last()?)?);
            Some(Point { x: station.x, y: most, range: (least < most).then_some([least, most]) })
        };
        let label = names::bound(&Vec::from_iter(stations.iter().map(|at| at.case)), name);
        Series::new(label, Style::bound(name), Role::Context, stations.iter().filter_map(point))
    });
    let mut panel = Panel { series: quantiles.rev().chain(bounds).collect(), ..Panel::default() };

    let trivial = |station: &Station| Measure::Gap.trivial_bound(station.case);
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
pub(super) fn note(deltas: &[f64], bounds: &[&str]) -> Option<String> {
    let [largest, .., smallest] = *deltas else { return None };
    let [largest, smallest] = [largest, smallest].map(delta_label);
    (!bounds.is_empty()).then(|| format!("Bounds are for {smallest}, shaded down to {largest}."))
}

pub(super) fn delta_label(delta: f64) -> String {
    format!("δ\u{a0}=\u{a0}{}", typeset(&level(Some(delta))))
}

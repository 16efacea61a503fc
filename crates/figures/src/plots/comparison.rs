//! Quantiles beside their bounds, along T or along a swept key.

use std::borrow::Cow;

use report::{Case, Distribution, Method};

use super::notes;
use crate::chart::{Panel, Point, Role, Series, Style, Vacuous};

use crate::selection::thinned;
use crate::{Selection, names};

/// A case's distribution at one place on the x axis.
pub(super) struct Station<'a> {
    pub x: f64,
    pub case: &'a Case,
    pub distribution: Cow<'a, Distribution>,
}

/// A quantile, or with no δ the mean, with its interval at each station, as the trajectories give it.
pub(super) fn estimates(stations: &[Station], delta: Option<f64>) -> Vec<Point> {
    let point = |station: &Station| {
        let reading = station.distribution.reading(delta)?;
        let sampled = if reading.is_exact { reading.sampled?.estimate } else { reading.estimate() };
        let range = [sampled.lower, sampled.upper].map(|end| end.get().unwrap_or(f64::NAN));
        let is_leapt = station.distribution.method == Method::Leapt;
        Some(Point { x: station.x, y: sampled.value.0, range: Some(range), is_leapt })
    };
    stations.iter().filter_map(point).collect()
}

/// The exact mean at each station that has one.
fn exact_means(stations: &[Station]) -> Vec<Point> {
    let point = |station: &Station| {
        let mean = station.distribution.reading(None).filter(|mean| mean.is_exact)?;
        Some(Point::at(station.x, mean.value))
    };
    stations.iter().filter_map(point).collect()
}

/// The line of a quantile or a mean, and that of its exact values if it has any. The legend names the exact
/// line only where it stands alone, since the notes tell the two apart.
pub(super) fn lines(
    label: String,
    style: Style,
    stations: &[Station],
    delta: Option<f64>,
) -> [Series; 2] {
    let exact = if delta.is_none() { exact_means(stations) } else { Vec::new() };
    let sampled = Series::new(&label, style, Role::Subject, estimates(stations, delta));
    let exact = match sampled.points.is_empty() {
        true => Series::new(label, style.exact_alone(), Role::Subject, exact),
        false => Series::new("", style.exact(), Role::Subject, exact),
    };
    [exact, sampled]
}

/// The lines of a panel that sets one series beside its bounds.
pub(super) struct Lines<'a> {
    selection: &'a Selection<'a>,
    shown: &'a report::Series,
    /// The δ that were asked for, or some of the report's, descending; and the mean if it is claimed.
    pub levels: Vec<Option<f64>>,
    /// Each bound with its level. Its lines for all δ would lie almost on top of each other, so the
    /// highest stands alone.
    bounds: Vec<(&'a str, Option<f64>)>,
}

impl<'a> Lines<'a> {
    pub fn new(selection: &'a Selection<'a>, shown: &'a report::Series) -> Self {
        const USUAL: usize = 6;
        let deltas = selection.deltas();
        let level = |name| (name, selection.level_of(name));
        let bounds = Vec::from_iter(selection.bounds_on(shown).into_iter().map(level));
        let is_alone = selection.has_mean_alone(shown) && bounds.is_empty();
        let mean =
            bounds.iter().map(|bound| bound.1).find(Option::is_none).or(is_alone.then_some(None));
        // Beside claims on the mean alone, quantiles would seem to break them.
        let has_quantiles = mean.is_none()
            || !selection.filter.deltas.is_empty()
            || bounds.iter().any(|bound| bound.1.is_some());
        let deltas =
            thinned(&deltas, USUAL.max(selection.filter.deltas.len())).filter(|_| has_quantiles);
        Self { selection, shown, levels: deltas.copied().map(Some).chain(mean).collect(), bounds }
    }

    pub fn panel(&self, stations: &[Station]) -> Panel {
        let measured = self.levels.iter().enumerate().flat_map(|(n, &level)| {
            let alone = if self.shown.is_of_values() { "mean" } else { "measured" };
            let label = level.map_or(alone.into(), names::delta);
            lines(label, Style::nth(n), stations, level)
        });
        let bounds = self.bounds.iter().map(|&(name, level)| {
            let point = |at: &Station| {
                Some(Point::at(at.x, at.distribution.reading(level)?.bound(name)?.number()))
            };
            let label = names::bound(&self.selection.cases, name);
            let style = style_of(self.selection, name);
            Series::new(label, style, Role::Context, stations.iter().filter_map(point))
        });
        let mut panel =
            Panel { series: measured.rev().chain(bounds).collect(), ..Panel::default() };

        // With no bound to call vacuous, the trivial one would only take room from the data.
        if panel
            .series
            .iter()
            .all(|series| series.role == Role::Subject || series.points.is_empty())
        {
            return panel;
        }
        let trivial = |station: &Station| {
            let mut bounds =
                station.distribution.readings.iter().flat_map(|reading| &reading.bounds);
            bounds
                .find_map(|bound| bound.1.trivial_bound.filter(|trivial| *trivial > 0.0))
                .or(station.case.trivial_bound(self.shown))
        };
        match names::shared(stations.iter().map(trivial)) {
            Some(constant) => panel.vacuous = constant.map(Vacuous::Above),
            None => {
                let points = stations.iter().filter_map(|at| Some(Point::at(at.x, trivial(at)?)));
                panel.series.push(Series::new(
                    "trivial bound",
                    Style::TRIVIAL,
                    Role::Context,
                    points,
                ));
            }
        }
        panel
    }

    /// What the panels need said.
    pub fn notes(&self, all: &[Station]) -> Vec<String> {
        let bounds = self.selection.bounds_on(self.shown);
        let mut notes = notes::on_data(
            self.selection,
            all.iter().map(|at| &*at.distribution).collect(),
            &bounds,
        );
        notes.extend(notes::on_lines(all, &self.levels));
        let of = if self.levels.contains(&None) { "Bounds on quantiles" } else { "Bounds" };
        let least = self.bounds.iter().filter_map(|bound| bound.1).reduce(f64::min);
        notes.extend(least.map(|delta| format!("{of} are for {}.", names::delta(delta))));
        for &(name, delta) in self.bounds.iter().filter(|bound| bound.1 != least) {
            notes
                .extend(delta.map(|delta| format!("Claim {name} is for {}.", names::delta(delta))));
        }
        notes
    }
}

/// A bound or a claim has the same dashes in every figure of a report.
pub(super) fn style_of(selection: &Selection, name: &str) -> Style {
    let position = selection.report.cases.iter().find_map(|case| case.claims.get_index_of(name));
    position.map_or(Style::bound(name), Style::claim)
}

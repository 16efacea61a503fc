//! A normal Q–Q plot: each quantile of a measure against the same one of the standard normal law.

use report::{Aspect, Case, Horizon, normal_quantile};

use super::grid::Grid;
use super::notes;
use crate::chart::{Axis, Chart, Panel, Point, Role, Series, Spacing, Style};
use crate::number::{typeset, whole};
use crate::selection::thinned;
use crate::{Result, Selection, names};

/// The most horizons that are drawn, unless more are asked for.
const HORIZONS: usize = 3;

/// The values of what a claim sets beside the normal law, or else of the measure that was asked for.
pub(super) fn shown(selection: &Selection) -> Result<report::Series> {
    let claimed = selection.judged().into_iter().find(|series| series.aspect == Aspect::Kolmogorov);
    claimed.map_or_else(|| selection.measured(true), |series| Ok(series.tallied(None)))
}

pub(super) fn chart(asked: &Selection, shown: &report::Series) -> Result<Chart> {
    if !asked.filter.deltas.is_empty() {
        return Err("a Q–Q plot shows every δ, so it takes no --delta".into());
    }
    let selection = asked.with(&shown.measure)?;
    let grid = Grid::of_cases(&selection, asked);
    let horizons = |case| {
        let mut all = selection.horizons_of(case);
        all.retain(|horizon| horizon.split.is_none() && !points(horizon, shown).is_empty());
        Vec::from_iter(thinned(&all, HORIZONS.max(asked.filter.horizons.len())).copied())
    };
    let drawn = Vec::from_iter(grid.cases().into_iter().flat_map(horizons));
    if drawn.is_empty() && asked.report.was_run() {
        return Err(format!(
            "the report has no plain sample of the {} to draw",
            names::noun(shown)
        ));
    }
    let notes =
        notes::on_data(asked, drawn.iter().filter_map(|at| at.distribution(shown)).collect(), &[]);
    let x = Axis::new("quantile of the standard normal law", Spacing::Linear);
    let y = Axis::new(format!("quantile of {}", names::label(shown)), Spacing::Linear);
    Ok(grid.chart([x, y], notes, &|cases: &[&Case]| panel(&horizons(cases[0]), shown)))
}

fn panel(horizons: &[&Horizon], shown: &report::Series) -> Panel {
    let line = |(n, horizon): (usize, &&Horizon)| {
        let label = format!("T\u{a0}=\u{a0}{}", typeset(&whole(horizon.t)));
        Series::new(label, Style::nth(n), Role::Subject, points(horizon, shown))
    };
    let mut series = Vec::from_iter(horizons.iter().enumerate().map(line));
    let reach = series.iter().flat_map(|own| &own.points).map(|at| at.x.abs()).fold(0.0, f64::max);
    let diagonal = [-reach, reach].map(|z| Point::at(z, z));
    series.push(Series::new("standard normal", Style::bound("paper"), Role::Context, diagonal));
    Panel { series, ..Panel::default() }
}

/// Each value of the tail that has some trajectories above it, beside the normal one that has as many.
fn points(horizon: &Horizon, shown: &report::Series) -> Vec<Point> {
    let all = horizon.trajectories() as f64;
    let tail = horizon.tail(shown).unwrap_or_default().into_iter().filter(|(_, above)| *above > 0);
    tail.map(|(value, above)| Point::at(normal_quantile(above as f64 / all), value)).collect()
}

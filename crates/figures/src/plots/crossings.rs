//! The share of the paths that have crossed an anytime claim, against the step.

use report::{Aspect, Case};

use super::comparison::{estimates, style_of};
use super::grid::Grid;
use super::notes;
use super::quantiles::along_t;
use crate::chart::{Axis, Chart, Panel, Point, Role, Series, Spacing, Style};
use crate::{Result, Selection, names};

/// What the first chosen anytime claim is about.
pub(super) fn shown(selection: &Selection) -> Result<report::Series> {
    let crossed =
        selection.judged().into_iter().find(|series| matches!(series.aspect, Aspect::Crossed(_)));
    crossed.ok_or("--figure crossings needs a claim with anytime = true".into())
}

pub(super) fn chart(asked: &Selection, shown: &report::Series) -> Result<Chart> {
    let claims = asked.bounds_on(shown);
    let selection = asked.with(&shown.measure)?;
    let grid = Grid::of_cases(&selection, asked);
    let all =
        Vec::from_iter(grid.cases().into_iter().flat_map(|case| along_t(&selection, case, shown)));
    let notes = notes::on_data(asked, all.iter().map(|at| &*at.distribution).collect(), &claims);
    let axes =
        [Axis::new("step t", Spacing::Log), Axis::new(names::powered(shown), Spacing::Linear)];
    Ok(grid.chart(axes, notes, &|cases| panel(&selection, cases[0], shown, claims[0])))
}

/// For each δ, the share that has crossed and the share that may.
fn panel<'a>(
    selection: &Selection<'a>,
    case: &'a Case,
    shown: &report::Series,
    claim: &str,
) -> Panel {
    let stations = along_t(selection, case, shown);
    let mut series = Vec::new();
    for (n, delta) in selection.deltas().into_iter().enumerate() {
        // Only the horizons have intervals, and a band between those would miss the curve.
        let at_horizons = estimates(&stations, Some(delta)).into_iter();
        let mut points = Vec::from_iter(at_horizons.map(|at| Point::at(at.x, at.y)));
        // Where each horizon has a run of its own, the last one's paths say nothing of the others.
        let is_one_run =
            case.steps.is_empty() && !case.step.power_law().is_some_and(|step| step.tuned);
        if let Some(last) = stations.last().filter(|_| is_one_run || stations.len() == 1) {
            let bound = last.distribution.reading(Some(delta)).and_then(|at| at.bound(claim));
            let all = last.distribution.trajectories as f64;
            let between = bound.into_iter().flat_map(|bound| &bound.crossings);
            points.extend(between.map(|&(t, count)| Point::at(t as f64, count as f64 / all)));
        }
        linalg::sort_by_number(&mut points, |point| point.x);
        let ends = [points.first(), points.last()].into_iter().flatten();
        let allowed = Vec::from_iter(ends.map(|end| Point::at(end.x, delta)));
        series.push(Series::new(names::delta(delta), Style::nth(n), Role::Subject, points));
        let style = style_of(selection, claim).beside(n).unmarked();
        series.push(Series::new(
            format!("allowed at {}", names::delta(delta)),
            style,
            Role::Context,
            allowed,
        ));
    }
    Panel { series, ..Panel::default() }
}

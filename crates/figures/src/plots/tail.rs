//! The tail of the gap, P(Err > ε) against ε, beside the tail that a bound allows.

use report::{Case, Horizon, Verdict};

use super::grid::Grid;
use super::{at_most_one, notes};
use crate::chart::{Axis, Chart, Panel, Point, Role, Series, Spacing, Style, Vacuous};
use crate::number::{typeset, whole};
use crate::selection::thinned;
use crate::{Result, Selection, names};

/// The most horizons that are drawn, unless more are asked for.
const HORIZONS: usize = 4;

pub(super) fn chart(asked: &Selection) -> Result<Chart> {
    if !asked.filter.deltas.is_empty() {
        return Err("the tail shows every δ, so it takes no --delta".into());
    }
    let selection = asked.with("gap")?;
    let grid = Grid::of_cases(&selection, asked);
    let mut shown = selection.horizons();
    if asked.filter.horizons.is_empty() {
        let horizons = || selection.cases.iter().flat_map(|case| &case.horizons);
        let last = horizons().filter(|at| at.trajectories() > 0).map(|at| at.t).max();
        shown.retain(|t| Some(*t) <= last);
        shown = thinned(&shown, HORIZONS).copied().collect();
    }
    let bound = at_most_one("--bound", &asked.filter.bounds)?
        .or_else(|| violated(&selection))
        .or_else(|| tightest(&selection));

    let horizons = grid.cases().into_iter().flat_map(|case| &case.horizons);
    let drawn = horizons.filter(|at| shown.contains(&at.t));
    let drawn = Vec::from_iter(drawn.filter_map(|at| at.distribution(&report::Series::gap())));
    let mut notes = notes::on_data(asked.report, &drawn, &selection.bounds());
    notes.extend(bound.iter().map(|_| "A bound holds where the tail lies to its left.".into()));
    let axes = ["gap ε", "P(Err > ε)"].map(|label| Axis::new(label, Spacing::Log));
    Ok(grid.chart(axes, notes, |cases| panel(cases[0], &shown, bound.as_deref())))
}

/// A bound on the gap that was violated.
fn violated(selection: &Selection) -> Option<String> {
    let horizons = selection.cases.iter().flat_map(|case| &case.horizons);
    let mut bounds = horizons.flat_map(|at| at.gap.levels()).flat_map(|level| level.1);
    bounds.find(|bound| bound.1.verdict == Some(Verdict::Violated)).map(|bound| bound.0.clone())
}

/// The least of the proven bounds, on the first case's mean at its last horizon.
fn tightest(selection: &Selection) -> Option<String> {
    let case = selection.cases.iter().find(|case| !case.bounds.is_empty())?;
    let is_unproven = |name: &str| case.bounds.get(name).is_none_or(|reach| !reach.proven);
    let least = case.horizons.last()?.gap.mean_bounds.iter().min_by(|a, b| {
        is_unproven(a.0).cmp(&is_unproven(b.0)).then(a.1.value.0.total_cmp(&b.1.value.0))
    });
    least.map(|(name, _)| name.clone())
}

fn panel(case: &Case, shown: &[u64], bound: Option<&str>) -> Panel {
    let horizons = || case.horizons.iter().filter(|at| shown.contains(&at.t)).enumerate();
    let label = |horizon: &Horizon| format!("T = {}", typeset(&whole(horizon.t)));
    let tails = horizons().map(|(n, horizon)| {
        Series::new(label(horizon), Style::nth(n), Role::Subject, measured(horizon))
    });
    let curves = bound.and_then(|name| Some((name, case.bounds.get(name)?.curves.as_ref()?)));
    let allowed = horizons().filter_map(|(n, horizon)| {
        let (name, curves) = curves?;
        let tail = curves.tails.get(case.horizons.partition_point(|at| at.t < horizon.t))?;
        let points =
            tail.iter().zip(&curves.deltas).map(|(value, &delta)| Point::at(value.0, delta));
        let style = Style::bound(name).beside(n);
        Some(Series::new(names::bound(&[case], name), style, Role::Context, points))
    });
    let vacuous = curves.and(case.trivial_bound(&report::Series::gap())).map(Vacuous::RightOf);
    Panel { series: tails.chain(allowed).collect(), vacuous, ..Panel::default() }
}

/// The share of the gaps above each of some values, from the least gap to the greatest.
fn measured(horizon: &Horizon) -> Vec<Point> {
    let Some(measured) = horizon.measured.as_ref().filter(|at| at.trajectories > 0) else {
        return Vec::new();
    };
    let least = measured.gap.and_then(|gap| gap.min.get()).filter(|least| *least > 0.0);
    let (mut points, mut share) = (Vec::from_iter(least.map(|least| Point::at(least, 1.0))), 1.0);
    for &(gap, above) in &measured.tail {
        // At the greatest gap the tail drops to 0, so it ends at its height just before the drop.
        if above > 0 || gap == 0.0 {
            share = above as f64 / measured.trajectories as f64;
        }
        points.push(Point::at(gap, share));
    }
    if measured.gap.is_some_and(|gap| gap.diverged > 0) {
        points.push(Point::at(f64::INFINITY, share));
    }
    points
}

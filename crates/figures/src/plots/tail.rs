//! The tail of a series, such as P(Err > ε) against ε, beside the tail that a bound allows.

use report::{Case, Claim, Horizon, Kind, Method, Statistic, Verdict};

use super::comparison::style_of;
use super::grid::Grid;
use super::{at_most_one, axes, notes};
use crate::chart::{Axis, Chart, Panel, Point, Role, Series, Spacing, Style, Vacuous};
use crate::number::{typeset, whole};
use crate::selection::thinned;
use crate::{Result, Selection, names};

/// The most horizons that are drawn, unless more are asked for.
const HORIZONS: usize = 4;

pub(super) fn chart(asked: &Selection, of: &report::Series) -> Result<Chart> {
    if !asked.filter.deltas.is_empty() {
        return Err("the tail shows every δ, so it takes no --delta".into());
    }
    if !of.is_of_values() {
        return Err(format!("the {} is one number at each T, so it has no tail", names::noun(of)));
    }
    let selection = asked.with(&of.measure)?;
    let has_tail =
        |at: &Horizon| at.trajectories() == 0 || at.split.is_some() || at.tail(of).is_some();
    if !selection.cases.iter().flat_map(|case| &case.horizons).all(has_tail) {
        return Err(format!(
            "the report has no tail of the {}, as an early or a very large one keeps only some; run it again with run.measures = [\"{}\"]",
            names::noun(of),
            of.measure
        ));
    }
    let grid = Grid::of_cases(&selection, asked);
    let mut shown = selection.horizons();
    if asked.filter.horizons.is_empty() {
        let horizons = || selection.cases.iter().flat_map(|case| &case.horizons);
        let last = horizons().filter(|at| at.trajectories() > 0).map(|at| at.t).max();
        shown.retain(|t| Some(*t) <= last);
        shown = thinned(&shown, HORIZONS).copied().collect();
    }
    let chosen = |case: &Case| {
        Vec::from_iter(
            case.horizons.iter().enumerate().filter(|at| shown.contains(&at.1.t)).map(|at| at.0),
        )
    };
    let bound =
        at_most_one("--bound", &asked.filter.bounds)?.or_else(|| most_telling(&selection, of));
    // Markov's inequality needs a measure that is never negative.
    let is_signed = selection.kind_of(&of.measure) == Kind::Signed;
    let bound =
        bound.filter(|name| !is_signed || selection.claim(name).is_some_and(Claim::has_deltas));
    let cases = grid.cases();
    let drawn = cases.iter().flat_map(|case| {
        chosen(case).into_iter().filter_map(|at| case.horizons[at].distribution(of))
    });
    let mut notes = notes::on_data(asked, Vec::from_iter(drawn), &selection.bounds_on(of));
    notes.extend(bound.iter().map(|_| "A bound holds where the tail lies to its left.".into()));
    if bound
        .as_ref()
        .and_then(|name| selection.claim(name))
        .is_some_and(|claim| claim.statistic == Statistic::Mean)
    {
        notes.push("The claim is on the mean, and Markov's inequality gives its curve.".into());
    }
    let x = axes::measured(&selection, of, format!("ε: {}", names::label(of)));
    let axes = [x, Axis::new(format!("P({} > ε)", names::powered(of)), Spacing::Log)];
    Ok(grid.chart(axes, notes, &|cases| {
        panel(&selection, cases[0], of, &chosen(cases[0]), bound.as_deref())
    }))
}

/// A bound that was violated, or else a claim, or else the least proven one on the first case's mean
/// (under splitting, its last quantile) at its last horizon.
fn most_telling(selection: &Selection, of: &report::Series) -> Option<String> {
    let mut all = selection.cases.iter().flat_map(|case| case.comparisons());
    let violated = all.find(|at| at.series == of && at.is(Verdict::Violated)).map(|at| at.name);
    let names = selection.bounds_on(of);
    let claim = names.iter().copied().find(|name| selection.claim(name).is_some());
    let tightest = || {
        let case = selection.cases.iter().find(|case| !case.bounds.is_empty())?;
        let is_unproven = |name: &str| case.bounds.get(name).is_none_or(|reach| !reach.proven);
        let readings = &case.horizons.last()?.distribution(&report::Series::gap())?.readings;
        let bounds = &readings.iter().rfind(|reading| !reading.bounds.is_empty())?.bounds;
        let least =
            bounds.iter().filter(|(name, _)| names.contains(&name.as_str())).min_by(|a, b| {
                is_unproven(a.0).cmp(&is_unproven(b.0)).then(a.1.value.0.total_cmp(&b.1.value.0))
            });
        least.map(|(name, _)| name.as_str())
    };
    violated.filter(|name| names.contains(name)).or(claim).or_else(tightest).map(String::from)
}

/// The horizons with these positions.
fn panel(
    selection: &Selection,
    case: &Case,
    of: &report::Series,
    shown: &[usize],
    bound: Option<&str>,
) -> Panel {
    let tails = shown.iter().map(|&at| &case.horizons[at]).enumerate().map(|(n, horizon)| {
        let label = format!("T = {}", typeset(&whole(horizon.t)));
        let style = Style::nth(n);
        let style = if horizon.method == Method::Leapt { style.leapt() } else { style };
        Series::new(label, style, Role::Subject, measured(horizon, of))
    });
    let curves = bound.and_then(|name| Some((name, case.curves(name)?)));
    let allowed = shown.iter().enumerate().filter_map(|(n, &at)| {
        let (name, curves) = curves?;
        let points = curves
            .tails
            .get(at)?
            .iter()
            .zip(&curves.deltas)
            // A factor ln(1/δ) is 0 at δ = 1, which is no reason to break the axis.
            .filter(|&(value, &delta)| value.0 != 0.0 || delta < 1.0)
            .map(|(value, &delta)| Point::at(value.0, delta));
        Some(Series::new(
            names::bound(&[case], name),
            style_of(selection, name).beside(n),
            Role::Context,
            points,
        ))
    });
    let vacuous = curves.and(case.trivial_bound(of)).map(Vacuous::RightOf);
    Panel { series: tails.chain(allowed).collect(), vacuous, ..Panel::default() }
}

/// The share of the values above each of some, from the least to the greatest.
fn measured(horizon: &Horizon, of: &report::Series) -> Vec<Point> {
    let Some(all) = horizon.distribution(of).filter(|at| at.trajectories > 0) else {
        return Vec::new();
    };
    if let Some(split) = &horizon.split {
        // A tail has no upper end from the first quantile on that is in doubt.
        let doubted = all.readings.iter().filter(|reading| reading.doubt.is_some());
        let doubted_from = doubted.filter_map(|reading| reading.delta).fold(0.0, f64::max);
        let point = |[value, share, lower, upper]: [f64; 4]| Point {
            range: Some([lower, if share <= doubted_from { f64::NAN } else { upper.min(1.0) }]),
            ..Point::at(value.powf(of.power), share.min(1.0))
        };
        return split.tail.iter().map(|row| point(row.map(|number| number.0))).collect();
    }
    let least = all.moments.and_then(|moments| moments.min.get()).filter(|least| *least > 0.0);
    let mut points = Vec::from_iter(least.map(|least| Point::at(least.powf(of.power), 1.0)));
    let mut share = 1.0;
    for (value, above) in horizon.tail(of).unwrap_or_default() {
        // At the greatest value the tail drops to 0, so it ends at its height just before the drop.
        if above > 0 || value == 0.0 {
            share = above as f64 / all.trajectories as f64;
        }
        points.push(Point::at(value, share));
    }
    points.extend((all.diverged() > 0).then_some(Point::at(f64::INFINITY, share)));
    points
}

//! A bound's terms against T, continued past the run to where the bound begins to say something.

use report::{Case, Curves, Real};

use super::at_most_one;
use super::comparison::estimates;
use super::grid::Grid;
use super::notes::{self, delta_label};
use super::quantiles::{T_LABEL, along_t};
use crate::chart::{Axis, Chart, Panel, Point, Role, Series, Spacing, Style, Vacuous};
use crate::number::{figures, typeset};
use crate::{Result, Selection, names};

pub(super) fn chart(asked: &Selection) -> Result<Chart> {
    let with_gap = asked.with("gap")?;
    at_most_one("--bound", &asked.filter.bounds)?;
    at_most_one("--delta", &asked.filter.deltas)?;
    let name = *with_gap.bounds().first().ok_or_else(|| why_no_bound(&with_gap))?;
    let delta = *asked.deltas().last().ok_or("the report has no δ; give one with --delta")?;
    let mut selection = with_gap.clone();
    selection.cases.retain(|case| curves(case, name, delta).is_some());
    if selection.cases.is_empty() {
        return Err(format!(
            "the report lacks the terms of the {name} bound at this δ; run it again"
        ));
    }
    let grid = Grid::of_cases(&selection, asked);

    let firsts = grid.cases().into_iter().map(|case| curves(case, name, delta)?.level.t);
    let (firsts, from) = (Vec::from_iter(firsts), selection.horizons().first().copied());

    let stations = |case| along_t(&selection, case, &report::Series::gap());
    let all = Vec::from_iter(grid.cases().into_iter().flat_map(stations));
    let mut notes = vec![reach(name, delta, &firsts)];
    if !estimates(&all, Some(delta)).iter().all(|point| point.y.is_nan()) {
        notes.extend(notes::on_data(asked.report, all.iter().map(|at| &at.distribution), &[name]));
    }
    let axes = [T_LABEL, "gap Err"].map(|label| Axis::new(label, Spacing::Log));
    Ok(grid.chart(axes, notes, |cases| {
        let quantile = estimates(&stations(cases[0]), Some(delta));
        let mut series = lines(cases[0], name, delta, from);
        series.push(Series::new("measured", Style::MEASURED, Role::Subject, quantile));
        let vacuous = cases[0].trivial_bound(&report::Series::gap()).map(Vacuous::Above);
        Panel { series, vacuous, ..Panel::default() }
    }))
}

fn curves<'a>(case: &'a Case, name: &str, delta: f64) -> Option<&'a Curves> {
    case.bounds.get(name)?.curves.as_ref().filter(|curves| curves.level.delta == Some(delta))
}

/// The sum, and each term.
fn lines(case: &Case, name: &str, delta: f64, from: Option<u64>) -> Vec<Series> {
    let Some(Curves { horizons, terms, .. }) = curves(case, name, delta) else { return Vec::new() };
    let line = |label: &str, style, terms: &[&Vec<Real>]| {
        let sum = |k: usize| terms.iter().filter_map(|term| term.get(k)).map(|term| term.0).sum();
        let shown = horizons.iter().enumerate().filter(|at| Some(*at.1) >= from);
        Series::new(label, style, Role::Subject, shown.map(|(k, &t)| Point::at(t as f64, sum(k))))
    };
    let total = line(&names::bound(&[case], name), Style::TOTAL, &Vec::from_iter(terms.values()));
    let each = terms.iter().enumerate().map(|(n, term)| line(term.0, Style::nth(n), &[term.1]));
    [total].into_iter().chain(each).collect()
}

/// Where the bound first drops under the trivial one, over the cases.
fn reach(name: &str, delta: f64, firsts: &[Option<u64>]) -> String {
    let known = || firsts.iter().flatten().copied();
    let shown = |t: u64| typeset(&figures(Real(t as f64), 2));
    let from = known().min().map(shown).zip(known().max().map(shown)).map(|(least, most)| {
        let range = if least == most { least } else { format!("{least} to {most}") };
        format!("says something from T\u{a0}≈\u{a0}{range}")
    });
    let never = "is still vacuous at T\u{a0}=\u{a0}10¹⁸";
    let reach = match from {
        None => never.into(),
        Some(from) if firsts.contains(&None) => format!("{from}, or in some cases {never}"),
        Some(from) => from,
    };
    format!("For {} the {name} bound {reach}.", delta_label(delta))
}

fn why_no_bound(selection: &Selection) -> String {
    let asked = selection.report.asked_bounds();
    let mut reasons = asked.iter().filter_map(|name| selection.cases.first()?.left_out.get(name));
    let why = reasons.next().map_or("run.bounds asks for none", String::as_str);
    format!("the report has no bound, since {why}; try --figure quantiles")
}

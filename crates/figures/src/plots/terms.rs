//! A bound's terms against T, continued past the run to where the bound begins to say something.

use bounds::{Evaluation, LAST_HORIZON};
use report::{Case, Real};

use super::at_most_one;
use super::comparison::estimates;
use super::grid::Grid;
use super::notes::{self, delta_label};
use super::quantiles::{T_LABEL, along_t};
use super::rebuilt::Rebuilt;
use crate::chart::{Axis, Chart, Panel, Point, Role, Series, Spacing, Style, Vacuous};
use crate::number::{figures, typeset};
use crate::{Iterate, Measure, Result, Selection, names};

/// Both kinds of bound name their terms from this list, which fixes each term's style.
const TERMS: [&str; 6] = ["diameter", "noise", "correlation", "bias", "edge", "deviation"];
/// The points along each line.
const POINTS: u32 = 60;

pub(super) fn chart(asked: &Selection) -> Result<Chart> {
    let with_gap = Measure::Gap.cases(asked)?;
    at_most_one("--bound", &asked.filter.bounds)?;
    at_most_one("--delta", &asked.filter.deltas)?;
    let name = *with_gap.bounds().first().ok_or_else(|| why_no_bound(&with_gap))?;
    let delta = *asked.deltas().last().ok_or("the report has no δ; give one with --delta")?;
    let mut selection = with_gap.clone();
    selection.cases.retain(|case| Rebuilt::new(case, name).is_some());
    if selection.cases.is_empty() {
        return Err(format!("the report lacks the constants of the {name} bound; run it again"));
    }
    let grid = Grid::of_cases(&selection, asked);

    let first_informative = |case: &Case| {
        Rebuilt::new(case, name)?.first_below(delta, Measure::Gap.trivial_bound(case)?)
    };
    let firsts = Vec::from_iter(grid.cases().into_iter().map(first_informative));
    let horizons = selection.horizons();
    let ends = firsts.iter().map(|first| first.unwrap_or(LAST_HORIZON)).chain(horizons.clone());
    let last = ends.max().unwrap_or(1).saturating_mul(30).clamp(10, LAST_HORIZON);
    let span = [horizons.first().map_or(2, |first| (*first).max(2)), last];

    let stations = |case| along_t(&selection, case, (Measure::Gap, Iterate::Average));
    let all = Vec::from_iter(grid.cases().into_iter().flat_map(stations));
    let mut notes = vec![reach(name, delta, &firsts)];
    if !estimates(&all, Some(delta)).iter().all(|point| point.y.is_nan()) {
        notes.extend(notes::on_data(asked.report, all.iter().map(|at| &at.distribution), &[name]));
    }
    let axes = [T_LABEL, "gap Err"].map(|label| Axis::new(label, Spacing::Log));
    Ok(grid.chart(axes, notes, |cases| {
        let quantile = estimates(&stations(cases[0]), Some(delta));
        let mut series = lines(cases[0], name, delta, span);
        series.push(Series::new("measured", Style::MEASURED, Role::Subject, quantile));
        let vacuous = Measure::Gap.trivial_bound(cases[0]).map(Vacuous::Above);
        Panel { series, vacuous, ..Panel::default() }
    }))
}

/// Each term, and their sum.
fn lines(case: &Case, name: &str, delta: f64, span: [u64; 2]) -> Vec<Series> {
    let (rebuilt, [first, last]) = (Rebuilt::new(case, name), span.map(|t| t as f64));
    let evaluate = |k: u32| {
        let t = (first * (last / first).powf(f64::from(k) / f64::from(POINTS))).round();
        Some((t, rebuilt.as_ref()?.at(t as u64, delta)?))
    };
    let evaluations = Vec::from_iter((0..=POINTS).filter_map(evaluate));
    let line = |label: &str, style, y: &dyn Fn(&Evaluation) -> Option<f64>| {
        let points = evaluations.iter().filter_map(|(t, at)| Some(Point::at(*t, y(at)?)));
        Series::new(label, style, Role::Subject, points)
    };
    let terms = TERMS.into_iter().enumerate().map(|(n, term)| {
        line(term, Style::nth(n), &|at| Some(at.terms.iter().find(|named| named.0 == term)?.1))
    });
    let total = line(&names::bound(&[case], name), Style::TOTAL, &|at| Some(at.value()));
    [total].into_iter().chain(terms).collect()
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
    let asked = selection.report.experiment["run"]["bounds"].as_array().into_iter().flatten();
    let mut reasons =
        asked.filter_map(|name| selection.cases.first()?.left_out.get(name.as_str()?));
    let why = reasons.next().map_or("run.bounds asks for none", String::as_str);
    format!("the report has no bound, since {why}; try --figure quantiles")
}

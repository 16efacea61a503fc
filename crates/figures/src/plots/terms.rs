//! A bound's terms against T, continued past the run to where the bound begins to say something.

use report::{Case, Claim, Curves, Real};

use super::at_most_one;
use super::axes::T_LABEL;
use super::comparison::estimates;
use super::grid::Grid;
use super::notes;
use super::quantiles::along_t;
use crate::chart::{Axis, Chart, Panel, Point, Role, Series, Spacing, Style, Vacuous};
use crate::names::distinct;
use crate::number::{figures, typeset};
use crate::{Result, Selection, names};

/// A claim's term is drawn while it has this share of the sum. One that falls exponentially would
/// flatten the rest.
const LEAST_SHARE: f64 = 1e-4;

pub(super) fn chart(asked: &Selection, of: &report::Series) -> Result<Chart> {
    let having = asked.with(&of.measure)?;
    at_most_one("--bound", &asked.filter.bounds)?;
    at_most_one("--delta", &asked.filter.deltas)?;
    let names = having.bounds_on(of);
    let name = names.iter().find(|name| having.claim(name).is_some()).or(names.first());
    let name = *name.ok_or_else(|| why_no_bound(&having))?;
    let mut selection = having.clone();
    let delta = match having.claim(name) {
        Some(claim) if claim.anytime => {
            return Err(format!(
                "claim {name} is about whole paths, so it has no terms to draw; choose --figure crossings"
            ));
        }
        Some(claim) if !claim.has_deltas() && !asked.filter.deltas.is_empty() => {
            let about = if of.is_of_values() { "on the mean" } else { "not on quantiles" };
            return Err(format!("claim {name} is {about}, so it takes no --delta"));
        }
        Some(claim) if !claim.has_deltas() => None,
        _ => Some(having.level_of(name).ok_or("the report has no δ; give one with --delta")?),
    };
    selection.cases.retain(|case| !terms(case, name, delta).is_empty());
    if selection.cases.is_empty() {
        return Err(format!(
            "the report has no terms of {name} there; a claim has them where it applies, at the δ of run.deltas"
        ));
    }
    let grid = Grid::of_cases(&selection, asked);

    let stations = |case| along_t(&selection, case, of);
    let all = Vec::from_iter(grid.cases().into_iter().flat_map(stations));
    let is_sought = |case: &&Case| {
        case.bounds.get(name).is_some_and(|reach| !reach.first_informative.is_empty())
    };
    let firsts = Vec::from_iter(
        grid.cases().into_iter().filter(is_sought).map(|case| case.curves(name)?.level.t),
    );
    let mut notes = Vec::from_iter(delta.map(|delta| match firsts.is_empty() {
        true => format!("For {}.", names::delta(delta)),
        false => reach(name, delta, &firsts),
    }));
    if !estimates(&all, delta).iter().all(|point| point.y.is_nan()) {
        notes.extend(notes::on_data(
            asked,
            all.iter().map(|at| &*at.distribution).collect(),
            &[name],
        ));
    }
    let label = names::axis(of, &[delta]);
    let axes = [T_LABEL, &label].map(|label| Axis::new(label, Spacing::Log));
    let from = selection.horizons().first().copied();
    Ok(grid.chart(axes, notes, &|cases| {
        let mut series = lines(cases[0], name, delta, from);
        let measured = estimates(&stations(cases[0]), delta);
        let label = if delta.is_some() { "measured" } else { "measured mean" };
        series.push(Series::new(label, Style::MEASURED, Role::Subject, measured));
        Panel {
            series,
            vacuous: cases[0].trivial_bound(of).map(Vacuous::Above),
            ..Panel::default()
        }
    }))
}

/// Each term at each T: along its curves, or if they are of another δ at the run's horizons.
fn terms<'a>(case: &'a Case, name: &str, delta: Option<f64>) -> Vec<(u64, &'a str, f64)> {
    if let Some(Curves { horizons, terms, .. }) =
        case.curves(name).filter(|at| at.level.delta == delta)
    {
        let along = |(term, values): (&'a String, &'a Vec<Real>)| {
            horizons.iter().zip(values).map(|(&t, value)| (t, term.as_str(), value.0))
        };
        return terms.iter().flat_map(along).collect();
    }
    let at = |horizon: &'a report::Horizon| {
        let bound = horizon.reading(&case.series_of(name), delta)?.bound(name)?;
        Some(bound.terms.iter().map(|(term, value)| (horizon.t, term.as_str(), value.0)))
    };
    case.horizons.iter().filter_map(at).flatten().collect()
}

/// The sum, and each term if there are several. One that is subtracted is drawn by its size.
fn lines(case: &Case, name: &str, delta: Option<f64>, from: Option<u64>) -> Vec<Series> {
    let all =
        Vec::from_iter(terms(case, name, delta).into_iter().filter(|term| Some(term.0) >= from));
    let size = |t, only: Option<&str>| {
        let own = all.iter().filter(|term| term.0 == t && only.is_none_or(|only| only == term.1));
        own.map(|term| term.2).sum::<f64>().abs()
    };
    let least = |t| {
        let of = |claim: &Claim| claim.floor.powf(claim.power).max(LEAST_SHARE * size(t, None));
        case.claims.get(name).map_or(0.0, of)
    };
    let line = |label: &str, style, only: Option<&str>| {
        let point = |t: u64| {
            Point::at(t as f64, if size(t, only) < least(t) { f64::NAN } else { size(t, only) })
        };
        Series::new(
            label,
            style,
            Role::Subject,
            distinct(all.iter().map(|term| term.0)).into_iter().map(point),
        )
    };
    let each = distinct(all.iter().map(|term| term.1));
    let lines = each.iter().enumerate().map(|(n, term)| {
        let is_subtracted = all.iter().all(|at| at.1 != *term || at.2 < 0.0);
        let is_typed = case.claims.contains_key(name);
        let label = if is_typed { crate::swept::term(term, n) } else { term.to_string() };
        let label = if is_subtracted { format!("{label} (subtracted)") } else { label };
        line(&label, Style::nth(n), Some(term))
    });
    [line(&names::bound(&[case], name), Style::TOTAL, None)]
        .into_iter()
        .chain(lines.filter(|_| each.len() > 1))
        .collect()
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
    format!("For {} the {name} bound {reach}.", names::delta(delta))
}

fn why_no_bound(selection: &Selection) -> String {
    let asked = selection.report.asked_bounds();
    let mut reasons = asked.iter().filter_map(|name| selection.cases.first()?.left_out.get(name));
    let why = reasons.next().map_or("run.bounds asks for none", String::as_str);
    format!("the report has no bound, since {why}; try --figure quantiles")
}

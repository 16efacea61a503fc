//! A measure across the cases of a sweep.

use report::{Aspect, Case, Exponent};

use super::along::Along;
use super::comparison::{Lines, Station, lines};
use super::grid::{Grid, Line};
use super::{at_most_one, axes, notes};
use crate::chart::{Chart, Panel};
use crate::number::{decimals, typeset, whole};
use crate::{Result, Selection, names};

/// The most fitted powers that the notes give.
const POWERS: usize = 6;

pub(super) fn chart(
    asked: &Selection,
    shown: &report::Series,
    against: Option<&str>,
) -> Result<Chart> {
    let selection = asked.with(&shown.measure)?;
    let along = Along::new(&selection, against)?;
    let grid = Grid::of_lines(&selection, asked, Some(along.key));
    at_most_one("--horizon", &selection.filter.horizons)?;
    // An area belongs to no one horizon.
    let t = selection.last_horizon().filter(|_| !selection.filter.area);
    let stations = |cases: &[_]| stations(&selection, cases, &along, shown, t);
    let all = stations(&grid.cases());
    let place = t.map_or("mean\u{a0}over\u{a0}the\u{a0}run".into(), |t| {
        format!("T\u{a0}=\u{a0}{}", typeset(&whole(t)))
    });
    let axes = |levels: &[Option<f64>]| {
        let label = format!("{}, {place}", names::axis(shown, levels));
        [along.axis(), axes::measured(&selection, shown, label)]
    };

    // A line alone leaves room for every quantile, and for the bounds.
    let is_claimed = asked.compares_claim() && !asked.bounds_on(shown).is_empty();
    if (shown.is_gap() || is_claimed) && !grid.has_lines() && !asked.filter.area {
        let lines = Lines::new(&selection, shown);
        let notes =
            [lines.notes(&all), powers(&selection, &along, shown, &lines.levels, t)].concat();
        return Ok(grid.chart(axes(&lines.levels), notes, &|cases| lines.panel(&stations(cases))));
    }
    if !asked.filter.bounds.is_empty() {
        return Err(
            "a sweep shows bounds only beside one line of what they bound; choose it with --case"
                .into(),
        );
    }
    at_most_one("--delta", &asked.filter.deltas)?;
    let delta = if shown.is_gap() && !asked.compares_claim() {
        asked.deltas().pop()
    } else {
        asked.compared_level(shown).filter(|_| shown.aspect != Aspect::Bias)
    };
    // No bound is drawn here, so none is described.
    let mut notes = notes::on_data(asked, all.iter().map(|at| &*at.distribution).collect(), &[]);
    notes.extend(notes::on_violations(asked, &all, &selection.bounds_on(shown)));
    notes.extend(powers(&selection, &along, shown, &[delta], t));
    notes.extend(notes::on_lines(&all, &[delta]));
    let series = |Line { label, style, cases }| lines(label, style, &stations(&cases), delta);
    Ok(grid.chart(axes(&[delta]), notes, &|cases| Panel {
        series: grid.lines(cases).into_iter().flat_map(series).collect(),
        ..Panel::default()
    }))
}

/// The powers that were fitted to the lines that are drawn, if those are along a quantity at the last horizon.
fn powers(
    selection: &Selection,
    along: &Along,
    shown: &report::Series,
    levels: &[Option<f64>],
    t: Option<u64>,
) -> Vec<String> {
    let report = selection.report;
    let is_last = t == report.cases[0].horizons.last().map(|last| last.t);
    let Some((name, label)) = along.quantity.as_ref().filter(|_| is_last) else {
        return Vec::new();
    };
    let is_drawn = |exponent: &&Exponent| {
        exponent.against == *name
            && exponent.series(report) == *shown
            && levels.last() == Some(&exponent.delta)
            && selection.cases.iter().any(|case| case.name() == exponent.case.as_deref())
    };
    let sentence = |exponent: &Exponent| {
        let Exponent { measured, lower, upper, .. } = *exponent;
        let [measured, lower, upper] =
            [measured.get(), lower.get(), upper.get()].map(|part| decimals(part.into()));
        let case = exponent.case.as_ref().map(|case| format!(" for {case}")).unwrap_or_default();
        let level = exponent
            .delta
            .filter(|_| levels.len() > 1)
            .map(|delta| format!(" at {}", names::delta(delta)));
        let claimed = exponent
            .claimed
            .get()
            .map(|_| format!(", and the claim's is {}", decimals(exponent.claimed)));
        let [level, claimed] = [level, claimed].map(Option::unwrap_or_default);
        format!("The power of {label}{case}{level} is {measured} [{lower},\u{a0}{upper}]{claimed}.")
    };
    let known =
        report.exponents.iter().filter(is_drawn).filter(|exponent| exponent.doubt.is_none());
    known.take(POWERS).map(sentence).collect()
}

/// Each case's distribution at `t`, or that of its area, from left to right.
fn stations<'a>(
    selection: &Selection<'a>,
    cases: &[&'a Case],
    along: &Along,
    shown: &report::Series,
    t: Option<u64>,
) -> Vec<Station<'a>> {
    let station = |&case: &&'a Case| {
        Some(Station { x: along.x(case)?, case, distribution: selection.outcome(case, shown, t)? })
    };
    let mut stations = Vec::from_iter(cases.iter().filter_map(station));
    linalg::sort_by_number(&mut stations, |station| station.x);
    stations
}

//! A measure across the cases of a sweep.

use report::{Case, Iterate};

use super::along::Along;
use super::comparison::{Lines, Station, estimates};
use super::curves::y_axis;
use super::grid::{Grid, Line};
use super::{Request, at_most_one, notes};
use crate::chart::{Chart, Panel, Role, Series};
use crate::number::{typeset, whole};

use crate::{Result, Selection};

pub(super) fn chart(asked: &Selection, request: &Request) -> Result<Chart> {
    let wants_error = request.area || request.iterate == Some(Iterate::Last);
    let is_of_claim =
        asked.filter.bounds.iter().any(|name| asked.claim(name).is_some()) && !request.area;
    let shown = &match is_of_claim {
        true => request.judged(asked)?,
        false => request.series(asked, wants_error || !asked.all_have("gap"))?,
    };
    let selection = asked.with(&shown.measure)?;
    let along = Along::new(&selection, request.against.as_deref())?;
    let grid = Grid::of_lines(&selection, asked, Some(along.key));
    // An area belongs to no one horizon.
    let t = if request.area { None } else { horizon(&selection)? };
    if request.area {
        check_area(&selection, shown)?;
    }
    let stations = |cases: &[_]| stations(cases, &along, shown, t);
    let all = stations(&grid.cases());
    let mut y = y_axis(&selection.cases, shown);
    y.label += &t.map_or(", mean\u{a0}over\u{a0}the\u{a0}run".into(), |t| {
        format!(", T\u{a0}=\u{a0}{}", typeset(&whole(t)))
    });
    let (axes, bounds) = ([along.axis(), y], selection.bounds_on(shown));

    // A line alone leaves room for every quantile, and for the bounds.
    if (shown.is_gap() || is_of_claim) && !grid.has_lines() {
        let lines = Lines::new(&selection, shown);
        return Ok(grid.chart(axes, lines.notes(&all), |cases| lines.panel(&stations(cases))));
    }
    if !asked.filter.bounds.is_empty() {
        return Err(
            "a sweep shows bounds only beside one line of what they bound; choose it with --case"
                .into(),
        );
    }
    let usual = selection.deltas().last().copied().filter(|_| shown.is_gap());
    let delta = at_most_one("--delta", &asked.filter.deltas)?.or(usual);
    let mut notes = notes::on_data(asked, all.iter().map(|at| &at.distribution), &bounds);
    notes.push(notes::on_statistic(delta));
    let series = |Line { label, style, cases }| {
        Series::new(label, style, Role::Subject, estimates(&stations(&cases), delta))
    };
    Ok(grid.chart(axes, notes, |cases| Panel {
        series: grid.lines(cases).into_iter().map(series).collect(),
        ..Panel::default()
    }))
}

/// Each case's distribution at `t`, or with none that of its area, from left to right.
fn stations<'a>(
    cases: &[&'a Case],
    along: &Along,
    shown: &report::Series,
    t: Option<u64>,
) -> Vec<Station<'a>> {
    let station = |&case: &&'a Case| {
        let distribution = match t {
            Some(t) => case.distribution(case.horizons.iter().find(|at| at.t == t)?, shown),
            None => case.area(shown),
        };
        Some(Station { x: along.x(case)?, case, distribution: distribution? })
    };
    let mut stations = Vec::from_iter(cases.iter().filter_map(station));
    stations.sort_by(|a, b| a.x.total_cmp(&b.x));
    stations
}

/// The T that was asked for, or else the last that every case with results has reached.
fn horizon(selection: &Selection) -> Result<Option<u64>> {
    let reached = selection.cases.iter().filter_map(|case| {
        case.horizons.iter().rfind(|horizon| horizon.trajectories() > 0).map(|horizon| horizon.t)
    });
    let asked = at_most_one("--horizon", &selection.filter.horizons)?;
    Ok(asked.or(reached.min()).or(selection.horizons().pop()))
}

fn check_area(selection: &Selection, shown: &report::Series) -> Result<()> {
    let why = match () {
        () if shown.is_gap() => "it is of an error, so choose --measure rmspbe or rmsve",
        () if !selection.filter.horizons.is_empty() => "it spans the run, so it takes no --horizon",
        () if selection.cases.iter().any(|case| case.area_under_curve.is_none()) => {
            "the report has none; it takes several horizons, and a step that is not tuned"
        }
        () => return Ok(()),
    };
    Err(format!("--area: {why}"))
}

//! The summary of a run.

use report::{Axis, Case, Distribution, Horizon, Iterate, Real, Report, Series, Slope};

use super::{HORIZONS, grid, joined, thinned, title, wrapped};
use crate::names::{self, brief};
use crate::number::{MISSING, figures, interval, level, short, whole};
use crate::{Selection, conclusions, tables};

/// With more cases than this, each gets a line instead of a table.
const CASES: usize = 4;

/// The tables of a run, and then its conclusions.
pub fn summary(report: &Report) -> String {
    let tables = match report.cases.len() {
        ..=CASES => joined(report.cases.iter().map(|case| one_case(report, case))),
        _ => many_cases(report),
    };
    let across =
        report.sweep_slopes.iter().map(|sweep| (format!(" across {}", sweep.key), &sweep.slope));
    joined([tables, slopes(across.collect()), wrapped(conclusions(report))])
}

fn one_case(report: &Report, case: &Case) -> String {
    let horizons: Vec<&Horizon> = thinned(&case.horizons, HORIZONS).collect();
    let trivial = case.trivial_bound(&Series::gap());
    let trivial = trivial.map(|bound| format!("; no gap can exceed {}", short(Real(bound))));
    let count = case.horizons.first().map_or(0, Horizon::trajectories);
    let noun = if count == 1 { "trajectory" } else { "trajectories" };
    let mut heading = format!(
        "{}, {} {noun}{}\n",
        title(report, case),
        whole(count),
        trivial.unwrap_or_default()
    );
    if let [shown, all] = [horizons.len(), case.horizons.len()]
        && shown < all
    {
        heading += &format!("{shown} of the {all} horizons are shown; the report has them all.\n");
    }
    let selection = Selection { cases: vec![case], ..Selection::whole(report) };
    let (names, errors) = (selection.bounds(), selection.errors());
    let gap_rows = horizons.iter().flat_map(|horizon| gap_rows(horizon, &names));
    let error_rows =
        horizons.iter().map(|at| (whole(at.t), means(&errors, |of| at.distribution(of))));
    let error_rows = error_rows.chain([("area".into(), means(&errors, |of| case.area(of)))]);
    let error_rows = error_rows.filter_map(|(lead, means)| Some([vec![lead], means?].concat()));
    // Each slope against T comes over all horizons and then over the later ones, which say more.
    let is_shown = |slope: &&Slope| {
        let is_later = |other: &Slope| {
            (&other.of, other.against, other.delta) == (&slope.of, slope.against, slope.delta)
                && other.horizons > slope.horizons
        };
        !case.slopes.iter().any(is_later)
    };
    let slopes_of = |series: Series| {
        let shown = case.slopes.iter().filter(|slope| slope.of == series.measure).filter(is_shown);
        slopes(shown.map(|slope| (String::new(), slope)).collect())
    };
    // Where the features cannot represent V, the RMSVE levels off, and its slope shows no rate.
    let last = case.horizons.last().and_then(|at| at.distribution(&Series::value_error())?.moments);
    let has_rate =
        last.zip(case.problem.theorem2).is_some_and(|(at, c)| at.mean.0 > 2.0 * c.floor.0);
    joined([
        heading,
        grid(0, gap_header(&names), gap_rows),
        grid(0, error_header(&errors), error_rows),
        slopes_of(Series::gap()),
        if has_rate { slopes_of(Series::value_error()) } else { String::new() },
    ])
}

/// The last horizon of each case, at the smallest δ.
fn many_cases(report: &Report) -> String {
    let selection = Selection::whole(report);
    let (names, errors, keys) = (selection.bounds(), selection.errors(), selection.keys());
    let table = |header: Vec<String>, cells: &dyn Fn(&Case, &Horizon) -> Option<Vec<String>>| {
        let row = |case: &Case| {
            let values = case.settings.values().map(brief);
            Some(values.chain(cells(case, case.horizons.last()?)?).collect())
        };
        let header = keys.iter().copied().map(String::from).chain(header);
        grid(keys.len(), header, report.cases.iter().filter_map(row))
    };
    let smallest = level(selection.deltas().last().copied());
    let area = Series::new(errors.first().unwrap_or(&""), Iterate::Last);
    let area_header = vec![format!("area, {} last", names::measure(&area.measure))];
    let [cases, count] = [report.cases.len() as u64, report.trajectories()].map(whole);
    joined([
        format!(
            "{cases} cases of {count} trajectories, each at its last horizon; the report has them all.\n"
        ),
        table(gap_header(&names), &|_, at| gap_rows(at, &names).find(|row| row[1] == smallest)),
        table([error_header(&errors), area_header].concat(), &|case, at| {
            let means = means(&errors, |series| at.distribution(series))?;
            Some([vec![whole(at.t)], means, vec![mean(&case.area(&area))]].concat())
        }),
    ])
}

fn gap_header(names: &[&str]) -> Vec<String> {
    let bounds = names.iter().flat_map(|name| [name, "ratio", "verdict"]);
    ["T", "δ", "gap", "95% interval"].into_iter().chain(bounds).map(String::from).collect()
}

/// A row for each δ, and one for the mean.
fn gap_rows(horizon: &Horizon, names: &[&str]) -> impl Iterator<Item = Vec<String>> {
    let readings = horizon.distribution(&Series::gap()).into_iter().flat_map(|gap| gap.readings);
    readings.map(|reading| {
        let cells = tables::row(&reading, names).into_iter().map(|cell| cell.text().into());
        [whole(horizon.t)].into_iter().chain(cells).collect()
    })
}

fn error_header(errors: &[&str]) -> Vec<String> {
    let both =
        |name: &&str| Iterate::ALL.map(|at| format!("{}, {}", names::measure(name), at.name()));
    ["T".into()]
        .into_iter()
        .chain(errors.iter().flat_map(both))
        .chain(["diverged".into()])
        .collect()
}

/// The mean of each error at both iterates, and how many diverged, if there is any error.
fn means<'a>(
    errors: &[&str],
    of: impl Fn(&Series) -> Option<Distribution<'a>>,
) -> Option<Vec<String>> {
    let both = |name: &&str| Iterate::ALL.map(|iterate| of(&Series::new(name, iterate)));
    let all = Vec::from_iter(errors.iter().flat_map(both));
    let diverged = all.iter().flatten().map(Distribution::diverged).max()?;
    Some(all.iter().map(mean).chain([whole(diverged)]).collect())
}

fn mean(distribution: &Option<Distribution>) -> String {
    match distribution.as_ref().and_then(|distribution| distribution.moments) {
        Some(at) if at.std_error.get().is_some() => {
            format!("{} ± {}", short(at.mean), figures(at.std_error, 1))
        }
        moments => moments.map_or(MISSING.into(), |moments| short(moments.mean)),
    }
}

fn slopes(slopes: Vec<(String, &Slope)>) -> String {
    let names: Vec<&String> = slopes
        .iter()
        .map(|slope| &slope.1.bounds)
        .max_by_key(|bounds| bounds.len())
        .into_iter()
        .flat_map(|bounds| bounds.keys())
        .collect();
    let row = |(across, slope): &(String, &Slope)| {
        let [from, to] = slope.horizons.map(whole);
        let of = names::measure(&slope.of);
        let what = match slope.against {
            Axis::Horizon => format!("log {of} on log T, {from} to {to}"),
            Axis::Tau => format!("log gap on log τ{across}"),
            Axis::Delta => format!("gap on √ln(1/δ), at {to}"),
        };
        let delta = if slope.against == Axis::Delta { String::new() } else { level(slope.delta) };
        let bounds =
            names.iter().map(|&name| short(slope.bounds.get(name).copied().unwrap_or(Real::NULL)));
        [what, delta, short(slope.estimate.value), interval(slope.estimate)]
            .into_iter()
            .chain(bounds)
            .collect()
    };
    let header = ["slope of", "δ", "measured", "95% interval"]
        .into_iter()
        .chain(names.iter().map(|name| name.as_str()));
    grid(1, header, slopes.iter().map(row))
}

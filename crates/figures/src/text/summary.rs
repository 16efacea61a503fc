//! The summary of a run.

use report::{Axis, Case, Errors, Horizon, Moments, Quantity, Real, Report, Slope, ValueConstants};

use super::{HORIZONS, grid, joined, thinned, title, wrapped};
use crate::conclusions;
use crate::names::brief;
use crate::number::{MISSING, figures, interval, level, short, whole};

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
    let trivial = case
        .problem
        .trivial_bound
        .get()
        .map(|bound| format!("; no gap can exceed {}", short(Real(bound))));
    let count = case
        .horizons
        .first()
        .and_then(|first| first.measured.as_ref())
        .map_or(0, |measured| measured.trajectories);
    let mut heading = format!(
        "{}, {} {}{}\n",
        title(report, case),
        whole(count),
        if count == 1 { "trajectory" } else { "trajectories" },
        trivial.unwrap_or_default()
    );
    if horizons.len() < case.horizons.len() {
        heading += &format!(
            "{} of the {} horizons are shown; the report has them all.\n",
            horizons.len(),
            case.horizons.len()
        );
    }
    let names: Vec<&String> = case.bounds.keys().collect();
    let gap_rows = horizons.iter().flat_map(|horizon| gap_rows(horizon, &names));
    let error_rows = horizons
        .iter()
        .filter_map(|horizon| Some([vec![whole(horizon.t)], error_cells(horizon)?].concat()));
    let area = case
        .area_under_curve
        .iter()
        .map(|area| [vec!["area".into()], means(&area.rmspbe, area.rmsve.as_ref())].concat());
    // Each slope against T comes over all horizons and then over the later ones, which say more.
    let is_shown = |slope: &&Slope| {
        let is_later = |other: &Slope| {
            (other.of, other.against, other.delta) == (slope.of, slope.against, slope.delta)
                && other.horizons > slope.horizons
        };
        !case.slopes.iter().any(is_later)
    };
    let slopes_of = |quantity: Quantity| {
        let shown = case.slopes.iter().filter(|slope| slope.of == quantity).filter(is_shown);
        slopes(shown.map(|slope| (String::new(), slope)).collect())
    };
    // Where the features cannot represent V, the RMSVE levels off, and its slope shows no rate.
    let is_above_floor = |(constants, last): (ValueConstants, &Horizon)| {
        let errors = last.measured.as_ref().and_then(|measured| measured.rmsve.as_ref());
        errors.is_some_and(|errors| errors.average.moments.mean.0 > 2.0 * constants.floor.0)
    };
    let has_rate = case.problem.theorem2.zip(case.horizons.last()).is_some_and(is_above_floor);
    joined([
        heading,
        grid(0, gap_header(&names), gap_rows),
        grid(0, ["T"].iter().chain(&ERRORS), error_rows.chain(area)),
        slopes_of(Quantity::Gap),
        if has_rate { slopes_of(Quantity::Rmsve) } else { String::new() },
    ])
}

/// The last horizon of each case, at the smallest δ.
fn many_cases(report: &Report) -> String {
    let mut names: Vec<&String> = Vec::new();
    for name in report.cases.iter().flat_map(|case| case.bounds.keys()) {
        names.extend((!names.contains(&name)).then_some(name));
    }
    let keys = || report.cases[0].settings.keys().map(String::as_str);
    let rows = |cells: &dyn Fn(&Case, &Horizon) -> Option<Vec<String>>| -> Vec<Vec<String>> {
        let row = |case: &Case| {
            let values = case.settings.values().map(brief);
            Some(values.chain(cells(case, case.horizons.last()?)?).collect())
        };
        report.cases.iter().filter_map(row).collect()
    };
    let gaps = rows(&|_, horizon| {
        let smallest = horizon
            .gap
            .quantiles
            .iter()
            .enumerate()
            .min_by(|a, b| a.1.delta.total_cmp(&b.1.delta))?;
        gap_rows(horizon, &names).into_iter().nth(smallest.0)
    });
    let errors = rows(&|case, horizon| {
        let area = case
            .area_under_curve
            .as_ref()
            .map_or(MISSING.into(), |area| mean(area.rmspbe.last.moments));
        Some([vec![whole(horizon.t)], error_cells(horizon)?, vec![area]].concat())
    });
    joined([
        format!(
            "{} cases of {} trajectories, each at its last horizon; the report has them all.\n",
            report.cases.len(),
            whole(report.trajectories())
        ),
        grid(keys().count(), keys().map(String::from).chain(gap_header(&names)), gaps),
        grid(
            keys().count(),
            keys().chain(["T"]).chain(ERRORS).chain(["area, RMSPBE last"]),
            errors,
        ),
    ])
}

fn gap_header(names: &[&String]) -> Vec<String> {
    let bounds = names.iter().flat_map(|name| [name.as_str(), "ratio", "verdict"]);
    ["T", "δ", "gap", "95% interval"].into_iter().chain(bounds).map(String::from).collect()
}

/// A row for each δ, and one for the mean.
fn gap_rows(horizon: &Horizon, names: &[&String]) -> Vec<Vec<String>> {
    let Some(moments) = horizon.measured.as_ref().and_then(|measured| measured.gap) else {
        return Vec::new();
    };
    let estimates = horizon.gap.quantiles.iter().filter_map(|quantile| quantile.estimate);
    let estimates = estimates.chain([moments.estimate()]);
    let rows = horizon.gap.levels().zip(estimates).map(|((delta, bounds), estimate)| {
        let cells = names.iter().flat_map(|&name| match bounds.get(name) {
            None => [MISSING; 3].map(String::from),
            Some(bound) => [
                short(bound.value),
                figures(bound.ratio.unwrap_or(Real::NULL), 2),
                bound.verdict.map_or(MISSING, |verdict| verdict.name()).into(),
            ],
        });
        [whole(horizon.t), level(delta), short(estimate.value), interval(estimate)]
            .into_iter()
            .chain(cells)
            .collect()
    });
    rows.collect()
}

const ERRORS: [&str; 5] =
    ["RMSPBE, average", "RMSPBE, last", "RMSVE, average", "RMSVE, last", "diverged"];

fn error_cells(horizon: &Horizon) -> Option<Vec<String>> {
    let measured = horizon.measured.as_ref()?;
    Some(means(measured.rmspbe.as_ref()?, measured.rmsve.as_ref()))
}

fn means(rmspbe: &Errors, rmsve: Option<&Errors>) -> Vec<String> {
    let both = |errors: Option<&Errors>| {
        errors.map_or([MISSING; 2].map(String::from), |errors| {
            [errors.average.moments, errors.last.moments].map(mean)
        })
    };
    [&both(Some(rmspbe))[..], &both(rmsve), &[whole(rmspbe.last.moments.diverged)]].concat()
}

fn mean(moments: Moments) -> String {
    match moments.std_error.get() {
        Some(_) => format!("{} ± {}", short(moments.mean), figures(moments.std_error, 1)),
        None => short(moments.mean),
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
        let of = if slope.of == Quantity::Gap { "gap" } else { "RMSVE" };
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

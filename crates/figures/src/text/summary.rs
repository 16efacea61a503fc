//! The summary of a run.

use report::{Axis, Case, Distribution, Horizon, Iterate, Method, Real, Report, Series, Slope};

use super::{HORIZONS, grid, joined, statements, thinned, title, wrapped};
use crate::names::{self, brief};
use crate::number::{MISSING, figures, interval, level, short, whole};
use crate::{Selection, conclusions, tables};

/// With more cases than this, each gets a line instead of a table.
const CASES: usize = 4;
/// The errors that fit in one table.
const ERRORS: usize = 2;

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
    let judged = selection.judged().into_iter().map(|series| {
        let names = selection.bounds_on(&series);
        let rows = horizons.iter().flat_map(|horizon| bound_rows(case, horizon, &series, &names));
        statements(&selection, &names) + &grid(0, bound_header(&series, &names), rows)
    });
    let errors = selection.errors();
    let errors = errors.chunks(ERRORS).map(|errors| {
        let rows = horizons
            .iter()
            .map(|at| (names::horizon(at), means(errors, |of| case.distribution(at, of))));
        let rows = rows.chain([("area".into(), means(errors, |of| case.area(of)))]);
        grid(
            0,
            error_header(errors),
            rows.filter_map(|(lead, means)| Some([vec![lead], means?].concat())),
        )
    });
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
    let last =
        case.horizons.last().and_then(|at| case.distribution(at, &Series::value_error())?.moments);
    let has_rate =
        last.zip(case.problem.theorem2).is_some_and(|(at, c)| at.mean.0 > 2.0 * c.floor.0);
    joined([
        heading,
        joined(judged.chain(errors)),
        fits(case),
        slopes_of(Series::gap()),
        if has_rate { slopes_of(Series::value_error()) } else { String::new() },
    ])
}

/// The last horizon of each case, at the smallest δ.
fn many_cases(report: &Report) -> String {
    let selection = Selection::whole(report);
    let (mut errors, keys) = (selection.errors(), selection.keys());
    errors.truncate(ERRORS);
    let table = |header: Vec<String>, cells: &dyn Fn(&Case, &Horizon) -> Option<Vec<String>>| {
        let row = |case: &Case| {
            let values = case.settings.values().map(brief);
            Some(values.chain(cells(case, case.horizons.last()?)?).collect())
        };
        let header = keys.iter().copied().map(String::from).chain(header);
        grid(keys.len(), header, report.cases.iter().filter_map(row))
    };
    let smallest = level(selection.deltas().last().copied());
    // A claim on the mean has a table of its own, since a row is of one level.
    let groups = selection.judged().into_iter().flat_map(|series| {
        let (names, is_on_mean) = (selection.bounds_on(&series), |name: &&str| {
            selection.claim(name).is_some_and(|claim| claim.statistic == report::Statistic::Mean)
        });
        let (on_mean, others): (Vec<_>, Vec<_>) = names.into_iter().partition(is_on_mean);
        let mean = (!on_mean.is_empty()).then(|| (series.clone(), on_mean, level(None)));
        mean.into_iter().chain([(series, others, smallest.clone())])
    });
    let judged = groups.map(|(series, names, level)| {
        let row = |case: &Case, at: &Horizon| {
            bound_rows(case, at, &series, &names).into_iter().find(|row| row[1] == level)
        };
        statements(&selection, &names) + &table(bound_header(&series, &names), &row)
    });
    let area = Series::new(errors.first().unwrap_or(&""), Iterate::Last);
    let area_header = vec![format!("area, {} last", names::measure(&area.measure))];
    let [cases, count] = [report.cases.len() as u64, report.trajectories()].map(whole);
    joined([
        format!(
            "{cases} cases of {count} trajectories, each at its last horizon; the report has them all.\n"
        ),
        joined(judged),
        table([error_header(&errors), area_header].concat(), &|case, at| {
            let means = means(&errors, |series| case.distribution(at, series))?;
            Some([vec![names::horizon(at)], means, vec![mean(&case.area(&area))]].concat())
        }),
    ])
}

fn bound_header(series: &Series, names: &[&str]) -> Vec<String> {
    let bounds = names.iter().flat_map(|name| [name, "ratio", "verdict"]);
    ["T", "δ", tables::column(series), "95% interval"]
        .into_iter()
        .chain(bounds)
        .map(String::from)
        .collect()
}

/// A row for each δ, and one for the mean.
fn bound_rows(case: &Case, horizon: &Horizon, series: &Series, names: &[&str]) -> Vec<Vec<String>> {
    let row = |reading| {
        let cells = tables::row(&reading, names).into_iter().map(|cell| cell.text().into());
        [names::horizon(horizon)].into_iter().chain(cells).collect()
    };
    tables::readings(case, horizon, series, names).into_iter().map(row).collect()
}

/// The slopes of each claim, and of what it is about.
fn fits(case: &Case) -> String {
    let fits =
        case.claims.iter().flat_map(|(name, claim)| claim.fits.iter().map(move |fit| (name, fit)));
    let rows = fits.filter(|(_, fit)| fit.horizons[0] < fit.horizons[1]).map(|(name, fit)| {
        let ([from, to], slope) = (fit.horizons.map(whole), fit.measured_slope);
        vec![
            format!("{name}, {from} to {to}"),
            level(fit.delta),
            short(slope.value),
            interval(slope),
            short(fit.claimed_slope),
        ]
    });
    grid(1, ["slope on log T, for the claim", "δ", "measured", "95% interval", "claimed"], rows)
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
    let with_means = all.iter().flatten().filter(|at| at.method != Method::Split);
    let diverged = with_means.map(Distribution::diverged).max()?;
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

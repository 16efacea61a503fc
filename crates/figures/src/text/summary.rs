//! The summary of a run: the answer, the tables, and then the details.

use report::{Case, Distribution, Horizon, Iterate, Method, Real, Report, Series, Statistic};

use super::{HORIZONS, banded, joined, slopes, statements, thinned, title, wrapped};
use crate::number::{MISSING, figures, level, short, size, whole};
use crate::words::{answer, details, setup};
use crate::{Selection, names, tables};

/// With more cases than this, each gets a line instead of a table.
const CASES: usize = 4;
/// The errors that are shown of that many.
const ERRORS: usize = 2;
/// With more bounds than this in a table, their ratios are left to the details.
const RATIOS: usize = 2;

/// What a run shows, for a terminal.
pub fn summary(report: &Report) -> String {
    let tables = match report.cases.len() {
        ..=CASES => joined(report.cases.iter().map(|case| one_case(report, case))),
        _ => many_cases(report),
    };
    let answer = wrapped([answer(report).join(" ")]).replace("\n  ", "\n").replace('\u{a0}', " ");
    joined([answer, tables, slopes::across_cases(report), wrapped(details(report))])
}

/// The steps, the average and the projection.
fn how(report: &Report, cases: &[&Case]) -> String {
    let steps = setup::steps(report, cases)
        .into_iter()
        .map(|[words, plain, _]| format!("{words} {plain}. "));
    String::from_iter(steps) + &setup::average_and_projection(cases)
}

fn one_case(report: &Report, case: &Case) -> String {
    let horizons: Vec<&Horizon> = thinned(&case.horizons, HORIZONS).collect();
    let count = case.horizons.first().map_or(0, Horizon::trajectories);
    let noun = if count == 1 { "trajectory" } else { "trajectories" };
    let mut heading =
        format!("{}, {} {noun}. {}", title(report, case), whole(count), how(report, &[case]));
    if let Some(bound) = case.trivial_bound(&Series::gap()) {
        heading += &format!(" No gap can exceed {}.", short(Real(bound)));
    }
    if let [shown, all] = [horizons.len(), case.horizons.len()]
        && shown < all
    {
        heading += &format!(" {shown} of the {all} horizons are shown; the report has them all.");
    }
    let selection = Selection { cases: vec![case], ..Selection::whole(report) };
    let judged = selection.judged().into_iter().map(|series| {
        let names = selection.bounds_on(&series);
        let rows = horizons.iter().flat_map(|horizon| bound_rows(horizon, &series, &names));
        bound_table(&selection, &[], (&series, &names), rows.collect())
    });
    let errors = selection.errors();
    let rows = horizons
        .iter()
        .map(|at| (names::horizon(at), means(case, &errors, |of| at.distribution(of))));
    let area =
        means(case, &errors, |of| case.area(of)).filter(|_| selection.coarse_area().is_none());
    let rows = rows.chain([("area".into(), area)]);
    let rows = rows.filter_map(|(lead, means)| Some([vec![lead], means?].concat()));
    let errors = error_table(&[], &errors, &[], rows.collect());
    joined([wrapped([heading]), joined(judged), errors, slopes::of_case(case)])
}

/// The last horizon of each case, at the smallest δ.
fn many_cases(report: &Report) -> String {
    let selection = Selection::whole(report);
    let mut errors = selection.errors();
    let keys = selection.keys();
    errors.truncate(ERRORS);
    let rows = |cells: &dyn Fn(&Case, &Horizon) -> Option<Vec<String>>| {
        let row = |case: &Case| {
            let values = case.settings.iter().map(|(key, value)| names::value(key, value));
            Some(values.chain(cells(case, case.horizons.last()?)?).collect())
        };
        report.cases.iter().filter_map(row).collect()
    };
    let smallest = level(selection.deltas().last().copied());
    // A claim on the mean has a table of its own, since a row is of one level.
    let groups = selection.judged().into_iter().flat_map(|series| {
        let names = selection.bounds_on(&series);
        let is_on_mean = |name: &&str| {
            selection.claim(name).is_some_and(|claim| claim.statistic == Statistic::Mean)
        };
        let (on_mean, others): (Vec<_>, Vec<_>) = names.into_iter().partition(is_on_mean);
        let has_quantiles = on_mean.is_empty() || !others.is_empty() || series.is_gap();
        let mean = (!on_mean.is_empty()).then(|| (series.clone(), on_mean, level(None)));
        mean.into_iter().chain(has_quantiles.then(|| (series, others, smallest.clone())))
    });
    let judged = groups.map(|(series, names, level)| {
        let rows =
            rows(&|_, at| bound_rows(at, &series, &names).into_iter().find(|row| row[1] == level));
        bound_table(&selection, &keys, (&series, &names), rows)
    });
    let area = Series::new(errors.first().unwrap_or(&""), Iterate::Last);
    let has_area = report.cases.iter().any(|case| case.area(&area).is_some())
        && selection.coarse_area().is_none();
    let area_header =
        Vec::from_iter(has_area.then(|| format!("area, {} last", names::measure(&area.measure))));
    let error_rows = rows(&|case, at| {
        let means = means(case, &errors, |series| at.distribution(series))?;
        let area = has_area.then(|| mean(case.area(&area)));
        Some([names::horizon(at)].into_iter().chain(means).chain(area).collect())
    });
    let heading = format!(
        "{}; {} cases of {} trajectories, each at its last horizon. {}",
        names::subject(report, &selection.cases),
        whole(report.cases.len() as u64),
        whole(report.trajectories()),
        how(report, &selection.cases)
    );
    joined([
        wrapped([heading]),
        joined(judged),
        error_table(&keys, &errors, &area_header, error_rows),
    ])
}

/// A series beside some bounds, in rows that begin with the values of some swept keys.
fn bound_table(
    selection: &Selection,
    keys: &[&str],
    (series, names): (&Series, &[&str]),
    rows: Vec<Vec<String>>,
) -> String {
    let own = ["T", "δ", tables::column(series), "95% interval"];
    let bounds = names.iter().flat_map(|name| [name, "ratio", "verdict"]);
    let header =
        keys.iter().copied().map(names::key).chain(own.into_iter().chain(bounds).map(String::from));
    let lead = keys.len() + own.len();
    let has_ratios = names.len() <= RATIOS;
    let narrowed = |row: Vec<String>| {
        let is_kept = |column: usize| has_ratios || column < lead || (column - lead) % 3 != 1;
        Vec::from_iter(
            row.into_iter().enumerate().filter(|cell| is_kept(cell.0)).map(|cell| cell.1),
        )
    };
    let is_unsaid = names.is_empty() && !series.is_gap() && !rows.is_empty();
    let about = is_unsaid.then(|| format!("The {} that a share δ exceeds:", names::noun(series)));
    let groups = [2].into_iter().chain(names.iter().map(|_| 2 + usize::from(has_ratios)));
    let rows = rows.into_iter().map(narrowed).collect();
    statements(selection, names)
        + &wrapped(about)
        + &banded([keys.len(), lead - 2], groups, narrowed(header.collect()), rows)
}

/// A row for each δ, and one for the mean.
fn bound_rows(horizon: &Horizon, series: &Series, names: &[&str]) -> Vec<Vec<String>> {
    let row = |reading| {
        let cells = tables::row(reading, names).into_iter().map(|cell| cell.text());
        [names::horizon(horizon)].into_iter().chain(cells).collect()
    };
    tables::readings(horizon, series, names).into_iter().map(row).collect()
}

/// Rows of some swept values, a T, the [`means`] and any more columns. If nothing diverged, that column goes.
fn error_table(
    keys: &[&str],
    errors: &[&str],
    more: &[String],
    mut rows: Vec<Vec<String>>,
) -> String {
    let heads = |name: &&str| {
        let both = Iterate::ALL.map(|at| format!("{}, {}", names::measure(name), at.name()));
        Vec::from_iter(both.into_iter().chain((*name == "rmsve").then(|| "RMSVE(x*)".into())))
    };
    let lead = keys.iter().copied().map(names::key).chain(["T".into()]);
    let mut header = Vec::from_iter(lead.chain(errors.iter().flat_map(heads)));
    if rows.iter().any(|row| row[header.len()] != "0") {
        header.push("diverged".into());
    } else {
        rows.iter_mut().for_each(|row| drop(row.remove(header.len())));
    }
    header.extend_from_slice(more);
    let mut groups = Vec::from_iter(errors.iter().map(|name| heads(name).len()));
    groups.extend(vec![1; header.len() - keys.len() - 1 - groups.iter().sum::<usize>()]);
    banded([keys.len(), keys.len() + 1], groups, header, rows)
}

/// The mean of each error at both iterates, RMSVE(x*), and how many diverged, if there is any error.
fn means<'a>(
    case: &Case,
    errors: &[&str],
    of: impl Fn(&Series) -> Option<&'a Distribution>,
) -> Option<Vec<String>> {
    let mut cells = Vec::new();
    let mut diverged = None;
    for &name in errors {
        let both = Iterate::ALL.map(|iterate| of(&Series::new(name, iterate)));
        let with_means = both.iter().flatten().filter(|at| at.method != Method::Split);
        diverged = diverged.max(with_means.map(|at| at.diverged()).max());
        cells.extend(both.map(mean));
        cells.extend(
            (name == "rmsve").then(|| short(case.problem.solution_rmsve.unwrap_or(Real::NULL))),
        );
    }
    cells.push(whole(diverged?));
    Some(cells)
}

/// A mean with its standard error, which is `?` where the mean is in doubt.
fn mean(distribution: Option<&Distribution>) -> String {
    let Some((distribution, mean)) = distribution.and_then(|at| Some((at, at.reading(None)?)))
    else {
        return MISSING.into();
    };
    let error = match distribution.std_error() {
        Some(error) => format!(" ± {}", figures(Real(error), 1)),
        None if mean.doubt.is_some() => " ± ?".into(),
        None => String::new(),
    };
    size(mean.value) + &error
}

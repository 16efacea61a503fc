//! The summary of a run: the answer, the tables, and then the details.

use report::{Case, Distribution, Horizon, Iterate, Kind, Method, Real, Report, Series};

use super::{HORIZONS, slopes};
use crate::document::{Answer, Block, Cell, Document, Sentence, Span, Table};
use crate::number::{figures, short, size, whole};
use crate::selection::thinned;
use crate::words::{answer, details, setup, statements};
use crate::{Selection, names, tables};

/// With more cases than this, each gets a line instead of a table.
const CASES: usize = 4;
/// The errors that are shown of that many.
const ERRORS: usize = 2;
/// With more bounds than this in a table, their ratios are left to the details.
const RATIOS: usize = 2;

/// All that a run shows.
pub fn summary(report: &Report) -> Document {
    let mut summary = Document::default();
    summary.push(Block::Answer(Answer {
        sentences: answer(report).into_iter().map(Sentence::from).collect(),
        warnings: Vec::new(),
        is_alarming: report.is_violated(),
    }));
    if report.cases.len() <= CASES {
        report.cases.iter().for_each(|case| add_one_case(&mut summary, report, case));
    } else {
        add_many_cases(&mut summary, report);
    }
    summary.push(tables::exponents(report, &report.exponents));
    summary.push(slopes::across_cases(report));
    summary.say(details(report));
    summary
}

/// What some cases are, and then their steps, their average and their projection.
pub(super) fn heading(opening: String, report: &Report, cases: &[&Case]) -> Sentence {
    let mut heading = Sentence::plain(opening + " ");
    for step in setup::steps(report, cases) {
        heading.0.extend(step.0);
        heading.0.push(Span::Words(" ".into()));
    }
    heading.0.push(Span::Words(setup::average_and_projection(cases)));
    heading
}

/// What the numbers of a case come of, if it has so many trajectories.
pub(super) fn trajectories(report: &Report, count: u64) -> String {
    match count {
        _ if report.has(Method::Exact) => "exact means alone".into(),
        1 => "1 trajectory".into(),
        _ => format!("{} trajectories", whole(count)),
    }
}

fn add_one_case(summary: &mut Document, report: &Report, case: &Case) {
    let horizons = Vec::from_iter(thinned(&case.horizons, HORIZONS));
    let count = case.horizons.first().map_or(0, Horizon::trajectories);
    let opening = format!("{}, {}.", names::title(report, case), trajectories(report, count));
    let mut heading = heading(opening, report, &[case]);
    if let Some(bound) = case.trivial_bound(&Series::gap()) {
        heading.0.push(Span::Words(format!(" No gap can exceed {}.", short(Real(bound)))));
    }
    if horizons.len() < case.horizons.len() {
        heading.0.push(Span::Words(format!(
            " {} of the {} horizons are shown; the report has them all.",
            horizons.len(),
            case.horizons.len()
        )));
    }
    summary.say([heading]);

    let selection = Selection { cases: vec![case], ..Selection::whole(report) };
    for series in selection.judged() {
        let bounds = selection.bounds_on(&series);
        let mut rows = Vec::new();
        for horizon in &horizons {
            let readings = tables::readings(horizon, &series, &bounds).into_iter();
            rows.extend(
                readings.map(|reading| at(horizon, tables::row(&series, reading, &bounds))),
            );
        }
        summary.push(bound_table(&selection, &[], &series, &bounds, rows));
    }

    let errors = selection.errors();
    let mut rows = Vec::new();
    for horizon in &horizons {
        let cells = means(case, &errors, |series| horizon.distribution(series));
        rows.extend(cells.map(|cells| at(horizon, cells)));
    }
    if selection.coarse_area().is_none() {
        let cells = means(case, &errors, |series| case.area(series));
        rows.extend(cells.map(|cells| [vec![Cell::Number("area".into())], cells].concat()));
    }
    summary.push(error_table(&[], &errors, None, rows));
    let squares = selection.exact_squares();
    let exact = |horizon: &&Horizon| Some(at(horizon, tables::exact::cells(horizon, &squares)?));
    summary.push(exact_table(&[], &squares, horizons.iter().filter_map(exact).collect()));
    let vectors =
        selection.vectors().into_iter().filter_map(|name| tables::at_last_horizon(case, name));
    summary.blocks.extend(vectors.map(Block::Table));
    summary.blocks.extend(slopes::of_case(case).into_iter().map(Block::Table));
}

/// A row for each case, at its last horizon and the smallest δ.
fn add_many_cases(summary: &mut Document, report: &Report) {
    let selection = Selection::whole(report);
    let opening = format!(
        "{}; {} cases of {}, each at its last horizon.",
        names::subject(report, &selection.cases),
        whole(report.cases.len() as u64),
        trajectories(report, report.trajectories())
    );
    summary.say([heading(opening, report, &selection.cases)]);

    let keys = selection.keys();
    let rows = |cells: &dyn Fn(&Case, &Horizon) -> Option<Vec<Cell>>| {
        let mut rows = Vec::new();
        for case in &report.cases {
            let own = case.horizons.last().and_then(|last| Some(at(last, cells(case, last)?)));
            rows.extend(own.map(|own| [selection.setting_cells(case, &keys), own].concat()));
        }
        rows
    };
    for series in selection.judged() {
        for (delta, bounds) in levels(&selection, &series) {
            let rows = rows(&|_, last| {
                let readings = tables::readings(last, &series, &bounds);
                let reading = readings.into_iter().find(|reading| reading.delta == delta)?;
                Some(tables::row(&series, reading, &bounds))
            });
            summary.push(bound_table(&selection, &keys, &series, &bounds, rows));
        }
    }

    let mut errors = selection.errors();
    linalg::sort_by_number(&mut errors, |name| selection.typed(name).is_none().into());
    errors.truncate(ERRORS);
    let area = errors.first().map(|measure| Series::new(measure, Iterate::Last)).filter(|area| {
        report.cases.iter().any(|case| case.area(area).is_some())
            && selection.coarse_area().is_none()
    });
    let of_errors = rows(&|case, last| {
        let mut cells = means(case, &errors, |series| last.distribution(series))?;
        cells.extend(area.as_ref().map(|area| mean(case.area(area))));
        Some(cells)
    });
    summary.push(error_table(&keys, &errors, area.as_ref(), of_errors));
    let mut squares = selection.exact_squares();
    squares.truncate(ERRORS * Iterate::ALL.len());
    summary.push(exact_table(
        &keys,
        &squares,
        rows(&|_, last| tables::exact::cells(last, &squares)),
    ));
}

/// Rows of some swept values, a T, and the exact mean of each of some squares.
fn exact_table(keys: &[&str], squares: &[Series], rows: Vec<Vec<Cell>>) -> Table {
    let lead = keys.iter().copied().map(names::key).chain(["T".into()]);
    let mut table = Table::new(lead.chain(tables::exact::header(squares)), rows);
    table.column_groups = [vec![keys.len() + 1], vec![1; squares.len()]].concat();
    table.caption.extend((!table.rows.is_empty()).then(|| Sentence::plain(tables::exact::ABOUT)));
    table
}

/// The levels at which a series gets a table of many cases, each with its bounds. A row is of one level,
/// so claims on the mean stand apart from the rest, which are at the smallest δ.
fn levels<'a>(selection: &Selection<'a>, series: &Series) -> Vec<(Option<f64>, Vec<&'a str>)> {
    let is_on_mean = |name: &&str| selection.claim(name).is_some_and(|claim| !claim.has_deltas());
    let (on_mean, others): (Vec<_>, Vec<_>) =
        selection.bounds_on(series).into_iter().partition(is_on_mean);
    if on_mean.is_empty() && others.is_empty() && selection.has_mean_alone(series) {
        return vec![(None, Vec::new())];
    }
    let has_quantiles = on_mean.is_empty() || !others.is_empty() || series.is_gap();
    let mean = (!on_mean.is_empty()).then_some((None, on_mean));
    mean.into_iter().chain(has_quantiles.then_some((selection.deltas().pop(), others))).collect()
}

/// Some cells, after their T.
fn at(horizon: &Horizon, cells: Vec<Cell>) -> Vec<Cell> {
    [vec![Cell::Number(names::horizon(horizon))], cells].concat()
}

/// A series beside some bounds, in rows that begin with the values of some swept keys and a T.
fn bound_table(
    selection: &Selection,
    keys: &[&str],
    series: &Series,
    bounds: &[&str],
    rows: Vec<Vec<Cell>>,
) -> Table {
    let mut header = Vec::from_iter(keys.iter().copied().map(names::key));
    header.extend(["T", "δ", tables::column(series), "95% interval"].map(String::from));
    let first_bound = header.len();
    header.extend(bounds.iter().flat_map(|name| [name, "ratio", "verdict"]).map(String::from));
    let mut table = Table::new(header, rows);
    let has_ratios = bounds.len() <= RATIOS;
    for position in (0..bounds.len()).rev().filter(|_| !has_ratios) {
        table.remove(first_bound + 3 * position + 1);
    }
    table.column_groups = vec![keys.len() + 2, 2];
    table.column_groups.extend(bounds.iter().map(|_| if has_ratios { 3 } else { 2 }));
    table.caption = statements(selection, bounds);
    if bounds.is_empty() && !series.is_gap() && !table.rows.is_empty() {
        let about = match selection.kind_of(&series.measure) {
            Kind::Share => format!("The share of the trajectories with `{}`:", series.measure),
            _ if selection.is_exact_alone() => format!("The mean {}:", names::noun(series)),
            _ => format!("The {} that a share δ exceeds:", names::noun(series)),
        };
        table.caption.push(about.into());
    }
    table
}

/// Rows of some swept values, a T, the [`means`], and the mean of any area.
fn error_table(
    keys: &[&str],
    errors: &[&str],
    area: Option<&Series>,
    rows: Vec<Vec<Cell>>,
) -> Table {
    let mut table = Table::new(keys.iter().copied().map(names::key).chain(["T".into()]), rows);
    table.column_groups.push(table.header.len());
    for &measure in errors {
        let name = names::measure(measure);
        let mut heads =
            Vec::from(Iterate::ALL.map(|iterate| format!("{name}, {}", iterate.name())));
        heads.extend((measure == "rmsve").then(|| "RMSVE(x*)".into()));
        table.column_groups.push(heads.len());
        table.header.extend(heads);
    }
    let diverged = table.header.len();
    table.header.push("diverged".into());
    table.header.extend(area.map(|area| format!("area, {} last", names::measure(&area.measure))));
    if table.rows.iter().all(|row| row[diverged].plain() == "0") {
        table.remove(diverged);
    }
    table.column_groups.extend(vec![1; table.header.len() - diverged]);
    table
}

/// The mean of each error at both iterates, RMSVE(x*), and how many diverged, if there is any error.
fn means<'a>(
    case: &Case,
    errors: &[&str],
    of: impl Fn(&Series) -> Option<&'a Distribution>,
) -> Option<Vec<Cell>> {
    let mut cells = Vec::new();
    let mut diverged = None;
    for &measure in errors {
        let both = Iterate::ALL.map(|iterate| of(&Series::new(measure, iterate)));
        let with_means = both
            .iter()
            .flatten()
            .filter(|one| ![Method::Split, Method::Exact].contains(&one.method));
        diverged = diverged.max(with_means.map(|one| one.diverged()).max());
        cells.extend(both.map(mean));
        if measure == "rmsve" {
            cells.push(Cell::Number(short(case.problem.solution_rmsve.unwrap_or(Real::NULL))));
        }
    }
    cells.push(Cell::Number(whole(diverged?)));
    Some(cells)
}

/// A mean with its standard error, which is `?` where the mean is in doubt.
fn mean(distribution: Option<&Distribution>) -> Cell {
    let Some((distribution, mean)) = distribution.and_then(|one| Some((one, one.reading(None)?)))
    else {
        return Cell::missing();
    };
    let error = match distribution.std_error() {
        Some(error) => format!(" ± {}", figures(Real(error), 1)),
        None if mean.doubt.is_some() => " ± ?".into(),
        None => String::new(),
    };
    Cell::Number(size(mean.value) + &error)
}

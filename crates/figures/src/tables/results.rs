//! The chief results as tables: each series beside its bounds, and the errors.

use report::{Distribution, Horizon, Iterate, Kind, Method, Reading, Real, Series, Verdict};

use super::exact::mean_squares;
use super::vectors::of_vector;
use crate::document::{Cell, Table};
use crate::number::{MISSING, figures, level, short, size, whole};
use crate::words::statements;
use crate::{Selection, names};

/// Each series beside at most so many of its bounds at a time, and then the errors and the vectors.
pub(crate) fn results(selection: &Selection, bounds_abreast: usize) -> Vec<Table> {
    let mut tables = Vec::new();
    for series in selection.judged() {
        let bounds = selection.bounds_on(&series);
        // With no bound beside it, an error's quantiles for the chosen δ are in its own table.
        let needs_table = series.is_gap()
            || selection.filter.deltas.is_empty() && !selection.is_exact_alone()
            || selection.report.split_series().is_some();
        if bounds.is_empty() && needs_table {
            tables.extend(beside_bounds(selection, &series, &[]));
        }
        let chunks = bounds.chunks(bounds_abreast);
        tables.extend(chunks.filter_map(|bounds| beside_bounds(selection, &series, bounds)));
    }
    let is_whole = selection.cases.len() == selection.report.cases.len();
    let fitted = super::exponents(selection.report, &selection.report.exponents);
    tables.extend((is_whole && !fitted.rows.is_empty()).then_some(fitted));
    let sampled = selection.errors().into_iter().filter(|_| !selection.is_exact_alone());
    tables.extend(sampled.filter_map(|error| of_error(selection, error)));
    tables.extend(mean_squares(selection));
    tables
        .extend(selection.vectors().into_iter().filter_map(|vector| of_vector(selection, vector)));
    tables
}

/// A series' quantiles and mean, beside these bounds.
fn beside_bounds(selection: &Selection, series: &Series, bounds: &[&str]) -> Option<Table> {
    let noun = names::noun(series);
    let mut about = match selection.kind_of(&series.measure) {
        _ if !series.is_of_values() => format!("The {noun} at T."),
        _ if selection.is_exact_alone() => format!("The mean {noun} at T."),
        Kind::Share => format!("The share of them with `{}` at T.", series.measure),
        _ => format!("The {noun} that a share δ of them exceeds at T, or its mean."),
    };
    let with_one_domain = selection.cases.iter().filter(|case| case.steps.is_empty());
    let trivial = names::shared(with_one_domain.filter_map(|case| case.trivial_bound(series)));
    if let Some(trivial) = trivial.filter(|trivial| !bounds.is_empty() && *trivial > 0.0) {
        about += &format!(" A bound is vacuous from {} up.", short(Real(trivial)));
    }
    let mut header = Vec::from(["δ", column(series), "95% interval"].map(String::from));
    for name in bounds {
        header.extend([names::bound(&selection.cases, name), "ratio".into(), "verdict".into()]);
    }
    let mut table = selection.table_by_horizon(&about, header, &|horizon| {
        let all = readings(horizon, series, bounds).into_iter();
        let chosen = all.filter(|reading| selection.keeps_level(reading.delta));
        chosen.map(|reading| row(series, reading, bounds)).collect()
    })?;
    table.caption.extend(statements(selection, bounds));
    Some(table)
}

/// An error at the chosen iterates: its quantiles if some δ were asked for, and else its mean.
fn of_error(selection: &Selection, measure: &str) -> Option<Table> {
    let name = names::measure(measure);
    let is_of_means = selection.filter.deltas.is_empty();
    let all = Iterate::ALL.map(|iterate| Series::new(measure, iterate));
    let chosen = Vec::from_iter(all.into_iter().filter(|series| selection.fits(series)));
    let heads = chosen.iter().map(|series| match series.iterate {
        Iterate::Last => "last iterate",
        _ => "averaged iterate",
    });
    let (mut about, header) = if is_of_means {
        let about = format!("The mean {name} ± its standard error, and how many diverged.");
        (about, Vec::from_iter(heads.chain(["diverged"])))
    } else {
        let about = format!("The {name} that a share δ of them exceeds at T.");
        (about, ["δ"].into_iter().chain(heads.flat_map(|head| [head, "95% interval"])).collect())
    };
    let floor = names::shared(selection.cases.iter().map(|case| case.problem.solution_rmsve));
    if let Some(floor) = floor.flatten().filter(|_| measure == "rmsve") {
        about += &format!(" RMSVE(x*), that of the solution, is {}.", short(floor));
    }
    selection.table_by_horizon(&about, header.into_iter().map(String::from).collect(), &|horizon| {
        let found: Option<Vec<_>> =
            chosen.iter().map(|series| horizon.distribution(series)).collect();
        match found.filter(|found| !found.is_empty()) {
            None => Vec::new(),
            Some(found) if is_of_means => Vec::from_iter(means(&found)),
            Some(found) => selection
                .deltas()
                .into_iter()
                .filter_map(|delta| quantiles(&found, delta))
                .collect(),
        }
    })
}

/// The mean of each distribution, and the most trajectories that diverged in any.
fn means(all: &[&Distribution]) -> Option<Vec<Cell>> {
    let mean = |at: &&Distribution| {
        let mean = at.reading(None)?;
        Some(if mean.doubt.is_some() {
            format!("{} ± ?", size(mean.value))
        } else {
            with_error(mean.value, at.std_error().into())
        })
    };
    let diverged = all.iter().map(|at| at.diverged()).max().map(whole);
    all.iter().map(mean).chain([diverged]).map(|text| text.map(Cell::Number)).collect()
}

/// A δ, and each one's quantile with its interval.
fn quantiles(all: &[&Distribution], delta: f64) -> Option<Vec<Cell>> {
    let readings: Vec<_> = all.iter().map(|at| at.reading(Some(delta))).collect::<Option<_>>()?;
    let cells =
        readings.iter().flat_map(|at| [Cell::Number(size(at.value)), Cell::interval(at.interval)]);
    Some([Cell::Number(level(Some(delta)))].into_iter().chain(cells).collect())
}

/// What heads the column of a series' estimates.
pub(crate) fn column(series: &Series) -> &'static str {
    if *series == Series::gap() { "gap" } else { "measured" }
}

/// Every reading of the gap, of what was split or of what has no bound, and of another series those that
/// one of these bounds is about.
pub(crate) fn readings<'a>(
    horizon: &'a Horizon,
    series: &Series,
    bounds: &[&str],
) -> Vec<&'a Reading> {
    let all = horizon.distribution(series).into_iter().flat_map(|at| &at.readings);
    let is_chief = *series == Series::gap()
        || bounds.is_empty()
        || horizon.method == Method::Split && series.power == 1.0;
    all.filter(|at| is_chief || bounds.iter().any(|name| at.bound(name).is_some())).collect()
}

/// A quantile or a mean with its interval, and then each bound's value, ratio and verdict.
pub(crate) fn row(series: &Series, reading: &Reading, bounds: &[&str]) -> Vec<Cell> {
    let own = [names::level_of(series, reading.delta), size(reading.value)].map(Cell::Number);
    let beside = bounds.iter().flat_map(|name| {
        let bound = reading.bound(name);
        let ratio = bound.and_then(|bound| bound.ratio).unwrap_or(Real::NULL);
        [
            Cell::Number(bound.map_or(MISSING.into(), |bound| size(bound.number()))),
            Cell::Number(figures(ratio, 2)),
            verdict(bound.and_then(|bound| bound.verdict)),
        ]
    });
    own.into_iter().chain([interval(reading)]).chain(beside).collect()
}

/// A reading's interval, or that it needs none.
pub(crate) fn interval(reading: &Reading) -> Cell {
    if reading.is_exact { Cell::Number("exact".into()) } else { Cell::interval(reading.interval) }
}

pub(crate) fn verdict(verdict: Option<Verdict>) -> Cell {
    match verdict {
        Some(Verdict::Violated) => Cell::Alarm(Verdict::Violated.name().into()),
        verdict => Cell::text(verdict.map_or(MISSING, Verdict::name)),
    }
}

/// A mean, to the first figure of its standard error where decimals can show that.
fn with_error(mean: f64, error: Real) -> String {
    let Some(error) = error.get().filter(|_| mean.is_finite()) else { return size(mean) };
    match -error.log10().floor() {
        decimals @ 0.0..=6.0 => format!("{mean:.0$} ± {error:.0$}", decimals as usize),
        _ => format!("{} ± {}", size(mean), figures(Real(error), 1)),
    }
}

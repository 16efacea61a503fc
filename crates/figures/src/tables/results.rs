//! The chief results as tables: each series beside its bounds, and the errors.

use report::{Distribution, Horizon, Iterate, Method, Reading, Real, Series};

use super::{Cell, Table};
use crate::number::{MISSING, figures, level, short, size, whole};
use crate::{Selection, names};

impl Table {
    /// A series' quantiles and mean, beside these bounds.
    fn of_bounds(selection: &Selection, series: &Series, bounds: &[&str]) -> Option<Self> {
        let mut caption = format!(
            "The {} that a share δ of them exceeds at T, or its mean.",
            names::noun(series)
        );
        let trivial = selection
            .cases
            .iter()
            .map(|case| case.trivial_bound(series).filter(|_| case.steps.is_empty()));
        if let (Some(trivial), [_, ..]) = (names::shared(trivial.flatten()), bounds) {
            caption += &format!(" A bound is vacuous from {} up.", short(Real(trivial)));
        }
        let beside = bounds.iter().flat_map(|name| {
            [names::bound(&selection.cases, name), "ratio".into(), "verdict".into()]
        });
        let header =
            ["δ", column(series), "95% interval"].map(String::from).into_iter().chain(beside);
        let mut table = Self::by_horizon(selection, &caption, header, |horizon| {
            let readings = readings(horizon, series, bounds).into_iter();
            readings
                .filter(|at| selection.keeps_level(at.delta))
                .map(|at| row(at, bounds))
                .collect()
        })?;
        let claim = |name: &&str| {
            selection.claim(name).map(|claim| {
                let when = claim.when.as_ref().map(|when| format!("{name}, when {when}"));
                [
                    names::statement(when.as_deref().unwrap_or(name), claim),
                    claim.bound.clone(),
                    claim.latex.clone(),
                ]
            })
        };
        table.formulas.extend(bounds.iter().filter_map(claim));
        Some(table)
    }

    /// An error at the chosen iterates: its quantiles if some δ were asked for, and else its mean.
    fn of_errors(selection: &Selection, measure: &str) -> Option<Self> {
        let name = names::measure(measure);
        let deltas = &selection.filter.deltas;
        let all = Iterate::ALL.map(|at| Series::new(measure, at));
        let all = Vec::from_iter(all.into_iter().filter(|series| selection.fits(series)));
        let mut caption = match deltas.is_empty() {
            true => format!("The mean {name} ± its standard error, and how many diverged."),
            false => format!("The {name} that a share δ of them exceeds at T."),
        };
        let floor = names::shared(selection.cases.iter().map(|case| case.problem.solution_rmsve));
        if let Some(floor) = floor.flatten().filter(|_| measure == "rmsve") {
            caption += &format!(" RMSVE(x*), that of the solution, is {}.", short(floor));
        }
        let heads = all.iter().map(|of| {
            if of.iterate == Iterate::Last { "last iterate" } else { "averaged iterate" }
        });
        let header: Vec<&str> = match deltas.is_empty() {
            true => heads.chain(["diverged"]).collect(),
            false => {
                ["δ"].into_iter().chain(heads.flat_map(|head| [head, "95% interval"])).collect()
            }
        };
        Self::by_horizon(selection, &caption, header.into_iter().map(String::from), |horizon| {
            let found = all.iter().map(|series| horizon.distribution(series));
            let Some(found) = found.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
            else {
                return Vec::new();
            };
            match deltas.is_empty() {
                true => Vec::from_iter(means(&found)),
                false => selection
                    .deltas()
                    .into_iter()
                    .filter_map(|delta| quantiles(&found, delta))
                    .collect(),
            }
        })
    }

    /// Each series beside at most `abreast` of its bounds at a time, and then the errors.
    pub fn all(selection: &Selection, abreast: usize) -> Vec<Self> {
        // With no bound beside it, an error's quantiles for the chosen δ are in its own table.
        let mut judged = selection.judged();
        judged.retain(|series| {
            series.is_gap()
                || selection.filter.deltas.is_empty()
                || selection.report.split_series().is_some()
                || !selection.bounds_on(series).is_empty()
        });
        let gaps = judged.into_iter().flat_map(|series| {
            let bounds = selection.bounds_on(&series);
            let groups = if bounds.is_empty() {
                vec![&bounds[..]]
            } else {
                bounds.chunks(abreast).collect()
            };
            Vec::from_iter(
                groups.into_iter().map(|bounds| Self::of_bounds(selection, &series, bounds)),
            )
        });
        let errors = selection.errors().into_iter().map(|error| Self::of_errors(selection, error));
        gaps.chain(errors).flatten().collect()
    }
}

/// Each one's mean, and the most that diverged.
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
pub(crate) fn row(reading: &Reading, bounds: &[&str]) -> Vec<Cell> {
    let own = [level(reading.delta), size(reading.value)].map(Cell::Number);
    let beside = bounds.iter().flat_map(|name| {
        let bound = reading.bound(name);
        let ratio = bound.and_then(|bound| bound.ratio).unwrap_or(Real::NULL);
        let verdict = bound.and_then(|bound| bound.verdict);
        [
            Cell::Number(bound.map_or(MISSING.into(), |bound| size(bound.number()))),
            Cell::Number(figures(ratio, 2)),
            Cell::Text(verdict.map_or(MISSING, |verdict| verdict.name()).into()),
        ]
    });
    own.into_iter().chain([Cell::interval(reading.interval)]).chain(beside).collect()
}

/// A mean, to the first figure of its standard error where decimals can show that.
fn with_error(mean: f64, error: Real) -> String {
    let Some(error) = error.get().filter(|_| mean.is_finite()) else { return size(mean) };
    match -error.log10().floor() {
        decimals @ 0.0..=6.0 => format!("{mean:.0$} ± {error:.0$}", decimals as usize),
        _ => format!("{} ± {}", size(mean), figures(Real(error), 1)),
    }
}

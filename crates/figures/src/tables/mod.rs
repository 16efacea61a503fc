//! A report's numbers in tables: all of them for programs, and the chief ones for people.

mod latex;
mod markdown;
mod tidy;

use report::{Case, Horizon, Iterate, Method, Reading, Real, Series};

pub use self::latex::latex;
pub use self::markdown::markdown;
pub use self::tidy::csv;
use crate::number::{MISSING, figures, level, short, whole};
use crate::{Selection, names};

/// A table for people, in no format yet.
pub(crate) struct Table {
    pub caption: String,
    /// The claims in it: the words before each formula, the formula, and its LaTeX.
    pub claims: Vec<[String; 3]>,
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

pub(crate) enum Cell {
    /// Words, perhaps a user's.
    Text(String),
    /// One of our numbers or intervals.
    Number(String),
}

impl Cell {
    pub fn text(&self) -> &str {
        let (Self::Text(text) | Self::Number(text)) = self;
        text
    }
}

impl Table {
    /// Whether a column is aligned right.
    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().all(|row| matches!(row[column], Cell::Number(_)))
    }

    /// A table whose rows begin with a case's swept values and a T. None if it has no rows.
    fn by_horizon(
        selection: &Selection,
        caption: &str,
        header: impl IntoIterator<Item = String>,
        rows: impl Fn(&Case, &Horizon) -> Vec<Vec<Cell>>,
    ) -> Option<Self> {
        let (keys, report) = (selection.varied_keys(), selection.report);
        let is_partial = !report.complete || report.shard.is_some();
        let has_leaps = report.has(Method::Leapt);
        let lead = |case: &Case, horizon: &Horizon| {
            let values = keys.iter().map(|key| match case.settings.get(*key) {
                Some(value) if value.is_number() => Cell::Number(value.to_string()),
                value => Cell::Text(value.map(names::brief).unwrap_or_default()),
            });
            let counts = [horizon.t].into_iter().chain(is_partial.then(|| horizon.trajectories()));
            let method = has_leaps.then(|| Cell::Text(horizon.method.name().into()));
            Vec::from_iter(
                values.chain(counts.map(|count| Cell::Number(whole(count)))).chain(method),
            )
        };
        let mut all = Vec::new();
        for case in &selection.cases {
            for horizon in selection.horizons_of(case) {
                let led = |row| lead(case, horizon).into_iter().chain(row).collect();
                all.extend(rows(case, horizon).into_iter().map(led));
            }
        }
        let lead = keys
            .iter()
            .copied()
            .map(names::short_key)
            .chain(["T"])
            .chain(is_partial.then_some("trajectories"))
            .chain(has_leaps.then_some("method"));
        let header = lead.map(String::from).chain(header).collect();
        let subject = match selection.cases[..] {
            [case] => names::title(report, case),
            _ => names::subject(report, &selection.cases),
        };
        let size = match (&report.shard, whole(report.trajectories())) {
            (Some(shard), _) => format!("shard {}/{} alone", shard.index, shard.count),
            (None, _) if !report.was_run() => "nothing simulated".into(),
            (None, all) if report.complete => format!("{all} trajectories"),
            (None, all) => format!("an INCOMPLETE run of {all} trajectories"),
        };
        let caveat =
            [Method::Split, Method::Leapt].into_iter().filter(|&method| report.has(method));
        let caveat = String::from_iter(caveat.filter_map(names::caveat).map(|it| format!(" {it}")));
        let caption = format!("{subject}; {size}. {caption}{caveat}");
        (!all.is_empty()).then_some(Self { caption, claims: Vec::new(), header, rows: all })
    }

    /// A series' quantiles and mean, beside these bounds.
    fn of_bounds(selection: &Selection, series: &Series, bounds: &[&str]) -> Option<Self> {
        let mut caption = match *series == Series::gap() {
            true => "The gap that a share δ of them exceeds at T.".into(),
            false => format!("The {}.", names::label(series)),
        };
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
        let table = Self::by_horizon(selection, &caption, header, |case, horizon| {
            let readings = readings(case, horizon, series, bounds).into_iter();
            readings
                .filter(|at| selection.keeps_level(at.delta))
                .map(|at| row(&at, bounds))
                .collect()
        });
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
        Some(Self { claims: bounds.iter().filter_map(claim).collect(), ..table? })
    }

    /// The mean errors at both iterates.
    pub fn of_errors(selection: &Selection, measure: &str) -> Option<Self> {
        let name = names::measure(measure);
        let caption = format!("The mean {name} ± its standard error, and how many diverged.");
        let header = ["averaged iterate", "last iterate", "diverged"].map(String::from);
        let row = |case: &Case, horizon: &Horizon| {
            let [average, last] =
                Iterate::ALL.map(|at| case.distribution(horizon, &Series::new(measure, at)));
            let (average, last) = (average?, last?);
            let [average_mean, last_mean] = [&average, &last].map(|distribution| {
                Some(with_error(distribution.reading(None)?.value, distribution.moments?.std_error))
            });
            let diverged = whole(average.diverged().max(last.diverged()));
            Some(Vec::from([average_mean?, last_mean?, diverged].map(Cell::Number)))
        };
        Self::by_horizon(selection, &caption, header, |case, horizon| {
            Vec::from_iter(row(case, horizon))
        })
    }

    /// Each series beside at most `abreast` of its bounds at a time, and then the errors.
    pub fn all(selection: &Selection, abreast: usize) -> Vec<Self> {
        let gaps = selection.judged().into_iter().flat_map(|series| {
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

/// What heads the column of a series' estimates.
pub(crate) fn column(series: &Series) -> &'static str {
    if *series == Series::gap() { "gap" } else { "measured" }
}

/// Every reading of the gap or of what was split, and of another series those that one of these
/// bounds is about.
pub(crate) fn readings<'a>(
    case: &Case,
    horizon: &'a Horizon,
    series: &Series,
    bounds: &[&str],
) -> Vec<Reading<'a>> {
    let all = case.distribution(horizon, series).into_iter().flat_map(|at| at.readings);
    let is_chief =
        *series == Series::gap() || horizon.method == Method::Split && series.power == 1.0;
    all.filter(|at| is_chief || bounds.iter().any(|name| at.bound(name).is_some())).collect()
}

/// A quantile or a mean with its interval, and then each bound's value, ratio and verdict.
pub(crate) fn row(reading: &Reading, bounds: &[&str]) -> Vec<Cell> {
    let [lower, upper] = reading.interval.map(number);
    let own = [level(reading.delta), number(reading.value), format!("[{lower}, {upper}]")];
    let beside = bounds.iter().flat_map(|name| {
        let bound = reading.bound(name);
        let ratio = bound.and_then(|bound| bound.ratio).unwrap_or(Real::NULL);
        let verdict = bound.and_then(|bound| bound.verdict);
        [
            Cell::Number(bound.map_or(MISSING.into(), |bound| number(bound.number()))),
            Cell::Number(figures(ratio, 2)),
            Cell::Text(verdict.map_or(MISSING, |verdict| verdict.name()).into()),
        ]
    });
    own.into_iter().map(Cell::Number).chain(beside).collect()
}

fn number(value: f64) -> String {
    if value == f64::INFINITY { "∞".into() } else { short(Real(value)) }
}

/// A mean, to the first figure of its standard error where decimals can show that.
pub(crate) fn with_error(mean: f64, error: Real) -> String {
    let Some(error) = error.get().filter(|_| mean.is_finite()) else { return number(mean) };
    match -error.log10().floor() {
        decimals @ 0.0..=6.0 => format!("{mean:.0$} ± {error:.0$}", decimals as usize),
        _ => format!("{} ± {}", number(mean), figures(Real(error), 1)),
    }
}

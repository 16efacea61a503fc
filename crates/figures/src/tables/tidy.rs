//! Every estimate as tidy CSV, with all its digits.

use report::{Case, Distribution, Horizon, Iterate, Method, Real, Series};
use serde_json::Value;

use crate::{Selection, names};

const ALGORITHM: &str = "algorithm.name";
const COLUMNS: &str = "T,trajectories,diverged,measure,iterate,statistic,delta,value,lower,upper,\
                       std_error,bound,bound_value,trivial_bound,ratio,exceedances,verdict";

/// A row for each estimate and each bound on it. An estimate with no bound has one row.
pub fn csv(selection: &Selection) -> String {
    let has_method = selection.report.has(Method::Split) || selection.report.has(Method::Leapt);
    let (columns, bounds) =
        (COLUMNS.split(',').chain(has_method.then_some("method")), selection.bounds());
    by_case(selection, columns, |case| {
        let rows = sources(selection, case).flat_map(|source| {
            let mut rows = source.rows(selection, &bounds);
            let method = has_method.then(|| source.distribution.method.name().to_string());
            rows.iter_mut().for_each(|row| row.extend(method.clone()));
            rows
        });
        rows.collect()
    })
}

/// CSV whose rows begin with which case they are of.
pub(super) fn by_case<'a>(
    selection: &Selection<'a>,
    columns: impl Iterator<Item = &'a str>,
    rows: impl Fn(&'a Case) -> Vec<Vec<String>>,
) -> String {
    const IN_MEMORY: &str = "rows of one length can be written to memory";
    let (mut keys, mut writer) = (selection.keys(), csv::Writer::from_writer(Vec::new()));
    keys.retain(|key| *key != ALGORITHM);
    let header = ["case", ALGORITHM].into_iter().chain(keys.clone()).chain(columns);
    writer.write_record(header.map(inert)).expect(IN_MEMORY);
    for &case in &selection.cases {
        let settings = keys.iter().map(|key| match case.settings.get(*key) {
            Some(Value::Number(number)) => number.to_string(),
            value => inert(&value.map(names::plain).unwrap_or_default()),
        });
        let lead = [selection.position(case).to_string(), inert(&case.algorithm)];
        let lead = Vec::from_iter(lead.into_iter().chain(settings));
        for row in rows(case) {
            writer.write_record(lead.iter().chain(&row)).expect(IN_MEMORY);
        }
    }
    String::from_utf8_lossy(&writer.into_inner().expect(IN_MEMORY)).into()
}

/// A series' measure, with its power.
pub(super) fn measure(Series { measure, power, .. }: &Series) -> String {
    if *power == 1.0 { measure.clone() } else { format!("{measure}^{power}") }
}

/// A distribution, and what it is of.
struct Source<'a> {
    t: u64,
    measure: String,
    iterate: Iterate,
    trivial_bound: Option<f64>,
    distribution: Distribution<'a>,
}

fn sources<'a>(selection: &Selection<'a>, case: &'a Case) -> impl Iterator<Item = Source<'a>> {
    let at_horizons = selection.horizons_of(case).into_iter().flat_map(move |horizon| {
        let claimed = case.claims.values().map(report::Claim::series);
        let all = horizon.series().chain(claimed).filter(|series| selection.fits(series));
        names::distinct(all).into_iter().filter_map(move |series| {
            let (distribution, trivial_bound) =
                (case.distribution(horizon, &series)?, case.trivial_bound(&series));
            Some(Source {
                t: horizon.t,
                measure: measure(&series),
                iterate: series.iterate,
                trivial_bound,
                distribution,
            })
        })
    });
    let last = case.horizons.last().filter(|_| selection.filter.horizons.is_empty());
    let areas = last.into_iter().flat_map(Horizon::series).filter(|series| selection.fits(series));
    let areas = areas.filter_map(move |series| {
        let (distribution, measure) = (case.area(&series)?, format!("{}_area", series.measure));
        Some(Source {
            t: last?.t,
            measure,
            iterate: series.iterate,
            trivial_bound: None,
            distribution,
        })
    });
    at_horizons.chain(areas)
}

impl Source<'_> {
    fn rows(&self, selection: &Selection, bounds: &[&str]) -> Vec<Vec<String>> {
        let (distribution, mut rows) = (&self.distribution, Vec::new());
        for reading in distribution.readings.iter().filter(|at| selection.keeps_level(at.delta)) {
            let moments = distribution.moments.filter(|_| reading.delta.is_none());
            let estimate = [
                self.t.to_string(),
                distribution.trajectories.to_string(),
                match distribution.method {
                    Method::Split => String::new(),
                    _ => distribution.diverged().to_string(),
                },
                self.measure.clone(),
                self.iterate.name().into(),
                reading.delta.map_or("mean", |_| "quantile").into(),
                number(reading.delta),
                number(Some(reading.value)),
                number(Some(reading.interval[0])),
                number(Some(reading.interval[1])),
                number(moments.and_then(|moments| moments.std_error.get())),
            ];
            let beside = bounds.iter().filter_map(|name| {
                let bound = reading.bound(name)?;
                Some([
                    inert(name),
                    number(bound.value.get()),
                    number(bound.trivial_bound.or(self.trivial_bound)),
                    number(bound.ratio.and_then(Real::get)),
                    bound.exceedances.map(|count| count.to_string()).unwrap_or_default(),
                    bound.verdict.map_or("", |verdict| verdict.name()).into(),
                ])
            });
            let mut beside = Vec::from_iter(beside);
            beside.resize(beside.len().max(1), Default::default());
            rows.extend(beside.iter().map(|bound| [&estimate[..], bound].concat()));
        }
        rows
    }
}

/// The shortest digits that read back exactly, `inf`, or nothing.
pub(super) fn number(number: Option<f64>) -> String {
    number.filter(|number| !number.is_nan()).map(|number| format!("{number:?}")).unwrap_or_default()
}

/// Text that a spreadsheet will not run as a formula.
fn inert(text: &str) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    if is_formula { format!("'{text}") } else { text.into() }
}

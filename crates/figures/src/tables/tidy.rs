//! Every estimate as tidy CSV, with all its digits.

use std::borrow::Cow;

use report::{Case, Distribution, Estimate, Horizon, Method, Moments, Reading, Real, Series};
use serde_json::Value;

use crate::words::doubts;
use crate::{Selection, names};

const ALGORITHM: &str = "algorithm.name";
const COLUMNS: &str = "T,trajectories,diverged,measure,iterate,statistic,delta,value,lower,upper,\
                       std_error,bound,bound_value,trivial_bound,ratio,exceedances,verdict";

/// A row for each estimate and each bound on it. An estimate with no bound has one row.
pub fn csv(selection: &Selection) -> String {
    let horizons = selection.report.cases.iter().flat_map(|case| &case.horizons);
    let has_method = horizons.clone().any(|horizon| {
        let mut readings = horizon.distributions.iter().flat_map(|own| &own.readings);
        horizon.method != Method::Simulated || readings.any(|reading| reading.is_exact)
    });
    let has_doubt = !doubts(&Vec::from_iter(&selection.report.cases)).is_empty()
        || horizons.flat_map(|horizon| &horizon.vectors).any(|(_, own)| own.doubt.is_some());
    let extras = has_method.then_some("method").into_iter().chain(has_doubt.then_some("doubt"));
    let bounds = selection.bounds();
    by_case(selection, COLUMNS.split(',').chain(extras).collect(), &|case| {
        let mut rows = Vec::new();
        for source in sources(selection, case) {
            for (mut row, reading, doubt) in source.rows(selection, &bounds) {
                let method =
                    if reading.is_exact { Method::Exact } else { source.distribution.method };
                row.extend(has_method.then(|| method.name().into()));
                row.extend(has_doubt.then(|| inert(doubt.map_or("", String::as_str))));
                rows.push(row);
            }
        }
        rows
    })
}

/// CSV whose rows begin with which case they are of.
pub(super) fn by_case<'a>(
    selection: &Selection<'a>,
    columns: Vec<&'a str>,
    rows: &dyn Fn(&'a Case) -> Vec<Vec<String>>,
) -> String {
    const IN_MEMORY: &str = "rows of one length can be written to memory";
    let mut keys = selection.keys();
    let mut writer = csv::Writer::from_writer(Vec::new());
    keys.retain(|key| *key != ALGORITHM);
    let heads = keys.iter().map(|&key| if key == report::CASE_KEY { "case_name" } else { key });
    let header = ["case", ALGORITHM].into_iter().chain(heads).chain(columns);
    writer.write_record(header.map(inert)).expect(IN_MEMORY);
    for &case in &selection.cases {
        let settings = keys.iter().map(|key| match selection.setting(case, key) {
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
    trivial_bound: Option<f64>,
    distribution: Cow<'a, Distribution>,
}

/// Each chosen series at each chosen horizon, and then the areas.
fn sources<'a>(selection: &Selection<'a>, case: &'a Case) -> Vec<Source<'a>> {
    let mut sources = Vec::new();
    for horizon in selection.horizons_of(case) {
        sources.extend(horizon.distributions.iter().map(|distribution| Source {
            t: horizon.t,
            measure: measure(&distribution.series),
            trivial_bound: case.trivial_bound(&distribution.series),
            distribution: Cow::Borrowed(distribution),
        }));
        sources.extend(entries_of_vectors(horizon));
    }
    if let Some(last) = case.horizons.last().filter(|_| selection.filter.horizons.is_empty()) {
        sources.extend(case.areas.iter().map(|distribution| Source {
            t: last.t,
            measure: format!("{}_area", distribution.series.measure),
            trivial_bound: None,
            distribution: Cow::Borrowed(distribution),
        }));
    }
    sources.retain(|source| selection.fits(&source.distribution.series));
    sources
}

/// The mean of each entry of each vector, under a name such as `error[0]`.
fn entries_of_vectors<'a>(horizon: &Horizon) -> Vec<Source<'a>> {
    let mut sources = Vec::new();
    for (series, vector) in &horizon.vectors {
        let mut add = |k: usize, moments: Option<Moments>, reading: Reading| {
            let distribution = Distribution {
                series: series.clone(),
                trajectories: horizon.trajectories(),
                method: horizon.method,
                moments,
                readings: vec![reading],
                tail: None,
            };
            sources.push(Source {
                t: horizon.t,
                measure: format!("{}[{k}]", series.measure),
                trivial_bound: None,
                distribution: Cow::Owned(distribution),
            });
        };
        for (k, (&mean, &std_error)) in vector.mean.iter().zip(&vector.std_error).enumerate() {
            let sound_error = if vector.doubt.is_none() { std_error.0 } else { f64::NAN };
            let [min, max] = [Real::NULL; 2];
            let moments = Moments { mean, std_error, min, max, diverged: vector.diverged };
            let estimate = Estimate::normal(mean.0, sound_error);
            add(k, Some(moments), Reading::new(None, estimate, vector.doubt.clone()));
        }
        for (k, mean) in vector.exact_mean.iter().flatten().enumerate() {
            add(k, None, Reading::exactly(mean.0, None));
        }
    }
    sources
}

impl Source<'_> {
    /// Its rows, each with its reading and the doubt about it.
    fn rows(
        &self,
        selection: &Selection,
        bounds: &[&str],
    ) -> Vec<(Vec<String>, &Reading, Option<&String>)> {
        let distribution = &*self.distribution;
        let mut rows = Vec::new();
        let is_known = |at: &&Reading| {
            distribution.method != Method::Exact || at.is_exact || !at.bounds.is_empty()
        };
        let known = distribution.readings.iter().filter(is_known);
        for reading in known.filter(|at| selection.keeps_level(at.delta)) {
            let estimate = [
                self.t.to_string(),
                distribution.trajectories.to_string(),
                match distribution.method {
                    Method::Split => String::new(),
                    _ => distribution.diverged().to_string(),
                },
                self.measure.clone(),
                distribution.series.iterate.name().into(),
                names::statistic_key(&distribution.series, reading.delta).into(),
                number(reading.delta),
                number(Some(reading.value)),
                number(Some(reading.interval[0])),
                number(Some(reading.interval[1])),
                number(distribution.std_error().filter(|_| reading.delta.is_none())),
            ];
            let beside = bounds.iter().filter_map(|name| {
                let bound = reading.bound(name)?;
                let cells = [
                    inert(name),
                    number(bound.value.get()),
                    number(bound.trivial_bound.or(self.trivial_bound)),
                    number(bound.ratio.and_then(Real::get)),
                    bound.exceedances.map(|count| count.to_string()).unwrap_or_default(),
                    bound.verdict.map_or("", |verdict| verdict.name()).into(),
                ];
                Some((cells, bound.doubt.as_ref()))
            });
            let mut beside = Vec::from_iter(beside);
            beside.resize(beside.len().max(1), (Default::default(), reading.doubt.as_ref()));
            rows.extend(
                beside
                    .iter()
                    .map(|(cells, doubt)| ([&estimate[..], cells].concat(), reading, *doubt)),
            );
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

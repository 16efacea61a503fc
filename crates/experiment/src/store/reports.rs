//! Stored reports, brought up to date.

use std::path::Path;

use mdp::{Error, require};
use report::{FORMAT, Report};

use crate::error::Result;
use crate::migration::migrate_report;

/// Reads a report or a shard that this or any earlier version wrote.
pub fn read_report(path: &Path) -> Result<Report> {
    Ok(migrated(as_stored(path)?))
}

/// Reads such a report from its text.
pub fn report_from_json(json: &str) -> Result<Report> {
    Ok(migrated(parse(json)?))
}

/// Gives the bounds their curves at a δ, or with none at the report's smallest, unless they have them.
pub fn trace_bounds(report: &mut Report, delta: Option<f64>) {
    let Some(delta) = delta.or(report.deltas().into_iter().reduce(f64::min)) else { return };
    let rarest = report::rarest_among(report.trajectories());
    report.cases.iter_mut().for_each(|case| bounds::trace(case, delta, rarest));
}

/// The first reports had no curves.
fn migrated(mut report: Report) -> Report {
    trace_bounds(&mut report, None);
    report
}

pub(crate) fn as_stored(path: &Path) -> mdp::Result<Report> {
    require!(
        path.extension().is_none_or(|extension| extension != "toml"),
        "{0}: it is an experiment, not a gtdmc report; `gtdmc run {0} -o REPORT.json` writes one",
        path.display()
    );
    formats::text(path).and_then(|text| parse(&text)).map_err(|error| error.within(path.display()))
}

fn parse(json: &str) -> mdp::Result<Report> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: u32,
    }
    let not_a_report = |error| Error(format!("it is not a gtdmc report: {error}"));
    let Header { format } = serde_json::from_str(json).map_err(not_a_report)?;
    require!(
        format == FORMAT,
        "it has format {format}, and this gtdmc reads format {FORMAT}; use a newer gtdmc"
    );
    serde_json::from_str(json).map(migrate_report).map_err(not_a_report)
}

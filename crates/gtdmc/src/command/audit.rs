//! `gtdmc audit`.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use experiment::AuditOptions;

use super::source::{Machine, Source, whole};
use super::terminal::{DONE, VIOLATED, emit, file, is_dash, show, warn, write};
use crate::{Error, Result};

#[derive(Args)]
pub(super) struct Audit {
    #[command(flatten)]
    experiment: Source,
    #[command(flatten)]
    machine: Machine,
    /// Write the JSON here; `-` puts it on standard output
    #[arg(short, long, value_name = "AUDIT.json")]
    output: Option<PathBuf>,
    /// The same as `-o -`
    #[arg(long)]
    json: bool,
    /// The horizon [default: the experiment's last, up to 100000]
    #[arg(long, value_name = "T", value_parser = whole)]
    horizon: Option<u64>,
    /// The lag [default: the best for the `sample` bound, at the smallest δ]
    #[arg(long, value_parser = whole)]
    tau: Option<u64>,
    /// The number of paths [default: the experiment's, up to 1000]
    #[arg(long, value_name = "N", value_parser = whole)]
    trajectories: Option<u64>,
    /// Replace a file at the output that is not an audit
    #[arg(long)]
    force: bool,
}

pub(super) fn audit(arguments: &Audit) -> Result<u8> {
    let &Audit { horizon, tau, trajectories, ref output, .. } = arguments;
    let experiment = arguments.experiment.read()?;
    let inputs = experiment.inputs();
    file(output).filter(|_| !arguments.force).map(check_replaceable).transpose()?;
    let options = AuditOptions { horizon, tau, trajectories };
    let audit = experiment.audit(&arguments.machine.options(), options)?;
    warn(&audit.warnings);
    file(output).map(|path| write(path, audit.to_json().as_bytes(), &inputs)).transpose()?;
    let is_json = arguments.json || is_dash(output);
    if is_json {
        emit(&audit.to_json())
    } else {
        show(&figures::audit(&audit).write(figures::Format::Text))
    }?;
    Ok(if audit.is_violated() { VIOLATED } else { DONE })
}

/// An audit is quick to make again, but the report of a night's run is not.
fn check_replaceable(path: &Path) -> Result<()> {
    // Only an audit's cases have the lag at which a proof is taken apart.
    let is_audit = |found: serde_json::Value| {
        found["cases"].as_array().is_some_and(|cases| cases.iter().any(|case| case["tau"].is_u64()))
    };
    let found = if path.is_file() { fs::read(path).unwrap_or_default() } else { Vec::new() };
    if found.is_empty()
        || serde_json::from_str(&String::from_utf8_lossy(&found)).is_ok_and(is_audit)
    {
        return Ok(());
    }
    Err(Error::input(format!(
        "{}: it is not an audit; choose another output, or replace it with --force",
        path.display()
    )))
}

//! The worst problem as an experiment's file.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::problem::Problem;
use super::spec::SearchSpec;
use crate::error::{Error, ErrorKind, Result};
use crate::store::Target;

/// How such a file begins, and so is known again.
const HEADING: &str = "# The worst problem that `gtdmc refute` found";

/// Takes the output before the search, so that none is lost to a path that cannot be written.
pub(super) fn claim(path: &Path, inputs: &[PathBuf], force: bool) -> Result<Target> {
    let target = Target::claim(path, inputs)?;
    let found = fs::read(&target.path).unwrap_or_default();
    if force || found.is_empty() || found.starts_with(HEADING.as_bytes()) {
        return Ok(target);
    }
    let advice = "choose another output, or replace it with --force";
    let why = format!("{}: no search wrote it; {advice}", path.display());
    Err(Error::new(ErrorKind::OutputOccupied, why))
}

pub(super) fn toml(spec: &SearchSpec, problem: &Problem) -> Result<String> {
    let experiment = spec.on(problem, spec.stages.confirmation);
    let mut document = Value::from(experiment.base);
    if !experiment.sweep.is_empty() {
        document["sweep"] = experiment.sweep.into();
    }
    drop_nulls(&mut document);
    Ok(format!(
        "{HEADING} for {:?}, from the seed {}.\n# `gtdmc run` of this file repeats the run that gave the verdict.\n\n{}",
        spec.name,
        spec.stages.search.seed,
        toml::to_string(&document).map_err(Error::failure)?
    ))
}

/// An experiment from JSON may have null for a key that is not given. TOML has no such value.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            members.values_mut().for_each(drop_nulls);
        }
        Value::Array(entries) => entries.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

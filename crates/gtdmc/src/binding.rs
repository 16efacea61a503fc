//! What the Python package needs besides the public library. None of it is promised.

use std::path::{Path, PathBuf};

pub use crate::command::figure;
use crate::{Error, Experiment, Options, Report, Result};

/// Readies the folder of a run's shards, as `gtdmc submit` does. Gives the output of each, and which
/// are unfinished.
pub fn prepare_shards(
    experiment: &Experiment,
    output: &Path,
    count: u64,
    force: bool,
) -> Result<(Vec<PathBuf>, Vec<u64>)> {
    let mut options = Options::default();
    let (folder, shards) = experiment::shard_paths(output, count);
    options.output = Some(output.into());
    options.force = force;
    let unfinished = experiment.0.unfinished_shards(&options, &shards, true)?;
    std::fs::create_dir_all(&folder)
        .map_err(|error| Error::input(format!("cannot write {}: {error}", folder.display())))?;
    Ok((shards, unfinished))
}

/// Merges them, as `gtdmc merge` does.
pub fn merge_files(shards: &[PathBuf], output: &Path) -> Result<Report> {
    experiment::merge_files(shards, Some(output), false).map(Report)
}

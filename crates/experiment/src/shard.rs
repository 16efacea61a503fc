//! A run in parts, called shards.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use mdp::require;
use report::Shard;

use crate::error::Result;
use crate::input::Experiment;
use crate::options::Options;
use crate::outline::{Origin, Outline};
use crate::settings::Splitting;
use crate::store::{Output, Part, Progress, SetUp, as_stored};
use crate::study::Study;

const SHARDS: u64 = 1_000_000;

/// The trajectories of a shard, or with none all of them. An island is never divided.
pub(crate) fn part(outline: &Outline, shard: Option<(u64, u64)>) -> Result<Part> {
    let (index, count) = shard.unwrap_or((0, 1));
    require!(
        index < count && count <= SHARDS,
        "the shard is {index}/{count}; it must be I/N, with I from 0 to N - 1 and N at most {SHARDS}"
    );
    let experiment = &outline.origin.experiment;
    let unit = Splitting::of(experiment).map_or(1, |splitting| splitting.island.max(1));
    let units = experiment["run"]["trajectories"].as_u64().unwrap_or(0) / unit;
    let edge =
        |index: u64| unit * (u128::from(units) * u128::from(index) / u128::from(count)) as u64;
    Ok(Part { shard, trajectories: edge(index)..edge(index + 1) })
}

/// A shard's mark in its report, with its tallies once they are finished.
pub(crate) fn packed((index, count): (u64, u64), finished: Option<&Progress>) -> Shard {
    let state = finished.map(|progress| BASE64_STANDARD.encode(progress.encode(false)));
    Shard { index, count, state: state.unwrap_or_default() }
}

/// The folder of a run's shards, and the output of each.
pub fn shard_paths(output: &Path, count: u64) -> (PathBuf, Vec<PathBuf>) {
    let folder = output.with_added_extension("shards");
    let shards = (0..count).map(|index| folder.join(format!("{index}-of-{count}.json"))).collect();
    (folder, shards)
}

impl Experiment {
    /// Which of a run's shards, each with its own output, are not finished. Whatever would stop
    /// them or their merge into `options.output` is refused now, or with `options.force` discarded.
    /// If it `prepares`, the costly part of the set-up is left beside them.
    pub fn unfinished_shards(
        &self,
        options: &Options,
        shards: &[PathBuf],
        prepares: bool,
    ) -> Result<Vec<u64>> {
        let first = shards.first().filter(|_| prepares);
        let cache = first.map(|shard| SetUp::beside(shard).cache()).unwrap_or_default();
        let study = Study::new(&Self { cache, ..self.clone() }, options.machine()?)?;
        let outline = study.outline(false)?;
        let inputs = self.inputs();
        let check = |path: &Path, shard: Option<(u64, u64)>| {
            let mut output = Output::claim(path, &inputs)?;
            if options.force {
                output.discard()?;
            }
            // The merge has no model, so it can tell less than a shard can.
            let agrees = |saved: &Origin| shard.is_some() && study.is_of(saved);
            output.progress_towards(&outline, &part(&outline, shard)?, &agrees)
        };
        if let Some(merged) = &options.output {
            check(merged, None)?;
        }
        let mut unfinished = Vec::new();
        for (index, path) in (0..).zip(shards) {
            if path.parent().is_some_and(Path::exists) {
                check(path, Some((index, shards.len() as u64)))?;
            }
            let is_finished = as_stored(path).is_ok_and(|found| {
                found.complete
                    && found.trajectories() == study.run.trajectories
                    && found.fingerprint == outline.origin.fingerprint
            });
            if !is_finished {
                unfinished.push(index);
            }
        }
        Ok(unfinished)
    }
}

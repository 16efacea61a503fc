//! A run in parts, and the parts put together.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use mdp::{refuse, require};
use report::{Hazard, Method, Real, Report, Shard, Timing};
use serde_json::Value;

use crate::document::Experiment;
use crate::error::{Error, Result};
use crate::judge::judge;
use crate::options::Options;
use crate::outline::{Origin, Outline};
use crate::settings::Splitting;
use crate::store::{Output, Part, Progress, SetUp, as_stored, is_early, trace_bounds};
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

/// The report of the whole run, from its shards in any order.
pub fn merge(shards: &[Report]) -> Result<Report> {
    let names: Vec<String> = (0..shards.len()).map(|i| format!("report {i}")).collect();
    let experiment_of = |shard: &Report| Experiment::of_report(shard, Path::new("report.json"));
    Ok(combine(&names, |i| Ok(shards[i].clone()), experiment_of)?.0)
}

/// The same from files. With an output, the merged progress is saved too, so the run can be extended.
pub fn merge_files(shards: &[PathBuf], output: Option<&Path>, force: bool) -> Result<Report> {
    let names: Vec<String> = shards.iter().map(|path| path.display().to_string()).collect();
    let experiment_of = |shard: &Report| Experiment::of_report(shard, &shards[0]);
    let (mut report, outline, progress) =
        combine(&names, |i| as_stored(&shards[i]), experiment_of)?;
    // The timing, and so the way to the experiment, is the last shard's.
    let experiment = Experiment::of_report(&report, &shards[shards.len() - 1])?;
    let inputs = [shards, &experiment.inputs()].concat();
    let output = output.map(|path| Output::claim(path, &inputs)).transpose()?;
    report.timing.experiment_folder = experiment.folder_from(output.as_ref().map(Output::path));
    if let Some(mut output) = output {
        if !force {
            output.progress_towards(&outline, &part(&outline, None)?, |_| false)?;
        }
        output.save(&progress, &report)?;
    }
    Ok(report)
}

/// Reads one shard at a time, and keeps only its state, which is the smaller part.
fn combine(
    names: &[String],
    read: impl Fn(usize) -> mdp::Result<Report>,
    experiment_of: impl Fn(&Report) -> mdp::Result<Experiment>,
) -> Result<(Report, Outline, Progress)> {
    require!(!names.is_empty(), "there are no shards to merge");
    let mut run = None;
    let mut parts = BTreeMap::new();
    let mut first = None;
    let mut timing = Timing::default();
    for (i, name) in names.iter().enumerate() {
        let mut report = read(i)?;
        let Some(Shard { index, count, state }) = report.shard.take() else {
            refuse!("{name}: it is the report of a whole run, not a shard");
        };
        let own = Origin::stored(&report);
        let size = (report.trajectories(), count);
        let (origin, wanted) = run.get_or_insert_with(|| (own.clone(), size));
        require!(
            origin.fingerprint == own.fingerprint && *wanted == size && index < count,
            "{name}: it is not from the same run as {}: {}",
            names[0],
            match origin.differences(&own, &[]).join(", ") {
                keys if keys.is_empty() => "the model or the number of shards differs".into(),
                keys => keys,
            }
        );
        require!(
            report.complete,
            "{name}: shard {index}/{count} is unfinished; run it again, and it resumes"
        );
        if let Some((other, _)) = parts.insert(index, (name, state)) {
            refuse!("{name}: it repeats shard {index}/{count}, which is also in {other}");
        }
        let seconds = timing.seconds.0 + report.timing.seconds.0;
        let steps = timing.steps.0 + report.timing.steps.0;
        timing = Timing { seconds: Real(seconds), steps: Real(steps), ..report.timing.clone() };
        first = first.or((index == 0).then_some(report));
    }
    let (_, (_, count)) = run.unwrap_or_default();
    let (Some(mut first), true) = (first, parts.len() as u64 == count) else {
        let missing = (0..count).filter(|index| !parts.contains_key(index)).take(20);
        let missing = Vec::from_iter(missing.map(|index| format!("{index}/{count}"))).join(", ");
        refuse!("the shards lack {} of {count}; missing: {missing}", count - parts.len() as u64);
    };

    trace_bounds(&mut first, None);
    let mut outline = Outline::stored(&first);
    if is_early(&first.version) {
        examine(&mut outline, experiment_of(&first));
    }
    let with_trials = 1 + usize::from(first.has(Method::Leapt));
    let mut states = parts.into_iter().map(|(index, (name, text))| {
        let decoded = Progress::decode(&BASE64_STANDARD.decode(text).unwrap_or_default(), &[&outline]);
        let progress = decoded.map_err(|why| Error::input(format!("{name}: {why}")))?;
        require!(
            progress.origin.fingerprint == outline.origin.fingerprint
                && progress.state.begun() == part(&outline, Some((index, count)))?.trajectories,
            "{name}: its saved state is not that of shard {index}/{count} of this run"
        );
        let cases = progress.state.cases();
        let asked = &outline.origin.experiment["run"]["horizons"];
        require!(
            cases.len() == outline.cases.len() * with_trials
                && outline.cases.iter().zip(&cases).all(|(case, tallies)| {
                    tallies.horizons.len() == case.horizons.len()
                        && *asked == Value::from_iter(case.horizons.iter().map(|at| at.t))
                }),
            "{name}: its cases or horizons are not those of its saved state, so it was edited; run that shard again"
        );
        Ok(progress)
    });
    let mut merged: Progress = states.next().expect("shard 0 is there")?;
    states
        .try_for_each(|next: Result<Progress>| next.map(|next| merged.state.merge(&next.state)))?;
    merged.seconds = timing.seconds.0;
    outline.origin = merged.origin.clone();
    Ok((
        Report { complete: true, timing, ..judge(&outline, Some(&merged.state), None) },
        outline,
        merged,
    ))
}

/// Gives the outline of early shards the hazards that their version did not look for. Those need the
/// model, and if it is not at hand the outline says so.
fn examine(outline: &mut Outline, experiment: mdp::Result<Experiment>) {
    let fresh = || {
        let study = Study::new(&experiment.ok()?, Options::default().machine().ok()?).ok()?;
        study.outline(false).ok().filter(|_| study.is_of(&outline.origin))
    };
    let fresh = fresh().into_iter().flat_map(|fresh| fresh.cases);
    let mut found = fresh.flat_map(|case| case.horizons).map(|horizon| horizon.hazards);
    for horizon in outline.cases.iter_mut().flat_map(|case| &mut case.horizons) {
        match found.next() {
            Some(hazards) => horizon.hazards = hazards,
            None => horizon.hazards.push(Hazard::Unexamined),
        }
    }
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
        let shelf = first.map(|shard| SetUp::beside(shard).shelf()).unwrap_or_default();
        let study = Study::new(&Self { shelf, ..self.clone() }, options.machine()?)?;
        let outline = study.outline(false)?;
        let total = study.run.trajectories;
        let inputs = self.inputs();
        let parts =
            (0..).zip(shards).map(|(index, path)| (Some((index, shards.len() as u64)), path));
        let mut unfinished = Vec::new();
        for (shard, path) in options.output.iter().map(|path| (None, path)).chain(parts) {
            if shard.is_none() || path.parent().is_some_and(Path::exists) {
                let mut output = Output::claim(path, &inputs)?;
                if options.force {
                    output.discard()?;
                }
                // The merge has no model, so it can tell less than a shard can.
                let agrees = |saved: &Origin| shard.is_some() && study.is_of(saved);
                output.progress_towards(&outline, &part(&outline, shard)?, agrees)?;
            }
            let is_finished = as_stored(path).is_ok_and(|found| {
                found.complete
                    && found.trajectories() == total
                    && found.fingerprint == outline.origin.fingerprint
            });
            unfinished.extend(shard.filter(|_| !is_finished).map(|shard| shard.0));
        }
        Ok(unfinished)
    }
}

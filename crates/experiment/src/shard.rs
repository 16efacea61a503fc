//! A run in parts, and the parts put together.

use std::ops::Range;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use mdp::{refuse, require};
use report::{Real, Report, Shard, Timing};

use crate::store::{Output, Progress};
use crate::study::Study;
use crate::{Error, Experiment, Options, Result, results};

const SHARDS: u64 = 1_000_000;

/// Marks a report as a shard, if it is one, and gives its trajectories.
pub(crate) fn mark(report: &mut Report, shard: Option<(u64, u64)>) -> Result<Range<u64>> {
    let (index, count) = shard.unwrap_or((0, 1));
    require!(
        index < count && count <= SHARDS,
        "the shard is {index}/{count}; it must be I/N, with I from 0 to N - 1 and N at most {SHARDS}"
    );
    report.shard = shard.map(|_| Shard { index, count, state: String::new() });
    Ok(trajectories(report.trajectories(), index, count))
}

fn trajectories(total: u64, index: u64, count: u64) -> Range<u64> {
    let edge = |index: u64| (u128::from(total) * u128::from(index) / u128::from(count)) as u64;
    edge(index)..edge(index + 1)
}

/// Puts a finished shard's tallies into its report.
pub(crate) fn pack(report: &mut Report, progress: &Progress) {
    if let (true, Some(shard)) = (report.complete, &mut report.shard) {
        shard.state = BASE64_STANDARD.encode(progress.encode());
    }
}

/// Reads a report or a shard.
pub fn read_report(path: &Path) -> Result<Report> {
    require!(
        path.extension().is_none_or(|extension| extension != "toml"),
        "{0}: it is an experiment, not a gtdmc report; `gtdmc run {0} -o REPORT.json` writes one",
        path.display()
    );
    let report =
        mdp::read::text(path).and_then(|text| Report::from_json(&text).map_err(mdp::Error));
    Ok(report.map_err(|error| error.within(path.display()))?)
}

/// The report of the whole run, from its shards in any order.
pub fn merge(shards: &[Report]) -> Result<Report> {
    let names: Vec<String> = (0..shards.len()).map(|i| format!("report {i}")).collect();
    Ok(combine(&names, |i| Ok(shards[i].clone()))?.0)
}

/// The same from files. With an output, the merged progress is saved too, so the run can be extended.
pub fn merge_files(shards: &[PathBuf], output: Option<&Path>, force: bool) -> Result<Report> {
    let names: Vec<String> = shards.iter().map(|path| path.display().to_string()).collect();
    let (mut report, progress) = combine(&names, |i| read_report(&shards[i]))?;
    // The timing, and so the way to the experiment, is the last shard's.
    let experiment = Experiment::of_report(&report, &shards[shards.len() - 1])?;
    let inputs = [shards, &experiment.inputs()].concat();
    let output = output.map(|path| Output::claim(path, &inputs)).transpose()?;
    let file = output.as_ref().map(Output::paths);
    report.timing.experiment_folder = experiment.folder_from(file.as_ref().map(|paths| &*paths[0]));
    if let Some(mut output) = output {
        if !force {
            let fingerprints = std::slice::from_ref(&report.fingerprint);
            output.progress_towards((&report, fingerprints), &(0..report.trajectories()))?;
        }
        output.save(&progress, &report)?;
    }
    Ok(report)
}

/// Reads one shard at a time, and keeps only its state, which is the smaller part.
fn combine(names: &[String], read: impl Fn(usize) -> Result<Report>) -> Result<(Report, Progress)> {
    require!(!names.is_empty(), "there are no shards to merge");
    let run_of = |report: &Report| {
        (
            report.fingerprint.clone(),
            report.trajectories(),
            report.shard.as_ref().map(|shard| shard.count),
        )
    };
    let mut run = None;
    let (mut parts, mut first, mut timing) =
        (std::collections::BTreeMap::new(), None, Timing::default());
    for (i, name) in names.iter().enumerate() {
        let mut report = read(i)?;
        let this = run_of(&report);
        let Some(Shard { index, count, state }) = report.shard.take() else {
            refuse!("{name}: it is the report of a whole run, not a shard");
        };
        require!(
            *run.get_or_insert_with(|| this.clone()) == this && index < count,
            "{name}: it is not from the same run as {}: the experiment, the model or the number of shards differs",
            names[0]
        );
        require!(
            report.complete,
            "{name}: shard {index}/{count} is unfinished; run it again, and it resumes"
        );
        if let Some((other, _)) = parts.insert(index, (name, state)) {
            refuse!("{name}: it repeats shard {index}/{count}, which is also in {other}");
        }
        let (seconds, steps) =
            (timing.seconds.0 + report.timing.seconds.0, timing.steps.0 + report.timing.steps.0);
        timing = Timing { seconds: Real(seconds), steps: Real(steps), ..report.timing.clone() };
        first = first.or((index == 0).then_some(report));
    }
    let count = run.and_then(|run| run.2).unwrap_or(0);
    let missing = (0..count).filter(|index| !parts.contains_key(index)).take(20);
    let (Some(mut report), true) = (first, parts.len() as u64 == count) else {
        let missing: Vec<String> = missing.map(|index| format!("{index}/{count}")).collect();
        refuse!(
            "the shards lack {} of {count}; missing: {}",
            count - parts.len() as u64,
            missing.join(", ")
        );
    };

    let mut states = parts.into_iter().map(|(index, (name, text))| {
        let decoded = Progress::decode(&BASE64_STANDARD.decode(text).unwrap_or_default());
        let progress = decoded.map_err(|why| Error::input(format!("{name}: {why}")))?;
        require!(
            progress.fingerprint == report.fingerprint
                && progress.state.begun() == trajectories(report.trajectories(), index, count),
            "{name}: its saved state is not that of shard {index}/{count} of this run"
        );
        let (cases, asked) = (progress.state.cases(), &report.experiment["run"]["horizons"]);
        let is_whole = |(case, tallies): (&report::Case, &montecarlo::CaseTallies)| {
            tallies.horizons.len() == case.horizons.len()
                && *asked == serde_json::Value::from_iter(case.horizons.iter().map(|at| at.t))
        };
        require!(
            cases.len() == report.cases.len() && report.cases.iter().zip(&cases).all(is_whole),
            "{name}: its cases or horizons are not those of its saved state, so it was edited; run that shard again"
        );
        Ok(progress)
    });
    let mut merged: Progress = states.next().expect("shard 0 is there")?;
    states
        .try_for_each(|next: Result<Progress>| next.map(|next| merged.state.merge(&next.state)))?;
    (merged.seconds, report.timing) = (timing.seconds.0, timing);
    results::record(&mut report, &merged.state);
    Ok((report, merged))
}

impl Experiment {
    /// Which of a run's shards, each with its own output, are not finished. Whatever would stop
    /// them or their merge into `options.output` is refused now, or with `options.force` discarded.
    pub fn unfinished_shards(&self, options: &Options, shards: &[PathBuf]) -> Result<Vec<u64>> {
        let study = Study::new(self, options.kernel()?)?;
        let (mut report, count, inputs) =
            (study.outline(false), shards.len() as u64, self.inputs());
        let fingerprints = study.fingerprints();
        let whole = options.output.iter().map(|path| (None, path));
        let mut unfinished = Vec::new();
        for (shard, path) in
            whole.chain((0..).zip(shards).map(|(index, path)| (Some((index, count)), path)))
        {
            let (trajectories, mut is_finished) = (mark(&mut report, shard)?, false);
            if shard.is_none() || path.parent().is_some_and(Path::exists) {
                let mut output = Output::claim(path, &inputs)?;
                if options.force {
                    output.discard()?;
                }
                output.progress_towards((&report, &fingerprints), &trajectories)?;
                is_finished = read_report(path).is_ok_and(|found| {
                    found.complete && found.trajectories() == report.trajectories()
                });
            }
            unfinished.extend(shard.filter(|_| !is_finished).map(|shard| shard.0));
        }
        Ok(unfinished)
    }
}

//! The shards of a run, put together. That needs no model.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use mdp::{refuse, require};
use report::{Hazard, Method, Real, Report, Shard, Timing};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::input::Experiment;
use crate::judge::judge;
use crate::migration::is_early;
use crate::options::Options;
use crate::outline::{Origin, Outline};
use crate::shard::part;
use crate::store::{Output, Progress, as_stored, trace_bounds};
use crate::study::Study;

/// The report of the whole run, from its shards in any order.
pub fn merge(reports: &[Report]) -> Result<Report> {
    let mut shards = Shards::default();
    for (position, report) in reports.iter().enumerate() {
        shards.add(format!("report {position}"), report.clone())?;
    }
    Ok(shards.merge(Path::new("report.json"))?.report)
}

/// The same from files. With an output, the merged progress is saved too, so the run can be extended.
pub fn merge_files(paths: &[PathBuf], output: Option<&Path>, force: bool) -> Result<Report> {
    let mut shards = Shards::default();
    for path in paths {
        shards.add(path.display().to_string(), as_stored(path)?)?;
    }
    // The timing, and so the way to the experiment, is the last shard's.
    let last = paths.last().map_or(Path::new(""), PathBuf::as_path);
    let Merged { mut report, outline, progress } = shards.merge(last)?;
    let experiment = Experiment::of_report(&report, last)?;
    let inputs = [paths, &experiment.inputs()].concat();
    let output = output.map(|path| Output::claim(path, &inputs)).transpose()?;
    report.timing.experiment_folder = experiment.folder_from(output.as_ref().map(Output::path));
    if let Some(mut output) = output {
        if !force {
            output.progress_towards(&outline, &part(&outline, None)?, &|_| false)?;
        }
        output.save(&progress, &report)?;
    }
    Ok(report)
}

struct Merged {
    report: Report,
    outline: Outline,
    progress: Progress,
}

/// The shards that have been read. Only one keeps its report, since a state is much the smaller part.
#[derive(Default)]
struct Shards {
    /// The run that the first of them was of, and that all must be of.
    run: Option<ShardedRun>,
    /// By its index, each one's name and packed state.
    states: BTreeMap<u64, (String, String)>,
    /// The report of shard 0.
    report: Option<Report>,
    /// The last one's timing, with the seconds and the steps of all.
    timing: Timing,
}

struct ShardedRun {
    /// The shard that told of it.
    name: String,
    origin: Origin,
    trajectories: u64,
    shards: u64,
}

impl Shards {
    fn add(&mut self, name: String, mut report: Report) -> Result<()> {
        let Some(Shard { index, count, state }) = report.shard.take() else {
            refuse!("{name}: it is the report of a whole run, not a shard");
        };
        let origin = Origin::stored(&report);
        let trajectories = report.trajectories();
        let run = self.run.get_or_insert_with(|| ShardedRun {
            name: name.clone(),
            origin: origin.clone(),
            trajectories,
            shards: count,
        });
        let is_same_size = run.trajectories == trajectories && run.shards == count && index < count;
        require!(
            run.origin.fingerprint == origin.fingerprint && is_same_size,
            "{name}: it is not from the same run as {}: {}",
            run.name,
            match run.origin.differences(&origin, &[]).join(", ") {
                keys if keys.is_empty() => "the model or the number of shards differs".into(),
                keys => keys,
            }
        );
        require!(
            report.complete,
            "{name}: shard {index}/{count} is unfinished; run it again, and it resumes"
        );
        if let Some((other, _)) = self.states.insert(index, (name.clone(), state)) {
            refuse!("{name}: it repeats shard {index}/{count}, which is also in {other}");
        }
        self.timing = Timing {
            seconds: Real(self.timing.seconds.0 + report.timing.seconds.0),
            steps: Real(self.timing.steps.0 + report.timing.steps.0),
            ..report.timing.clone()
        };
        if index == 0 {
            self.report = Some(report);
        }
        Ok(())
    }

    /// `last` is the file of the shard that was read last.
    fn merge(self, last: &Path) -> Result<Merged> {
        let count = self.count()?;
        let mut first = self.report.expect("none is missing");
        first.timing = self.timing.clone();
        trace_bounds(&mut first, None);
        let mut outline = Outline::stored(&first);
        if is_early(&first.version) {
            let experiment = Experiment::of_report(&first, last).map(Experiment::with_old_defaults);
            examine(&mut outline, experiment);
        }
        let mut parts = self.states.into_iter().map(|(index, (name, state))| {
            unpack(&state, (index, count), &outline)
                .map_err(|why| Error::input(format!("{name}: {why}")))
        });
        let mut progress = parts.next().expect("none is missing")?;
        for next in parts {
            progress.state.merge(&next?.state);
        }
        progress.seconds = self.timing.seconds.0;
        outline.origin = progress.origin.clone();
        let judged = judge(&outline, Some(&progress.state), None);
        let report = Report { complete: true, timing: self.timing, ..judged };
        Ok(Merged { report, outline, progress })
    }

    /// How many shards the run has, if they are all here.
    fn count(&self) -> Result<u64> {
        let Some(ShardedRun { shards: count, .. }) = self.run else {
            refuse!("there are no shards to merge");
        };
        let missing = (0..count).filter(|index| !self.states.contains_key(index)).take(20);
        let missing = Vec::from_iter(missing.map(|index| format!("{index}/{count}"))).join(", ");
        let lacking = count - self.states.len() as u64;
        require!(lacking == 0, "the shards lack {lacking} of {count}; missing: {missing}");
        Ok(count)
    }
}

/// The progress in a shard's report, if it fits the outline.
fn unpack(packed: &str, (index, count): (u64, u64), outline: &Outline) -> Result<Progress> {
    let bytes = BASE64_STANDARD.decode(packed).unwrap_or_default();
    let progress = Progress::decode(&bytes, &[outline]).map_err(Error::input)?;
    require!(
        progress.origin.fingerprint == outline.origin.fingerprint
            && progress.state.begun() == part(outline, Some((index, count)))?.trajectories,
        "its saved state is not that of shard {index}/{count} of this run"
    );
    let mut horizons = outline.cases.iter().flat_map(|case| &case.horizons);
    let has_trials = horizons.any(|horizon| horizon.method == Method::Leapt);
    let cases = progress.state.cases();
    let asked = &outline.origin.experiment["run"]["horizons"];
    require!(
        cases.len() == outline.cases.len() * (1 + usize::from(has_trials))
            && outline.cases.iter().zip(&cases).all(|(case, tallies)| {
                tallies.horizons.len() == case.horizons.len()
                    && *asked == Value::from_iter(case.horizons.iter().map(|horizon| horizon.t))
            }),
        "its cases or horizons are not those of its saved state, so it was edited; run that shard again"
    );
    Ok(progress)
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

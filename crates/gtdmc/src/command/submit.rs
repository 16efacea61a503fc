//! `gtdmc submit`: two scripts for sbatch. Slurm does all the scheduling.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use experiment::Options;

use super::arguments::Submit;
use super::terminal::{emit, show, warn};
use crate::{Error, Result};

/// Slurm's default `MaxArraySize`, which every index of an array must be under.
const ARRAY_SIZE: u64 = 1001;

/// One call of sbatch.
struct Job {
    options: Vec<String>,
    script: String,
}

pub(super) fn submit(program: &Path, arguments: &Submit) -> Result<u8> {
    if arguments.output == Path::new("-") {
        return Err(Error::input("the merge runs later, on the cluster, so -o must name a file"));
    }
    let count = arguments.shards;
    let output = absolute(&arguments.output)?;
    let (folder, shards) = experiment::shard_paths(&output, count);
    let (user, throttle) = user_options(&arguments.sbatch)?;
    let mut options = Options::default();
    options.output = Some(output.clone());
    options.force = arguments.force;
    let unfinished =
        arguments.experiment.read()?.unfinished_shards(&options, &shards, !arguments.dry_run)?;

    if unfinished.last().is_some_and(|last| *last >= ARRAY_SIZE) {
        warn(&[format!(
            "Slurm refuses over {ARRAY_SIZE} shards unless its MaxArraySize was raised, which `scontrol show config` tells; if so, take fewer shards and -- --cpus-per-task=N"
        )]);
    }

    let program = quoted(absolute(program)?)?;
    let place = format!("--chdir={}", text(&folder)?);
    let logs = log_pattern(&folder)?;
    let job = |defaults: &[&str], fixed: Vec<String>, command: String| Job {
        options: defaults
            .iter()
            .map(|&option| option.into())
            .chain(user.clone())
            .chain([place.clone()])
            .chain(fixed)
            .collect(),
        script: format!("#!/bin/sh\nexec {program} {command}\n"),
    };
    let mut source = Vec::from_iter(
        arguments.experiment.path.as_deref().map(|path| quoted(absolute(path)?)).transpose()?,
    );
    for (key, value) in &arguments.experiment.set {
        source.push(quoted(format!("--set={key}={value}"))?);
    }
    let array = job(
        &[
            "--job-name=gtdmc",
            &format!("--output={logs}/%a.log"),
            "--open-mode=append",
            "--requeue",
        ],
        vec![format!("--array={}{throttle}", ranges(&unfinished))],
        format!(
            "run {} \\\n  --shard \"$SLURM_ARRAY_TASK_ID/{count}\" -o \"$SLURM_ARRAY_TASK_ID-of-{count}.json\" \\\n  --threads \"${{SLURM_CPUS_PER_TASK:-$SLURM_CPUS_ON_NODE}}\"",
            source.join(" ")
        ),
    );
    let merge_command = format!("merge ./*-of-{count}.json -o {}", quoted(&output)?);
    let merge = |after: Option<&str>| {
        let log = format!("--output={logs}/merge.log");
        let defaults = ["--job-name=gtdmc-merge", &log, "--kill-on-invalid-dep=yes"];
        // sbatch answers `ID;CLUSTER`, and an id means nothing on another cluster.
        let options = ["--dependency=afterok:", "--clusters="].into_iter();
        let fixed = options.zip(after.into_iter().flat_map(|after| after.split(';')));
        job(&defaults, fixed.map(|pair| [pair.0, pair.1].concat()).collect(), merge_command.clone())
    };

    let array = (!unfinished.is_empty()).then_some(array);
    if arguments.dry_run {
        let merge = merge(array.as_ref().map(|_| "ARRAY_JOB_ID"));
        return emit(
            &array.iter().chain([&merge]).map(Job::printed).collect::<Result<Vec<_>>>()?.join("\n"),
        );
    }
    std::fs::create_dir_all(&folder)
        .map_err(|error| Error::input(format!("cannot write {}: {error}", folder.display())))?;
    let array_id = array.as_ref().map(Job::submit).transpose()?;
    let named = |id: &str| id.replace(';', " on ");
    if let Some(id) = array_id.as_deref().map(named) {
        show(&format!(
            "job {id} runs {} of the {count} shards; their logs are in {}\n",
            unfinished.len(),
            folder.display()
        ))?;
    }
    let id = named(&merge(array_id.as_deref()).submit()?);
    show(&format!("job {id} merges them into {}\n", output.display()))
}

impl Job {
    fn printed(&self) -> Result<String> {
        let options = self.options.iter().map(quoted).collect::<Result<Vec<_>>>()?;
        Ok(format!(
            "sbatch --parsable {} <<'END OF SCRIPT'\n{}END OF SCRIPT\n",
            options.join(" "),
            self.script
        ))
    }

    /// Submits it, and gives its id, with its cluster if sbatch names one.
    fn submit(&self) -> Result<String> {
        let mut command = Command::new("sbatch");
        command.arg("--parsable").args(&self.options).stdin(Stdio::piped()).stdout(Stdio::piped());
        let finished = command.spawn().and_then(|mut sbatch| {
            // If sbatch refuses its options it reads nothing, and its status says so.
            let _ = sbatch.stdin.take().map(|mut script| script.write_all(self.script.as_bytes()));
            sbatch.wait_with_output()
        });
        let finished = finished.map_err(|error| {
            Error::failure(format!("cannot run sbatch: {error}; --dry-run prints the scripts"))
        })?;
        let answer = String::from_utf8_lossy(&finished.stdout);
        let id = answer.lines().last().filter(|_| finished.status.success());
        id.map(Into::into).ok_or_else(|| {
            Error::failure(format!("sbatch refused the job, with {}", finished.status))
        })
    }
}

/// The user's options for sbatch, less any `--array`, of which only the throttle `%N` is kept.
fn user_options(given: &[OsString]) -> Result<(Vec<String>, String)> {
    let mut words = given.iter().map(text);
    let mut options = Vec::new();
    let mut throttle = String::new();
    while let Some(word) = words.next().transpose()? {
        let array = match word.strip_prefix("--array").or(word.strip_prefix("-a")) {
            Some("") => words.next().transpose()?.unwrap_or_default(),
            Some(array) => array.into(),
            None => {
                options.push(word);
                continue;
            }
        };
        let at = array.find('%').ok_or(Error::input(
            "--shards sets the array's tasks, so --array can only limit how many run at once, as in --array=%50",
        ))?;
        throttle = array[at..].into();
    }
    Ok((options, throttle))
}

/// Ascending indices as Slurm lists them, such as `0-3,7`.
fn ranges(indices: &[u64]) -> String {
    let range = |run: &[u64]| {
        if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() }
    };
    indices.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(",")
}

/// A folder as part of a log's name, which Slurm reads as a pattern.
fn log_pattern(folder: &Path) -> Result<String> {
    let folder = text(folder)?;
    if folder.contains('\\') {
        return Err(Error::input(format!("{folder}: Slurm cannot log to a path with a backslash")));
    }
    Ok(folder.replace('%', "%%"))
}

fn absolute(path: &Path) -> Result<PathBuf> {
    path::absolute(path).map_err(|error| Error::input(format!("{}: {error}", path.display())))
}

fn text(word: impl AsRef<OsStr>) -> Result<String> {
    let word = word.as_ref();
    word.to_str()
        .map(Into::into)
        .ok_or_else(|| Error::input(format!("{word:?} is not UTF-8, so it cannot go in a script")))
}

/// One word for the shell, whatever it holds.
fn quoted(word: impl AsRef<OsStr>) -> Result<String> {
    shlex::try_quote(&text(word)?).map(Into::into).map_err(Error::input)
}

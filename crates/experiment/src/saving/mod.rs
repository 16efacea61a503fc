//! What a run leaves on disk: its report, its progress beside that, and its gaps.

mod file;
mod gaps;
mod progress;

use std::fs;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

use report::Report;

use self::file::{Lock, beside, cannot_write, replace, writable};
pub(crate) use self::gaps::GapFile;
pub(crate) use self::progress::Progress;
use crate::{Error, Result, read_report};

const START_OVER: &str = "choose another output, or discard it with --force";

/// The path of a report, held by one process at a time.
pub(crate) struct Output {
    report: PathBuf,
    state: PathBuf,
    _lock: Lock,
}

impl Output {
    /// Takes the path, and finds out now whether it can be written.
    pub fn claim(path: &Path) -> Result<Self> {
        // Not even --force may replace an experiment, and the gaps have a file of their own.
        if path.extension().is_some_and(|extension| extension == "toml" || extension == "npy") {
            return Err(Error::input(cannot_write(path, "a report is JSON; name a .json file")));
        }
        let report = writable(path)?;
        Ok(Self {
            _lock: Lock::take(&report)?,
            state: writable(&beside(&report, "state"))?,
            report,
        })
    }

    /// Removes the report and the progress.
    pub fn discard(&self) -> Result<()> {
        [&self.state, &self.report].into_iter().try_for_each(|path| match fs::remove_file(path) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(Error::failure(format!("cannot remove {}: {error}", path.display())))
            }
            _ => Ok(()),
        })
    }

    /// The saved progress towards a report on some trajectories. Whatever is at the path, and
    /// would be lost by going on, is refused.
    pub fn progress_towards(
        &self,
        wanted: &Report,
        trajectories: &Range<u64>,
    ) -> Result<Option<Progress>> {
        let refusal = |path: &Path, why: &str| {
            Error::input(format!("{}: {why}; {START_OVER}", path.display()))
        };
        let progress = match fs::read(&self.state) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(refusal(&self.state, &error.to_string())),
            Ok(bytes) => Some(Progress::decode(&bytes).map_err(|why| refusal(&self.state, &why))?),
        };
        if let Some(Progress { fingerprint, state, .. }) = &progress {
            let (begun, asked) = (state.begun(), format!("{trajectories:?}"));
            if *fingerprint != wanted.fingerprint {
                return Err(refusal(
                    &self.state,
                    "it holds the progress of another experiment or model",
                ));
            } else if begun.start != trajectories.start || begun.end > trajectories.end {
                return Err(refusal(
                    &self.state,
                    &format!("it holds trajectories {begun:?}, and this run is of {asked}"),
                ));
            }
        }
        // An empty file is how many programs reserve a name.
        if fs::metadata(&self.report).is_ok_and(|file| file.len() > 0) {
            let found = read_report(&self.report)
                .map_err(|error| Error::input(format!("{error}; {START_OVER}")))?;
            let part =
                |report: &Report| report.shard.as_ref().map(|shard| (shard.index, shard.count));
            let first_horizons =
                found.cases.iter().filter_map(|case| case.horizons.first()?.measured.as_ref());
            let count = first_horizons.map(|measured| measured.trajectories).max().unwrap_or(0);
            if found.fingerprint != wanted.fingerprint || part(&found) != part(wanted) {
                return Err(refusal(
                    &self.report,
                    "it holds the results of another experiment, model or shard",
                ));
            } else if count > trajectories.end - trajectories.start {
                return Err(refusal(
                    &self.report,
                    &format!("it holds {count} trajectories, more than this run asks for"),
                ));
            }
        }
        Ok(progress)
    }

    pub fn save_progress(&self, progress: &Progress) -> Result<()> {
        replace(&self.state, &progress.encode())
    }

    pub fn save_report(&self, report: &Report) -> Result<()> {
        replace(&self.report, report.to_json().as_bytes())
    }
}

//! What a run leaves on disk: its report, its progress beside that, and its gaps.

mod file;
mod gaps;
mod progress;

use std::fs;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

use report::Report;
use serde::de::IgnoredAny;

pub(crate) use self::file::folder_of;
pub use self::file::write_file;
use self::file::{Target, cannot_write};
pub(crate) use self::gaps::GapFile;
pub(crate) use self::progress::Progress;
use crate::{Error, Result, read_report};

const START_OVER: &str = "choose another output, or discard it with --force";

/// The path of a report, held by one process at a time.
pub(crate) struct Output {
    report: Target,
    state: Target,
    /// How far the report that was found there had come.
    found: Option<Extent>,
}

/// The trajectories at each horizon of each case, and whether those were all.
struct Extent(Vec<u64>, bool);

impl Extent {
    fn of(report: &Report) -> Self {
        let horizons = report.cases.iter().flat_map(|case| &case.horizons);
        let counts = horizons.map(|at| at.measured.as_ref().map_or(0, |at| at.trajectories));
        Self(counts.collect(), report.complete)
    }

    fn is_less_than(&self, Self(counts, complete): &Self) -> bool {
        self.0.iter().zip(counts).any(|(own, other)| own < other)
            || self.0 == *counts && !self.1 && *complete
    }
}

impl Output {
    /// Takes the path, and finds out now whether it can be written.
    pub fn claim(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        // Not even --force may replace an experiment, and the gaps have a file of their own.
        if path.extension().is_some_and(|extension| extension == "toml" || extension == "npy") {
            return Err(Error::input(cannot_write(path, "a report is JSON; name a .json file")));
        }
        let report = Target::claim(path, inputs)?;
        let state = Target::claim(&report.path.with_added_extension("state"), inputs)?;
        Ok(Self { report, state, found: None })
    }

    /// The report's and the state's.
    pub fn paths(&self) -> [PathBuf; 2] {
        [&self.report, &self.state].map(|target| target.path.clone())
    }

    /// Removes the report and the progress.
    pub fn discard(&self) -> Result<()> {
        self.paths().iter().rev().try_for_each(|path| match fs::remove_file(path) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(Error::failure(format!("cannot remove {}: {error}", path.display())))
            }
            _ => Ok(()),
        })
    }

    /// The saved progress towards a report on some trajectories, under any of its `fingerprints`.
    /// Whatever is at the path, and would be lost by going on, is refused.
    pub fn progress_towards(
        &mut self,
        (wanted, fingerprints): (&Report, &[String]),
        trajectories: &Range<u64>,
    ) -> Result<Option<Progress>> {
        let [report, saved] = &self.paths();
        let refusal = |path: &Path, why: &str| {
            Error::input(format!("{}: {why}; {START_OVER}", path.display()))
        };
        let progress = match fs::read(saved) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(refusal(saved, &error.to_string())),
            Ok(bytes) => Some(Progress::decode(&bytes).map_err(|why| refusal(saved, &why))?),
        };
        if let Some(Progress { fingerprint, state, .. }) = &progress {
            let (begun, asked) = (state.begun(), format!("{trajectories:?}"));
            if !fingerprints.contains(fingerprint) {
                return Err(refusal(saved, "it holds the progress of another experiment or model"));
            } else if begun.start != trajectories.start || begun.end > trajectories.end {
                let why = format!("it holds trajectories {begun:?}, and this run is of {asked}");
                return Err(refusal(saved, &why));
            }
        }
        // An empty file is how many programs reserve a name.
        if !fs::metadata(report).is_ok_and(|file| file.len() > 0) {
            return Ok(progress);
        }
        let is_cut_short = || {
            fs::read(report).is_ok_and(|text| serde_json::from_slice::<IgnoredAny>(&text).is_err())
        };
        let found = match read_report(report) {
            Ok(found) => found,
            Err(_) if progress.is_some() && is_cut_short() => return Ok(progress),
            Err(error) => return Err(Error::input(format!("{error}; {START_OVER}"))),
        };
        let part = |report: &Report| report.shard.as_ref().map(|shard| (shard.index, shard.count));
        let count = self.found.insert(Extent::of(&found)).0.iter().copied().max().unwrap_or(0);
        if !fingerprints.contains(&found.fingerprint) || part(&found) != part(wanted) {
            Err(refusal(report, "it holds the results of another experiment, model or shard"))
        } else if count > trajectories.end - trajectories.start {
            Err(refusal(
                report,
                &format!("it holds {count} trajectories, more than this run asks for"),
            ))
        } else {
            Ok(progress)
        }
    }

    /// Whether the report that was there holds more than this one, and so stays.
    pub fn holds_more_than(&self, report: &Report) -> bool {
        self.found.as_ref().is_some_and(|found| Extent::of(report).is_less_than(found))
    }

    pub fn save_progress(&self, progress: &Progress) -> Result<()> {
        self.state.draft(&progress.encode())?.commit()
    }

    /// Saves both. If there is no room for both, neither file changes.
    pub fn save(&self, progress: &Progress, report: &Report) -> Result<()> {
        let state = self.state.draft(&progress.encode())?;
        let report = self.report.draft(report.to_json().as_bytes())?;
        state.commit().and_then(|()| report.commit())
    }

    pub fn save_report(&self, report: &Report) -> Result<()> {
        match self.holds_more_than(report) {
            true => Ok(()),
            false => self.report.draft(report.to_json().as_bytes())?.commit(),
        }
    }
}

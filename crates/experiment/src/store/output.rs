//! A report's file and its progress beside it, and what may become of what is there.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

use report::{Horizon, Report};
use serde::de::IgnoredAny;

use super::file::{Target, cannot_write};
use super::progress::Progress;
use super::reports::as_stored;
use crate::error::{Error, ErrorKind, Result};
use crate::migration::changed_formula;
use crate::outline::{Origin, Outline};

const REMEDY: &str = "; choose another output, or discard it with --force";

/// All of a run, or shard I of N.
pub(crate) struct Part {
    pub shard: Option<(u64, u64)>,
    pub trajectories: Range<u64>,
}

impl Part {
    /// Refuses saved trajectories that are not its own first ones.
    fn check_holds(&self, begun: Range<u64>) -> std::result::Result<(), String> {
        let own = &self.trajectories;
        if begun.start != own.start || begun.end > own.end {
            return Err(format!("it holds trajectories {begun:?}, and this run is of {own:?}"));
        }
        Ok(())
    }

    /// Refuses a report with results that this part would not give again.
    fn check_covers(&self, report: &Report) -> std::result::Result<(), String> {
        if report.shard.as_ref().map(|shard| (shard.index, shard.count)) != self.shard {
            return Err("it holds the results of another shard, or of a whole run".into());
        }
        let count = Extent::of(report).counts.into_iter().max().unwrap_or(0);
        if count > self.trajectories.end - self.trajectories.start {
            return Err(format!("it holds {count} trajectories, more than this run asks for"));
        }
        Ok(())
    }
}

/// The path of a report, held by one process at a time.
pub(crate) struct Output {
    report: Target,
    state: Target,
    /// How far the report that was found there had come.
    found: Option<Extent>,
}

/// How far a report has come.
struct Extent {
    /// The trajectories at each horizon of each case.
    counts: Vec<u64>,
    is_complete: bool,
}

impl Extent {
    fn of(report: &Report) -> Self {
        let horizons = report.cases.iter().flat_map(|case| &case.horizons);
        Self { counts: horizons.map(Horizon::trajectories).collect(), is_complete: report.complete }
    }

    fn is_less_than(&self, other: &Self) -> bool {
        self.counts.iter().zip(&other.counts).any(|(own, other)| own < other)
            || self.counts == other.counts && !self.is_complete && other.is_complete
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

    pub fn path(&self) -> &Path {
        &self.report.path
    }

    /// The report's and the state's.
    pub fn paths(&self) -> [PathBuf; 2] {
        [&self.report, &self.state].map(|target| target.path.clone())
    }

    /// Removes the report and the progress.
    pub fn discard(&self) -> Result<()> {
        self.paths().iter().rev().try_for_each(|path| match fs::remove_file(path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(Error::failure(format!("cannot remove {}: {error}", path.display())))
            }
            _ => Ok(()),
        })
    }

    /// The saved progress towards a part of an experiment, with whose trajectories others may be
    /// known to `agree`. Whatever is at the path, and would be lost by going on, is refused.
    pub fn progress_towards(
        &mut self,
        outline: &Outline,
        part: &Part,
        agrees: &dyn Fn(&Origin) -> bool,
    ) -> Result<Option<Progress>> {
        let check_origin = |target: &Target, found: &Origin| match outline.origin.mismatch(found) {
            Some(cause) if !agrees(found) => {
                Err(occupied(target, &format!("it is of another experiment: {cause}")))
            }
            _ => Ok(()),
        };
        let path = &self.report.path;
        // An empty file is how many programs reserve a name.
        let found = fs::metadata(path).is_ok_and(|file| file.len() > 0).then(|| as_stored(path));
        let progress = self.saved_progress(found.iter().flatten().next(), outline)?;
        if let Some(Progress { origin, state, .. }) = &progress {
            check_origin(&self.state, origin)?;
            part.check_holds(state.begun()).map_err(|why| occupied(&self.state, &why))?;
        }
        let found = match found {
            Some(Ok(found)) => found,
            // A report that was cut short is written again from its progress.
            Some(Err(_)) if progress.is_some() && is_cut_short(path) => return Ok(progress),
            Some(Err(error)) => {
                return Err(Error::new(ErrorKind::OutputOccupied, error.0 + REMEDY));
            }
            None => return Ok(progress),
        };
        if progress.as_ref().is_none_or(|saved| saved.origin.fingerprint != found.fingerprint) {
            check_origin(&self.report, &Origin::stored(&found))?;
        }
        let cases = outline.cases.iter().map(|case| &case.description);
        if let Some(cause) = changed_formula(&found, cases).filter(|_| progress.is_some()) {
            return Err(occupied(&self.report, &cause));
        }
        part.check_covers(&found).map_err(|why| occupied(&self.report, &why))?;
        self.found = Some(Extent::of(&found));
        Ok(progress)
    }

    /// What the state's file holds, if there is one. Format 1 needs the outline that it was saved under,
    /// which is that of the report beside it, or else this run's.
    fn saved_progress(
        &self,
        beside: Option<&Report>,
        outline: &Outline,
    ) -> Result<Option<Progress>> {
        let bytes = match fs::read(&self.state.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|error| occupied(&self.state, &error.to_string()))?,
        };
        let earlier = beside.map(Outline::stored);
        let outlines = Vec::from_iter(earlier.iter().chain([outline]));
        Progress::decode(&bytes, &outlines).map(Some).map_err(|why| occupied(&self.state, &why))
    }

    /// Whether the report that was there holds more than this one, and so stays.
    pub fn holds_more_than(&self, report: &Report) -> bool {
        self.found.as_ref().is_some_and(|found| Extent::of(report).is_less_than(found))
    }

    pub fn save_progress(&self, progress: &Progress) -> Result<()> {
        self.state.draft(&progress.encode(true))?.commit()
    }

    /// Saves both. If there is no room for both, neither file changes.
    pub fn save(&self, progress: &Progress, report: &Report) -> Result<()> {
        let state = self.state.draft(&progress.encode(true))?;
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

fn occupied(target: &Target, why: &str) -> Error {
    Error::new(ErrorKind::OutputOccupied, format!("{}: {why}{REMEDY}", target.path.display()))
}

fn is_cut_short(report: &Path) -> bool {
    let is_whole =
        |bytes: &[u8]| serde_json::from_str::<IgnoredAny>(&String::from_utf8_lossy(bytes)).is_ok();
    fs::read(report).is_ok_and(|bytes| !is_whole(&bytes))
}

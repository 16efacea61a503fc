//! A report's file and its progress beside it, and what may become of what is there.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

use report::{Horizon, Report};
use serde::de::IgnoredAny;

use super::file::{Target, cannot_write};
use super::migration::changed_formula;
use super::progress::Progress;
use super::reports::as_stored;
use crate::error::{Error, ErrorKind, Result};
use crate::outline::{FREE, Origin, Outline};

/// All of a run, or shard I of N.
pub(crate) struct Part {
    pub shard: Option<(u64, u64)>,
    pub trajectories: Range<u64>,
}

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
        Self(horizons.map(Horizon::trajectories).collect(), report.complete)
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
        Part { shard, trajectories }: &Part,
        agrees: impl Fn(&Origin) -> bool,
    ) -> Result<Option<Progress>> {
        let [report, saved] = &self.paths();
        let wanted = &outline.origin;
        let occupied = |why: String| {
            Error::new(
                ErrorKind::OutputOccupied,
                why + "; choose another output, or discard it with --force",
            )
        };
        let refusal = |path: &Path, why: String| occupied(format!("{}: {why}", path.display()));
        let check = |path: &Path, found: &Origin| {
            let is_same = found.simulation.is_some() && found.simulation == wanted.simulation;
            if is_same || found.fingerprint == wanted.fingerprint || agrees(found) {
                return Ok(());
            }
            let cause = match &found.differences(wanted, &FREE)[..] {
                [] => "the contents of the model differ".into(),
                [key] if key.starts_with("`run.splitting.floor`") => {
                    format!(
                        "{key} (it follows the least δ, so give the saved floor to judge that run again)"
                    )
                }
                keys => keys.join(", "),
            };
            Err(refusal(path, format!("it is of another experiment: {cause}")))
        };
        // An empty file is how many programs reserve a name.
        let found =
            fs::metadata(report).is_ok_and(|file| file.len() > 0).then(|| as_stored(report));
        let earlier = found.iter().flatten().next().map(Outline::stored);
        let outlines = Vec::from_iter(earlier.iter().chain([outline]));
        let progress = match fs::read(saved) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(refusal(saved, error.to_string())),
            Ok(bytes) => {
                Some(Progress::decode(&bytes, &outlines).map_err(|why| refusal(saved, why))?)
            }
        };
        if let Some(Progress { origin, state, .. }) = &progress {
            check(saved, origin)?;
            let begun = state.begun();
            if begun.start != trajectories.start || begun.end > trajectories.end {
                let why =
                    format!("it holds trajectories {begun:?}, and this run is of {trajectories:?}");
                return Err(refusal(saved, why));
            }
        }
        let is_json = |text: Vec<u8>| serde_json::from_slice::<IgnoredAny>(&text).is_ok();
        let found = match found {
            Some(Ok(found)) => found,
            Some(Err(error)) if progress.is_none() || fs::read(report).map_or(true, is_json) => {
                return Err(occupied(error.0));
            }
            _ => return Ok(progress),
        };
        if progress.as_ref().is_none_or(|saved| saved.origin.fingerprint != found.fingerprint) {
            check(report, &Origin::stored(&found))?;
        }
        if let Some(cause) = changed_formula(&found, outline).filter(|_| progress.is_some()) {
            return Err(refusal(report, cause));
        }
        let count = self.found.insert(Extent::of(&found)).0.iter().copied().max().unwrap_or(0);
        if found.shard.map(|shard| (shard.index, shard.count)) != *shard {
            Err(refusal(report, "it holds the results of another shard, or of a whole run".into()))
        } else if count > trajectories.end - trajectories.start {
            Err(refusal(
                report,
                format!("it holds {count} trajectories, more than this run asks for"),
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

//! The search for a small MDP that breaks a claim.
//!
//! It has three stages, each with a seed of its own. [`explore`] tries thousands of candidates on a
//! few trajectories. [`shrink`] runs the best of them on more, and simplifies the one that is worst.
//! Both overfit their random numbers, so the verdict is that of one last, ordinary run of the result.

mod explore;
mod problem;
mod scales;
mod shrink;
mod spec;
mod trial;
mod vary;
mod watch;
mod written;

use std::ops::ControlFlow;
use std::path::PathBuf;

use mdp::require;
use report::{Finding, Search};

use self::explore::Archive;
use self::spec::SearchSpec;
use self::watch::Watcher;
use crate::error::{Error, Result};
use crate::input::Experiment;
use crate::options::{Event, Options};
use crate::run::Watch;

const CANDIDATES: u64 = 10u64.pow(9);

/// What to search for, for how long, and where to write it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RefuteOptions {
    /// A claim's name, or a built-in bound's. The default is the experiment's only claim.
    pub claim: Option<String>,
    /// How many problems to try. The default is 4,000.
    pub candidates: u64,
    /// Where to write the worst problem, as a whole experiment.
    pub output: Option<PathBuf>,
    /// Whether to replace a file at `output` that no search wrote.
    pub force: bool,
    /// The number of threads, which changes no result. The default is one for each core.
    pub threads: Option<usize>,
    /// `avx512`, `avx2`, `portable` or `scalar`. The default is the fastest that the CPU has.
    pub kernel: Option<String>,
}

impl Default for RefuteOptions {
    fn default() -> Self {
        let (claim, output, threads, kernel) = Default::default();
        Self { claim, candidates: 4000, output, force: false, threads, kernel }
    }
}

impl Experiment {
    /// Searches until the candidates are spent or `watch` breaks, and then confirms the worst so far.
    pub fn refute(
        &self,
        asked: &RefuteOptions,
        mut watch: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Finding> {
        self.refute_watched(asked, &mut watch)
    }

    /// The same with no type parameter, so that no caller compiles it again.
    fn refute_watched(&self, asked: &RefuteOptions, watch: Watch) -> Result<Finding> {
        let threads = asked.threads;
        let kernel = asked.kernel.clone();
        let candidates = asked.candidates;
        require!(
            (1..=CANDIDATES).contains(&candidates),
            "candidates is {candidates}; it must be from 1 to {CANDIDATES}"
        );
        let spec = SearchSpec::new(
            self,
            asked.claim.as_deref(),
            Options { threads, kernel, ..Options::default() },
        )?;
        let claim = |path| written::claim(path, &self.inputs(), asked.force);
        let output = asked.output.as_deref().map(claim).transpose()?;
        let finding = watch::watched(watch, |watcher| search(&spec, candidates, watcher))?;
        output.map(|output| output.draft(finding.experiment.as_bytes())?.commit()).transpose()?;
        Ok(finding)
    }
}

fn search(spec: &SearchSpec, candidates: u64, watcher: &Watcher) -> Result<Finding> {
    let mut archive = Archive::new(spec, spec.space.clone(), Vec::new());
    while archive.tried() < candidates && !archive.is_hopeless() && !watcher.has_stopped() {
        archive.breed(candidates - archive.tried(), watcher);
        let done = archive.tried();
        let total = candidates;
        let worst = archive.worst();
        watcher.tell(Event::Searching { done, total, worst });
    }
    if archive.tested == 0 {
        return Err(match watcher.has_stopped() {
            true => Error::failure("stopped before any candidate was tested; no file was changed"),
            false => archive.why_none().within(&spec.experiment.name).into(),
        });
    }
    watcher.tell(Event::Shrinking { worst: archive.worst() });
    let worst = shrink::worst_of(spec, &archive)?;
    let before_shrinking = worst.quotient;
    let problem = shrink::shrunk(spec, worst, &archive, watcher);
    let complete = !watcher.has_stopped();

    watcher.tell(Event::Confirming);
    // The run is of the text itself, so that a run of the file must give the same verdict.
    let experiment = written::toml(spec, &problem)?;
    let report = spec.run(&Experiment::from_toml(&experiment, &spec.experiment.name)?)?;
    let search = Search {
        space: spec.space.clone(),
        trajectories: spec.stages.search.trajectories,
        tested: archive.tested,
        exact: archive.exact,
        unmet: archive.unmet,
        refused: archive.refused(),
        refusal: archive.refusal().map(Into::into),
        before_shrinking,
        complete,
    };
    Ok(Finding { name: spec.name.clone(), search, experiment, report })
}

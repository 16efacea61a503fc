//! The library's experiment.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use crate::{Event, Finding, Options, RefuteOptions, Report, Result, SaddleProblem};

/// What a message calls an experiment that has no file.
const NAME: &str = "the experiment";

/// A model, an algorithm, a sampling and a run. Its settings are checked when it is run or inspected.
#[derive(Clone)]
pub struct Experiment(pub(crate) experiment::Experiment);

impl Experiment {
    /// Reads a TOML file, or a `.json` one: an experiment, or a report to run again.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self(experiment::Experiment::from_file(path.as_ref())?))
    }

    /// Reads the text of an experiment file. Its paths are relative to the working directory.
    pub fn from_toml(text: &str) -> Result<Self> {
        Ok(Self(experiment::Experiment::from_toml(text, NAME)?))
    }

    /// Reads JSON of the same shape, or the experiment within a report.
    pub fn from_json(text: &str) -> Result<Self> {
        Ok(Self(experiment::Experiment::from_json(text, NAME)?))
    }

    /// Overrides one dotted key, as `--set` does. A value that is not TOML is a string.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        Ok(self.0.set(key, value)?)
    }

    /// Runs a problem of your own. `[model]` then gives only its chain: `transitions`, and
    /// optionally `start`.
    pub fn set_problem(&mut self, problem: impl SaddleProblem + 'static) {
        self.0.set_problem(Arc::new(problem));
    }

    /// For the Python package: takes an array from memory, as the bytes of a `.npy` file.
    #[doc(hidden)]
    pub fn attach(&mut self, npy: &[u8]) -> Result<()> {
        Ok(self.0.attach(npy)?)
    }

    /// The exact quantities, the assumptions and the bounds, with nothing measured.
    pub fn inspect(&self) -> Result<Report> {
        self.0.inspect(&Options::default()).map(Report)
    }

    /// Runs to the end, on all cores.
    pub fn run(&self) -> Result<Report> {
        self.run_with(&Options::default(), |_| ControlFlow::Continue(()))
    }

    /// Runs, and tells `watch` how it goes, on the calling thread. If `watch` breaks, the run stops
    /// within a moment, and its report is incomplete. If the model was still being solved, the
    /// report has no cases, no file is changed, and that work ends by itself in the background.
    pub fn run_with(
        &self,
        options: &Options,
        watch: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Report> {
        self.0.run(options, watch).map(Report)
    }

    /// Searches small MDPs, in the place of its model, for one that breaks its only claim.
    pub fn refute(&self) -> Result<Finding> {
        self.refute_with(&RefuteOptions::default(), |_| ControlFlow::Continue(()))
    }

    /// Searches, and tells `watch` how it goes, on the calling thread. If `watch` breaks, the search
    /// ends within a moment, and the worst problem so far is confirmed and written.
    pub fn refute_with(
        &self,
        options: &RefuteOptions,
        watch: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Finding> {
        self.0.refute(options, watch).map(Finding)
    }
}

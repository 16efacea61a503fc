//! One process's turn at a run: rounds of work, with the progress saved between them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use montecarlo::{Engine, Plan};
use parallel::{ThreadPool, on_pool};
use report::{Report, Timing};

use crate::error::{Error, Result};
use crate::input::Experiment;
use crate::judge::judge;
use crate::options::Options;
use crate::outline::Outline;
use crate::shard;
use crate::store::{ArrayFile, Output, Progress};

/// The length of a round, and so about the longest wait for a run to stop.
const ROUND: Duration = Duration::from_millis(250);
/// Reports written along the way take at most about this share of a run.
const REPORTING_SHARE: f64 = 0.003;

pub(crate) struct Session<'a> {
    pub experiment: &'a Experiment,
    pub options: &'a Options,
    pub pool: Arc<ThreadPool>,
    pub plan: Plan,
    pub outline: Outline,
    /// The index past the last trajectory to run.
    pub end: u64,
    pub output: Option<Output>,
    pub progress: Progress,
}

impl Session<'_> {
    /// Works in rounds while `goes_on`, which is told the updates made so far.
    pub fn work(
        &mut self,
        arrays: &[ArrayFile],
        mut goes_on: impl FnMut(f64) -> bool,
    ) -> Result<()> {
        let sink =
            |tap: usize, case, t, first, values: &[f64]| arrays[tap].write(case, t, first, values);
        let round = ROUND.min(self.options.checkpoint_every).as_secs_f64();
        let mut engine = Engine::new(&self.plan, self.end);
        let began = Instant::now();
        let mut last_saved = began;
        let mut reporting = Duration::ZERO;
        while goes_on(self.plan.steps_done(&self.progress.state))
            && !self.progress.state.is_finished(self.end)
        {
            if self.output.is_some() && last_saved.elapsed() >= self.options.checkpoint_every {
                self.save_progress()?;
                // A report along the way serves a run that is killed outright, but it is not worth much time.
                if reporting <= began.elapsed().mul_f64(REPORTING_SHARE) {
                    let clock = Instant::now();
                    self.save_report(false)?;
                    reporting += clock.elapsed();
                }
                last_saved = Instant::now();
            }
            let clock = Instant::now();
            let state = &mut self.progress.state;
            on_pool(&self.pool, || engine.round(state, round, &sink)).map_err(Error::failure)?;
            self.progress.seconds += clock.elapsed().as_secs_f64();
        }
        Ok(())
    }

    pub fn save_progress(&self) -> Result<()> {
        self.output.iter().try_for_each(|output| output.save_progress(&self.progress))
    }

    /// Judges the run as it stands, and writes that report to any output. It is complete only once it
    /// `has_exact_means`, as far as there are any.
    pub fn save_report(&self, has_exact_means: bool) -> Result<Report> {
        let Self { options, progress, pool, .. } = self;
        let state = &progress.state;
        let complete = state.is_finished(self.end) && has_exact_means;
        let shard = options.shard.map(|shard| shard::packed(shard, complete.then_some(progress)));
        let timing = Timing {
            experiment_folder: self.experiment.folder_from(self.output.as_ref().map(Output::path)),
            ..options.timing(pool, progress.seconds, self.plan.steps_done(state))
        };
        let judged = on_pool(pool, || judge(&self.outline, Some(state), shard));
        let report = Report { complete, timing, ..judged };
        if let Some(output) = &self.output {
            output.save_report(&report)?;
        }
        Ok(report)
    }
}

//! Running an experiment, or saying what a run would take.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};
use std::{panic, thread};

use mdp::require;
use montecarlo::{Engine, Plan, State};
use rayon::ThreadPool;
use report::{Report, Timing};

use crate::document::Experiment;
use crate::error::{Error, Result};
use crate::judge::judge;
use crate::options::{Event, Options};
use crate::outline::Outline;
use crate::shard;
use crate::store::{ArrayFile, Output, Progress, SetUp};
use crate::study::Study;

/// The length of a round, and so about the longest wait for a run to stop.
const ROUND: Duration = Duration::from_millis(250);
/// Reports written along the way take at most about this share of a run.
const REPORTING_SHARE: f64 = 0.003;
/// Set-up may take this long whatever the time limit, so that a short one still gives the bounds.
const SET_UP: Duration = Duration::from_secs(2);
/// The most updates that `inspect` makes to learn whether a leap would be refused.
const INSPECTED_PILOT: f64 = 1e9;

impl Experiment {
    /// The report with nothing measured, and an estimate of what measuring would take.
    pub fn inspect(&self, options: &Options) -> Result<Report> {
        let pool = options.pool()?;
        let machine = options.machine()?;
        pool.install(|| {
            let study = Study::new(self, machine)?;
            let outline = study.outline(true)?;
            let count = study.run.trajectories;
            let mut plan = study.plan(&outline, None, options)?;
            if plan.steps_each() * Plan::PILOT as f64 <= INSPECTED_PILOT {
                study.prepare(&mut plan)?;
            }
            let timing = Timing {
                memory_bytes: Some(plan.estimate_bytes(count)),
                experiment_folder: self.folder_from(None),
                ..options.timing(
                    &pool,
                    plan.estimate_seconds(count),
                    plan.steps_each() * count as f64,
                )
            };
            let report = judge(&outline, None, None);
            let advice = Vec::from_iter(study.advice_to_leap(timing.seconds.0));
            Ok(Report { timing, warnings: [report.warnings, advice].concat(), ..report })
        })
    }

    /// Runs until the report is complete, the time is up, or `watch` breaks.
    pub fn run(
        &self,
        options: &Options,
        mut watch: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Report> {
        let began = Instant::now();
        let pool = Arc::new(options.pool()?);
        let mut inputs = self.inputs();
        // A report may be taken further in place, since the new one holds all of it.
        let own =
            inputs.len() - usize::from(self.is_report && self.file.is_some() && !options.force);
        let claim = |path| Output::claim(path, &inputs[..own]);
        let mut output = options.output.as_deref().map(claim).transpose()?;
        inputs.extend(output.iter().flat_map(Output::paths));
        let is_over =
            |least| options.time_limit.is_some_and(|limit| began.elapsed() >= limit.max(least));
        let mut goes_on =
            |is_done| watch(Event::Preparing).is_continue() && (is_done || !is_over(SET_UP));
        let mut experiment = self.clone();
        let machine = options.machine()?;
        let stopped = Report::empty(self.base.clone().into());
        if let Some(shard) = options.output.as_deref().filter(|_| options.shard.is_some()) {
            experiment.shelf = SetUp::beside(shard).if_there();
        }
        let solve = move || {
            Study::new(&experiment, machine).and_then(|study| Ok((study.outline(false)?, study)))
        };
        let Some((mut outline, study)) = prepare(&pool, &mut goes_on, solve)? else {
            return Ok(stopped);
        };

        let part = shard::part(&outline, options.shard)?;
        let saved = match output.as_mut().filter(|_| !options.force) {
            Some(output) => output.progress_towards(&outline, &part, |saved| study.is_of(saved))?,
            None => None,
        };
        require!(
            options.gaps.is_none() && options.iterates.is_none()
                || options.shard.is_none() && saved.is_none(),
            "the gaps and the iterates come from a whole run in one go: not from a shard, and not from saved progress, which --force discards"
        );
        saved.iter().try_for_each(|saved| outline.keep_to(&saved.state))?;
        let asked = options.clone();
        let Range { start, end } = part.trajectories;
        let lay_out = move || {
            let state = saved.as_ref().map(|saved| &saved.state);
            let mut plan = study.plan(&outline, state, &asked)?;
            if !state.is_some_and(|state| state.is_finished(end)) {
                study.prepare(&mut plan)?;
            }
            Ok((plan, study, outline, saved))
        };
        let Some((plan, study, outline, saved)) = prepare(&pool, goes_on, lay_out)? else {
            return Ok(stopped);
        };
        let shape = (outline.cases.len(), &study.run.horizons[..], study.run.trajectories);
        let asked = [(&options.gaps, &[][..]), (&options.iterates, &[2, study.entries() as u64])];
        let arrays = asked.iter().filter_map(|(path, inner)| {
            Some(ArrayFile::create(path.as_ref()?, shape, inner, &inputs))
        });
        let arrays = arrays.collect::<Result<Vec<_>>>()?;

        let total = plan.steps_each() * (end - start) as f64;
        let resumed =
            saved.as_ref().map(|saved| Event::Resumed(saved.state.steps(&plan) / total.max(1.0)));
        let mut events =
            outline.warnings.iter().map(|warning| Event::Warning(warning)).chain(resumed);
        let is_wanted = events.try_for_each(&mut watch).is_continue();
        let fresh = || (0.0, State::new(&plan, start));
        let (seconds, state) = saved.map_or_else(fresh, |saved| (saved.seconds, saved.state));
        let progress = Progress { origin: outline.origin.clone(), seconds, state };
        let mut session =
            Session { experiment: self, options, pool, plan, outline, end, output, progress };
        if is_wanted {
            session.work(&arrays, |done| {
                watch(Event::Progress { done, total }).is_continue() && !is_over(Duration::ZERO)
            })?;
        }
        session.save_progress()?;
        let report = session.save_report()?;
        arrays.into_iter().filter(|_| report.complete).try_for_each(ArrayFile::finish)?;
        if session.output.is_some_and(|output| output.holds_more_than(&report)) {
            let _ = watch(Event::Warning("the report at the output holds more, so it was kept"));
        }
        Ok(report)
    }
}

/// Does some work on a thread of its own, which is left to end by itself unless the caller `goes_on`.
/// That is told whether the work is done.
fn prepare<T: Send + 'static>(
    pool: &Arc<ThreadPool>,
    mut goes_on: impl FnMut(bool) -> bool,
    work: impl FnOnce() -> mdp::Result<T> + Send + 'static,
) -> Result<Option<T>> {
    let pool = pool.clone();
    let (working, finished) = channel::<()>();
    let worker = thread::spawn(move || {
        let _until_it_ends = working;
        pool.install(work)
    });
    while finished.recv_timeout(ROUND / 5) == Err(RecvTimeoutError::Timeout) {
        if !goes_on(false) {
            return Ok(None);
        }
    }
    let done = worker.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?;
    Ok(goes_on(true).then_some(done))
}

/// One process's turn at a run.
struct Session<'a> {
    experiment: &'a Experiment,
    options: &'a Options,
    pool: Arc<ThreadPool>,
    plan: Plan,
    outline: Outline,
    end: u64,
    output: Option<Output>,
    progress: Progress,
}

impl Session<'_> {
    /// Works in rounds while `goes_on`, which is told the updates made so far.
    fn work(&mut self, arrays: &[ArrayFile], mut goes_on: impl FnMut(f64) -> bool) -> Result<()> {
        let sink =
            |tap: usize, case, t, first, values: &[f64]| arrays[tap].write(case, t, first, values);
        let round = ROUND.min(self.options.checkpoint_every).as_secs_f64();
        let mut engine = Engine::new(&self.plan, self.end);
        let began = Instant::now();
        let mut last_saved = began;
        let mut reporting = Duration::ZERO;
        while goes_on(self.progress.state.steps(&self.plan))
            && !self.progress.state.is_finished(self.end)
        {
            if self.output.is_some() && last_saved.elapsed() >= self.options.checkpoint_every {
                self.save_progress()?;
                // A report along the way serves a run that is killed outright, but it is not worth much time.
                if reporting <= began.elapsed().mul_f64(REPORTING_SHARE) {
                    let clock = Instant::now();
                    self.save_report()?;
                    reporting += clock.elapsed();
                }
                last_saved = Instant::now();
            }
            let clock = Instant::now();
            let state = &mut self.progress.state;
            self.pool.install(|| engine.round(state, round, &sink)).map_err(Error::failure)?;
            self.progress.seconds += clock.elapsed().as_secs_f64();
        }
        Ok(())
    }

    fn save_progress(&self) -> Result<()> {
        self.output.iter().try_for_each(|output| output.save_progress(&self.progress))
    }

    fn save_report(&self) -> Result<Report> {
        let Self { options, progress, pool, .. } = self;
        let state = &self.progress.state;
        let complete = state.is_finished(self.end);
        let file = self.output.as_ref().map(Output::path);
        let timing = Timing {
            experiment_folder: self.experiment.folder_from(file),
            ..options.timing(pool, progress.seconds, state.steps(&self.plan))
        };
        let shard = options.shard.map(|shard| shard::packed(shard, complete.then_some(progress)));
        let report = Report {
            complete,
            timing,
            ..pool.install(|| judge(&self.outline, Some(state), shard))
        };
        self.output.iter().try_for_each(|output| output.save_report(&report)).map(|()| report)
    }
}

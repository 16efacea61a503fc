//! Running an experiment, or saying what a run would take.

use std::ops::{ControlFlow, Range};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};
use std::{panic, thread};

use mdp::require;
use montecarlo::{PILOT, Plan};
use parallel::{ThreadPool, on_pool};
use report::{Report, Timing};

use crate::error::Result;
use crate::estimator::advice_to_leap;
use crate::input::Experiment;
use crate::judge::judge;
use crate::options::{Event, Options};
use crate::outline::Outline;
use crate::session::Session;
use crate::shard;
use crate::store::{ArrayFile, ArrayShape, Output, Progress, SetUp};
use crate::study::Study;

/// Set-up may take this long whatever the time limit, so that a short one still gives the bounds.
const SET_UP: Duration = Duration::from_secs(2);
/// How often the caller hears from a run while it is set up.
const PAUSE: Duration = Duration::from_millis(50);
/// The most updates that `inspect` makes to learn whether a leap would be refused.
const INSPECTED_PILOT: f64 = 1e9;

/// Exact means that take at most so many operations are not worth stopping.
const QUICK: f64 = 3e9;

/// A run that is set up, and has taken no step yet.
struct Ready {
    study: Study,
    outline: Outline,
    plan: Plan,
    /// The progress that it goes on from, if any.
    saved: Option<Progress>,
    /// The indices of its trajectories, which are only some of the experiment's if it is a shard.
    trajectories: Range<u64>,
}

impl Experiment {
    /// The report with nothing measured, and an estimate of what measuring would take.
    pub fn inspect(&self, options: &Options) -> Result<Report> {
        let pool = options.pool()?;
        let machine = options.machine()?;
        on_pool(&pool, || {
            let study = Study::new(self, machine)?;
            let mut outline = study.outline(true)?;
            study.exact_work().stabilities().add_to(&mut outline);
            let mut plan = study.plan(&outline, None, options)?;
            if plan.steps_each() * PILOT as f64 <= INSPECTED_PILOT {
                study.prepare(&mut plan)?;
            }
            let count = study.run.trajectories;
            let seconds = plan.estimate_seconds(count);
            let mut report = judge(&outline, None, None);
            report.warnings.extend(advice_to_leap(&study.cases, &study.run, seconds));
            report.timing = Timing {
                memory_bytes: Some(plan.estimate_bytes(count)),
                experiment_folder: self.folder_from(None),
                ..options.timing(&pool, seconds, plan.steps_each() * count as f64)
            };
            Ok(report)
        })
    }

    /// Runs until the report is complete, the time is up, or `watch` breaks.
    pub fn run(
        &self,
        options: &Options,
        mut watch: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Report> {
        self.run_watched(options, &mut watch)
    }

    /// The same with no type parameter, so that no caller compiles it again.
    fn run_watched(&self, options: &Options, watch: Watch) -> Result<Report> {
        let mut caller = Caller { watch, began: Instant::now(), time_limit: options.time_limit };
        let pool = Arc::new(options.pool()?);
        let mut output = self.claim_output(options)?;
        let Some(ready) = self.set_up(options, output.as_mut(), &pool, &mut caller)? else {
            return Ok(Report::empty(self.base.clone().into()));
        };
        let mut inputs = self.inputs();
        inputs.extend(output.iter().flat_map(Output::paths));
        let arrays = arrays(&ready.study, options, &inputs)?;

        let Ready { study, outline, plan, saved, trajectories: Range { start, end } } = ready;
        let total = plan.steps_each() * (end - start) as f64;
        let warnings = outline.warnings.iter().map(|warning| Event::Warning(warning));
        let resumed = saved
            .as_ref()
            .map(|saved| Event::Resumed(plan.steps_done(&saved.state) / total.max(1.0)));
        let is_wanted = warnings.chain(resumed).all(|event| caller.tell(event));
        let origin = outline.origin.clone();
        let progress = match saved {
            Some(saved) => Progress { origin, ..saved },
            None => Progress { origin, seconds: 0.0, state: plan.start(start) },
        };
        let mut session =
            Session { experiment: self, options, pool, plan, outline, end, output, progress };
        if is_wanted {
            session.work(&arrays, |done| {
                caller.tell(Event::Progress { done, total }) && caller.has_time(Duration::ZERO)
            })?;
        }
        session.save_progress()?;
        let has_exact_means = add_exact_means(&study, &mut session, &mut caller)?;
        let report = session.save_report(has_exact_means)?;
        if report.complete {
            arrays.into_iter().try_for_each(ArrayFile::finish)?;
        }
        if session.output.is_some_and(|output| output.holds_more_than(&report)) {
            caller.tell(Event::Warning("the report at the output holds more, so it was kept"));
        }
        Ok(report)
    }

    fn claim_output(&self, options: &Options) -> Result<Option<Output>> {
        let mut inputs = self.inputs();
        // A report may be taken further in place, since the new one holds all of it.
        if self.is_report && !options.force {
            inputs.retain(|input| Some(input) != self.file.as_ref());
        }
        options.output.as_deref().map(|path| Output::claim(path, &inputs)).transpose()
    }

    /// Solves the models, finds any saved progress and lays out the work, unless the caller stops it.
    fn set_up(
        &self,
        options: &Options,
        mut output: Option<&mut Output>,
        pool: &Arc<ThreadPool>,
        caller: &mut Caller,
    ) -> Result<Option<Ready>> {
        let mut experiment = self.clone();
        if let (Some(_), Some(path)) = (options.shard, &options.output) {
            experiment.cache = SetUp::beside(path).if_there();
        }
        let machine = options.machine()?;
        let solve = move || {
            let study = Study::new(&experiment, machine)?;
            Ok((study.outline(false)?, study))
        };
        let Some((mut outline, study)) = caller.wait_for(pool, solve)? else { return Ok(None) };

        let part = shard::part(&outline, options.shard)?;
        let found = match output.as_deref_mut().filter(|_| !options.force) {
            Some(output) => output.progress_towards(&outline, &part, &|saved| study.is_of(saved)),
            None => Ok(None),
        };
        let mut saved = match found {
            // What is at the output may be of this very experiment, from when π was always found densely.
            Err(refusal) if study.may_have_been_dense() => {
                return self
                    .with_dense_models()?
                    .set_up(options, output, pool, caller)
                    .or(Err(refusal));
            }
            found => found?,
        };
        require!(
            !options.writes_arrays() || options.shard.is_none() && saved.is_none(),
            "the gaps and the iterates come from a whole run in one go: not from a shard, and not from saved progress, which --force discards"
        );
        if let Some(saved) = &saved {
            outline.keep_to(&saved.state)?;
        }

        let options = options.clone();
        caller.wait_for(pool, move || {
            let state = saved.as_ref().map(|saved| &saved.state);
            let mut plan = study.plan(&outline, state, &options)?;
            if !state.is_some_and(|state| state.is_finished(part.trajectories.end)) {
                study.prepare(&mut plan)?;
            }
            if let Some(saved) = &mut saved {
                study.migrate_traces(&mut saved.state, &plan);
            }
            Ok(Ready { study, outline, plan, saved, trajectories: part.trajectories })
        })
    }
}

/// Gives a session's outline the exact means, and says whether it has them all. They cannot be saved half
/// done, so costly ones wait until the simulation has ended, and a time limit stops them only if they were
/// asked for.
fn add_exact_means(study: &Study, session: &mut Session, caller: &mut Caller) -> Result<bool> {
    // A merge takes its outline from the first shard.
    if session.options.shard.is_some_and(|(index, _)| index > 0) {
        return Ok(true);
    }
    let isa = session.options.machine()?.isa;
    let work = on_pool(&session.pool, || study.exact_work());
    let results = if work.operations() <= QUICK {
        on_pool(&session.pool, || work.results(isa))
    } else if session.progress.state.is_finished(session.end) {
        caller.time_limit = caller.time_limit.filter(|_| study.run.insists_on_exact());
        let results = caller.wait_for(&session.pool, move || Ok(work.results(isa)))?;
        let Some(results) = results else { return Ok(false) };
        results
    } else {
        return Ok(false);
    };
    results.add_to(&mut session.outline);
    Ok(true)
}

/// The files for the gaps and then for the iterates, as far as they are asked for.
fn arrays(study: &Study, options: &Options, inputs: &[PathBuf]) -> Result<Vec<ArrayFile>> {
    let shape = |inner: Vec<u64>| ArrayShape {
        cases: study.cases.len(),
        horizons: study.run.horizons.clone(),
        trajectories: study.run.trajectories,
        inner,
    };
    let gaps = options.gaps.iter().map(|path| (path, shape(Vec::new())));
    let iterates =
        options.iterates.iter().map(|path| (path, shape(vec![2, study.entries() as u64])));
    gaps.chain(iterates).map(|(path, shape)| ArrayFile::create(path, shape, inputs)).collect()
}

/// Hears of each event, and may stop the work.
pub(crate) type Watch<'a> = &'a mut dyn FnMut(Event) -> ControlFlow<()>;

/// Whoever started a run. They hear how it goes, and can stop it.
struct Caller<'a> {
    watch: Watch<'a>,
    began: Instant,
    time_limit: Option<Duration>,
}

impl Caller<'_> {
    /// Passes an event on, and gives whether the run is still wanted.
    fn tell(&mut self, event: Event) -> bool {
        (self.watch)(event).is_continue()
    }

    /// Whether the time limit is still ahead, if the limit is taken to be at least `least`.
    fn has_time(&self, least: Duration) -> bool {
        self.time_limit.is_none_or(|limit| self.began.elapsed() < limit.max(least))
    }

    /// Does a part of the set-up on a thread of its own. If the caller stops waiting, there is no result,
    /// and that thread is left to end by itself.
    fn wait_for<T: Send + 'static>(
        &mut self,
        pool: &Arc<ThreadPool>,
        work: impl FnOnce() -> mdp::Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let pool = pool.clone();
        let (working, finished) = channel::<()>();
        let worker = thread::spawn(move || {
            let _until_it_ends = working;
            on_pool(&pool, work)
        });
        while finished.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
            if !self.tell(Event::Preparing) || !self.has_time(SET_UP) {
                return Ok(None);
            }
        }
        let done = worker.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?;
        Ok(self.tell(Event::Preparing).then_some(done))
    }
}

//! Running an experiment, or saying what a run would take.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};
use std::{panic, thread};

use lanes::Isa;
use mdp::{require, unknown};
use montecarlo::{Engine, GapSink, Plan, State};
use rayon::{ThreadPool, ThreadPoolBuilder};
use report::{Real, Report, Timing};

use crate::case::Kernel;
use crate::store::{GapFile, Output, Progress};
use crate::study::Study;
use crate::{Error, Experiment, Result, results, shard};

/// The length of a round, and so about the longest wait for a run to stop.
const ROUND: Duration = Duration::from_millis(250);
/// Reports written along the way take at most about this share of a run.
const REPORTING_SHARE: f64 = 0.003;
/// Set-up may take this long whatever the time limit, so that a short one still gives the bounds.
const SET_UP: Duration = Duration::from_secs(2);
const THREADS: usize = 4096;

/// How to run an experiment. Nothing here changes its results, beyond a kernel's rounding.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The number of threads. The default is one for each core.
    pub threads: Option<usize>,
    /// `avx512`, `avx2`, `portable` or `scalar`. The default is the fastest that the CPU has.
    pub kernel: Option<String>,
    /// Where to write the report. Progress is saved beside it, and taken up from there.
    pub output: Option<PathBuf>,
    /// Whether to discard what is at `output`, and start from nothing.
    pub force: bool,
    /// How often to save progress. The default is 30 seconds.
    pub checkpoint_every: Duration,
    /// How long to run before stopping with an incomplete report.
    pub time_limit: Option<Duration>,
    /// (I, N), to run only part I of N, counted from 0.
    pub shard: Option<(u64, u64)>,
    /// Where to write every gap, as a `.npy` array of shape (cases, horizons, trajectories).
    pub gaps: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            threads: None,
            kernel: None,
            output: None,
            force: false,
            checkpoint_every: Duration::from_secs(30),
            time_limit: None,
            shard: None,
            gaps: None,
        }
    }
}

/// What a run tells its caller as it goes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Something is odd about the experiment, though it runs.
    Warning(&'a str),
    /// Sent many times a second while the model is being solved, and once when it is.
    Preparing,
    /// Saved progress was found, with this share of the work done.
    Resumed(f64),
    /// Sent before the work, and then a few times a second.
    #[non_exhaustive]
    Progress {
        /// The updates made.
        done: f64,
        /// The updates in the whole run.
        total: f64,
    },
}

/// The kernels that this CPU can run, the fastest first.
fn kernels() -> Vec<&'static str> {
    Isa::available().into_iter().map(Isa::name).chain(["scalar"]).collect()
}

impl Options {
    pub(crate) fn pool(&self) -> Result<ThreadPool> {
        let threads = self.threads.unwrap_or(0);
        require!(
            self.threads != Some(0) && threads <= THREADS,
            "threads is {threads}; it must be from 1 to {THREADS}"
        );
        ThreadPoolBuilder::new().num_threads(threads).build().map_err(Error::failure)
    }

    pub(crate) fn kernel(&self) -> Result<Kernel> {
        let name = self.kernel.as_deref().unwrap_or(Isa::best().name());
        let isa = Isa::available()
            .into_iter()
            .find(|isa| isa.name() == name)
            .or((name == "scalar").then(Isa::best));
        let isa = isa.ok_or_else(|| unknown("kernel for this CPU", name, &kernels()))?;
        Ok(Kernel { isa, scalar: name == "scalar" })
    }

    fn timing(&self, pool: &ThreadPool, seconds: f64, steps: f64) -> Timing {
        let kernel = self.kernel.clone().unwrap_or(Isa::best().name().into());
        Timing {
            seconds: Real(seconds),
            steps: Real(steps),
            threads: pool.current_num_threads(),
            kernel,
            ..Timing::default()
        }
    }
}

impl Experiment {
    /// The report with nothing measured, and an estimate of what measuring would take.
    pub fn inspect(&self, options: &Options) -> Result<Report> {
        let (pool, kernel) = (options.pool()?, options.kernel()?);
        pool.install(|| {
            let study = Study::new(self, kernel)?;
            let (mut report, count) = (study.outline(true), study.run.trajectories);
            results::judge(&mut report);
            let plan = study.plan(&report);
            report.timing = options.timing(
                &pool,
                plan.estimate_seconds(count),
                plan.steps_each() * count as f64,
            );
            report.timing.memory_bytes = Some(plan.estimate_bytes(count));
            report.timing.experiment_folder = self.folder_from(None);
            Ok(report)
        })
    }

    /// Runs until the report is complete, the time is up, or `watch` breaks.
    pub fn run(
        &self,
        options: &Options,
        mut watch: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Report> {
        let (began, pool) = (Instant::now(), Arc::new(options.pool()?));
        let mut inputs = self.inputs();
        // A report may be taken further in place, since the new one holds all of it.
        let own =
            inputs.len() - usize::from(self.is_report && self.file.is_some() && !options.force);
        let claim = |path| Output::claim(path, &inputs[..own]);
        let mut output = options.output.as_deref().map(claim).transpose()?;
        inputs.extend(output.iter().flat_map(Output::paths));
        let is_late =
            || options.time_limit.is_some_and(|limit| began.elapsed() > limit.max(SET_UP));
        let Some((study, mut report)) = self.set_up(&pool, options.kernel()?, |is_done| {
            watch(Event::Preparing).is_continue() && (is_done || !is_late())
        })?
        else {
            return Ok(Report::empty(self.base.clone().into()));
        };
        let fingerprints = study.fingerprints();
        let (plan, trajectories) = (study.plan(&report), shard::mark(&mut report, options.shard)?);
        let saved = match &mut output {
            Some(output) if !options.force => {
                output.progress_towards((&report, &fingerprints), &trajectories)?
            }
            _ => None,
        };
        require!(
            options.gaps.is_none() || options.shard.is_none() && saved.is_none(),
            "the gaps come from a whole run in one go: not from a shard, and not from saved progress, which --force discards"
        );
        let gaps = options.gaps.as_deref().map(|path| GapFile::create(path, &study, &inputs));
        let (gaps, file) = (gaps.transpose()?, output.as_ref().map(Output::paths));
        report.timing.experiment_folder = self.folder_from(file.as_ref().map(|paths| &*paths[0]));

        let total = plan.steps_each() * (trajectories.end - trajectories.start) as f64;
        let resumed =
            saved.as_ref().map(|saved| Event::Resumed(saved.state.steps(&plan) / total.max(1.0)));
        let mut events =
            report.warnings.iter().map(|warning| Event::Warning(warning)).chain(resumed);
        let is_wanted = events.try_for_each(&mut watch).is_continue();
        let (seconds, state) = saved.map_or_else(
            || (0.0, State::new(&plan, trajectories.start)),
            |saved| (saved.seconds, saved.state),
        );
        let progress = Progress { fingerprint: report.fingerprint.clone(), seconds, state };
        let mut session =
            Session { options, pool, plan: &plan, end: trajectories.end, output, report, progress };
        if is_wanted {
            let is_in_time = || options.time_limit.is_none_or(|limit| began.elapsed() < limit);
            session.work(gaps.as_ref(), |done| {
                watch(Event::Progress { done, total }).is_continue() && is_in_time()
            })?;
        }
        session.save_progress()?;
        session.write_report()?;
        gaps.filter(|_| session.report.complete).map(GapFile::finish).transpose()?;
        if session.output.is_some_and(|output| output.holds_more_than(&session.report)) {
            let _ = watch(Event::Warning("the report at the output holds more, so it was kept"));
        }
        Ok(session.report)
    }

    /// Solves the cases on a thread of their own, which is left to end by itself unless the caller
    /// `goes_on`. That is told whether they are done.
    fn set_up(
        &self,
        pool: &Arc<ThreadPool>,
        kernel: Kernel,
        mut goes_on: impl FnMut(bool) -> bool,
    ) -> Result<Option<(Study, Report)>> {
        let (experiment, pool, (working, finished)) = (self.clone(), pool.clone(), channel::<()>());
        let worker = thread::spawn(move || {
            let _until_it_ends = working;
            pool.install(|| {
                let study = Study::new(&experiment, kernel)?;
                let outline = study.outline(false);
                mdp::Result::Ok((study, outline))
            })
        });
        while finished.recv_timeout(ROUND / 5) == Err(RecvTimeoutError::Timeout) {
            if !goes_on(false) {
                return Ok(None);
            }
        }
        let solved = worker.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?;
        Ok(goes_on(true).then_some(solved))
    }
}

/// One process's turn at a run.
struct Session<'a> {
    options: &'a Options,
    pool: Arc<ThreadPool>,
    plan: &'a Plan,
    end: u64,
    output: Option<Output>,
    report: Report,
    progress: Progress,
}

impl Session<'_> {
    /// Works in rounds while `goes_on`, which is told the updates made so far.
    fn work(&mut self, gaps: Option<&GapFile>, mut goes_on: impl FnMut(f64) -> bool) -> Result<()> {
        let sink =
            gaps.map(|file| move |case, t, first, gaps: &[f64]| file.write(case, t, first, gaps));
        let (mut engine, sink) =
            (Engine::new(self.plan, self.end), sink.as_ref().map(|sink| sink as &GapSink));
        let round = ROUND.min(self.options.checkpoint_every).as_secs_f64();
        let (began, mut last_saved, mut reporting) =
            (Instant::now(), Instant::now(), Duration::ZERO);
        while goes_on(self.progress.state.steps(self.plan))
            && !self.progress.state.is_finished(self.end)
        {
            if self.output.is_some() && last_saved.elapsed() >= self.options.checkpoint_every {
                self.save_progress()?;
                // A report along the way serves a run that is killed outright, but it is not worth much time.
                if reporting <= began.elapsed().mul_f64(REPORTING_SHARE) {
                    let clock = Instant::now();
                    self.write_report()?;
                    reporting += clock.elapsed();
                }
                last_saved = Instant::now();
            }
            let clock = Instant::now();
            self.pool
                .install(|| engine.round(&mut self.progress.state, round, sink))
                .map_err(Error::failure)?;
            self.progress.seconds += clock.elapsed().as_secs_f64();
        }
        Ok(())
    }

    fn save_progress(&self) -> Result<()> {
        self.output.iter().try_for_each(|output| output.save_progress(&self.progress))
    }

    fn write_report(&mut self) -> Result<()> {
        let (report, progress) = (&mut self.report, &self.progress);
        report.complete = progress.state.is_finished(self.end);
        report.timing = Timing {
            experiment_folder: report.timing.experiment_folder.take(),
            ..self.options.timing(&self.pool, progress.seconds, progress.state.steps(self.plan))
        };
        self.pool.install(|| results::record(report, &progress.state));
        shard::pack(report, progress);
        self.output.iter().try_for_each(|output| output.save_report(report))
    }
}

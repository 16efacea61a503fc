//! How to run an experiment, and what a run says as it goes.

use std::path::PathBuf;
use std::time::Duration;

use lanes::Isa;
use mdp::{require, unknown};
use parallel::{ThreadPool, ThreadPoolBuilder};
use report::{Real, Series, Timing};

use crate::error::{Error, Result};

const THREADS: usize = 4096;

/// The instructions to use, and whether to use the scalar reference in place of the kernels.
#[derive(Clone, Copy)]
pub(crate) struct Machine {
    pub isa: Isa,
    pub scalar: bool,
}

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
    /// Where to write every iterate, as a `.npy` array of shape (cases, horizons, trajectories, 2,
    /// entries): the average and then the last, each with x and then y.
    pub iterates: Option<PathBuf>,
    /// A series whose value in every trajectory is handed on.
    pub(crate) values: Option<Series>,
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
            iterates: None,
            values: None,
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
        /// The updates that have been made so far.
        done: f64,
        /// The updates in the whole run.
        total: f64,
    },
    /// Sent many times a second while a search tries its candidates.
    #[non_exhaustive]
    Searching {
        /// The candidates that have been tried so far.
        done: u64,
        /// The candidates of the whole search.
        total: u64,
        /// The largest quotient of measured over claimed so far, on a few trajectories.
        worst: f64,
    },
    /// Sent many times a second while a search simplifies the worst problem.
    #[non_exhaustive]
    Shrinking {
        /// The largest quotient of the search.
        worst: f64,
    },
    /// The same during the run that gives its verdict, which goes on to its end.
    Confirming,
}

/// The kernels that this CPU can run, the fastest first.
fn kernels() -> Vec<&'static str> {
    Isa::available().into_iter().map(Isa::name).chain(["scalar"]).collect()
}

impl Options {
    /// Whether it asks for an array of every trajectory's gaps, iterates or values.
    pub(crate) fn writes_arrays(&self) -> bool {
        self.gaps.is_some() || self.iterates.is_some() || self.values.is_some()
    }

    pub(crate) fn pool(&self) -> Result<ThreadPool> {
        let threads = self.threads.unwrap_or(0);
        require!(
            self.threads != Some(0) && threads <= THREADS,
            "threads is {threads}; it must be from 1 to {THREADS}"
        );
        ThreadPoolBuilder::new().num_threads(threads).build().map_err(Error::failure)
    }

    pub(crate) fn machine(&self) -> Result<Machine> {
        let name = self.kernel.as_deref().unwrap_or(Isa::best().name());
        let isa = Isa::available()
            .into_iter()
            .find(|isa| isa.name() == name)
            .or((name == "scalar").then(Isa::best));
        let isa = isa.ok_or_else(|| unknown("kernel for this CPU", name, &kernels()))?;
        Ok(Machine { isa, scalar: name == "scalar" })
    }

    pub(crate) fn timing(&self, pool: &ThreadPool, seconds: f64, steps: f64) -> Timing {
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

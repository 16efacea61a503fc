//! The native half of the Python package. Reports cross as JSON, and arrays as `.npy` bytes.

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use gtdmc::{Event, Experiment, Options, Report};
use pyo3::create_exception;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

create_exception!(gtdmc, InputError, PyValueError, "An input was refused before any work began.");
create_exception!(gtdmc, RunError, PyRuntimeError, "A run failed, as when a disk fills.");

fn exception(error: gtdmc::Error) -> PyErr {
    match error.is_bad_input() {
        true => InputError::new_err(error.to_string()),
        false => RunError::new_err(error.to_string()),
    }
}

/// Does some work without the GIL.
fn detached<T: Send>(py: Python, work: impl FnOnce() -> gtdmc::Result<T> + Send) -> PyResult<T> {
    py.detach(work).map_err(exception)
}

#[derive(FromPyObject)]
enum Source {
    File(PathBuf),
    /// JSON, and the arrays that it refers to.
    Memory(String, Vec<PyBackedBytes>),
}

impl Source {
    fn read(&self) -> gtdmc::Result<Experiment> {
        match self {
            Self::File(path) => Experiment::from_file(path),
            Self::Memory(json, arrays) => {
                let mut experiment = Experiment::from_json(json)?;
                arrays.iter().try_for_each(|npy| experiment.attach(npy))?;
                Ok(experiment)
            }
        }
    }
}

#[derive(FromPyObject)]
struct Settings {
    threads: Option<usize>,
    output: Option<PathBuf>,
    force: bool,
    time_limit: Option<Duration>,
    shard: Option<(u64, u64)>,
}

/// Runs until the end, or until Ctrl-C or `progress` raises. Progress is saved either way.
#[pyfunction]
fn run(py: Python, source: Source, settings: Settings, progress: Py<PyAny>) -> PyResult<String> {
    let (mut options, mut raised) = (Options::default(), Ok(()));
    Settings {
        threads: options.threads,
        output: options.output,
        force: options.force,
        time_limit: options.time_limit,
        shard: options.shard,
    } = settings;
    let watch = |event: Event| {
        if raised.is_ok() {
            raised = Python::attach(|py| {
                py.check_signals()?;
                let Event::Progress { done, total, .. } = event else { return Ok(()) };
                progress.call1(py, (done, total)).map(drop)
            });
        }
        if raised.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let report = detached(py, || Ok(source.read()?.run_with(&options, watch)?.to_json()))?;
    raised.map(|()| report)
}

#[pyfunction]
fn inspect(py: Python, source: Source) -> PyResult<String> {
    detached(py, || Ok(source.read()?.inspect()?.to_json()))
}

#[pyfunction]
fn load(py: Python, path: PathBuf) -> PyResult<String> {
    detached(py, || Ok(Report::from_file(path)?.to_json()))
}

#[pyfunction]
fn merge(py: Python, shards: Vec<String>) -> PyResult<String> {
    let shards = shards.iter().map(|shard| Report::from_json(shard));
    detached(py, || Ok(Report::merge(shards.collect::<gtdmc::Result<Vec<_>>>()?)?.to_json()))
}

#[pyfunction]
fn summary(py: Python, report: &str) -> PyResult<String> {
    detached(py, || Ok(Report::from_json(report)?.to_string()))
}

#[pyfunction]
fn html(py: Python, report: &str) -> PyResult<String> {
    detached(py, || Ok(Report::from_json(report)?.to_html()))
}

#[pyfunction]
fn csv(py: Python, report: &str) -> PyResult<String> {
    detached(py, || Ok(Report::from_json(report)?.to_csv()))
}

#[pyfunction]
fn command(py: Python, program: PathBuf, arguments: Vec<OsString>) -> u8 {
    py.detach(|| gtdmc::command(&program, arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{InputError, RunError, command, csv, html, inspect, load, merge, run, summary};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

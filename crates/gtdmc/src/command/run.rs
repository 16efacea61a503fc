//! `gtdmc run`.

use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::arguments::Run;
use super::progress::Progress;
use super::{DONE, OUT_OF_TIME, VIOLATED, file, show_report, tell, warn};
use crate::{Error, Event, Result};

pub(super) fn run(arguments: &Run) -> Result<u8> {
    let signal = listen().map_err(Error::failure)?;
    let mut options = arguments.machine.options();
    options.output = file(&arguments.output).map(Into::into);
    (options.force, options.gaps) = (arguments.force, arguments.gaps.clone());
    (options.shard, options.time_limit) = (arguments.shard, arguments.time_limit);
    options.checkpoint_every = arguments.checkpoint_every;

    let mut progress = None;
    let report = arguments.experiment.read()?.run(&options, |event| {
        match event {
            Event::Warning(warning) => warn(&[warning]),
            Event::Resumed(share) => {
                tell(&format!("resuming from saved progress, with {:.1}% done", 100.0 * share))
            }
            Event::Progress { done, total, .. } if !arguments.quiet => {
                progress.get_or_insert_with(|| Progress::new(done)).show(done, total);
            }
            _ => {}
        }
        if signal.load(Ordering::Relaxed) == 0 {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
    drop(progress);
    let report = report?;
    show_report(&report, &arguments.output)?;
    if report.complete {
        return Ok(if report.is_violated() { VIOLATED } else { DONE });
    }
    tell(match (&options.output, &options.gaps) {
        (_, Some(_)) => "stopped; no gaps were written, since they come from a whole run in one go",
        (Some(_), None) => "stopped; progress is saved, and the same command resumes it",
        (None, None) => "stopped; with -o REPORT.json, a run saves its progress and can resume",
    });
    Ok(match signal.load(Ordering::Relaxed) {
        0 => OUT_OF_TIME,
        number => 128 + number as u8,
    })
}

/// Holds the number of a signal to stop, once one has come. A second Ctrl-C ends the process at once.
fn listen() -> io::Result<Arc<AtomicUsize>> {
    let (signal, interrupted) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicBool::new(false)));
    flag::register_conditional_shutdown(SIGINT, 128 + SIGINT, interrupted.clone())?;
    flag::register(SIGINT, interrupted)?;
    for number in [SIGINT, SIGTERM] {
        flag::register_usize(number, signal.clone(), number as usize)?;
    }
    // A limit on file size then fails the write, with its cause, and does not kill the process.
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
    Ok(signal)
}

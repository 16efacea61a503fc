//! The signals that ask a run to save its progress and stop.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use signal_hook::{consts, flag};

/// Holds the number of a signal to stop, once one has come. A second Ctrl-C ends the process at once.
pub(super) fn listen() -> io::Result<Arc<AtomicUsize>> {
    let signal = Arc::new(AtomicUsize::new(0));
    let interrupted = Arc::new(AtomicBool::new(false));
    flag::register_conditional_shutdown(consts::SIGINT, 128 + consts::SIGINT, interrupted.clone())?;
    flag::register(consts::SIGINT, interrupted)?;
    let numbers = [consts::SIGINT, consts::SIGTERM].into_iter();
    #[cfg(unix)]
    let numbers = numbers.chain(others());
    for number in numbers {
        flag::register_usize(number, signal.clone(), number as usize)?;
    }
    Ok(signal)
}

/// Those that a closed terminal or a scheduler sends, unless they are ignored, as under `nohup`.
/// Where the system does not list what is ignored, SIGHUP is left as it is.
#[cfg(unix)]
fn others() -> impl Iterator<Item = i32> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok());
    let ignored = ignored.unwrap_or(1 << (consts::SIGHUP - 1));
    let numbers = [consts::SIGHUP, consts::SIGUSR1, consts::SIGUSR2, consts::SIGXCPU].into_iter();
    numbers.filter(move |number| ignored >> (number - 1) & 1 == 0)
}

//! The line between a search and its caller, who is never kept waiting for a candidate.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;
use std::{panic, thread};

use crate::options::Event;

/// The longest that the caller goes without an event.
const PAUSE: Duration = Duration::from_millis(50);

/// The search's end of the line.
pub(super) struct Watcher<'a> {
    events: Sender<Event<'static>>,
    stopped: &'a AtomicBool,
}

impl Watcher<'_> {
    pub fn tell(&self, event: Event<'static>) {
        let _ = self.events.send(event);
    }

    pub fn has_stopped(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }
}

/// Does some work on another thread. `watch` gets each event, and the latest again after a pause.
pub(super) fn watched<T: Send>(
    mut watch: impl FnMut(Event) -> ControlFlow<()>,
    work: impl FnOnce(&Watcher) -> T + Send,
) -> T {
    let stopped = &AtomicBool::new(false);
    let (events, heard) = channel();
    thread::scope(|scope| {
        let worker = scope.spawn(move || work(&Watcher { events, stopped }));
        let mut latest = Event::Preparing;
        loop {
            match heard.recv_timeout(PAUSE) {
                Ok(event) => latest = event,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            stopped.fetch_or(watch(latest).is_break(), Ordering::Relaxed);
        }
        worker.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
    })
}

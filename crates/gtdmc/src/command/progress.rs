//! Progress on standard error: a bar on a terminal, and a line now and then in a log.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

const TICKS: f64 = 1e6;
/// The time between two lines in a log.
const LOG_EVERY: Duration = Duration::from_secs(60);

pub(super) struct Meter {
    bar: ProgressBar,
    began: Instant,
    logged: Instant,
    /// The updates made before this process began, which say nothing of its rate.
    before: f64,
}

impl Meter {
    pub fn new(before: f64) -> Self {
        let style =
            ProgressStyle::with_template("{wide_bar} {msg}").expect("the template is valid");
        Self {
            bar: ProgressBar::new(TICKS as u64).with_style(style),
            began: Instant::now(),
            logged: Instant::now(),
            before,
        }
    }

    pub fn show(&mut self, done: f64, total: f64) {
        let rate = (done - self.before) / self.began.elapsed().as_secs_f64();
        let Ok(left) = Duration::try_from_secs_f64((total - done) / rate) else { return };
        let line = format!(
            "{:5.1}%, {:.0} million steps a second, {} left",
            100.0 * done / total,
            rate / 1e6,
            HumanDuration(left)
        );
        self.say(done / total, line);
    }

    /// Shows a share of the work as done, with a line about it.
    pub fn say(&mut self, share: f64, line: String) {
        if !self.bar.is_hidden() {
            self.bar.set_position((TICKS * share) as u64);
            self.bar.set_message(line);
        } else if self.logged.elapsed() >= LOG_EVERY {
            super::terminal::tell(&line);
            self.logged = Instant::now();
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

//! The library's result of a search.

use std::fmt::{self, Display};

use crate::Report;

/// The worst problem that a search found for a claim, and the run that judged it. It displays as the
/// command's summary.
#[derive(Clone, Debug)]
pub struct Finding(pub(crate) report::Finding);

impl Finding {
    /// Whether that run violates the claim. If not, nothing is proved.
    pub fn is_refuted(&self) -> bool {
        self.0.report.is_violated()
    }

    /// Measured over claimed in that run, where it is worst. For a claim up to a constant, it is the
    /// constant that the problem needs.
    pub fn quotient(&self) -> f64 {
        self.0.report.worst(&self.0.name).map_or(f64::NAN, |worst| worst.quotient())
    }

    /// Whether the search was left to finish.
    pub fn is_complete(&self) -> bool {
        self.0.search.complete
    }

    /// The problem as a whole experiment, which repeats that run.
    pub fn to_toml(&self) -> String {
        self.0.experiment.clone()
    }

    /// The report of that run.
    pub fn report(&self) -> Report {
        Report(self.0.report.clone())
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&figures::finding(&self.0).write(figures::Format::Text))
    }
}

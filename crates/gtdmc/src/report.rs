//! The library's report.

use std::fmt::{self, Display};
use std::path::Path;

use crate::{Error, Result};

/// What a run found. Its JSON has every number, and it displays as the command's summary.
#[derive(Clone, Debug)]
pub struct Report(pub(crate) report::Report);

impl Report {
    /// Reads a report that this or any earlier version wrote.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        experiment::read_report(path.as_ref()).map(Self)
    }

    /// The same from its text.
    pub fn from_json(json: &str) -> Result<Self> {
        report::Report::from_json(json).map(Self).map_err(Error::input)
    }

    /// The report of a whole run, from those of its shards in any order.
    pub fn merge(shards: impl IntoIterator<Item = Self>) -> Result<Self> {
        experiment::merge(&Vec::from_iter(shards.into_iter().map(|shard| shard.0))).map(Self)
    }

    /// The JSON report.
    pub fn to_json(&self) -> String {
        self.0.to_json()
    }

    /// One self-contained page: the verdict, the figures, the tables, the assumptions and the
    /// experiment. It has no script, and its style stays inside it, so a notebook can show it as it is.
    pub fn to_html(&self) -> String {
        figures::page(&self.0)
    }

    /// Tidy CSV, with a row for each estimate and each bound on it.
    pub fn to_csv(&self) -> String {
        figures::tables::csv(&figures::Selection::whole(&self.0))
    }

    /// Whether every trajectory reached every horizon.
    pub fn is_complete(&self) -> bool {
        self.0.complete
    }

    /// Whether any bound was violated.
    pub fn is_violated(&self) -> bool {
        self.0.is_violated()
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&if self.0.was_run() || self.0.cases.is_empty() {
            figures::text::summary(&self.0)
        } else {
            figures::text::inspection(&self.0)
        })
    }
}

//! A table for people, in no format yet.

use report::{Case, Horizon, Method};

use crate::number::{MISSING, size, whole};
use crate::words::{doubts, setup};
use crate::{Selection, names};

pub(crate) struct Table {
    pub caption: String,
    /// The steps and the claims in it: the words before each formula, the formula, and its LaTeX.
    pub formulas: Vec<[String; 3]>,
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

pub(crate) enum Cell {
    /// Words, perhaps a user's.
    Text(String),
    /// One of our numbers.
    Number(String),
    /// Two of them.
    Interval([String; 2]),
}

impl Cell {
    pub fn interval(ends: [f64; 2]) -> Self {
        Self::Interval(ends.map(size))
    }

    pub fn text(&self) -> String {
        match self {
            Self::Text(text) | Self::Number(text) => text.clone(),
            Self::Interval([lower, upper]) => format!("[{lower}, {upper}]"),
        }
    }
}

impl Table {
    /// Whether a column is aligned right.
    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().all(|row| !matches!(row[column], Cell::Text(_)))
    }

    /// A table whose rows begin with a case's swept values. Its caption states the experiment.
    pub(super) fn by_case<'a>(
        selection: &Selection<'a>,
        about: &str,
        header: impl IntoIterator<Item = String>,
        rows: impl Fn(&'a Case) -> Vec<Vec<Cell>>,
    ) -> Self {
        let keys = selection.varied_keys();
        let mut all = Vec::new();
        for &case in &selection.cases {
            let value = |key: &&str| match selection.setting(case, key) {
                None => Cell::Number(MISSING.into()),
                Some(value) if value.is_number() => Cell::Number(value.to_string()),
                Some(value) => Cell::Text(names::value(key, value)),
            };
            all.extend(
                rows(case).into_iter().map(|row| keys.iter().map(value).chain(row).collect()),
            );
        }
        Self {
            caption: caption(selection, about),
            formulas: setup::steps(selection.report, &selection.cases),
            header: keys.iter().copied().map(names::key).chain(header).collect(),
            rows: all,
        }
    }

    /// One whose rows go on with a T. None if it has no rows.
    pub(super) fn by_horizon(
        selection: &Selection,
        about: &str,
        header: impl IntoIterator<Item = String>,
        rows: impl Fn(&Horizon) -> Vec<Vec<Cell>>,
    ) -> Option<Self> {
        let is_partial = !selection.report.complete || selection.report.shard.is_some();
        let has_leaps = selection.report.has(Method::Leapt);
        let lead = ["T"].into_iter().chain(is_partial.then_some("trajectories"));
        let lead = lead.chain(has_leaps.then_some("method")).map(String::from);
        let table = Self::by_case(selection, about, lead.chain(header), |case| {
            let mut all = Vec::new();
            for horizon in selection.horizons_of(case) {
                let led = |row| {
                    let counts =
                        [horizon.t].into_iter().chain(is_partial.then(|| horizon.trajectories()));
                    let method = has_leaps.then(|| Cell::Text(horizon.method.name().into()));
                    counts
                        .map(|count| Cell::Number(whole(count)))
                        .chain(method)
                        .chain(row)
                        .collect()
                };
                all.extend(rows(horizon).into_iter().map(led));
            }
            all
        });
        (!table.rows.is_empty()).then_some(table)
    }
}

fn caption(selection: &Selection, about: &str) -> String {
    let report = selection.report;
    let subject = selection.subject(&selection.cases);
    let size = match (&report.shard, whole(report.trajectories())) {
        (Some(shard), _) => format!("shard {}/{} alone", shard.index, shard.count),
        (None, _) if !report.was_run() => "nothing simulated".into(),
        (None, all) if report.complete => format!("{all} trajectories"),
        (None, all) => format!("an INCOMPLETE run of {all} trajectories"),
    };
    let methods = [Method::Split, Method::Leapt].into_iter().filter(|&method| report.has(method));
    let sentences = [format!("{subject}; {size}. {about}")]
        .into_iter()
        .chain(methods.filter_map(names::caveat).chain(selection.leap_failure()).map(String::from))
        .chain(doubts(&selection.cases).into_iter().take(1).map(|doubt| doubt.replace('`', "")))
        .chain(selection.remarks.iter().cloned())
        .chain([setup::average_and_projection(&selection.cases)]);
    Vec::from_iter(sentences).join(" ")
}

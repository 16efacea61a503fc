//! Tables with some rows for each case, whose captions state the experiment.

use report::{Case, Horizon, Method};

use crate::document::{Cell, Sentence, Table};
use crate::number::whole;
use crate::words::{doubts, setup};
use crate::{Selection, names, swept};

impl<'a> Selection<'a> {
    /// A case's values of some swept keys.
    pub(crate) fn setting_cells(&self, case: &'a Case, keys: &[&str]) -> Vec<Cell> {
        let cell = |key: &&str| match self.setting(case, key) {
            None => Cell::missing(),
            Some(value) if value.is_number() => Cell::Number(value.to_string()),
            Some(value) => Cell::Text(swept::value(self.report, key, value)),
        };
        keys.iter().map(cell).collect()
    }

    /// A table whose rows begin with a case's swept values. `about` says what the other columns hold.
    pub(super) fn table_by_case(
        &self,
        about: &str,
        header: Vec<String>,
        rows: &dyn Fn(&'a Case) -> Vec<Vec<Cell>>,
    ) -> Table {
        let keys = self.varied_keys();
        let rows_of = |&case: &&'a Case| {
            let lead = self.setting_cells(case, &keys);
            rows(case).into_iter().map(move |row| [lead.clone(), row].concat())
        };
        let header = keys.iter().copied().map(names::key).chain(header);
        let mut table = Table::new(header, self.cases.iter().flat_map(rows_of));
        table.caption.push(Sentence::plain(self.caption(about)));
        table.caption.extend(setup::steps(self.report, &self.cases));
        table
    }

    /// A table whose rows go on with a T, unless it would have no rows.
    pub(super) fn table_by_horizon(
        &self,
        about: &str,
        header: Vec<String>,
        rows: &dyn Fn(&Horizon) -> Vec<Vec<Cell>>,
    ) -> Option<Table> {
        let is_partial = !self.report.complete || self.report.shard.is_some();
        let has_leaps = self.report.has(Method::Leapt);
        let mut heads = vec!["T".to_string()];
        heads.extend(is_partial.then(|| "trajectories".into()));
        heads.extend(has_leaps.then(|| "method".into()));
        heads.extend(header);
        let rows_at = |horizon: &Horizon| {
            let mut lead = vec![Cell::Number(whole(horizon.t))];
            lead.extend(is_partial.then(|| Cell::Number(whole(horizon.trajectories()))));
            lead.extend(has_leaps.then(|| Cell::text(horizon.method.name())));
            rows(horizon).into_iter().map(move |row| [lead.clone(), row].concat())
        };
        let rows_of = |case| self.horizons_of(case).into_iter().flat_map(rows_at).collect();
        Some(self.table_by_case(about, heads, &rows_of)).filter(|table| !table.rows.is_empty())
    }

    fn caption(&self, about: &str) -> String {
        let report = self.report;
        let size = match (&report.shard, whole(report.trajectories())) {
            (Some(shard), _) => format!("shard {}/{} alone", shard.index, shard.count),
            (None, _) if !report.was_run() => "nothing simulated".into(),
            (None, _) if report.complete && self.is_exact_alone() => "nothing simulated".into(),
            (None, all) if report.complete => format!("{all} trajectories"),
            (None, all) => format!("an INCOMPLETE run of {all} trajectories"),
        };
        let mut sentences = vec![format!("{}; {size}. {about}", self.subject(&self.cases))];
        let caveats = report.methods().into_iter().filter_map(names::caveat);
        sentences.extend(caveats.chain(self.leap_failure()).map(String::from));
        sentences.extend(doubts(&self.cases).first().map(|doubt| doubt.replace('`', "")));
        sentences.extend(self.remarks.iter().cloned());
        sentences.push(setup::average_and_projection(&self.cases));
        sentences.join(" ")
    }
}

//! Whether the rows of the transitions are distributions, and what is to blame if they are not.

use std::collections::{BTreeMap, HashSet};

use crate::probability::{self, Rows, sums_to_one, wrong_sum};
use crate::transitions::{Transition, Transitions};
use crate::{Error, Result, refuse, require};

/// What probabilities and percents sum to.
const UNITS: [f64; 2] = [1.0, 100.0];

impl Transitions<'_> {
    /// Refuses what no policy could make right. This comes before any other table is read, so that a slip
    /// in the transitions is not blamed on one of those.
    pub fn check(&self, terminal: &[bool]) -> Result<()> {
        let checks = || {
            self.check_misreadings(terminal)?;
            let rowless = self.rowless(terminal);
            require!(
                rowless.is_empty(),
                "{} has no row{}; if its name is misspelt, mend it, and if episodes end there, list it in `terminal`",
                self.states.one(rowless[0]),
                match &rowless[1..] {
                    [] => String::new(),
                    others => format!(", and nor have {}", self.states.set(others)),
                }
            );
            self.check_each_state(terminal)
        };
        checks().map_err(|error| error.within(&self.table.source))
    }

    /// The states that no transition leaves, though they are not terminal.
    pub fn rowless(&self, terminal: &[bool]) -> Vec<usize> {
        let mut has_row = terminal.to_vec();
        self.list.iter().filter(|t| t.probability != 0.0).for_each(|t| has_row[t.state] = true);
        (0..has_row.len()).filter(|&state| !has_row[state]).collect()
    }

    /// Refuses rows that do not sum to 1 or 100 where the table shows that they are not counts either.
    fn check_misreadings(&self, terminal: &[bool]) -> Result<()> {
        let mut rows = self.rows().filter(|row| !terminal[row[0].state]);
        let is_whole = |row: &[Transition]| {
            let entries = row.iter().map(|t| t.probability);
            UNITS.into_iter().any(|unit| self.sums_to(unit, entries.clone()))
        };
        if self.is_counted || rows.all(is_whole) {
            return Ok(());
        }
        let live = terminal.iter().filter(|is_terminal| !**is_terminal).count();
        let actions = self.actions.count;
        let is_transposed = self.lines_sum_to_a_unit(live * actions, |t| (t.next, t.action));
        if is_transposed && (self.layout.is_none() || self.is_list) {
            refuse!(
                "its columns sum to 1 or to 100, and its rows do not, so it is transposed: a move must go \
                 from a row to a column, or in a list from `state` to `next_state`"
            );
        }
        require!(
            !is_transposed
                && (actions == 1 || !self.lines_sum_to_a_unit(live * live, |t| (t.state, t.next))),
            "its rows do not sum to 1 or to 100, but the columns along another axis do. The next state must \
             be the last axis, in either `layout`, so reorder the axes, as numpy.moveaxis does"
        );
        let outcome = |t: &Transition| (t.state, t.action, t.next);
        let repeat = self.list.windows(2).find(|pair| outcome(&pair[0]) == outcome(&pair[1]));
        if let Some([twice, _]) = repeat.filter(|_| self.normalize && self.is_list) {
            refuse!(
                "{} has {} twice, as a log would, but there is a column of probabilities. If those are \
                 the policy's, or anything but the transitions' own, remove the column; if they are \
                 counts, call it `count`",
                self.row_name(twice),
                self.states.one(twice.next)
            );
        }
        Ok(())
    }

    fn sums_to(&self, unit: f64, entries: impl Iterator<Item = f64> + Clone) -> bool {
        sums_to_one(entries.map(|entry| entry / unit), self.decimals)
    }

    /// Whether the entries of each line sum to 1, or of each to 100. Lines with one entry show that only if
    /// there are as many as `expected`, since a tree has them too.
    fn lines_sum_to_a_unit(
        &self,
        expected: usize,
        line: impl Fn(&Transition) -> (usize, usize),
    ) -> bool {
        let mut lines = BTreeMap::<_, Vec<f64>>::new();
        for t in self.list.iter().filter(|t| t.probability != 0.0) {
            lines.entry(line(t)).or_default().push(t.probability);
        }
        let is_telling =
            lines.len() >= expected.max(1) || lines.values().any(|line| line.len() > 1);
        is_telling
            && UNITS
                .into_iter()
                .any(|unit| lines.values().all(|line| self.sums_to(unit, line.iter().copied())))
    }

    /// Refuses a state none of whose rows is a distribution. One that nothing enters is named first, as a
    /// misspelt name makes such a state, and spoils the row that it was meant for too.
    fn check_each_state(&self, terminal: &[bool]) -> Result<()> {
        let is_sound = |own: &[Transition]| {
            let mut rows = own.chunk_by(|a, b| a.action == b.action);
            rows.any(|row| self.total(row).is_ok_and(|sum| self.may_rescale(row, sum)))
        };
        let by_state = self.list.chunk_by(|a, b| a.state == b.state);
        let unsound =
            Vec::from_iter(by_state.filter(|own| !terminal[own[0].state] && !is_sound(own)));
        let Some(first) = unsound.first() else { return Ok(()) };
        let entered: HashSet<usize> = self.list.iter().map(|t| t.next).collect();
        let own = unsound.iter().find(|own| !entered.contains(&own[0].state)).unwrap_or(first);
        own.chunk_by(|a, b| a.action == b.action).try_for_each(|row| self.sum(row).map(drop))
    }

    /// The sum of a row's entries, which must be numbers and not negative.
    fn total(&self, row: &[Transition]) -> Result<f64> {
        let entries = row.iter().map(|t| (t.next, t.probability));
        probability::sum(entries, &self.states, || self.row_name(&row[0]))
    }

    /// Whether dividing a row by its sum makes it the distribution that was meant.
    fn may_rescale(&self, row: &[Transition], sum: f64) -> bool {
        self.normalize && sum > 0.0 || self.sums_to(1.0, row.iter().map(|t| t.probability))
    }

    /// A row's sum, or its refusal. The advice in that takes a pass over the whole table.
    fn sum(&self, row: &[Transition]) -> Result<f64> {
        let sum = self.total(row)?;
        if self.may_rescale(row, sum) {
            return Ok(sum);
        }
        let entries = row.iter().map(|t| t.probability);
        let refusal = wrong_sum(&self.row_name(&row[0]), sum);
        let are_counts = sum > 1.5 && self.list.iter().all(|t| t.probability.fract() == 0.0);
        Err(match are_counts || self.sums_to(100.0, entries) {
            true => refusal
                .advising("If the rows are counts or percents, set normalize = true in [model]"),
            false => refusal,
        })
    }

    fn row_name(&self, first: &Transition) -> String {
        let state = self.states.one(first.state);
        match self.layout {
            Some(_) => format!("the row of {state}, {}", self.actions.one(first.action)),
            None => format!("the row of {state}"),
        }
    }

    /// Keeps the rows (state, action) that are `used`, and makes each of them sum to 1.
    pub fn normalise(
        &mut self,
        used: impl Fn(usize, usize) -> bool,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        self.list.retain(|t| used(t.state, t.action) && t.probability != 0.0);
        let within = |error: Error| error.within(&self.table.source);
        let sums: Vec<f64> =
            self.rows().map(|row| self.sum(row)).collect::<Result<_>>().map_err(within)?;
        let mut rescaled = Rows::default();
        for (row, sum) in self.rows().zip(&sums).filter(|_| !self.normalize) {
            rescaled.note(*sum, || self.row_name(&row[0]));
        }
        rescaled.warn(self.table, warnings);
        let rows = self.list.chunk_by_mut(|a, b| (a.state, a.action) == (b.state, b.action));
        for (row, sum) in rows.zip(sums) {
            row.iter_mut().for_each(|t| t.probability /= sum);
        }
        Ok(())
    }
}

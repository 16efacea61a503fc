//! Transitions, from a dense table in either layout or from a sparse list.

use std::borrow::Cow;

use crate::probability::{self, Rows, clamped, is_about_one};
use crate::read::{List, matrix};
use crate::tables::{Content, check_count};
use crate::{Array, Error, Layout, Names, Result, Table, Tables, limits, refuse};

const TRANSPOSED: &str = ". The columns do sum to 1, so the table may be transposed";

/// One outcome of taking an action in a state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transition {
    pub state: usize,
    pub action: usize,
    pub next: usize,
    pub probability: f64,
    pub reward: f64,
    pub done: bool,
}

/// A model's transitions, sorted by state and action.
pub(crate) struct Transitions<'a> {
    pub table: &'a Table,
    pub states: Names,
    pub actions: Names,
    pub list: Vec<Transition>,
    pub has_rewards: bool,
    /// `None` for a chain with no actions.
    pub layout: Option<Layout>,
    /// Whether the columns sum to 1.
    transposed: bool,
    /// Whether the rows may have any sum.
    normalize: bool,
}

impl<'a> Transitions<'a> {
    /// Reads the shape and the entries. Whether the rows are distributions is checked later, when
    /// it is known which of them matter.
    pub fn read(tables: &'a Tables, warnings: &mut Vec<String>) -> Result<Self> {
        let mut notes = Vec::new();
        let dense = tables.check("transitions", |table| match table.is_list() {
            true => Self::sparse(table, tables, &mut notes),
            false => Self::dense(table, tables, &mut notes),
        })?;
        let sparse =
            tables.check("transition_list", |table| Self::sparse(table, tables, &mut notes))?;
        let this = dense.or(sparse).ok_or_else(|| {
            Error("the model has no transitions: give `transitions` or `transition_list`".into())
        })?;
        this.table.tell(notes, warnings);
        Ok(this)
    }

    fn dense(table: &'a Table, tables: &Tables, notes: &mut Vec<String>) -> Result<Self> {
        let fits = |array: &Array| match array.shape[..] {
            [rows, columns] => rows == columns,
            [first, second, last] => first == last || second == last,
            _ => false,
        };
        let (array, names) = if let Content::Sheets(sheets) = &table.content {
            matrix(sheets, tables, notes).map(|(array, names)| (Cow::Owned(array), names))?
        } else {
            let array = table.numbers("[s][s'], [s][a][s'] or [a][s][s']", fits)?;
            let names = Names::counted("state", array.shape[array.shape.len() - 1]);
            (array, names)
        };
        let states = names.count;
        check_count(states, "states", limits::STATES)?;
        let actions = array.values.len() / (states * states);
        check_count(actions, "actions", limits::ACTIONS)?;
        let count = array.values.iter().filter(|p| **p != 0.0).count();
        check_count(count.max(1), "transitions", limits::TRANSITIONS)?;

        let layout = layout(&array.shape, tables.layout, table.from_numpy)?;
        let entry = |state: usize, action: usize, next: usize| {
            let row = match layout {
                Some(Layout::ActionFirst) => action * states + state,
                _ => state * actions + action,
            };
            clamped(array.values[row * states + next])
        };
        let pairs = || (0..states).flat_map(|s| (0..actions).map(move |a| (s, a)));
        let column_sum = |(next, action)| (0..states).map(|s| entry(s, action, next)).sum();
        let mut list = Vec::with_capacity(count);
        for (state, action) in pairs() {
            for next in 0..states {
                let probability = entry(state, action, next);
                let reward = 0.0;
                let done = false;
                if probability != 0.0 {
                    list.push(Transition { state, action, next, probability, reward, done });
                }
            }
        }
        Ok(Self {
            table,
            states: names,
            actions: Names::counted("action", actions),
            list,
            has_rewards: false,
            layout,
            transposed: pairs().map(column_sum).all(is_about_one),
            normalize: tables.normalize,
        })
    }

    fn sparse(table: &'a Table, tables: &Tables, notes: &mut Vec<String>) -> Result<Self> {
        let List { transitions: mut list, states, actions, has_rewards } =
            table.list(tables, notes)?;
        list.iter_mut().for_each(|t| t.probability = clamped(t.probability));
        list.sort_by_key(|t| (t.state, t.action, t.next));
        if tables.normalize {
            // A log's repeats are one outcome, so that it is the model that its counts are.
            let outcome = |t: &Transition| (t.state, t.action, t.next, t.reward.to_bits(), t.done);
            list.sort_by_key(outcome);
            list.dedup_by(|repeat, kept| {
                let is_same = outcome(repeat) == outcome(kept)
                    && repeat.probability.min(kept.probability) > 0.0;
                kept.probability += if is_same { repeat.probability } else { 0.0 };
                is_same
            });
        }
        Ok(Self {
            table,
            states,
            layout: actions.as_ref().map(|_| Layout::StateFirst),
            actions: actions.unwrap_or(Names::counted("action", 1)),
            list,
            has_rewards,
            transposed: false,
            normalize: tables.normalize,
        })
    }

    /// Keeps the rows (state, action) that are `used`, and makes each of them sum to 1.
    pub fn normalise(
        &mut self,
        used: impl Fn(usize, usize) -> bool,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        self.list.retain(|t| used(t.state, t.action) && t.probability != 0.0);
        let Self { table, states, actions, layout, transposed, normalize, .. } = self;
        let mut rows = Rows::default();
        let mut rest = &mut self.list[..];
        let mut was_off = false;
        let count = actions.count;
        let pairs = (0..states.count).flat_map(|s| (0..count).map(move |a| (s, a)));
        for (state, action) in pairs.filter(|&(s, a)| used(s, a)) {
            let length = rest.iter().take_while(|t| (t.state, t.action) == (state, action)).count();
            let (row, later) = rest.split_at_mut(length);
            rest = later;
            let name = || match layout {
                Some(_) => format!("the row of {}, {}", states.one(state), actions.one(action)),
                None => format!("the row of {}", states.one(state)),
            };
            let sum = probability::sum(row.iter().map(|t| (t.next, t.probability)), states, name);
            let sum = sum.map_err(|error| error.within(&table.source))?;
            let hint = match (*transposed, length) {
                (true, _) => TRANSPOSED,
                (_, 0) => ". If episodes end there, list the state in `terminal`",
                _ if sum > 1.5 => {
                    ". If the rows are counts or percents, set normalize = true in [model]"
                }
                _ => "",
            };
            was_off |= !is_about_one(sum);
            if !*normalize || length == 0 {
                rows.check(sum, name).map_err(|e| Error(format!("{}: {e}{hint}", table.source)))?;
            }
            row.iter_mut().for_each(|t| t.probability /= sum);
        }
        let doubt = || format!("its rows were divided by their sums{TRANSPOSED}");
        table.tell((*transposed && was_off).then(doubt), warnings);
        rows.warn(table, warnings);
        Ok(())
    }
}

/// The layout of a table with three axes, two of which are states.
pub(crate) fn layout(
    shape: &[usize],
    chosen: Option<Layout>,
    from_numpy: bool,
) -> Result<Option<Layout>> {
    let &[first, second, states] = shape else { return Ok(None) };
    Ok(Some(match (chosen, first == states, second == states) {
        (Some(Layout::StateFirst), false, _) => {
            refuse!("its shape is {shape:?}, but layout = \"state-first\" means [s][a][s']")
        }
        (Some(Layout::ActionFirst), _, false) => {
            refuse!("its shape is {shape:?}, but layout = \"action-first\" means [a][s][s']")
        }
        (Some(layout), ..) => layout,
        (None, true, true) if from_numpy && states > 1 => refuse!(
            "its shape {shape:?} does not tell states from actions; in [model], set layout = \
             \"state-first\" for [s][a][s'], or layout = \"action-first\" for [a][s][s'] as in \
             pymdptoolbox"
        ),
        (None, true, _) => Layout::StateFirst,
        (None, false, _) => Layout::ActionFirst,
    }))
}

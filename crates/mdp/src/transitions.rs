//! Transitions and rewards, from a dense table in either layout or from a sparse list.

use crate::array::{finite, index};
use crate::probability::{Rows, is_about_one};
use crate::tables::check_count;
use crate::{Array, Error, Layout, Result, Table, Tables, limits, refuse, require, unknown};

/// The columns of a list of transitions, in the order that they have without a header.
pub(crate) const COLUMNS: [&str; 6] =
    ["state", "action", "next_state", "probability", "reward", "done"];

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
    pub states: usize,
    pub actions: usize,
    pub list: Vec<Transition>,
    pub has_rewards: bool,
    /// `None` for a chain with no actions.
    layout: Option<Layout>,
    transposed: bool,
}

impl<'a> Transitions<'a> {
    /// Reads the shape and the entries. Whether the rows are distributions is checked later, when
    /// it is known which of them matter.
    pub fn read(tables: &'a Tables) -> Result<Self> {
        let dense = tables.check("transitions", |table| Self::dense(table, tables.layout))?;
        dense.or(tables.check("transition_list", Self::sparse)?).ok_or_else(|| {
            Error("the model has no transitions: give `transitions` or `transition_list`".into())
        })
    }

    fn dense(table: &'a Table, chosen: Option<Layout>) -> Result<Self> {
        let fits = |array: &Array| match array.shape[..] {
            [rows, columns] => rows == columns,
            [first, second, last] => first == last || second == last,
            _ => false,
        };
        let array = table.reading("[s][s'], [s][a][s'] or [a][s][s']", fits)?;
        let states = array.shape[array.shape.len() - 1];
        check_count(states, "states", limits::STATES)?;
        let actions = array.values.len() / (states * states);
        check_count(actions, "actions", limits::ACTIONS)?;
        let count = array.values.iter().filter(|p| **p != 0.0).count();
        check_count(count.max(1), "transitions", limits::TRANSITIONS)?;

        let layout = layout(&array.shape, chosen, table.from_numpy)?;
        let (list, has_rewards) = (Vec::with_capacity(count), false);
        let mut this = Self { table, states, actions, list, has_rewards, layout, transposed: true };
        for action in 0..actions {
            let column_sum = |next| (0..states).map(|s| this.entry(array, s, action, next)).sum();
            this.transposed &= (0..states).map(column_sum).all(is_about_one);
        }
        for (state, action) in (0..states).flat_map(|s| (0..actions).map(move |a| (s, a))) {
            for next in 0..states {
                let (probability, reward) = (this.entry(array, state, action, next), 0.0);
                if probability != 0.0 {
                    this.list.push(Transition {
                        state,
                        action,
                        next,
                        probability,
                        reward,
                        done: false,
                    });
                }
            }
        }
        Ok(this)
    }

    fn entry(&self, array: &Array, state: usize, action: usize, next: usize) -> f64 {
        let row = match self.layout {
            Some(Layout::ActionFirst) => action * self.states + state,
            _ => state * self.actions + action,
        };
        array.values[row * self.states + next]
    }

    fn sparse(table: &'a Table) -> Result<Self> {
        let fits = |array: &Array| match array.shape[..] {
            [0, _] => false,
            [_, _] if !array.columns.is_empty() => array.columns.iter().any(|name| name == "state"),
            // A first row of 0, 1, 2, 3 is a header: 3 is no probability.
            [_, 4..=6] => array.values[3] != 3.0,
            _ => false,
        };
        let array =
            table.reading(&format!("rows of {}", COLUMNS.join(", ")), fits).map_err(|e| {
                match &table.array().columns[..] {
                    [] => e,
                    found => Error(format!(
                        "its columns are {}; they must be among {}",
                        found.join(", "),
                        COLUMNS.join(", ")
                    )),
                }
            })?;
        check_count(array.shape[0], "transitions", limits::TRANSITIONS)?;
        let columns = find_columns(array)?;
        let mut list = Vec::with_capacity(array.shape[0]);
        for i in 0..array.shape[0] {
            let value = |k: usize| columns[k].map_or(0.0, |column| array.row(i)[column]);
            let whole =
                |k: usize, count| index(value(k), count, || format!("{} in row {i}", COLUMNS[k]));
            list.push(Transition {
                state: whole(0, limits::STATES)?,
                action: whole(1, limits::ACTIONS)?,
                next: whole(2, limits::STATES)?,
                probability: value(3),
                reward: value(4),
                done: whole(5, 2)? == 1,
            });
        }
        list.sort_by_key(|t| (t.state, t.action, t.next));
        Ok(Self {
            table,
            states: list.iter().fold(0, |count, t| count.max(t.state.max(t.next) + 1)),
            actions: list.iter().fold(0, |count, t| count.max(t.action + 1)),
            list,
            has_rewards: columns[4].is_some(),
            layout: columns[1].map(|_| Layout::StateFirst),
            transposed: false,
        })
    }

    /// Takes each transition's reward from a table.
    pub fn set_rewards(&mut self, table: &Table, chosen: Option<Layout>) -> Result<()> {
        let (states, actions) = (self.states, self.actions);
        let (wanted, shapes) = match self.layout {
            None => ("[s] or [s][s']", vec![vec![states, states]]),
            Some(_) => (
                "[s], [s][a] or [s][a][s']",
                vec![
                    vec![states, actions],
                    vec![states, actions, states],
                    vec![actions, states, states],
                ],
            ),
        };
        let wanted = format!("{wanted}, with {states} states and {actions} action(s)");
        let array =
            table.reading(&wanted, |a| a.is_list_of(states) || shapes.contains(&a.shape))?;
        let layout = layout(&array.shape, chosen.filter(|_| states == actions), table.from_numpy)?;
        for t in &mut self.list {
            t.reward = array.values[match (layout, self.layout) {
                _ if array.is_list_of(states) => t.state,
                (None, None) => t.state * states + t.next,
                (None, Some(_)) => t.state * actions + t.action,
                (Some(Layout::StateFirst), _) => (t.state * actions + t.action) * states + t.next,
                (Some(Layout::ActionFirst), _) => (t.action * states + t.state) * states + t.next,
            }];
        }
        self.has_rewards = true;
        Ok(())
    }

    /// Keeps the rows (state, action) that are `used`, and makes each of them sum to 1.
    pub fn normalise(
        &mut self,
        used: impl Fn(usize, usize) -> bool,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        self.list.retain(|t| used(t.state, t.action) && t.probability != 0.0);
        let (mut rows, mut rest) = (Rows::default(), &mut self.list[..]);
        let pairs = (0..self.states).flat_map(|s| (0..self.actions).map(move |a| (s, a)));
        for (state, action) in pairs.filter(|&(s, a)| used(s, a)) {
            let length = rest.iter().take_while(|t| (t.state, t.action) == (state, action)).count();
            let (row, later) = rest.split_at_mut(length);
            rest = later;
            let name = || match self.layout {
                Some(_) => format!("the row of state {state}, action {action}"),
                None => format!("the row of state {state}"),
            };
            let hint = match (self.transposed, length) {
                (true, _) => ". The columns do sum to 1, so the table may be transposed",
                (_, 0) => ". If episodes end there, list the state in `terminal`",
                _ => "",
            };
            let sum = rows.sum(row.iter().map(|t| (t.next, t.probability)), name);
            let sum = sum.map_err(|e| Error(format!("{}: {e}{hint}", self.table.source)))?;
            row.iter_mut().for_each(|t| t.probability /= sum);
        }
        rows.warn(self.table, warnings);
        Ok(())
    }

    /// Refuses a reward that can occur and is not a finite number.
    pub fn check_rewards(&self) -> Result<()> {
        self.list.iter().try_for_each(|Transition { state, action, next, reward, .. }| {
            let place =
                || format!("the reward of state {state}, action {action}, next state {next}");
            finite(*reward, place).map(drop)
        })
    }
}

/// The layout of a table with three axes, two of which are states.
fn layout(shape: &[usize], chosen: Option<Layout>, from_numpy: bool) -> Result<Option<Layout>> {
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

/// Where each of [`COLUMNS`] is in a list of transitions.
fn find_columns(array: &Array) -> Result<[Option<usize>; 6]> {
    if array.columns.is_empty() {
        return Ok(std::array::from_fn(|k| (k < array.shape[1]).then_some(k)));
    }
    for (i, name) in array.columns.iter().enumerate() {
        if !COLUMNS.contains(&name.as_str()) {
            return Err(unknown("column", name, &COLUMNS));
        }
        require!(!array.columns[..i].contains(name), "it has two columns named `{name}`");
    }
    let columns = COLUMNS.map(|name| array.columns.iter().position(|found| found == name));
    for k in [0, 2, 3] {
        require!(columns[k].is_some(), "it has no column `{}`", COLUMNS[k]);
    }
    Ok(columns)
}

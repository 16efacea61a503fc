//! Transitions, from a dense table in either layout or from a sparse list.

use std::borrow::Cow;

use table::Sparse;

use crate::labels::{List, matrix};
use crate::probability::clamped;
use crate::tables::check_count;
use crate::{Array, Content, Error, Layout, Names, Result, Table, Tables, limits, refuse};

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

impl Transition {
    /// Its place in the order of a model's transitions.
    fn place(&self) -> [usize; 3] {
        [self.state, self.action, self.next]
    }

    /// An outcome with no reward, which does not end the episode.
    fn unpaid(state: usize, action: usize, next: usize, probability: f64) -> Self {
        Self { state, action, next, probability, reward: 0.0, done: false }
    }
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
    /// Whether the rows may have any sum.
    pub normalize: bool,
    /// Whether they are a list, in which one transition may stand twice.
    pub is_list: bool,
    /// Whether they are a list with no probabilities, whose rows are counted.
    pub is_counted: bool,
    /// The fewest decimals that a probability was written with.
    pub decimals: u8,
}

impl<'a> Transitions<'a> {
    /// Reads the shape and the entries. Whether the rows are distributions is checked later, when
    /// it is known which of them matter.
    pub fn read(tables: &'a Tables, warnings: &mut Vec<String>) -> Result<Self> {
        let mut notes = Vec::new();
        let dense = tables.check("transitions", |table| match &table.content {
            Content::Sparse(matrix) => Self::sparse(table, matrix, tables),
            _ if table.is_list() => Self::listed(table, tables, &mut notes),
            _ => Self::dense(table, tables, &mut notes),
        })?;
        let listed =
            tables.check("transition_list", |table| Self::listed(table, tables, &mut notes))?;
        let mut this = dense.or(listed).ok_or_else(|| {
            let refusal = Error(
                "the model has no transitions: give `transitions` or `transition_list`".into(),
            );
            tables.unused_advice("transitions").into_iter().fold(refusal, Error::advising)
        })?;
        this.table.tell(notes, warnings);
        if let Some(names) = &tables.state_names {
            this.states = this.states.renamed(names).map_err(|e| e.within("model.state_names"))?;
        }
        if let Some(names) = &tables.action_names {
            this.actions =
                this.actions.renamed(names).map_err(|e| e.within("model.action_names"))?;
        }
        Ok(this)
    }

    /// The chain with these moves, sorted, which has no actions and no rewards.
    fn chain(table: &'a Table, states: Names, list: Vec<Transition>, tables: &Tables) -> Self {
        Self {
            table,
            states,
            actions: Names::counted("action", 1),
            list,
            has_rewards: false,
            layout: None,
            normalize: tables.normalize,
            is_list: false,
            is_counted: false,
            decimals: 0,
        }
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
            let array =
                table.numbers("[s][s'], or [s][a][s'] or [a][s][s'] by its `layout`", fits)?;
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
        let mut list = Vec::with_capacity(count);
        for (state, action) in (0..states).flat_map(|s| (0..actions).map(move |a| (s, a))) {
            let row = match layout {
                Some(Layout::ActionFirst) => action * states + state,
                _ => state * actions + action,
            };
            for next in 0..states {
                let probability = clamped(array.values[row * states + next]);
                if probability != 0.0 {
                    list.push(Transition::unpaid(state, action, next, probability));
                }
            }
        }
        Ok(Self {
            actions: Names::counted("action", actions),
            layout,
            decimals: array.decimals,
            ..Self::chain(table, names, list, tables)
        })
    }

    fn sparse(table: &'a Table, matrix: &Sparse, tables: &Tables) -> Result<Self> {
        check_count(matrix.order, "states", limits::STATES)?;
        check_count(matrix.entries.len(), "transitions", limits::LISTED)?;
        let entry = |&(state, next, p): &_| Transition::unpaid(state, 0, next, clamped(p));
        let mut list = Vec::from_iter(matrix.entries.iter().map(entry));
        list.sort_by_key(Transition::place);
        Ok(Self::chain(table, Names::counted("state", matrix.order), list, tables))
    }

    fn listed(table: &'a Table, tables: &Tables, notes: &mut Vec<String>) -> Result<Self> {
        let List { transitions: mut list, states, actions, has_rewards, is_counted, decimals } =
            table.list(tables, notes)?;
        list.iter_mut().for_each(|t| t.probability = clamped(t.probability));
        list.sort_by_key(Transition::place);
        Ok(Self {
            layout: actions.as_ref().map(|_| Layout::StateFirst),
            actions: actions.unwrap_or(Names::counted("action", 1)),
            has_rewards,
            is_list: true,
            is_counted,
            decimals,
            ..Self::chain(table, states, list, tables)
        })
    }

    /// Under `normalize`, makes one outcome of a log's repeats, so that it is the model that its counts are.
    pub fn merge_repeats(&mut self) {
        if !(self.normalize && self.is_list) {
            return;
        }
        let outcome = |t: &Transition| (t.state, t.action, t.next, t.reward.to_bits(), t.done);
        self.list.sort_by_key(outcome);
        self.list.dedup_by(|repeat, kept| {
            // A negative count must stay, to be refused.
            let is_same =
                outcome(repeat) == outcome(kept) && repeat.probability.min(kept.probability) > 0.0;
            kept.probability += if is_same { repeat.probability } else { 0.0 };
            is_same
        });
    }

    /// The transitions of each state and action that has any.
    pub fn rows(&self) -> impl Iterator<Item = &[Transition]> + Clone {
        self.list.chunk_by(|a, b| (a.state, a.action) == (b.state, b.action))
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

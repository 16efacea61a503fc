//! A list of transitions: one row for each outcome, or for each step of a log.

use std::collections::{BTreeSet, HashMap, HashSet};

use table::{Cell, Content, Frame, Row, Sheet, heading};

use super::columns::{self, Columns, Header, NAMES, is_idle};
use super::log;
use super::numbering::{actions, states};
use crate::entries::index;
use crate::names::count;
use crate::tables::check_count;
use crate::transitions::Transition;
use crate::{Array, Error, Names, Result, Table, Tables, limits, refuse, require};

pub(crate) struct List {
    pub transitions: Vec<Transition>,
    pub states: Names,
    /// `None` if it has no such column.
    pub actions: Option<Names>,
    pub has_rewards: bool,
    /// Whether its rows are counted, as it has no probabilities.
    pub is_counted: bool,
    /// The fewest decimals that a probability was written with.
    pub decimals: u8,
}

impl Table {
    fn list_header(&self) -> Option<(&Sheet, Header, Columns)> {
        let Content::Sheets(sheets) = &self.content else { return None };
        sheets.iter().find_map(|sheet| columns::header(sheet).map(|(at, found)| (sheet, at, found)))
    }

    /// Whether its header marks it as a list of transitions.
    pub(crate) fn is_list(&self) -> bool {
        self.list_header().is_some()
    }

    /// About how many states and actions a list has, without reading it.
    pub(crate) fn listed(&self) -> [f64; 2] {
        match &self.content {
            Content::Sheets(sheets) => {
                let (sheet, columns) = match self.list_header() {
                    Some((sheet, _, columns)) => (sheet, columns),
                    None => (&sheets[0], Columns::in_order(&[0, 1])),
                };
                let distinct = |column: Option<usize>| -> HashSet<&Cell> {
                    sheet.rows.iter().filter_map(|row| row.cells.get(column?)).collect()
                };
                // Actions that a list skips may still take room in a policy.
                let actions = distinct(columns.action);
                let last = actions.iter().filter_map(|cell| cell.whole()).max().unwrap_or(1);
                [distinct(columns.state).len() as f64, actions.len().max(last) as f64]
            }
            Content::Numbers(list) => [0, 1].map(|column| {
                let width = list.shape.get(1).map_or(1, |&width| width.max(1));
                1.0 + linalg::largest(list.values.iter().skip(column).step_by(width).copied())
            }),
            Content::Sparse(matrix) => [matrix.order as f64, 1.0],
            Content::Words(_) => [0.0; 2],
        }
    }

    /// The table as a list of transitions. The other `tables` show how it is numbered.
    pub(crate) fn list(&self, tables: &Tables, notes: &mut Vec<String>) -> Result<List> {
        let (frame, columns) = match (self.list_header(), &self.content) {
            (Some((sheet, header, columns)), _) => headed(sheet, header, columns)?,
            (None, Content::Sheets(sheets)) => bare(&sheets[0])?,
            _ => {
                let wanted = format!("rows of {}", NAMES[..6].join(", "));
                let fits = |array: &Array| matches!(array.shape[..], [(1..), 4..=6]);
                return of_numbers(&*self.numbers(&wanted, fits)?, tables);
            }
        };
        require!(
            columns.probability.is_some() || tables.normalize,
            "it has no column `probability`; if it holds counts or a log, set normalize = true in [model]"
        );
        notes.extend(frame.notes());
        let list = of_cells(&frame, columns, tables)?;
        log::check_truncation(&frame, columns, &list.transitions)?;
        log::check_twins(&list)?;
        Ok(list)
    }
}

/// The rows below a header, and what their columns are.
fn headed<'a>(sheet: &'a Sheet, header: Header, columns: Columns) -> Result<(Frame<'a>, Columns)> {
    let (top, headings) = match header {
        Header::Row(at) => (at + 1, &sheet.rows[at].cells),
        Header::Comment => (0, &sheet.comment),
    };
    // R leaves out the corner of the header, so the rows may be wider.
    let cell = |row: &'a Row, column: Option<usize>| {
        row.cells.get(column? + row.cells.len().saturating_sub(headings.len()))
    };
    let has_numbers = sheet.rows[top..].iter().any(Row::has_number);
    let full_rows = sheet.rows[top..].iter().filter(|row| row.has_number() == has_numbers);
    let cells = |column| full_rows.clone().filter_map(move |row| cell(row, column));
    // A row of units or totals names no state that another row enters or leaves.
    let left: HashSet<&Cell> = cells(columns.state).filter(|cell| !cell.is_empty()).collect();
    let entered: HashSet<&Cell> = cells(columns.next).filter(|cell| !cell.is_empty()).collect();
    let has_marked_states = entered.iter().any(|cell| cell.to_string().starts_with('#'));
    let is_data = |row: &'a Row| {
        let is_linked = cell(row, columns.state).is_some_and(|state| entered.contains(state))
            || cell(row, columns.next).is_some_and(|next| left.contains(next));
        if row.may_be_comment { has_marked_states } else { is_linked }
    };
    let mut frame = match header {
        Header::Row(at) => sheet.frame_under(at, &is_data)?,
        Header::Comment => Frame { header: sheet.comment.clone(), ..sheet.frame(&is_data)? },
    };
    let columns = Columns::of_frame(&frame, |_| false);
    require!(
        columns.state.and(columns.next).is_some(),
        "it needs the columns `state` and `next_state`, so neither can be ignored"
    );
    for column in frame.columns.clone().into_iter().filter(|&column| !columns.contains(column)) {
        check_other(&mut frame, column)?;
    }
    log::check_counts(&frame, columns)?;
    Ok((frame, columns))
}

/// Refuses a column that is none of a list's own, unless it cannot matter.
fn check_other(frame: &mut Frame<'_>, column: usize) -> Result<()> {
    let heading = frame.heading(column);
    // Only the first column is an index for having no heading.
    if is_idle(&heading) || column == 0 && heading.is_empty() {
        return Ok(());
    }
    let first = &frame.rows[0].cells[column];
    let is_one_word =
        first.is_word() && frame.rows.len() > 1 && frame.cells(column).all(|cell| cell == first);
    if heading::is_remark(&heading) || is_one_word {
        frame.drop_column(column);
        return Ok(());
    }
    refuse!(
        "the column `{heading}` is none that a list can have, or says what another says. A list has at \
         most one each of {}. {}",
        NAMES.join(", "),
        frame.how_to_ignore(column)
    )
}

/// The rows of a list whose header, if it has one, only numbers its columns.
fn bare(sheet: &Sheet) -> Result<(Frame<'_>, Columns)> {
    let mut frame = sheet.frame(&|_| false)?;
    // A first row of 0, 1, 2, 3 is a header: 3 is no probability.
    if frame.numbers_on_top().is_some_and(|numbers| numbers.starts_with(&[0, 1, 2, 3])) {
        frame.take_header();
    }
    if sheet.hints.index.unwrap_or(frame.header.first().is_some_and(Cell::is_empty)) {
        frame.take_index(0);
    }
    let names = frame.names()?;
    require!(
        names.is_empty() || count(&names).is_some(),
        "its columns are {}; it needs `state` and `next_state`, and may have the rest of {}",
        names.join(", "),
        NAMES.join(", ")
    );
    require!(
        (4..=6).contains(&frame.columns.len()),
        "it has {} columns and no header; it must be rows of {}",
        frame.columns.len(),
        NAMES[..6].join(", ")
    );
    let columns = Columns::in_order(&frame.columns);
    Ok((frame, columns))
}

fn of_cells(frame: &Frame<'_>, columns: Columns, tables: &Tables) -> Result<List> {
    check_count(frame.rows.len(), "transitions", limits::TRANSITIONS)?;
    let (states, state_of) = named(frame, &[columns.state, columns.next], |l| states(l, tables))?;
    let actions = columns.action.map(|_| named(frame, &[columns.action], |l| actions(l, tables)));
    let (actions, action_of) = actions.transpose()?.unzip();
    let action_of = action_of.unwrap_or_default();
    let transition = |row: &&Row| {
        let place =
            |column: Option<usize>, of: &Places<'_>| column.map_or(0, |j| of[&row.cells[j]]);
        let number =
            |column: Option<usize>, usual: f64| column.map_or(Ok(usual), |j| row.number(j));
        Ok(Transition {
            state: place(columns.state, &state_of),
            action: place(columns.action, &action_of),
            next: place(columns.next, &state_of),
            probability: number(columns.probability.or(columns.count), 1.0)?,
            reward: number(columns.reward, 0.0)?,
            done: log::flag(row, columns.done)?,
        })
    };
    let probabilities = columns.probability.into_iter().flat_map(|column| frame.cells(column));
    Ok(List {
        transitions: frame.rows.iter().map(transition).collect::<Result<_>>()?,
        states,
        actions,
        has_rewards: columns.reward.is_some(),
        is_counted: columns.probability.is_none(),
        decimals: Cell::fewest_decimals(probabilities),
    })
}

/// The position that each cell names.
type Places<'a> = HashMap<&'a Cell, usize>;

/// The names that `order` makes of the labels in some columns. Each spelling is looked up once, however
/// long the log.
fn named<'a>(
    frame: &Frame<'a>,
    columns: &[Option<usize>],
    order: impl Fn(&[String]) -> Result<Names>,
) -> Result<(Names, Places<'a>)> {
    let mut labels = Vec::new();
    let mut places = HashMap::new();
    for &column in columns.iter().flatten() {
        for row in &frame.rows {
            if !places.contains_key(&row.cells[column]) {
                places.insert(&row.cells[column], labels.len());
                labels.push(row.label(column)?);
            }
        }
    }
    let names = order(&labels)?;
    for place in places.values_mut() {
        *place = names.place(&labels[*place])?;
    }
    Ok((names, places))
}

fn of_numbers(array: &Array, tables: &Tables) -> Result<List> {
    let height = array.shape[0];
    check_count(height, "transitions", limits::TRANSITIONS)?;
    let value = |i: usize, k: usize| array.row(i).get(k).copied().unwrap_or(0.0);
    // Numbers that begin at 0 are positions.
    let names = |noun, columns: &[usize], limit, named: fn(&[String], &Tables) -> Result<Names>| {
        let numbers = || (0..height).flat_map(|i| columns.iter().map(move |&k| value(i, k)));
        if numbers().all(|number| (1.0..1e15).contains(&number) && number.fract() == 0.0) {
            let numbers = BTreeSet::from_iter(numbers().map(|number| number as u64));
            return named(&Vec::from_iter(numbers.iter().map(u64::to_string)), tables);
        }
        let mut count = 0;
        for (i, &k) in (0..height).flat_map(|i| columns.iter().map(move |k| (i, k))) {
            count =
                count.max(1 + index(value(i, k), limit, || format!("{} in row {i}", NAMES[k]))?);
        }
        Ok::<_, Error>(Names::counted(noun, count))
    };
    let states = names("state", &[0, 2], limits::STATES, states)?;
    let actions = names("action", &[1], limits::ACTIONS, actions)?;
    let transition = |i: usize| {
        let what = |k: usize| move || format!("{} in row {i}", NAMES[k]);
        Ok(Transition {
            state: states.of_number(value(i, 0), what(0))?,
            action: actions.of_number(value(i, 1), what(1))?,
            next: states.of_number(value(i, 2), what(2))?,
            probability: value(i, 3),
            reward: value(i, 4),
            done: index(value(i, 5), 2, what(5))? == 1,
        })
    };
    let mut transitions = Vec::with_capacity(height);
    (0..height).try_for_each(|i| transition(i).map(|t| transitions.push(t)))?;
    Ok(List {
        transitions,
        states,
        actions: Some(actions),
        has_rewards: array.shape[1] > 4,
        is_counted: false,
        decimals: 0,
    })
}

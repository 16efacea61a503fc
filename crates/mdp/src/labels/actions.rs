//! A policy that names an action for each state.

use table::{Cell, Content, Frame, Meaning, Row, Sheet, heading};

use super::columns::{Columns, TOP, is_idle};
use crate::{Names, Result, Table, refuse};

impl Table {
    /// If it gives a policy's actions by name, the one in each state that it has.
    pub(crate) fn actions(
        &self,
        states: &Names,
        actions: &Names,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Vec<Option<usize>>>> {
        let sheet = match &self.content {
            Content::Words(words) => return places(words, actions).map(Some),
            Content::Sheets(sheets) if gives_actions_by_name(&sheets[0], actions) => &sheets[0],
            _ => return Ok(None),
        };
        let is_data = |row: &Row| {
            row.cells.iter().any(|cell| actions.is_word_for_one(cell))
                && !row.cells.iter().any(heads_the_actions)
        };
        let mut frame = sheet.frame(&is_data)?;
        frame.take_header_over_words();
        let (labels, cells) = column_of_actions(&mut frame, states, actions)?;
        self.tell(frame.notes(), warnings);
        let word = |cell: Cell| {
            if cell.meaning() == Meaning::Missing { String::new() } else { cell.to_string() }
        };
        let chosen = places(&Vec::from_iter(cells.into_iter().map(word)), actions)?;
        if labels.is_empty() {
            return Ok(Some(chosen));
        }
        let is_unnamed = frame.index.is_some_and(|index| frame.heading(index).is_empty());
        let mut by_state = vec![None; states.count];
        for (state, action) in states.places(&labels, is_unnamed)?.into_iter().zip(chosen) {
            by_state[state] = action;
        }
        Ok(Some(by_state))
    }
}

fn heads_the_actions(cell: &Cell) -> bool {
    heading::is_any(&cell.to_string(), &["action"])
}

/// Whether a policy has a column of the actions' names. A table of probabilities has those too, but above
/// its numbers or beside a column `probability`. Its first column is the states, whatever they are called.
fn gives_actions_by_name(sheet: &Sheet, actions: &Names) -> bool {
    let is_action = |cell: &&Cell| actions.is_word_for_one(cell);
    let is_no_probability =
        |cell: &Cell| cell.value().is_none() || actions.find(&cell.to_string()).is_some();
    let width = sheet.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let holds_actions = |from_the_right: usize| {
        let cells = sheet.rows.iter().filter_map(|row| row.cells.iter().nth_back(from_the_right));
        let is_headed = cells.clone().any(heads_the_actions);
        let mut cells = cells.skip_while(|cell| !is_action(cell)).peekable();
        (from_the_right == 0 || from_the_right + 1 < width || is_headed)
            && cells.peek().is_some()
            && cells.all(is_no_probability)
    };
    let is_long = |row: &Row| {
        let columns = Columns::of(&row.cells);
        columns.action.and(columns.probability).is_some()
    };
    (0..width).any(holds_actions) && !sheet.rows.iter().take(TOP).any(is_long)
}

/// The labels of the states, if there are any, and the cells of their actions.
fn column_of_actions(
    frame: &mut Frame<'_>,
    states: &Names,
    actions: &Names,
) -> Result<(Vec<String>, Vec<Cell>)> {
    let is_action = |cell: &Cell| actions.is_word_for_one(cell);
    // One row, perhaps under the states' names, is a column.
    if let [only] = frame.rows[..]
        && states.count > 1
        && only.cells.iter().all(is_action)
    {
        return Ok((frame.names()?, only.cells.clone()));
    }
    frame.find_index("state", &|cell| states.is_word_for_one(cell));
    let (found, others): (Vec<usize>, Vec<usize>) =
        frame.columns.iter().partition(|&&column| frame.cells(column).any(is_action));
    let [column] = found[..] else {
        refuse!("it has {} columns of actions; it must have one", found.len());
    };
    for other in others {
        match frame.index {
            None if other == 0 => frame.take_index(other),
            _ if other == 0 && !frame.holds_words(other) || is_idle(&frame.heading(other)) => {}
            _ => frame.drop_if_remarks(other)?,
        }
    }
    Ok((frame.labels()?, frame.cells(column).cloned().collect()))
}

/// The action that each word names, unless it is empty, as a terminal state's may be.
fn places(words: &[String], actions: &Names) -> Result<Vec<Option<usize>>> {
    words.iter().map(|word| (!word.is_empty()).then(|| actions.place(word)).transpose()).collect()
}

//! The states that a table lists.

use table::{Cell, Content, Frame, Meaning, Row, Sheet, heading};

use crate::{Array, Names, Result, Table, refuse, require};

/// The words of a heading over a column of states.
const HEADINGS: &str = "state states terminal terminals absorbing final end ends name names id x";

impl Table {
    /// The states that it lists. A bare number may be a position, and any other cell is a name.
    pub(crate) fn states(&self, states: &Names) -> Result<Vec<Cell>> {
        match &self.content {
            Content::Words(words) => Ok(words.iter().map(name).collect()),
            Content::Sheets(sheets) => listed(&sheets[0], states),
            _ => {
                let fits = |array: &Array| array.shape.is_empty() || array.is_list();
                let numbers = self.numbers("a list of states", fits)?;
                Ok(numbers.values.iter().map(|&number| Cell::Number(number, 0)).collect())
            }
        }
    }
}

fn name(label: impl Into<String>) -> Cell {
    Cell::text(label, Meaning::Word)
}

/// The states in a sheet: its column `state`, or else its one row or column.
fn listed(sheet: &Sheet, states: &Names) -> Result<Vec<Cell>> {
    let is_name = |cell: &Cell| states.is_word_for_one(cell);
    let is_data = |row: &Row| {
        row.cells.iter().any(is_name) || row.may_be_comment && states.has_marked_names()
    };
    let is_header = |row: &Row| row.cells.len() > 1 && row.filled().any(heads_the_states);
    if let Some(at) = sheet.rows.iter().position(is_header) {
        return flagged(&sheet.frame_under(at, &is_data)?);
    }
    if let [only] = &sheet.rows[..]
        && ![sheet.hints.header, sheet.hints.index].contains(&Some(true))
    {
        return Ok(only.cells.clone());
    }
    let mut frame = sheet.frame(&is_data)?;
    frame.take_header_over_words();
    require!(frame.numbers_on_top() != Some(vec![0]), "{}", frame.doubt_of_header());
    check_titles(&frame, states)?;
    frame.find_index("state", &is_name);
    // Beside a column of names stand things that are said of them, and beside pandas' index the states.
    let names = frame.index.filter(|&index| frame.holds_words(index) || frame.columns.is_empty());
    match (names, &frame.columns[..]) {
        (Some(column), _) | (None, &[column]) => Ok(frame.cells(column).cloned().collect()),
        (None, columns) => {
            refuse!("it has {} columns; call the one of states `state`", columns.len())
        }
    }
}

fn heads_the_states(cell: &Cell) -> bool {
    heading::is_any(&cell.to_string(), &["state", "states", "stateid", "statename"])
}

/// The column `state`, less the rows that a flag says are not terminal.
fn flagged(frame: &Frame<'_>) -> Result<Vec<Cell>> {
    let column = frame.header.iter().position(heads_the_states).unwrap_or(0);
    let flags = ["terminal", "isterminal", "done", "absorbing"];
    let flag = frame.columns.iter().find(|&&j| heading::is_any(&frame.heading(j), &flags));
    // People leave the flag of a state that is not terminal empty.
    let is_set =
        |row: &Row| flag.filter(|&&j| !row.cells[j].is_empty()).map_or(Ok(false), |&j| row.flag(j));
    let mut listed = Vec::new();
    for row in &frame.rows {
        if flag.is_none() || is_set(row)? {
            listed.push(name(row.label(column)?));
        }
    }
    Ok(listed)
}

/// A list has no length to show that a misspelt first name was skipped. So the line just above a column
/// of names must look like a title: it stands apart, is longer than any name, or has a heading's word.
fn check_titles(frame: &Frame<'_>, states: &Names) -> Result<()> {
    let first = frame.rows[0];
    let above =
        frame.sheet.rows.iter().find(|row| row.line + 1 == first.line && !row.may_be_comment);
    let Some(Row { line, cells, .. }) = above.filter(|_| first.cells.len() == 1) else {
        return Ok(());
    };
    let text = cells[0].to_string();
    let words = heading::words(&text);
    let names = Vec::from_iter(states.names().iter().map(|name| heading::words(name)));
    let is_longer = names.iter().all(|name| words.len() >= name.len() + 2);
    let is_heading = |word: &String| {
        let is_in_a_name = words.len() > 1 && names.iter().any(|name| name.contains(word));
        HEADINGS.split(' ').any(|known| known == word) && !is_in_a_name
    };
    let is_title = is_longer || words.iter().any(is_heading) || cells[0].is_number();
    if is_title || frame.sheet.hints.header.is_some() {
        return Ok(());
    }
    let advice = "If it is a title, say { file = \"…\", header = true }";
    Err(states.unknown(&text).advising(advice).within(format!("line {line}")))
}

//! A table whose entries are names: a policy's actions, or the terminal states.

use super::frame::id_rank;
use super::sheet::{Row, Sheet, key, skipped, width};
use crate::{Names, Result, require};

/// A sheet's column of labels, which may be empty, and its column of `names`, if it has one.
pub(super) fn words<'a>(
    sheet: &'a Sheet,
    names: &Names,
    states: Option<&Names>,
    notes: &mut Vec<String>,
) -> Result<Option<[Vec<&'a str>; 2]>> {
    if states.is_none()
        && let Some(listed) = listed(sheet)?
    {
        return Ok(Some([Vec::new(), listed]));
    }
    let is_in = |names: &Names, cell: &str| !sheet.is_number(cell) && names.find(cell).is_some();
    // The last row may be a terminal state's, with only its label.
    let end = &sheet.rows[sheet.rows.len() - 1];
    let is_full = |row: &&Row| row.cells.len() == end.cells.len() && row.filled().count() > 1;
    let last = Vec::from_iter(&sheet.rows.iter().rfind(is_full).unwrap_or(end).cells);
    let wide = last.len();
    let columns = || 0..last.len();
    if let ([top, _], Some(states)) = (&sheet.rows[..], states)
        && top.cells.iter().all(|cell| is_in(states, cell) && !is_in(names, cell))
        && top.cells.len() == wide
        && last.iter().all(|cell| is_in(names, cell))
    {
        // One row under the states' names is a column.
        return Ok(Some([top.cells.iter().collect(), last]));
    }
    // R's header lacks its corner, so cells are counted from the right.
    let cells = |j: usize| {
        sheet
            .rows
            .iter()
            .filter_map(move |row| row.cells.get((j + row.cells.len()).checked_sub(wide)?))
    };
    let below_top = |j: usize| cells(j).skip(usize::from(sheet.rows.len() > 1));
    let holds = |names: &Names, j: usize| below_top(j).any(|cell| is_in(names, cell));
    let named = states.filter(|_| wide > 1).and_then(|states| {
        let is_id = |&j: &usize| {
            !is_in(names, last[j])
                && cells(j).take_while(|cell| !sheet.is_number(cell)).any(|cell| id_rank(cell) > 2)
        };
        columns().find(|&j| holds(states, j)).or_else(|| columns().rfind(is_id))
    });
    let is_number = |j: usize| (j > 0 || wide == 1) && Some(j) != named && sheet.is_number(last[j]);
    let lists_names = states.is_none() && is_in(names, last[0]);
    if columns().any(is_number) && !lists_names || names.names().is_empty() {
        return Ok(None);
    }
    if sheet.rows.len() == 1 && named.is_none() {
        return Ok(Some([Vec::new(), last]));
    }
    let found = Vec::from_iter(columns().filter(|&j| Some(j) != named && holds(names, j)));
    require!(
        found.len() < 2,
        "it has {} columns of {}s; it must have one",
        found.len(),
        names.noun
    );
    let Some(column) = found.first().copied().or(Some(wide - 1).filter(|&j| Some(j) != named))
    else {
        return Ok(None);
    };
    let is_data = |row: &&Row| {
        let has = |names, j| row.cells.get(j).is_some_and(|cell| is_in(names, cell));
        has(names, column) || states.zip(named).is_some_and(|(states, j)| has(states, j))
    };
    let top = sheet.rows.iter().take_while(|row| !is_data(row)).count().min(sheet.rows.len() - 1);
    let (above, rows) = sheet.rows.split_at(top);
    width(rows)?;
    // Only a list of some states has no length to show that a misspelt first name was skipped.
    notes.extend(skipped(&above[..top.saturating_sub(usize::from(states.is_some()))]));
    let index = named.or((column > 0).then_some(0));
    let cells = |j: usize| rows.iter().map(move |row| &row.cells[j]);
    Ok(Some([index.into_iter().flat_map(cells).collect(), cells(column).collect()]))
}

/// The column `state` of a table that has others beside it, less the rows that a flag says are not terminal.
fn listed(sheet: &Sheet) -> Result<Option<Vec<&str>>> {
    let is_id = |name: &str| key(name).starts_with("state") && id_rank(name) > 0;
    let Some(at) =
        sheet.rows.iter().position(|row| row.filled().count() > 1 && row.filled().any(is_id))
    else {
        return Ok(None);
    };
    let header = &sheet.rows[at].cells;
    let rows = &sheet.rows[at + 1..];
    // R's header lacks its corner.
    let Some(shift) = width(rows)?.checked_sub(header.len()) else { return Ok(None) };
    let column = |is_it: &dyn Fn(&str) -> bool| Some(shift + header.iter().position(is_it)?);
    let flag = column(&|name| {
        ["terminal", "isterminal", "done", "absorbing"].contains(&key(name).as_str())
    });
    let is_terminal = |row: &&Row| {
        flag.is_none_or(|j| {
            !["", "0", "00", "false", "no", "n", "f"].contains(&key(&row.cells[j]).as_str())
        })
    };
    Ok(column(&is_id).map(|j| rows.iter().filter(is_terminal).map(|row| &row.cells[j]).collect()))
}

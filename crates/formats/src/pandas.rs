//! JSON with labels, in each of the forms that pandas writes.

use std::collections::HashMap;

use serde_json::value::RawValue;
use table::{Cell, Hints, Result, Sheet, refuse, require, unknown};

use crate::number::{CellReader, Entry, sheet_of};
use crate::object::{Object, is_list, is_object, parse};
use crate::{CELLS, Choices, Orient};

type Grid = Vec<Vec<Entry>>;

/// Whether an object is one table, and not several.
pub fn is_table(members: &[(String, &RawValue)]) -> bool {
    let is_row = |(_, value): &(String, &RawValue)| {
        parse(value, "").is_ok_and(|Object(cells)| cells.iter().all(is_flat))
    };
    member(members, "data").is_some_and(is_list)
        || !members.is_empty() && members.iter().all(is_row)
}

fn is_flat((_, value): &(String, &RawValue)) -> bool {
    !is_list(value) && !is_object(value)
}

fn member<'a>(members: &[(String, &'a RawValue)], key: &str) -> Option<&'a RawValue> {
    members.iter().find(|(name, _)| name == key).map(|(_, value)| *value)
}

/// The ways to take an object, or a list of objects or of rows with words.
pub fn sheets(value: &RawValue, choices: &Choices) -> Result<Vec<Sheet>> {
    if is_list(value) {
        return Ok(vec![rows(value, choices)?]);
    }
    let Object(members) = parse(value, "")?;
    if let Some(data) = member(&members, "data").filter(|data| is_list(data)) {
        return match member(&members, "schema") {
            Some(_) => Ok(vec![rows(data, choices)?]),
            None => Ok(vec![split(&members, data, choices)?]),
        };
    }
    let labels = members.iter().map(|(label, _)| Entry::Text(label.clone()));
    let values = members.iter().map(|(_, value)| *value);
    if members.iter().all(is_flat) {
        let row = |(label, value)| Ok(vec![label, entry(value)?]);
        let grid = labels.zip(values).map(row).collect::<Result<_>>()?;
        return Ok(vec![sheet(grid, false, Some(true), choices)?]);
    }
    require!(
        is_table(&members),
        "it holds {}; choose one with {{ file = \"…\", array = \"…\" }}",
        Vec::from_iter(members.iter().take(20).map(|(key, _)| key.as_str())).join(", ")
    );
    // A key that an object leaves out has the entry 0, as in a sparse table.
    let mut by_rows = records(values, Cell::Number(0.0, 0))?;
    label_rows(&mut by_rows, [Entry::Ready(Cell::Empty)].into_iter().chain(labels));
    let column = |j: usize| by_rows.iter().map(|row| row[j].clone()).collect();
    let by_columns = (0..by_rows[0].len()).map(column).collect();
    let grids = match choices.orient {
        Some(Orient::Columns) => vec![by_columns],
        Some(Orient::Index) => vec![by_rows],
        None => vec![by_columns, by_rows],
    };
    grids.into_iter().map(|grid| sheet(grid, true, None, choices)).collect()
}

/// A list of records, or of rows.
fn rows(list: &RawValue, choices: &Choices) -> Result<Sheet> {
    let rows: Vec<&RawValue> = parse(list, "")?;
    if rows.first().is_some_and(|row| is_object(row)) {
        return sheet(records(rows.into_iter(), Cell::Empty)?, true, None, choices);
    }
    sheet(rows.into_iter().map(entries).collect::<Result<_>>()?, false, None, choices)
}

/// `{ columns, index, data }`, where either kind of label may be left out.
fn split(members: &[(String, &RawValue)], data: &RawValue, choices: &Choices) -> Result<Sheet> {
    const KNOWN: [&str; 6] = ["columns", "index", "data", "name", "index_names", "column_names"];
    if let Some((key, _)) = members.iter().find(|(key, _)| !KNOWN.contains(&key.as_str())) {
        return Err(unknown("key", key, &KNOWN));
    }
    let labels = |key| member(members, key).map(entries).transpose().map_err(|e| e.within(key));
    let rows: Vec<&RawValue> = parse(data, "data")?;
    let mut grid: Grid = rows.into_iter().map(entries).collect::<Result<_>>()?;
    let columns = labels("columns")?;
    let index = labels("index")?;
    let width = columns.as_ref().or(grid.first()).map_or(0, Vec::len);
    let height = grid.len();
    require!(
        grid.iter().all(|row| row.len() == width),
        "each row of `data` must have {width} entries"
    );
    require!(
        index.as_ref().is_none_or(|index| index.len() == height),
        "`index` must have a label for each of the {height} rows of `data`"
    );
    let has_header = columns.is_some();
    grid.splice(..0, columns);
    let Some(index) = index else { return sheet(grid, has_header, None, choices) };
    let corner = labels("index_names")?.and_then(|mut names| names.pop());
    let corner = corner.unwrap_or(Entry::Ready(Cell::Empty));
    label_rows(&mut grid, has_header.then_some(corner).into_iter().chain(index));
    sheet(grid, has_header, Some(true), choices)
}

fn label_rows(grid: &mut Grid, labels: impl Iterator<Item = Entry>) {
    for (row, label) in grid.iter_mut().zip(labels) {
        row.insert(0, label);
    }
}

/// Objects as rows, under a header of all their keys.
fn records<'a>(objects: impl Iterator<Item = &'a RawValue>, absent: Cell) -> Result<Grid> {
    let absent = Entry::Ready(absent);
    let mut grid = vec![Vec::new()];
    let mut places = HashMap::new();
    for object in objects {
        let mut row = Vec::new();
        for (key, value) in parse::<Object<'_>>(object, "")?.0 {
            let place = *places.entry(key).or_insert_with_key(|key| {
                grid[0].push(Entry::Text(key.clone()));
                grid[0].len() - 1
            });
            row.resize(row.len().max(place + 1), absent.clone());
            row[place] = entry(value)?;
        }
        grid.push(row);
        require!(
            grid.len() * places.len() <= CELLS,
            "it is over the limit of {CELLS} cells; save it as CSV"
        );
    }
    grid.iter_mut().for_each(|row| row.resize(places.len(), absent.clone()));
    Ok(grid)
}

/// The entries of a list, or one entry.
fn entries(row: &RawValue) -> Result<Vec<Entry>> {
    match is_list(row) {
        true => parse::<Vec<_>>(row, "")?.into_iter().map(entry).collect(),
        false => Ok(vec![entry(row)?]),
    }
}

fn entry(value: &RawValue) -> Result<Entry> {
    if is_list(value) || is_object(value) {
        refuse!("it is nested too deep: a cell must be a number or a word");
    }
    Ok(match value.get() {
        "null" => Entry::Ready(Cell::Empty),
        text if text.starts_with('"') => Entry::Text(parse(value, "")?),
        text => Entry::Ready(CellReader::with_points().cell(text)),
    })
}

fn sheet(grid: Grid, header: bool, index: Option<bool>, choices: &Choices) -> Result<Sheet> {
    let index = index.or(choices.hints.index);
    let hints = Hints { header: Some(header), index, ..choices.hints.clone() };
    sheet_of((1..).zip(grid).collect(), choices.decimal, hints)
}

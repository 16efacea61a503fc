//! JSON with labels, in each of the forms that pandas writes.

use std::collections::HashMap;

use serde_json::value::RawValue;

use super::json::{Members, parse};
use super::sheet::{Row, Sheet};
use super::{Choices, Decimal, Orient};
use crate::{Result, limits, refuse, require, unknown};

type Grid = Vec<Vec<String>>;

/// Whether an object is one table, and not a model's tables or Gymnasium's.
pub(super) fn is_table(members: &[(String, &RawValue)]) -> bool {
    let is_flat = |value| {
        parse::<Members<'_>>(value, "").is_ok_and(|inner| inner.0.iter().all(|at| !is_nested(at.1)))
    };
    member(members, "data").is_some_and(|data| data.get().starts_with('['))
        || !members.is_empty() && members.iter().all(|at| is_flat(at.1))
}

fn is_nested(value: &RawValue) -> bool {
    value.get().starts_with(['[', '{'])
}

fn member<'a>(members: &[(String, &'a RawValue)], key: &str) -> Option<&'a RawValue> {
    members.iter().find(|at| at.0 == key).map(|at| at.1)
}

/// The ways to take an object, or a list of objects or of rows with words.
pub(super) fn sheets(value: &RawValue, orient: Option<Orient>) -> Result<Vec<Sheet>> {
    if value.get().starts_with('[') {
        return Ok(vec![rows(value)?]);
    }
    let Members(members) = parse(value, "")?;
    if let Some(data) = member(&members, "data").filter(|data| data.get().starts_with('[')) {
        let sheet =
            if member(&members, "schema").is_some() { rows(data) } else { split(&members, data) };
        return Ok(vec![sheet?]);
    }
    if !members.iter().any(|at| is_nested(at.1)) {
        let row = |(label, value): &(String, &RawValue)| Ok(vec![label.clone(), cell(value)?]);
        let rows = members.iter().map(row).collect::<Result<_>>()?;
        return Ok(vec![sheet(rows, false, Some(true))?]);
    }
    require!(
        is_table(&members),
        "it holds {}; choose one with {{ file = \"…\", array = \"…\" }}",
        Vec::from_iter(members.iter().take(20).map(|at| at.0.as_str())).join(", ")
    );
    // A key that a row leaves out is a move that it never makes.
    let mut grid = records(members.iter().map(|at| at.1), "0")?;
    let labels = [""].into_iter().chain(members.iter().map(|at| at.0.as_str()));
    grid.iter_mut().zip(labels).for_each(|(row, label)| row.insert(0, label.into()));
    let turned = (0..grid[0].len()).map(|j| grid.iter().map(|row| row[j].clone()).collect());
    let grids = [(Orient::Columns, turned.collect()), (Orient::Index, grid)];
    let grids = grids.into_iter().filter(|at| orient.is_none_or(|orient| orient == at.0));
    grids.map(|(_, grid)| sheet(grid, true, None)).collect()
}

/// A list of records, or of rows.
fn rows(list: &RawValue) -> Result<Sheet> {
    let rows: Vec<&RawValue> = parse(list, "")?;
    match rows.first().is_some_and(|row| row.get().starts_with('{')) {
        true => sheet(records(rows.into_iter(), "")?, true, None),
        false => sheet(rows.into_iter().map(cells).collect::<Result<_>>()?, false, Some(false)),
    }
}

/// `{ columns, index, data }`, where either kind of label may be left out.
fn split(members: &[(String, &RawValue)], data: &RawValue) -> Result<Sheet> {
    const KNOWN: [&str; 6] = ["columns", "index", "data", "name", "index_names", "column_names"];
    if let Some((key, _)) = members.iter().find(|at| !KNOWN.contains(&at.0.as_str())) {
        return Err(unknown("key", key, &KNOWN));
    }
    let labels =
        |key| member(members, key).map(cells).transpose().map_err(|error| error.within(key));
    let mut grid: Grid =
        parse::<Vec<_>>(data, "data")?.into_iter().map(cells).collect::<Result<_>>()?;
    let columns = labels("columns")?;
    let index = labels("index")?;
    let width = columns.as_ref().or(grid.first()).map_or(0, Vec::len);
    require!(
        grid.iter().all(|row| row.len() == width),
        "each row of `data` must have {width} entries"
    );
    require!(
        index.as_ref().is_none_or(|index| index.len() == grid.len()),
        "`index` must have a label for each of the {} rows of `data`",
        grid.len()
    );
    let has_header = columns.is_some();
    let has_index = index.is_some();
    let corner = labels("index_names")?.and_then(|mut names| names.pop()).unwrap_or_default();
    let is_named = has_index && (!corner.is_empty() || !has_header);
    grid.splice(..0, columns);
    let labels =
        (has_header && has_index).then_some(corner).into_iter().chain(index.into_iter().flatten());
    grid.iter_mut().zip(labels).for_each(|(row, label)| row.insert(0, label));
    sheet(grid, has_header, is_named.then_some(true))
}

/// Objects as rows, under a header of all their keys.
fn records<'a>(objects: impl Iterator<Item = &'a RawValue>, absent: &str) -> Result<Grid> {
    let mut grid = vec![Vec::new()];
    let mut places = HashMap::new();
    for object in objects {
        let mut row = Vec::new();
        for (key, value) in parse::<Members<'_>>(object, "")?.0 {
            let place = *places.entry(key).or_insert_with_key(|key| {
                grid[0].push(key.clone());
                grid[0].len() - 1
            });
            row.resize(row.len().max(place + 1), absent.to_owned());
            row[place] = cell(value)?;
        }
        grid.push(row);
        let limit = limits::CELLS;
        require!(
            grid.len() * places.len() <= limit,
            "it is over the limit of {limit} cells; save it as CSV"
        );
    }
    grid.iter_mut().for_each(|row| row.resize(places.len(), absent.to_owned()));
    Ok(grid)
}

/// The cells of a list, or one cell.
pub(super) fn cells(row: &RawValue) -> Result<Vec<String>> {
    match row.get().starts_with('[') {
        true => parse::<Vec<_>>(row, "")?.into_iter().map(cell).collect(),
        false => Ok(vec![cell(row)?]),
    }
}

fn cell(value: &RawValue) -> Result<String> {
    match value.get() {
        "null" => Ok(String::new()),
        text if text.starts_with('"') => Ok(parse::<String>(value, "")?.trim().into()),
        _ if is_nested(value) => {
            refuse!("it is nested too deep: a cell must be a number or a word")
        }
        text => Ok(text.into()),
    }
}

fn sheet(grid: Grid, header: bool, index: Option<bool>) -> Result<Sheet> {
    let rows = (1..).zip(grid).map(|(line, cells)| Row { line, cells: cells.into() });
    let choices = Choices {
        header: Some(header),
        index,
        decimal: Some(Decimal::Point),
        ..Choices::default()
    };
    Sheet::new(rows.collect(), &choices, false)
}

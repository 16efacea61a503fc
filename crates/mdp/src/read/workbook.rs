//! Excel's `.xlsx` workbooks.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use calamine::{Data, DataRef, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use super::sheet::{Row, Sheet};
use super::{Choices, cause};
use crate::{Error, Result, limits, refuse, require, unknown};

type Workbook = Xlsx<BufReader<File>>;

pub(super) fn sheet(path: &Path, choices: &Choices) -> Result<Sheet> {
    let open = || File::open(path).map(BufReader::new).map_err(cause);
    check_size(open()?)?;
    let mut workbook = Workbook::new(open()?).map_err(|e| cause(e).within("it is no workbook"))?;
    let all = workbook.sheets_metadata().to_vec();
    let all = Vec::from_iter(all.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet));
    let names = Vec::from_iter(all.iter().map(|sheet| sheet.name.as_str()));
    if let Some(name) = &choices.sheet {
        if !names.contains(&name.as_str()) {
            return Err(unknown("sheet", name, &names));
        }
        return Sheet::new(rows(&mut workbook, name)?, choices, false);
    }
    // A sheet that is hidden, empty or only lines of notes is not the table.
    let mut found = Vec::new();
    for sheet in all.iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
        let rows = rows(&mut workbook, &sheet.name)?;
        let is_table = |row: &Row| row.cells.len() > 1 || row.cells[0].parse::<f64>().is_ok();
        if all.len() == 1 || rows.iter().any(is_table) {
            found.push(rows);
        }
    }
    match <[_; 1]>::try_from(found) {
        Ok([rows]) => Sheet::new(rows, choices, false),
        Err(_) => refuse!(
            "it has the sheets {}; choose one with sheet = \"…\" beside its `file`",
            names.join(", ")
        ),
    }
}

/// Refuses a workbook that unpacks to too much. The sizes that a zip states may be missing or false, so
/// its bytes are counted.
fn check_size(file: BufReader<File>) -> Result<()> {
    let limit = limits::WORKBOOK_BYTES;
    let no_workbook = |error: Error| error.within("it is no workbook");
    let mut zip = ZipArchive::new(file).map_err(cause).map_err(no_workbook)?;
    let mut bytes = 0;
    for index in 0..zip.len() {
        let part = zip.by_index(index).map_err(cause).map_err(no_workbook)?;
        bytes += io::copy(&mut part.take(limit + 1 - bytes), &mut io::sink())
            .map_err(cause)
            .map_err(no_workbook)?;
        require!(bytes <= limit, "it unpacks to over the limit of {limit} bytes; save it as CSV");
    }
    Ok(())
}

/// The rows and columns that hold anything. Cells are taken one at a time, so that a stray one
/// far from the table takes no room.
fn rows(workbook: &mut Workbook, name: &str) -> Result<Vec<Row>> {
    let damaged = |error| Error(format!("its sheet `{name}` is damaged: {error}"));
    let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let mut rows = BTreeMap::<u32, BTreeMap<_, _>>::new();
    let mut columns = BTreeSet::new();
    while let Some(cell) = reader.next_cell().map_err(damaged)? {
        let text = match cell.get_value() {
            // With an exponent, it cannot be taken for a typed 1.200.
            DataRef::Float(number) if number.fract() != 0.0 => format!("{number:e}"),
            DataRef::DateTime(date) => format!("the date or time {date}"),
            value => Data::from(value.clone()).to_string().trim().to_owned(),
        };
        if !text.is_empty() {
            let (row, column) = cell.get_position();
            rows.entry(row).or_default().insert(column, text);
            columns.insert(column);
            let limit = limits::CELLS;
            require!(
                rows.len() * columns.len() <= limit,
                "its sheet `{name}` is over the limit of {limit} cells; save it as CSV"
            );
        }
    }
    let row = |(line, cells): (u32, BTreeMap<u32, String>)| Row {
        line: line as usize + 1,
        cells: columns.iter().map(|column| cells.get(column).map_or("", String::as_str)).collect(),
    };
    Ok(rows.into_iter().map(row).collect())
}

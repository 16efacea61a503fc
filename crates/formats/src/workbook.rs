//! Excel's `.xlsx` workbooks.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufReader, Read};

use calamine::{Data, Dimensions, Reader, SheetType, SheetVisible, Xlsx};
use table::{Cell, Error, Meaning, Result, Sheet, refuse, require, unknown};
use zip::ZipArchive;

use crate::number::{Entry, sheet_of};
use crate::{CELLS, Choices, cause};

/// The size of the largest workbook, once it is unpacked.
const UNPACKED_BYTES: u64 = 1 << 29;

type Workbook = Xlsx<BufReader<File>>;

pub fn sheet(file: BufReader<File>, choices: &Choices) -> Result<Sheet> {
    let mut zip = ZipArchive::new(file).map_err(no_workbook)?;
    check_size(&mut zip)?;
    let mut workbook = Workbook::new(zip.into_inner()).map_err(no_workbook)?;
    let name = choose(&mut workbook, choices)?;
    let within = |error: Error| error.within(format!("sheet `{name}`"));
    let mut grid = Grid::read(&mut workbook, &name).map_err(within)?;
    grid.check_formulas().map_err(within)?;
    let merged = workbook.merge_cells_by_sheet_name(&name).map_err(no_workbook)?;
    grid.fill(&merged).map_err(within)?;
    let row = |(row, cells): (&u32, &BTreeMap<u32, Data>)| {
        let entries = grid.columns.iter().map(|column| entry(cells.get(column)));
        (*row as usize + 1, entries.collect())
    };
    sheet_of(grid.rows.iter().map(row).collect(), choices.decimal, choices.hints.clone())
}

fn no_workbook(error: impl std::fmt::Display) -> Error {
    cause(error).within("it is no workbook, or a damaged one")
}

/// Refuses a workbook that unpacks to too much. The sizes that a zip states may be missing or false, so
/// its bytes are counted.
fn check_size(zip: &mut ZipArchive<BufReader<File>>) -> Result<()> {
    let mut bytes = 0;
    for index in 0..zip.len() {
        let mut part = zip.by_index(index).map_err(no_workbook)?.take(UNPACKED_BYTES + 1 - bytes);
        bytes += io::copy(&mut part, &mut io::sink()).map_err(no_workbook)?;
        require!(
            bytes <= UNPACKED_BYTES,
            "it unpacks to over the limit of {UNPACKED_BYTES} bytes; save it as CSV"
        );
    }
    Ok(())
}

/// The sheet that the user names, or the only one that is not hidden, empty or only lines of notes.
fn choose(workbook: &mut Workbook, choices: &Choices) -> Result<String> {
    let mut all = workbook.sheets_metadata().to_vec();
    all.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    let names = Vec::from_iter(all.iter().map(|sheet| sheet.name.as_str()));
    match (choices.sheet.as_deref(), &names[..]) {
        (Some(name), _) if !names.contains(&name) => return Err(unknown("sheet", name, &names)),
        (Some(name), _) | (None, &[name]) => return Ok(name.into()),
        (None, _) => {}
    }
    let mut tables = Vec::new();
    for sheet in all.iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
        if Grid::read(workbook, &sheet.name)?.is_table() {
            tables.push(&sheet.name);
        }
    }
    match tables[..] {
        [name] => Ok(name.clone()),
        _ => refuse!(
            "it has the sheets {}; choose one with sheet = \"…\" beside its `file`",
            names.join(", ")
        ),
    }
}

/// The cells that hold anything, by row and column, so that a stray one far from the table takes no room.
#[derive(Default)]
struct Grid {
    rows: BTreeMap<u32, BTreeMap<u32, Data>>,
    columns: BTreeSet<u32>,
    /// The row and the column of each formula, and the value that was saved with it.
    formulas: Vec<((u32, u32), Data)>,
}

impl Grid {
    fn read(workbook: &mut Workbook, name: &str) -> Result<Self> {
        let mut reader = workbook.worksheet_cells_reader(name).map_err(no_workbook)?;
        let mut grid = Self::default();
        while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(no_workbook)? {
            let (row, column) = cell.pos;
            let value = Data::from(cell.value);
            grid.formulas.extend(cell.formula.map(|_| (cell.pos, value.clone())));
            if value != Data::Empty && !matches!(&value, Data::String(s) if s.trim().is_empty()) {
                grid.rows.entry(row).or_default().insert(column, value);
                grid.columns.insert(column);
            }
            let cells = grid.formulas.len().max(grid.rows.len() * grid.columns.len());
            require!(cells <= CELLS, "it is over the limit of {CELLS} cells; save it as CSV");
        }
        Ok(grid)
    }

    fn is_table(&self) -> bool {
        let is_line = |cells: &BTreeMap<u32, Data>| {
            cells.len() == 1 && cells.values().all(|value| matches!(value, Data::String(_)))
        };
        !self.formulas.is_empty() || !self.rows.values().all(is_line)
    }

    /// A program that writes formulas does not work them out. It saves no value for them, or 0 for all.
    fn check_formulas(&self) -> Result<()> {
        let are_all_zero = self.formulas.iter().all(|(_, value)| *value == Data::Float(0.0));
        let unsaved = self.formulas.iter().find(|(_, value)| are_all_zero || *value == Data::Empty);
        let Some(((row, column), _)) = unsaved else { return Ok(()) };
        refuse!(
            "line {}, column {}: its formula has no saved value{}; work the sheet out in a \
             spreadsheet, and save the values in place of the formulas",
            row + 1,
            column + 1,
            if are_all_zero { " but 0, and nor has any other" } else { "" }
        )
    }

    /// Gives every cell of each merged range the value of its first.
    fn fill(&mut self, merged: &[Dimensions]) -> Result<()> {
        let mut filled = 0;
        for &Dimensions { start: (top, left), end: (bottom, right) } in merged {
            let Some(first) = self.rows.get(&top) else { continue };
            let Some(value) = first.get(&left).cloned() else { continue };
            let is_title = first.len() == 1 && matches!(value, Data::String(_));
            if is_title || bottom < top || right < left {
                continue;
            }
            let columns = Vec::from_iter(self.columns.range(left..=right));
            for (_, cells) in self.rows.range_mut(top..=bottom) {
                cells.extend(columns.iter().map(|&&column| (column, value.clone())));
                filled += columns.len();
                require!(filled <= CELLS, "it merges over the limit of {CELLS} cells");
            }
        }
        Ok(())
    }
}

fn entry(value: Option<&Data>) -> Entry {
    Entry::Ready(match value.unwrap_or(&Data::Empty) {
        Data::Empty => Cell::Empty,
        Data::Float(number) if number.is_finite() => Cell::Number(*number, 0),
        Data::Error(error) => Cell::text(error.to_string(), Meaning::Error),
        Data::DateTime(date) => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            Cell::text(format!("{year}-{month:02}-{day:02}"), Meaning::Date)
        }
        Data::DateTimeIso(text) | Data::DurationIso(text) => Cell::text(text, Meaning::Date),
        text => return Entry::Text(text.to_string()),
    })
}

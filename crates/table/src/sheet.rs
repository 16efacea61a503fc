//! A grid of cells, whether from text, a workbook or JSON.

use crate::{Cell, Meaning, Result, heading, refuse, require};

/// A line of a file, split into cells.
#[derive(Clone, Debug)]
pub struct Row {
    /// The line's number, from 1.
    pub line: usize,
    /// Its cells, from the left.
    pub cells: Vec<Cell>,
    /// Whether it begins as a comment does. It is data only if it begins with a name.
    pub may_be_comment: bool,
}

impl Row {
    /// A line that is no comment.
    pub fn new(line: usize, cells: Vec<Cell>) -> Self {
        Self { line, cells, may_be_comment: false }
    }

    /// The cells that hold anything.
    pub fn filled(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }

    /// Whether any cell stands for a number.
    pub fn has_number(&self) -> bool {
        self.cells.iter().any(Cell::is_number)
    }

    /// The number in a column, which is NaN if it is missing.
    pub fn number(&self, column: usize) -> Result<f64> {
        let cell = &self.cells[column];
        match cell.meaning() {
            Meaning::Number(value, _) => Ok(value),
            Meaning::Missing => Ok(f64::NAN),
            Meaning::Date => refuse!("{}: {cell} is a date, and not a number", self.place(column)),
            Meaning::Word | Meaning::Error => {
                refuse!("{}: `{cell}` is not a number", self.place(column))
            }
        }
    }

    /// Whether the flag in a column is set.
    pub fn flag(&self, column: usize) -> Result<bool> {
        let cell = &self.cells[column];
        match cell.value() {
            Some(0.0) => Ok(false),
            Some(1.0) => Ok(true),
            _ if heading::is_any(&cell.to_string(), &["no", "n", "f"]) => Ok(false),
            _ if heading::is_any(&cell.to_string(), &["yes", "y", "t", "x"]) => Ok(true),
            _ => refuse!("{}: `{cell}` is neither true nor false", self.place(column)),
        }
    }

    fn place(&self, column: usize) -> String {
        format!("line {}, column {}", self.line, column + 1)
    }

    /// The label in a column.
    pub fn label(&self, column: usize) -> Result<String> {
        self.cells[column].label().map_err(|error| error.within(self.place(column)))
    }
}

/// What a user or a format has said of a sheet's layout. `None` leaves it to the cells.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hints {
    /// Whether the first row is labels.
    pub header: Option<bool>,
    /// Whether the first column is labels.
    pub index: Option<bool>,
    /// The headings of columns to leave out.
    pub ignore: Vec<String>,
}

/// Cells with no empty row or column. Which of them are labels is still open.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    /// At least one row.
    pub rows: Vec<Row>,
    /// What has been said of it.
    pub hints: Hints,
    /// Whether it had one row of empty cells, as a row of missing numbers would be.
    pub had_a_blank_row: bool,
    /// Whether its two columns may be one, with decimal commas.
    pub may_be_split: bool,
    /// The words of a comment just above it, which may be a header from `numpy.savetxt`.
    pub comment: Vec<Cell>,
}

impl Sheet {
    /// What to tell someone whose two columns of numbers may be one.
    pub const SPLIT: &str = "its commas may mark decimals or separate cells; say which, with \
        { file = \"…\", decimal = \",\" } for decimal commas, or decimal = \".\" for cells";

    /// The sheet of some rows.
    pub fn new(mut rows: Vec<Row>, hints: Hints) -> Result<Self> {
        let blanks = rows.iter().filter(|row| row.filled().next().is_none()).count();
        rows.retain(|row| row.filled().next().is_some());
        require!(!rows.is_empty(), "it holds no numbers");
        drop_empty_columns(&mut rows);
        Ok(Self { rows, hints, had_a_blank_row: blanks == 1, ..Self::default() })
    }
}

fn drop_empty_columns(rows: &mut Vec<Row>) {
    // A title may stand in a column that the table does not use.
    let is_prose = |row: &&Row| row.filled().count() == 1 && !row.has_number();
    let titles = rows.iter().take_while(is_prose).count() % rows.len();
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let mut is_used = vec![false; width];
    for row in &rows[titles..] {
        for (is_used, cell) in is_used.iter_mut().zip(&row.cells) {
            *is_used |= !cell.is_empty();
        }
    }
    for row in rows.iter_mut() {
        let mut is_used = is_used.iter();
        row.cells.retain(|_| is_used.next() == Some(&true));
    }
    rows.retain(|row| row.filled().next().is_some());
}

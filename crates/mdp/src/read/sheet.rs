//! A grid of cells, whether from text, a workbook or JSON.

use csv::StringRecord;

use super::{Choices, Decimal};
use crate::{Error, Result, require};

/// A line of the file, by its number, split into cells. A header from a comment has line 0.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub line: usize,
    pub cells: StringRecord,
}

impl Row {
    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().filter(|cell| !cell.is_empty())
    }
}

/// Cells with no empty row or column and no row of totals. Which are labels is still open.
#[derive(Clone, Debug)]
pub(crate) struct Sheet {
    pub rows: Vec<Row>,
    pub decimal: Decimal,
    /// Whether it has a header, and whether its first column is labels, where the user has said.
    pub header: Option<bool>,
    pub index: Option<bool>,
    /// How many rows of empty cells it had.
    pub blanks: usize,
    /// Whether its two columns may be one with decimal commas.
    pub may_be_split: bool,
    /// The words of a comment just above it.
    pub comment: Vec<String>,
    /// What is worth telling the user.
    pub notes: Vec<String>,
}

impl Sheet {
    pub fn new(mut rows: Vec<Row>, choices: &Choices, has_semicolons: bool) -> Result<Self> {
        let all = rows.len();
        let mut notes = Vec::new();
        rows.retain(|row| row.filled().next().is_some());
        require!(!rows.is_empty(), "it holds no numbers");
        let cells = rows.iter().flat_map(|row| row.cells.iter().map(|cell| (row.line, cell)));
        let decimal = match choices.decimal {
            Some(decimal) => decimal,
            None => Decimal::of(cells, has_semicolons, &mut notes)?,
        };
        let &Choices { header, index, .. } = choices;
        let blanks = all - rows.len();
        let mut sheet = Self {
            rows,
            decimal,
            header,
            index,
            blanks,
            may_be_split: false,
            comment: Vec::new(),
            notes,
        };
        sheet.drop_footnotes();
        sheet.drop_empty_columns();
        sheet.drop_totals();
        Ok(sheet)
    }

    /// A last row of one cell is a note, unless that could be the label of a row with no numbers.
    fn drop_footnotes(&mut self) {
        let Some(end) = self.rows.iter().rposition(|row| row.filled().count() > 1) else { return };
        let is_note = |row: &Row| {
            let is_prose = |cell: &str| cell.contains(':') || cell.split(' ').count() > 3;
            !self.has_number(row) && (row.cells.len() == 1 || row.filled().all(is_prose))
        };
        let count = self.rows[end + 1..].iter().rev().take_while(|row| is_note(row)).count();
        // Below a title there may be a column of names, each alone in its row.
        if self.has_number(&self.rows[end]) {
            self.notes.extend(skipped(&self.rows.split_off(self.rows.len() - count)));
        }
    }

    fn drop_empty_columns(&mut self) {
        // A title may stand in a column that the table does not use.
        let is_title = |row: &&Row| row.filled().count() == 1 && !self.has_number(row);
        let titles = self.rows.iter().take_while(is_title).count() % self.rows.len();
        let mut used = vec![false; self.rows.iter().map(|row| row.cells.len()).max().unwrap_or(0)];
        for row in &self.rows[titles..] {
            used.iter_mut().zip(&row.cells).for_each(|(used, cell)| *used |= !cell.is_empty());
        }
        if used.contains(&false) {
            for Row { cells, .. } in &mut self.rows {
                *cells = cells.iter().zip(&used).filter(|at| *at.1).map(|at| at.0).collect();
            }
            self.rows.retain(|row| row.filled().next().is_some());
        }
    }

    /// A state may be called `total` too, so the numbers must bear the word out.
    fn drop_totals(&mut self) {
        let Some((last, above)) = self.rows.split_last() else { return };
        let adds_up = |(column, cell): (usize, &str)| {
            let Some(total) = self.value(cell) else { return true };
            let terms = above.iter().filter_map(|row| self.value(row.cells.get(column)?));
            let terms = Vec::from_iter(terms);
            // The first number may be the column's label.
            !terms.is_empty() && (is_sum(total, &terms) || is_sum(total, &terms[1..]))
        };
        if last.filled().next().is_some_and(is_total)
            && self.has_number(last)
            && above.iter().filter(|row| self.has_number(row)).count() > 1
            && last.cells.iter().enumerate().all(adds_up)
        {
            self.notes.push(totals_left_out(last));
            self.rows.pop();
        }
    }

    fn value(&self, cell: &str) -> Option<f64> {
        self.decimal.read(cell).filter(|number| !number.is_nan())
    }

    /// Whether a cell stands for a number, if only as `NA` or a spreadsheet's error does.
    pub fn is_number(&self, cell: &str) -> bool {
        !cell.is_empty() && self.decimal.read(cell).is_some()
            || cell.starts_with('#') && cell.ends_with(['!', '?', 'A'])
    }

    /// Whether a cell is a word. One that begins like a number may be a mistyped number instead.
    pub fn is_word(&self, cell: &str) -> bool {
        !cell.starts_with(|c: char| c.is_numeric() || "+-−.#$€£¥".contains(c))
            && self.decimal.read(cell).is_none()
    }

    pub fn has_number(&self, row: &Row) -> bool {
        row.cells.iter().any(|cell| self.is_number(cell))
    }

    /// Whether a row has no number, even a mistyped one such as `about 3`.
    pub fn may_be_units(&self, row: &Row) -> bool {
        let mut words = row.filled().flat_map(str::split_whitespace);
        !self.has_number(row)
            && !words.any(|word| word.starts_with(char::is_numeric) && !word.starts_with("1/"))
    }

    pub fn number(&self, row: &Row, column: usize) -> Result<f64> {
        self.decimal.read(&row.cells[column]).ok_or_else(|| no_number(row, column))
    }
}

pub(super) fn no_number(Row { line, cells }: &Row, column: usize) -> Error {
    let cell = &cells[column];
    let column = column + 1;
    let hint = match cell.contains(' ')
        && cell.bytes().all(|c| c.is_ascii_digit() || b" -".contains(&c))
    {
        true => "; if commas mark decimals, say { file = \"…\", decimal = \",\" }",
        false => "",
    };
    Error(format!("line {line}, column {column}: `{cell}` is not a number{hint}"))
}

/// Refuses rows that are not all of one width, and gives that width.
pub(super) fn width(rows: &[Row]) -> Result<usize> {
    require!(!rows.is_empty(), "it has no rows below its header");
    let first = rows[0].line;
    let width = rows[0].cells.len();
    for Row { line, cells } in rows {
        let count = cells.len();
        require!(
            count == width,
            "line {line} has {count} cells, where line {first} has {width}; a note must begin with #, \
             and a cell with a comma must be in quotes"
        );
    }
    Ok(width)
}

/// The note on lines that are neither a table's header nor its numbers.
pub(super) fn skipped<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Option<String> {
    let lines = Vec::from_iter(rows.into_iter().map(|row| row.line.to_string())).join(", ");
    (!lines.is_empty()).then(|| format!("line(s) {lines} were left out, as titles, units or notes"))
}

/// The note on a column of words that names nothing.
pub(super) fn left_out(name: &str) -> String {
    format!("the column `{name}` holds no numbers, so it was left out")
}

pub(super) fn totals_left_out(row: &Row) -> String {
    format!("line {} holds totals, so it was left out", row.line)
}

pub(super) fn is_total(label: &str) -> bool {
    ["total", "totals", "grandtotal", "rowtotal", "columntotal", "sum", "all", "overall"]
        .contains(&key(label).as_str())
}

/// Whether a total is the sum of some terms, but for rounding.
pub(super) fn is_sum(total: f64, terms: &[f64]) -> bool {
    let size: f64 = terms.iter().map(|term| term.abs()).sum();
    (terms.iter().sum::<f64>() - total).abs() <= 0.01 * size
}

/// A column's name as a key: `Next State (id)` is `nextstate`, and `s'` is `sp`.
pub(super) fn key(name: &str) -> String {
    let name = name.split(['(', '[', '（']).next().unwrap_or(name).replace(['\'', '’', '′'], "p");
    name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

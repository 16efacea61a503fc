//! A table with labels: a header, rows of one width, and what each column is for.

use std::collections::HashSet;

use crate::layout::is_cornerless;
use crate::{Array, Cell, Error, Result, Row, Sheet, heading, refuse, require, unknown};

/// The table in a sheet.
#[derive(Clone)]
pub struct Frame<'a> {
    /// Where it was found.
    pub sheet: &'a Sheet,
    /// A heading for each of the sheet's columns, or none.
    pub header: Vec<Cell>,
    /// At least one row of data.
    pub rows: Vec<&'a Row>,
    /// The column of the rows' labels.
    pub index: Option<usize>,
    /// The columns of data.
    pub columns: Vec<usize>,
    /// The rows that were left out, as titles, units, totals or notes.
    pub skipped: Vec<&'a Row>,
    /// The headings of the columns that were left out, though no one asked for that.
    pub dropped: Vec<String>,
}

impl<'a> Frame<'a> {
    pub(crate) fn new(
        sheet: &'a Sheet,
        header: Option<&Row>,
        rows: Vec<&'a Row>,
        skipped: Vec<&'a Row>,
    ) -> Result<Self> {
        let width = rows[0].cells.len();
        for row in &rows {
            require!(
                row.cells.len() == width,
                "line {} has {} cells, where line {} has {width}; a note must begin with #, and a \
                 cell with a comma must be in quotes",
                row.line,
                row.cells.len(),
                rows[0].line
            );
        }
        let header = match header {
            None => Vec::new(),
            Some(row) if row.cells.len() == width => row.cells.clone(),
            Some(row) if is_cornerless(row, &rows, width) => {
                [&[Cell::Empty], &row.cells[..]].concat()
            }
            Some(Row { line, cells, .. }) => refuse!(
                "the header on line {line} has {} cells, where the rows below have {width}",
                cells.len()
            ),
        };
        let columns = (0..width).collect();
        let mut frame =
            Self { sheet, header, rows, index: None, columns, skipped, dropped: vec![] };
        frame.drop_ignored()?;
        Ok(frame)
    }

    fn drop_ignored(&mut self) -> Result<()> {
        let headings = Vec::from_iter(self.header.iter().map(Cell::to_string));
        for name in &self.sheet.hints.ignore {
            let Some(ignored) = headings.iter().position(|heading| heading == name) else {
                let known = Vec::from_iter(headings.iter().map(String::as_str));
                return Err(unknown("column", name, &known).within("ignore"));
            };
            self.columns.retain(|&column| column != ignored);
        }
        Ok(())
    }

    /// A column's heading, which is empty if there is no header.
    pub fn heading(&self, column: usize) -> String {
        self.header.get(column).map(Cell::to_string).unwrap_or_default()
    }

    /// A column's cells, from the top.
    pub fn cells(&self, column: usize) -> impl Iterator<Item = &'a Cell> + Clone {
        self.rows.iter().map(move |row| &row.cells[column])
    }

    /// The labels of the rows, or none.
    pub fn labels(&self) -> Result<Vec<String>> {
        let Some(index) = self.index else { return Ok(Vec::new()) };
        self.rows.iter().map(|row| row.label(index)).collect()
    }

    /// The labels of the columns of data, or none.
    pub fn names(&self) -> Result<Vec<String>> {
        let headings = self.columns.iter().filter_map(|&column| self.header.get(column));
        headings.map(|cell| cell.label().map_err(|error| error.within("its header"))).collect()
    }

    /// The numbers in the columns of data.
    pub fn array(&self) -> Result<Array> {
        require!(!self.columns.is_empty(), "it holds no numbers");
        let shape = [self.rows.len(), self.columns.len()];
        let mut values = Vec::with_capacity(Array::check_shape(&shape)?);
        for row in &self.rows {
            for &column in &self.columns {
                values.push(row.number(column)?);
            }
        }
        let cells = self.rows.iter().flat_map(|row| self.columns.iter().map(|&j| &row.cells[j]));
        Ok(Array { decimals: Cell::fewest_decimals(cells), ..Array::new(&shape, values) })
    }

    /// The first row, if it may be a header of rising whole numbers, such as pandas' 0, 1, 2.
    pub fn numbers_on_top(&self) -> Option<Vec<usize>> {
        let is_open = self.header.is_empty() && self.sheet.hints.header.is_none();
        let cells = &self.rows.first().filter(|_| is_open && self.rows.len() > 1)?.cells;
        let beside_the_corner = &cells[usize::from(cells[0].is_word())..];
        let numbers: Vec<usize> =
            beside_the_corner.iter().map(Cell::whole).collect::<Option<_>>()?;
        (!numbers.is_empty() && numbers.is_sorted_by(|a, b| a < b)).then_some(numbers)
    }

    /// Takes the first row for the header.
    pub fn take_header(&mut self) {
        self.header = self.rows.remove(0).cells.clone();
    }

    /// Takes a first row of 0, 1, 2, … for the header if there are words below it.
    pub fn take_header_over_words(&mut self) {
        let counts = self.numbers_on_top().is_some_and(|numbers| numbers[0] == 0);
        if counts && self.rows[1].cells.iter().any(Cell::is_word) {
            self.take_header();
        }
    }

    /// Takes a column for the rows' labels.
    pub fn take_index(&mut self, index: usize) {
        self.columns.retain(|&column| column != index);
        self.index = Some(index);
    }

    /// Leaves a column out, with a note unless it is an index with no heading.
    pub fn drop_column(&mut self, dropped: usize) {
        self.columns.retain(|&column| column != dropped);
        self.dropped.extend(Some(self.heading(dropped)).filter(|heading| !heading.is_empty()));
    }

    /// Finds the column of the rows' labels, and leaves out any other that only tells rows apart. `noun`
    /// is what a row stands for, and `is_name` knows the names of those.
    pub fn find_index(&mut self, noun: &str, is_name: &dyn Fn(&Cell) -> bool) {
        if self.columns.len() < 2 {
            return;
        }
        let mut claims = Vec::new();
        for &column in &self.columns {
            let claim = self.claim(column, noun, is_name);
            claims.extend(claim.map(|claim| (claim, self.holds_words(column), column)));
        }
        if self.sheet.hints.index == Some(false) {
            claims.retain(|(claim, _, column)| *claim == Claim::HoldsNames && *column > 0);
        }
        claims.sort();
        for (claim, has_words, column) in claims {
            match claim {
                _ if self.index.is_none() => self.take_index(column),
                // More words may be data, which is for the caller to take or refuse.
                Claim::HoldsNames | Claim::StandsFirst if has_words => {}
                _ => self.drop_column(column),
            }
        }
    }

    /// Why a column may hold the rows' labels, if it may.
    fn claim(&self, column: usize, noun: &str, is_name: &dyn Fn(&Cell) -> bool) -> Option<Claim> {
        let heading = self.heading(column);
        let is_first = column == self.columns[0];
        let has_words = self.holds_words(column);
        let has_names = || self.cells(column).any(|cell| !cell.is_number() && is_name(cell));
        let is_over_numbers = || self.header[1..].iter().all(Cell::is_number);
        let is_corner = self.header.get(column).is_some_and(|corner| {
            corner.is_empty()
                || heading::is_any(&heading, &["from", "fromto", "to", "tofrom", "nextstate"])
                || !corner.is_number() && is_over_numbers() && self.are_labels(column)
        });
        let is_id = heading::is_id(&heading) && self.cells(column).all(|c| c.decimals().is_none());
        // An `index` may as well be one of prices.
        let is_index = heading::is_any(&heading, &["index", "level0"]) && self.are_labels(column);
        // A column of data may be headed by a name that looks like any of these.
        let is_open = is_first || !self.header.get(column).is_some_and(is_name);
        let keys = [noun, &format!("{noun}s"), &format!("{noun}id"), &format!("{noun}name")];
        if (is_first || has_words) && has_names() {
            Some(Claim::HoldsNames)
        } else if is_open && heading::is_any(&heading, &keys) {
            Some(Claim::SaysSo)
        } else if is_open && (is_id || is_index) {
            Some(Claim::IsId)
        } else if is_first && (has_words || is_corner || self.sheet.hints.index.is_some()) {
            Some(Claim::StandsFirst)
        } else {
            None
        }
    }

    /// Whether a column's cells are whole numbers, all different.
    fn are_labels(&self, column: usize) -> bool {
        let numbers = self.cells(column).filter_map(Cell::whole);
        HashSet::<usize>::from_iter(numbers).len() == self.rows.len()
    }

    /// Whether a column has words and no numbers.
    pub fn holds_words(&self, column: usize) -> bool {
        self.cells(column).all(|cell| cell.value().is_none())
            && self.cells(column).any(Cell::is_word)
    }

    /// Leaves out the columns of remarks, and refuses any other column of words.
    pub fn check_words(&mut self) -> Result<()> {
        for column in self.columns.clone() {
            if self.holds_words(column) {
                self.drop_if_remarks(column)?;
            }
        }
        Ok(())
    }

    /// Leaves out a column that nothing reads if its heading says that it holds remarks. Others may matter.
    pub fn drop_if_remarks(&mut self, column: usize) -> Result<()> {
        let heading = self.heading(column);
        if heading::is_remark(&heading) {
            self.drop_column(column);
            return Ok(());
        }
        let fault = match self.cells(column).find(|cell| cell.is_word()) {
            Some(word) => {
                format!("holds words such as `{word}`; if it is data, write it as numbers")
            }
            None => "is none that this table can have".into(),
        };
        require!(!heading.is_empty(), "column {}, which has no heading, {fault}", column + 1);
        Err(Error(format!("the column `{heading}` {fault}")).advising(self.how_to_ignore(column)))
    }

    /// The advice on a column that may be left out.
    pub fn how_to_ignore(&self, column: usize) -> String {
        let heading = self.heading(column);
        format!(
            "If the model does not depend on it, say {{ file = \"…\", ignore = [{heading:?}] }}"
        )
    }

    /// The refusal of a first row that may be labels or data.
    pub fn doubt_of_header(&self) -> Error {
        labels_or_data("its first row", "header")
    }

    /// The same for a first column.
    pub fn doubt_of_index(&self) -> Error {
        match self.heading(self.columns[0]).as_str() {
            "" => labels_or_data("its first column", "index"),
            heading => labels_or_data(&format!("its first column, `{heading}`,"), "index"),
        }
    }

    /// What the user should be told of the rows and columns that were left out.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.skipped.is_empty() {
            let lines = Vec::from_iter(self.skipped.iter().map(|row| row.line.to_string()));
            let lines = lines.join(", ");
            notes.push(format!("line(s) {lines} were left out, as titles, units, totals or notes"));
        }
        for heading in &self.dropped {
            notes.push(format!("the column `{heading}` was left out, as labels, totals or notes"));
        }
        notes
    }
}

/// Why a column may hold the rows' labels, from the best reason to the worst.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    HoldsNames,
    SaysSo,
    IsId,
    StandsFirst,
}

fn labels_or_data(line: &str, key: &str) -> Error {
    Error(format!(
        "{line} just counts, so it may be labels or data; say which, with {{ file = \"…\", {key} = true }} \
         for labels or {key} = false for data"
    ))
}

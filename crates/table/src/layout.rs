//! Which of a sheet's rows are its header and its data, and which are titles, units, totals and notes.

use std::collections::HashSet;

use crate::{Cell, Frame, Result, Row, Sheet, heading, require};

impl Sheet {
    /// The table in a sheet. A row for which `is_data` holds is never left out, however it looks.
    pub fn frame<'a>(&'a self, is_data: &dyn Fn(&'a Row) -> bool) -> Result<Frame<'a>> {
        let is_kept = |row: &&'a Row| !row.may_be_comment || is_data(row);
        let rows = Vec::from_iter(self.rows.iter().filter(is_kept));
        let last = rows.iter().rfind(|row| row.has_number() || is_data(row)).or(rows.last());
        let width = last.map_or(0, |row| row.cells.len());
        let begins_data = |row: &&'a Row| match row.cells.len() == width {
            true => is_data(row) || row.has_number() && !is_fact(row),
            false => row.cells[0].is_number() && !is_cornerless(row, &rows[1..], width),
        };
        let top = match self.hints.header {
            Some(false) => 0,
            _ => rows.iter().position(begins_data).unwrap_or(rows.len().min(1)),
        };
        let header = match self.hints.header {
            Some(false) => None,
            _ => header_above(&rows, top, width).or_else(|| {
                let is_header = self.hints.header.is_some() || has_labels_on_top(&rows[top..]);
                (is_header && top < rows.len()).then_some(top)
            }),
        };
        match header {
            Some(at) => self.frame_of(&rows[..at], Some(rows[at]), &rows[at + 1..], is_data),
            None => self.frame_of(&rows[..top], None, &rows[top..], is_data),
        }
    }

    /// The table under a header that is known to be the sheet's row `at`.
    pub fn frame_under<'a>(
        &'a self,
        at: usize,
        is_data: &dyn Fn(&'a Row) -> bool,
    ) -> Result<Frame<'a>> {
        let titles = Vec::from_iter(&self.rows[..at]);
        let is_kept = |row: &&'a Row| !row.may_be_comment || is_data(row);
        let below = Vec::from_iter(self.rows[at + 1..].iter().filter(is_kept));
        self.frame_of(&titles, Some(&self.rows[at]), &below, is_data)
    }

    fn frame_of<'a>(
        &'a self,
        titles: &[&'a Row],
        header: Option<&'a Row>,
        mut rows: &[&'a Row],
        is_data: &dyn Fn(&'a Row) -> bool,
    ) -> Result<Frame<'a>> {
        let mut skipped = titles.to_vec();
        while let [first, rest @ ..] = rows
            && header.is_some()
            && !is_data(first)
            && is_units(first)
            && rest.iter().any(|row| row.has_number())
        {
            skipped.push(first);
            rows = rest;
        }
        while let [rest @ .., last] = rows
            && !rest.is_empty()
            && !is_data(last)
            && (is_footnote(last, rest[0]) || is_totals(last, rest))
        {
            skipped.push(last);
            rows = rest;
        }
        require!(!rows.is_empty(), "it has no rows of numbers");
        skipped.sort_by_key(|row| row.line);
        Frame::new(self, header, rows.to_vec(), skipped)
    }
}

/// The header among the rows above the data, which begins at `top`. It has a cell over every column of
/// numbers. Of several such rows, titles and units say less.
fn header_above(rows: &[&Row], top: usize, width: usize) -> Option<usize> {
    let data = &rows[top..];
    let covers = |row: &Row| {
        let under = data.iter().take(1).flat_map(|first| first.cells.iter().skip(1).rev());
        row.cells.iter().rev().zip(under).all(|(name, cell)| !name.is_empty() || !cell.is_number())
    };
    let fits = |row: &Row| row.cells.len() == width || is_cornerless(row, data, width);
    let worth = |row: &Row| {
        let varies = row.cells[1..].windows(2).any(|pair| pair[0] != pair[1]);
        let names_rows = row.filled().any(names_the_rows);
        let distinct = HashSet::<&Cell>::from_iter(row.filled()).len();
        (row.cells.len(), varies, names_rows, distinct)
    };
    (0..top).filter(|&at| fits(rows[at]) && covers(rows[at])).max_by_key(|&at| worth(rows[at]))
}

fn names_the_rows(cell: &Cell) -> bool {
    let text = cell.to_string();
    heading::is_id(&text) || heading::is_any(&text, &["state", "states", "from", "index"])
}

/// Whether a first row that holds numbers is a header all the same: its corner is empty or names the rows,
/// or it has a word where the next row has a number.
fn has_labels_on_top(rows: &[&Row]) -> bool {
    let [first, below @ .., last] = rows else { return false };
    let second = below.iter().find(|row| row.has_number()).unwrap_or(last);
    let corner = &first.cells[0];
    let mut pairs = first.cells.iter().zip(&second.cells);
    corner.is_empty()
        || names_the_rows(corner)
        || pairs.any(|(name, cell)| name.is_word() && cell.value().is_some())
}

/// Whether a row may be a header as R writes it, with no corner over the column of labels.
pub(crate) fn is_cornerless(header: &Row, rows: &[&Row], width: usize) -> bool {
    let labels = || rows.iter().map(|row| &row.cells[0]);
    let is_label = |cell: &Cell| !cell.is_number() || cell.whole().is_some();
    // One cell over two columns of numbers is more often a title.
    let is_title = || {
        let is_prose = header.cells[0].to_string().contains(' ');
        labels().any(Cell::is_number) && (is_prose || !labels().map(Cell::whole).is_sorted())
    };
    header.cells.len() + 1 == width
        && header.cells.iter().all(is_label)
        && labels().all(is_label)
        && HashSet::<&Cell>::from_iter(labels()).len() == rows.len()
        && !(width == 2 && is_title())
}

/// Whether a row is a line of the title such as `Year,2024,,`.
fn is_fact(row: &Row) -> bool {
    row.cells.len() > 2 && row.filled().count() == 2 && row.cells[0].is_word()
}

/// Whether a row under the header has no number, even a mistyped one such as `about 3`. A row that holds
/// only its label is data, as a terminal state's may be.
fn is_units(row: &Row) -> bool {
    let begins_a_number =
        |word: &str| word.starts_with(char::is_numeric) && !word.starts_with("1/");
    let has_digits = |cell: &Cell| cell.to_string().split_whitespace().any(begins_a_number);
    let mut beside_the_label = row.cells.iter().skip(usize::from(row.cells.len() > 1));
    !row.has_number()
        && !row.filled().any(has_digits)
        && beside_the_label.any(|cell| !cell.is_empty())
}

/// Whether a last row is a note: one cell under a wider table, or prose.
fn is_footnote(row: &Row, first: &Row) -> bool {
    let is_prose = |cell: &Cell| {
        let text = cell.to_string();
        text.contains(':') || text.split(' ').count() > 3
    };
    !row.has_number()
        && first.cells.len() > 1
        && (row.cells.len() == 1 || row.filled().all(is_prose))
}

/// Whether a last row says that it is the totals of those above, and its numbers bear that out.
fn is_totals(row: &Row, above: &[&Row]) -> bool {
    let adds_up = |(column, cell): (usize, &Cell)| {
        let terms = above.iter().filter_map(|row| row.cells.get(column)?.value());
        cell.value().is_none_or(|total| is_sum(total, terms))
    };
    row.filled().next().is_some_and(|cell| heading::is_total(&cell.to_string()))
        && row.has_number()
        && above.len() > 1
        && row.cells.iter().enumerate().all(adds_up)
}

/// Whether a total is the sum of some terms, but for rounding.
pub fn is_sum(total: f64, terms: impl Iterator<Item = f64> + Clone) -> bool {
    let size: f64 = terms.clone().map(f64::abs).sum();
    (terms.sum::<f64>() - total).abs() <= 0.01 * size
}

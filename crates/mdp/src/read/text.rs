//! Text tables, as pandas, `numpy.savetxt`, R and spreadsheets save them.

use super::{Choices, cause};
use crate::transitions::COLUMNS;
use crate::{Array, Result, Table, refuse, require};

/// A line of the file, by its number, split into cells.
struct Row {
    line: usize,
    cells: csv::StringRecord,
}

pub fn table(text: &str, choices: &Choices) -> Result<Table> {
    let (rows, delimiter) = split(text)?;
    require!(!rows.is_empty(), "it holds no numbers");
    // Where commas do not separate cells, they are decimal points.
    let mut sheet = Sheet { rows, decimal_comma: matches!(delimiter, b';' | b'\t') };
    let skipped = sheet.take_out_notes();
    let mut readings = Vec::new();
    for header in choices.header.map_or_else(|| sheet.header_options(), |header| vec![header]) {
        for index in choices.index.map_or_else(|| sheet.index_options(header), |index| vec![index])
        {
            readings.push(sheet.read(header, index)?);
        }
    }
    // `numpy.savetxt` writes its header as a comment.
    let comment = text.lines().map_while(|line| line.trim_start().strip_prefix('#')).last();
    let names =
        comment.unwrap_or_default().split([',', ';', '\t', ' ']).filter(|name| !name.is_empty());
    let names: Vec<String> = names.map(key).collect();
    for array in readings.iter_mut().filter(|array| array.columns.is_empty()) {
        if names.len() == array.shape[1] && names.iter().any(|name| name == "state") {
            array.columns.clone_from(&names);
        }
    }
    Ok(Table { readings, skipped, ..Table::default() })
}

/// Whether a line is a comment. A spreadsheet's errors, such as `#DIV/0!`, begin as one does.
fn is_comment(line: &str) -> bool {
    const ERRORS: [&str; 7] = ["DIV/0!", "N/A", "NAME?", "NULL!", "NUM!", "REF!", "VALUE!"];
    let rest = line.trim_start().strip_prefix('#');
    rest.is_some_and(|rest| !ERRORS.iter().any(|error| rest.starts_with(error)))
}

/// A column's name as a key: `Next State` is `next_state`.
fn key(name: &str) -> String {
    name.to_lowercase().replace([' ', '-'], "_")
}

/// The rows that hold anything, and what separates their cells.
fn split(text: &str) -> Result<(Vec<Row>, u8)> {
    let text = text.replace("\r\n", "\n");
    let lines: Vec<(usize, &str)> = (1..)
        .zip(text.split(['\n', '\r']))
        .filter(|(_, line)| !is_comment(line) && !line.starts_with("sep="))
        .filter(|(_, line)| !line.trim_matches([' ', '\t', ',', ';']).is_empty())
        .collect();
    // The last line is data, so no label in it can hold another separator unquoted.
    let last = lines.last().map_or("", |(_, line)| line.trim());
    let unquoted: String = last.split('"').step_by(2).collect();
    let delimiter =
        b";\t,".iter().copied().find(|&mark| unquoted.contains(mark as char)).unwrap_or(b' ');

    let body = lines.iter().map(|(_, line)| *line).collect::<Vec<_>>().join("\n");
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(delimiter).trim(csv::Trim::All);
    let mut rows = Vec::new();
    for record in reader.from_reader(body.as_bytes()).into_records() {
        let mut cells = record.map_err(cause)?;
        let line = lines[cells.position().map_or(0, |at| at.line() as usize - 1)].0;
        if delimiter == b' ' {
            cells = cells.iter().filter(|cell| !cell.is_empty()).collect();
        }
        rows.push(Row { line, cells });
    }
    // A spreadsheet may add empty columns at the right.
    let filled =
        |row: &Row| row.cells.len() - row.cells.iter().rev().take_while(|c| c.is_empty()).count();
    let width = rows.iter().map(filled).max().unwrap_or(0);
    rows.iter_mut().for_each(|row| row.cells.truncate(width));
    rows.retain(|row| filled(row) > 0);
    Ok((rows, delimiter))
}

struct Sheet {
    rows: Vec<Row>,
    decimal_comma: bool,
}

impl Sheet {
    fn number(&self, cell: &str) -> Option<f64> {
        cell.parse().ok().or_else(|| match cell.to_lowercase().as_str() {
            "" | "na" => Some(f64::NAN),
            "true" => Some(1.0),
            "false" => Some(0.0),
            _ if self.decimal_comma => cell.replace('−', "-").replace(',', ".").parse().ok(),
            _ => cell.replace('−', "-").parse().ok(),
        })
    }

    /// Whether a cell is a name. One that begins like a number is a mistyped number instead.
    fn is_label(&self, cell: &str) -> bool {
        self.number(cell).is_none()
            && !cell.starts_with(|c: char| c.is_ascii_digit() || "+-−.#".contains(c))
    }

    /// Takes out the named columns after the first that hold only words, and gives their names.
    fn take_out_notes(&mut self) -> Vec<String> {
        let (header, data) = (&self.rows[0].cells, &self.rows[1..]);
        let is_note = |&column: &usize| {
            let cells = data.iter().filter_map(|row| row.cells.get(column));
            let mut filled = cells.filter(|cell| !cell.is_empty()).peekable();
            self.is_label(&header[column])
                && !COLUMNS.contains(&key(&header[column]).as_str())
                && filled.peek().is_some()
                && filled.all(|cell| self.is_label(cell))
        };
        let notes: Vec<usize> = (1..header.len()).filter(is_note).collect();
        let names = notes.iter().map(|&column| header[column].into()).collect();
        for Row { cells, .. } in self.rows.iter_mut().filter(|_| !notes.is_empty()) {
            *cells = (0..).zip(&*cells).filter(|c| !notes.contains(&c.0)).map(|c| c.1).collect();
        }
        names
    }

    /// The ways that the first row may be taken: as data (false), as labels (true), or either.
    fn header_options(&self) -> Vec<bool> {
        let first = &self.rows[0].cells;
        let labels = first.iter().filter(|cell| self.is_label(cell)).count();
        let rows_are_named = self.rows.len() > 1 && self.is_label(&self.rows[1].cells[0]);
        let only_names_its_row = labels == 1 && rows_are_named && self.is_label(&first[0]);
        if first[0].is_empty() || labels > 0 && !only_names_its_row {
            vec![true]
        } else if self.rows.len() > 1 && counts_from(0, first.iter().skip(labels)) {
            vec![false, true]
        } else {
            vec![false]
        }
    }

    /// The ways that the first column may be taken, below any header.
    fn index_options(&self, header: bool) -> Vec<bool> {
        let (first, data) = (&self.rows[0].cells, &self.rows[usize::from(header)..]);
        let column = || data.iter().map(|row| &row.cells[0]);
        let width = data.first().map_or(0, |row| row.cells.len());
        // pandas leaves the corner empty, and R's write.table leaves it out.
        let has_corner = header && (first[0].is_empty() || first.len() + 1 == width);
        let counts = match header {
            true => data.len() > 1 && (counts_from(0, column()) || counts_from(1, column())),
            false => data.len() > 2 && counts_from(0, column()),
        };
        match width > 1 {
            true if has_corner || column().all(|cell| self.is_label(cell)) => vec![true],
            true if counts => vec![false, true],
            _ => vec![false],
        }
    }

    fn read(&self, header: bool, index: bool) -> Result<Array> {
        let (data, skip) = (&self.rows[usize::from(header)..], usize::from(index));
        require!(data.first().is_some_and(|row| row.cells.len() > skip), "it holds no numbers");
        let width = data[0].cells.len();
        let mut values = Vec::with_capacity(Array::check_shape(&[data.len(), width - skip])?);
        for Row { line, cells } in data {
            let (count, first) = (cells.len(), data[0].line);
            require!(
                count == width,
                "line {line} has {count} cells, where line {first} has {width}"
            );
            for (column, cell) in (1..).zip(cells).skip(skip) {
                let Some(number) = self.number(cell) else {
                    refuse!("line {line}, column {column}: `{cell}` is not a number");
                };
                values.push(number);
            }
        }
        let mut array = Array::new(&[data.len(), width - skip], values);
        let Row { line, cells } = &self.rows[0];
        let names: Vec<&str> =
            cells.iter().skip(cells.len().saturating_sub(width - skip)).collect();
        if header {
            let count = cells.len();
            require!(
                count == width || index && count + 1 == width,
                "the header on line {line} has {count} cells, where the rows below have {width}"
            );
            if !counts_from(0, names.iter().copied()) {
                array.columns = names.iter().copied().map(key).collect();
            }
        }
        // The order of a list of transitions does not matter.
        if index && !array.columns.iter().any(|name| name == "next_state") {
            let labels: Vec<&str> = data.iter().map(|row| &row.cells[0]).collect();
            check_order(&labels, if header { &names } else { &[] })?;
        }
        Ok(array)
    }
}

fn counts_from<'a>(first: usize, cells: impl Iterator<Item = &'a str>) -> bool {
    (first..).zip(cells).all(|(count, cell)| cell.parse() == Ok(count))
}

/// Rows are taken in the file's order, so refuse labels that show another was meant.
fn check_order(rows: &[&str], columns: &[&str]) -> Result<()> {
    let numbers: Option<Vec<usize>> = rows.iter().map(|label| label.parse().ok()).collect();
    require!(
        numbers.is_none_or(|numbers| numbers.is_sorted()),
        "its rows are numbered out of order; sort them, since states go by position"
    );
    let (mut by_row, mut by_column) = (rows.to_vec(), columns.to_vec());
    by_row.sort_unstable();
    by_column.sort_unstable();
    require!(
        rows == columns || by_row != by_column,
        "its rows and columns have the same labels in different orders; put both in one order"
    );
    Ok(())
}

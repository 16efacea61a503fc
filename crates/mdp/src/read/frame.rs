//! A table with labels: which of a sheet's rows is its header, and which column names its rows.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::sheet::{Row, Sheet, key, left_out, no_number, skipped, width};
use crate::names::{count, number, whole};
use crate::{Array, Names, Result, refuse, require};

/// One way to take a sheet.
#[derive(Clone)]
pub(super) struct Frame<'a> {
    pub sheet: &'a Sheet,
    /// A name for each of the sheet's columns, or none.
    pub header: Vec<&'a str>,
    pub rows: &'a [Row],
    /// The column of labels.
    pub index: Option<usize>,
    /// The columns of numbers.
    pub columns: Vec<usize>,
    /// An unlikely frame is taken only if no likely one fits.
    is_likely: bool,
    /// Whether the sheet can be taken in no other way. Only then may labels make up for its shape.
    pub is_only: bool,
    /// Whether its first row is either data, or a header with an empty row below.
    pub may_lack_a_row: bool,
    pub notes: Vec<String>,
}

/// How well a frame serves, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Loose,
    Exact,
}

/// What `read` makes of the one frame that it takes best. `known` are the labels to expect, which
/// for `None` are the header's. A frame's notes are added to `notes`.
pub(super) fn choose<'a, T: PartialEq>(
    sheets: &'a [Sheet],
    known: Option<&Names>,
    notes: &mut Vec<String>,
    read: impl Fn(&mut Frame<'a>) -> Result<(T, Fit)>,
) -> Result<(T, Frame<'a>)> {
    let mut fitting = Vec::new();
    let mut refusals = Vec::new();
    for sheet in sheets {
        let headed = headers(sheet)?;
        let frames = Vec::from_iter(headed.iter().flat_map(|frame| frame.indexed(known)));
        let is_only = frames.len() == 1;
        for mut frame in frames.into_iter().map(|frame| Frame { is_only, ..frame }) {
            match read(&mut frame) {
                Ok((value, fit)) => fitting.push(((frame.is_likely, fit), value, frame)),
                Err(refusal) => refusals.push(refusal),
            }
        }
    }
    fitting.sort_by_key(|at| Reverse(at.0));
    let mut fitting = fitting.into_iter();
    let (rank, value, frame) = fitting.next().ok_or_else(|| refusals.swap_remove(0))?;
    if let Some((.., rival)) = fitting.find(|rival| rival.0 == rank && rival.1 != value) {
        require!(
            std::ptr::eq(frame.sheet, rival.sheet),
            "its outer keys may be columns, as pandas writes them, or rows; say which, with \
             {{ file = \"…\", orient = \"columns\" }} or orient = \"index\" for rows"
        );
        let (line, option) = match frame.rows.len() == rival.rows.len() {
            true => ("column", "index"),
            false => ("row", "header"),
        };
        refuse!("{}", labels_or_data(line, option));
    }
    notes.extend(frame.sheet.notes.iter().chain(&frame.notes).cloned());
    Ok((value, frame))
}

pub(super) fn labels_or_data(line: &str, option: &str) -> String {
    format!(
        "its first {line} just counts upwards, so it may be labels or data; say which, with \
         {{ file = \"…\", {option} = true }} for labels or {option} = false for data"
    )
}

/// The ways to part a sheet into a header and rows.
fn headers(sheet: &Sheet) -> Result<Vec<Frame<'_>>> {
    let Some(last) = sheet.rows.iter().rfind(|row| sheet.has_number(row)) else {
        let last = &sheet.rows[sheet.rows.len() - 1];
        return Err(no_number(last, last.cells.len() - 1).within("it holds no numbers"));
    };
    let wide = last.cells.len();
    // `Year,2024,,` is a line of the title.
    let is_remark =
        |row: &Row| wide > 2 && row.filled().count() == 2 && sheet.is_word(&row.cells[0]);
    let is_data = |row: &Row| match row.cells.len() == wide {
        true => sheet.has_number(row) && !is_remark(row),
        false => sheet.is_number(&row.cells[0]),
    };
    let top = sheet.rows.iter().position(is_data).filter(|_| sheet.header != Some(false));
    let (above, body) = sheet.rows.split_at(top.unwrap_or(0));
    let first = Vec::from_iter(&body[0].cells);

    // Words over every column of numbers are a header. Of several, titles and units say less.
    let covers = |names: &Vec<&str>| {
        let mut columns = names.iter().zip(&first).skip(1);
        columns.all(|(name, cell)| !name.is_empty() || !sheet.is_number(cell))
            || sheet.header == Some(true)
                && names.iter().filter(|name| sheet.is_word(name)).count() > 1
    };
    let worth = |at: usize, names: &[&str]| {
        let distinct: HashSet<_> = names.iter().filter(|name| !name.is_empty()).collect();
        let varies = names[1..].windows(2).any(|pair| pair[0] != pair[1]);
        (above[at].cells.len(), varies, names.iter().any(|name| id_rank(name) > 0), distinct.len())
    };
    let worded = (0..above.len())
        .filter_map(|at| Some((at, names(sheet, &above[at], body, wide).filter(covers)?)));
    if let Some((at, names)) = worded.max_by_key(|(at, names)| worth(*at, names)) {
        return Ok(vec![Frame::below(sheet, names, at)?]);
    }

    let plain = || Frame::new(sheet, Vec::new(), body, skipped(above));
    let Some(names) = names(sheet, &body[0], &body[1..], wide).filter(|_| body.len() > 1) else {
        return Ok(vec![plain()?]);
    };
    let headed = || Frame::below(sheet, names.clone(), above.len());
    let second = body[1..].iter().find(|row| sheet.has_number(row)).unwrap_or(&body[1]);
    let mut pairs = names.iter().zip(&second.cells);
    let is_header = first[0].is_empty()
        || id_rank(first[0]) > 0
        || first.len() < wide
            && (count(&first).is_some()
                || body[1..].iter().map(|row| &row.cells[0]).eq(first.iter().copied()))
        || pairs.any(|(name, cell)| sheet.is_word(name) && sheet.is_number(cell));
    let numbers = &first[usize::from(sheet.is_word(first[0]))..];
    let numbers: Vec<usize> =
        numbers.iter().map(|n| whole(n)).collect::<Option<_>>().unwrap_or_default();
    Ok(match sheet.header.or(is_header.then_some(true)) {
        Some(true) => vec![headed()?],
        None if first.iter().all(|cell| !cell.contains('.'))
            && numbers.iter().copied().eq(0..numbers.len().max(1)) =>
        {
            let plain = Frame { may_lack_a_row: sheet.blanks == 1, ..plain()? };
            [plain].into_iter().chain(headed().ok()).collect()
        }
        None if numbers.len() > 1 && numbers.is_sorted_by(|a, b| a < b) => {
            let headed = headed().ok().map(|mut headed| {
                headed.notes.push(format!("line {} was taken for a header", body[0].line));
                Frame { is_likely: false, ..headed }
            });
            [plain()?].into_iter().chain(headed).collect()
        }
        _ => vec![plain()?],
    })
}

/// A row as the header of `rows`, if it is as wide. R leaves out the corner over a column of labels.
fn names<'a>(sheet: &Sheet, row: &'a Row, rows: &[Row], width: usize) -> Option<Vec<&'a str>> {
    let has_labels = || {
        let labels = || rows.iter().map(|row| &row.cells[0]);
        let mut seen = HashSet::new();
        // One cell over two columns of numbers is more often a title.
        let is_title =
            width == 2 && (row.cells[0].contains(' ') || !labels().map(whole).is_sorted());
        labels().all(|label| {
            seen.insert(label) && (!sheet.is_number(label) || !is_title && whole(label).is_some())
        })
    };
    match width.checked_sub(row.cells.len())? {
        0 => Some(row.cells.iter().collect()),
        1 if has_labels() => Some([""].into_iter().chain(&row.cells).collect()),
        _ => None,
    }
}

/// How surely a column of this name holds the rows' labels. 0 is not at all.
pub(super) fn id_rank(name: &str) -> u8 {
    match key(name).as_str() {
        "state" | "states" | "stateid" | "idstate" | "statename" | "from" | "fromto" => 5,
        "id" | "index" | "name" => 4,
        // What pandas calls an index that it saved and read back as a column.
        key if key.starts_with("unnamed") => 2,
        _ => 0,
    }
}

impl<'a> Frame<'a> {
    fn new(
        sheet: &'a Sheet,
        header: Vec<&'a str>,
        rows: &'a [Row],
        note: Option<String>,
    ) -> Result<Self> {
        let width = width(rows)?;
        require!(
            header.is_empty() || header.len() == width,
            "its header has {} cells, where the rows below have {width}",
            header.len()
        );
        Ok(Self {
            sheet,
            header,
            rows,
            index: None,
            columns: (0..width).collect(),
            is_likely: true,
            is_only: true,
            may_lack_a_row: false,
            notes: note.into_iter().collect(),
        })
    }

    /// The rows below the header in row `at`, less any of units.
    fn below(sheet: &'a Sheet, header: Vec<&'a str>, at: usize) -> Result<Self> {
        // A row that holds only its label is data, as a terminal state's may be.
        let is_units = |row: &&Row| {
            let mut cells = row.cells.iter().skip(usize::from(header.len() > 1));
            sheet.may_be_units(row) && cells.any(|cell| !cell.is_empty())
        };
        let rest = &sheet.rows[at + 1..];
        let (units, rows) = rest.split_at(rest.iter().take_while(is_units).count());
        Self::new(sheet, header, rows, skipped(sheet.rows[..at].iter().chain(units)))
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = &'a str> + use<'a> {
        self.rows.iter().map(move |row| &row.cells[column])
    }

    /// The labels of the rows, or none.
    pub fn labels(&self) -> Vec<&'a str> {
        self.index.into_iter().flat_map(|column| self.cells(column)).collect()
    }

    /// The labels of the columns of numbers, or none.
    pub fn names(&self) -> Vec<&'a str> {
        self.columns.iter().filter_map(|&column| self.header.get(column).copied()).collect()
    }

    pub fn array(&self) -> Result<Array> {
        let shape = [self.rows.len(), self.columns.len()];
        let mut values = Vec::with_capacity(Array::check_shape(&shape)?);
        require!(!self.columns.is_empty(), "it holds no numbers");
        for row in self.rows {
            for &column in &self.columns {
                values.push(self.sheet.number(row, column)?);
            }
        }
        Ok(Array::new(&shape, values))
    }

    fn holds_words(&self, column: usize) -> bool {
        !self.cells(column).any(|cell| self.sheet.is_number(cell))
            && self.cells(column).any(|cell| self.sheet.is_word(cell))
    }

    /// How surely a column holds the rows' labels. 0 is not at all.
    fn rank(&self, column: usize, known: &Names, is_matrix: bool) -> u8 {
        let sheet = self.sheet;
        let cells = || self.cells(column);
        let is_first = column == 0;
        let words = self.holds_words(column);
        let is_known = |cell: &str| known.find(cell).is_some();
        let is_label = |cell| number(cell).is_none() || whole(cell).is_some() || is_known(cell);
        let is_name = |cell: &str| !cell.is_empty() && number(cell).is_none() && is_known(cell);
        let id = self.header.get(column).map_or(0, |name| id_rank(name));
        // A matrix's own states may be called `id` or `name`.
        let is_id =
            id > 0 && (is_first || words || sheet.index.is_none() && !(is_matrix && id == 4));
        // An `index` may as well be one of prices.
        let is_measure = || {
            key(self.header[column]) == "index"
                && !words
                && !cells().all(is_known)
                && count(&Vec::from_iter(cells())).is_none()
        };
        let is_corner = || match &self.header[..] {
            ["", ..] => true,
            [corner, rest @ ..] => {
                number(corner).is_none()
                    && rest.iter().all(|name| number(name).is_some())
                    && cells().all(is_label)
                    && Names::new("", &Vec::from_iter(cells())).count == self.rows.len()
            }
            [] => false,
        };
        match sheet.index {
            _ if self.columns.len() == 1 => 0,
            Some(false) => 0,
            _ if (is_first || words) && cells().any(is_name) => 6,
            _ if is_id && cells().all(is_label) && !is_measure() => id,
            _ if is_first && words => 3,
            said => u8::from(is_first && (said.is_some() || is_corner())),
        }
    }

    /// The ways to part its columns into labels, notes and numbers.
    fn indexed(&self, known: Option<&Names>) -> Vec<Self> {
        let own = Names::new("state", if known.is_some() { &[][..] } else { &self.header });
        let is_matrix = known.is_none();
        let known = known.unwrap_or(&own);
        let ranks = Vec::from_iter(self.columns.iter().map(|&j| self.rank(j, known, is_matrix)));
        let mut frame = self.clone();
        frame.index = (0..ranks.len()).rev().filter(|&j| ranks[j] > 0).max_by_key(|&j| ranks[j]);
        frame.columns.retain(|&j| {
            let is_note = j > 0 && ranks[j] == 0 && self.holds_words(j);
            let name = || self.header.get(j).map_or((j + 1).to_string(), |name| name.to_string());
            frame.notes.extend(is_note.then(|| left_out(&name())));
            ranks[j] == 0 && !is_note
        });
        if let ([], Some(states @ 1..)) = (&frame.columns[..], frame.index) {
            // A column of states beside pandas' own index is the data.
            frame.columns = vec![states];
            frame.index = Some(0);
        }
        if frame.index.is_some() || self.sheet.index.is_some() || frame.columns.len() < 2 {
            return vec![frame];
        }

        // Numbers that could be labels, with no header to say that they are.
        let first = Vec::from_iter(self.cells(0));
        let are_states = first.iter().all(|cell| known.find(cell).is_some())
            && Names::new("", &first).count == first.len();
        let order = count(&first);
        if order.is_none() && !are_states {
            return vec![frame];
        }
        let counts = order.is_some_and(|order| order.is_sorted())
            && first.iter().all(|cell| !cell.contains('.'));
        let is_likely = match !self.header.is_empty() && self.sheet.rows[0].line > 0 {
            true => counts && first.len() > 1,
            false => counts && first.len() > 2 && first[0] == "0",
        };
        let columns = frame.columns[1..].to_vec();
        let is_likely = is_likely && frame.is_likely;
        let mut indexed = Self { index: Some(0), columns, is_likely, ..frame.clone() };
        indexed.notes.extend((!is_likely).then(|| "its first column was taken for labels".into()));
        vec![frame, indexed]
    }
}

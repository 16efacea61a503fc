//! Text into cells. People write numbers with a percent sign, thousands separators or a decimal comma.

use std::collections::HashMap;

use table::{Cell, Hints, Meaning, Result, Row, Sheet, refuse};

use crate::Decimal;

/// How programs write a missing value. `Na` and `None` may be names, so they are not here.
const MISSING: [&str; 11] =
    ["NULL", "\\N", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NaT"];

/// A cell of a format that has numbers of its own, before it is known how its texts write theirs.
#[derive(Clone)]
pub enum Entry {
    Text(String),
    Ready(Cell),
}

/// The sheet of some rows of entries, each after its line.
pub fn sheet_of(
    rows: Vec<(usize, Vec<Entry>)>,
    said: Option<Decimal>,
    hints: Hints,
) -> Result<Sheet> {
    let texts = rows.iter().flat_map(|(line, entries)| {
        entries.iter().filter_map(|entry| match entry {
            Entry::Text(text) => Some((*line, text.trim())),
            Entry::Ready(_) => None,
        })
    });
    let mut reader = CellReader::new(texts, said, false)?;
    let mut cell = |entry| match entry {
        Entry::Text(text) => reader.cell(text.trim()),
        Entry::Ready(cell) => cell,
    };
    let row =
        |(line, entries): (_, Vec<_>)| Row::new(line, entries.into_iter().map(&mut cell).collect());
    Sheet::new(rows.into_iter().map(row).collect(), hints)
}

/// Makes the cells of one table.
pub struct CellReader {
    decimal: Decimal,
    /// The texts so far that are not plain numbers, so that each is read and kept once.
    texts: HashMap<String, Cell>,
}

impl CellReader {
    /// The reader of a table with these texts, each after its line. They show which mark is the decimal
    /// one, unless that is `said`. `has_semicolons` is whether those separate the cells.
    pub fn new<'a>(
        texts: impl Iterator<Item = (usize, &'a str)> + Clone,
        said: Option<Decimal>,
        has_semicolons: bool,
    ) -> Result<Self> {
        let decimal = match said {
            Some(decimal) => decimal,
            None if has_semicolons || texts.clone().any(|(_, text)| text.contains(',')) => {
                shown_mark(texts, has_semicolons)?
            }
            None => Decimal::Point,
        };
        Ok(Self { decimal, texts: HashMap::new() })
    }

    pub fn with_points() -> Self {
        Self { decimal: Decimal::Point, texts: HashMap::new() }
    }

    pub fn cell(&mut self, text: &str) -> Cell {
        if text.is_empty() {
            return Cell::Empty;
        }
        if let Some(cell) = self.texts.get(text) {
            return cell.clone();
        }
        let meaning = self.meaning(text);
        // As labels, 007 is not 7, and long numbers would lose their last digits.
        let is_padded = matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
        match meaning {
            Meaning::Number(value, decimals)
                if text.parse() == Ok(value) && value.abs() < 1e15 && !is_padded =>
            {
                Cell::Number(value, decimals)
            }
            _ => self.texts.entry(text.into()).or_insert(Cell::text(text, meaning)).clone(),
        }
    }

    /// The table's own mark decides only where the two would give different numbers.
    fn meaning(&self, text: &str) -> Meaning {
        let other = if self.decimal == Decimal::Point { Decimal::Comma } else { Decimal::Point };
        match parse(text, self.decimal).or_else(|| parse(text, other)) {
            _ if MISSING.contains(&text) => Meaning::Missing,
            Some((value, decimals)) if !value.is_nan() => Meaning::Number(value, decimals),
            _ if text.eq_ignore_ascii_case("true") => Meaning::Number(1.0, 0),
            _ if text.eq_ignore_ascii_case("false") => Meaning::Number(0.0, 0),
            _ if is_error(text) => Meaning::Error,
            _ => Meaning::Word,
        }
    }
}

/// Whether some text begins with one of a spreadsheet's errors.
pub fn is_error(text: &str) -> bool {
    let errors = ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];
    errors.iter().any(|error| text.starts_with(error))
}

/// The decimal mark that a table's texts show. It matters only to one such as 1,200 or 1.200.
fn shown_mark<'a>(
    texts: impl Iterator<Item = (usize, &'a str)>,
    has_semicolons: bool,
) -> Result<Decimal> {
    let mut shows_points = false;
    let mut shows_commas = false;
    let mut either = None;
    for (line, text) in texts.filter(|(_, text)| text.contains(['.', ','])) {
        match (parse(text, Decimal::Point), parse(text, Decimal::Comma)) {
            (Some(_), None) => shows_points = true,
            (None, Some(_)) => shows_commas = true,
            (Some(_), Some(_)) if either.is_none() || text.contains(',') => {
                either = Some((line, text))
            }
            _ => {}
        }
    }
    if shows_points == shows_commas
        && let Some((line, text)) = either
        && (shows_commas || has_semicolons || text.contains(','))
    {
        refuse!(
            "line {line}: the comma or point in `{text}` may mark decimals or thousands; say which \
             marks decimals, with {{ file = \"…\", decimal = \",\" }} or decimal = \".\""
        );
    }
    Ok(if shows_commas && !shows_points { Decimal::Comma } else { Decimal::Point })
}

/// A text's number under one mark, and how many decimals it shows.
fn parse(text: &str, decimal: Decimal) -> Option<(f64, u8)> {
    if decimal == Decimal::Point
        && let Ok(value) = text.parse()
    {
        return Some((value, decimals(text)));
    }
    let (mark, other) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let bare = text.strip_suffix('%').map_or(text, str::trim_end).replace('−', "-");
    let (whole, rest) = bare.split_at(bare.find([mark, 'e', 'E']).unwrap_or(bare.len()));
    let is_separator = |c: &char| [other, '\'', '’'].contains(c) || c.is_whitespace();
    let separator = whole.chars().find(is_separator).unwrap_or(other);
    let groups = Vec::from_iter(whole.trim_start_matches(['+', '-']).split(separator));
    let may_lead = matches!(groups[0].len(), 1..=3) && !groups[0].starts_with('0');
    if rest.contains(other) || groups[1..].iter().any(|group| !may_lead || group.len() != 3) {
        return None;
    }
    let plain = whole.replace(separator, "") + &rest.replace(mark, ".");
    let value: f64 = plain.parse().ok()?;
    if !text.ends_with('%') {
        return Some((value, decimals(&plain)));
    }
    // Moving the point gives 7% the very bits of 0.07, which dividing may not.
    let share = format!("{plain}e-2").parse().unwrap_or(value / 100.0);
    Some((share, decimals(&plain).saturating_add(2)))
}

/// How many decimals a plain number shows: 3 for `0.250`, and 4 for `2.50e-2`.
fn decimals(plain: &str) -> u8 {
    let (digits, exponent) = plain.split_once(['e', 'E']).unwrap_or((plain, "0"));
    let after_the_point = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    (after_the_point as f64 - exponent.parse().unwrap_or(0.0)) as u8
}

//! A table for people to read.

use super::Sentence;
use crate::number::{MISSING, size};

#[derive(Default)]
pub(crate) struct Table {
    pub caption: Vec<Sentence>,
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
    /// The sizes of the groups of columns that belong together, from the left. A writer that lacks the
    /// room may break the table between two groups, and then repeats the first group in each part.
    pub column_groups: Vec<usize>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Cell {
    /// Words, perhaps a user's.
    Text(String),
    /// One of our numbers, already rounded.
    Number(String),
    /// The two ends of an interval.
    Interval([String; 2]),
    /// Words that a reader must not miss.
    Alarm(String),
}

impl Table {
    /// A table with no caption, that is never broken.
    pub fn new(
        header: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        let header = header.into_iter().map(Into::into).collect();
        Self { header, rows: rows.into_iter().collect(), ..Self::default() }
    }

    /// Whether a column has numbers alone, and so is aligned right.
    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().all(|row| matches!(row[column], Cell::Number(_) | Cell::Interval(_)))
    }

    /// Takes a column out.
    pub fn remove(&mut self, column: usize) {
        self.header.remove(column);
        for row in &mut self.rows {
            row.remove(column);
        }
    }
}

impl Cell {
    pub fn text(words: impl Into<String>) -> Self {
        Self::Text(words.into())
    }

    pub fn interval(ends: [f64; 2]) -> Self {
        Self::Interval(ends.map(size))
    }

    /// The place of a number that does not exist.
    pub fn missing() -> Self {
        Self::Number(MISSING.into())
    }

    /// Its letters, in no format.
    pub fn plain(&self) -> String {
        match self {
            Self::Text(text) | Self::Number(text) | Self::Alarm(text) => text.clone(),
            Self::Interval([lower, upper]) => format!("[{lower}, {upper}]"),
        }
    }
}

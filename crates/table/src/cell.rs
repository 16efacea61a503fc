//! One cell of a sheet, which may serve as a number or as a label.

use std::fmt::{self, Display};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::{Result, refuse};

/// What a cell holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// Nothing.
    Empty,
    /// A finite number that is its own label, and how many decimals it was written with.
    Number(f64, u8),
    /// Anything else, as it was written. A log repeats its few words, so they are shared.
    Text(Arc<(String, Meaning)>),
}

/// What a cell's text stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// Itself.
    Word,
    /// A number and its decimals, as `12.5%`, `1,200.5` or `007` does.
    Number(f64, u8),
    /// A missing value, as `NA` does.
    Missing,
    /// A spreadsheet's error, such as `#DIV/0!`.
    Error,
    /// A spreadsheet's date or time.
    Date,
}

impl Cell {
    /// The cell of some text.
    pub fn text(text: impl Into<String>, meaning: Meaning) -> Self {
        Self::Text(Arc::new((text.into(), meaning)))
    }

    /// What it stands for.
    pub fn meaning(&self) -> Meaning {
        match self {
            Self::Empty => Meaning::Missing,
            Self::Number(value, decimals) => Meaning::Number(*value, *decimals),
            Self::Text(text) => text.1,
        }
    }

    /// Whether it holds nothing.
    pub fn is_empty(&self) -> bool {
        *self == Self::Empty
    }

    /// Its number, if it has one.
    pub fn value(&self) -> Option<f64> {
        match self.meaning() {
            Meaning::Number(value, _) => Some(value),
            _ => None,
        }
    }

    /// Its number, if it is 0, 1, 2, … and was written with no decimals.
    pub fn whole(&self) -> Option<usize> {
        match *self {
            Self::Number(value, 0) if value >= 0.0 && value.fract() == 0.0 => Some(value as usize),
            _ => None,
        }
    }

    /// How many decimals it was written with, if it is a fraction.
    pub fn decimals(&self) -> Option<u8> {
        match self.meaning() {
            Meaning::Number(value, decimals) if value.fract() != 0.0 => Some(decimals),
            _ => None,
        }
    }

    /// The fewest decimals that any fraction among some cells was written with, or 0 if there is none.
    pub fn fewest_decimals<'a>(cells: impl Iterator<Item = &'a Self>) -> u8 {
        cells.filter_map(Self::decimals).min().unwrap_or(0)
    }

    /// Whether it stands where a number would, if only as `NA` or an error does.
    pub fn is_number(&self) -> bool {
        !self.is_empty() && !matches!(self.meaning(), Meaning::Word | Meaning::Date)
    }

    /// Whether it is a word. One that begins like a number may be a mistyped number instead.
    pub fn is_word(&self) -> bool {
        let begins_a_number = |c: char| c.is_numeric() || "+-−.$€£¥".contains(c);
        matches!(self, Self::Text(text) if !self.is_number() && !text.0.starts_with(begins_a_number))
    }

    /// The cell as the name of something, or why it can be none.
    pub fn label(&self) -> Result<String> {
        match self.meaning() {
            _ if self.is_empty() => refuse!("a label is missing"),
            Meaning::Missing | Meaning::Error => refuse!(
                "`{self}` stands for a missing value, and is no name; remove the rows that have it, or \
                 if it is a name, spell it otherwise"
            ),
            Meaning::Date => refuse!(
                "the label {self} is a date, as a spreadsheet makes of `1-2` or `3/4`; format the \
                 labels as text, and type them again"
            ),
            Meaning::Word | Meaning::Number(..) => Ok(self.to_string()),
        }
    }
}

impl Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Number(value, _) => value.fmt(f),
            Self::Text(text) => text.0.fmt(f),
        }
    }
}

// No cell holds NaN, so each equals itself.
impl Eq for Cell {}

impl Hash for Cell {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self {
            Self::Empty => {}
            // Adding zero turns −0 into 0, which it equals.
            Self::Number(value, _) => (value + 0.0).to_bits().hash(hasher),
            Self::Text(text) => text.0.hash(hasher),
        }
    }
}

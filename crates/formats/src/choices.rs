//! What a user may say of a file that could be read in several ways.

use table::Hints;

/// How to take one table from a file. `None` goes by the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choices {
    /// Which array of an archive, or which key of a JSON object.
    pub array: Option<String>,
    /// Which sheet of a workbook.
    pub sheet: Option<String>,
    /// The mark before a fraction.
    pub decimal: Option<Decimal>,
    /// What the outer keys of a JSON object of objects are.
    pub orient: Option<Orient>,
    /// Which rows and columns are labels, and which to leave out.
    pub hints: Hints,
}

/// The mark before a number's fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

/// What the outer keys of a JSON object of objects are, in pandas' words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Orient {
    /// The columns.
    Columns,
    /// The rows.
    Index,
}

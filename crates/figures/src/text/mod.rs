//! Reports as plain text, for a terminal.

mod audit;
mod finding;
mod inspection;
mod slopes;
mod summary;

use textwrap::{Options, WordSplitter};

pub use self::audit::audit;
pub use self::finding::finding;
pub use self::inspection::inspection;
pub use self::summary::summary;
use crate::Selection;
use crate::names::{statement, title};
use crate::selection::thinned;

/// Sentences are wrapped at this width.
const WIDTH: usize = 100;
/// The most horizons that are shown for one case.
const HORIZONS: usize = 9;

/// What the claims among some bounds say.
fn statements(selection: &Selection, names: &[&str]) -> String {
    wrapped(names.iter().filter_map(|name| {
        let claim = selection.claim(name)?;
        let when = claim.when.as_ref().map(|when| format!(", when {when}")).unwrap_or_default();
        Some(format!("{} {}{when}.", statement(name, claim), claim.bound))
    }))
}

/// Rows in columns, under a header. The first `left` columns are aligned left, and the rest right.
fn grid(
    left: usize,
    header: impl IntoIterator<Item = impl ToString>,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let header = header.into_iter().map(|cell| cell.to_string()).collect();
    let rows: Vec<Vec<String>> = [header].into_iter().chain(rows).collect();
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().filter(|(_, (_, width))| **width > 0);
        let cells = cells.map(|(column, (cell, &width))| {
            if column < left { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_string() + "\n"
    };
    if rows.len() > 1 { rows.iter().map(line).collect() } else { String::new() }
}

/// The same, as several tables if one would be too wide. Each has the first `lead` columns, and then
/// as many whole `groups` of the others as fit.
fn banded(
    [left, lead]: [usize; 2],
    groups: impl IntoIterator<Item = usize>,
    header: Vec<String>,
    rows: Vec<Vec<String>>,
) -> String {
    let band = |from: usize, to: usize| {
        let part = |row: &Vec<String>| [&row[..lead], &row[from..to]].concat();
        grid(left, part(&header), rows.iter().map(part))
    };
    let mut bands = Vec::new();
    let mut from = lead;
    let mut to = lead;
    for size in groups {
        if to > from && band(from, to + size).lines().any(|line| line.chars().count() > WIDTH) {
            bands.push(band(from, to));
            from = to;
        }
        to += size;
    }
    joined(bands.into_iter().chain([band(from, to)]))
}

fn wrapped(sentences: impl IntoIterator<Item = String>) -> String {
    // Names and flags stay whole, so that they can be copied.
    let lines = Options::new(WIDTH).subsequent_indent("  ").break_words(false);
    let lines = lines.word_splitter(WordSplitter::NoHyphenation);
    sentences.into_iter().map(|sentence| textwrap::fill(&sentence, &lines) + "\n").collect()
}

/// Paragraphs, with a blank line between those that are not empty.
fn joined(paragraphs: impl IntoIterator<Item = String>) -> String {
    paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty()).collect::<Vec<_>>().join("\n")
}

//! A report's numbers in tables: all of them for programs, and the chief ones for people.

mod latex;
mod markdown;
mod reach;
mod results;
mod table;
mod tidy;
mod unicode;

pub(crate) use self::results::{column, readings, row};
pub(crate) use self::table::{Cell, Table};
pub use self::tidy::csv;
use crate::{Result, Selection};

/// What a table is written as.
pub enum Format {
    /// Tidy, with every digit.
    Csv,
    /// GitHub's Markdown.
    Markdown,
    /// LaTeX, whose labels are made of this name.
    Latex(String),
}

/// The results or, given an ε, when they come to stay under it. With them come the remarks on how
/// their cases were chosen.
pub fn write(
    asked: &Selection,
    reach: Option<f64>,
    format: &Format,
) -> Result<(String, Vec<String>)> {
    asked.require_deltas()?;
    asked.filter.measure.as_deref().map(|measure| asked.with(measure)).transpose()?;
    if asked.filter.area && asked.filter.best.is_empty() {
        return Err(
            "--area is for --best; CSV has every area, under names such as rmspbe_area".into()
        );
    }
    let series = asked.compared()?;
    let selection = &asked.best(&series)?;
    let reaches =
        reach.map(|epsilon| reach::Reaches::new(selection, series, epsilon)).transpose()?;
    let tables = |abreast| match &reaches {
        Some(reaches) => vec![reaches.table()],
        None => Table::all(selection, abreast),
    };
    let text = match format {
        Format::Csv => reaches.as_ref().map_or_else(|| csv(selection), reach::Reaches::csv),
        Format::Markdown => markdown::markdown(&tables(usize::MAX)),
        // A column is too narrow for several bounds at once.
        Format::Latex(name) => latex::latex(&tables(1), name),
    };
    Ok((text, selection.remarks.clone()))
}

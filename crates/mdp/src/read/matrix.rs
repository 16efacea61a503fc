//! A matrix of transitions with labels, whose rows and columns need not be the same states.

use super::frame::{Fit, Frame, choose};
use super::join::{repeated, spread};
use super::sheet::{Sheet, is_sum, is_total};
use crate::array::index;
use crate::names::{count, number, unprefixed};
use crate::probability::is_about_one;
use crate::tables::check_count;
use crate::{Array, Error, Names, Result, Tables, limits, require};

/// The square matrix in some sheets, and its states.
pub(crate) fn matrix(
    sheets: &[Sheet],
    tables: &Tables,
    notes: &mut Vec<String>,
) -> Result<(Array, Names)> {
    let read = |frame: &mut Frame<'_>| {
        drop_totals(frame)?;
        let (array, states) = square(frame, tables)?;
        // Only the sums tell which way round an object of objects is.
        let mut sums = array.values.chunks(states.count).map(|row| row.iter().sum::<f64>());
        let is_exact =
            sheets.len() == 1 || sums.all(|sum| sum == 0.0 || sum.is_nan() || is_about_one(sum));
        Ok(((array, states), if is_exact { Fit::Exact } else { Fit::Loose }))
    };
    let ((array, mut states), _) = choose(sheets, None, notes, read)?;
    states.by_number = by_number(&array, &states, tables, notes);
    Ok((array, states))
}

/// Whether the bare numbers in `terminal` and `start` are the labels of a matrix. They are positions
/// unless only labels make sense of them.
fn by_number(array: &Array, states: &Names, tables: &Tables, notes: &mut Vec<String>) -> bool {
    let start = tables.get("start").and_then(|start| start.array()).filter(|a| a.shape.is_empty());
    let numbers = tables.terminal_numbers().into_iter().chain(start.map(|start| start.values[0]));
    let both = |number: f64| Some((number, states.find(&number.to_string())?));
    let Some(both) = numbers.map(both).collect::<Option<Vec<_>>>() else { return false };
    let Some(&(number, _)) = both.iter().find(|at| at.0 != at.1 as f64) else { return false };
    let is_empty = |state: usize| array.row(state).iter().all(|p| *p == 0.0);
    let is_position = |&(number, named): &(f64, usize)| {
        index(number, states.count, String::new).is_ok_and(|at| is_empty(at) || !is_empty(named))
    };
    let are_positions = both.iter().all(is_position);
    notes.extend(are_positions.then(|| {
        format!(
            "{number} in `terminal` or `start` was taken for a position from 0, which is {}; for \
             the state called {number}, write \"{number}\"",
            states.one(number as usize)
        )
    }));
    !are_positions
}

/// Leaves out a last column that sums the others, and its row.
fn drop_totals(frame: &mut Frame<'_>) -> Result<()> {
    let Some(name) = frame.names().pop().filter(|name| is_total(name)) else { return Ok(()) };
    let (array, last) = (frame.array()?, frame.columns.len() - 1);
    let rows = || array.values.chunks(last + 1);
    // A state that is always entered half of the time would pass for a total.
    if last > 0
        && rows().all(|row| is_sum(row[last], &row[..last]))
        && rows().any(|row| row[last] > 0.6)
    {
        frame.columns.pop();
        if frame.rows.len() > 1 && frame.labels().pop().is_some_and(is_total) {
            frame.rows = &frame.rows[..frame.rows.len() - 1];
        }
        frame.notes.push(format!("the column `{name}` holds totals, so it was left out"));
    }
    Ok(())
}

fn square(frame: &mut Frame<'_>, tables: &Tables) -> Result<(Array, Names)> {
    let (array, rows, columns) = (frame.array()?, frame.labels(), frame.names());
    let is_square = array.shape[0] == array.shape[1];
    let counts = |labels: &[&str]| count(labels).is_some_and(|order| order.is_sorted());
    // Rows 0, 1, 2 beside columns 1, 2, 3 may be three states, or four of which one is terminal.
    let is_shifted = is_square
        && counts(&rows)
        && counts(&columns)
        && frame.header[0].is_empty()
        && columns.iter().filter_map(|name| number(name)).any(|column| {
            rows.iter().all(|row| number(row) != Some(column))
                && !tables.terminal_numbers().contains(&column)
        });
    frame.notes.extend(is_shifted.then(|| {
        "its rows and columns count from different numbers, and were taken for the same states"
            .into()
    }));
    // Such rows are only pandas' or R's own index, so a chance match with a column means nothing.
    let has_words = columns.iter().all(|label| number(label).is_none());
    let is_indexed = is_shifted || is_square && counts(&rows) && has_words;
    let spellings = [(rows.clone(), columns.clone()), (unprefixed(&rows), unprefixed(&columns))];
    let shared = spellings.into_iter().find(|(rows, columns)| {
        let states = Names::new("state", rows);
        let found = columns.iter().filter(|name| states.find(name).is_some()).count();
        found > 0 && (found == columns.len() || !is_indexed)
    });
    require!(
        is_square || shared.is_some() && frame.is_only,
        "its shape is {:?}; it must be [s][s'], with a row and a column for each state, or a list \
         with the columns `state` and `next_state`",
        array.shape
    );
    // With no label in common, the rows and the columns are the same states in the same order.
    let (rows, columns) = shared.unwrap_or_else(|| {
        let labels =
            if rows.is_empty() || is_indexed && !columns.is_empty() { columns } else { rows };
        (labels.clone(), labels)
    });
    let named = Names::new("state", &rows);
    if rows.is_empty() || rows == columns && (named.count < rows.len() || rows.contains(&"")) {
        let states = Names::counted("state", array.shape[0]);
        return Ok((array, states));
    }
    require!(!rows.contains(&"") && !columns.contains(&""), "a row or a column has no label");

    let rowless = columns.iter().filter(|name| named.find(name).is_none());
    let all = Names::new("state", &Vec::from_iter(rows.iter().chain(rowless)));
    check_count(all.count, "states", limits::STATES)?;
    let sorted = all.clone().sorted();
    let is_rising = named.numbers().is_some_and(|numbers| numbers.is_sorted());
    let states = if is_rising || sorted.names().is_empty() { sorted } else { all };
    let places = |labels: &[&str], line: &str| {
        // A column is looked up as the row that it matched, where there is one.
        let place =
            |label: &&str| states.place(named.find(label).map_or(label, |row| &named.names()[row]));
        let places: Vec<usize> = labels.iter().map(place).collect::<Result<_>>()?;
        match repeated(&places) {
            Some(twice) => Err(Error(format!("it has two {line}s for {}", states.one(twice)))),
            None => Ok(places),
        }
    };
    let (rows, columns) = (places(&rows, "row")?, places(&columns, "column")?);
    Ok((spread(&array.values, (&rows, &columns), [states.count; 2], 0.0)?, states))
}

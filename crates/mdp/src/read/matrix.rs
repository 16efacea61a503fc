//! A matrix of transitions with labels, whose rows and columns need not be the same states.

use super::frame::{Fit, Frame, choose};
use super::join::{repeated, spread};
use super::sheet::{Sheet, is_sum, is_total, key, totals_left_out};
use crate::array::index;
use crate::names::{count, first_word, number, stripped, unprefixed};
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
        check_direction(frame)?;
        drop_totals(frame, tables)?;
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

/// Its numbers. A table of counts leaves a cell blank for a move that was never made.
fn entries(frame: &Frame<'_>, tables: &Tables) -> Result<Array> {
    let mut array = frame.array()?;
    let cells = frame.rows.iter().flat_map(|row| frame.columns.iter().map(|&j| &row.cells[j]));
    for (entry, _) in
        array.values.iter_mut().zip(cells).filter(|at| tables.normalize && at.1.is_empty())
    {
        *entry = 0.0;
    }
    Ok(array)
}

/// Counts have no sums to show that they are the wrong way round, but their labels may.
fn check_direction(frame: &mut Frame<'_>) -> Result<()> {
    let rows = frame.labels();
    let columns = frame.names();
    let begin = |labels: &[&str], word| {
        labels.iter().all(|label| first_word(label).is_some_and(|at| key(at.0) == word))
    };
    let only = |these, those, word| begin(these, word) && !begin(those, word);
    require!(
        rows.is_empty()
            || columns.is_empty()
            || !only(&columns, &rows, "from") && !only(&rows, &columns, "to"),
        "its labels say that a move goes from a column to a row; it must be transposed"
    );
    // pandas gives the name of the rows a row of its own, and then the corner names the columns.
    let is_axis = |name: &&str| {
        ["from", "s", "state"].contains(&key(name).as_str()) && !columns.contains(name)
    };
    if rows.len() > 1 && is_axis(&rows[0]) && frame.rows[0].filled().count() == 1 {
        frame.rows = &frame.rows[1..];
    } else if let Some(corner) = frame.index.and_then(|j| frame.header.get(j))
        && ["to", "tofrom", "next", "nextstate", "sp"].contains(&key(corner).as_str())
    {
        frame.notes.push(format!(
            "its corner says `{corner}`, but a move was taken to go from a row to a column; if it does not, transpose it"
        ));
    }
    Ok(())
}

/// Leaves out a first or last column of totals, and a row of them.
fn drop_totals(frame: &mut Frame<'_>, tables: &Tables) -> Result<()> {
    let array = entries(frame, tables)?;
    let names = frame.names();
    let rows = || array.values.chunks(frame.columns.len());
    // A state that is always entered half of the time would pass for a total.
    let is_the_sum = |&j: &usize| {
        rows().all(|row| is_sum(row[j], &[&row[..j], &row[j + 1..]].concat()))
            && rows().any(|row| row[j] > 0.6)
    };
    let mut ends = [names.len().saturating_sub(1), 0].into_iter().filter(|_| names.len() > 1);
    // A row and a column of one name that both sum the others are totals in any language.
    let is_both = |j: usize| {
        let Some(i) = frame.labels().iter().position(|label| *label == names[j]) else {
            return false;
        };
        let others =
            |k: usize| Vec::from_iter(rows().enumerate().filter(|at| at.0 != i).map(|at| at.1[k]));
        names.len() > 2 && (0..names.len()).all(|k| is_sum(array.row(i)[k], &others(k)))
    };
    let total = ends.find(is_the_sum).filter(|&j| is_total(names[j]) || is_both(j));
    if let Some(j) = total {
        frame.columns.remove(j);
        frame.notes.push(format!("the column `{}` holds totals, so it was left out", names[j]));
    }
    let labels = frame.labels();
    let kept = frame.names();
    let is_totals = |label| {
        (is_total(label) || total.is_some_and(|j| names[j] == label))
            && !kept.iter().any(|name| is_total(name))
    };
    match labels[..] {
        _ if kept.is_empty() => {}
        [_, .., last] if is_totals(last) => {
            frame.notes.extend(frame.rows.split_off_last().map(totals_left_out))
        }
        [first, _, ..] if is_totals(first) => {
            frame.notes.extend(frame.rows.split_off_first().map(totals_left_out))
        }
        _ => {}
    }
    Ok(())
}

fn square<'a>(frame: &mut Frame<'a>, tables: &Tables) -> Result<(Array, Names)> {
    let array = entries(frame, tables)?;
    let rows = frame.labels();
    let columns = frame.names();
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
    let matched = |rows: &[&'a str]| {
        let own = Names::new("state", rows);
        let places = own.find_all(&columns).filter(|_| own.count == rows.len() && !is_indexed)?;
        Some((rows.to_vec(), Vec::from_iter(places.into_iter().map(|row| rows[row]))))
    };
    let overlap = |(rows, columns): &(Vec<&str>, Vec<&str>)| {
        let states = Names::new("state", rows);
        let found = columns.iter().filter(|name| states.find(name).is_some()).count();
        found > 0 && (found == columns.len() || !is_indexed)
    };
    let spellings = [(rows.clone(), columns.clone()), (unprefixed(&rows), unprefixed(&columns))];
    let shared = matched(&rows)
        .or_else(|| spellings.into_iter().find(overlap))
        .or_else(|| matched(&stripped(&rows).min_by_key(|rows| rows[0].len())?));
    require!(
        is_square || shared.is_some() && frame.is_only,
        "its shape is {:?}; it must be [s][s'], with a row and a column for each state, or a list \
         with the columns `state` and `next_state`{}",
        array.shape,
        match frame.header.len() {
            1..=8 => format!(
                ", and its columns are {}",
                frame.header.join(", ").trim_start_matches(", ")
            ),
            _ => String::new(),
        }
    );
    if shared.is_none()
        && !is_indexed
        && !rows.is_empty()
        && !columns.is_empty()
        && !counts(&columns)
    {
        require!(
            count(&rows).is_none() || !has_words,
            "its rows are numbered out of order, so they may not follow its columns; give them the columns' names"
        );
        frame.notes.push("its rows and columns share no label, and were taken for the same states in the same order".into());
    }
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
    let rows = places(&rows, "row")?;
    let columns = places(&columns, "column")?;
    Ok((spread(&array.values, (&rows, &columns), [states.count; 2], 0.0)?, states))
}

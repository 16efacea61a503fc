//! A matrix of transitions with labels, whose rows and columns need not be the same states.

use table::{Cell, Frame, Row, Sheet, heading, is_sum};

use super::{Reading, direction, either_way};
use crate::entries::index;
use crate::names::{count, number, only_count, repeated, stripped, unprefixed};
use crate::probability::is_about_one;
use crate::tables::check_count;
use crate::{Array, Error, Names, Result, Tables, limits, refuse, require};

/// What to tell someone whose table may be a list.
const LIST: &str = "if it is a list, its header must have `state` and `next_state`, or with no header it \
    must be given as `transition_list`";

/// The square matrix in some sheets, and its states.
pub(crate) fn matrix(
    sheets: &[Sheet],
    tables: &Tables,
    notes: &mut Vec<String>,
) -> Result<(Array, Names)> {
    let (array, mut states) = either_way(sheets, notes, |sheet| {
        let frame = frame(sheet, tables)?;
        let (array, states) = square(&frame, tables)?;
        let mut sums = array.values.chunks(states.count).map(|row| row.iter().sum::<f64>());
        let is_sure = sums.all(|sum| sum == 0.0 || sum.is_nan() || is_about_one(sum));
        Ok(Reading::of(&frame, (array, states), is_sure))
    })?;
    states.by_number = by_number(&array, &states, tables)?;
    Ok((array, states))
}

/// The matrix's own rows and columns.
fn frame<'a>(sheet: &'a Sheet, tables: &Tables) -> Result<Frame<'a>> {
    // The sheet is parted twice, as its header says which names a line of data may begin with.
    let are_all_marked = sheet.rows.iter().all(|row| row.may_be_comment || !row.has_number());
    let is_marked_row = |row: &Row| row.may_be_comment && row.has_number();
    let header = sheet.frame(&|row| are_all_marked && is_marked_row(row))?.header;
    let beside_the_corner = header.get(1..).unwrap_or_default();
    let names = Names::new("state", &Vec::from_iter(beside_the_corner.iter().map(Cell::to_string)));
    let mut frame = sheet.frame(&|row| {
        let is_header = row.cells == header || row.cells == beside_the_corner;
        !is_header && names.is_word_for_one(&row.cells[0])
            || is_marked_row(row) && (are_all_marked || names.has_marked_names())
    })?;
    settle_header(&mut frame)?;
    settle_index(&mut frame, &names);
    direction::drop_side_title(&mut frame)?;
    let may_be_list = frame.columns.len() <= 4;
    frame.check_words().map_err(|error| match may_be_list {
        true => Error(format!("{LIST}. As a matrix, {error}")),
        false => error,
    })?;
    direction::take_name_of_rows(&mut frame);
    direction::check(&frame, !tables.normalize)?;
    drop_totals(&mut frame, tables)?;
    Ok(frame)
}

/// Takes a first row of rising numbers for the header, if a word stands in its corner or the matrix has a
/// row too many without.
fn settle_header(frame: &mut Frame<'_>) -> Result<()> {
    let Some(numbers) = frame.numbers_on_top() else { return Ok(()) };
    let width = frame.columns.len();
    if numbers.len() < width || frame.rows.len() == width + 1 {
        frame.take_header();
    } else if width > 2 && frame.cells(0).map(Cell::whole).eq(numbers.into_iter().map(Some)) {
        return Err(frame.doubt_of_header());
    }
    Ok(())
}

/// Finds the labels of the rows. A first column that counts is those, if there is a column too many without.
fn settle_index(frame: &mut Frame<'_>, names: &Names) {
    frame.find_index("state", &|cell| names.is_word_for_one(cell));
    if frame.index.is_none() && frame.columns.len() == frame.rows.len() + 1 {
        let first = frame.columns[0];
        if count(&Vec::from_iter(frame.cells(first).map(Cell::to_string))).is_some() {
            frame.take_index(first);
        }
    }
}

/// Whether the bare numbers in `terminal` and `start` are the labels of a matrix, and not positions.
fn by_number(array: &Array, states: &Names, tables: &Tables) -> Result<bool> {
    let start = tables.get("start").and_then(|start| start.array()).filter(|a| a.shape.is_empty());
    let numbers = tables.terminal_numbers().into_iter().chain(start.map(|start| start.values[0]));
    let both = |number: f64| Some((number, states.find(&number.to_string())?));
    let Some(both) = numbers.map(both).collect::<Option<Vec<_>>>() else { return Ok(false) };
    let Some(&(number, _)) = both.iter().find(|(number, named)| *number != *named as f64) else {
        return Ok(false);
    };
    let is_empty = |state: usize| array.row(state).iter().all(|p| *p == 0.0);
    let may_be_position = |&(number, named): &(f64, usize)| {
        index(number, states.count, String::new).is_ok_and(|at| is_empty(at) || !is_empty(named))
    };
    require!(
        !both.iter().all(may_be_position),
        "{number} in `terminal` or `start` may be the state of that name, or the position from 0 of {}; \
         write the name that you mean in quotes, as in \"{number}\"",
        states.one(number as usize)
    );
    Ok(true)
}

/// Its numbers. A table of counts leaves a cell blank for a move that was never made.
fn entries(frame: &Frame<'_>, tables: &Tables) -> Result<Array> {
    let mut array = frame.array()?;
    let cells = frame.rows.iter().flat_map(|row| frame.columns.iter().map(|&j| &row.cells[j]));
    for (entry, cell) in array.values.iter_mut().zip(cells) {
        if tables.normalize && cell.is_empty() {
            *entry = 0.0;
        }
    }
    Ok(array)
}

/// Leaves out a first or last column of totals, and a row of them.
fn drop_totals(frame: &mut Frame<'_>, tables: &Tables) -> Result<()> {
    let array = entries(frame, tables)?;
    let names = frame.names()?;
    let labels = frame.labels()?;
    let [height, width] = [labels.len().max(array.shape[0]), names.len()];
    let entry = |i: usize, j: usize| array.row(i)[j];
    let sums_the_columns = |j: usize| {
        let others = |i: usize| (0..width).filter(move |&k| k != j).map(move |k| entry(i, k));
        // A state that is always entered half of the time would pass for a total.
        (0..height).all(|i| is_sum(entry(i, j), others(i)))
            && (0..height).any(|i| entry(i, j) > 0.6)
    };
    let sums_the_rows = |i: usize| {
        let others = |j: usize| (0..height).filter(move |&k| k != i).map(move |k| entry(k, j));
        width > 2 && (0..width).all(|j| is_sum(entry(i, j), others(j)))
    };
    // A row and a column of one name that both sum the others are totals in any language.
    let says_so = |j: usize| {
        let twin = labels.iter().position(|label| *label == names[j]);
        heading::is_total(&names[j]) || twin.is_some_and(sums_the_rows)
    };
    let mut ends = [width.saturating_sub(1), 0].into_iter().filter(|_| width > 1);
    let total = ends.clone().find(|&j| sums_the_columns(j) && says_so(j));
    let may_be_total =
        |&j: &usize| sums_the_columns(j) && width > height && !labels.contains(&names[j]);
    if let Some(j) = ends.find(may_be_total).filter(|_| total.is_none() && !tables.has("terminal"))
    {
        refuse!(
            "the column `{0}` is the sum of the others, and has no row. If it holds totals, say {{ file = \"…\", \
             ignore = [{0:?}] }}; if it is a state where episodes end, list it in `terminal`",
            names[j]
        );
    }
    if let Some(j) = total {
        frame.drop_column(frame.columns[j]);
    }
    let is_totals = |label: &String| match names.iter().position(|name| name == label) {
        Some(j) => Some(j) == total,
        None => heading::is_total(label) && width > 0,
    };
    let mut ends = [height - 1, 0].into_iter().filter(|_| labels.len() > 1);
    if let Some(i) = ends.find(|&i| is_totals(&labels[i])) {
        frame.skipped.push(frame.rows.remove(i));
    }
    Ok(())
}

/// The matrix with a row and a column for each state that either names.
fn square(frame: &Frame<'_>, tables: &Tables) -> Result<(Array, Names)> {
    let array = entries(frame, tables)?;
    let mut rows = frame.labels()?;
    let columns = frame.names()?;
    // Rows 0, 1, 2 beside columns 1, 2, 3 are four states only if one may be terminal. Under an empty
    // corner they are otherwise pandas' own index.
    let is_unnamed = frame.index.is_some_and(|index| frame.heading(index).is_empty());
    if is_unnamed
        && !tables.has("terminal")
        && rows.len() == columns.len()
        && only_count(&rows)
        && only_count(&columns)
    {
        rows.clone_from(&columns);
    }
    let Some((rows, columns)) = spelt_alike(rows, columns, &array.shape)? else {
        let states = Names::counted("state", array.shape[0]);
        return Ok((array, states));
    };
    let named = Names::new("state", &rows);
    let rowless = columns.iter().filter(|name| named.find(name).is_none());
    let all = Names::new("state", &Vec::from_iter(rows.iter().chain(rowless)));
    check_count(all.count, "states", limits::STATES)?;
    let sorted = all.clone().sorted();
    let is_rising = named.numbers().is_some_and(|numbers| numbers.is_sorted());
    let states = if is_rising || sorted.names().is_empty() { sorted } else { all };
    let places = |labels: &[String], line: &str| {
        // A column is looked up as the row that it matched, where there is one.
        let place = |label: &String| {
            states.place(named.find(label).map_or(label, |row| &named.names()[row]))
        };
        let places: Vec<usize> = labels.iter().map(place).collect::<Result<_>>()?;
        match repeated(&places) {
            Some(twice) => Err(Error(format!("it has two {line}s for {}", states.one(twice)))),
            None => Ok(places),
        }
    };
    let rows = places(&rows, "row")?;
    let columns = places(&columns, "column")?;
    Ok((array.spread(&rows, &columns, [states.count; 2], 0.0)?, states))
}

type Labels = Vec<String>;

/// The labels of the rows and of the columns, spelt so that the same state has the same one. A side that
/// has none, or only counts, takes those of the other. `None` if neither has any.
fn spelt_alike(rows: Labels, columns: Labels, shape: &[usize]) -> Result<Option<(Labels, Labels)>> {
    let is_square = shape[0] == shape[1];
    let only_counts = |labels: &[String]| is_square && (labels.is_empty() || only_count(labels));
    let has_words = columns.iter().all(|label| number(label).is_none());
    let shared = shared(&rows, &columns);
    if only_counts(&rows) && has_words && !columns.is_empty() {
        // Such rows may be only pandas' or R's own index, and then a match with a column is chance.
        require!(
            shared.is_none_or(|(rows, columns)| rows == columns
                || Names::new("", &[rows, columns].concat()).count > shape[0]),
            "its rows are numbered, and its columns have those numbers in another order; give the rows \
             the columns' names"
        );
        let are_distinct = Names::new("state", &columns).count == columns.len();
        return Ok(are_distinct.then(|| (columns.clone(), columns)));
    }
    match shared {
        Some(shared) => Ok(Some(shared)),
        None if is_square && rows.is_empty() => {
            Ok((!columns.is_empty()).then(|| (columns.clone(), columns)))
        }
        None if only_counts(&columns) => Ok(Some((rows.clone(), rows))),
        None if only_counts(&rows) => Ok(Some((columns.clone(), columns))),
        None if is_square => refuse!(
            "its rows and columns share no label: the first row is `{}`, and the first column `{}`; \
             give each state one name",
            rows[0],
            columns[0]
        ),
        None => refuse!(
            "its shape is {shape:?}, and a matrix must have a row and a column for each state; {LIST}"
        ),
    }
}

/// The same labels in the first spelling in which the two sides have any in common.
fn shared(rows: &[String], columns: &[String]) -> Option<(Labels, Labels)> {
    let all_found = |rows: Labels| {
        let own = Names::new("state", &rows);
        let places =
            own.find_all(columns).filter(|_| own.count == rows.len() && !columns.is_empty())?;
        let columns = places.into_iter().map(|row| rows[row].clone()).collect();
        Some((rows, columns))
    };
    let overlap = |(rows, columns): &(Labels, Labels)| {
        let own = Names::new("state", rows);
        columns.iter().any(|name| own.find(name).is_some())
    };
    let spellings = [(rows.to_vec(), columns.to_vec()), (unprefixed(rows), unprefixed(columns))];
    rows.first()?;
    all_found(rows.to_vec())
        .or_else(|| spellings.into_iter().find(overlap))
        .or_else(|| all_found(stripped(rows).min_by_key(|rows| rows[0].len())?))
}

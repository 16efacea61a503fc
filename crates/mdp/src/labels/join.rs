//! The tables beside the transitions, put in the order of the states by their labels.

use std::borrow::Cow;

use table::{Cell, Content, Frame, Row, Sheet};

use super::long::long;
use super::{Reading, direction, either_way};
use crate::names::{count, only_count, repeated};
use crate::{Array, Names, Result, Table, refuse, require};

/// What a table with a row for each state is to be joined to.
#[derive(Clone, Copy)]
pub(crate) struct Axes<'a> {
    pub states: &'a Names,
    /// What its columns are, where it has several and they are the model's.
    pub across: Option<&'a Names>,
    /// The entry of a state or an action that it leaves out.
    pub absent: f64,
    /// Whether it is a policy, so that one column of it holds actions.
    pub is_policy: bool,
    /// Whether its rows may be the states that steps enter.
    pub may_be_next: bool,
}

impl<'a> Axes<'a> {
    pub fn of(states: &'a Names) -> Self {
        Self { states, across: None, absent: f64::NAN, is_policy: false, may_be_next: false }
    }

    fn is_across(&self, cell: &Cell) -> bool {
        self.across.is_some_and(|across| across.is_word_for_one(cell))
    }
}

impl Table {
    /// Its numbers with any labels left off, if they `fit`. `wanted` describes what does.
    pub(crate) fn numbers(
        &self,
        wanted: &str,
        fits: impl Fn(&Array) -> bool,
    ) -> Result<Cow<'_, Array>> {
        let array = match &self.content {
            Content::Numbers(array) => Cow::Borrowed(array),
            Content::Sparse(matrix) => {
                refuse!("it is {0} by {0}, and too large; it must be {wanted}", matrix.order)
            }
            Content::Words(_) => refuse!("it holds words; it must be {wanted}"),
            Content::Sheets(sheets) => {
                let mut frame = sheets[0].frame(&|_| false)?;
                frame.find_index("state", &|_| false);
                Cow::Owned(frame.array()?)
            }
        };
        check(&array, wanted, fits).map(|()| array)
    }

    /// The same, with its rows and columns where their labels say.
    pub(crate) fn joined(
        &self,
        axes: Axes<'_>,
        wanted: &str,
        fits: impl Fn(&Array) -> bool,
        warnings: &mut Vec<String>,
    ) -> Result<Cow<'_, Array>> {
        let Content::Sheets(sheets) = &self.content else { return self.numbers(wanted, fits) };
        let mut notes = Vec::new();
        let check = |array: &Array| check(array, wanted, &fits);
        let array = either_way(sheets, &mut notes, |sheet| join(sheet, axes, check))?;
        self.tell(notes, warnings);
        Ok(Cow::Owned(array))
    }
}

fn check(array: &Array, wanted: &str, fits: impl Fn(&Array) -> bool) -> Result<()> {
    match &array.shape[..] {
        _ if fits(array) => Ok(()),
        [] => refuse!("it is one number; it must be {wanted}"),
        shape => refuse!("its shape is {shape:?}; it must be {wanted}"),
    }
}

fn join(
    sheet: &Sheet,
    axes: Axes<'_>,
    check: impl Fn(&Array) -> Result<()>,
) -> Result<Reading<Array>> {
    let states = axes.states;
    // A header may begin with a state's name too, but goes on in words.
    let is_data = |row: &Row| {
        states.is_word_for_one(&row.cells[0]) && row.has_number() && !is_all_states(row, states)
            || row.may_be_comment && states.has_marked_names()
    };
    let mut frame = sheet.frame(&is_data)?;
    settle_header(&mut frame, axes)?;
    if let Some(array) = long(&mut frame, axes)? {
        return check(&array).map(|()| Reading::of(&frame, array, true));
    }
    frame.find_index("state", &|cell| states.is_word_for_one(cell) || axes.is_across(cell));
    frame.check_words()?;
    check_direction(&mut frame, axes)?;
    let read = |frame: &Frame<'_>| {
        let reading = placed(frame, axes)?;
        check(&reading.value)?;
        require!(axes.is_policy || !has_decimal_commas(frame), "{}", Sheet::SPLIT);
        Ok(reading)
    };
    let Some(is_likely) = may_number_the_rows(&frame, axes) else { return read(&frame) };
    let mut indexed = frame.clone();
    match frame.index {
        None => indexed.take_index(frame.columns[0]),
        Some(_) => indexed.drop_column(frame.columns[0]),
    }
    match (read(&frame), read(&indexed)) {
        (Ok(_), Ok(labelled)) if is_likely && labelled.is_sure => Err(frame.doubt_of_index()),
        (Err(_), Ok(labelled)) if labelled.is_sure => Ok(labelled),
        (Err(_), Err(split)) if sheet.may_be_split => Err(split),
        (plain, _) => plain,
    }
}

/// Refuses rewards whose labels say that they are by the state entered, where the rows must be the state left.
fn check_direction(frame: &mut Frame<'_>, axes: Axes<'_>) -> Result<()> {
    if axes.across == Some(axes.states) && frame.columns.len() > 1 {
        direction::take_name_of_rows(frame);
        return direction::check(frame, false);
    }
    let heading = frame.index.map(|index| frame.heading(index)).unwrap_or_default();
    require!(
        axes.may_be_next || !direction::heads_next_states(&heading),
        "its labels are headed `{heading}`; if they are rewards for entering those states, set \
         reward_on = \"arrival\" in [model], and if not, head them `state`"
    );
    Ok(())
}

fn is_all_states(row: &Row, states: &Names) -> bool {
    row.cells.len() > 1
        && row.cells.len() == states.count
        && states
            .find_all(&Vec::from_iter(row.cells.iter().map(Cell::to_string)))
            .is_some_and(|places| repeated(&places).is_none())
}

/// Takes a comment for the header if it names the columns, and a first row of numbers if the table has
/// a row too many without.
fn settle_header(frame: &mut Frame<'_>, axes: Axes<'_>) -> Result<()> {
    let comment = &frame.sheet.comment;
    if frame.header.is_empty() && comment.len() == frame.rows[0].cells.len() {
        let is_named = comment.iter().any(|word| axes.is_across(word));
        frame.header.extend(comment.iter().filter(|_| is_named).cloned());
    }
    let Some(numbers) = frame.numbers_on_top() else { return Ok(()) };
    let labels = Vec::from_iter(numbers.iter().map(usize::to_string));
    let are_all = |names: &Names| labels.len() == names.count && names.find_all(&labels).is_some();
    let counts_from_zero = numbers.iter().copied().eq(0..numbers.len());
    let height = frame.rows.len();
    let states = axes.states.count;
    let is_over_all =
        height == states + 1 && (counts_from_zero || axes.across.is_some_and(are_all));
    let is_over_one_row = height == 2 && states > 2 && (counts_from_zero || are_all(axes.states));
    if is_over_all || is_over_one_row {
        frame.take_header();
    } else if counts_from_zero && height == states && frame.sheet.had_a_blank_row {
        return Err(frame.doubt_of_header().within("it has an empty row"));
    }
    Ok(())
}

/// If nothing marks the first column as labels but it could be, whether that is as likely as data. A few
/// small numbers in no order are not.
fn may_number_the_rows(frame: &Frame<'_>, axes: Axes<'_>) -> Option<bool> {
    let &[first, _, ..] = &frame.columns[..] else { return None };
    let is_open = frame.sheet.hints.index.is_none() && (frame.index.is_none() || first == 0);
    if !is_open || frame.header.get(first).is_some_and(|heading| axes.is_across(heading)) {
        return None;
    }
    let numbers: Vec<usize> = frame.cells(first).map(Cell::whole).collect::<Option<_>>()?;
    let labels = Vec::from_iter(numbers.iter().map(usize::to_string));
    count(&labels).or_else(|| axes.states.find_all(&labels))?;
    let enough_rows = match (frame.header.is_empty(), numbers.is_sorted()) {
        (false, true) => 2,
        (false, false) | (true, true) => 3,
        (true, false) => 5,
    };
    Some(numbers.len() >= enough_rows)
}

/// Whether two columns of whole numbers, with no header, are as likely to be one with decimal commas.
fn has_decimal_commas(frame: &Frame<'_>) -> bool {
    let is_long = |cell: &Cell| cell.to_string().trim_start_matches('-').len() > 1;
    frame.sheet.may_be_split
        && (frame.index.is_some() || frame.cells(1).any(is_long) && !frame.cells(0).any(is_long))
}

/// A frame's numbers, each at the place that its labels name.
fn placed(frame: &Frame<'_>, axes: Axes<'_>) -> Result<Reading<Array>> {
    let mut array = frame.array()?;
    let is_one_row = is_one_row(frame, axes.states)?;
    if is_one_row {
        array.shape.reverse();
    }
    // The heading of a single column is only for people, unless it is the one action that a policy takes.
    let first = frame.header.get(frame.columns[0]);
    let is_one_action = axes.is_policy && first.is_some_and(|heading| axes.is_across(heading));
    let across = axes.across.filter(|_| !is_one_row && (array.shape[1] > 1 || is_one_action));
    let labels = match is_one_row {
        true => frame.names()?,
        false => labels_of_rows(frame, axes)?,
    };
    let (rows, height) = match labels.is_empty() {
        true => ((0..array.shape[0]).collect(), array.shape[0]),
        false => (places_of_rows(frame, &labels, axes)?, axes.states.count),
    };
    let (columns, width) = match across.filter(|_| !frame.header.is_empty()) {
        None => ((0..array.shape[1]).collect(), array.shape[1]),
        Some(across) => {
            let places = across.places(&frame.names()?, false);
            (places.map_err(|error| error.within("its header"))?, across.count)
        }
    };
    // Action 0 is no stand-in for the action of a state that a policy leaves out.
    let absent = if axes.is_policy && across.is_none() { f64::NAN } else { axes.absent };
    let is_whole = array.shape == [height, width];
    Ok(Reading::of(frame, array.spread(&rows, &columns, [height, width], absent)?, is_whole))
}

/// Whether a frame is one row under the states' names, and so stands for a column.
fn is_one_row(frame: &Frame<'_>, states: &Names) -> Result<bool> {
    if frame.rows.len() > 1 || frame.header.is_empty() || states.count == 1 {
        return Ok(false);
    }
    let is_a_states_row = frame.labels()?.iter().any(|label| states.find(label).is_some());
    let width = frame.columns.len();
    Ok(width == states.count || width > 1 && !is_a_states_row)
}

/// The rows' labels, or none. As in the transitions, rows with no labels of their own follow a header of
/// all the states.
fn labels_of_rows(frame: &Frame<'_>, axes: Axes<'_>) -> Result<Vec<String>> {
    let labels = frame.labels()?;
    let are_unlabelled =
        labels.is_empty() || only_count(&labels) && axes.states.find_all(&labels).is_none();
    let is_square = frame.columns.len() == frame.rows.len() && frame.rows.len() > 1;
    if are_unlabelled && is_square && axes.across == Some(axes.states) {
        let names = frame.names()?;
        if !names.is_empty() && count(&names).is_none() {
            return Ok(names);
        }
    }
    Ok(labels)
}

/// The state of each row, or a refusal that says which column was taken for the labels.
fn places_of_rows(frame: &Frame<'_>, labels: &[String], axes: Axes<'_>) -> Result<Vec<usize>> {
    let states = axes.states;
    let heading = frame.index.map(|index| frame.heading(index)).unwrap_or_default();
    states.places(labels, heading.is_empty()).map_err(|error| {
        let in_header = frame.header.iter().filter(|cell| states.is_word_for_one(cell)).count();
        if in_header == states.count && frame.rows.len() > 1 && axes.across != Some(states) {
            error.advising("Its header has the states, so it may need to be transposed")
        } else if heading.is_empty() {
            error
        } else {
            error.within(format!("its labels are the column `{heading}`"))
        }
    })
}

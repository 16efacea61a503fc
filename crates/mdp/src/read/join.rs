//! The tables beside the transitions, put in the order of the states by their labels.

use std::borrow::Cow;

use super::frame::{Fit, Frame, choose, labels_or_data};
use super::long::long;
use super::text::SPLIT;
use super::words::words;
use crate::names::{count, number, whole};
use crate::tables::Content;
use crate::{Array, Error, Names, Result, Table, refuse, require};

/// What a table with a row for each state is to be joined to.
#[derive(Clone, Copy)]
pub(crate) struct Axes<'a> {
    pub states: &'a Names,
    /// What its columns are, where it has several and they are the model's.
    pub across: Option<&'a Names>,
    /// The entry of a state or an action that it leaves out.
    pub absent: f64,
    /// Whether one column of it holds actions, and so no fractions.
    pub is_policy: bool,
}

impl<'a> Axes<'a> {
    pub fn of(states: &'a Names) -> Self {
        Self { states, across: None, absent: f64::NAN, is_policy: false }
    }
}

impl Table {
    /// Its numbers with any labels left off, if they `fit`. `wanted` describes what does.
    pub(crate) fn numbers(
        &self,
        wanted: &str,
        fits: impl Fn(&Array) -> bool,
    ) -> Result<Cow<'_, Array>> {
        match &self.content {
            Content::Numbers(array) => check(array, wanted, &fits).map(|()| Cow::Borrowed(array)),
            Content::Names(_) => refuse!("it holds words; it must be {wanted}"),
            Content::Sheets(sheets) => {
                let read = |frame: &mut Frame<'_>| {
                    let array = frame.array()?;
                    check(&array, wanted, &fits).map(|()| (array, Fit::Exact))
                };
                Ok(Cow::Owned(choose(sheets, Some(&Names::default()), &mut Vec::new(), read)?.0))
            }
        }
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
        let (array, frame) = choose(sheets, Some(axes.states), &mut notes, |frame| {
            let (array, fit) = join(frame, axes)?;
            check(&array, wanted, &fits).map(|()| (array, fit))
        })?;
        require!(
            !frame.may_lack_a_row,
            "it has an empty row, and {}",
            labels_or_data("row", "header")
        );
        if frame.sheet.may_be_split && !axes.is_policy {
            notes.extend(doubt_of_commas(&frame)?);
        }
        notes.extend(doubt_of_ids(&frame, axes.states).filter(|_| frame.sheet.index.is_none()));
        self.tell(notes, warnings);
        Ok(Cow::Owned(array))
    }

    /// If it lists some of `names` in words, their positions. With `states` it has one for each
    /// state, and `None` for a state that it leaves out.
    pub(crate) fn named(
        &self,
        names: &Names,
        states: Option<&Names>,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Vec<Option<usize>>>> {
        let mut notes = Vec::new();
        let [labels, words] = match &self.content {
            Content::Numbers(_) => return Ok(None),
            Content::Names(words) => [Vec::new(), words.iter().map(String::as_str).collect()],
            Content::Sheets(sheets) => match words(&sheets[0], names, states, &mut notes)? {
                Some(columns) => columns,
                None => return Ok(None),
            },
        };
        let place = |word: &&str| (!word.is_empty()).then(|| names.place(word)).transpose();
        let mut found: Vec<_> = words.iter().map(place).collect::<Result<_>>()?;
        if let Some(states) = states.filter(|_| !labels.is_empty()) {
            let listed = std::mem::replace(&mut found, vec![None; states.count]);
            let rows = places(&labels, states, false, &mut notes)?;
            rows.into_iter().zip(listed).for_each(|(row, place)| found[row] = place);
        }
        self.tell(notes, warnings);
        Ok(Some(found))
    }
}

/// Two columns of whole numbers may be one with decimal commas. A leading zero shows that they are.
fn doubt_of_commas(frame: &Frame<'_>) -> Result<Option<String>> {
    let after = Vec::from_iter(frame.cells(1));
    let is_padded = after.iter().any(|cell| cell.len() > 1 && cell.starts_with('0'));
    require!(frame.index.is_none() && !is_padded, "{SPLIT}");
    let are_short =
        after.iter().any(|cell| *cell != "1") && after.iter().all(|cell| !cell.ends_with('0'));
    let are_fixed = after.iter().all(|cell| cell.len() == after[0].len().max(2));
    Ok((are_short || are_fixed).then(|| format!("{SPLIT}. They were taken to separate cells")))
}

/// A column that numbers the rows may be labels or data, whichever it was taken for.
fn doubt_of_ids(frame: &Frame<'_>, states: &Names) -> Option<String> {
    let are_ids = |&column: &usize| {
        let cells = Vec::from_iter(frame.cells(column));
        let places: Option<Vec<_>> = cells.iter().map(|cell| states.find(cell)).collect();
        count(&cells).is_some() || places.is_some_and(|places| repeated(&places).is_none())
    };
    let is_late = |&index: &usize| {
        frame.columns[0] < index && frame.cells(index).all(|cell| whole(cell).is_some())
    };
    if let Some(name) = frame.index.filter(is_late).and_then(|index| frame.header.get(index)) {
        return Some(format!(
            "the column `{name}` was taken for labels; if it is data, say {{ file = \"…\", index = false }}"
        ));
    }
    let column = frame.columns.iter().copied().find(are_ids)?;
    (frame.columns.len() > 1 && frame.rows.len() > 2).then(|| {
        format!(
            "column {} numbers the rows, but was taken for data; if it holds their labels, name it `state`",
            column + 1
        )
    })
}

fn check(array: &Array, wanted: &str, fits: impl Fn(&Array) -> bool) -> Result<()> {
    match &array.shape[..] {
        _ if fits(array) => Ok(()),
        [] => refuse!("it is one number; it must be {wanted}"),
        shape => refuse!("its shape is {shape:?}; it must be {wanted}"),
    }
}

fn join(
    frame: &mut Frame<'_>,
    Axes { states, across, absent, is_policy }: Axes<'_>,
) -> Result<(Array, Fit)> {
    if let Some(across) = across
        && let Some(array) = long(frame, [states, across], absent, is_policy)?
    {
        return Ok((array, Fit::Exact));
    }
    let array = frame.array()?;
    let mut labels = frame.labels();
    let mut names = frame.names();
    let [mut height, mut width] = [array.shape[0], array.shape[1]];
    let are_across = |names: &[&str]| {
        across.is_some_and(|across| {
            names.iter().all(|name| number(name).is_none() && across.find(name).is_some())
        })
    };
    // `numpy.savetxt` writes its header as a comment, which only its words tell from any other.
    let comment = Vec::from_iter(frame.sheet.comment.iter().map(String::as_str));
    if let Some(at) = comment.len().checked_sub(width).filter(|at| *at <= 1 && names.is_empty())
        && are_across(&comment[at..])
    {
        names = comment[at..].to_vec();
    }
    let is_a_state = labels.first().is_some_and(|label| states.find(label).is_some());
    // On two states, a row count over one row is also a whole table of its own.
    let may_be_data = states.count == 2
        && frame.sheet.header.is_none()
        && labels.is_empty()
        && count(&names).is_some();
    if height == 1
        && states.count > 1
        && !names.is_empty()
        && !may_be_data
        && (width == states.count || width > 1 && !is_a_state)
    {
        // One row under the states' names is a column.
        labels = names;
        names = Vec::new();
        height = width;
        width = 1;
    }
    let is_a_row_count =
        count(&labels).is_some_and(|order| order.is_sorted()) && states.find_all(&labels).is_none();
    if (labels.is_empty() || is_a_row_count)
        && height == names.len()
        && across == Some(states)
        && names.iter().all(|name| number(name).is_none())
        && states.find_all(&names).is_some()
    {
        // As in the transitions, rows with no labels are in the order of the columns.
        labels = names.clone();
    }
    let notes = frame.notes.len();
    let is_unnamed = frame.index.is_some_and(|j| frame.header.get(j) == Some(&""));
    let (rows, all_rows) = match labels.is_empty() {
        true => ((0..height).collect(), height),
        false => (places(&labels, states, is_unnamed, &mut frame.notes)?, states.count),
    };
    let own = Names::new("state", &labels);
    let like_rows = |name: &&str| Some(rows[own.find(name).filter(|_| own.count == height)?]);
    let (columns, all_columns) = match across
        .filter(|_| names.len() > 1 || is_policy && !names.is_empty() && are_across(&names))
    {
        None => ((0..width).collect(), width),
        Some(across) => match names.iter().map(like_rows).collect::<Option<Vec<_>>>() {
            Some(columns) if across.noun == states.noun && repeated(&columns).is_none() => {
                (columns, across.count)
            }
            // Where actions have no names, a header's words are only for people.
            _ => (places(&names, across, false, &mut Vec::new())?, across.count),
        },
    };
    let is_whole = [all_rows, all_columns] == [height, width];
    require!(
        is_whole || frame.is_only,
        "its shape is {:?}, with {} states",
        array.shape,
        states.count
    );
    let fit = if is_whole && notes == frame.notes.len() { Fit::Exact } else { Fit::Loose };
    Ok((spread(&array.values, (&rows, &columns), [all_rows, all_columns], absent)?, fit))
}

/// The position that each label names. Labels that are of another kind than the names go in order,
/// as does a rising index that `is_unnamed`.
fn places(
    labels: &[&str],
    names: &Names,
    is_unnamed: bool,
    notes: &mut Vec<String>,
) -> Result<Vec<usize>> {
    let noun = names.noun;
    let is_named = !names.names().is_empty();
    if let Some(places) = names.find_all(labels) {
        return match repeated(&places) {
            Some(twice) => refuse!("it has {} twice", names.one(twice)),
            None => Ok(places),
        };
    }
    let has_words = is_named && names.numbers().is_none();
    let numbers: Option<Vec<usize>> = labels.iter().map(|label| whole(label)).collect();
    let are_strangers = labels.iter().all(|label| names.find(label).is_none());
    let in_order = match numbers {
        Some(numbers) => numbers.is_sorted() && (is_unnamed || are_strangers && !is_named),
        None => !has_words && are_strangers && (!is_named || number(labels[0]).is_none()),
    };
    match count(labels) {
        _ if labels.len() != names.count => {}
        Some(places) if !is_named || places.is_sorted() && (are_strangers || is_unnamed) => {
            return Ok(places);
        }
        Some(places) if places.is_sorted() && labels[0] == "0" => return Ok(places),
        _ if in_order => {
            notes.push(format!(
                "the transitions have no {noun} `{}`, so its rows were taken in their order",
                labels.iter().find(|label| names.find(label).is_none()).unwrap_or(&labels[0])
            ));
            return Ok((0..labels.len()).collect());
        }
        _ => {}
    }
    let stranger = labels.iter().find(|label| names.find(label).is_none()).unwrap_or(&labels[0]);
    let Error(refusal) = names.unknown(stranger);
    match labels.len() == names.count {
        true => Err(Error(refusal)),
        false => refuse!("it has {} labels for {} {noun}s: {refusal}", labels.len(), names.count),
    }
}

/// A position that comes twice, if one does.
pub(super) fn repeated(places: &[usize]) -> Option<usize> {
    let mut seen = std::collections::HashSet::new();
    places.iter().copied().find(|&place| !seen.insert(place))
}

/// An array of this shape, with each row and column of `values` at its place.
pub(super) fn spread(
    values: &[f64],
    (rows, columns): (&[usize], &[usize]),
    shape: [usize; 2],
    absent: f64,
) -> Result<Array> {
    let mut all = vec![absent; Array::check_shape(&shape)?];
    for (row, values) in rows.iter().zip(values.chunks(columns.len())) {
        columns
            .iter()
            .zip(values)
            .for_each(|(column, value)| all[row * shape[1] + column] = *value);
    }
    Ok(Array::new(&shape, all))
}

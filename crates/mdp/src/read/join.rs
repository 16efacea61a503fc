//! The tables beside the transitions, put in the order of the states by their labels.

use std::borrow::Cow;

use super::frame::{Fit, Frame, choose, labels_or_data};
use super::sheet::{Row, Sheet, skipped, width};
use super::text::SPLIT;
use crate::names::{count, number, unprefixed, whole};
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
            require!(frame.index.is_none(), "{SPLIT}");
            if frame.cells(1).any(|cell| cell != "1")
                && frame.cells(1).all(|cell| !cell.ends_with('0'))
            {
                notes.push(format!("{SPLIT}. They were taken to separate cells"));
            }
        }
        let are_ids = |column: &&usize| {
            let cells = Vec::from_iter(frame.cells(**column));
            let places: Option<Vec<_>> = cells.iter().map(|cell| axes.states.find(cell)).collect();
            count(&cells).is_some() || places.is_some_and(|places| repeated(&places).is_none())
        };
        if frame.columns.len() > 1 && frame.rows.len() > 2 && frame.sheet.index.is_none() {
            notes.extend(frame.columns.iter().find(are_ids).map(|column| {
                format!(
                    "column {} numbers the rows, but was taken for data; if it holds their \
                     labels, name it `state`",
                    column + 1
                )
            }));
        }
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
        let (labels, words) = match &self.content {
            Content::Numbers(_) => return Ok(None),
            Content::Names(words) => (Vec::new(), words.iter().map(String::as_str).collect()),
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

fn check(array: &Array, wanted: &str, fits: impl Fn(&Array) -> bool) -> Result<()> {
    match &array.shape[..] {
        _ if fits(array) => Ok(()),
        [] => refuse!("it is one number; it must be {wanted}"),
        shape => refuse!("its shape is {shape:?}; it must be {wanted}"),
    }
}

fn join(
    frame: &mut Frame<'_>,
    Axes { states, across, absent, .. }: Axes<'_>,
) -> Result<(Array, Fit)> {
    let (array, mut labels, mut names) = (frame.array()?, frame.labels(), frame.names());
    let [mut height, mut width] = [array.shape[0], array.shape[1]];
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
        (labels, names, height, width) = (names, Vec::new(), width, 1);
    }
    let (notes, is_unnamed) =
        (frame.notes.len(), frame.index.is_some_and(|j| frame.header.get(j) == Some(&"")));
    let (rows, all_rows) = match labels.is_empty() {
        true => ((0..height).collect(), height),
        false => (places(&labels, states, is_unnamed, &mut frame.notes)?, states.count),
    };
    let own = Names::new("state", &labels);
    let like_rows = |name: &&str| Some(rows[own.find(name).filter(|_| own.count == height)?]);
    let (columns, all_columns) = match across.filter(|_| names.len() > 1) {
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
    let find =
        |labels: &[&str]| labels.iter().map(|label| names.find(label)).collect::<Option<Vec<_>>>();
    let (noun, is_named) = (names.noun, !names.names().is_empty());
    if let Some(places) = find(labels).or_else(|| find(&unprefixed(labels)).filter(|_| is_named)) {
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

/// A sheet's column of `names`, if it has one, and before it any column of labels.
fn words<'a>(
    sheet: &'a Sheet,
    names: &Names,
    states: Option<&Names>,
    notes: &mut Vec<String>,
) -> Result<Option<(Vec<&'a str>, Vec<&'a str>)>> {
    let is_in = |names: &Names, cell: &str| !sheet.is_number(cell) && names.find(cell).is_some();
    // The last row may be a terminal state's, with only its label.
    let end = &sheet.rows[sheet.rows.len() - 1];
    let is_full = |row: &&Row| row.cells.len() == end.cells.len() && row.filled().count() > 1;
    let last = Vec::from_iter(&sheet.rows.iter().rfind(is_full).unwrap_or(end).cells);
    let has_numbers =
        last.iter().skip(usize::from(last.len() > 1)).any(|cell| sheet.is_number(cell));
    if has_numbers || names.names().is_empty() {
        return Ok(None);
    }
    let is_label = |j: usize| last.len() > 1 && states.is_some_and(|states| is_in(states, last[j]));
    let named = (0..last.len()).find(|&j| is_label(j));
    let column = (0..last.len()).rfind(|&j| Some(j) != named && is_in(names, last[j]));
    let Some(column) = column.or(Some(last.len() - 1).filter(|&j| Some(j) != named)) else {
        return Ok(None);
    };
    if sheet.rows.len() == 1 && named.is_none() {
        return Ok(Some((Vec::new(), last)));
    }
    let is_data = |row: &&Row| {
        let has = |names, j| row.cells.get(j).is_some_and(|cell| is_in(names, cell));
        has(names, column) || states.zip(named).is_some_and(|(states, j)| has(states, j))
    };
    let top = sheet.rows.iter().take_while(|row| !is_data(row)).count().min(sheet.rows.len() - 1);
    let (above, rows) = sheet.rows.split_at(top);
    width(rows)?;
    // Only a list of some states has no length to show that a misspelt first name was skipped.
    notes.extend(skipped(&above[..top.saturating_sub(usize::from(states.is_some()))]));
    let index = named.or((column > 0 && sheet.is_number(last[0])).then_some(0));
    let cells = |j: usize| rows.iter().map(move |row| &row.cells[j]);
    Ok(Some((index.into_iter().flat_map(cells).collect(), cells(column).collect())))
}

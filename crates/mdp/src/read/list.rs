//! A list of transitions: one row for each outcome, or for each step of a log.

use std::collections::{BTreeSet, HashMap};

use super::frame::{Fit, Frame, choose, id_rank};
use super::sheet::{Row, Sheet, key, left_out, skipped, width};
use crate::array::index;
use crate::names::{count, number, whole};
use crate::tables::{Content, check_count};
use crate::transitions::Transition;
use crate::{Array, Error, Names, Result, Table, Tables, limits, refuse, require, unknown};

/// The columns, in the order that they have with no header.
const COLUMNS: [&str; 7] =
    ["state", "action", "next_state", "probability", "reward", "done", "count"];
/// What a header may call each of them, as keys. The first that it has is taken.
const KEYS: [&str; 7] = [
    "state s st from fromstate statefrom idstatefrom currentstate current source origin obs observation",
    "action a at idaction",
    "nextstate sp sprime st1 statep snext nexts statenext newstate to tostate stateto idstateto next target \
     destination nextobs nextobservation",
    "probability prob p transitionprobability percent",
    "reward r rt rt1 rewards",
    "done terminated terminal",
    "count counts n freq frequency weight",
];
/// Columns of a log that say nothing of the model.
const IDLE: [&str; 7] = ["episode", "t", "step", "time", "timestep", "timestamp", "truncated"];
/// A header is among this many first rows.
const TOP: usize = 50;

/// Where each of [`COLUMNS`] is.
type Places = [Option<usize>; 7];

pub(crate) struct List {
    pub transitions: Vec<Transition>,
    pub states: Names,
    /// `None` if it has no such column.
    pub actions: Option<Names>,
    pub has_rewards: bool,
}

pub(super) fn is_header<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let places = places(&Vec::from_iter(cells.map(key)));
    places[0].is_some() && places[2].is_some()
}

pub(super) fn places(keys: &[String]) -> Places {
    KEYS.map(|known| known.split(' ').find_map(|known| keys.iter().position(|key| key == known)))
}

impl Table {
    /// The sheet and the row of a list's header, if it has one.
    fn list_header(&self) -> Option<(&Sheet, usize)> {
        let Content::Sheets(sheets) = &self.content else { return None };
        sheets.iter().filter(|sheet| sheet.header != Some(false)).find_map(|sheet| {
            let at = sheet.rows.iter().take(TOP).position(|row| is_header(row.cells.iter()))?;
            // The states of a matrix may be called `source` and `target`. Then so are its rows, or
            // it is a square of probabilities.
            let header = &sheet.rows[at].cells;
            let rows = &sheet.rows[at + 1..];
            let labels = || rows.iter().take(TOP).map(|row| &row.cells[0]);
            let is_share = |cell: &str| number(cell).is_some_and(|p| p > 0.0 && p < 1.0);
            let is_matrix = is_header(labels()) && is_header(header.iter().skip(1))
                || rows.len() == header.len()
                    && labels().any(is_share)
                    && places(&Vec::from_iter(header.iter().map(key)))[3].is_none();
            (!is_matrix).then_some((sheet, at))
        })
    }

    pub(crate) fn is_list(&self) -> bool {
        self.list_header().is_some()
    }

    /// About how many states (for 0) or actions (for 1) a list has, without reading it.
    pub(crate) fn listed(&self, k: usize) -> f64 {
        let distinct = |sheet: &Sheet, column: usize| {
            let cells =
                BTreeSet::from_iter(sheet.rows.iter().filter_map(|row| row.cells.get(column)));
            // Actions that a list skips may still take room in a policy.
            let last = cells.iter().filter(|_| k == 1).filter_map(|cell| whole(cell)).max();
            cells.len().max(last.unwrap_or(0)) as f64
        };
        match (&self.content, self.list_header()) {
            (_, Some((sheet, at))) => {
                let keys = Vec::from_iter(sheet.rows[at].cells.iter().map(key));
                places(&keys)[k].map_or(1.0, |column| distinct(sheet, column))
            }
            (Content::Sheets(sheets), _) => distinct(&sheets[0], k),
            (Content::Numbers(list), _) => {
                let width = list.shape.get(1).map_or(1, |&width| width.max(1));
                1.0 + linalg::largest(list.values.iter().skip(k).step_by(width).copied())
            }
            (Content::Names(_), _) => 0.0,
        }
    }

    /// The table as a list of transitions. The other `tables` show how it is numbered.
    pub(crate) fn list(&self, tables: &Tables, notes: &mut Vec<String>) -> Result<List> {
        let wanted = format!("rows of {}", COLUMNS[..6].join(", "));
        let in_order = |columns: &[usize]| std::array::from_fn(|k| columns.get(k).copied());
        let (sheet, rows, places) = match (self.list_header(), &self.content) {
            (Some((sheet, at)), _) => {
                let (rows, places) = headed(sheet, at, notes)?;
                (sheet, rows, places)
            }
            (None, Content::Sheets(sheets)) => {
                let (columns, frame) = choose(sheets, Some(&Names::default()), notes, bare)?;
                notes.retain(|note| !note.starts_with("the column"));
                (frame.sheet, frame.rows, in_order(&columns))
            }
            _ => {
                let array =
                    self.numbers(&wanted, |array| matches!(array.shape[..], [(1..), 4..=6]))?;
                return of_numbers(&array, tables);
            }
        };
        require!(
            places[3].is_some() || tables.normalize,
            "it has no column `probability`; if it holds counts or a log, set normalize = true in [model]"
        );
        of_cells(sheet, rows, places, tables, notes)
    }
}

/// The rows below a header, and what their columns are.
fn headed<'a>(sheet: &'a Sheet, at: usize, notes: &mut Vec<String>) -> Result<(&'a [Row], Places)> {
    let below = &sheet.rows[at + 1..];
    // A row of words over rows with numbers is units, unless its words are states there.
    let is_units = |row: &Row| {
        let words = BTreeSet::from_iter(row.filled());
        sheet.may_be_units(row)
            && !below[1..].iter().flat_map(Row::filled).any(|cell| words.contains(cell))
    };
    let units = usize::from(
        matches!(below, [first, .., last] if sheet.has_number(last) && is_units(first)),
    );
    notes.extend(
        sheet.notes.iter().cloned().chain(skipped(sheet.rows[..at].iter().chain(&below[..units]))),
    );
    let rows = &below[units..];
    let Row { line, cells } = &sheet.rows[at];
    let count = cells.len();
    let width = width(rows)?;
    require!(
        count == width
            || count + 1 == width
                && rows.iter().all(|row| whole(&row.cells[0]).is_some())
                && rows.windows(2).all(|pair| pair[0].cells[0] != pair[1].cells[0]),
        "the header on line {line} has {count} cells, where the rows below have {width}"
    );
    // R leaves out the corner over its index.
    let names = Vec::from_iter(std::iter::repeat_n("", width - count).chain(cells));
    let keys = Vec::from_iter(names.iter().copied().map(key));
    let places = places(&keys);
    for (column, name) in names.iter().enumerate().filter(|at| !places.contains(&Some(at.0))) {
        let twin = places.iter().flatten().any(|&taken| keys[taken] == keys[column]);
        require!(!twin, "it has two columns named `{name}`");
        // Only the first column is an index for having no name.
        let is_idle = IDLE.contains(&keys[column].as_str()) || column == 0 && name.is_empty();
        if !is_idle && id_rank(name) == 0 {
            match rows.iter().any(|row| sheet.is_number(&row.cells[column])) {
                true => return Err(unknown("column", name, &COLUMNS)),
                false => notes.push(left_out(name)),
            }
        }
    }
    if let Some(column) = places[6].filter(|&column| keys[column] == "n") {
        let numbers = Vec::from_iter(rows.iter().filter_map(|row| whole(&row.cells[column])));
        let runs = || numbers.chunk_by(|a, b| a + 1 == *b);
        require!(
            runs().any(|run| run[0] != numbers[0]) || runs().all(|run| run.len() < 3),
            "its column `{}` counts upwards, so it may number the steps; name it `step` or `count`",
            names[column]
        );
    }
    Ok((rows, places))
}

/// The columns of a list whose header, if it has one, only numbers them.
fn bare(frame: &mut Frame<'_>) -> Result<(Vec<usize>, Fit)> {
    require!(
        frame.header.is_empty()
            || count(&frame.names()).is_some()
                && frame.index.is_none_or(|j| whole(frame.header[j]).is_none()),
        "its columns are {}; it needs `state` and `next_state`, and may have the rest of {}",
        frame.header.join(", "),
        COLUMNS.join(", ")
    );
    // Words in the first column are states, and not an index.
    let first = &frame.rows[0].cells;
    let columns = Vec::from_iter(
        usize::from(frame.index == Some(0) && !frame.sheet.is_word(&first[0]))..first.len(),
    );
    // A first row of 0, 1, 2, 3 is a header: 3 is no probability.
    if !(4..=6).contains(&columns.len())
        || frame.header.is_empty() && first.iter().take(4).eq(["0", "1", "2", "3"])
    {
        refuse!(
            "it has {} columns and no header; it must be rows of {}",
            columns.len(),
            COLUMNS[..6].join(", ")
        );
    }
    Ok((columns, Fit::Exact))
}

fn of_cells(
    sheet: &Sheet,
    rows: &[Row],
    places: Places,
    tables: &Tables,
    notes: &mut Vec<String>,
) -> Result<List> {
    check_count(rows.len(), "transitions", limits::TRANSITIONS)?;
    // Each spelling is looked up once, however long the log.
    let mut labels = [Vec::new(), Vec::new()];
    let mut found = [HashMap::new(), HashMap::new()];
    for (k, column) in (0..3).filter_map(|k| Some((k, places[k]?))) {
        for Row { line, cells } in rows {
            let label = &cells[column];
            require!(!label.is_empty(), "line {line}: its {} is missing", COLUMNS[k]);
            if found[k % 2].insert(label, 0).is_none() {
                require!(
                    !label.contains(char::REPLACEMENT_CHARACTER),
                    "line {line}: `{label}` is not in UTF-8, so names could be confused; save the file as CSV UTF-8"
                );
                labels[k % 2].push(label);
            }
        }
    }
    let states = states(&labels[0], tables)?;
    let actions = places[1].map(|_| actions(&labels[1], tables)).transpose()?;
    for (found, names) in found.iter_mut().zip([Some(&states), actions.as_ref()]) {
        let Some(names) = names else { continue };
        for (label, place) in found {
            *place = names.place(label)?;
        }
        notes.extend(
            names
                .twins()
                .map(|[a, b]| format!("`{a}` and `{b}` were taken for two {}s", names.noun)),
        );
    }
    let transition = |row: &Row| {
        let place = |k: usize| places[k].map_or(0, |column| found[k % 2][&row.cells[column]]);
        let value =
            |column: Option<usize>, usual| column.map_or(Ok(usual), |j| sheet.number(row, j));
        Ok(Transition {
            state: place(0),
            action: place(1),
            next: place(2),
            probability: value(places[3].or(places[6]), 1.0)?,
            reward: value(places[4], 0.0)?,
            done: index(value(places[5], 0.0)?, 2, || format!("done on line {}", row.line))? == 1,
        })
    };
    let transitions = rows.iter().map(transition).collect::<Result<_>>()?;
    Ok(List { transitions, states, actions, has_rewards: places[4].is_some() })
}

fn of_numbers(array: &Array, tables: &Tables) -> Result<List> {
    let height = array.shape[0];
    check_count(height, "transitions", limits::TRANSITIONS)?;
    let value = |i: usize, k: usize| array.row(i).get(k).copied().unwrap_or(0.0);
    // Numbers that begin at 0 are positions.
    let names = |noun, columns: &[usize], limit, named: fn(&[String], &Tables) -> Result<Names>| {
        let numbers = || (0..height).flat_map(|i| columns.iter().map(move |&k| value(i, k)));
        if numbers().all(|number| (1.0..1e15).contains(&number) && number.fract() == 0.0) {
            let numbers = BTreeSet::from_iter(numbers().map(|number| number as u64));
            return named(&Vec::from_iter(numbers.iter().map(u64::to_string)), tables);
        }
        let mut count = 0;
        for (i, &k) in (0..height).flat_map(|i| columns.iter().map(move |k| (i, k))) {
            count =
                count.max(1 + index(value(i, k), limit, || format!("{} in row {i}", COLUMNS[k]))?);
        }
        Ok::<_, Error>(Names::counted(noun, count))
    };
    let states = names("state", &[0, 2], limits::STATES, states)?;
    let actions = names("action", &[1], limits::ACTIONS, actions)?;
    let transition = |i: usize| {
        let what = |k: usize| move || format!("{} in row {i}", COLUMNS[k]);
        Ok(Transition {
            state: states.of_number(value(i, 0), what(0))?,
            action: actions.of_number(value(i, 1), what(1))?,
            next: states.of_number(value(i, 2), what(2))?,
            probability: value(i, 3),
            reward: value(i, 4),
            done: index(value(i, 5), 2, what(5))? == 1,
        })
    };
    let mut transitions = Vec::with_capacity(height);
    (0..height).try_for_each(|i| transition(i).map(|t| transitions.push(t)))?;
    Ok(List { transitions, states, actions: Some(actions), has_rewards: array.shape[1] > 4 })
}

/// A list's states. Numbers are positions if `terminal` has all that they leave out.
fn states(labels: &[impl AsRef<str>], tables: &Tables) -> Result<Names> {
    let terminal =
        BTreeSet::from_iter(tables.terminal_numbers().iter().map(|&state| state as usize));
    names(Names::new("state", labels), limits::STATES, |gap, _| terminal.contains(&gap))
}

/// A list's actions. Numbers are positions if `behavior` has room for those that they leave out.
fn actions(labels: &[impl AsRef<str>], tables: &Tables) -> Result<Names> {
    let names = Names::new("action", labels);
    let behavior = tables.get("behavior");
    let has_zero = names.find("0").is_some();
    let fits = |table: &Table, count| {
        has_zero || table.numbers("", |a| a.shape.get(1) == Some(&count)).is_ok()
    };
    self::names(names, limits::ACTIONS, |_, count| behavior.is_some_and(|table| fits(table, count)))
}

/// Names in their order. `is_spare` says whether a number that they lack is one of so many anyway.
fn names(names: Names, limit: usize, is_spare: impl Fn(usize, usize) -> bool) -> Result<Names> {
    check_count(names.count, &format!("{}s", names.noun), limit)?;
    let numbers: Option<BTreeSet<usize>> = names.names().iter().map(|name| whole(name)).collect();
    if let Some(numbers) = numbers.filter(|numbers| numbers.len() == names.count)
        && let Some(count) = numbers.last().map(|last| last + 1).filter(|count| *count <= limit)
        && (0..count).all(|number| numbers.contains(&number) || is_spare(number, count))
    {
        return Ok(Names::counted(names.noun, count));
    }
    let mut names = names.sorted();
    names.by_number = names.names().iter().any(|name| whole(name).is_some());
    Ok(names)
}

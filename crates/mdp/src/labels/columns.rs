//! The columns of a list, by their headings.

use table::{Cell, Frame, Row, Sheet, heading};

/// The names that a list's columns have here. With no header, it has the first of them in this order.
pub(super) const NAMES: [&str; 8] =
    ["state", "action", "next_state", "probability", "reward", "done", "count", "truncated"];
/// A header is among this many first rows.
pub(super) const TOP: usize = 50;

/// Where each column is, if there is one.
#[derive(Clone, Copy, Default)]
pub(super) struct Columns {
    pub state: Option<usize>,
    pub action: Option<usize>,
    pub next: Option<usize>,
    pub probability: Option<usize>,
    pub reward: Option<usize>,
    pub done: Option<usize>,
    pub count: Option<usize>,
    pub truncated: Option<usize>,
}

impl Columns {
    /// The columns that a header names. A heading is one of a column's keys, of which the first is best, or
    /// failing that it is the only one with the column's word.
    pub fn of(header: &[Cell]) -> Self {
        let headings = Vec::from_iter(header.iter().map(Cell::to_string));
        let keys = Vec::from_iter(headings.iter().map(|heading| key(heading)));
        let find = |known: &str, words: &[&str]| {
            let by_key =
                known.split(' ').find_map(|known| keys.iter().position(|key| key == known));
            let by_word = (0..keys.len()).filter(|&j| heading::has_any(&headings[j], words));
            by_key.or(<[_; 1]>::try_from(Vec::from_iter(by_word)).ok().map(|[only]| only))
        };
        let state = find(
            "state s st from fromstate statefrom idstatefrom currentstate current source origin obs \
             observation observations statet",
            &["from", "t0"],
        );
        let next = find(
            "nextstate sp sprime st1 statep snext nexts statenext newstate to tostate stateto \
             idstateto next target destination nextobs nextobservation nextobservations statet1",
            &["to", "t1"],
        );
        Self {
            state,
            action: find("action a at idaction actions", &[]),
            next: next.filter(|_| next != state),
            probability: find(
                "probability prob p transitionprobability transitionprob percent",
                &[],
            ),
            reward: find("reward r rt rt1 rewards", &[]),
            done: find("terminated terminal terminals done dones", &[]),
            count: find("count counts n freq frequency weight", &[]),
            truncated: find("truncated truncation trunc timeout timeouts timelimittruncated", &[]),
        }
    }

    /// The same for a frame, less the columns that it ignores and those whose heading `is_taken`.
    pub fn of_frame(frame: &Frame<'_>, is_taken: impl Fn(&str) -> bool) -> Self {
        let mut header = vec![Cell::Empty; frame.header.len()];
        for (column, heading) in frame.header.iter().enumerate() {
            if frame.columns.contains(&column) && !is_taken(&heading.to_string()) {
                header[column] = heading.clone();
            }
        }
        Self::of(&header)
    }

    /// The columns of a list with no header, which stand at these places.
    pub fn in_order(places: &[usize]) -> Self {
        let [state, action, next, probability, reward, done] =
            std::array::from_fn(|k| places.get(k).copied());
        Self { state, action, next, probability, reward, done, ..Self::default() }
    }

    pub fn contains(&self, column: usize) -> bool {
        let Self { state, action, next, probability, reward, done, count, truncated } = *self;
        [state, action, next, probability, reward, done, count, truncated].contains(&Some(column))
    }
}

/// A heading's words, joined, without the word id: `next_state_id` is `nextstate`.
pub(super) fn key(heading: &str) -> String {
    heading::words(heading).into_iter().filter(|word| word != "id").collect()
}

/// Whether a log's column says nothing of the model.
pub(super) fn is_idle(heading: &str) -> bool {
    let keys = ["episode", "t", "step", "time", "timestep", "timestamp", "date", "index"];
    heading::is_any(heading, &keys) || heading::is_id(heading)
}

/// Where the header of a list of transitions stands.
#[derive(Clone, Copy)]
pub(super) enum Header {
    Row(usize),
    /// In the comment above the sheet.
    Comment,
}

/// The header that marks a sheet as a list of transitions, and the columns that it names.
pub(super) fn header(sheet: &Sheet) -> Option<(Header, Columns)> {
    let rows = sheet.rows.iter().take(TOP).enumerate();
    let rows = rows.map(|(at, row)| (Header::Row(at), &row.cells, &sheet.rows[at + 1..]));
    let mut candidates = rows.chain([(Header::Comment, &sheet.comment, &sheet.rows[..])]);
    candidates.find_map(|(header, cells, below)| {
        let columns = Columns::of(cells);
        columns.state?;
        let is_list = sheet.hints.header != Some(false) && !is_matrix(cells, columns, below)?;
        is_list.then_some((header, columns))
    })
}

/// The states of a matrix may be called `source`, `target` or `to do`. Then the column that would be the
/// next state holds numbers, and the rows bear the header's names or make a square of probabilities.
fn is_matrix(header: &[Cell], columns: Columns, below: &[Row]) -> Option<bool> {
    let next = columns.next?;
    let labels = || below.iter().take(TOP).map(|row| &row.cells[0]);
    let holds_numbers =
        below.iter().take(TOP).all(|row| !row.cells.get(next).is_some_and(Cell::is_word));
    let is_share = |cell: &Cell| cell.value().is_some_and(|p| p > 0.0 && p < 1.0);
    let is_square = below.len() == header.len() && columns.probability.is_none();
    Some(
        holds_numbers
            && (labels().any(|label| label.is_word() && header[1..].contains(label))
                || is_square && labels().any(is_share)),
    )
}

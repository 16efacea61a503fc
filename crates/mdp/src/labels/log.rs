//! The ways in which a list, and above all a log of steps, misleads.

use table::{Cell, Frame, Row};

use super::List;
use super::columns::{Columns, is_idle, key};
use crate::transitions::Transition;
use crate::{Names, Result, refuse, require};

/// Whether a row's flag is set. It is not if there is no such column.
pub(super) fn flag(row: &Row, column: Option<usize>) -> Result<bool> {
    column.map_or(Ok(false), |column| row.flag(column))
}

/// A step at which a time limit cut the episode short is an ordinary one. This refuses the two kinds of
/// log in which it would not be: it is also marked as the end, or its next state is the one after the reset.
pub(super) fn check_truncation(
    frame: &Frame<'_>,
    columns: Columns,
    steps: &[Transition],
) -> Result<()> {
    let mut cut_short = Vec::new();
    for (k, (row, step)) in frame.rows.iter().zip(steps).enumerate() {
        let is_truncated = flag(row, columns.truncated)?;
        require!(
            !(is_truncated && step.done),
            "line {}: the step is both done and truncated. A time limit is no end of the task, so \
             `done` must be true only where the task itself ended, and `truncated` only where it did not",
            row.line
        );
        cut_short.extend((is_truncated && k + 1 < steps.len()).then_some(k));
    }
    if let [first, ..] = cut_short[..]
        && cut_short.iter().all(|&k| steps[k].next == steps[k + 1].state)
    {
        refuse!(
            "line {}: every truncated step leads to the state in which the next episode starts, as if \
             it were noted after the reset. Give the states that those steps reached, or remove those \
             rows. If they are the states reached, say {{ file = \"…\", ignore = [{:?}] }}",
            frame.rows[first].line,
            columns.truncated.map(|column| frame.heading(column)).unwrap_or_default()
        );
    }
    Ok(())
}

/// Refuses a column that would be taken for counts, but may be something else: a log's importance weights,
/// or an `n` that numbers the steps of each episode.
pub(super) fn check_counts(frame: &Frame<'_>, columns: Columns) -> Result<()> {
    let Some(column) = columns.count else { return Ok(()) };
    let key = key(&frame.heading(column));
    let has_steps = frame.columns.iter().any(|&other| is_idle(&frame.heading(other)));
    require!(
        key != "weight" || columns.action.is_none() && !has_steps,
        "its column `{}` may be counts or importance weights; if it is counts, call it `count`. {}",
        frame.heading(column),
        frame.how_to_ignore(column)
    );
    if key != "n" {
        return Ok(());
    }
    let numbers = Vec::from_iter(frame.cells(column).filter_map(Cell::whole));
    let runs = || numbers.chunk_by(|a, b| a + 1 == *b);
    require!(
        runs().any(|run| run[0] != numbers[0]) || runs().all(|run| run.len() < 3),
        "its column `{}` counts upwards, so it may number the steps; name it `step` or `count`",
        frame.heading(column)
    );
    Ok(())
}

/// Refuses two names that differ only as a slip of typing would, where no sum would show the slip. Short
/// names such as `AA` and `Aa` may well be two states, if the chain enters both.
pub(super) fn check_twins(list: &List) -> Result<()> {
    let states = &list.states;
    let mut entered = vec![false; states.count];
    list.transitions.iter().for_each(|t| entered[t.next] = true);
    let is_entered = |name: &str| states.find(name).is_some_and(|state| entered[state]);
    let length = |name: &str| name.chars().count();
    let mut slips = states
        .twins()
        .into_iter()
        .filter(|[a, b]| list.is_counted && length(a) > 2 || !is_entered(a) || !is_entered(b));
    let mut actions = list.actions.iter().flat_map(Names::twins).filter(|[a, _]| length(a) > 1);
    match slips.next().or_else(|| actions.next()) {
        Some([a, b]) => refuse!(
            "`{a}` and `{b}` differ only in case or spacing; spell them alike if they are the same, and \
             further apart if they are not"
        ),
        None => Ok(()),
    }
}

//! Rewards or a policy with one entry a row, as in `state, action, reward`.

use table::{Cell, Frame, heading};

use super::Axes;
use super::columns::{Columns, is_idle};
use crate::{Array, Result, refuse, require};

/// If a frame has a column for each axis, its entries as a table.
pub(super) fn long(frame: &mut Frame<'_>, axes: Axes<'_>) -> Result<Option<Array>> {
    let Axes { states, across: Some(across), absent, is_policy, .. } = axes else {
        return Ok(None);
    };
    // An action or a state may have the name of a list's column, and `target` means much else.
    let is_own = |name: &str| across.find(name).is_some() || heading::is_any(name, &["target"]);
    let columns = Columns::of_frame(frame, is_own);
    let is_by_action = across.noun != states.noun;
    let along = if is_by_action { columns.action } else { columns.next };
    let entry = if is_policy { columns.probability } else { columns.reward };
    let Some(down) = columns.state.filter(|_| columns.action.or(columns.next).is_some()) else {
        return Ok(None);
    };
    // With no column of entries, it may be a policy's action in each state.
    let is_other = |&column: &usize| {
        let heading = frame.heading(column);
        ![Some(down), along].contains(&Some(column)) && !heading.is_empty() && !is_idle(&heading)
    };
    let others = Vec::from_iter(frame.columns.iter().copied().filter(is_other));
    let is_under_action = along.is_some_and(|j| heading::is_any(&frame.heading(j), &["action"]));
    if entry.is_none() && (!is_under_action || others.iter().all(|&j| frame.holds_words(j))) {
        return Ok(None);
    }
    let has_a_third_axis = columns.action.and(columns.next).is_some();
    let (Some(along), Some(entry), false) = (along, entry, has_a_third_axis) else {
        refuse!(
            "its columns are {}; as a list it must have `state`, `{}` and `{}`{}",
            Vec::from_iter(frame.header.iter().map(Cell::to_string)).join(", "),
            if is_by_action { "action" } else { "next_state" },
            if is_policy { "probability" } else { "reward" },
            match has_a_third_axis && !is_policy {
                true => ". Rewards that depend on the next state too go in the list of transitions",
                false => "",
            }
        );
    };
    for column in others.into_iter().filter(|&column| column != entry) {
        frame.drop_if_remarks(column)?;
    }
    let shape = [states.count, across.count];
    let mut table = vec![None; Array::check_shape(&shape)?];
    for row in &frame.rows {
        let i = states.place(&row.label(down)?)?;
        let j = across.place(&row.label(along)?)?;
        let before = table[i * across.count + j].replace(row.number(entry)?);
        require!(before.is_none(), "it has {} with {} twice", states.one(i), across.one(j));
    }
    let values = table.into_iter().map(|entry| entry.unwrap_or(absent)).collect();
    let decimals = Cell::fewest_decimals(frame.cells(entry));
    Ok(Some(Array { decimals, ..Array::new(&shape, values) }))
}

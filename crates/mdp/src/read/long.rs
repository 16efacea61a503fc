//! Rewards or a policy with one entry a row, as in `state, action, reward`.

use super::frame::Frame;
use super::list::places;
use super::sheet::{key, left_out};
use crate::{Array, Names, Result, require};

/// If a frame has a column for each axis, its entries as a table. The others are `absent`.
pub(super) fn long(
    frame: &mut Frame<'_>,
    [states, across]: [&Names; 2],
    absent: f64,
) -> Result<Option<Array>> {
    let keys = Vec::from_iter(frame.header.iter().copied().map(key));
    let [state, action, next, ..] = places(&keys);
    let Some((down, along)) = state.zip(if across.noun == states.noun { next } else { action })
    else {
        return Ok(None);
    };
    let entries =
        Vec::from_iter(frame.columns.iter().copied().filter(|j| ![down, along].contains(j)));
    // `a` may as well be the first action's own name.
    let is_a_name =
        across.find(frame.header[along]).is_some() || keys[along] == "a" && keys[down] != "s";
    if entries.is_empty() || is_a_name {
        return Ok(None);
    }
    require!(
        entries.len() == 1,
        "its columns are {}; beside the state and the {} it must have one column of numbers",
        frame.header.join(", "),
        across.noun
    );
    let shape = [states.count, across.count];
    let mut table = vec![None; Array::check_shape(&shape)?];
    for row in frame.rows {
        let (i, j) = (states.place(&row.cells[down])?, across.place(&row.cells[along])?);
        let before = table[i * across.count + j].replace(frame.sheet.number(row, entries[0])?);
        require!(before.is_none(), "it has {} with {} twice", states.one(i), across.one(j));
    }
    frame.notes.retain(|note| *note != left_out(frame.header[along]));
    frame.columns = entries;
    Ok(Some(Array::new(&shape, table.into_iter().map(|entry| entry.unwrap_or(absent)).collect())))
}

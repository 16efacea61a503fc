//! Rewards or a policy with one entry a row, as in `state, action, reward`.

use super::frame::Frame;
use super::list::places;
use super::sheet::{key, left_out};
use crate::{Array, Names, Result, refuse, require};

/// If a frame has a column for each axis, its entries as a table. The others are `absent`.
pub(super) fn long(
    frame: &mut Frame<'_>,
    [states, across]: [&Names; 2],
    absent: f64,
    is_policy: bool,
) -> Result<Option<Array>> {
    // An action or a state may have the name of a list's column, and `target` means much else.
    let is_own = |name: &str| across.find(name).is_some() || key(name) == "target";
    let keys = Vec::from_iter(
        frame.header.iter().map(|name| if is_own(name) { String::new() } else { key(name) }),
    );
    let [state, action, next, probability, reward, ..] = places(&keys);
    let (entry, noun) = if is_policy { (probability, "probability") } else { (reward, "reward") };
    let (along, other) = if across.noun == states.noun { (next, None) } else { (action, next) };
    let is_list = match entry {
        Some(_) => action.or(next).is_some(),
        None => {
            action.is_some_and(|j| keys[j] == "action" && frame.columns.iter().any(|k| *k != j))
        }
    };
    let Some(down) = state.filter(|_| is_list) else { return Ok(None) };
    let (Some(along), Some(entry), None) = (along, entry, other) else {
        refuse!(
            "its columns are {}; as a list it must have `state`, `{}` and `{noun}`{}",
            frame.header.join(", "),
            if across.noun == states.noun { "next_state" } else { "action" },
            if other.is_some() && !is_policy {
                ". Rewards that depend on the next state too go in the list of transitions"
            } else {
                ""
            }
        );
    };
    let shape = [states.count, across.count];
    let mut table = vec![None; Array::check_shape(&shape)?];
    for row in frame.rows {
        let i = states.place(&row.cells[down])?;
        let j = across.place(&row.cells[along])?;
        let before = table[i * across.count + j].replace(frame.sheet.number(row, entry)?);
        require!(before.is_none(), "it has {} with {} twice", states.one(i), across.one(j));
    }
    frame.notes.retain(|note| *note != left_out(frame.header[along]));
    frame.index = None;
    frame.columns = vec![entry];
    Ok(Some(Array::new(&shape, table.into_iter().map(|entry| entry.unwrap_or(absent)).collect())))
}

//! Models as other toolboxes hold them: pymdptoolbox's P and R, QuantEcon's Q, R and beta, and Gymnasium's P.

use crate::entries::index;
use crate::names::repeated;
use crate::{Array, Content, KEYS, Result, Table, Tables, limits, refuse, require};

/// QuantEcon's arrays, where Q has a row for each pair of a state and an action.
const PAIRS: [&str; 4] = ["Q", "R", "s_indices", "a_indices"];

impl Tables {
    /// The model that has only transitions so far, as a matrix or a list.
    pub fn of_transitions(table: Table) -> Result<Self> {
        let mut tables = Self::default();
        tables.set(if table.is_list() { "transition_list" } else { "transitions" }, table)?;
        Ok(tables)
    }

    /// The model of Gymnasium's rows: state, action, probability, next state, reward and done.
    pub fn of_gymnasium(mut rows: Array) -> Result<Self> {
        require!(
            rows.shape[1] == 6,
            "each outcome must be [probability, next state, reward, done], as in Gymnasium"
        );
        rows.values.chunks_mut(6).for_each(|row| row.swap(2, 3));
        Ok(Self::default().with("transition_list", rows))
    }

    /// The model of the tables that `read` gives by name. An archive may hold more than a model, so
    /// there a name that is no key is only noted.
    pub fn of_members(
        names: &[String],
        is_archive: bool,
        mut read: impl FnMut(&str) -> Result<Content>,
    ) -> Result<Self> {
        let has = |name: &str| names.iter().any(|known| known == name);
        let mut tables = Self::default();
        let has_pairs = PAIRS.into_iter().all(has);
        if has_pairs {
            let [q, r, states, actions] = PAIRS.map(|name| match read(name)? {
                Content::Numbers(array) => Ok(array),
                _ => refuse!("{name} must be numbers alone"),
            });
            tables = tables.with("transition_list", pairs(&q?, &r?, &states?, &actions?)?);
        }
        for name in names.iter().filter(|name| !has_pairs || !PAIRS.contains(&name.as_str())) {
            let key = key_of(name, has);
            if is_archive && !KEYS.contains(&key) {
                // One number or a list of words is no table that the model could be lacking.
                if matches!(read(name), Ok(Content::Numbers(array)) if !array.shape.is_empty()) {
                    tables.unused_arrays.push(name.clone());
                }
                continue;
            }
            let is_taken = match key.starts_with("transition") {
                true => tables.has("transitions") || tables.has("transition_list"),
                false => tables.has(key),
            };
            require!(!is_taken, "`{name}` gives what another of its keys gives; keep one");
            // The key is checked first: a misspelt one explains more than a fault in its value.
            tables.set(key, Table::default())?;
            // QuantEcon's Q and our own nested lists are state-first, but pymdptoolbox's P is not.
            let from_numpy = if is_archive { name != "Q" } else { name != key && has("P") };
            tables.set(key, Table { from_numpy, ..read(name)?.into() })?;
        }
        Ok(tables)
    }
}

/// The key that a table gives, by its name here, in pymdptoolbox or in QuantEcon. Q and beta mean other
/// things too, so they count only where nothing else gives their keys.
fn key_of(name: &str, has: impl Fn(&str) -> bool) -> &str {
    match name {
        "P" => "transitions",
        "Q" if !["P", "transitions", "transition_list"].into_iter().any(&has) => "transitions",
        "R" => "rewards",
        "beta" if !has("gamma") && !has("A") => "gamma",
        name => name,
    }
}

/// QuantEcon's pairs, as a list of transitions.
fn pairs(q: &Array, r: &Array, states: &Array, actions: &Array) -> Result<Array> {
    let count = r.values.len();
    require!(
        matches!(q.shape[..], [rows, (1..)] if [rows, states.values.len(), actions.values.len()] == [count; 3]),
        "Q must have a row, and R, s_indices and a_indices an entry, for each pair of a state and an action"
    );
    let mut places = Vec::new();
    let mut rows = Vec::new();
    for pair in 0..count {
        let state = index(states.values[pair], q.shape[1], || format!("s_indices[{pair}]"))?;
        let action = index(actions.values[pair], limits::ACTIONS, || format!("a_indices[{pair}]"))?;
        places.push(state * limits::ACTIONS + action);
        for (next, &p) in q.row(pair).iter().enumerate().filter(|(_, p)| **p != 0.0) {
            rows.extend([state as f64, action as f64, next as f64, p, r.values[pair]]);
        }
        Array::check_shape(&[rows.len() / 5, 5])?;
    }
    if let Some(place) = repeated(&places) {
        refuse!(
            "s_indices and a_indices have state {} with action {} twice; each pair must come once",
            place / limits::ACTIONS,
            place % limits::ACTIONS
        );
    }
    Ok(Array::new(&[rows.len() / 5, 5], rows))
}

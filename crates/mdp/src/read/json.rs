//! JSON: the model file, and Gymnasium's `env.unwrapped.P`.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Choices, Orient, cause, key_of, pandas, transitions};
use crate::tables::Content;
use crate::{Array, Error, Result, Table, Tables, refuse, require, unknown};

/// An object's members, each still as text. A repeated key is refused, where a map would lose one.
pub(super) struct Members<'a>(pub Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(object: D) -> std::result::Result<Self, D::Error> {
        object.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object of keys and values")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        let mut seen = BTreeSet::new();
        while let Some((key, value)) = map.next_entry::<String, _>()? {
            if !seen.insert(key.clone()) {
                return Err(de::Error::custom(format!("the key `{key}` is given twice")));
            }
            self.0.push((key, value));
        }
        Ok(self)
    }
}

/// Parses one member. Its line numbers would count from the member, so they are left out.
pub(super) fn parse<'a, T: Deserialize<'a>>(member: &'a RawValue, place: &str) -> Result<T> {
    serde_json::from_str(member.get()).map_err(|error| {
        let position = format!(" at line {} column {}", error.line(), error.column());
        let error = Error(error.to_string().replace(&position, ""));
        if place.is_empty() { error } else { error.within(place) }
    })
}

pub fn model(text: &str) -> Result<Tables> {
    let whole = || transitions(table(text, &Choices::default())?);
    if text.trim_start().starts_with('[') {
        return whole();
    }
    let Members(members) = serde_json::from_str(text).map_err(cause)?;
    let is_key = |name: &str| crate::KEYS.contains(&key_of(name, |_| false));
    let is_model =
        members.iter().any(|at| at.0 == "transitions") && members.iter().all(|at| is_key(&at.0));
    if !is_model && pandas::is_table(&members) {
        return whole();
    }
    if members.first().is_some_and(|(key, _)| key.parse::<u32>().is_ok()) {
        return Ok(Tables::default().with("transition_list", gymnasium(&members)?));
    }
    let mut tables = Tables::default();
    for (name, value) in members.iter().filter(|(_, value)| value.get() != "null") {
        let key = key_of(name, |other| members.iter().any(|at| at.0 == other));
        let rival = if key == "transitions" { "transition_list" } else { "transitions" };
        require!(
            !key.starts_with("transition") || tables.get(rival).is_none(),
            "it has both `{key}` and `{rival}`; keep one"
        );
        require!(tables.get(key).is_none(), "two of its keys give `{key}`; keep one");
        // The key is checked first: a misspelt one explains more than a fault in its value.
        tables.set(key, Table::default())?;
        let table = content(value, None).map_err(|error| error.within(name))?.into();
        // pymdptoolbox's P is not state-first, as other nested lists are.
        tables.set(
            key,
            Table { from_numpy: name != key && members.iter().any(|at| at.0 == "P"), ..table },
        )?;
    }
    Ok(tables)
}

pub fn table(text: &str, choices: &Choices) -> Result<Table> {
    let Some(key) = &choices.array else {
        return Ok(content(serde_json::from_str(text).map_err(cause)?, choices.orient)?.into());
    };
    let Members(members) = serde_json::from_str(text).map_err(cause)?;
    let names: Vec<&str> = members.iter().map(|(name, _)| name.as_str()).collect();
    let found =
        names.iter().position(|name| name == key).ok_or_else(|| unknown("key", key, &names))?;
    Ok(content(members[found].1, choices.orient).map_err(|error| error.within(key))?.into())
}

/// Nested lists of numbers, one or a list of names, or a table with labels.
fn content(value: &RawValue, orient: Option<Orient>) -> Result<Content> {
    let refusal = match parse(value, "") {
        Ok(array) => return Ok(Content::Numbers(array)),
        Err(refusal) => refusal,
    };
    if let Ok(names) = parse(value, "").or_else(|_| parse(value, "").map(|name: String| vec![name]))
    {
        return Ok(Content::Names(names));
    }
    let first = parse::<Vec<&RawValue>>(value, "").ok().and_then(|rows| rows.first().copied());
    let is_word = |cell: &String| cell.starts_with(char::is_alphabetic);
    let has_words = |row: &RawValue| {
        row.get().starts_with('[') && pandas::cells(row).is_ok_and(|row| row.iter().any(is_word))
    };
    match first.unwrap_or(value).get().starts_with('{') || first.is_some_and(has_words) {
        true => pandas::sheets(value, orient).map(Content::Sheets),
        false => Err(refusal),
    }
}

/// `{state: {action: [[probability, next state, reward, done], …]}}` as a list of transitions.
fn gymnasium(states: &[(String, &RawValue)]) -> Result<Array> {
    let number =
        |key: &str| key.parse::<u32>().map_err(|_| Error(format!("`{key}` is not an index")));
    let mut rows = Vec::new();
    for (state, actions) in states {
        for (action, outcomes) in parse::<Members<'_>>(actions, &format!("state {state}"))?.0 {
            let place = format!("state {state}, action {action}");
            let state = number(state)?.into();
            let action = number(&action)?.into();
            let outcomes: Vec<(f64, f64, f64, serde_json::Value)> = parse(outcomes, &place)?;
            for (probability, next, reward, done) in outcomes {
                let Some(done) = done.as_bool().map(f64::from).or(done.as_f64()) else {
                    refuse!("{place}: done is {done}; it must be true or false");
                };
                rows.extend([state, action, next, probability, reward, done]);
            }
        }
    }
    Ok(Array::new(&[rows.len() / 6, 6], rows))
}

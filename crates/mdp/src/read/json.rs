//! JSON: the model file, and Gymnasium's `env.unwrapped.P`.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::cause;
use crate::{Array, Error, Result, Table, Tables, refuse, require, unknown};

/// An object's members, each still as text. A repeated key is refused, where a map would lose one.
struct Members<'a>(Vec<(String, &'a RawValue)>);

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
fn parse<'a, T: Deserialize<'a>>(member: &'a RawValue, place: &str) -> Result<T> {
    serde_json::from_str(member.get()).map_err(|error| {
        let position = format!(" at line {} column {}", error.line(), error.column());
        Error(error.to_string().replace(&position, "")).within(place)
    })
}

pub fn model(text: &str) -> Result<Tables> {
    let Members(members) = serde_json::from_str(text).map_err(cause)?;
    if members.first().is_some_and(|(key, _)| key.parse::<u32>().is_ok()) {
        return Ok(Tables::default().with("transition_list", gymnasium(&members)?));
    }
    let mut tables = Tables::default();
    for (key, value) in members.iter().filter(|(_, value)| value.get() != "null") {
        let rival = if key == "transitions" { "transition_list" } else { "transitions" };
        require!(
            !key.starts_with("transition") || tables.get(rival).is_none(),
            "it has both `{key}` and `{rival}`; keep one"
        );
        // The key is checked first: a misspelt one explains more than a fault in its value.
        tables.set(key, Table::default())?;
        tables.set(key, parse::<Array>(value, key)?.into())?;
    }
    Ok(tables)
}

pub fn table(text: &str, key: Option<&str>) -> Result<Table> {
    let Some(key) = key else {
        return Ok(serde_json::from_str::<Array>(text).map_err(cause)?.into());
    };
    let Members(members) = serde_json::from_str(text).map_err(cause)?;
    let names: Vec<&str> = members.iter().map(|(name, _)| name.as_str()).collect();
    let found =
        names.iter().position(|name| *name == key).ok_or_else(|| unknown("key", key, &names))?;
    Ok(parse::<Array>(members[found].1, key)?.into())
}

/// `{state: {action: [[probability, next state, reward, done], …]}}` as a list of transitions.
fn gymnasium(states: &[(String, &RawValue)]) -> Result<Array> {
    let number =
        |key: &str| key.parse::<u32>().map_err(|_| Error(format!("`{key}` is not an index")));
    let mut rows = Vec::new();
    for (state, actions) in states {
        for (action, outcomes) in parse::<Members<'_>>(actions, &format!("state {state}"))?.0 {
            let place = format!("state {state}, action {action}");
            let (state, action) = (number(state)?.into(), number(&action)?.into());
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

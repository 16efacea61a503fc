//! JSON: nested lists, a table with labels, or an object of tables.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use table::{Array, Content, Error, Result, refuse, require};

use crate::lists::Lists;
use crate::object::{Object, is_list, is_object, parse};
use crate::{Choices, Contents, Members, cause, pandas};

pub fn contents(text: &str, choices: &Choices) -> Result<Contents> {
    let text = with_quoted_constants(text);
    let whole: &RawValue = serde_json::from_str(&text).map_err(cause)?;
    if !is_object(whole) {
        require!(choices.array.is_none(), "it is no object, so it has no keys for `array` to name");
        return content(whole, choices).map(Contents::Table);
    }
    let Object(members) = parse(whole, "")?;
    let is_keyed = members.first().is_some_and(|(key, _)| key.parse::<u32>().is_ok());
    if choices.array.is_none() && pandas::is_table(&members) {
        content(whole, choices).map(Contents::Table)
    } else if choices.array.is_none() && is_keyed {
        keyed_rows(&members).map(Contents::KeyedRows)
    } else {
        let given = members.into_iter().filter(|(_, value)| value.get() != "null");
        let owned = given.map(|(key, value)| (key, value.to_owned()));
        Ok(Contents::Members(Members::Object(owned.collect())))
    }
}

/// Reads a text that holds one table.
pub fn table(text: &str, choices: &Choices) -> Result<Content> {
    content(serde_json::from_str(&with_quoted_constants(text)).map_err(cause)?, choices)
}

/// Reads a table that has been parsed already, as one within an experiment has.
pub fn inline(value: &Value) -> Result<Content> {
    match Lists::deserialize(value) {
        Ok(Lists(array)) => Ok(Content::Numbers(array)),
        Err(_) => content(&to_raw_value(value).map_err(cause)?, &Choices::default()),
    }
}

/// Nested lists of numbers, one word or a list of words, or a table with labels.
pub fn content(value: &RawValue, choices: &Choices) -> Result<Content> {
    let refusal = match parse(value, "") {
        Ok(Lists(array)) => return Ok(Content::Numbers(array)),
        Err(refusal) => refusal,
    };
    if let Ok(words) = parse(value, "").or_else(|_| parse(value, "").map(|word| vec![word])) {
        return Ok(Content::Words(words));
    }
    let rows = parse::<Vec<&RawValue>>(value, "").unwrap_or_default();
    let first = rows.first().copied().unwrap_or(value);
    let is_word = |cell: &Value| cell.as_str().is_some_and(|s| s.starts_with(char::is_alphabetic));
    let has_words = parse::<Vec<Value>>(first, "").is_ok_and(|cells| cells.iter().any(is_word));
    match is_object(first) || is_list(first) && has_words {
        true => pandas::sheets(value, choices).map(Content::Sheets),
        false => Err(refusal),
    }
}

/// Python writes `NaN`, `Infinity` and `-Infinity` bare, which JSON does not allow.
fn with_quoted_constants(text: &str) -> Cow<'_, str> {
    const CONSTANTS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
    if !CONSTANTS.iter().any(|constant| text.contains(constant)) {
        return text.into();
    }
    let mut quoted = String::new();
    let mut is_in_string = false;
    let mut is_escaped = false;
    let mut rest = text;
    while let Some(letter) = rest.chars().next() {
        if !is_in_string && let Some(constant) = CONSTANTS.iter().find(|c| rest.starts_with(**c)) {
            quoted.extend(["\"", constant, "\""]);
            rest = &rest[constant.len()..];
            continue;
        }
        is_in_string ^= letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        quoted.push(letter);
        rest = &rest[letter.len_utf8()..];
    }
    quoted.into()
}

/// The rows of `{ key: { key: [row, …] } }`, each after its two keys.
fn keyed_rows(outer: &[(String, &RawValue)]) -> Result<Array> {
    let index =
        |key: &str| key.parse::<u32>().map_err(|_| Error(format!("`{key}` is not an index")));
    let mut values = Vec::new();
    let mut width = None;
    for (first, inner) in outer {
        for (second, rows) in parse::<Object<'_>>(inner, &format!("[{first}]"))?.0 {
            let place = format!("[{first}][{second}]");
            for row in parse::<Vec<Vec<Value>>>(rows, &place)? {
                let length = row.len();
                let usual = *width.get_or_insert(length);
                require!(
                    length == usual,
                    "{place}: a row has {length} entries, and the first {usual}"
                );
                values.extend([index(first)?, index(&second)?].map(f64::from));
                for entry in row {
                    match entry.as_f64().or(entry.as_bool().map(f64::from)) {
                        Some(number) => values.push(number),
                        None => refuse!("{place}: {entry} is no finite number, nor true or false"),
                    }
                }
            }
        }
    }
    let width = 2 + width.unwrap_or(0);
    Ok(Array::new(&[values.len() / width, width], values))
}

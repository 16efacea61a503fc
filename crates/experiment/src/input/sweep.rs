//! A sweep into the settings of its cases, and those back into one experiment.

use indexmap::IndexSet;
use mdp::{Result, refuse, require};
use serde_json::Value;

use report::CASE_KEY;

use super::Experiment;
use super::cases::lay_over;
use crate::keys::{self, Object};

/// The most cases in a sweep.
const CASES: usize = 2000;
/// The tables whose keys can be swept.
pub(super) const VARIED: [&str; 4] = ["model", "define", "algorithm", "sampling"];

impl Experiment {
    /// Each combination of a named case and values of the swept keys, the last key changing fastest.
    pub(crate) fn combinations(&self) -> Result<Vec<Object>> {
        let mut combinations = vec![Object::new()];
        let names = self.case_names()?;
        let mut axes = Vec::from_iter((!names.is_empty()).then_some((CASE_KEY, &names[..])));
        for (key, values) in &self.sweep {
            axes.push((key, swept_values(key, values)?));
        }
        for (key, values) in axes {
            require!(
                combinations.len() * values.len() <= CASES,
                "sweep: it is over the limit of {CASES} cases"
            );
            let with = |swept: &Object, value: &Value| {
                swept.clone().into_iter().chain([(key.into(), value.clone())]).collect()
            };
            combinations = combinations
                .iter()
                .flat_map(|swept| values.iter().map(|value| with(swept, value)))
                .collect();
        }
        Ok(combinations)
    }

    /// The settings of the case that has these values of the swept keys.
    pub(crate) fn settings_with(&self, swept: &Object) -> Result<Value> {
        // A table goes in before any key within it.
        let mut outermost_first = Vec::from_iter(swept.iter().filter(|(key, _)| *key != CASE_KEY));
        linalg::sort_by_number(&mut outermost_first, |(key, _)| key.matches('.').count() as f64);
        let mut document = self.base.clone();
        let cases = document.shift_remove("cases").unwrap_or_default();
        let name = swept.get(CASE_KEY).and_then(Value::as_str);
        if let Some(case) = name.and_then(|name| cases[name].as_object()) {
            lay_over(&mut document, "", case)?;
        }
        for &(key, value) in &outermost_first {
            keys::vary(&mut document, key, value.clone())?;
        }
        let document = document.into();
        for (key, value) in outermost_first {
            require!(
                includes(keys::get(&document, key), value),
                "sweep: another swept key overlaps `{key}`, and would replace its value {value}; sweep each setting once"
            );
        }
        Ok(document)
    }

    /// The experiment as a report gives it, from each case's settings with their defaults filled in.
    /// A default that differs between cases stays unsaid.
    pub(crate) fn filled_in(&self, cases: &[Value]) -> Value {
        let written = self.base.clone().into();
        let mut document = shared(&Vec::from_iter(cases), Some(&written)).unwrap_or_default();
        if let Some(named) = self.base.get("cases") {
            document["cases"] = named.clone();
        }
        document["sweep"] = self.sweep.clone().into();
        self.files.write_out_arrays(&mut document);
        document
    }
}

fn swept_values<'a>(key: &str, values: &'a Value) -> Result<&'a [Value]> {
    require!(!key.is_empty(), "sweep: it is {values}; it must be a table of keys and their values");
    require!(
        VARIED.iter().any(|table| keys::is_within(key, table)),
        "sweep: it has the key `{key}`; only keys of model, define, algorithm and sampling can be swept"
    );
    match values.as_array() {
        Some(values) if !values.is_empty() => Ok(values),
        _ => refuse!(
            "sweep: `{key}` is {values}; it must be a list of one or more values, with any words in quotes"
        ),
    }
}

/// Whether a value is `part`, but for more keys.
fn includes(value: &Value, part: &Value) -> bool {
    match part {
        Value::Object(members) => members.iter().all(|(key, part)| includes(&value[key], part)),
        _ => value == part,
    }
}

/// What all the values agree on, and elsewhere what was `written`.
fn shared(values: &[&Value], written: Option<&Value>) -> Option<Value> {
    if values.iter().all(|value| *value == values[0]) {
        return Some(values[0].clone());
    }
    let tables: Option<Vec<&Object>> = values.iter().map(|value| value.as_object()).collect();
    let Some(tables) = tables else { return written.cloned() };
    let keys = IndexSet::<&String>::from_iter(tables.into_iter().flat_map(Object::keys));
    let member = |key: &String| {
        let members = Vec::from_iter(values.iter().map(|value| &value[key]));
        Some((key.clone(), shared(&members, written.and_then(|written| written.get(key)))?))
    };
    Some(keys.into_iter().filter_map(member).collect::<Object>().into())
}

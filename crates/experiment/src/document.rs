//! An experiment as it was written, with any overrides, before it is checked.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mdp::{Error, Result, Table, refuse, require};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use solver::SaddleProblem;

use crate::store::{is_early, migrate_experiment};

/// The most cases in a sweep.
const CASES: usize = 2000;
/// The most parts in a dotted key. The deepest real one has four.
const DEPTH: usize = 8;
/// An attached array up to this size is written out in the report.
const INLINE_ENTRIES: usize = 10_000;

type Object = Map<String, Value>;

/// An experiment.
#[derive(Clone)]
pub struct Experiment {
    /// Every table but the sweep.
    pub(crate) base: Object,
    /// Each swept key, dotted, with its values.
    pub(crate) sweep: Object,
    /// What to call it in a message.
    pub(crate) name: String,
    /// The file that it was read from.
    pub(crate) file: Option<PathBuf>,
    /// Whether it was read from a report.
    pub(crate) is_report: bool,
    /// The keys that were set since it was read.
    pub(crate) edited: Vec<String>,
    /// What its paths are relative to.
    pub(crate) folder: PathBuf,
    /// Arrays that came from memory, by their hashes.
    pub(crate) attached: HashMap<String, Table>,
    pub(crate) problem: Option<Arc<dyn SaddleProblem>>,
    /// Where its models' costly solutions are kept.
    pub(crate) shelf: mdp::Shelf,
}

impl Experiment {
    /// Reads a TOML file, or a `.json` one: an experiment, or a report to run again.
    pub fn from_file(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let text = mdp::read::text(path).map_err(|error| error.within(&name))?;
        let is_json =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        let (experiment, recorded) = match is_json {
            true => Self::from_report_or_json(&text, &name)?,
            false => (Self::from_toml(&text, &name)?, None),
        };
        Ok(experiment.read_from(path, recorded.as_deref()))
    }

    /// Reads TOML. Its paths are relative to the working directory.
    pub fn from_toml(text: &str, name: &str) -> Result<Self> {
        let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
            Error(error.to_string().trim_end().into()).within(name)
        })?;
        Self::new(from_toml(table.into()), name)
    }

    /// Reads JSON of the same shape, or the experiment within a report.
    pub fn from_json(text: &str, name: &str) -> Result<Self> {
        Ok(Self::from_report_or_json(text, name)?.0)
    }

    /// The same, with the folder that a report has recorded.
    fn from_report_or_json(text: &str, name: &str) -> Result<(Self, Option<String>)> {
        let mut document: Value =
            serde_json::from_str(text).map_err(|error| Error(error.to_string()).within(name))?;
        require!(
            document.get("transitions").is_none(),
            "{name}: it is a model, not an experiment; an experiment has it under `model`, and `gtdmc init FILE` writes one"
        );
        let mut within_report = document.get_mut("experiment").map(Value::take);
        if document["version"].as_str().is_some_and(is_early) {
            within_report.iter_mut().for_each(migrate_experiment);
        }
        let recorded = document["timing"]["experiment_folder"].as_str().map(Into::into);
        let is_report = within_report.is_some();
        Ok((Self { is_report, ..Self::new(within_report.unwrap_or(document), name)? }, recorded))
    }

    pub(crate) fn new(document: Value, name: &str) -> Result<Self> {
        let Value::Object(mut base) = document else {
            refuse!("{name}: it must be a table of settings")
        };
        let sweep = base.shift_remove("sweep").map(|keys| flatten("", keys)).unwrap_or_default();
        Ok(Self {
            base,
            sweep,
            name: name.into(),
            file: None,
            is_report: false,
            edited: Vec::new(),
            folder: PathBuf::new(),
            attached: HashMap::new(),
            problem: None,
            shelf: mdp::Shelf::default(),
        })
    }

    /// Overrides one dotted key, which is then no longer swept. A value that is not TOML is a string.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let value = value.trim().parse().map_or_else(|_| value.into(), from_toml);
        let key = key.trim().replace(['"', '\''], "");
        self.edited.push(key.clone());
        if key == "sweep" {
            self.sweep = flatten("", value);
        } else if let Some(swept) = key.strip_prefix("sweep.") {
            self.sweep.extend(flatten(swept, value));
        } else {
            self.sweep.retain(|swept, _| !is_within(swept, &key) && Some(&**swept) != rival(&key));
            // A swept table that holds the key would otherwise put it back.
            for (swept, values) in self.sweep.iter_mut().filter(|swept| is_within(&key, swept.0)) {
                for table in values.as_array_mut().into_iter().flatten() {
                    let mut document = Object::new();
                    set(&mut document, swept, table.take())?;
                    set(&mut document, &key, value.clone())?;
                    *table = get(&document.into(), swept).clone();
                }
            }
            set(&mut self.base, &key, value)?;
        }
        Ok(())
    }

    /// Whether someone typed what stands under any of these keys, so that it may not be what they meant.
    /// What a report holds has been run, and runs again as it is.
    pub(crate) fn is_typed(&self, keys: &[&str]) -> bool {
        let overlaps = |edited: &String| {
            keys.iter().any(|key| is_within(edited, key) || is_within(key, edited))
        };
        !self.is_report || self.edited.iter().any(overlaps)
    }

    /// Takes an array as the bytes of a `.npy` file, or of JSON with labels. A table refers to it as
    /// `{ npy_sha256 = "…" }`, with the hash of those bytes.
    pub fn attach(&mut self, npy: &[u8]) -> Result<()> {
        let table = mdp::read::bytes(npy).map_err(|error| error.within("an array"))?;
        self.attached.insert(format!("{:x}", Sha256::digest(npy)), table);
        Ok(())
    }

    /// Runs a user's own problem, on the chain that `[model]` gives.
    pub fn set_problem(&mut self, problem: Arc<dyn SaddleProblem>) {
        self.problem = Some(problem);
    }

    /// Each combination of the swept keys, the last changing fastest, with the document it gives.
    pub(crate) fn combinations(&self) -> Result<impl Iterator<Item = Result<(Object, Value)>>> {
        let mut combinations = vec![Object::new()];
        for (key, values) in &self.sweep {
            require!(
                !key.is_empty(),
                "sweep: it is {values}; it must be a table of keys and their values"
            );
            require!(
                ["model", "algorithm", "sampling"].contains(&key.split('.').next().unwrap_or(key)),
                "sweep: it has the key `{key}`; only keys of model, algorithm and sampling can be swept"
            );
            let Some(values) = values.as_array().filter(|values| !values.is_empty()) else {
                refuse!(
                    "sweep: `{key}` is {values}; it must be a list of one or more values, with any words in quotes"
                );
            };
            require!(
                combinations.len() * values.len() <= CASES,
                "sweep: it is over the limit of {CASES} cases"
            );
            let with = |swept: &Object, value: &Value| {
                swept.clone().into_iter().chain([(key.clone(), value.clone())]).collect()
            };
            combinations = combinations
                .iter()
                .flat_map(|swept| values.iter().map(|value| with(swept, value)))
                .collect();
        }
        Ok(combinations.into_iter().map(|swept| {
            // A table goes in before any key within it, and then each must stand as it is labelled.
            let mut document = self.base.clone();
            let mut keys = Vec::from_iter(&swept);
            keys.sort_by_key(|(key, _)| key.matches('.').count());
            keys.iter().try_for_each(|&(key, value)| set(&mut document, key, value.clone()))?;
            let document = document.into();
            for (key, value) in keys {
                require!(
                    includes(get(&document, key), value),
                    "sweep: another swept key overlaps `{key}`, and would replace its value {value}; sweep each setting once"
                );
            }
            Ok((swept, document))
        }))
    }

    /// The experiment as a report gives it, from each case's settings with their defaults filled in.
    /// A default that differs between cases stays unsaid.
    pub(crate) fn filled_in(&self, cases: &[&Value]) -> Value {
        let mut document = shared(cases, Some(&self.base.clone().into())).unwrap_or_default();
        document["sweep"] = self.sweep.clone().into();
        self.write_out_arrays(&mut document);
        document
    }

    /// Puts small attached arrays in place of their hashes.
    pub(crate) fn write_out_arrays(&self, value: &mut Value) {
        let attached = value.get("npy_sha256").and_then(|hash| self.attached.get(hash.as_str()?));
        match (attached.and_then(Table::array), value) {
            (Some(array), value) if array.values().len() <= INLINE_ENTRIES => {
                *value = nested(array.shape(), array.values())
            }
            (_, Value::Object(members)) => {
                members.values_mut().for_each(|member| self.write_out_arrays(member))
            }
            (_, Value::Array(entries)) => {
                entries.iter_mut().for_each(|entry| self.write_out_arrays(entry))
            }
            _ => {}
        }
    }
}

fn set(document: &mut Object, key: &str, value: Value) -> Result<()> {
    let parts: Vec<&str> = key.split('.').collect();
    require!(parts.len() <= DEPTH && !parts.contains(&""), "`{key}` is not a key such as run.seed");
    let mut table = document;
    let last = parts[parts.len() - 1];
    for part in &parts[..parts.len() - 1] {
        let Value::Object(inner) = table.entry(*part).or_insert(json!({})) else {
            refuse!("`{key}` cannot be set, because `{part}` is not a table");
        };
        table = inner;
    }
    rival(key).map(|rival| table.shift_remove(rival.trim_start_matches("model.")));
    table.insert(last.into(), value);
    Ok(())
}

fn get<'a>(document: &'a Value, key: &str) -> &'a Value {
    key.split('.').fold(document, |table, part| &table[part])
}

/// A model has a file or a name, so either one replaces the other.
fn rival(key: &str) -> Option<&str> {
    match key {
        "model.file" => Some("model.name"),
        "model.name" => Some("model.file"),
        _ => None,
    }
}

fn is_within(key: &str, table: &str) -> bool {
    format!("{key}.").starts_with(&format!("{table}."))
}

/// Whether a value is `part`, but for more keys.
fn includes(value: &Value, part: &Value) -> bool {
    match part {
        Value::Object(members) => members.iter().all(|(key, part)| includes(&value[key], part)),
        _ => value == part,
    }
}

/// Dotted keys mean the same whether or not they are in quotes.
pub(crate) fn flatten(key: &str, value: Value) -> Object {
    let Value::Object(members) = value else { return Object::from_iter([(key.into(), value)]) };
    let inner = |(inner, value)| flatten(format!("{key}.{inner}").trim_start_matches('.'), value);
    members.into_iter().flat_map(inner).collect()
}

/// What all the values agree on, and elsewhere what was `written`.
fn shared(values: &[&Value], written: Option<&Value>) -> Option<Value> {
    if values.iter().all(|value| *value == values[0]) {
        return Some(values[0].clone());
    }
    let Some(keys) = values[0].as_object() else { return written.cloned() };
    let member = |key: &String| {
        let members: Vec<&Value> = values.iter().map(|value| &value[key]).collect();
        Some((key.clone(), shared(&members, written.and_then(|written| written.get(key)))?))
    };
    Some(keys.keys().filter_map(member).collect::<Object>().into())
}

fn nested(shape: &[usize], values: &[f64]) -> Value {
    let Some((&length, inner)) = shape.split_first() else {
        return if values[0] == f64::NEG_INFINITY { "-inf".into() } else { values[0].into() };
    };
    let size: usize = inner.iter().product();
    (0..length).map(|i| nested(inner, &values[i * size..][..size])).collect()
}

/// JSON has no infinity, so `inf` becomes the string that a report writes for it.
fn from_toml(value: toml::Value) -> Value {
    match value {
        toml::Value::Float(number) if number.is_finite() => number.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Boolean(truth) => truth.into(),
        toml::Value::String(text) => text.into(),
        toml::Value::Float(_) | toml::Value::Datetime(_) => value.to_string().into(),
        toml::Value::Array(entries) => entries.into_iter().map(from_toml).collect(),
        toml::Value::Table(members) => {
            members.into_iter().map(|(key, member)| (key, from_toml(member))).collect()
        }
    }
}

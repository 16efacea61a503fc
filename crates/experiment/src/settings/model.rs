//! `[model]`, into the tables that it names.

use std::borrow::Cow;
use std::mem;

use bounds::Definitions;
use mdp::builtin::Builtin;
use mdp::{Error, FeatureKind, KEYS, Layout, Result, RewardOn, Tables, refuse, require, unknown};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::model_files::ModelFiles;
use super::parse::parse;
use super::table_source::{CHOICE_KEYS, TableSource, table};
use super::values::Whole;

const OWN_KEYS: [&str; 8] =
    ["file", "name", "dense", "layout", "normalize", "reward_on", "state_names", "action_names"];

/// Its keys depend on the built-in, so it stays a map.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ModelSettings(Map<String, Value>);

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub(super) enum LayoutName {
    StateFirst,
    ActionFirst,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub(super) enum RewardOnName {
    Departure,
    Arrival,
}

/// Features that need no table.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum FeatureSource {
    /// One feature for each state.
    OneHot {},
    /// One feature for each of some runs of consecutive states.
    Aggregation { groups: Whole },
    /// Seeded random vectors of length 1.
    Random { dimension: Whole, seed: Option<Whole> },
}

impl ModelSettings {
    /// The built-in model that it names, if it names one.
    pub fn builtin(&self) -> Result<Option<&'static Builtin>> {
        let builtin = self.get::<String>("name")?.map(|name| Builtin::named(&name));
        builtin.transpose().map_err(|error| error.within("model.name"))
    }

    /// The same table, with a built-in's parameters filled in.
    pub fn with_defaults(&self) -> Result<Self> {
        let mut complete = self.clone();
        for parameter in self.builtin()?.iter().flat_map(|builtin| builtin.parameters) {
            let default = parameter.default;
            let default =
                if default.fract() == 0.0 { json!(default as u64) } else { json!(default) };
            complete.0.entry(parameter.name).or_insert(default);
        }
        Ok(complete)
    }

    /// The same table, with the value of each number that is typed as a formula.
    pub fn with_numbers(&self, definitions: &Definitions) -> Result<Self> {
        let mut numbers = self.clone();
        let parameters = self.builtin()?.map_or(&[][..], |builtin| builtin.parameters);
        let is_parameter = |key: &str| parameters.iter().any(|parameter| parameter.name == key);
        for (key, value) in &mut numbers.0 {
            let is_list_of_rows = value[0].is_array();
            let places = match (&**key, value) {
                // The first three columns name states and an action, as a policy's flat list does actions.
                ("transition_list", Value::Array(rows)) => {
                    let rows = rows.iter_mut().filter_map(Value::as_array_mut);
                    rows.flat_map(|row| row.iter_mut().skip(3)).collect()
                }
                ("behavior" | "target", _) if !is_list_of_rows => Vec::new(),
                ("terminal", _) => Vec::new(),
                (key, table @ Value::Array(_)) if KEYS.contains(&key) => vec![table],
                (key, number) if key == "gamma" || key == "rewards" || is_parameter(key) => {
                    vec![number]
                }
                _ => Vec::new(),
            };
            let work_out = |place| work_out(place, definitions);
            places
                .into_iter()
                .try_for_each(work_out)
                .map_err(|why| Error(format!("model.{key}: {why}")))?;
        }
        Ok(numbers)
    }

    /// Reads every table, once the defaults are filled in.
    pub fn tables(&self, files: &ModelFiles) -> Result<Tables> {
        require!(
            !self.0.is_empty(),
            "it has no [model]; give one with file = \"model.json\" or name = \"garnet\""
        );
        let builtin = self.builtin()?;
        let parameters = builtin.map_or(&[][..], |builtin| builtin.parameters);
        let names: Vec<&str> = parameters.iter().map(|parameter| parameter.name).collect();
        let known = [&OWN_KEYS[..], &CHOICE_KEYS, &names, &KEYS].concat();
        if let Some(key) = self.0.keys().find(|key| !known.contains(&key.as_str())) {
            return Err(unknown("key", key, &known).within("model"));
        }
        // `features` is a parameter where it is a number, and else a table.
        let is_table = |key: &str, value: &Value| {
            KEYS.contains(&key) && !(names.contains(&key) && value.is_number())
        };

        let choice = |key: &str| Some((key.to_owned(), self.0.get(key)?.clone()));
        let mut choices = Map::from_iter(CHOICE_KEYS.into_iter().filter_map(choice));
        let mut tables = match (self.get::<String>("file")?, builtin) {
            (Some(_), Some(_)) => refuse!("model: it has both `file` and `name`; keep one"),
            (Some(file), None) => {
                let source: TableSource = parse(&mem::take(&mut choices).into())
                    .map_err(|error| error.within("model"))?;
                files.model(&file, &source.choices())?
            }
            (None, None) => Tables::default(),
            (None, Some(builtin)) => {
                let values = parameters.iter().map(|parameter| {
                    let value = &self.0[parameter.name];
                    let place = |error: Error| error.within(format!("model.{}", parameter.name));
                    if is_table(parameter.name, value) {
                        Ok(parameter.default)
                    } else {
                        parse(value).map_err(place)
                    }
                });
                builtin
                    .tables(&values.collect::<Result<Vec<f64>>>()?)
                    .map_err(|error| error.within("model"))?
            }
        };
        tables.layout = self.get("layout")?.map(|name| match name {
            LayoutName::StateFirst => Layout::StateFirst,
            LayoutName::ActionFirst => Layout::ActionFirst,
        });
        tables.normalize = self.get("normalize")?.unwrap_or(false);
        tables.is_dense = self.get("dense")?.unwrap_or(false);
        tables.reward_on = self.get("reward_on")?.map(|name| match name {
            RewardOnName::Departure => RewardOn::Departure,
            RewardOnName::Arrival => RewardOn::Arrival,
        });
        tables.state_names = self.names("state_names")?;
        tables.action_names = self.names("action_names")?;
        require!(
            !(self.0.contains_key("transitions") && self.0.contains_key("transition_list")),
            "model: it has both `transitions` and `transition_list`; keep one"
        );
        for (key, value) in self.0.iter().filter(|(key, value)| is_table(key, value)) {
            let mut value = Cow::Borrowed(value);
            // With no `file`, the choices are for the file of the transitions.
            if key.starts_with("transition") && value.is_string() && !choices.is_empty() {
                choices.insert("file".into(), value.into_owned());
                value = Cow::Owned(mem::take(&mut choices).into());
            }
            set_table(&mut tables, key, &value, files)
                .map_err(|error| error.within(format!("model.{key}")))?;
        }
        if let Some(key) = choices.keys().next() {
            refuse!("model.{key}: it needs a `file`; a table takes {{ file = \"…\", {key} = … }}");
        }
        Ok(tables)
    }

    /// A list of names, which may be typed as numbers.
    fn names(&self, key: &str) -> Result<Option<Vec<String>>> {
        let name = |name: Value| name.as_str().map_or_else(|| name.to_string(), Into::into);
        Ok(self.get::<Vec<Value>>(key)?.map(|names| names.into_iter().map(name).collect()))
    }

    fn get<T: serde::de::DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.0.get(key).map(parse).transpose().map_err(|error| error.within(format!("model.{key}")))
    }
}

/// Puts a number in the place of each formula within some nested lists. Any other text is left for the
/// table's reader.
fn work_out(value: &mut Value, definitions: &Definitions) -> std::result::Result<(), String> {
    match value {
        Value::Array(entries) => {
            entries.iter_mut().try_for_each(|entry| work_out(entry, definitions))
        }
        Value::String(text) if text.parse::<f64>().is_err() => {
            match definitions.without_model(text).transpose()? {
                Some(number) if number.is_finite() => *value = number.into(),
                Some(infinite) => *value = infinite.to_string().into(),
                None => {}
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

fn set_table(tables: &mut Tables, key: &str, value: &Value, files: &ModelFiles) -> Result<()> {
    if key == "features" && (value == "one-hot" || value.get("kind").is_some()) {
        tables.set_feature_kind(
            match if value.is_string() { FeatureSource::OneHot {} } else { parse(value)? } {
                FeatureSource::OneHot {} => FeatureKind::OneHot,
                FeatureSource::Aggregation { groups } => {
                    FeatureKind::Aggregation { groups: groups.0 as usize }
                }
                FeatureSource::Random { dimension, seed } => FeatureKind::Random {
                    dimension: dimension.0 as usize,
                    seed: seed.map_or(0, |seed| seed.0),
                },
            },
        );
        return Ok(());
    }
    if key == "behavior" && value == "uniform" {
        tables.set_uniform_behavior();
        return Ok(());
    }
    let array = value.get("actions").unwrap_or(value).get("array");
    tables.unused_arrays.retain(|name| array.is_none_or(|array| array != name));
    let is_name = |text: &str| ["terminal", "start"].contains(&key) && !formats::is_path(text);
    let mut table = match value.as_str() {
        Some(text) if is_name(text) => formats::inline(value)?.into(),
        _ => table(value, files)?,
    };
    require!(
        table.epsilon.is_none() || ["behavior", "target"].contains(&key),
        "`actions` and `epsilon` are for policies only"
    );
    table.source = format!("model.{key}: {}", table.source).trim_end_matches([':', ' ']).into();
    tables.set(key, table)
}

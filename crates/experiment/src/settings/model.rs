//! `[model]`, into the tables that it names.

use std::borrow::Cow;

use mdp::builtin::{self, Builtin};
use mdp::read::{self, Choices, Decimal, Orient};
use mdp::{Error, FeatureKind, KEYS, Layout, Result, Table, Tables, refuse, require, unknown};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::model_files::ModelFiles;
use super::parse::parse;
use super::values::Whole;

const OWN_KEYS: [&str; 6] = ["file", "name", "layout", "normalize", "reward_on", "sheet"];

/// Its keys depend on the built-in, so it stays a map.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ModelSettings(Map<String, Value>);

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum LayoutName {
    StateFirst,
    ActionFirst,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum RewardOn {
    Departure,
    Arrival,
}

#[derive(Deserialize, JsonSchema)]
enum DecimalName {
    #[serde(rename = ".")]
    Point,
    #[serde(rename = ",")]
    Comma,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum OrientName {
    Columns,
    Index,
}

/// A table that needs more than a path.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct TableSource {
    /// The table's file, relative to the experiment's.
    file: Option<String>,
    /// Which array of an archive, or which key of a JSON object.
    array: Option<String>,
    /// Which sheet of a workbook.
    sheet: Option<String>,
    /// Whether the first row is labels.
    header: Option<bool>,
    /// Whether the first column is labels.
    index: Option<bool>,
    /// The mark before a fraction.
    decimal: Option<DecimalName>,
    /// Whether the outer keys of a JSON object of objects are its columns or its rows.
    orient: Option<OrientName>,
    /// For a policy, the action in each state: a list, or a path.
    actions: Option<Value>,
    /// For such a policy, the probability of a uniformly drawn action instead.
    epsilon: Option<f64>,
    /// The hash of an array that was given from memory.
    npy_sha256: Option<String>,
}

/// Features that need no table.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
enum FeatureSource {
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

    /// Reads every table, once the defaults are filled in.
    pub fn tables(&self, files: &ModelFiles) -> Result<Tables> {
        require!(
            !self.0.is_empty(),
            "it has no [model]; give one with file = \"model.json\" or name = \"garnet\""
        );
        let builtin = self.builtin()?;
        let parameters = builtin.map_or(&[][..], |builtin| builtin.parameters);
        let names: Vec<&str> = parameters.iter().map(|parameter| parameter.name).collect();
        let known = [&OWN_KEYS[..], &names, &KEYS].concat();
        if let Some(key) = self.0.keys().find(|key| !known.contains(&key.as_str())) {
            return Err(unknown("key", key, &known).within("model"));
        }
        // `features` is a parameter where it is a number, and else a table.
        let is_table = |key: &str, value: &Value| {
            KEYS.contains(&key) && !(names.contains(&key) && value.is_number())
        };

        let mut sheet = self.get::<String>("sheet")?;
        let mut tables = match (self.get::<String>("file")?, builtin) {
            (Some(_), Some(_)) => refuse!("model: it has both `file` and `name`; keep one"),
            (Some(file), None) => read::model(&files.folder.join(file), sheet.take())?,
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
        tables.pays_on_arrival = self.get("reward_on")? == Some(RewardOn::Arrival);
        require!(
            !(self.0.contains_key("transitions") && self.0.contains_key("transition_list")),
            "model: it has both `transitions` and `transition_list`; keep one"
        );
        for (key, value) in self.0.iter().filter(|(key, value)| is_table(key, value)) {
            // With no `file`, the sheet is that of the transitions.
            let sheet = sheet.take_if(|_| key.starts_with("transition") && value.is_string());
            let value = sheet.map_or(Cow::Borrowed(value), |sheet| {
                Cow::Owned(json!({ "file": value, "sheet": sheet }))
            });
            set_table(&mut tables, key, &value, files)
                .map_err(|error| error.within(format!("model.{key}")))?;
        }
        require!(
            sheet.is_none(),
            "model.sheet: it needs a `file`; a table takes {{ file = \"…\", sheet = \"…\" }}"
        );
        Ok(tables)
    }

    fn get<T: serde::de::DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.0.get(key).map(parse).transpose().map_err(|error| error.within(format!("model.{key}")))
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
    let is_name = |text: &str| ["terminal", "start"].contains(&key) && !read::is_path(text);
    let mut table = match value.as_str() {
        Some(text) if is_name(text) => read::inline(value)?,
        _ => table(value, files)?,
    };
    require!(
        table.epsilon.is_none() || ["behavior", "target"].contains(&key),
        "`actions` and `epsilon` are for policies only"
    );
    table.source = format!("model.{key}: {}", table.source).trim_end_matches([':', ' ']).into();
    tables.set(key, table)
}

fn table(value: &Value, files: &ModelFiles) -> Result<Table> {
    let source: TableSource = match value {
        Value::String(text) if text.parse::<f64>().is_ok() => {
            refuse!("it is the text \"{text}\"; it must be a finite number, written like 0.9")
        }
        Value::String(file) => {
            return read::table(&files.folder.join(file), &Choices::default());
        }
        Value::Object(members) if !members.contains_key("data") => parse(value)?,
        _ => return read::inline(value),
    };
    let TableSource {
        file,
        array,
        sheet,
        header,
        index,
        decimal,
        orient,
        actions,
        epsilon,
        npy_sha256,
    } = source;
    let decimal = decimal.map(|name| match name {
        DecimalName::Point => Decimal::Point,
        DecimalName::Comma => Decimal::Comma,
    });
    let orient = orient.map(|name| match name {
        OrientName::Columns => Orient::Columns,
        OrientName::Index => Orient::Index,
    });
    let choices = Choices { array, sheet, header, index, decimal, orient };
    require!(
        file.is_some() || choices == Choices::default(),
        "`array`, `sheet`, `header`, `index`, `decimal` and `orient` need a `file`"
    );
    let mut table = match (file, &actions, npy_sha256) {
        (Some(file), None, None) => read::table(&files.folder.join(file), &choices)?,
        (None, Some(actions), None) => table(actions, files)?,
        (None, None, Some(hash)) => files.attached.get(&hash).cloned().ok_or_else(|| {
            Error("it was a large array in memory, of which only the hash was kept; give the array again, or its file".into())
        })?,
        _ => refuse!("it must have a `file` or `actions`, and not both"),
    };
    table.epsilon = epsilon.or(actions.map(|_| 0.0));
    Ok(table)
}

impl JsonSchema for ModelSettings {
    fn schema_name() -> Cow<'static, str> {
        "ModelSettings".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let source = generator.subschema_for::<TableSource>();
        let features = generator.subschema_for::<FeatureSource>();
        let inline = json!({ "type": ["number", "array", "string"], "description": "The table itself, or its path." });
        let list = json!({ "type": "array" });
        let labelled = json!({
            "type": "object",
            "description": "A table with the labels of its rows and columns.",
            "properties": { "index": list, "index_names": list, "columns": list, "data": list },
            "required": ["data"],
        });
        let mut properties = json!({
            "file": { "type": "string", "description": "The model's file, relative to the experiment's." },
            "name": { "enum": builtin::ALL.map(|builtin| builtin.name), "description": "A built-in model." },
            "layout": generator.subschema_for::<LayoutName>(),
            "normalize": { "type": "boolean", "description": "Whether to divide each row of the transitions by its sum." },
            "reward_on": generator.subschema_for::<RewardOn>(),
            "sheet": { "type": "string", "description": "The sheet of a workbook that has several." },
        });
        for parameter in builtin::ALL.iter().flat_map(|builtin| builtin.parameters) {
            properties[parameter.name] =
                json!({ "type": "number", "description": parameter.about });
        }
        KEYS.iter()
            .for_each(|key| properties[key] = json!({ "anyOf": [inline, source, labelled] }));
        properties["features"] = json!({ "anyOf": [inline, source, labelled, features] });
        json_schema!({ "type": "object", "properties": properties, "additionalProperties": false })
    }
}

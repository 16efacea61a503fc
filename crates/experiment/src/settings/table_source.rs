//! One table of `[model]`: written out, or a path with what is said of the file.

use formats::{Choices, Decimal, Hints, Orient};
use mdp::{Error, Result, Table, refuse, require};
use serde::Deserialize;
use serde_json::Value;

use super::model_files::ModelFiles;
use super::parse::parse;

/// The keys that say how to read a file. They may also stand in `[model]`, for the transitions.
pub(super) const CHOICE_KEYS: [&str; 6] =
    ["sheet", "header", "index", "decimal", "orient", "ignore"];

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
enum DecimalName {
    #[serde(rename = ".")]
    Point,
    #[serde(rename = ",")]
    Comma,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
enum OrientName {
    Columns,
    Index,
}

/// A table that needs more than a path.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct TableSource {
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
    /// The headings of columns that the model does not depend on.
    #[serde(default)]
    ignore: Vec<String>,
    /// For a policy, the action in each state: a list, or a path.
    actions: Option<Value>,
    /// For such a policy, the probability of a uniformly drawn action instead.
    epsilon: Option<f64>,
    /// The hash of an array that was given from memory.
    npy_sha256: Option<String>,
}

impl TableSource {
    pub fn choices(&self) -> Choices {
        Choices {
            array: self.array.clone(),
            sheet: self.sheet.clone(),
            decimal: self.decimal.as_ref().map(|name| match name {
                DecimalName::Point => Decimal::Point,
                DecimalName::Comma => Decimal::Comma,
            }),
            orient: self.orient.as_ref().map(|name| match name {
                OrientName::Columns => Orient::Columns,
                OrientName::Index => Orient::Index,
            }),
            hints: Hints { header: self.header, index: self.index, ignore: self.ignore.clone() },
        }
    }
}

/// The table that a value gives.
pub(super) fn table(value: &Value, files: &ModelFiles) -> Result<Table> {
    let source: TableSource = match value {
        Value::String(text) if text.parse::<f64>().is_ok() => {
            refuse!("it is the text \"{text}\"; it must be a finite number, written like 0.9")
        }
        Value::String(file) => return files.table(file, &Choices::default()),
        Value::Object(members) if !members.contains_key("data") => parse(value)?,
        _ => return formats::inline(value).map(Table::from),
    };
    let choices = source.choices();
    require!(
        source.file.is_some() || choices == Choices::default(),
        "`array`, `{}` need a `file`",
        CHOICE_KEYS.join("`, `")
    );
    let mut table = match (&source.file, &source.actions, &source.npy_sha256) {
        (Some(file), None, None) => files.table(file, &choices)?,
        (None, Some(actions), None) => table(actions, files)?,
        (None, None, Some(hash)) => files.attached.get(hash).cloned().ok_or_else(|| {
            Error("it was a large array in memory, of which only the hash was kept; give the array again, or its file".into())
        })?,
        _ => refuse!("it must have a `file` or `actions`, and not both"),
    };
    table.epsilon = source.epsilon.or(source.actions.map(|_| 0.0));
    Ok(table)
}

//! Where the tables of `[model]` are found.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use formats::{Choices, Contents, Members};
use mdp::{Content, Missing, Result, Table, Tables};
use serde_json::Value;

/// An array from memory of up to this size is written out in the report.
const INLINE_ENTRIES: usize = 10_000;

#[derive(Clone, Default)]
pub(crate) struct ModelFiles {
    /// What paths are relative to.
    pub folder: PathBuf,
    /// Arrays that came from memory, by their hashes.
    pub attached: HashMap<String, Table>,
}

impl ModelFiles {
    /// A whole model: a model file, Gymnasium's table, a NumPy archive, or just the transitions.
    pub fn model(&self, file: &str, choices: &Choices) -> Result<Tables> {
        let path = self.folder.join(file);
        let read = || match formats::contents(&path, choices)? {
            Contents::Table(content) => Tables::of_transitions(table_of(content, &path)),
            Contents::KeyedRows(rows) => Tables::of_gymnasium(rows),
            Contents::Members(mut members) => {
                let is_archive = matches!(members, Members::Archive(_));
                Tables::of_members(&members.names(), is_archive, |name| {
                    members.table(name, choices)
                })
            }
        };
        let name = path.display().to_string();
        Ok(read().map_err(|error| error.within(&name))?.named(&name))
    }

    /// The one table in a file.
    pub fn table(&self, file: &str, choices: &Choices) -> Result<Table> {
        let path = self.folder.join(file);
        let content =
            formats::table(&path, choices).map_err(|error| error.within(path.display()))?;
        Ok(table_of(content, &path))
    }

    /// Puts the small arrays from memory in place of their hashes.
    pub fn write_out_arrays(&self, value: &mut Value) {
        let attached = value.get("npy_sha256").and_then(|hash| self.attached.get(hash.as_str()?));
        match (attached.and_then(Table::array), value) {
            (Some(array), value) if array.values.len() <= INLINE_ENTRIES => {
                *value = nested(&array.shape, &array.values)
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

/// What an experiment must add to the model in a file, or why that file cannot be read as it is.
pub fn missing_from(file: &str) -> Vec<Missing> {
    match ModelFiles::default().model(file, &Choices::default()) {
        Ok(tables) => tables.missing(),
        Err(refusal) => vec![refusal.into()],
    }
}

fn table_of(content: Content, path: &Path) -> Table {
    let extension = path.extension().unwrap_or_default();
    let mut table = Table::from(content);
    table.source = path.display().to_string();
    table.from_numpy = ["npy", "npz"].iter().any(|numpy| extension.eq_ignore_ascii_case(numpy));
    table
}

fn nested(shape: &[usize], values: &[f64]) -> Value {
    let Some((&length, inner)) = shape.split_first() else {
        return if values[0] == f64::NEG_INFINITY { "-inf".into() } else { values[0].into() };
    };
    let size: usize = inner.iter().product();
    (0..length).map(|i| nested(inner, &values[i * size..][..size])).collect()
}

//! Where the tables of `[model]` are found.

use std::collections::HashMap;
use std::path::PathBuf;

use mdp::Table;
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
    /// Puts the small arrays from memory in place of their hashes.
    pub fn write_out_arrays(&self, value: &mut Value) {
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

fn nested(shape: &[usize], values: &[f64]) -> Value {
    let Some((&length, inner)) = shape.split_first() else {
        return if values[0] == f64::NEG_INFINITY { "-inf".into() } else { values[0].into() };
    };
    let size: usize = inner.iter().product();
    (0..length).map(|i| nested(inner, &values[i * size..][..size])).collect()
}

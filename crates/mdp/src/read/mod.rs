//! Files into tables, each by its extension.

mod json;
mod numpy;
mod text;

use std::fs;
use std::path::Path;

use crate::{Error, Result, Table, Tables, limits, refuse, require};

/// How to take one table from a file.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// Which array of an archive, or which key of a JSON object.
    pub array: Option<String>,
    /// Whether a text file's first row is labels. `None` goes by the file.
    pub header: Option<bool>,
    /// Whether a text file's first column is labels. `None` goes by the file.
    pub index: Option<bool>,
}

/// A whole model: a model file, Gymnasium's table, a NumPy archive, or just the transitions.
pub fn model(path: &Path) -> Result<Tables> {
    let read = || match extension(path).as_str() {
        "json" => json::model(&text(path)?),
        "npz" => numpy::model(path),
        _ => {
            let table = read_table(path, &Choices::default())?;
            let is_list = table.array().columns.iter().any(|name| name == "next_state");
            let mut tables = Tables::default();
            tables.set(if is_list { "transition_list" } else { "transitions" }, table)?;
            Ok(tables)
        }
    };
    let name = path.display().to_string();
    Ok(read().map_err(|error| error.within(&name))?.named(&name))
}

/// One table.
pub fn table(path: &Path, choices: &Choices) -> Result<Table> {
    let table = read_table(path, choices).map_err(|error| error.within(path.display()))?;
    Ok(Table { source: path.display().to_string(), ..table })
}

/// One table from the bytes of a `.npy` file.
pub fn npy(bytes: &[u8]) -> Result<Table> {
    numpy::table(bytes)
}

/// A file's text. A byte order mark is honoured and dropped.
pub fn text(path: &Path) -> Result<String> {
    let bytes = fs::metadata(path).map_err(cause)?.len();
    let limit = limits::FILE_BYTES;
    require!(bytes <= limit, "it has {bytes} bytes, over the limit of {limit}");
    Ok(encoding_rs::UTF_8.decode(&fs::read(path).map_err(cause)?).0.into_owned())
}

fn read_table(path: &Path, choices: &Choices) -> Result<Table> {
    let extension = extension(path);
    let is_text = matches!(extension.as_str(), "csv" | "tsv" | "txt");
    require!(
        is_text || choices.header.or(choices.index).is_none(),
        "`header` and `index` are for text tables only"
    );
    match (extension.as_str(), choices.array.as_deref()) {
        ("npz", array) => numpy::member(path, array),
        ("json", key) => json::table(&text(path)?, key),
        (_, Some(_)) => refuse!("`array` is for .npz and .json files only"),
        ("npy", _) => numpy::table(std::io::BufReader::new(fs::File::open(path).map_err(cause)?)),
        _ if is_text => text::table(&text(path)?, choices),
        _ => refuse!("its extension must be .json, .npz, .npy, .csv, .tsv or .txt"),
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn cause(error: impl std::fmt::Display) -> Error {
    Error(error.to_string())
}

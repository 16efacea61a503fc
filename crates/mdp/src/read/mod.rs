//! Files into tables, each by its extension, and tables with labels into the model's order.
//!
//! Text, workbooks and pandas' JSON all become a `Sheet` of cells. A `Frame` says which of those are
//! labels. The transitions, a `matrix` or a `list`, name the states, and the other tables `join` them.

mod frame;
mod join;
mod json;
mod list;
mod long;
mod matrix;
mod number;
mod numpy;
mod pandas;
mod sheet;
mod sparse;
mod text;
mod words;
mod workbook;

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

pub(crate) use self::join::Axes;
pub(crate) use self::list::List;
pub(crate) use self::matrix::matrix;
pub use self::number::Decimal;
pub(crate) use self::sheet::Sheet;
use crate::tables::Content;
use crate::{Array, Error, Result, Table, Tables, limits, refuse, require};

/// Formats that are not read, each with the line of Python that converts it.
const FOREIGN: [(&str, &str); 5] = [
    (
        "mat",
        "numpy.savez(\"model.npz\", **{k: v.toarray() if scipy.sparse.issparse(v) else v for k, v in scipy.io.loadmat(FILE, squeeze_me=True).items() if k[0] != \"_\"})",
    ),
    ("mtx", "scipy.sparse.save_npz(\"table.npz\", scipy.sparse.csr_array(scipy.io.mmread(FILE)))"),
    ("pkl pickle", "pandas.DataFrame(pandas.read_pickle(FILE)).to_csv(\"table.csv\")"),
    (
        "xls xlsb ods",
        "pandas.read_excel(FILE, header=None).to_csv(\"table.csv\", header=False, index=False)",
    ),
    ("parquet", "pandas.read_parquet(FILE).to_csv(\"table.csv\")"),
];
const EXTENSIONS: [&str; 8] = ["json", "npz", "npy", "csv", "tsv", "txt", "xlsx", "xlsm"];

/// How to take one table from a file. `None` goes by the file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choices {
    /// Which array of an archive, or which key of a JSON object.
    pub array: Option<String>,
    /// Which sheet of a workbook.
    pub sheet: Option<String>,
    /// Whether the first row is labels.
    pub header: Option<bool>,
    /// Whether the first column is labels.
    pub index: Option<bool>,
    /// The mark before a fraction.
    pub decimal: Option<Decimal>,
    /// What the outer keys of a JSON object of objects are.
    pub orient: Option<Orient>,
}

/// What the outer keys of a JSON object of objects are, in pandas' words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Orient {
    /// The columns.
    Columns,
    /// The rows.
    Index,
}

/// A whole model: a model file, Gymnasium's table, a NumPy archive, or just the transitions.
pub fn model(path: &Path, sheet: Option<String>) -> Result<Tables> {
    let read = || match extension(path).as_str() {
        "json" if sheet.is_none() => json::model(&text(path)?),
        "npz" if sheet.is_none() => numpy::model(path),
        _ => read_table(path, &Choices { sheet, ..Choices::default() }).and_then(transitions),
    };
    let name = path.display().to_string();
    Ok(read().map_err(|error| error.within(&name))?.named(&name))
}

fn transitions(table: Table) -> Result<Tables> {
    let mut tables = Tables::default();
    tables.set(if table.is_list() { "transition_list" } else { "transitions" }, table)?;
    Ok(tables)
}

/// One table.
pub fn table(path: &Path, choices: &Choices) -> Result<Table> {
    let table = read_table(path, choices).map_err(|error| error.within(path.display()))?;
    Ok(Table { source: path.display().to_string(), ..table })
}

/// One table that is written out in an experiment.
pub fn inline(value: &Value) -> Result<Table> {
    Array::deserialize(value)
        .map(Table::from)
        .or_else(|_| json::table(&value.to_string(), &Choices::default()))
}

/// One table from the bytes of a `.npy` file, or of a JSON object with labels.
pub fn bytes(bytes: &[u8]) -> Result<Table> {
    match bytes.starts_with(b"{") {
        true => json::table(str::from_utf8(bytes).map_err(cause)?, &Choices::default()),
        false => numpy::table(bytes),
    }
}

/// Whether some text is a table's path, and not a name.
pub fn is_path(text: &str) -> bool {
    let extension = extension(Path::new(text));
    EXTENSIONS.contains(&extension.as_str()) || conversion(&extension).is_some()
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
    if let Some(line) = conversion(&extension) {
        let line = line.replace("FILE", &Value::from(path.to_string_lossy()).to_string());
        refuse!("a .{extension} file is not read; convert it in Python with {line}");
    }
    require!(
        EXTENSIONS.contains(&extension.as_str()),
        "its extension must be .json, .npz, .npy, .csv, .tsv, .txt or .xlsx"
    );
    let Choices { array, sheet, header, index, decimal, orient } = choices;
    let has_cells = header.or(*index).is_some() || decimal.is_some();
    for (is_given, keys, files) in [
        (has_cells, "`header`, `index` and `decimal` are", &EXTENSIONS[3..]),
        (array.is_some(), "`array` is", &["npz", "json"]),
        (sheet.is_some(), "`sheet` is", &["xlsx", "xlsm"]),
        (orient.is_some(), "`orient` is", &["json"]),
    ] {
        require!(
            !is_given || files.contains(&extension.as_str()),
            "{keys} for .{} files only",
            files.join(", .")
        );
    }
    let cells = |sheet| Table::from(Content::Sheets(vec![sheet]));
    match extension.as_str() {
        "npz" => numpy::member(path, array.as_deref()),
        "npy" => numpy::table(std::io::BufReader::new(fs::File::open(path).map_err(cause)?)),
        "json" => json::table(&text(path)?, choices),
        "xlsx" | "xlsm" => workbook::sheet(path, choices).map(cells),
        _ => text::sheet(&text(path)?, choices).map(cells),
    }
}

/// The key that one of a model's arrays gives, by its name here, in pymdptoolbox or in QuantEcon.
/// Q and beta mean other things too, so they count only where nothing else gives their keys.
fn key_of(name: &str, has: impl Fn(&str) -> bool) -> &str {
    match name {
        "P" => "transitions",
        "Q" if !["P", "transitions", "transition_list"].into_iter().any(&has) => "transitions",
        "R" => "rewards",
        "beta" if !has("gamma") && !has("A") => "gamma",
        name => name,
    }
}

fn conversion(extension: &str) -> Option<&'static str> {
    FOREIGN.iter().find(|at| at.0.split(' ').any(|known| known == extension)).map(|at| at.1)
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn cause(error: impl std::fmt::Display) -> Error {
    Error(error.to_string())
}

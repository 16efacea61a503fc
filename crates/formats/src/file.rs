//! A file's tables, by its extension.

use std::fs;
use std::io::BufReader;
use std::path::Path;

use serde_json::Value;
use serde_json::value::RawValue;
use table::{Array, Content, Result, refuse, require, unknown};

use crate::numpy::{self, Archive};
use crate::{Choices, cause, delimited, json, workbook};

/// The size of the largest file of text.
const TEXT_BYTES: u64 = 1 << 31;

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

/// All that a file holds.
pub enum Contents {
    /// One table.
    Table(Content),
    /// Tables by name.
    Members(Members),
    /// JSON's `{ key: { key: [row, …] } }` with whole numbers for keys, each row after its two keys.
    KeyedRows(Array),
}

/// Tables by name, each read only when it is asked for.
pub enum Members {
    /// The arrays of a NumPy archive.
    Archive(Archive),
    /// The members of a JSON object.
    Object(Vec<(String, Box<RawValue>)>),
}

impl Members {
    /// The tables' names.
    pub fn names(&self) -> Vec<String> {
        match self {
            Self::Archive(archive) => archive.names.clone(),
            Self::Object(members) => members.iter().map(|(name, _)| name.clone()).collect(),
        }
    }

    /// The table of this name.
    pub fn table(&mut self, name: &str, choices: &Choices) -> Result<Content> {
        let names = self.names();
        let Some(position) = names.iter().position(|known| known == name) else {
            return Err(unknown("array", name, &Vec::from_iter(names.iter().map(String::as_str))));
        };
        match self {
            Self::Archive(archive) => archive.array(name).map(Content::Numbers),
            Self::Object(members) => {
                json::content(&members[position].1, choices).map_err(|error| error.within(name))
            }
        }
    }
}

/// Reads a file. With `array` among the choices, it gives that table alone.
pub fn contents(path: &Path, choices: &Choices) -> Result<Contents> {
    let extension = extension(path);
    check(path, &extension, choices)?;
    let open = || fs::File::open(path).map(BufReader::new).map_err(cause);
    let sheet = |sheet| Contents::Table(Content::Sheets(vec![sheet]));
    let contents = match extension.as_str() {
        "npz" => Archive::new(open()?)?.contents(choices.array.is_some())?,
        "npy" => Contents::Table(Content::Numbers(numpy::array(&mut open()?)?)),
        "json" => json::contents(&text(path)?, choices)?,
        "xlsx" | "xlsm" => sheet(workbook::sheet(open()?, choices)?),
        _ => sheet(delimited::sheet(&text(path)?, extension == "txt", choices)?),
    };
    match (contents, &choices.array) {
        (Contents::Members(mut members), Some(name)) => {
            members.table(name, choices).map(Contents::Table)
        }
        (contents, _) => Ok(contents),
    }
}

/// Reads a file that holds one table.
pub fn table(path: &Path, choices: &Choices) -> Result<Content> {
    if extension(path) == "json" && choices.array.is_none() {
        check(path, "json", choices)?;
        return json::table(&text(path)?, choices);
    }
    let mut members = match contents(path, choices)? {
        Contents::Table(table) => return Ok(table),
        Contents::KeyedRows(_) => refuse!("it is nested too deep for one table"),
        Contents::Members(members) => members,
    };
    match &members.names()[..] {
        [only] => members.table(only, choices),
        names => refuse!(
            "it holds {}; choose one with {{ file = \"…\", array = \"…\" }}",
            names.join(", ")
        ),
    }
}

/// Reads the bytes of a `.npy` file, or of a JSON object with labels.
pub fn bytes(mut bytes: &[u8]) -> Result<Content> {
    match bytes.starts_with(b"{") {
        true => json::table(str::from_utf8(bytes).map_err(cause)?, &Choices::default()),
        false => numpy::array(&mut bytes).map(Content::Numbers),
    }
}

/// A file's text, which is UTF-8 unless a byte order mark says UTF-16.
pub fn text(path: &Path) -> Result<String> {
    let size = fs::metadata(path).map_err(cause)?.len();
    require!(size <= TEXT_BYTES, "it has {size} bytes, over the limit of {TEXT_BYTES}");
    let bytes = fs::read(path).map_err(cause)?;
    let (text, encoding, is_invalid) = encoding_rs::UTF_8.decode(&bytes);
    if is_invalid {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let line = before.split('\n').count();
        refuse!("line {line} is not valid {}; save the file as UTF-8", encoding.name());
    }
    Ok(text.into_owned())
}

/// Whether some text is a table's path, and not a name.
pub fn is_path(text: &str) -> bool {
    let extension = extension(Path::new(text));
    EXTENSIONS.contains(&extension.as_str()) || conversion(&extension).is_some()
}

/// Refuses a format that is not read, and a choice that a format has no use for.
fn check(path: &Path, extension: &str, choices: &Choices) -> Result<()> {
    if let Some(line) = conversion(extension) {
        let line = line.replace("FILE", &Value::from(path.to_string_lossy()).to_string());
        refuse!("a .{extension} file is not read; convert it in Python with {line}");
    }
    require!(
        EXTENSIONS.contains(&extension),
        "its extension must be .json, .npz, .npy, .csv, .tsv, .txt or .xlsx"
    );
    let Choices { array, sheet, decimal, orient, hints } = choices;
    let with_cells = &["json", "csv", "tsv", "txt", "xlsx", "xlsm"][..];
    for (key, is_given, formats) in [
        ("header", hints.header.is_some(), &with_cells[1..]),
        ("index", hints.index.is_some(), with_cells),
        ("ignore", !hints.ignore.is_empty(), with_cells),
        ("decimal", decimal.is_some(), with_cells),
        ("array", array.is_some(), &["npz", "json"]),
        ("sheet", sheet.is_some(), &["xlsx", "xlsm"]),
        ("orient", orient.is_some(), &["json"]),
    ] {
        let is_of_use = formats.contains(&extension);
        require!(!is_given || is_of_use, "`{key}` is for .{} files only", formats.join(", ."));
    }
    Ok(())
}

fn conversion(extension: &str) -> Option<&'static str> {
    let is_among = |extensions: &str| extensions.split(' ').any(|known| known == extension);
    FOREIGN.into_iter().find(|(extensions, _)| is_among(extensions)).map(|(_, line)| line)
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

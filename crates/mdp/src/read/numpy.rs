//! NumPy's `.npy` arrays and `.npz` archives.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use npyz::{DType, NpyFile, Order, TypeChar};
use zip::ZipArchive;

use super::{cause, key_of, transitions};
use crate::{Array, Error, KEYS, Result, Table, Tables, refuse, require, unknown};

pub fn table(bytes: impl Read) -> Result<Table> {
    Ok(Table { from_numpy: true, ..array(open(bytes)?)?.into() })
}

fn open(mut bytes: impl Read) -> Result<NpyFile<impl Read>> {
    // From version 2 a header's length has four bytes, and the reader would take that much memory.
    let mut first = Vec::new();
    bytes.by_ref().take(12).read_to_end(&mut first).map_err(cause)?;
    if let [0x93, b'N', b'U', b'M', b'P', b'Y', 2 | 3, _, _, _, third, fourth] = first[..] {
        require!([third, fourth] == [0, 0], "it is damaged: its header claims over 64 KiB");
    }
    NpyFile::new(std::io::Cursor::new(first).chain(bytes))
        .map_err(|e| Error(format!("it is no NumPy array of numbers: {e}")))
}

fn array(file: NpyFile<impl Read>) -> Result<Array> {
    let shape: Vec<usize> = file.shape().iter().map(|&length| length as usize).collect();
    Array::check_shape(&shape)?;
    let order = file.order();
    let dtype = file.dtype();
    let kind = match &dtype {
        DType::Plain(plain) => Some((plain.type_char(), plain.size_field())),
        _ => None,
    };
    let stored = match kind {
        Some((TypeChar::Float, 8)) => numbers(file, |n: f64| n),
        Some((TypeChar::Float, 4)) => numbers(file, |n: f32| n.into()),
        Some((TypeChar::Int, 8)) => numbers(file, |n: i64| n as f64),
        Some((TypeChar::Int, 4)) => numbers(file, |n: i32| n.into()),
        Some((TypeChar::Int, 2)) => numbers(file, |n: i16| n.into()),
        Some((TypeChar::Int, 1)) => numbers(file, |n: i8| n.into()),
        Some((TypeChar::Uint, 8)) => numbers(file, |n: u64| n as f64),
        Some((TypeChar::Uint, 4)) => numbers(file, |n: u32| n.into()),
        Some((TypeChar::Uint, 2)) => numbers(file, |n: u16| n.into()),
        Some((TypeChar::Uint, 1)) => numbers(file, |n: u8| n.into()),
        Some((TypeChar::Bool, _)) => numbers(file, |n: bool| n.into()),
        _ => refuse!("its dtype is {}; save it with .astype(float)", dtype.descr()),
    }?;
    let values = match order {
        Order::C => stored,
        Order::Fortran => (0..stored.len()).map(|k| stored[column_major(k, &shape)]).collect(),
    };
    Ok(Array::new(&shape, values))
}

fn numbers<T: npyz::Deserialize>(file: NpyFile<impl Read>, real: fn(T) -> f64) -> Result<Vec<f64>> {
    let cut_short = |error| Error(format!("its data is damaged or cut short: {error}"));
    file.data().map_err(cause)?.map(|number| number.map(real).map_err(cut_short)).collect()
}

/// Where Fortran order keeps the entry that C order keeps at `k`.
fn column_major(mut k: usize, shape: &[usize]) -> usize {
    shape.iter().rev().fold(0, |position, length| {
        let index = k % length;
        k /= length;
        position * length + index
    })
}

pub(super) struct Archive {
    zip: ZipArchive<BufReader<File>>,
    names: Vec<String>,
}

impl Archive {
    fn open(path: &Path) -> Result<Self> {
        let zip = ZipArchive::new(BufReader::new(File::open(path).map_err(cause)?))
            .map_err(|error| Error(format!("it is no NumPy archive: {error}")))?;
        let names = zip
            .file_names()
            .map(|name| Ok(name.map_err(cause)?.trim_end_matches(".npy").to_owned()));
        Ok(Self { names: names.collect::<Result<_>>()?, zip })
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.iter().any(|known| known == name)
    }

    fn member(&mut self, name: &str) -> Result<impl Read> {
        let names = Vec::from_iter(self.names.iter().map(String::as_str));
        let position = names.iter().position(|known| *known == name);
        let position = position.ok_or_else(|| unknown("array", name, &names))?;
        Ok(BufReader::new(self.zip.by_index(position).map_err(cause)?))
    }

    pub fn array(&mut self, name: &str) -> Result<Array> {
        let mut member = self.member(name)?;
        let array = open(&mut member).and_then(array);
        // Reading on to the end is what checks the member's checksum.
        let array = array.and_then(|array| member.read(&mut [0]).map(|_| array).map_err(cause));
        array.map_err(|error| error.within(name))
    }

    /// An array that is three letters, as bytes or as text.
    pub fn word(&mut self, name: &str) -> Result<String> {
        let mut bytes = Vec::new();
        self.member(name)?.take(1024).read_to_end(&mut bytes).map_err(cause)?;
        let data = bytes.rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
        Ok(data.iter().filter(|byte| **byte != 0).map(|&byte| char::from(byte)).collect())
    }

    fn table(&mut self, name: &str) -> Result<Table> {
        Ok(Table { from_numpy: true, ..self.array(name)?.into() })
    }
}

pub fn member(path: &Path, name: Option<&str>) -> Result<Table> {
    let mut archive = Archive::open(path)?;
    match (name, &archive.names.clone()[..]) {
        (Some(name), _) => archive.table(name),
        (None, [only]) => archive.table(only),
        _ if archive.is_sparse() => Ok(Table { from_numpy: true, ..archive.sparse()?.into() }),
        (None, names) => refuse!(
            "it holds {}; choose one with {{ file = \"…\", array = \"…\" }}",
            names.join(", ")
        ),
    }
}

pub fn model(path: &Path) -> Result<Tables> {
    let mut archive = Archive::open(path)?;
    if archive.is_sparse() {
        return transitions(member(path, None)?);
    }
    let mut tables = Tables::default();
    let mut unused = Vec::new();
    let mut names = archive.names.clone();
    const PAIRS: [&str; 4] = ["Q", "R", "s_indices", "a_indices"];
    if PAIRS.iter().all(|name| archive.has(name)) {
        tables = tables.with("transition_list", archive.pairs()?);
        names.retain(|name| !PAIRS.contains(&name.as_str()));
    }
    for name in &names {
        let key = key_of(name, |other| archive.has(other));
        if KEYS.contains(&key) {
            require!(tables.get(key).is_none(), "two of its arrays give `{key}`; keep one");
            // QuantEcon's Q is always state-first.
            tables.set(key, Table { from_numpy: name != "Q", ..archive.table(name)? })?;
        } else {
            unused.push(name.clone());
        }
    }
    if !unused.is_empty() {
        tables.unused_arrays = Some(format!(
            "{}: the arrays {} are not named after keys of a model, so each is used only where a \
             key asks for it, as in features = {{ file = \"…\", array = \"{}\" }}",
            path.display(),
            unused.join(", "),
            unused[0]
        ));
    }
    Ok(tables)
}

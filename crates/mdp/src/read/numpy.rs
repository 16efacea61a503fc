//! NumPy's `.npy` arrays and `.npz` archives.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use npyz::{DType, NpyFile, Order, TypeChar};
use zip::ZipArchive;

use super::cause;
use crate::{Array, Error, KEYS, Result, Table, Tables, refuse, require, unknown};

pub fn table(mut bytes: impl Read) -> Result<Table> {
    // From version 2 a header's length has four bytes, and the reader would take that much memory.
    let mut first = Vec::new();
    bytes.by_ref().take(12).read_to_end(&mut first).map_err(cause)?;
    if let [0x93, b'N', b'U', b'M', b'P', b'Y', 2 | 3, _, _, _, third, fourth] = first[..] {
        require!([third, fourth] == [0, 0], "it is damaged: its header claims over 64 KiB");
    }
    let file = NpyFile::new(first.chain(bytes))
        .map_err(|e| Error(format!("it is no NumPy array of numbers: {e}")))?;
    let shape: Vec<usize> = file.shape().iter().map(|&length| length as usize).collect();
    Array::check_shape(&shape)?;
    let (order, dtype) = (file.order(), file.dtype());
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
    Ok(Table { from_numpy: true, ..Array::new(&shape, values).into() })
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

struct Archive {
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

    fn table(&mut self, position: usize) -> Result<Table> {
        let mut member = BufReader::new(self.zip.by_index(position).map_err(cause)?);
        // Reading on to the end is what checks the member's checksum.
        let table =
            table(&mut member).and_then(|t| member.read(&mut [0]).map(|_| t).map_err(cause));
        table.map_err(|error| error.within(&self.names[position]))
    }
}

pub fn member(path: &Path, name: Option<&str>) -> Result<Table> {
    let mut archive = Archive::open(path)?;
    let names: Vec<&str> = archive.names.iter().map(String::as_str).collect();
    let position = match name {
        Some(name) => {
            names.iter().position(|n| *n == name).ok_or_else(|| unknown("array", name, &names))?
        }
        None if names.len() == 1 => 0,
        None => refuse!(
            "it holds {}; choose one with {{ file = \"…\", array = \"…\" }}",
            names.join(", ")
        ),
    };
    archive.table(position)
}

pub fn model(path: &Path) -> Result<Tables> {
    let mut archive = Archive::open(path)?;
    let (mut tables, mut unused) = (Tables::default(), Vec::new());
    for (position, name) in archive.names.clone().iter().enumerate() {
        let key = match name.as_str() {
            "P" => "transitions",
            "R" => "rewards",
            name => name,
        };
        if KEYS.contains(&key) {
            require!(tables.get(key).is_none(), "two of its arrays give `{key}`; keep one");
            tables.set(key, archive.table(position)?)?;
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

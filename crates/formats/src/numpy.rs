//! NumPy's `.npy` arrays and `.npz` archives.

use std::fs::File;
use std::io::{BufReader, Read};

use npyz::{DType, NpyFile, Order, TypeChar};
use table::{Array, Error, Result, refuse, require};
use zip::ZipArchive;

use crate::{Contents, Members, cause};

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

/// The array in the bytes of a `.npy` file.
pub fn array(bytes: impl Read) -> Result<Array> {
    let file = open(bytes)?;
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

/// An open `.npz` file.
pub struct Archive {
    zip: ZipArchive<BufReader<File>>,
    pub(crate) names: Vec<String>,
}

impl Archive {
    pub(crate) fn new(file: BufReader<File>) -> Result<Self> {
        let zip = ZipArchive::new(file).map_err(|e| cause(e).within("it is no NumPy archive"))?;
        let names = zip
            .file_names()
            .map(|name| Ok(name.map_err(cause)?.trim_end_matches(".npy").to_owned()));
        Ok(Self { names: names.collect::<Result<_>>()?, zip })
    }

    /// Its arrays, or the one sparse array that they make up unless one of them `is_chosen`.
    pub(crate) fn contents(mut self, is_chosen: bool) -> Result<Contents> {
        match self.is_sparse() && !is_chosen {
            true => self.sparse().map(Contents::Table),
            false => Ok(Contents::Members(Members::Archive(self))),
        }
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.names.iter().any(|known| known == name)
    }

    fn member(&mut self, name: &str) -> Result<impl Read> {
        let position = self.names.iter().position(|known| known == name);
        let position = position.ok_or_else(|| Error(format!("it has no array `{name}`")))?;
        Ok(BufReader::new(self.zip.by_index(position).map_err(cause)?))
    }

    pub(crate) fn array(&mut self, name: &str) -> Result<Array> {
        let mut member = self.member(name)?;
        let array = array(&mut member).map_err(|error| error.within(name))?;
        // Reading on to the end is what checks the member's checksum.
        member.read(&mut [0]).map(|_| array).map_err(|error| cause(error).within(name))
    }

    /// An array that is three letters, as bytes or as text.
    pub(crate) fn word(&mut self, name: &str) -> Result<String> {
        let mut bytes = Vec::new();
        self.member(name)?.take(1024).read_to_end(&mut bytes).map_err(cause)?;
        let data = bytes.rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
        Ok(data.iter().filter(|byte| **byte != 0).map(|&byte| char::from(byte)).collect())
    }
}

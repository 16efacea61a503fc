//! NumPy's `.npy` arrays and `.npz` archives.

use std::fs::File;
use std::io::{BufReader, Read};

use table::{Array, Error, Result, refuse};
use zip::ZipArchive;

use crate::npy_header::Header;
use crate::{Contents, Members, cause};

/// The array in the bytes of a `.npy` file.
pub fn array(bytes: &mut dyn Read) -> Result<Array> {
    let Header { dtype, is_fortran, shape } = Header::read(bytes)?;
    let count = Array::check_shape(&shape)?;
    let data = Data { bytes, count, is_big_endian: dtype.starts_with('>') };
    let stored = match dtype.trim_start_matches(['<', '>', '|']) {
        "f8" => data.numbers(f64::from_le_bytes),
        "f4" => data.numbers(|bytes| f32::from_le_bytes(bytes).into()),
        "i8" => data.numbers(|bytes| i64::from_le_bytes(bytes) as f64),
        "i4" => data.numbers(|bytes| i32::from_le_bytes(bytes).into()),
        "i2" => data.numbers(|bytes| i16::from_le_bytes(bytes).into()),
        "i1" => data.numbers(|bytes| i8::from_le_bytes(bytes).into()),
        "u8" => data.numbers(|bytes| u64::from_le_bytes(bytes) as f64),
        "u4" => data.numbers(|bytes| u32::from_le_bytes(bytes).into()),
        "u2" => data.numbers(|bytes| u16::from_le_bytes(bytes).into()),
        "u1" => data.numbers(|[byte]| byte.into()),
        "b1" => data.numbers(|[byte]| (byte != 0).into()),
        _ => refuse!("its dtype is '{dtype}'; save it with .astype(float)"),
    }?;
    let values = match is_fortran {
        true => (0..count).map(|k| stored[column_major(k, &shape)]).collect(),
        false => stored,
    };
    Ok(Array::new(&shape, values))
}

/// What follows a header.
struct Data<'a> {
    bytes: &'a mut dyn Read,
    count: usize,
    is_big_endian: bool,
}

impl Data<'_> {
    /// Its numbers, given the value of each one's N bytes in little-endian order.
    fn numbers<const N: usize>(self, value: fn([u8; N]) -> f64) -> Result<Vec<f64>> {
        let cut_short = |error| Error(format!("its data is damaged or cut short: {error}"));
        let mut numbers = Vec::new();
        for _ in 0..self.count {
            let mut bytes = [0; N];
            self.bytes.read_exact(&mut bytes).map_err(cut_short)?;
            if self.is_big_endian {
                bytes.reverse();
            }
            numbers.push(value(bytes));
        }
        Ok(numbers)
    }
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
        let mut member = self.member(name)?;
        Header::read(&mut member).map_err(|error| error.within(name))?;
        let mut data = Vec::new();
        member.take(1024).read_to_end(&mut data).map_err(cause)?;
        Ok(data.iter().filter(|byte| **byte != 0).map(|&byte| char::from(byte)).collect())
    }
}

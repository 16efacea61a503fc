//! Values of every trajectory, as a `.npy` array whose first axes are (cases, horizons, trajectories).

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::file::{Draft, Target, cannot_write};
use crate::error::{Error, Result};

/// The values go straight to their places in the file, so they take no memory.
pub(crate) struct ArrayFile {
    draft: Mutex<Draft>,
    target: Target,
    /// The bytes before the first value.
    header: u64,
    shape: ArrayShape,
}

pub(crate) struct ArrayShape {
    pub cases: usize,
    pub horizons: Vec<u64>,
    pub trajectories: u64,
    /// The axes of what one trajectory has at one horizon.
    pub inner: Vec<u64>,
}

impl ArrayShape {
    /// Writes the header, and NaN for every value. Gives the length of the header.
    fn fill(&self, file: &File) -> io::Result<u64> {
        let outer = [self.cases as u64, self.horizons.len() as u64, self.trajectories];
        let axes = [&outer, &self.inner[..]].concat();
        let header = formats::npy_header(&axes);
        let mut values = BufWriter::with_capacity(1 << 20, file);
        values.write_all(&header)?;
        for _ in 0..axes.into_iter().fold(1, u64::saturating_mul) {
            values.write_all(&f64::NAN.to_le_bytes())?;
        }
        values.flush()?;
        Ok(header.len() as u64)
    }
}

impl ArrayFile {
    pub fn create(path: &Path, shape: ArrayShape, inputs: &[PathBuf]) -> Result<Self> {
        if path.extension().is_none_or(|extension| extension != "npy") {
            return Err(Error::input(cannot_write(path, "it is an array; name a .npy file")));
        }
        let target = Target::claim(path, inputs)?;
        let draft = target.draft(&[])?;
        // Filling the file now finds a full disk before the work. A case with no gap stays NaN.
        let header =
            shape.fill(&draft.file).map_err(|error| Error::input(cannot_write(path, error)))?;
        Ok(Self { draft: draft.into(), target, header, shape })
    }

    /// Writes the values of a case at horizon `t`, from trajectory `first` on.
    pub fn write(&self, case: usize, t: u64, first: u64, values: &[f64]) -> io::Result<()> {
        let ArrayShape { horizons, trajectories, inner, .. } = &self.shape;
        let row = case * horizons.len() + horizons.partition_point(|&horizon| horizon < t);
        let bytes_each = inner.iter().product::<u64>() * size_of::<f64>() as u64;
        let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        let file = &mut self.draft.lock().unwrap_or_else(PoisonError::into_inner).file;
        let place = self.header + (row as u64 * trajectories + first) * bytes_each;
        let written = file.seek(SeekFrom::Start(place)).and_then(|_| file.write_all(&bytes));
        written.map_err(|error| io::Error::other(cannot_write(&self.target.path, error)))
    }

    pub fn finish(self) -> Result<()> {
        self.draft.into_inner().unwrap_or_else(PoisonError::into_inner).commit()
    }
}

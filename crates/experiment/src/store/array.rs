//! Values of every trajectory, as a `.npy` array whose first axes are (cases, horizons, trajectories).

use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use npyz::{DType, WriteOptions, WriterBuilder};

use super::file::{Draft, Target, cannot_write};
use crate::error::{Error, Result};

/// The values go straight to their places in the file, so they take no memory.
pub(crate) struct ArrayFile {
    draft: Mutex<Draft>,
    target: Target,
    header: u64,
    horizons: Vec<u64>,
    trajectories: u64,
    /// The bytes of one trajectory at one horizon.
    entry: u64,
}

impl ArrayFile {
    pub fn create(
        path: &Path,
        (cases, horizons, trajectories): (usize, &[u64], u64),
        inner: &[u64],
        inputs: &[PathBuf],
    ) -> Result<Self> {
        if path.extension().is_none_or(|extension| extension != "npy") {
            return Err(Error::input(cannot_write(path, "it is an array; name a .npy file")));
        }
        let target = Target::claim(path, inputs)?;
        let mut draft = target.draft(&[])?;
        let create = || {
            let shape = [&[cases as u64, horizons.len() as u64, trajectories], inner].concat();
            let f64_type = DType::Plain("<f8".parse().map_err(io::Error::other)?);
            WriteOptions::new_header_only()
                .dtype(f64_type)
                .shape(&shape)
                .writer(&mut draft.file)
                .write_header_only()?;
            let header = draft.file.stream_position()?;
            // Filling the file now finds a full disk before the work. A case with no gap stays NaN.
            let mut rest = BufWriter::with_capacity(1 << 20, &draft.file);
            (0..shape.iter().fold(1u64, |count, &length| count.saturating_mul(length)))
                .try_for_each(|_| rest.write_all(&f64::NAN.to_le_bytes()))?;
            rest.into_inner()?;
            Ok((draft.into(), header))
        };
        let (draft, header) =
            create().map_err(|error: io::Error| Error::input(cannot_write(path, error)))?;
        Ok(Self {
            draft,
            target,
            header,
            entry: inner.iter().product::<u64>() * size_of::<f64>() as u64,
            horizons: horizons.into(),
            trajectories,
        })
    }

    /// Writes the values of a case at horizon `t`, from trajectory `first` on.
    pub fn write(&self, case: usize, t: u64, first: u64, values: &[f64]) -> io::Result<()> {
        let row =
            case * self.horizons.len() + self.horizons.partition_point(|&horizon| horizon < t);
        let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        let file = &mut self.draft.lock().unwrap_or_else(PoisonError::into_inner).file;
        let place = self.header + (row as u64 * self.trajectories + first) * self.entry;
        let written = file.seek(SeekFrom::Start(place)).and_then(|_| file.write_all(&bytes));
        written.map_err(|error| io::Error::other(cannot_write(&self.target.path, error)))
    }

    pub fn finish(self) -> Result<()> {
        self.draft.into_inner().unwrap_or_else(PoisonError::into_inner).commit()
    }
}

//! Files that are replaced whole or not at all, by one process at a time.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// A path with one more extension.
pub(super) fn beside(path: &Path, extension: &str) -> PathBuf {
    path.with_added_extension(extension)
}

pub(super) fn cannot_write(path: &Path, cause: impl std::fmt::Display) -> String {
    format!("cannot write {}: {cause}", path.display())
}

/// The path to replace, which for a link is its target. What could not be replaced is refused.
pub(super) fn writable(path: &Path) -> Result<PathBuf> {
    let refusal = |cause: &dyn std::fmt::Display| Error::input(cannot_write(path, cause));
    match fs::metadata(path) {
        Err(_)
            if path.file_name().is_none() || path.as_os_str().to_string_lossy().ends_with('/') =>
        {
            Err(refusal(&"it is not a file's name"))
        }
        Err(_) => Ok(path.into()),
        Ok(found) if !found.is_file() => Err(refusal(&"it is not an ordinary file")),
        Ok(_) => {
            File::options().append(true).open(path).map_err(|error| refusal(&error))?;
            if path.is_symlink() {
                fs::canonicalize(path).map_err(|error| refusal(&error))
            } else {
                Ok(path.into())
            }
        }
    }
}

/// A file that takes the place of another once it is whole. If it never is, it is removed.
pub(super) struct Draft {
    pub file: File,
    path: PathBuf,
    target: PathBuf,
}

impl Draft {
    /// Its name is fixed, so the draft of a killed process is reused, not left to pile up.
    pub fn new(target: &Path) -> io::Result<Self> {
        let path = beside(target, "draft");
        Ok(Self { file: File::create(&path)?, path, target: target.into() })
    }

    pub fn commit(self) -> io::Result<()> {
        self.file.sync_all()?;
        fs::rename(&self.path, &self.target)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

pub(super) fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || {
        let mut draft = Draft::new(path)?;
        draft.file.write_all(contents)?;
        draft.commit()
    };
    write().map_err(|error| Error::failure(cannot_write(path, error)))
}

/// The right to write a path. The system takes it back from a process that dies.
pub(super) struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    pub fn take(target: &Path) -> Result<Self> {
        let (path, refusal) =
            (beside(target, "lock"), |error| Error::input(cannot_write(target, error)));
        let file = File::options().append(true).create(true).open(&path).map_err(refusal)?;
        let is_taken = match file.try_lock() {
            Err(TryLockError::WouldBlock) => true,
            // Some cluster file systems have no locks, and a run is worth more than this guard.
            Err(TryLockError::Error(error)) if error.kind() != io::ErrorKind::Unsupported => {
                return Err(refusal(error));
            }
            _ => file.metadata().map_err(refusal)?.len() > 0,
        };
        if is_taken {
            return Err(Error::input(cannot_write(
                target,
                "another gtdmc is running with this output",
            )));
        }
        Ok(Self { file, path })
    }
}

impl Drop for Lock {
    /// A process may have opened the file just before it goes. The mark tells it that its lock is void.
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path).and_then(|()| self.file.write_all(b"removed"));
    }
}

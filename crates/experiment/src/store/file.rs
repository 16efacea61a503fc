//! The one way that any file is written: never onto an input, by one process at a time, whole or
//! not at all, and through to the disk.

use std::fmt::Display;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::error::{self, Error, Result};

/// As many links as Linux follows.
const LINKS: usize = 40;

pub(super) fn cannot_write(path: &Path, cause: impl Display) -> String {
    format!("cannot write {}: {cause}", path.display())
}

/// The folder that a file is in.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Writes a file that is none of `inputs`. A pipe or a device has nothing to lose, and is just fed.
pub fn write_file(path: &Path, contents: &[u8], inputs: &[PathBuf]) -> Result<()> {
    if fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir()) {
        return fs::write(path, contents)
            .map_err(|error| Error::failure(cannot_write(path, error)));
    }
    Target::claim(path, inputs)?.draft(contents)?.commit()
}

/// The right to replace a file. The system takes it back from a process that dies.
pub(crate) struct Target {
    pub path: PathBuf,
    lock: File,
}

impl Target {
    /// Takes a path, or the end of its links, and finds out now whether it can be written.
    pub fn claim(named: &Path, inputs: &[PathBuf]) -> Result<Self> {
        let refusal = |cause: &dyn Display| Error::input(cannot_write(named, cause));
        let follow = |path: &PathBuf| Some(path.parent()?.join(path.read_link().ok()?));
        let path = std::iter::successors(Some(named.into()), follow).take(LINKS).last();
        let path = path.expect("the first is the path itself");
        match fs::metadata(&path) {
            Ok(found) if !found.is_file() => return Err(refusal(&"it is not an ordinary file")),
            Ok(_) => drop(File::options().append(true).open(&path).map_err(|e| refusal(&e))?),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(refusal(&error)),
            Err(_) if path.file_name().is_none() || path.to_string_lossy().ends_with('/') => {
                return Err(refusal(&"it is not a file's name"));
            }
            Err(_) => {}
        }
        let [lock, draft] = ["lock", "draft"].map(|extension| path.with_added_extension(extension));
        for own in [&path, &lock, &draft].into_iter().filter(|own| own.is_file()) {
            let is_own = |input: &&PathBuf| {
                input.is_file() && same_file::is_same_file(own, input).unwrap_or(false)
            };
            if let Some(input) = inputs.iter().find(is_own) {
                let input = input.display();
                return Err(refusal(&format!("it is the input {input}; choose another output")));
            }
        }

        // Windows locks only a file that is open to write, which one open to append is not.
        let lock = File::options().write(true).create(true).truncate(false).open(lock);
        let lock = lock.map_err(|error| refusal(&error))?;
        // Some cluster file systems have no locks, and a run is worth more than this guard.
        let is_held = matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        if is_held || lock.metadata().is_ok_and(|marked| marked.len() > 0) {
            let why = cannot_write(named, "another gtdmc is running with this output");
            return Err(Error::new(error::ErrorKind::OutputInUse, why));
        }
        Ok(Self { path, lock })
    }

    /// Begins the file's next version. The draft's name is fixed, so that those of killed processes
    /// do not pile up.
    pub fn draft(&self, contents: &[u8]) -> Result<Draft> {
        let begin = || {
            let path = self.path.with_added_extension("draft");
            let _ = fs::remove_file(&path);
            let mut draft =
                Draft { file: File::create_new(&path)?, path, target: self.path.clone() };
            // A file system with no modes has none to keep.
            let _ =
                fs::metadata(&self.path).map(|old| draft.file.set_permissions(old.permissions()));
            draft.file.write_all(contents).map(|()| draft)
        };
        begin().map_err(|error: io::Error| Error::failure(cannot_write(&self.path, error)))
    }
}

impl Drop for Target {
    /// A process may have opened the lock just before it goes. The mark tells it that it is void.
    fn drop(&mut self) {
        let removed = fs::remove_file(self.path.with_added_extension("lock"));
        let _ = removed.and_then(|()| self.lock.write_all(b"removed"));
    }
}

/// A file that takes the place of another once it is whole. If it never is, it is removed.
pub(crate) struct Draft {
    pub file: File,
    path: PathBuf,
    target: PathBuf,
}

impl Draft {
    pub fn commit(self) -> Result<()> {
        let renamed = self.file.sync_all().and_then(|()| fs::rename(&self.path, &self.target));
        renamed.map_err(|error| Error::failure(cannot_write(&self.target, error)))?;
        // The new name is safe only once its folder is synced, which not every system can do.
        let _ = File::open(folder_of(&self.target)).map(|folder| folder.sync_all());
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

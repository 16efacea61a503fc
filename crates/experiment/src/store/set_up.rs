//! The costly part of a set-up, in a folder beside the shards. It can be deleted at any time.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mdp::{CacheStorage, SolutionCache};
use sha2::{Digest, Sha256};

use super::{folder_of, write_file};

/// The folder. A file in it is a hash of some doubles, and then those.
#[derive(Debug)]
pub(crate) struct SetUp(PathBuf);

impl SetUp {
    pub fn beside(shard: &Path) -> Self {
        Self(folder_of(shard).join("gtdmc-set-up"))
    }

    /// It is made when there is something to keep.
    pub fn cache(self) -> SolutionCache {
        SolutionCache(Some(Arc::new(self)))
    }

    pub fn if_there(self) -> SolutionCache {
        if self.0.is_dir() { self.cache() } else { SolutionCache::default() }
    }
}

impl CacheStorage for SetUp {
    fn fetch(&self, key: &str) -> Option<Vec<f64>> {
        let bytes = fs::read(self.0.join(key)).ok()?;
        let (hash, numbers) = bytes.split_first_chunk::<32>()?;
        let is_whole = Sha256::digest(numbers)[..] == hash[..];
        is_whole.then(|| numbers.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect())
    }

    fn keep(&self, key: &str, numbers: &[f64]) {
        let bytes = Vec::from_iter(numbers.iter().flat_map(|number| number.to_le_bytes()));
        // A failure costs only the time to solve it again.
        if fs::create_dir_all(&self.0).is_ok() {
            let _ =
                write_file(&self.0.join(key), &[&Sha256::digest(&bytes)[..], &bytes].concat(), &[]);
        }
    }
}

//! Costly solutions that one process can leave for others.

use std::fmt::Debug;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::Law;

/// A chain with fewer states is solved faster than it is worth keeping.
const WORTH_KEEPING: usize = 500;

/// Keeps lists of numbers, each under a hash of all that decides it.
pub trait CacheStorage: Debug + Send + Sync {
    /// Those under a key, if they are there and whole.
    fn fetch(&self, key: &str) -> Option<Vec<f64>>;
    /// Keeps some, if it can.
    fn keep(&self, key: &str, numbers: &[f64]);
}

/// Where solutions are kept, if anywhere.
#[derive(Clone, Debug, Default)]
pub struct SolutionCache(pub Option<Arc<dyn CacheStorage>>);

impl SolutionCache {
    /// What `solve` gives. That must follow from a chain's rows, and from `what` it is said to be.
    pub fn get(
        &self,
        rows: &[Law],
        what: impl FnOnce() -> String,
        solve: impl FnOnce() -> Vec<f64>,
    ) -> Vec<f64> {
        let Some(storage) = self.0.as_ref().filter(|_| rows.len() >= WORTH_KEEPING) else {
            return solve();
        };
        let mut hash = Sha256::new_with_prefix(format!("{} {}", env!("CARGO_PKG_VERSION"), what()));
        for row in rows {
            let entries = row.iter().flat_map(|&(next, p)| [next as u64, p.to_bits()]);
            [row.len() as u64]
                .into_iter()
                .chain(entries)
                .for_each(|word| hash.update(word.to_le_bytes()));
        }
        let key = format!("{:x}", hash.finalize());
        storage.fetch(&key).unwrap_or_else(|| {
            let numbers = solve();
            storage.keep(&key, &numbers);
            numbers
        })
    }
}

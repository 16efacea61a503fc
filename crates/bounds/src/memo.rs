//! Values that are worked out once, on demand, and shared between threads.

use std::sync::{Mutex, PoisonError};

/// Values by key, for keys that are few and need not hash.
pub struct Memo<K, V>(Mutex<Vec<(K, V)>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: PartialEq, V: Clone> Memo<K, V> {
    /// The value for a key, which is made if it is new. No lock is held meanwhile, since making it may
    /// take the whole pool of threads.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let entries = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = entries().iter().find(|entry| entry.0 == key).map(|entry| entry.1.clone());
        known.unwrap_or_else(|| {
            let value = make();
            entries().push((key, value.clone()));
            value
        })
    }
}

//! Work on the threads of a pool.
//!
//! Rayon's code is large, and is compiled again for each closure that it is handed. These hand it one kind.

use std::sync::Mutex;

use rayon::ThreadPool;
use rayon::prelude::*;

/// Does some work, which shares any of its parts among a pool's threads.
pub(crate) fn on_pool<T: Send>(pool: &ThreadPool, work: impl FnOnce() -> T + Send) -> T {
    let mut result = None;
    install(pool, Box::new(|| result = Some(work())));
    result.expect("the pool has done the work")
}

fn install(pool: &ThreadPool, work: Box<dyn FnOnce() + Send + '_>) {
    pool.install(work);
}

/// The results of a function of the positions 0, 1, 2, …, each of which any thread may take, in that order.
pub(crate) fn map<T: Send>(count: usize, of: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let results = Vec::from_iter((0..count).map(|_| Mutex::new(None)));
    let unshared = "only one thread has each result";
    for_each(count, &|position| {
        let result = of(position);
        *results[position].lock().expect(unshared) = Some(result);
    });
    let done = |result: Mutex<Option<T>>| result.into_inner().ok().flatten().expect(unshared);
    results.into_iter().map(done).collect()
}

fn for_each(count: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().with_max_len(1).for_each(work);
}

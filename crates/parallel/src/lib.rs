//! A part of gtdmc, with no stability promise of its own: work shared among the threads of a pool.
//!
//! Results come in the order of their items, so that none depends on the number of threads. Rayon's code is
//! large, and is compiled again for each closure that it is handed. These functions hand it one kind.

use std::sync::Mutex;

use rayon::prelude::*;
pub use rayon::{ThreadPool, ThreadPoolBuilder, current_num_threads, join};

/// Does some work, which shares any of its parts among a pool's threads.
pub fn on_pool<T: Send>(pool: &ThreadPool, work: impl FnOnce() -> T + Send) -> T {
    let mut result = None;
    install(pool, Box::new(|| result = Some(work())));
    result.expect("the pool has done the work")
}

fn install(pool: &ThreadPool, work: Box<dyn FnOnce() + Send + '_>) {
    pool.install(work);
}

/// A function of each item, any of which any thread may take. So an item should be a microsecond's work or more.
pub fn map<T: Send, U: Send>(
    items: impl IntoIterator<Item = T>,
    of: impl Fn(T) -> U + Sync,
) -> Vec<U> {
    let unshared = "each item is taken once, by one thread";
    let mut tasks = Vec::from_iter(items.into_iter().map(|item| Mutex::new((Some(item), None))));
    for_each_position(tasks.len(), &|position| {
        let (item, result) = &mut *tasks[position].lock().expect(unshared);
        *result = item.take().map(&of);
    });
    let result = |task: &mut Mutex<(_, Option<U>)>| task.get_mut().ok()?.1.take();
    tasks.iter_mut().map(|task| result(task).expect(unshared)).collect()
}

/// The same, for work that gives nothing back.
pub fn for_each<T: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) + Sync) {
    map(items, work);
}

fn for_each_position(count: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().with_max_len(1).for_each(work);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_item_is_taken_once_and_the_results_are_in_order() {
        for threads in [1, 2, 7] {
            let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let mut visits = vec![0; 1000];
            let square = |(position, visits): (usize, &mut u32)| {
                *visits += 1;
                position * position
            };
            let squares = on_pool(&pool, || map(visits.iter_mut().enumerate(), square));
            assert_eq!(squares, Vec::from_iter((0..1000).map(|k| k * k)));
            assert_eq!(visits, [1; 1000]);
        }
    }
}

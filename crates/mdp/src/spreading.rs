//! The distances from stationarity of a sparse chain that mixes fast, with no matrix of its states:
//! the law from each start is followed until it has mixed.

use lanes::{Isa, LANES, Simd, Task, Vector, Wide, each};
use linalg::largest;
use rayon::prelude::*;

use crate::Law;

/// The vectors of starts that are followed together.
const VECTORS: usize = 2;

/// The worst distance after each number of steps from 0, until it is `mixed`, if `steps` are enough.
pub(crate) fn distances(rows: &[Law], pi: &[f64], steps: usize, mixed: f64) -> Option<Vec<f64>> {
    let mut columns = vec![Law::new(); rows.len()];
    for (state, row) in rows.iter().enumerate() {
        row.iter().for_each(|&(next, p)| columns[next].push((state, p)));
    }
    let follow = |first: usize| {
        let start = |v: usize, lane: usize| (first + v * LANES + lane).min(pi.len() - 1);
        let at = |s| std::array::from_fn(|v| Wide(each(|lane| f64::from(start(v, lane) == s))));
        let mut laws = Vec::from_iter((0..pi.len()).map(at));
        let mut before = laws.clone();
        let mut distances = Vec::new();
        while distances.len() < steps {
            std::mem::swap(&mut laws, &mut before);
            let columns = &columns[..];
            let before = &before[..];
            let distance = &mut 0.0;
            Isa::best().run(Step { columns, pi, before, after: &mut laws, distance });
            distances.push(*distance);
            if *distance <= mixed {
                return Some(distances);
            }
        }
        None
    };
    // A distance never rises, so the last of the shorter list holds from there on.
    let worse = |a: Vec<f64>, b: Vec<f64>| {
        let at = |list: &[f64], k: usize| list[k.min(list.len() - 1)];
        Some((0..a.len().max(b.len())).map(|k| at(&a, k).max(at(&b, k))).collect())
    };
    (0..pi.len()).into_par_iter().step_by(VECTORS * LANES).map(follow).try_reduce_with(worse)?
}

/// Finds the worst distance of some laws from π, and takes them a step on.
struct Step<'a> {
    /// The moves into each state.
    columns: &'a [Law],
    pi: &'a [f64],
    before: &'a [[Wide; VECTORS]],
    after: &'a mut [[Wide; VECTORS]],
    distance: &'a mut f64,
}

impl Task for Step<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let zero = simd.splat(0.0);
        let tiny = simd.splat(1e-150);
        let mut distances = [zero; VECTORS];
        for (state, (column, after)) in self.columns.iter().zip(self.after).enumerate() {
            let mut sums = [zero; VECTORS];
            for &(from, p) in column {
                for (sum, law) in sums.iter_mut().zip(&self.before[from]) {
                    *sum = *sum + simd.splat(p) * simd.load(law);
                }
            }
            for v in 0..VECTORS {
                // Subnormal numbers would slow a step a hundredfold.
                after[v] = sums[v].if_above(tiny, sums[v], zero).store();
                let excess = simd.load(&self.before[state][v]) - simd.splat(self.pi[state]);
                distances[v] = distances[v] + excess.abs();
            }
        }
        for distances in distances {
            *self.distance = self.distance.max(largest(distances.store().0));
        }
    }
}

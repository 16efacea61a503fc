//! Iterations that check their own error, and give nothing if their sweeps run out first.

use linalg::{Matrix, add_scaled};

use crate::Law;

/// The share of itself by which each entry of π may differ between two iterations, and under a step.
const AGREEMENT: f64 = 1e-12;
/// The proven error of a sum, as a share of the largest in its column.
const ERROR: f64 = 1e-10;

/// π, by steps of the lazy chain. A residual alone would pass any mixture on a chain that nearly
/// splits. So it starts both from one state and from all, and the two must meet.
pub(super) fn stationary(rows: &[Law], sweeps: usize) -> Option<Vec<f64>> {
    let n = rows.len();
    let mut laws = Vec::from_iter((0..n).map(|state| [1.0 / n as f64, f64::from(state == 0)]));
    for _ in 0..sweeps {
        let mut moved = vec![[0.0; 2]; n];
        for (row, [one, other]) in rows.iter().zip(&laws) {
            for &(next, p) in row {
                moved[next] = [moved[next][0] + p * one, moved[next][1] + p * other];
            }
        }
        let agree = |a: f64, b: f64| (a - b).abs() <= AGREEMENT * a;
        if laws
            .iter()
            .zip(&moved)
            .all(|(law, moved)| agree(law[0], law[1]) && agree(law[0], moved[0]))
        {
            let total: f64 = laws.iter().map(|law| law[0]).sum();
            return Some(laws.iter().map(|law| law[0] / total).collect());
        }
        // Subnormal numbers would slow a sweep a hundredfold.
        let half_way =
            |from: f64, to: f64| if from + to < 1e-290 { 0.0 } else { 0.5 * (from + to) };
        for (law, moved) in laws.iter_mut().zip(moved) {
            *law = [half_way(law[0], moved[0]), half_way(law[1], moved[1])];
        }
    }
    None
}

/// The sums, by Gauss and Seidel. After a sweep no residual exceeds the largest change, and the error
/// is at most that times the expected steps to the end, which one more column counts.
pub(super) fn sum_until(rows: &[Law], end: usize, f: &Matrix, sweeps: usize) -> Option<Matrix> {
    let width = f.width();
    let mut sums = Matrix::zeros(rows.len(), width + 1);
    let mut own = vec![0.0; width + 1];
    for _ in 0..sweeps {
        let mut changes = vec![0.0f64; width + 1];
        let mut sizes = vec![0.0f64; width + 1];
        for (state, row) in rows.iter().enumerate().filter(|(state, _)| *state != end) {
            own[..width].copy_from_slice(f.row(state));
            own[width] = 1.0;
            let mut leave = 0.0;
            for &(next, p) in row.iter().filter(|(next, _)| *next != state) {
                add_scaled(&mut own, p, sums.row(next));
                leave += p;
            }
            for (j, sum) in sums.row_mut(state).iter_mut().enumerate() {
                let new = own[j] / leave;
                changes[j] = changes[j].max((new - *sum).abs());
                sizes[j] = sizes[j].max(new.abs());
                *sum = new;
            }
        }
        let steps = sizes[width] / (1.0 - changes[width]).max(0.0);
        let residual = |j: usize| changes[j] + f64::EPSILON * sizes[j];
        if steps.is_finite() && (0..width).all(|j| residual(j) * steps <= ERROR * sizes[j]) {
            return Some(Matrix::from_fn(rows.len(), width, |state, j| sums[(state, j)]));
        }
    }
    None
}

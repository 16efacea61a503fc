//! Grassmann, Taksar and Heyman's elimination of a chain's states, in a dense matrix.
//!
//! Each entry meets only +, × and ÷, in the order of the plain triple loop. So π, and the samples
//! drawn from it, are the same on every CPU.

use lanes::{Isa, LANES, Simd, Task, Vector, Wide};
use linalg::{Matrix, add_scaled};

/// The states that go together, so that a row's sums stay in registers.
const PANEL: usize = 64;
/// The vectors of such sums.
const STRIP: usize = 4;
/// The rows that share a strip while it is in the cache.
const BAND: usize = 16;

/// Takes out each state but 0, from the last. Gives each one's probability of moving to a lower
/// state once the higher ones are gone, and leaves under the diagonal where such a move leads.
pub(crate) fn eliminate(p: &mut Matrix) -> Vec<f64> {
    let n = p.width();
    let mut leave = vec![1.0; n];
    for low in (1..n).step_by(PANEL).rev() {
        let high = (low + PANEL).min(n);
        let (above, panel) = p.entries_mut()[..high * n].split_at_mut(low * n);
        for k in (low..high).rev() {
            let (others, pivot) = panel.split_at_mut((k - low) * n);
            leave[k] = pivot[..k].iter().sum();
            pivot[..k].iter_mut().for_each(|entry| *entry /= leave[k]);
            others.chunks_mut(n).for_each(|row| bypass(row, &pivot[..k]));
        }
        let strips = (1..low).step_by(STRIP * LANES).filter_map(|left| Strip::new(panel, n, left));
        let strips: Vec<Strip> = strips.collect();
        parallel::for_each(above.chunks_mut(BAND * n), |band| {
            let through_panel = |row: &mut [f64]| {
                let mut moves = Vec::new();
                for (k, exits) in (low..high).zip(panel.chunks(n)).rev() {
                    if row[k] != 0.0 {
                        moves.push((k - low, row[k]));
                        row[0] += row[k] * exits[0];
                        bypass(&mut row[low..], &exits[low..k]);
                    }
                }
                moves
            };
            let rows = band.chunks_mut(n).map(|row| (through_panel(row), row));
            let rows = rows.filter(|(moves, _)| !moves.is_empty()).collect();
            Isa::best().run(Bypass { rows, strips: &strips });
        });
    }
    leave
}

/// Sends a row's moves into state k on to where k's `exits` lead, k being their number.
fn bypass(row: &mut [f64], exits: &[f64]) {
    let into = row[exits.len()];
    if into != 0.0 {
        add_scaled(row, into, exits);
    }
}

/// Some columns of a panel, from `left` on.
struct Strip {
    left: usize,
    exits: Vec<[Wide; STRIP]>,
}

impl Strip {
    /// There is none if they are all 0.
    fn new(panel: &[f64], width: usize, left: usize) -> Option<Self> {
        let vectors = |row: &[f64]| std::array::from_fn(|v| Wide(row[left..].as_chunks().0[v]));
        let exits = Vec::from_iter(panel.chunks(width).map(vectors));
        exits.iter().any(|exits| *exits != [Wide::ZERO; STRIP]).then_some(Self { left, exits })
    }
}

/// A row's moves into a panel, from its last state down: the place there, and the probability.
type Moves = Vec<(usize, f64)>;

/// Sends each row's moves into a panel on to the states of its strips.
struct Bypass<'a> {
    rows: Vec<(Moves, &'a mut [f64])>,
    strips: &'a [Strip],
}

impl Task for Bypass<'_> {
    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) {
        for Strip { left, exits } in self.strips {
            for (moves, row) in &mut self.rows {
                let entries = &mut row[*left..].as_chunks_mut().0[..STRIP];
                let mut sums = [simd.splat(0.0); STRIP];
                for v in 0..STRIP {
                    sums[v] = simd.load(&Wide(entries[v]));
                }
                for &(k, into) in &*moves {
                    for (sum, exits) in sums.iter_mut().zip(&exits[k]) {
                        *sum = *sum + simd.splat(into) * simd.load(exits);
                    }
                }
                for v in 0..STRIP {
                    entries[v] = sums[v].store().0;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn every_digit_is_that_of_the_plain_loop() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for (n, share) in [(1, 1.0), (65, 1.0), (66, 0.5), (200, 0.0), (300, 0.01)] {
            let mut p = Matrix::zeros(n, n);
            for (i, j) in (0..n * n).map(|entry| (entry / n, entry % n)) {
                if i.abs_diff(j) == 1 || rng.random_bool(share) {
                    p[(i, j)] = rng.random();
                }
            }
            let mut plain = p.clone();
            let leave = eliminate(&mut p);
            for k in (1..n).rev() {
                assert_eq!(leave[k], plain.row(k)[..k].iter().sum::<f64>());
                for j in 0..k {
                    plain[(k, j)] /= leave[k];
                    (0..k).for_each(|i| plain[(i, j)] += plain[(i, k)] * plain[(k, j)]);
                }
            }
            assert_eq!(p.entries(), plain.entries());
        }
    }
}

//! The exact number of steps that a chain takes to mix, by bisection on the powers of P − Π.
//!
//! Each row of Π is π, so (P − Π)ᵏ = Pᵏ − Π. It keeps its digits however small it gets.

use std::sync::Arc;

use linalg::Matrix;
use mdp::Chain;

use crate::OrWhyNot;
use crate::memo::Memo;

/// The most numbers in all the squares of one chain, which is a gigabyte.
const ENTRIES: usize = 1 << 27;

/// P − Π to the powers 1, 2, 4, …, each worked out when it is first needed.
#[derive(Default)]
pub(crate) struct Squares(Memo<u32, Arc<Matrix>>);

impl Squares {
    /// The least k at which every row of Pᵏ is within an L1 `distance` of π. It must be from 1 to `most`.
    pub fn first_within(&self, chain: &Chain, distance: f64, most: u64) -> OrWhyNot<u64> {
        let n = chain.states.len();
        let levels = (most - 1).checked_ilog2().map_or(0, |top| top + 1);
        if levels as usize * n * n > ENTRIES {
            return Err(format!(
                "the chain is too large and slow for it to be exact; it is at most {most}, which you can write in its place"
            ));
        }
        // The rows that are still too far away after k steps. No other row ever is again.
        let mut far_rows = None::<Matrix>;
        let mut k = 0;
        for level in (0..levels).rev() {
            if k + (1 << level) >= most {
                continue;
            }
            let square = self.get(chain, level);
            let later =
                far_rows.as_ref().map_or_else(|| (*square).clone(), |rows| rows.times(&square));
            let is_far = |row: &&[f64]| row.iter().map(|entry| entry.abs()).sum::<f64>() > distance;
            let still_far = Vec::from_iter(later.rows().filter(is_far).flatten().copied());
            if !still_far.is_empty() {
                far_rows = Some(Matrix::new(n, still_far));
                k += 1 << level;
            }
        }
        Ok(k + 1)
    }

    fn get(&self, chain: &Chain, level: u32) -> Arc<Matrix> {
        self.0.get(level, || {
            let mut power = match level.checked_sub(1) {
                Some(below) => {
                    let root = self.get(chain, below);
                    root.times(&root)
                }
                None => chain.matrix(),
            };
            // Taking π off each row until it sums to 0 makes P − Π, and later keeps rounding from doubling.
            for state in 0..power.height() {
                let sum: f64 = power.row(state).iter().sum();
                linalg::add_scaled(power.row_mut(state), -sum, &chain.stationary);
            }
            power.into()
        })
    }
}

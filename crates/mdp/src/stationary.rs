//! The stationary distribution, by Grassmann, Taksar and Heyman's elimination.
//!
//! It never subtracts, so a nearly split chain stays accurate. It uses only +, × and ÷ in a fixed
//! order, so π, and the samples drawn from it, are the same on every CPU.

use linalg::{Matrix, add_scaled};
use rayon::prelude::*;

/// States are eliminated this many at a time, so that their rows stay in the cache.
const PANEL: usize = 16;

/// π of an irreducible chain.
pub(crate) fn stationary(mut p: Matrix) -> Vec<f64> {
    let n = p.width();
    // leave[k] is the probability of moving from k to a lower state, once the higher ones are gone.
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
        above.par_chunks_mut(n).with_min_len(64).for_each(|row| {
            (low..high).rev().for_each(|k| bypass(row, &panel[(k - low) * n..][..k]));
        });
    }
    // The weights sum to 1 at every stage: on a drifting chain their ratios overflow.
    let mut pi = vec![1.0];
    for k in 1..n {
        let enter: f64 = (0..k).map(|i| pi[i] * p[(i, k)]).sum();
        pi.iter_mut().for_each(|weight| *weight *= leave[k] / (leave[k] + enter));
        pi.push(enter / (leave[k] + enter));
    }
    let total: f64 = pi.iter().sum();
    pi.iter().map(|weight| weight / total).collect()
}

/// Sends a row's moves into state k on to where k's `exits` lead, k being their number.
fn bypass(row: &mut [f64], exits: &[f64]) {
    let into = row[exits.len()];
    if into != 0.0 {
        add_scaled(row, into, exits);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_nearly_split_chain_keeps_every_digit() {
        let pi = stationary(Matrix::new(2, vec![1.0, 1e-30, 3e-30, 1.0]));
        assert!((pi[0] - 0.75).abs() < 1e-15);
    }

    #[test]
    fn a_drifting_walk_is_geometric_far_past_the_range_of_a_float() {
        let n = 500;
        let mut p = Matrix::zeros(n, n);
        for s in 0..n {
            p[(s, (s + 1).min(n - 1))] += 0.9;
            p[(s, s.saturating_sub(1))] += 0.1;
        }
        let pi = stationary(p);
        for k in 0..300 {
            let expected = 8.0 / 9.0 * 9.0_f64.powi(-(k as i32));
            assert!((pi[n - 1 - k] / expected - 1.0).abs() < 1e-11, "{k} from the top");
        }
    }
}

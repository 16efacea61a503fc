//! The φ and ψ of a sample in each lane, for the kernel for few features.
//!
//! Each lane's row is loaded whole and the eight are transposed, which beats gathering. Along a chain a
//! sample's φ is the φ' of the one before, and is not looked up again.

use std::sync::Arc;

use lanes::{LANES, Simd, Vector, Wide, each};
use linalg::Matrix;
use mdp::Mdp;
use sampler::Samples;

use super::common::{Outcome, outcomes, padded, table};

/// One state's features, padded with zeros to N. No group of four straddles a cache line.
#[repr(align(32))]
struct Row<const N: usize>([f64; N]);

/// The samples of a model with at most N features. They point at their rows, since a pointer needs no
/// bounds check.
pub(super) struct Table<const N: usize> {
    outcomes: Vec<Outcome<Arc<Row<N>>>>,
    gamma: f64,
}

/// A sample in each lane.
#[derive(Clone, Copy)]
pub(super) struct LaneSample<const N: usize> {
    pub rho: Wide,
    pub reward: Wide,
    /// φ and ψ side by side, entry by entry.
    pub rows: [[Wide; 2]; N],
}

/// The positions of the two in an entry.
pub(super) const PHI: usize = 0;
pub(super) const PSI: usize = 1;

impl<const N: usize> LaneSample<N> {
    pub const ZERO: Self = Self { rho: Wide::ZERO, reward: Wide::ZERO, rows: [[Wide::ZERO; 2]; N] };
}

impl<const N: usize> Table<N> {
    /// `features` ends with a row of zeros.
    pub fn new(mdp: &Mdp, features: &Matrix) -> Self {
        let rows = features.rows().map(|row| Arc::new(Row(padded(row))));
        Self { outcomes: table(mdp, rows), gamma: mdp.gamma }
    }

    /// Writes some samples, with d features. Along a chain their φ is there already, and their φ' is written as the φ of the
    /// following ones.
    #[inline(always)]
    pub fn look_up<S: Simd>(
        &self,
        simd: S,
        d: usize,
        samples: &Samples,
        to: &mut LaneSample<N>,
        mut following: Option<&mut LaneSample<N>>,
    ) {
        let (outcomes, [rho, reward]) = outcomes(simd, &self.outcomes, samples);
        to.rho = rho.store();
        to.reward = reward.store();
        if following.is_none() {
            write_phi(simd, d, outcomes, to);
        }
        let nexts = each(|lane| &*outcomes[lane].next);
        let minus_gamma = simd.splat(-self.gamma);
        for quad in 0..d.div_ceil(4) {
            for (k, &next) in columns(simd, nexts, quad).iter().enumerate() {
                let j = 4 * quad + k;
                let entry = &mut to.rows[j];
                entry[PSI] = minus_gamma.mul_add(next, simd.load(&entry[PHI])).store();
                if let Some(following) = &mut following {
                    following.rows[j][PHI] = next.store();
                }
            }
        }
    }
}

#[inline(always)]
fn write_phi<S: Simd, const N: usize>(
    simd: S,
    d: usize,
    outcomes: [&Outcome<Arc<Row<N>>>; LANES],
    to: &mut LaneSample<N>,
) {
    let states = each(|lane| &*outcomes[lane].state);
    for quad in 0..d.div_ceil(4) {
        for (k, phi) in columns(simd, states, quad).iter().enumerate() {
            to.rows[4 * quad + k][PHI] = phi.store();
        }
    }
}

/// The four columns with this position, of a row for each lane.
#[inline(always)]
fn columns<S: Simd, const N: usize>(simd: S, rows: [&Row<N>; LANES], quad: usize) -> [S::V; 4] {
    simd.quads(each(|lane| &rows[lane].0.as_chunks().0[quad]))
}

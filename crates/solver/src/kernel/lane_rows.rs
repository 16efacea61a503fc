//! The φ and φ' of a sample in each lane, for the kernel for few features.
//!
//! Each lane's row is loaded whole and the eight are transposed, which beats gathering. Along a chain a
//! sample's φ is the φ' of the one before, and is not looked up again.

use std::sync::Arc;

use lanes::{LANES, Piece, Simd, Vector, Wide, each};
use linalg::Matrix;
use mdp::Mdp;
use sampler::Samples;

use super::common::{Outcome, outcomes, padded, table};

/// One state's features, padded with zeros to N. No group of four straddles a cache line.
#[repr(align(32))]
struct Row<const N: usize>([f64; N]);

/// The samples of a model with at most N features. They point at their rows, since a pointer needs no
/// bounds check.
pub(super) struct Table<const N: usize>(Vec<Outcome<Arc<Row<N>>>>);

/// A sample in each lane.
#[derive(Clone, Copy)]
pub(super) struct LaneSample<const N: usize> {
    pub rho: Wide,
    pub reward: Wide,
    pub phi: [Wide; N],
    pub next: [Wide; N],
}

impl<const N: usize> LaneSample<N> {
    pub const ZERO: Self =
        Self { rho: Wide::ZERO, reward: Wide::ZERO, phi: [Wide::ZERO; N], next: [Wide::ZERO; N] };
}

/// The φ and φ' of a sample in each lane.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    phi: &'a [Wide],
    next: &'a [Wide],
}

impl<'a> Rows<'a> {
    /// Their first d entries.
    #[inline(always)]
    pub fn new(phi: &'a [Wide], next: &'a [Wide], d: usize) -> Self {
        Self { phi: &phi[..d], next: &next[..d] }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.phi.len()
    }

    /// A piece of one entry of φ and of ψ = φ − γφ'. Working ψ out costs less than storing it.
    #[inline(always)]
    pub fn entry<S: Simd>(self, simd: S, j: usize, piece: usize, minus_gamma: S::P) -> [S::P; 2] {
        let phi = simd.piece(&self.phi[j], piece);
        [phi, minus_gamma.times_plus(simd.piece(&self.next[j], piece), phi)]
    }
}

impl<const N: usize> Table<N> {
    /// `features` ends with a row of zeros.
    pub fn new(mdp: &Mdp, features: &Matrix) -> Self {
        Self(table(mdp, features.rows().map(|row| Arc::new(Row(padded(row))))))
    }

    /// Writes some samples, with d features. Along a chain their φ is left out.
    #[inline(always)]
    pub fn look_up<S: Simd>(
        &self,
        simd: S,
        d: usize,
        samples: &Samples,
        to: &mut LaneSample<N>,
        is_chained: bool,
    ) {
        let (outcomes, [rho, reward]) = outcomes(simd, &self.0, samples);
        to.rho = rho.store();
        to.reward = reward.store();
        transpose(simd, d, each(|lane| &*outcomes[lane].next), &mut to.next);
        if !is_chained {
            transpose(simd, d, each(|lane| &*outcomes[lane].state), &mut to.phi);
        }
    }
}

/// Writes the first d columns of a row for each lane, four at a time.
#[inline(always)]
fn transpose<S: Simd, const N: usize>(
    simd: S,
    d: usize,
    rows: [&Row<N>; LANES],
    to: &mut [Wide; N],
) {
    for (quad, to) in to.as_chunks_mut::<4>().0[..d.div_ceil(4)].iter_mut().enumerate() {
        let [a, b, c, d] = simd.quads(each(|lane| &rows[lane].0.as_chunks().0[quad]));
        *to = [a.store(), b.store(), c.store(), d.store()];
    }
}

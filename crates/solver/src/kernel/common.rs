//! What the kernels share.

use lanes::{Isa, LANES, Simd, Vector, each};
use mdp::Mdp;
use sampler::Samples;

use crate::method::Steps;
use crate::objective::Domain;

/// A sample, small enough that a whole model's stay in cache.
pub(super) struct Outcome<Row> {
    pub rho_and_reward: [f64; 2],
    /// The rows of φ and φ'. The end of an episode has a row of zeros.
    pub state: Row,
    pub next: Row,
}

/// Every sample, given a row for each state and then the row of zeros.
pub(super) fn table<Row: Clone>(mdp: &Mdp, rows: impl Iterator<Item = Row>) -> Vec<Outcome<Row>> {
    let rows: Vec<Row> = rows.collect();
    let outcome = |step: &mdp::Step| Outcome {
        rho_and_reward: [step.rho, step.reward],
        state: rows[step.state].clone(),
        next: rows[step.next.unwrap_or(rows.len() - 1)].clone(),
    };
    mdp.steps.iter().map(outcome).collect()
}

/// The first N of some numbers, with zeros past their end.
pub(crate) fn padded<const N: usize>(numbers: &[f64]) -> [f64; N] {
    std::array::from_fn(|k| numbers.get(k).copied().unwrap_or(0.0))
}

/// What a tuned kernel needs besides its rule and its rows.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    pub isa: Isa,
    pub domain: Domain,
    pub gamma: f64,
    /// No φ or ψ is longer than this, which is positive.
    pub longest: f64,
}

/// The sample at a position. After the last one any will do, since it goes unused.
#[inline(always)]
pub(super) fn at(samples: &[Samples], position: usize) -> &Samples {
    samples.get(position).unwrap_or(&samples[0])
}

/// Each lane's outcome, and their ρ and r.
#[inline(always)]
pub(super) fn outcomes<'a, S: Simd, Row>(
    simd: S,
    table: &'a [Outcome<Row>],
    samples: &Samples,
) -> ([&'a Outcome<Row>; LANES], [S::V; 2]) {
    let outcomes = each(
        #[inline(always)]
        |lane| &table[samples[lane] as usize],
    );
    (outcomes, simd.pairs(each(|lane| &outcomes[lane].rho_and_reward)))
}

/// The factor that projects on a ball, given the squared norm. Inside the ball it is exactly 1.
#[inline(always)]
pub(crate) fn shrink_factor<S: Simd>(simd: S, squared_norm: S::V, radius: f64) -> S::V {
    // R/√n, in a form whose root and quotient overlap, and which makes an overflow NaN, not 0.
    let factor = simd.splat(radius) / squared_norm * squared_norm.sqrt();
    squared_norm.if_above(simd.splat(radius * radius), factor, simd.splat(1.0))
}

/// That factor, if any lane is outside the ball.
#[inline(always)]
pub(super) fn shrink<S: Simd>(simd: S, squared_norm: S::V, radius: f64) -> Option<S::V> {
    if squared_norm.above(simd.splat(radius * radius)) == 0 {
        return None;
    }
    Some(shrink_factor(simd, squared_norm, radius))
}

/// One call of [`Kernel::advance`](crate::Kernel::advance), to be compiled for each instruction set.
pub(crate) struct Advance<'a, K> {
    pub kernel: &'a mut K,
    pub steps: Steps<'a>,
}

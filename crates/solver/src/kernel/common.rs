//! What the kernels share.

use std::sync::Arc;

use lanes::{Isa, LANES, Simd, Vector, Wide, each};
use mdp::Mdp;
use sampler::Samples;

use crate::{Sizes, Update};

/// A way to move iterates.
pub trait Method: Send + Sync {
    /// A kernel that stands at `z`, with nothing summed yet.
    fn kernel(&self, z: &[Wide]) -> Box<dyn Kernel + '_>;

    /// How many numbers follow z, such as a trace. They start at 0, and are saved but not averaged.
    fn memory(&self) -> usize {
        0
    }
}

/// Eight iterates in whatever layout is fastest. No lane's numbers depend on another's.
pub trait Kernel {
    /// Takes a step for each of `samples`.
    fn advance(&mut self, samples: &[Samples], sizes: Sizes<&[f64]>);
    /// The iterates with any memory, and the weighted sum of z over this kernel's steps.
    fn read(&self) -> [Vec<Wide>; 2];
    /// Starts that sum again from 0, which changes no digit of the iterates.
    fn clear_sum(&mut self);
}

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

/// An MDP, laid out for the kernel that suits its features.
pub struct Packed {
    pub(super) gamma: f64,
    /// No φ or ψ is longer than this, which is positive.
    pub(super) longest: f64,
    pub(super) layout: Box<dyn Kernels>,
}

/// A layout, which has a kernel for each rule.
pub(super) trait Kernels: Send + Sync {
    fn kernel<'a>(&'a self, method: &'a Vectorised, z: &[Wide]) -> Box<dyn Kernel + 'a>;
}

/// A TD rule on the vector kernels.
pub struct Vectorised {
    /// The model, laid out for the kernels.
    pub packed: Arc<Packed>,
    /// The rule, with its balls and its dual ratio.
    pub update: Update,
    /// The instructions to use.
    pub isa: Isa,
    /// Whether many dense features take their steps in pairs. That changes only speed and rounding.
    pub in_pairs: bool,
}

impl Method for Vectorised {
    fn kernel(&self, z: &[Wide]) -> Box<dyn Kernel + '_> {
        self.packed.layout.kernel(self, z)
    }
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

/// The factor that projects on a ball, given the squared norm, if any lane is outside it.
#[inline(always)]
pub(super) fn shrink<S: Simd>(simd: S, squared_norm: S::V, radius: f64) -> Option<S::V> {
    let limit = simd.splat(radius * radius);
    if squared_norm.above(limit) == 0 {
        return None;
    }
    // R/√n, in a form whose root and quotient overlap, and which makes an overflow NaN, not 0.
    let factor = simd.splat(radius) / squared_norm * squared_norm.sqrt();
    Some(squared_norm.if_above(limit, factor, simd.splat(1.0)))
}

/// One call of [`Kernel::advance`], to be compiled for each instruction set.
pub(super) struct Advance<'a, K> {
    pub kernel: &'a mut K,
    pub samples: &'a [Samples],
    pub sizes: Sizes<&'a [f64]>,
}

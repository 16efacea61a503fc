//! The vector kernels of the TD rules, and the choice among them.
//!
//! | features | kernel | a vector holds |
//! |---|---|---|
//! | up to 16 | [`narrow`] | one coordinate of eight trajectories |
//! | more, mostly non-zero | [`lazy`] on [`dense`] rows | eight coordinates of one trajectory |
//! | more, mostly zero | [`lazy`] on [`sparse`] rows | only the rule's coefficients |
//!
//! Any other rule runs on [`plain`].

mod dense;
mod lazy;
mod narrow;
pub mod plain;
mod sparse;

use std::sync::Arc;

use lanes::{Isa, LANES, Simd, Vector, Wide, each};
use linalg::{Matrix, largest, norm};
use mdp::Mdp;
use sampler::Samples;

use self::dense::Dense;
use self::lazy::Lazy;
use self::narrow::Narrow;
use self::sparse::Sparse;
use crate::rule::{self, Coefficients};
use crate::{Rule, Sizes, Update};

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
struct Outcome<Row> {
    rho_and_reward: [f64; 2],
    /// The rows of φ and φ'. The end of an episode has a row of zeros.
    state: Row,
    next: Row,
}

/// Every sample, given a row for each state and then the row of zeros.
fn table<Row: Clone>(mdp: &Mdp, rows: impl Iterator<Item = Row>) -> Vec<Outcome<Row>> {
    let rows: Vec<Row> = rows.collect();
    let outcome = |step: &mdp::Step| Outcome {
        rho_and_reward: [step.rho, step.reward],
        state: rows[step.state].clone(),
        next: rows[step.next.unwrap_or(rows.len() - 1)].clone(),
    };
    mdp.steps.iter().map(outcome).collect()
}

enum Layout {
    Quads1(Vec<Outcome<narrow::Row<1>>>),
    Quads2(Vec<Outcome<narrow::Row<2>>>),
    Quads3(Vec<Outcome<narrow::Row<3>>>),
    Quads4(Vec<Outcome<narrow::Row<4>>>),
    Dense(lazy::Table, dense::Rows),
    Sparse(lazy::Table, sparse::Rows),
}

/// An MDP, laid out for the kernel that suits its features.
pub struct Packed {
    gamma: f64,
    /// No φ or ψ is longer than this, which is positive.
    longest: f64,
    layout: Layout,
}

impl Packed {
    /// Lays it out.
    pub fn new(mdp: &Mdp) -> Self {
        let (states, d) = (mdp.features.height(), mdp.features.width());
        let features = Matrix::new(d, [mdp.features.entries(), &vec![0.0; d]].concat());
        let non_zeros = features.entries().iter().filter(|entry| **entry != 0.0).count();
        let layout = match d.div_ceil(4) {
            1 => Layout::Quads1(table(mdp, features.rows().map(narrow::row))),
            2 => Layout::Quads2(table(mdp, features.rows().map(narrow::row))),
            3 => Layout::Quads3(table(mdp, features.rows().map(narrow::row))),
            4 => Layout::Quads4(table(mdp, features.rows().map(narrow::row))),
            _ if 16 * non_zeros <= states * d => {
                Layout::Sparse(lazy::Table::new(mdp), sparse::Rows::new(&features))
            }
            _ => Layout::Dense(lazy::Table::new(mdp), dense::Rows::new(&features)),
        };
        let longest = (1.0 + mdp.gamma) * largest(features.rows().map(norm)).max(1e-30);
        Self { gamma: mdp.gamma, longest, layout }
    }
}

/// A TD rule on the vector kernels.
pub struct Vectorised {
    /// The model.
    pub packed: Arc<Packed>,
    /// The rule.
    pub update: Update,
    /// The instructions to use.
    pub isa: Isa,
}

impl Method for Vectorised {
    fn kernel(&self, z: &[Wide]) -> Box<dyn Kernel + '_> {
        match self.update.rule {
            Rule::Gtd => self.kernel_of::<rule::Gtd>(z),
            Rule::Gtd2 => self.kernel_of::<rule::Gtd2>(z),
            Rule::Td => self.kernel_of::<rule::Td>(z),
            Rule::Tdc => self.kernel_of::<rule::Tdc>(z),
            Rule::Tdrc { .. } => self.kernel_of::<rule::Tdrc>(z),
            Rule::Htd => self.kernel_of::<rule::Htd>(z),
        }
    }
}

impl Vectorised {
    fn kernel_of<R: Coefficients>(&self, z: &[Wide]) -> Box<dyn Kernel + '_> {
        match &self.packed.layout {
            Layout::Quads1(table) => Box::new(Narrow::<R, _>::new(self, table, z)),
            Layout::Quads2(table) => Box::new(Narrow::<R, _>::new(self, table, z)),
            Layout::Quads3(table) => Box::new(Narrow::<R, _>::new(self, table, z)),
            Layout::Quads4(table) => Box::new(Narrow::<R, _>::new(self, table, z)),
            Layout::Dense(table, rows) => {
                Box::new(Lazy::<R, _>::new(self, table, Dense::new(rows, z), z))
            }
            Layout::Sparse(table, rows) => {
                Box::new(Lazy::<R, _>::new(self, table, Sparse::new(rows, z), z))
            }
        }
    }
}

/// Each lane's outcome, and their ρ and r.
#[inline(always)]
fn outcomes<'a, S: Simd, Row>(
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
fn shrink<S: Simd>(simd: S, squared_norm: S::V, radius: f64) -> Option<S::V> {
    let limit = simd.splat(radius * radius);
    if squared_norm.above(limit) == 0 {
        return None;
    }
    // R/√n, in a form whose root and quotient overlap, and which makes an overflow NaN, not 0.
    let factor = simd.splat(radius) / squared_norm * squared_norm.sqrt();
    Some(squared_norm.if_above(limit, factor, simd.splat(1.0)))
}

/// One call of [`Kernel::advance`], to be compiled for each instruction set.
struct Advance<'a, K> {
    kernel: &'a mut K,
    samples: &'a [Samples],
    sizes: Sizes<&'a [f64]>,
}

//! The vector kernels of the TD rules, and the choice among them.
//!
//! | features | kernel | a vector holds |
//! |---|---|---|
//! | up to 16 | [`narrow`] | one coordinate of eight trajectories |
//! | more, mostly non-zero | [`lazy`] on [`dense`] rows | eight coordinates of one trajectory |
//! | 100 or more, along a chain | [`lazy`] on [`paired`] rows | the same |
//! | more than 16, mostly zero | [`lazy`] on [`sparse`] rows | only the rule's coefficients |
//!
//! Any other rule runs on [`plain`]. Those with traces are written in the words of [`points`].

mod common;
mod dense;
mod lazy;
mod narrow;
mod paired;
pub mod plain;
pub(crate) mod points;
mod sparse;

use lanes::Wide;
use linalg::{Matrix, largest, norm};
use mdp::Mdp;
use sampler::Sampling;

pub use self::common::{Kernel, Method, Packed, Vectorised};
use self::common::{Kernels, Outcome, table};
use self::dense::Dense;
use self::lazy::Lazy;
use self::narrow::Narrow;
use self::paired::Paired;
pub use self::points::TracedRows;
use self::sparse::Sparse;
use crate::Rule;
use crate::rule::{self, Coefficients};

enum Layout {
    Quads1(Vec<Outcome<narrow::Features<1>>>),
    Quads2(Vec<Outcome<narrow::Features<2>>>),
    Quads3(Vec<Outcome<narrow::Features<3>>>),
    Quads4(Vec<Outcome<narrow::Features<4>>>),
    Dense(lazy::Table, dense::DenseFeatures),
    Sparse(lazy::Table, sparse::SparseFeatures),
}

impl Packed {
    /// Lays an MDP's features and steps out for the kernel that suits it.
    pub fn new(mdp: &Mdp) -> Self {
        let states = mdp.features.height();
        let d = mdp.features.width();
        let features = Matrix::new(d, [mdp.features.entries(), &vec![0.0; d]].concat());
        let non_zeros = features.entries().iter().filter(|entry| **entry != 0.0).count();
        let layout = match d.div_ceil(4) {
            1 => Layout::Quads1(table(mdp, features.rows().map(narrow::row))),
            2 => Layout::Quads2(table(mdp, features.rows().map(narrow::row))),
            3 => Layout::Quads3(table(mdp, features.rows().map(narrow::row))),
            4 => Layout::Quads4(table(mdp, features.rows().map(narrow::row))),
            _ if 16 * non_zeros <= states * d => {
                Layout::Sparse(lazy::Table::new(mdp), sparse::SparseFeatures::new(&features))
            }
            _ => Layout::Dense(lazy::Table::new(mdp), dense::DenseFeatures::new(&features)),
        };
        let longest = (1.0 + mdp.gamma) * largest(features.rows().map(norm)).max(1e-30);
        Self { gamma: mdp.gamma, longest, layout: Box::new(layout) }
    }
}

impl Vectorised {
    /// Whether taking steps in pairs is faster. It needs long rows, and few jumps between samples.
    pub fn pairs_pay(mdp: &Mdp, sampling: Sampling) -> bool {
        let ends = mdp.steps.iter().zip(mdp.process.weights()).filter(|at| at.0.next.is_none());
        let ending: f64 = ends.map(|at| at.1).sum();
        sampling == Sampling::Markov && mdp.features.width() >= 100 && ending < 0.005
    }
}

impl Kernels for Layout {
    fn kernel<'a>(&'a self, method: &'a Vectorised, z: &[Wide]) -> Box<dyn Kernel + 'a> {
        match method.update.rule {
            Rule::Gtd => self.kernel_of::<rule::Gtd>(method, z),
            Rule::Gtd2 => self.kernel_of::<rule::Gtd2>(method, z),
            Rule::Td => self.kernel_of::<rule::Td>(method, z),
            Rule::Tdc => self.kernel_of::<rule::Tdc>(method, z),
            Rule::Tdrc { .. } => self.kernel_of::<rule::Tdrc>(method, z),
            Rule::Htd => self.kernel_of::<rule::Htd>(method, z),
        }
    }
}

impl Layout {
    fn kernel_of<'a, R: Coefficients>(
        &'a self,
        method: &'a Vectorised,
        z: &[Wide],
    ) -> Box<dyn Kernel + 'a> {
        match self {
            Layout::Quads1(table) => Box::new(Narrow::<R, _>::new(method, table, z)),
            Layout::Quads2(table) => Box::new(Narrow::<R, _>::new(method, table, z)),
            Layout::Quads3(table) => Box::new(Narrow::<R, _>::new(method, table, z)),
            Layout::Quads4(table) => Box::new(Narrow::<R, _>::new(method, table, z)),
            Layout::Dense(table, rows) if method.in_pairs => Box::new(Lazy::<R, _>::new(
                method,
                table,
                Paired::new(Dense::new(rows, z), table),
                z,
            )),
            Layout::Dense(table, rows) => {
                Box::new(Lazy::<R, _>::new(method, table, Dense::new(rows, z), z))
            }
            Layout::Sparse(table, rows) => {
                Box::new(Lazy::<R, _>::new(method, table, Sparse::new(rows, z), z))
            }
        }
    }
}

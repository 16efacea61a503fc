//! The vector kernels of the TD rules, and the choice among them.
//!
//! | features | kernel | a vector holds |
//! |---|---|---|
//! | up to 20 | [`narrow`], with [`lane_rows`], [`lane_iterates`] and [`lane_ball`] | one coordinate of eight trajectories |
//! | more, mostly non-zero | [`lazy`] on [`dense`] rows | eight coordinates of one trajectory |
//! | those, along a chain | [`lazy`] on [`chained`] rows | the same |
//! | more than 16, mostly zero | [`lazy`] on [`sparse`] rows | only the rule's coefficients |
//!
//! A [`Mover`] gives the coefficients. Q-learning with a table has [`tabular`]. Any other rule is run by the interpreter.

mod chained;
mod common;
mod dense;
mod lane_ball;
mod lane_iterates;
mod lane_rows;
mod lazy;
mod narrow;
pub mod plain;
mod sparse;
mod succession;
mod tabular;

use std::sync::Arc;

use lanes::{Isa, Wide};
use linalg::{Matrix, largest, norm};
use mdp::Mdp;

use self::chained::Chained;
use self::common::Setting;
pub(crate) use self::common::{Advance, padded, shrink_factor};
use self::dense::Dense;
use self::lazy::Lazy;
use self::narrow::Narrow;
use self::sparse::Sparse;
pub(crate) use self::sparse::SparseFeatures;
pub use self::succession::Succession;
pub use self::tabular::Tabular;
use crate::method::{Kernel, Method, Standing};
use crate::objective::Domain;
use crate::rule::{self, Coefficients, Mover, Rule, Tuned};

/// An MDP, laid out for the kernel that suits its features.
pub struct Packed {
    gamma: f64,
    /// No φ or ψ is longer than this, which is positive.
    longest: f64,
    layout: Layout,
}

/// A built-in TD rule with no trace, on the tuned kernels.
pub struct Vectorised {
    /// The model, laid out for the kernels.
    pub packed: Arc<Packed>,
    /// How a sample moves x and y.
    pub rule: Rule,
    /// What y's step is multiplied by.
    pub dual_ratio: f64,
    /// The balls to project on.
    pub domain: Domain,
    /// The instructions to use.
    pub isa: Isa,
    /// How its samples follow each other.
    pub succession: Succession,
}

enum Layout {
    /// Its loops have a constant length.
    OneQuad(lane_rows::Table<4>),
    Narrow(lane_rows::Table<NARROW>),
    Dense(lazy::Table, dense::DenseFeatures),
    Sparse(lazy::Table, SparseFeatures),
}

impl Packed {
    /// Lays an MDP's features and steps out for the kernel that suits it.
    pub fn new(mdp: &Mdp) -> Self {
        let features = rows_with_end(mdp);
        let layout = match features.width() {
            _ if are_sparse(&mdp.features) => {
                Layout::Sparse(lazy::Table::new(mdp), SparseFeatures::new(&features))
            }
            ..=4 => Layout::OneQuad(lane_rows::Table::new(mdp, &features)),
            5..=NARROW => Layout::Narrow(lane_rows::Table::new(mdp, &features)),
            _ => Layout::Dense(lazy::Table::new(mdp), dense::DenseFeatures::new(&features)),
        };
        let longest = (1.0 + mdp.gamma) * largest(features.rows().map(norm)).max(1e-30);
        Self { gamma: mdp.gamma, longest, layout }
    }

    fn setting(&self, isa: Isa, domain: Domain) -> Setting {
        Setting { isa, domain, gamma: self.gamma, longest: self.longest }
    }

    /// The kernel for many features that stands at z, with any mover.
    pub(crate) fn lazy<'a>(
        &'a self,
        mover: impl Mover + 'a,
        isa: Isa,
        domain: Domain,
        succession: Succession,
        z: &[Wide],
    ) -> Box<dyn Kernel + 'a> {
        let setting = self.setting(isa, domain);
        match &self.layout {
            Layout::Dense(table, rows) if succession == Succession::Any => {
                Box::new(Lazy::new(setting, mover, table, Dense::new(rows, z), z))
            }
            Layout::Dense(table, rows) => {
                Box::new(Lazy::new(setting, mover, table, Chained::new(Dense::new(rows, z)), z))
            }
            Layout::Sparse(table, rows) => {
                Box::new(Lazy::new(setting, mover, table, Sparse::new(rows, z), z))
            }
            _ => unreachable!("the features are many or sparse"),
        }
    }
}

/// The most features of the narrow kernel.
const NARROW: usize = 20;

/// The features of each state, and then a row of zeros for the end of an episode.
pub(crate) fn rows_with_end(mdp: &Mdp) -> Matrix {
    let d = mdp.features.width();
    Matrix::new(d, [mdp.features.entries(), &vec![0.0; d]].concat())
}

/// Whether features are many, and so often 0 that a step should look at the others alone.
pub(crate) fn are_sparse(features: &Matrix) -> bool {
    let non_zeros = features.entries().iter().filter(|entry| **entry != 0.0).count();
    features.width() > 16 && 16 * non_zeros <= features.entries().len()
}

impl Method for Vectorised {
    fn kernel(&self, batches: &[Standing]) -> Box<dyn Kernel + '_> {
        let z = batches[0].z;
        match self.rule {
            Rule::Gtd => self.kernel_of::<rule::Gtd>(z),
            Rule::Gtd2 => self.kernel_of::<rule::Gtd2>(z),
            Rule::Td => self.kernel_of::<rule::Td>(z),
            Rule::Tdc | Rule::Tdrc { .. } => self.kernel_of::<rule::Tdrc>(z),
            Rule::Htd => self.kernel_of::<rule::Htd>(z),
        }
    }
}

impl Vectorised {
    /// One of the kernels that are compiled for each rule.
    fn kernel_of<R: Coefficients>(&self, z: &[Wide]) -> Box<dyn Kernel + '_> {
        let Self { ref packed, rule, dual_ratio, domain, isa, succession } = *self;
        let setting = packed.setting(isa, domain);
        let mover = Tuned::<R>::new(rule, dual_ratio);
        let is_chained = succession == Succession::Chain;
        match &packed.layout {
            Layout::OneQuad(table) => Box::new(Narrow::new(setting, mover, table, is_chained, z)),
            Layout::Narrow(table) => Box::new(Narrow::new(setting, mover, table, is_chained, z)),
            Layout::Dense(..) | Layout::Sparse(..) => {
                packed.lazy(mover, isa, domain, succession, z)
            }
        }
    }
}

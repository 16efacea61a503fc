//! The vector kernels of the TD rules, and the choice among them.
//!
//! | features | kernel | a vector holds |
//! |---|---|---|
//! | up to 24 | [`narrow`], with [`lane_rows`], [`lane_iterates`] and [`lane_ball`] | one coordinate of eight trajectories |
//! | more, mostly non-zero | [`lazy`] on [`dense`] rows | eight coordinates of one trajectory |
//! | 100 or more, along a chain | [`lazy`] on [`paired`] rows | the same |
//! | more than 16, mostly zero | [`lazy`] on [`sparse`] rows | only the rule's coefficients |
//!
//! A [`Mover`] gives the coefficients. Q-learning with a table has [`tabular`]. Any other rule is run by the interpreter.

mod common;
mod dense;
mod lane_ball;
mod lane_iterates;
mod lane_rows;
mod lazy;
mod narrow;
mod paired;
pub mod plain;
mod sparse;
mod tabular;

use std::sync::Arc;

use lanes::{Isa, Wide};
use linalg::{Matrix, largest, norm};
use mdp::Mdp;
use sampler::Sampling;

use self::common::Setting;
pub(crate) use self::common::{Advance, padded, shrink_factor};
use self::dense::Dense;
use self::lazy::Lazy;
use self::narrow::Narrow;
use self::paired::Paired;
use self::sparse::Sparse;
pub(crate) use self::sparse::SparseFeatures;
pub use self::tabular::Tabular;
use crate::method::{Kernel, Method, Standing};
use crate::objective::Domain;
use crate::rule::{self, AnyRule, Coefficients, Mover, Rule, Tuned};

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
    /// Whether many dense features take their steps in pairs. That changes only speed and rounding.
    pub in_pairs: bool,
    /// Whether each sample's φ is sure to be the φ' of the one before. That changes only speed and rounding.
    pub is_chained: bool,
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
        z: &[Wide],
    ) -> Box<dyn Kernel + 'a> {
        let setting = self.setting(isa, domain);
        match &self.layout {
            Layout::Dense(table, rows) => {
                Box::new(Lazy::new(setting, mover, table, Dense::new(rows, z), z))
            }
            Layout::Sparse(table, rows) => {
                Box::new(Lazy::new(setting, mover, table, Sparse::new(rows, z), z))
            }
            _ => unreachable!("the features are many or sparse"),
        }
    }
}

/// The most features of the narrow kernel.
const NARROW: usize = 24;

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

impl Vectorised {
    /// Whether each sample starts in the state in which the one before it ended.
    pub fn is_chained(mdp: &Mdp, sampling: Sampling) -> bool {
        let never_ends = mdp.steps.iter().all(|step| step.next.is_some());
        sampling == Sampling::Markov && mdp.control.is_none() && never_ends
    }

    /// Whether taking steps in pairs is faster. It needs long rows, and few jumps between samples.
    pub fn pairs_pay(mdp: &Mdp, sampling: Sampling) -> bool {
        let ends = mdp.steps.iter().zip(mdp.process.weights()).filter(|at| at.0.next.is_none());
        let ending: f64 = ends.map(|at| at.1).sum();
        sampling == Sampling::Markov && mdp.features.width() >= 100 && ending < 0.005
    }
}

impl Method for Vectorised {
    fn kernel(&self, batches: &[Standing]) -> Box<dyn Kernel + '_> {
        let z = batches[0].z;
        let mover = AnyRule::new(self.rule, self.dual_ratio);
        match (&self.packed.layout, self.rule) {
            // This pass is long, and does the same work for any rule.
            (Layout::Dense(table, rows), _) if self.in_pairs => {
                let setting = self.packed.setting(self.isa, self.domain);
                let store = Paired::new(Dense::new(rows, z), table);
                Box::new(Lazy::new(setting, mover, table, store, z))
            }
            (_, Rule::Gtd) => self.kernel_of::<rule::Gtd>(mover, z),
            (_, Rule::Gtd2) => self.kernel_of::<rule::Gtd2>(mover, z),
            (_, Rule::Td) => self.kernel_of::<rule::Td>(mover, z),
            (_, Rule::Tdc | Rule::Tdrc { .. }) => self.kernel_of::<rule::Tdrc>(mover, z),
            (_, Rule::Htd) => self.kernel_of::<rule::Htd>(mover, z),
        }
    }
}

impl Vectorised {
    /// One of the kernels that are compiled for each rule.
    fn kernel_of<R: Coefficients>(&self, rule: AnyRule, z: &[Wide]) -> Box<dyn Kernel + '_> {
        let setting = self.packed.setting(self.isa, self.domain);
        let mover = Tuned::<R>::new(rule);
        let is_chained = self.is_chained;
        match &self.packed.layout {
            Layout::OneQuad(table) => Box::new(Narrow::new(setting, mover, table, is_chained, z)),
            Layout::Narrow(table) => Box::new(Narrow::new(setting, mover, table, is_chained, z)),
            Layout::Dense(table, rows) => {
                let store = Dense::new(rows, z).chained_if(is_chained);
                Box::new(Lazy::new(setting, mover, table, store, z))
            }
            Layout::Sparse(..) => self.packed.lazy(mover, self.isa, self.domain, z),
        }
    }
}

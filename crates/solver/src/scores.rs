//! What is measured of the iterates at a horizon.

use std::sync::Arc;

use lanes::Wide;
use linalg::{Matrix, Roots};
use mdp::{Mdp, Quadratic};

use crate::affine::Affine;
use crate::{Domain, Objective};

/// One number that is measured on each trajectory. Saved state holds its position in this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Measure {
    /// Err at the averaged iterate.
    Gap,
    /// RMSPBE at the averaged iterate.
    RmspbeAverage,
    /// RMSPBE at the last iterate.
    RmspbeLast,
    /// RMSVE at the averaged iterate.
    RmsveAverage,
    /// RMSVE at the last iterate.
    RmsveLast,
}

/// A way to score iterates. A score is at least 0, or it is not finite.
pub trait Scores: Send + Sync {
    /// What it measures.
    fn measures(&self) -> &[Measure];
    /// Adds a vector for each measure to `scores`.
    fn score(&self, average: &[Wide], last: &[Wide], scores: &mut Vec<Wide>);
}

/// An MDP's two errors, each as the length of a residual, which does not cancel near zero.
#[derive(Clone, Debug)]
pub struct ValueErrors {
    /// C.
    pub c: Matrix,
    /// Its square roots.
    pub c_roots: Roots,
    /// The features that count: all but those that are 0 in every state with stationary weight, which
    /// have no part in A, b, C or either error.
    pub live: Vec<usize>,
    /// V, for each of the model's states. It is NaN where there is none.
    pub value: Vec<f64>,
    projected: Affine,
    /// `None` if a state with stationary weight has no value.
    in_value: Option<Affine>,
}

impl ValueErrors {
    /// Finds V, and factors both errors, given the MDP's A and b.
    pub fn new(mdp: &Mdp, mean: &Quadratic) -> Self {
        let (c, value) = (mdp.means().c, mdp.value());
        let c_roots = c.roots();
        let whiten = &c_roots.inverse;
        let projected = Affine::residual(&whiten.times(&mean.a), &whiten.apply(&mean.b));

        // ‖Φx − V‖π = ‖R (x, −1)‖, where QR = Π^½ [Φ V]. R has d + 1 rows at most.
        let (chain, d) = (&mdp.process.chain, mdp.features.width());
        let weighted = chain.states.iter().zip(&chain.stationary).filter(|(_, pi)| **pi > 0.0);
        let rows = weighted.flat_map(|(&state, pi)| {
            mdp.features.row(state).iter().chain([&value[state]]).map(|entry| pi.sqrt() * entry)
        });
        let rows = Matrix::new(d + 1, rows.collect());
        let in_value = rows.entries().iter().all(|entry| entry.is_finite()).then(|| {
            let r = rows.triangular_factor();
            let target: Vec<f64> = r.rows().map(|row| row[d]).collect();
            Affine::residual(&Matrix::from_fn(r.height(), d, |i, j| r[(i, j)]), &target)
        });
        // A's column tells a feature whose square has underflowed from one that is 0.
        let is_live = |&j: &usize| c[(j, j)] > 0.0 || mean.a.rows().any(|row| row[j] != 0.0);
        let live = Vec::from_iter((0..d).filter(is_live));
        let live = if live.is_empty() { (0..d).collect() } else { live };
        Self { c, c_roots, live, value, projected, in_value }
    }

    /// RMSPBE at one point.
    pub fn rmspbe(&self, x: &[f64]) -> f64 {
        self.projected.norm_at(x)
    }

    /// RMSVE at one point, if there is a value function.
    pub fn rmsve(&self, x: &[f64]) -> Option<f64> {
        self.in_value.as_ref().map(|residual| residual.norm_at(x))
    }
}

/// Every score that a model has.
pub struct ModelScores {
    gap: Option<(Arc<Objective>, Domain)>,
    errors: Option<Arc<ValueErrors>>,
    measures: Vec<Measure>,
}

impl ModelScores {
    /// The gap of an objective on a bounded domain, if given, and an MDP's errors, if given.
    pub fn new(gap: Option<(Arc<Objective>, Domain)>, errors: Option<Arc<ValueErrors>>) -> Self {
        let mut measures = Vec::from_iter(gap.is_some().then_some(Measure::Gap));
        if let Some(errors) = &errors {
            measures.extend([Measure::RmspbeAverage, Measure::RmspbeLast]);
            if errors.in_value.is_some() {
                measures.extend([Measure::RmsveAverage, Measure::RmsveLast]);
            }
        }
        Self { gap, errors, measures }
    }
}

impl Scores for ModelScores {
    fn measures(&self) -> &[Measure] {
        &self.measures
    }

    fn score(&self, average: &[Wide], last: &[Wide], scores: &mut Vec<Wide>) {
        scores.extend(self.gap.iter().map(|(objective, domain)| objective.gap(average, *domain)));
        if let Some(errors) = &self.errors {
            for residual in [&errors.projected].into_iter().chain(&errors.in_value) {
                scores.extend([average, last].map(|z| residual.norm(z)));
            }
        }
    }
}

//! How far a problem magnifies rounding, in its solution and in whatever inverts A or C.

use linalg::Matrix;

use crate::objective::Objective;
use crate::value_errors::ValueErrors;

/// The condition number of A on its range, or of an MDP's C if that is greater.
#[derive(Clone, Copy, Debug)]
pub struct Conditioning {
    /// That of the matrices as they stand.
    pub plain: f64,
    /// That which a solve feels. An inverse does not mind the features' units, but a pseudo-inverse does.
    pub solved: f64,
}

impl Conditioning {
    /// The condition numbers of a problem, given its errors if it is an MDP.
    pub fn new(objective: &Objective, errors: Option<&ValueErrors>) -> Self {
        let a = &objective.mean.a;
        let Some((mdp, ValueErrors { c, live, .. })) = objective.mdp().zip(errors) else {
            let jacobian = objective.has_y().then(|| objective.mean.jacobian());
            let plain = jacobian.as_ref().unwrap_or(a).condition(None).0;
            return Self { plain, solved: plain };
        };
        if objective.a_rank == live.len() {
            let plain = |m: &Matrix| m.condition(Some(live.len())).0;
            let without_units = |m: &Matrix| plain(&m.without(&c.units()));
            return Self {
                plain: plain(a).max(plain(c)),
                solved: without_units(a).max(without_units(c)),
            };
        }
        // C squares the angles between features, so they alone can tell its true rank.
        let columns = Vec::from_iter(0..c.width());
        let chain = &mdp.process.chain;
        let weighted = chain.states.iter().zip(&chain.stationary).filter(|(_, pi)| **pi > 0.0);
        let recurrent = Vec::from_iter(weighted.map(|(state, _)| *state));
        let rank = mdp.features.pick(&recurrent, &columns).rank();
        let plain = a.condition(None).0.max(c.condition(Some(rank)).0);
        Self { plain, solved: plain }
    }
}

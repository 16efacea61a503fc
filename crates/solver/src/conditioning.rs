//! How far a problem magnifies rounding, in its solution and in whatever inverts A or C.

use linalg::Matrix;

use crate::measure::ValueErrors;
use crate::objective::Objective;

/// The condition number of A on its range, or of an MDP's C if that is greater.
#[derive(Clone, Copy, Debug)]
pub struct Conditioning {
    /// As the matrices stand.
    pub plain: f64,
    /// As a solve feels it. An inverse does not mind the features' units, but a pseudo-inverse does.
    pub solved: f64,
}

impl Objective {
    /// Its condition numbers, given an MDP's errors.
    pub fn conditioning(&self, errors: Option<&ValueErrors>) -> Conditioning {
        *self.conditioning.get_or_init(|| {
            let a = &self.mean.a;
            let Some((mdp, ValueErrors { c, live, .. })) = self.mdp().zip(errors) else {
                let whole = self.has_y().then(|| self.mean.jacobian());
                let plain = whole.as_ref().unwrap_or(a).condition(None).0;
                return Conditioning { plain, solved: plain };
            };
            if self.a_rank == live.len() {
                let of = |m: &Matrix| m.condition(Some(live.len())).0;
                let level = |m: &Matrix| of(&m.without(&c.units()));
                return Conditioning { plain: of(a).max(of(c)), solved: level(a).max(level(c)) };
            }
            // C squares the angles between features, so they alone can tell its true rank.
            let columns = Vec::from_iter(0..c.width());
            let chain = &mdp.process.chain;
            let weighted = chain.states.iter().zip(&chain.stationary).filter(|(_, pi)| **pi > 0.0);
            let recurrent = Vec::from_iter(weighted.map(|(state, _)| *state));
            let rank = mdp.features.pick(&recurrent, &columns).rank();
            let plain = a.condition(None).0.max(c.condition(Some(rank)).0);
            Conditioning { plain, solved: plain }
        })
    }
}

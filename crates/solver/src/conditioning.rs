//! How far a problem magnifies rounding, in its solution and in whatever inverts A or C.

use linalg::Matrix;

use crate::measure::ValueErrors;
use crate::objective::Objective;

/// Rounding leaves a singular matrix no singular value over this share of its largest.
const SINGULAR: f64 = 1e-14;

impl Objective {
    /// The condition number of A on its range, or of an MDP's C if that is greater.
    pub fn conditioning(&self, errors: Option<&ValueErrors>) -> f64 {
        *self.conditioning.get_or_init(|| match self.mdp().zip(errors) {
            None if self.has_y() => condition(&self.mean.jacobian(), None),
            None => condition(&self.mean.a, None),
            // An inverse does not mind the features' units, but a pseudo-inverse does.
            Some((_, ValueErrors { c, live, .. })) if self.a_rank == live.len() => {
                let of = |m: &Matrix| condition(&m.without(&c.units()), Some(live.len()));
                of(&self.mean.a).max(of(c))
            }
            // C squares the angles between features, so they alone can tell its true rank.
            Some((mdp, ValueErrors { c, .. })) => {
                let columns = Vec::from_iter(0..c.width());
                let rank = mdp.features.pick(&mdp.process.chain.states, &columns).rank();
                condition(&self.mean.a, None).max(condition(c, Some(rank)))
            }
        })
    }
}

/// The largest singular value over the least of those that the rank counts.
fn condition(matrix: &Matrix, rank: Option<usize>) -> f64 {
    let values = matrix.singular_values();
    let seen = || values.iter().filter(|value| **value > SINGULAR * values[0]).count();
    rank.unwrap_or_else(seen).checked_sub(1).map_or(1.0, |least| values[0] / values[least])
}

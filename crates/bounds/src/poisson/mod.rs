//! Our own bound, from the chain's Poisson equation. It needs no mixing time.

mod fluctuation;
mod maximum;

use solver::{Schedule, Sums};

pub use self::fluctuation::Fluctuation;
use crate::Evaluation;

/// What the bound needs to know of a problem.
#[derive(Clone, Copy, Debug)]
pub struct Poisson {
    /// D.
    pub diameter: f64,
    /// D₁, the furthest that a point of the domain is from the start.
    pub reach: f64,
    /// The sizes of the noise.
    pub fluctuation: Fluctuation,
}

impl Poisson {
    pub(crate) fn at(&self, schedule: &Schedule, horizon: u64, delta: Option<f64>) -> Evaluation {
        let (alpha, Sums { gamma, s }) = (schedule.alpha(1), schedule.sums(horizon));
        let (d, Fluctuation { k, sigma, u, lambda, mu, .. }) = (self.diameter, self.fluctuation);
        let mean = [
            ("diameter", self.reach * self.reach),
            ("noise", 0.5 * (k * k + sigma * sigma) * s),
            ("correlation", ((k + sigma) * u + d * k * lambda) * s),
            ("edge", alpha * d * u),
        ];
        let deviation = delta.map(|delta| ("deviation", d * mu * (-2.0 * s * delta.ln()).sqrt()));
        let terms = mean.into_iter().chain(deviation).map(|(name, term)| (name, term / gamma));
        Evaluation { terms: terms.collect(), lag: None }
    }
}

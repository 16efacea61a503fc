//! Theorem 1 of Wang et al., and the bound in expectation.

use std::sync::Arc;

use solver::{Schedule, Sums};

use crate::{Eta, Evaluation, Lipschitz};

const TERMS: [&str; 6] = ["diameter", "noise", "correlation", "bias", "edge", "deviation"];
/// The search for τ stops once no other could lower the bound by this share.
const TOLERANCE: f64 = 1e-5;

/// What Theorem 1 needs to know of a problem.
#[derive(Clone, Debug)]
pub struct Theorem1 {
    /// D.
    pub diameter: f64,
    /// L1 and L2.
    pub constants: Lipschitz,
    /// η.
    pub eta: Arc<Eta>,
}

impl Theorem1 {
    /// The terms of the bound on Γ · Err, in the order of [`TERMS`].
    pub(crate) fn terms(
        &self,
        alpha: f64,
        sums: Sums,
        tau: u64,
        eta: f64,
        delta: Option<f64>,
    ) -> [f64; 6] {
        let (d, Lipschitz { l1, l2 }, Sums { gamma, s }) = (self.diameter, self.constants, sums);
        let tau = tau as f64;
        let deviation = |delta: f64| {
            let spread = s + tau * alpha.max(alpha * alpha);
            8.0 * d * l1 * (2.0 * tau * (tau.ln() - delta.ln()) * spread).sqrt()
        };
        [
            d * d,
            2.5 * l1 * l1 * s,
            (6.0 * l1 * l1 + 2.0 * l1 * l2 * d) * tau * s,
            2.0 * l1 * d * eta * gamma,
            6.0 * l1 * d * alpha * tau,
            delta.map_or(0.0, deviation),
        ]
    }

    pub(crate) fn at_best_tau(
        &self,
        schedule: &Schedule,
        horizon: u64,
        delta: Option<f64>,
    ) -> Option<Evaluation> {
        let (alpha, sums) = (schedule.alpha(1), schedule.sums(horizon));
        let terms = |tau, eta| self.terms(alpha, sums, tau, eta, delta);
        // η falls with τ and all else rises, so this is at most the bound anywhere in a range.
        let least = |low, high| terms(low, self.eta.at(high)).iter().sum::<f64>();

        let (mut tau, mut best) = (1, least(1, 1));
        let mut ranges = vec![(1, Some(horizon / 2).filter(|&last| last >= 1)?)];
        while let Some((low, high)) = ranges.pop() {
            if least(low, high) < best * (1.0 - TOLERANCE) {
                let middle = ((low as f64 * high as f64).sqrt() as u64).clamp(low, high);
                let value = least(middle, middle);
                if value < best {
                    (tau, best) = (middle, value);
                }
                let halves = [(middle + 1, high), (low, middle - 1)];
                ranges.extend(halves.into_iter().filter(|(low, high)| low <= high));
            }
        }
        let eta = self.eta.at(tau);
        let named = TERMS.into_iter().zip(terms(tau, eta).map(|term| term / sums.gamma));
        let count = if delta.is_some() { 6 } else { 5 };
        Some(Evaluation { terms: named.take(count).collect(), lag: Some((tau, eta)) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Bound, Steps};

    fn theorem(ratio: f64) -> Theorem1 {
        let eta = Eta::Geometric { scale: 2.0, ratio }.into();
        Theorem1 { diameter: 3.0, constants: Lipschitz { l1: 2.0, l2: 1.5 }, eta }
    }

    #[test]
    fn the_search_finds_the_least_bound_over_every_tau() {
        for (ratio, scale, power) in [(0.5, 0.1, 0.5), (0.99, 1e-5, 0.0), (0.999, 1e-4, 0.3)] {
            let (theorem, schedule) = (theorem(ratio), Schedule { scale, power, offset: 0.0 });
            for (horizon, delta) in [(2, None), (200_000, None), (200_000, Some(0.01))] {
                let sums = schedule.sums(horizon);
                let at = |tau| theorem.terms(scale, sums, tau, theorem.eta.at(tau), delta);
                let values = (1..=horizon / 2).map(|tau| at(tau).iter().sum::<f64>() / sums.gamma);
                let found = theorem.at_best_tau(&schedule, horizon, delta).unwrap().value();
                let excess = found / values.fold(f64::INFINITY, f64::min) - 1.0;
                assert!((-1e-12..2.0 * TOLERANCE).contains(&excess), "{ratio}: {excess}");
            }
        }
    }

    #[test]
    fn the_first_horizon_below_a_level_has_none_before_it() {
        let bound = Bound::Theorem1(theorem(0.5));
        let schedule = Schedule { scale: 0.1, power: 0.5, offset: 0.0 };
        let steps = Steps { schedule, tuned: false };
        let first = bound.first_below(&steps, Some(0.1), 10.0).unwrap();
        let at = |horizon| bound.at(&steps, horizon, Some(0.1)).unwrap().value();
        assert!(at(first) < 10.0 && at(first - 1) >= 10.0, "{first}");
        assert_eq!(bound.first_below(&steps, Some(0.1), 1e-9), None);
    }
}

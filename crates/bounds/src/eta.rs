//! η(τ): the L1 distance from stationarity of the sample τ steps ahead, at worst.

use mdp::{Mixing, Process};
use report::Decay;

/// A distance for each τ ≥ 1, which never rises.
#[derive(Clone, Debug)]
pub struct Eta {
    pub(crate) decay: Decay,
    /// If not, it is an upper bound.
    pub(crate) exact: bool,
}

impl Eta {
    /// Samples along a trajectory.
    pub fn markov(process: &Process, Mixing { distances, exact }: Mixing) -> Self {
        Self { decay: Decay::Table { distances, lookahead: process.lookahead }, exact }
    }

    /// Samples that repeat with probability `stay`.
    pub(crate) fn sticky(process: &Process, stay: f64) -> Self {
        let rarest = process.weights().filter(|q| *q > 0.0).fold(1.0, f64::min);
        let scale = if stay > 0.0 { 2.0 * (1.0 - rarest) } else { 0.0 };
        Self { decay: Decay::Geometric { scale, ratio: stay }, exact: true }
    }

    /// The distance at a lag.
    pub fn at(&self, tau: u64) -> f64 {
        match &self.decay {
            Decay::Geometric { scale, ratio } => scale * ratio.powf(tau as f64),
            Decay::Table { distances, lookahead } => {
                let k = tau.saturating_sub(*lookahead);
                let entries = &distances[..distances.partition_point(|entry| entry.0 <= k)];
                let &(known, distance) = entries.last().unwrap_or(&(0, 2.0));
                // The distance is submultiplicative, which carries the table past its end.
                let repeats = k.checked_div(known).unwrap_or(1);
                distance.min(distance.powf(repeats as f64))
            }
        }
    }

    /// The least that the distance at a lag can be. It is less than [`Self::at`] between the entries of
    /// a table, and past its end.
    pub(crate) fn at_least(&self, tau: u64) -> f64 {
        let Decay::Table { distances, lookahead } = &self.decay else { return self.at(tau) };
        let k = tau.saturating_sub(*lookahead);
        distances.get(distances.partition_point(|entry| entry.0 < k)).map_or(0.0, |entry| entry.1)
    }

    /// For the report, with the mixing `time`. Dropping entries from a table leaves it an upper bound.
    pub(crate) fn described(&self, time: Option<u64>) -> report::Mixing {
        let mut eta = self.decay.clone();
        if let Decay::Table { distances, .. } = &mut eta {
            let last = distances[distances.len() - 1].0;
            distances
                .retain(|&(k, _)| k <= 64 || k.is_multiple_of(1 << (k.ilog2() - 5)) || k == last);
        }
        report::Mixing { time, exact: self.exact, eta }
    }
}

//! η(τ): the L1 distance from stationarity of the sample τ steps ahead, at worst.

use mdp::{Mixing, Process};

/// A distance for each τ ≥ 1, which never rises.
#[derive(Clone, Debug)]
pub enum Eta {
    /// From the powers of a chain.
    Table {
        /// (k, the worst distance after k steps), from k = 0. An entry stands until the next.
        distances: Vec<(u64, f64)>,
        /// τ − k: the steps of the chain that a sample already shows.
        lookahead: u64,
    },
    /// scale · ratio^τ.
    Geometric {
        /// The distance at τ = 0.
        scale: f64,
        /// The factor for each step.
        ratio: f64,
    },
}

impl Eta {
    /// Independent samples.
    pub const ZERO: Self = Self::Geometric { scale: 0.0, ratio: 0.0 };

    /// Samples along a trajectory.
    pub fn markov(process: &Process, mixing: Mixing) -> Self {
        Self::Table { distances: mixing.distances, lookahead: process.lookahead }
    }

    /// Samples that repeat with probability `stay`.
    pub fn sticky(process: &Process, stay: f64) -> Self {
        let rarest = process.weights().filter(|q| *q > 0.0).fold(1.0, f64::min);
        Self::Geometric { scale: 2.0 * (1.0 - rarest), ratio: stay }
    }

    /// η(τ).
    pub fn at(&self, tau: u64) -> f64 {
        match self {
            Self::Geometric { scale, ratio } => scale * ratio.powf(tau as f64),
            Self::Table { distances, lookahead } => {
                let k = tau.saturating_sub(*lookahead);
                let entries = distances.partition_point(|entry| entry.0 <= k);
                let (known, distance) = distances[entries - 1];
                // The distance is submultiplicative, which carries the table past its end.
                let repeats = k.checked_div(known).unwrap_or(1);
                distance.min(distance.powf(repeats as f64))
            }
        }
    }

    /// The least τ with η(τ) ≤ ½, which is a total variation of ¼.
    pub fn mixing_time(&self) -> Option<u64> {
        let mixed = |tau| self.at(tau) <= 0.5;
        let (mut before, mut first) = (0, Some(crate::LAST_HORIZON).filter(|&last| mixed(last))?);
        while first - before > 1 {
            let middle = before.midpoint(first);
            *if mixed(middle) { &mut first } else { &mut before } = middle;
        }
        Some(first)
    }
}

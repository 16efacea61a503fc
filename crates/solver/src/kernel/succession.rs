//! What a kernel may assume of one sample, given the one before.

use mdp::{Mdp, Model};
use sampler::Sampling;

/// If a larger share of the samples end an episode, starting afresh costs more than a chain saves.
const MOST_ENDINGS: f64 = 0.02;

/// How samples follow each other. Knowing that changes only speed and rounding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Succession {
    /// Each sample's φ is the φ' of the one before.
    Chain,
    /// So it is, but for the rare sample that begins an episode.
    Episodes,
    /// A kernel assumes nothing.
    Any,
}

impl Succession {
    /// That of a model's samples, when they are drawn in this way.
    pub fn of(model: &Model, sampling: Sampling) -> Self {
        match model {
            Model::Mdp(mdp) if sampling == Sampling::Markov && mdp.control.is_none() => {
                Self::along_trajectory(mdp)
            }
            _ => Self::Any,
        }
    }

    fn along_trajectory(mdp: &Mdp) -> Self {
        if mdp.steps.iter().all(|step| step.next.is_some()) {
            return Self::Chain;
        }
        let weighted = mdp.steps.iter().zip(mdp.process.weights());
        let endings: f64 = weighted.filter(|(step, _)| step.next.is_none()).map(|at| at.1).sum();
        if endings < MOST_ENDINGS { Self::Episodes } else { Self::Any }
    }
}

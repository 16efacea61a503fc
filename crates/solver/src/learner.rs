//! A method on its way along eight trajectories.

use std::sync::Arc;

use lanes::{LANES, Wide};
use sampler::Samples;
use serde::{Deserialize, Serialize};

use crate::{Kernel, Method, Schedule, Scores, StepSizes};

/// The steps in a block. At the end of each, the kernel's subtotal joins the long sum, and all that
/// it kept for speed is dropped, so that the iterates can be saved and taken up again exactly.
pub const BLOCK: u64 = 4096;
/// The most steps that are drawn and learnt from at once. They stay in the first-level cache.
pub const STRIDE: usize = 256;

/// A method, its step sizes, where it starts and how it is scored.
#[derive(Clone)]
pub struct Learner {
    /// How a sample moves the iterate.
    pub method: Arc<dyn Method>,
    /// What is measured at a horizon.
    pub scores: Arc<dyn Scores>,
    /// The step sizes.
    pub schedule: Schedule,
    /// z[1].
    pub start: Vec<f64>,
}

/// The iterates of eight trajectories at the end of a block, in no kernel's own layout.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Iterates {
    z: Vec<[f64; LANES]>,
    /// Σ α[t] z[t].
    sum: Vec<[f64; LANES]>,
}

impl Learner {
    /// The iterates before the first step.
    pub fn first_iterates(&self) -> Iterates {
        let z = self.start.iter().map(|&z| [z; LANES]).collect();
        Iterates { z, sum: vec![[0.0; LANES]; self.start.len()] }
    }

    /// Takes up iterates at the start of a block.
    pub fn track<'a>(&'a self, steps: &'a StepSizes, iterates: &'a mut Iterates) -> Track<'a> {
        let z: Vec<Wide> = iterates.z.iter().copied().map(Wide).collect();
        Track { learner: self, steps, kernel: self.method.kernel(&z), iterates }
    }
}

/// A learner within one block.
pub struct Track<'a> {
    learner: &'a Learner,
    steps: &'a StepSizes,
    kernel: Box<dyn Kernel + 'a>,
    iterates: &'a mut Iterates,
}

impl Track<'_> {
    /// Takes a step for each of `samples`, after the first `done`. They must lie within one stride.
    pub fn advance(&mut self, done: u64, samples: &[Samples]) {
        let alphas = &mut [0.0; STRIDE][..samples.len()];
        self.steps.fill(done, alphas);
        self.kernel.advance(samples, alphas);
    }

    /// The averaged and the last iterate, given Γ. Looking changes nothing that follows.
    pub fn look(&self, gamma: f64) -> (Vec<Wide>, Vec<Wide>) {
        let [last, subtotal] = self.kernel.read();
        let average =
            |(earlier, subtotal): (&_, Wide)| (Wide(*earlier) + subtotal) / Wide::splat(gamma);
        (self.iterates.sum.iter().zip(subtotal).map(average).collect(), last)
    }

    /// Adds a vector for each of the learner's measures to `scores`, given Γ.
    pub fn score(&self, gamma: f64, scores: &mut Vec<Wide>) {
        let (average, last) = self.look(gamma);
        self.learner.scores.score(&average, &last, scores);
    }

    /// Ends the block, and hands the iterates back.
    pub fn finish(self) {
        let [last, subtotal] = self.kernel.read();
        for (j, (z, sum)) in self.iterates.z.iter_mut().zip(&mut self.iterates.sum).enumerate() {
            (*z, *sum) = (last[j].0, (Wide(*sum) + subtotal[j]).0);
        }
    }
}

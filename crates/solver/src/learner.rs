//! A method on its way along eight trajectories.

use std::sync::Arc;

use lanes::Wide;
use sampler::Samples;

use crate::kernel::{Kernel, Method};
use crate::schedule::{STRIDE, Schedule, StepTable};

/// The steps in a block. At the end of each, the kernel's subtotal joins the long sum, and all that
/// it kept for speed is dropped, so that the iterates can be saved and taken up again exactly.
pub const BLOCK: u64 = 4096;

/// A method, its step sizes, and where it starts.
#[derive(Clone)]
pub struct Learner {
    /// How a sample moves the iterate.
    pub method: Arc<dyn Method>,
    /// The step sizes.
    pub schedule: Schedule,
    /// z[1].
    pub start: Vec<f64>,
}

/// The iterates of eight trajectories between two blocks, in no kernel's own layout.
#[derive(Clone, Debug)]
pub struct Iterates {
    /// The last iterate, and then whatever else the rule remembers.
    pub z: Vec<Wide>,
    /// The weighted sum of the iterates so far.
    pub sum: Vec<Wide>,
}

/// What can be scored of eight trajectories at one step.
pub struct Snapshot {
    /// The averaged iterate.
    pub average: Vec<Wide>,
    /// The last iterate.
    pub last: Vec<Wide>,
}

impl Learner {
    /// The iterates before the first step.
    pub fn first_iterates(&self) -> Iterates {
        let mut z = Vec::from_iter(self.start.iter().copied().map(Wide::splat));
        z.resize(z.len() + self.method.memory(), Wide::ZERO);
        Iterates { z, sum: vec![Wide::ZERO; self.start.len()] }
    }

    /// Takes up iterates between two blocks.
    pub fn track<'a>(&'a self, steps: &'a StepTable, iterates: &'a mut Iterates) -> Track<'a> {
        Track { steps, kernel: self.method.kernel(&iterates.z), iterates }
    }
}

/// A learner within one block.
pub struct Track<'a> {
    steps: &'a StepTable,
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

    /// The iterates at the horizon with this position. Looking changes nothing that follows.
    pub fn look(&self, horizon: usize) -> Snapshot {
        let ([last, subtotal], weight) = (self.kernel.read(), self.steps.weights[horizon]);
        let average = |(&earlier, subtotal): (&Wide, _)| (earlier + subtotal) / Wide::splat(weight);
        Snapshot { average: self.iterates.sum.iter().zip(subtotal).map(average).collect(), last }
    }

    /// Ends the block, and hands the iterates back.
    pub fn finish(self) {
        let [last, subtotal] = self.kernel.read();
        self.iterates.sum.iter_mut().zip(subtotal).for_each(|(sum, more)| *sum = *sum + more);
        self.iterates.z = last;
    }
}

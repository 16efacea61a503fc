//! The kernel for any rule that is one function over lanes, and three words to write one in. They use
//! no fused instructions, so every CPU gives the digits of the same loop over scalars.

use lanes::{Isa, Simd, Task, Vector, Wide};
use sampler::Samples;

use super::common::{Advance, Kernel, Method, shrink};
use crate::Sizes;

/// A rule that may have a state of its own, such as a trace.
pub trait LaneRule: Send + Sync {
    /// How many numbers follow z. They start at 0, and are saved but not averaged.
    fn memory(&self) -> usize {
        0
    }

    /// Takes a step for each of `samples`. `state` is z with the memory, and the weighted sum of z.
    /// Mark this `#[inline(always)]`, and all that it calls with vectors.
    fn steps<S: Simd>(
        &self,
        simd: S,
        state: [&mut [Wide]; 2],
        samples: &[Samples],
        sizes: Sizes<&[f64]>,
    );
}

/// Such a rule, and the instructions to use. Its kernel is compiled in the crate that makes it a
/// `dyn Method`, so do that in this one, which is always optimised.
pub struct Plain<R>(pub R, pub Isa);

impl<R: LaneRule> Method for Plain<R> {
    fn kernel(&self, z: &[Wide]) -> Box<dyn Kernel + '_> {
        let sum = vec![Wide::ZERO; z.len() - self.memory()];
        Box::new(Running { method: self, z: z.into(), sum })
    }

    fn memory(&self) -> usize {
        self.0.memory()
    }
}

struct Running<'a, R> {
    method: &'a Plain<R>,
    z: Vec<Wide>,
    sum: Vec<Wide>,
}

impl<R: LaneRule> Kernel for Running<'_, R> {
    fn advance(&mut self, samples: &[Samples], sizes: Sizes<&[f64]>) {
        self.method.1.run(Advance { kernel: self, samples, sizes });
    }

    fn read(&self) -> [Vec<Wide>; 2] {
        [self.z.clone(), self.sum.clone()]
    }

    fn clear_sum(&mut self) {
        self.sum.fill(Wide::ZERO);
    }
}

impl<R: LaneRule> Task for Advance<'_, Running<'_, R>> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Running { method, z, sum } = self.kernel;
        method.0.steps(simd, [z, sum], self.samples, self.sizes);
    }
}

/// `to += weight · v`.
#[inline(always)]
pub fn add_scaled<S: Simd>(simd: S, to: &mut [Wide], weight: S::V, v: &[Wide]) {
    for (to, v) in to.iter_mut().zip(v) {
        *to = (simd.load(to) + weight * simd.load(v)).store();
    }
}

/// The inner product of two vectors, in each lane.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[Wide], b: &[Wide]) -> S::V {
    let mut sum = simd.splat(0.0);
    for (a, b) in a.iter().zip(b) {
        sum = sum + simd.load(a) * simd.load(b);
    }
    sum
}

/// Scales a point back onto its ball, if it has one.
#[inline(always)]
pub fn project<S: Simd>(simd: S, z: &mut [Wide], radius: f64) {
    if radius == f64::INFINITY {
        return;
    }
    if let Some(factor) = shrink(simd, dot(simd, z, z), radius) {
        for z in z {
            *z = (factor * simd.load(z)).store();
        }
    }
}

//! The kernel for any rule that is one function over lanes, and the words to write one in. They use
//! no fused instructions, so every CPU gives the digits of the same loop over scalars.

use lanes::{Isa, LANES, Simd, Task, Vector, Wide, each};
use sampler::Samples;

use super::common::{Advance, Kernel, Method, shrink};
use crate::Sizes;

/// A rule that may have a state of its own, such as a trace.
pub trait LaneRule: Send + Sync {
    /// How many numbers follow z. They start at 0, and are saved but not averaged.
    fn memory(&self) -> usize {
        0
    }

    /// Takes z[t] and the memory to z[t+1] and the next. `spare` is scratch space, twice as long.
    /// Mark this `#[inline(always)]`, and all that it calls with vectors.
    fn step<S: Simd>(
        &self,
        simd: S,
        z: &mut [Wide],
        samples: &Samples,
        sizes: Sizes,
        spare: &mut [Wide],
    );
}

/// Such a rule, and the instructions to use. Its kernel is compiled in the crate that makes it a
/// `dyn Method`, so do that in this one, which is always optimised.
pub struct Plain<R>(pub R, pub Isa);

impl<R: LaneRule> Method for Plain<R> {
    fn kernel(&self, z: &[Wide]) -> Box<dyn Kernel + '_> {
        let [sum, spare] = [z.len() - self.memory(), 2 * z.len()].map(|n| vec![Wide::ZERO; n]);
        Box::new(Running { method: self, z: z.into(), sum, spare })
    }

    fn memory(&self) -> usize {
        self.0.memory()
    }
}

struct Running<'a, R> {
    method: &'a Plain<R>,
    z: Vec<Wide>,
    sum: Vec<Wide>,
    spare: Vec<Wide>,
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
        let Running { method, z, sum, spare } = self.kernel;
        for (samples, sizes) in self.samples.iter().zip(self.sizes.iter()) {
            add_scaled(simd, sum, simd.splat(sizes.weight), z);
            method.0.step(simd, z, samples, sizes, spare);
        }
    }
}

/// A row for each lane, as vectors at the start of `to`.
#[inline(always)]
pub fn gather<'a, S: Simd>(simd: S, rows: [&[f64]; LANES], to: &'a mut [Wide]) -> &'a [Wide] {
    let (to, rows) = (&mut to[..rows[0].len()], each(|lane| &rows[lane][..rows[0].len()]));
    for (k, to) in to.as_chunks_mut().0.iter_mut().enumerate() {
        let [a, b] = simd.pairs(each(|lane| &rows[lane].as_chunks().0[k]));
        *to = [a.store(), b.store()];
    }
    if to.len() % 2 == 1 {
        to[to.len() - 1] = Wide(each(|lane| rows[lane][to.len() - 1]));
    }
    to
}

/// uᵀv.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, u: &[Wide], v: &[Wide]) -> S::V {
    let mut sum = simd.splat(0.0);
    for (u, v) in u.iter().zip(v) {
        sum = sum + simd.load(u) * simd.load(v);
    }
    sum
}

/// `to += weight · v`.
#[inline(always)]
pub fn add_scaled<S: Simd>(simd: S, to: &mut [Wide], weight: S::V, v: &[Wide]) {
    for (to, v) in to.iter_mut().zip(v) {
        *to = (simd.load(to) + weight * simd.load(v)).store();
    }
}

/// Scales a point back onto its ball.
#[inline(always)]
pub fn project<S: Simd>(simd: S, z: &mut [Wide], radius: f64) {
    if let Some(factor) = shrink(simd, dot(simd, z, z), radius) {
        for z in z {
            *z = (factor * simd.load(z)).store();
        }
    }
}

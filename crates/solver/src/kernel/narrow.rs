//! The kernel for few features: the formulas as they stand, with a trajectory in each lane.
//!
//! Loads and stores set its pace. So a step makes one pass over x and y, which adds them to their sums,
//! moves them, and takes their products with the next sample.

use lanes::{Simd, Task, Wide};
use sampler::Samples;

use super::common::{Advance, Setting, at};
use super::lane_iterates::{LaneIterates, Step};
use super::lane_rows::{LaneSample, Rows, Table};
use crate::method::{Kernel, Steps};
use crate::rule::{Mover, Seen};

/// A batch on its way, with at most N features.
pub(super) struct Narrow<'a, M, const N: usize> {
    setting: Setting,
    mover: M,
    table: &'a Table<N>,
    /// Whether each sample's φ is the φ' of the one before.
    is_chained: bool,
    d: usize,
    iterates: LaneIterates<N>,
    /// The sample before the one at hand, that one, and the two after it.
    window: [LaneSample<N>; 4],
}

impl<'a, M, const N: usize> Narrow<'a, M, N> {
    pub(super) fn new(
        setting: Setting,
        mover: M,
        table: &'a Table<N>,
        is_chained: bool,
        z: &[Wide],
    ) -> Self {
        let iterates = LaneIterates::new(z, setting);
        let window = [LaneSample::ZERO; 4];
        Self { setting, mover, table, is_chained, d: z.len() / 2, iterates, window }
    }
}

impl<M: Mover, const N: usize> Kernel for Narrow<'_, M, N> {
    fn advance(&mut self, steps: Steps) {
        let Self { setting: Setting { isa, .. }, table, d, .. } = *self;
        let samples = steps.drawn.0[0];
        if !samples.is_empty() {
            isa.run(FirstSamples { table, d, samples, window: &mut self.window });
            isa.run(Advance { kernel: self, steps });
        }
    }

    fn read(&self, _: usize) -> [Vec<Wide>; 2] {
        let entry = |k: usize| self.iterates.read(k / self.d, k % self.d);
        let (z, sums) = (0..2 * self.d).map(entry).unzip();
        [z, sums]
    }

    fn clear_sum(&mut self) {
        self.iterates.clear_sum();
    }
}

/// Fills the window before some steps. As a task of its own, that is compiled once for all the rules.
struct FirstSamples<'a, const N: usize> {
    table: &'a Table<N>,
    d: usize,
    samples: &'a [Samples],
    window: &'a mut [LaneSample<N>; 4],
}

impl<const N: usize> Task for FirstSamples<'_, N> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        for (position, to) in self.window[1..3].iter_mut().enumerate() {
            self.table.look_up(simd, self.d, at(self.samples, position), to, false);
        }
        // A chain expects to find the first φ as the φ' before it.
        self.window[0].next = self.window[1].phi;
    }
}

impl<M: Mover, const N: usize> Task for Advance<'_, Narrow<'_, M, N>> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self { kernel, steps } = self;
        let Narrow { ref mut mover, table, is_chained, ref mut window, .. } = *kernel;
        let samples = steps.drawn.0[0];
        // Short loops cost as much as their bodies, unless their length is a constant.
        let d = if N <= 4 { N } else { kernel.d.min(N) };
        let zero = simd.splat(0.0);
        // The compiler keeps a local copy in registers, which pays where x and y take at most half of them.
        let is_copied = 2 * N <= S::REGISTERS / 2;
        let mut copy = kernel.iterates;
        let iterates = if is_copied { &mut copy } else { &mut kernel.iterates };
        let [mut before, mut now, mut then, mut later] = window.each_mut();

        let [mut psi_x, mut phi_y] = iterates.products(simd, Rows::new(&now.phi, &now.next, d));
        let weights = &steps.sizes.weight[..samples.len()];
        for (position, sizes) in steps.sizes.iter().take(samples.len()).enumerate() {
            // A look-up takes long, so it is done two steps before its sample's turn.
            table.look_up(simd, d, at(samples, position + 2), later, is_chained);
            // The rules that run here read neither φᵀx nor ψᵀy.
            let products = [[zero, psi_x], [phi_y, zero]];
            let rho = simd.load(&now.rho);
            let reward = simd.load(&now.reward);
            let moves = mover.moves(simd, &steps, Seen { position, sizes, rho, reward, products });
            let next_weight = weights.get(position + 1).copied();
            [psi_x, phi_y] = if is_chained {
                let step = Step {
                    now: Rows::new(&before.next, &now.next, d),
                    then: Rows::new(&now.next, &then.next, d),
                    moves,
                };
                iterates.take(simd, step, sizes.weight, next_weight)
            } else {
                let step = Step {
                    now: Rows::new(&now.phi, &now.next, d),
                    then: Rows::new(&then.phi, &then.next, d),
                    moves,
                };
                iterates.take(simd, step, sizes.weight, next_weight)
            };
            [before, now, then, later] = [now, then, later, before];
        }
        if is_copied {
            kernel.iterates = copy;
        }
    }
}

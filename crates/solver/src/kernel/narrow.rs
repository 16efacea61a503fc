//! The kernel for few features: the formulas as they stand, with a trajectory in each lane.
//!
//! Loads and stores set its pace. So a step makes one pass over x and one over y, which adds the iterate to
//! its sum, moves it, and takes its product with the next sample.

use lanes::{Simd, Task, Wide};
use sampler::Samples;

use super::common::{Advance, Setting};
use super::lane_iterate::{LaneIterate, Step};
use super::lane_rows::{LaneSample, PHI, PSI, Table};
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
    /// x and y.
    iterates: [LaneIterate<N>; 2],
    /// The sample at hand, and the three after it.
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
        let (x, y) = z.split_at(z.len() / 2);
        let iterates = [
            LaneIterate::new(x, setting.domain.x, setting.longest),
            LaneIterate::new(y, setting.domain.y, setting.longest),
        ];
        let window = [LaneSample::ZERO; 4];
        Self { setting, mover, table, is_chained, d: x.len(), iterates, window }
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
        let (z, sums) =
            self.iterates.iter().flat_map(|iterate| iterate.read().take(self.d)).unzip();
        [z, sums]
    }

    fn clear_sum(&mut self) {
        self.iterates.iter_mut().for_each(LaneIterate::clear_sum);
    }
}

/// The sample at a position. After the last one any will do, since it goes unused.
#[inline(always)]
fn at(samples: &[Samples], position: usize) -> &Samples {
    samples.get(position).unwrap_or(&samples[0])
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
        // The third is looked up only for its φ, which a chain expects to find.
        for (position, to) in self.window[..3].iter_mut().enumerate() {
            self.table.look_up(simd, self.d, at(self.samples, position), to, None);
        }
    }
}

impl<M: Mover, const N: usize> Task for Advance<'_, Narrow<'_, M, N>> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Self { kernel, steps } = self;
        let Narrow { ref mut mover, table, is_chained, ref mut window, .. } = *kernel;
        let samples = steps.drawn.0[0];
        // Short loops cost as much as their bodies, unless their length is a constant.
        let d = if N <= 8 { N } else { kernel.d.min(N) };
        let zero = simd.splat(0.0);
        // The compiler keeps a local copy in registers, which pays where x and y take at most half of them.
        let is_copied = 2 * N <= S::REGISTERS / 2;
        let mut copy = kernel.iterates;
        let [x, y] = if is_copied { &mut copy } else { &mut kernel.iterates };
        let [mut now, mut then, mut later, mut spare] = window.each_mut();

        let mut psi_x = x.product(simd, &now.rows[..d], PSI);
        let mut phi_y = y.product(simd, &now.rows[..d], PHI);
        for (position, sizes) in steps.sizes.iter().take(samples.len()).enumerate() {
            // A look-up takes long, so it is done two steps before its sample's turn.
            if is_chained {
                table.look_up(simd, d, at(samples, position + 2), later, Some(spare));
            } else {
                table.look_up(simd, d, at(samples, position + 2), later, None);
            }
            // The rules that run here read neither φᵀx nor ψᵀy.
            let products = [[zero, psi_x], [phi_y, zero]];
            let rho = simd.load(&now.rho);
            let reward = simd.load(&now.reward);
            let [dx, dy] =
                mover.moves(simd, &steps, Seen { position, sizes, rho, reward, products });
            let step = Step { now: &now.rows[..d], then: &then.rows[..d], weight: sizes.weight };
            psi_x = x.take(simd, step, dx, PSI);
            phi_y = y.take(simd, step, dy, PHI);
            [now, then, later, spare] = [then, later, spare, now];
        }
        if is_copied {
            kernel.iterates = copy;
        }
    }
}

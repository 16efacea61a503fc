//! The kernel for few features: the formulas as they stand, with a trajectory in each lane.
//!
//! Loads and stores set its pace. So a step makes one pass over x and one over y, which adds the iterate to
//! its sum, moves it, and takes its product with the next sample.
//!
//! Norms are taken only when needed. Each lane knows how far it is inside its balls, and takes from that the
//! most that each step could have moved it. A projection that is skipped would have done nothing, so this
//! changes no digit. One that is needed is left pending, as a factor for the next pass.

use lanes::{Simd, Task, Vector, Wide};
use sampler::Samples;

use super::common::{Advance, Setting, shrink};
use super::lane_rows::{LaneSample, PHI, PSI, Table};
use crate::method::{Kernel, Steps};
use crate::rule::{Move, Mover, Seen};

pub(super) struct Narrow<'a, M, const N: usize> {
    setting: Setting,
    mover: M,
    table: &'a Table<N>,
    /// Whether each sample's φ is the φ' of the one before.
    is_chained: bool,
    d: usize,
    halves: [Half<N>; 2],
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
        let halves = [
            Half::new(x, setting.domain.x, setting.longest),
            Half::new(y, setting.domain.y, setting.longest),
        ];
        let window = [LaneSample::ZERO; 4];
        Self { setting, mover, table, is_chained, d: x.len(), halves, window }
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
        let (z, sums) = self.halves.iter().flat_map(|half| half.read().take(self.d)).unzip();
        [z, sums]
    }

    fn clear_sum(&mut self) {
        self.halves.iter_mut().for_each(Half::clear_sum);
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
        // Loops over a single quad cost more than their bodies, unless their length is a constant.
        let d = if N == 4 { N } else { kernel.d.min(N) };
        let zero = simd.splat(0.0);
        // The compiler keeps a local copy in registers, which pays only where it fits in half of them.
        let is_copied = 4 * N <= S::REGISTERS / 2;
        let mut copy = kernel.halves;
        let [x, y] = if is_copied { &mut copy } else { &mut kernel.halves };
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
            kernel.halves = copy;
        }
    }
}

/// The φ and ψ of a step and of the one after it, and the weight of the iterate before it.
#[derive(Clone, Copy)]
struct Step<'a> {
    now: &'a [[Wide; 2]],
    then: &'a [[Wide; 2]],
    weight: f64,
}

/// x or y, with its sum and its ball.
#[derive(Clone, Copy)]
struct Half<const N: usize> {
    /// Each entry beside its sum, since neighbours are stored together.
    entries: [[Wide; 2]; N],
    /// What the entries have still to be multiplied by, to be projected.
    factor: Wide,
    /// How much the weights of φ and ψ may add up to before a lane could leave the ball.
    room: Wide,
    /// If the rule never moves it, as TD does y, the sum of its weights. That stands in for the sums.
    still_weight: f64,
    radius: f64,
    /// A point of squared norm n has the room `room_at_centre − n · rate`.
    room_at_centre: f64,
    rate: f64,
}

impl<const N: usize> Half<N> {
    /// No φ or ψ is longer than `longest`.
    fn new(z: &[Wide], radius: f64, longest: f64) -> Self {
        let entry = |j: usize| [z.get(j).copied().unwrap_or(Wide::ZERO), Wide::ZERO];
        // The distance R − √n to the edge is at least (R² − n) / 2R. A little is left for rounding.
        let half = 0.5 / longest;
        Self {
            entries: std::array::from_fn(entry),
            factor: Wide::splat(1.0),
            room: Wide::splat(-1.0),
            still_weight: 0.0,
            radius,
            room_at_centre: half * radius * (1.0 - 1e-9),
            rate: half / radius,
        }
    }

    /// Each entry with its sum.
    fn read(&self) -> impl Iterator<Item = (Wide, Wide)> {
        self.entries.iter().map(|&[z, sum]| {
            let is_still = self.still_weight > 0.0;
            (self.factor * z, if is_still { Wide::splat(self.still_weight) * z } else { sum })
        })
    }

    fn clear_sum(&mut self) {
        self.entries.iter_mut().for_each(|[_, sum]| *sum = Wide::ZERO);
        self.still_weight = 0.0;
    }

    /// Its product with φ or ψ, to the digit as a step gives it.
    #[inline(always)]
    fn product<S: Simd>(&self, simd: S, rows: &[[Wide; 2]], side: usize) -> S::V {
        let mut product = simd.splat(0.0);
        for ([z, _], row) in self.entries.iter().zip(rows) {
            product = simd.load(&row[side]).mul_add(simd.load(z), product);
        }
        simd.load(&self.factor) * product
    }

    /// Joins its sum, moves, and is projected. Gives its product with the next φ or ψ.
    #[inline(always)]
    fn take<S: Simd>(&mut self, simd: S, step: Step, by: Move<S::V>, side: usize) -> S::V {
        let zero = simd.splat(0.0);
        if by.along.is_nothing() {
            self.still_weight += step.weight;
            return zero;
        }
        let room = by.along.take_from(simd.load(&self.room));
        let has_grown = if let Some(kept) = by.kept { simd.splat(-1.0).above(kept) } else { 0 };
        // A lane with a pending factor was outside the ball, and so has no room.
        if zero.above(room) | has_grown == 0 {
            self.room = room.store();
            let [product, _] = self.pass(simd, step, None, by, side);
            return product;
        }
        let pending = Some(simd.load(&self.factor));
        let [product, squared_norm] = self.pass(simd, step, pending, by, side);
        let factor = shrink(simd, squared_norm, self.radius).unwrap_or(simd.splat(1.0));
        let room = simd.splat(-self.rate).mul_add(squared_norm, simd.splat(self.room_at_centre));
        self.factor = factor.store();
        self.room = room.store();
        factor * product
    }

    /// The pass over the entries. It gives the product and the squared norm, before any projection.
    #[inline(always)]
    fn pass<S: Simd>(
        &mut self,
        simd: S,
        Step { now, then, weight }: Step,
        pending: Option<S::V>,
        Move { kept, along }: Move<S::V>,
        side: usize,
    ) -> [S::V; 2] {
        let weight = simd.splat(weight);
        let mut product = simd.splat(0.0);
        let mut squared_norm = simd.splat(0.0);
        for ((entry, [phi, psi]), then) in self.entries.iter_mut().zip(now).zip(then) {
            let mut z = simd.load(&entry[0]);
            if let Some(factor) = pending {
                z = factor * z;
            }
            let sum = weight.mul_add(z, simd.load(&entry[1]));
            if let Some(kept) = kept {
                z = kept * z;
            }
            z = along.add_to(z, simd.load(phi), simd.load(psi));
            *entry = [z.store(), sum.store()];
            product = simd.load(&then[side]).mul_add(z, product);
            squared_norm = z.mul_add(z, squared_norm);
        }
        [product, squared_norm]
    }
}

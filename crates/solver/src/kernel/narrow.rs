//! The kernel for few features: the formulas as they stand, with a trajectory in each lane.
//!
//! A state's features are padded with zeros to `Q` groups of four. Each lane's row is loaded whole
//! and the eight are transposed, which beats gathering.
//!
//! Norms are taken only when needed. Each lane knows how far it is inside its balls, and takes from
//! that the most that each step could have moved it. A projection that is skipped would have done
//! nothing, so this changes no digit.

use std::marker::PhantomData;
use std::sync::Arc;

use lanes::{Simd, Task, Vector, Wide, each};
use sampler::Samples;

use super::common::{Advance, Kernel, Outcome, Vectorised, outcomes, shrink};
use crate::Sizes;
use crate::rule::Coefficients;

/// One state's features, aligned so that no group straddles a cache line.
#[repr(align(32))]
pub(super) struct Quads<const Q: usize>([[f64; 4]; Q]);

/// Samples point at their rows, since a pointer needs no bounds check.
pub(super) type Features<const Q: usize> = Arc<Quads<Q>>;

pub(super) fn row<const Q: usize>(features: &[f64]) -> Features<Q> {
    let mut quads = [[0.0; 4]; Q];
    quads.as_flattened_mut()[..features.len()].copy_from_slice(features);
    Arc::new(Quads(quads))
}

/// A value for each coordinate, padding included.
type Padded<V, const Q: usize> = [[V; 4]; Q];

pub(super) struct Narrow<'a, R, const Q: usize> {
    method: &'a Vectorised,
    table: &'a [Outcome<Features<Q>>],
    /// The number of features, which `Q` groups just hold.
    d: usize,
    /// x, y, and their sums.
    parts: [Padded<Wide, Q>; 4],
    rule: PhantomData<R>,
}

impl<'a, R, const Q: usize> Narrow<'a, R, Q> {
    pub(super) fn new(
        method: &'a Vectorised,
        table: &'a [Outcome<Features<Q>>],
        z: &[Wide],
    ) -> Self {
        let d = z.len() / 2;
        let mut parts = [[[Wide::ZERO; 4]; Q]; 4];
        for (part, half) in parts.iter_mut().zip(z.chunks(d)) {
            part.as_flattened_mut()[..d].copy_from_slice(half);
        }
        Self { method, table, d, parts, rule: PhantomData }
    }
}

impl<R: Coefficients, const Q: usize> Kernel for Narrow<'_, R, Q> {
    fn advance(&mut self, samples: &[Samples], sizes: Sizes<&[f64]>) {
        self.method.isa.run(Advance { kernel: self, samples, sizes });
    }

    fn read(&self) -> [Vec<Wide>; 2] {
        let [x, y, sum_x, sum_y] = self.parts.each_ref().map(|part| &part.as_flattened()[..self.d]);
        [[x, y].concat(), [sum_x, sum_y].concat()]
    }

    fn clear_sum(&mut self) {
        self.parts[2..].fill([[Wide::ZERO; 4]; Q]);
    }
}

impl<R: Coefficients, const Q: usize> Task for Advance<'_, Narrow<'_, R, Q>> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        // Each width has its own loop. The wide ones of the portable set, whose words are a plain
        // array, share one: they are the slowest to compile, and gain nothing.
        let padding = (4 * Q - self.kernel.d) % 4;
        if const { Q > 2 && align_of::<S::W>() == align_of::<u64>() } {
            return self.steps(simd, 4 * Q - padding);
        }
        match padding {
            0 => self.steps(simd, 4 * Q),
            1 => self.steps(simd, 4 * Q - 1),
            2 => self.steps(simd, 4 * Q - 2),
            _ => self.steps(simd, 4 * Q - 3),
        }
    }
}

impl<R: Coefficients, const Q: usize> Advance<'_, Narrow<'_, R, Q>> {
    #[inline(always)]
    fn steps<S: Simd>(self, simd: S, d: usize) {
        let Narrow { method, table, ref mut parts, .. } = *self.kernel;
        let update = method.update;
        let zero = simd.splat(0.0);
        let minus_gamma = simd.splat(-method.packed.gamma);
        let decay = update.decay();
        let [x, y, sum_x, sum_y] = parts;
        let x = &mut x.as_flattened_mut()[..d];
        let y = &mut y.as_flattened_mut()[..d];
        let sum_x = sum_x.as_flattened_mut();
        let sum_y = sum_y.as_flattened_mut();
        let mut phi = [[zero; 4]; Q];
        let mut psi = [[zero; 4]; Q];
        let ball_x = Ball::new(update.domain.x, method);
        let ball_y = Ball::new(update.domain.y, method);
        let mut room = simd.splat(-1.0);

        for (samples, Sizes { alpha, dual, weight }) in self.samples.iter().zip(self.sizes.iter()) {
            let (outcomes, [rho, reward]) = outcomes(simd, table, samples);
            let alpha_y = simd.splat(dual * update.dual_ratio);
            let kept = 1.0 - dual * decay;
            let weight = simd.splat(weight);
            // Each inner product is two running sums, so that they overlap.
            let mut psi_x = [zero; 2];
            let mut phi_y = [zero; 2];
            for q in 0..Q {
                phi[q] = simd.quads(each(|lane| &outcomes[lane].state.0[q]));
                let next = simd.quads(each(|lane| &outcomes[lane].next.0[q]));
                for k in 0..4 {
                    let j = 4 * q + k;
                    if j < d {
                        let x = simd.load(&x[j]);
                        let y = simd.load(&y[j]);
                        psi[q][k] = minus_gamma.mul_add(next[k], phi[q][k]);
                        psi_x[k % 2] = psi[q][k].mul_add(x, psi_x[k % 2]);
                        phi_y[k % 2] = phi[q][k].mul_add(y, phi_y[k % 2]);
                        sum_x[j] = weight.mul_add(x, simd.load(&sum_x[j])).store();
                        sum_y[j] = weight.mul_add(y, simd.load(&sum_y[j])).store();
                    }
                }
            }

            let [dx, dy] = R::directions(rho, reward - psi_x[0] - psi_x[1], phi_y[0] + phi_y[1]);
            let dx = dx.times(simd.splat(alpha));
            let dy = dy.times(alpha_y);
            let phi = phi.as_flattened();
            let psi = psi.as_flattened();
            for j in 0..4 * Q {
                if j < d {
                    let old_x = simd.load(&x[j]);
                    let old_y = simd.load(&y[j]);
                    let old_y = if R::DECAYS { simd.splat(kept) * old_y } else { old_y };
                    x[j] = dx.add_to(old_x, phi[j], psi[j]).store();
                    y[j] = dy.add_to(old_y, phi[j], psi[j]).store();
                }
            }

            room = dy.take_from(dx.take_from(room));
            if zero.above(room) != 0 || R::DECAYS && kept < -1.0 {
                let room_x = ball_x.project(simd, x);
                let room_y = ball_y.project(simd, y);
                room = room_x.if_above(room_y, room_y, room_x);
            }
        }
    }
}

/// A ball. A point of squared norm n has room for weights that add up to `room − n · rate`.
struct Ball {
    radius: f64,
    room: f64,
    rate: f64,
}

impl Ball {
    /// The distance R − √n to the edge is at least (R² − n) / 2R. A little is left for rounding.
    fn new(radius: f64, method: &Vectorised) -> Self {
        let half = 0.5 / method.packed.longest;
        Self { radius, room: half * radius * (1.0 - 1e-9), rate: half / radius }
    }

    /// Projects a point, and gives the room that it had.
    #[inline(always)]
    fn project<S: Simd>(&self, simd: S, z: &mut [Wide]) -> S::V {
        let mut sums = [simd.splat(0.0); 2];
        for (j, z) in z.iter().enumerate() {
            sums[j % 2] = simd.load(z).mul_add(simd.load(z), sums[j % 2]);
        }
        let squared_norm = sums[0] + sums[1];
        if let Some(factor) = shrink(simd, squared_norm, self.radius) {
            for z in z {
                *z = (factor * simd.load(z)).store();
            }
        }
        simd.splat(-self.rate).mul_add(squared_norm, simd.splat(self.room))
    }
}

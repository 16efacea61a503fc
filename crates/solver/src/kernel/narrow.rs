//! The kernel for few features: the formulas as they stand, with a trajectory in each lane.
//!
//! A state's features are padded with zeros to `Q` groups of four. Each lane's row is loaded whole
//! and the eight are transposed, which beats gathering.

use std::marker::PhantomData;
use std::sync::Arc;

use lanes::{Simd, Task, Vector, Wide, each};
use sampler::Samples;

use super::{Advance, Kernel, Outcome, Vectorised, outcomes, shrink};
use crate::rule::Coefficients;

/// One state's features, aligned so that no group straddles a cache line.
#[repr(align(32))]
pub(super) struct Quads<const Q: usize>([[f64; 4]; Q]);

/// Samples point at their rows, since a pointer needs no bounds check.
pub(super) type Row<const Q: usize> = Arc<Quads<Q>>;

pub(super) fn row<const Q: usize>(features: &[f64]) -> Row<Q> {
    let mut quads = [[0.0; 4]; Q];
    quads.as_flattened_mut()[..features.len()].copy_from_slice(features);
    Arc::new(Quads(quads))
}

/// A value for each coordinate, padding included.
type Padded<V, const Q: usize> = [[V; 4]; Q];

pub(super) struct Narrow<'a, R, const Q: usize> {
    method: &'a Vectorised,
    table: &'a [Outcome<Row<Q>>],
    d: usize,
    /// x, y, and their sums.
    parts: [Padded<Wide, Q>; 4],
    rule: PhantomData<R>,
}

impl<'a, R, const Q: usize> Narrow<'a, R, Q> {
    pub(super) fn new(method: &'a Vectorised, table: &'a [Outcome<Row<Q>>], z: &[Wide]) -> Self {
        let (d, mut parts) = (z.len() / 2, [[[Wide::ZERO; 4]; Q]; 4]);
        for (part, half) in parts.iter_mut().zip(z.chunks(d)) {
            part.as_flattened_mut()[..d].copy_from_slice(half);
        }
        Self { method, table, d, parts, rule: PhantomData }
    }
}

impl<R: Coefficients, const Q: usize> Kernel for Narrow<'_, R, Q> {
    fn advance(&mut self, samples: &[Samples], alphas: &[f64]) {
        self.method.isa.run(Advance { kernel: self, samples, alphas });
    }

    fn read(&self) -> [Vec<Wide>; 2] {
        let [x, y, sum_x, sum_y] = self.parts.each_ref().map(|part| &part.as_flattened()[..self.d]);
        [[x, y].concat(), [sum_x, sum_y].concat()]
    }
}

impl<R: Coefficients, const Q: usize> Task for Advance<'_, Narrow<'_, R, Q>> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        let Narrow { method, table, d, ref mut parts, .. } = *self.kernel;
        let (update, zero) = (method.update, simd.splat(0.0));
        let (minus_gamma, decay) = (simd.splat(-method.packed.gamma), update.decay());
        let [x, y, sum_x, sum_y] = parts.each_mut().map(|part| part.as_flattened_mut());
        let (mut phi, mut psi) = ([[zero; 4]; Q], [[zero; 4]; Q]);
        // Skipping the padding pays only where the iterates are too many for registers anyway.
        let live = if Q <= 3 { 4 * Q } else { d.min(4 * Q) };

        for (samples, &alpha) in self.samples.iter().zip(self.alphas) {
            let (outcomes, [rho, reward]) = outcomes(simd, table, samples);
            let (alpha_y, kept) =
                (simd.splat(alpha * update.dual_ratio), simd.splat(1.0 - alpha * decay));
            let alpha = simd.splat(alpha);
            // Each inner product is two running sums, so that they overlap.
            let (mut psi_x, mut phi_y) = ([zero; 2], [zero; 2]);
            for q in 0..Q {
                phi[q] = simd.quads(each(|lane| &outcomes[lane].state.0[q]));
                let next = simd.quads(each(|lane| &outcomes[lane].next.0[q]));
                for (k, j) in (0..4).zip(4 * q..) {
                    let (x, y) = (simd.load(&x[j]), simd.load(&y[j]));
                    psi[q][k] = minus_gamma.mul_add(next[k], phi[q][k]);
                    psi_x[k % 2] = psi[q][k].mul_add(x, psi_x[k % 2]);
                    phi_y[k % 2] = phi[q][k].mul_add(y, phi_y[k % 2]);
                    sum_x[j] = alpha.mul_add(x, simd.load(&sum_x[j])).store();
                    sum_y[j] = alpha.mul_add(y, simd.load(&sum_y[j])).store();
                }
            }

            let [dx, dy] = R::directions(rho, reward - psi_x[0] - psi_x[1], phi_y[0] + phi_y[1]);
            let (dx, dy) = (dx.times(alpha), dy.times(alpha_y));
            let (phi, psi) = (phi.as_flattened(), psi.as_flattened());
            let (mut x_x, mut y_y) = (zero, zero);
            for j in 0..live {
                let (old_x, old_y) = (simd.load(&x[j]), simd.load(&y[j]));
                let new_x = dx.add_to(old_x, phi[j], psi[j]);
                let new_y = dy.add_to(if R::DECAYS { kept * old_y } else { old_y }, phi[j], psi[j]);
                (x[j], y[j]) = (new_x.store(), new_y.store());
                (x_x, y_y) = (new_x.mul_add(new_x, x_x), new_y.mul_add(new_y, y_y));
            }
            project(simd, &mut x[..live], x_x, update.domain.x);
            project(simd, &mut y[..live], y_y, update.domain.y);
        }
    }
}

#[inline(always)]
fn project<S: Simd>(simd: S, z: &mut [Wide], squared_norm: S::V, radius: f64) {
    if let Some(factor) = shrink(simd, squared_norm, radius) {
        for z in z {
            *z = (factor * simd.load(z)).store();
        }
    }
}

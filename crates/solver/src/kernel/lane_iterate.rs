//! x or y in the kernel for few features, with its sum and its ball.
//!
//! Norms are taken only when needed. Each lane knows how far it is inside the ball, and takes from that the
//! most that each step could have moved it. A projection that is skipped would have done nothing, so this
//! changes no digit. One that is needed is left pending, as a factor for the next pass.

use lanes::{Simd, Vector, Wide};

use super::common::shrink;
use crate::rule::Move;

/// The φ and ψ of a step and of the one after it, and the weight of the iterate before it.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub now: &'a [[Wide; 2]],
    pub then: &'a [[Wide; 2]],
    pub weight: f64,
}

/// An iterate of at most N entries, with a trajectory in each lane.
#[derive(Clone, Copy)]
pub(super) struct LaneIterate<const N: usize> {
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

impl<const N: usize> LaneIterate<N> {
    /// No φ or ψ is longer than `longest`.
    pub fn new(z: &[Wide], radius: f64, longest: f64) -> Self {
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
    pub fn read(&self) -> impl Iterator<Item = (Wide, Wide)> {
        self.entries.iter().map(|&[z, sum]| {
            let is_still = self.still_weight > 0.0;
            (self.factor * z, if is_still { Wide::splat(self.still_weight) * z } else { sum })
        })
    }

    pub fn clear_sum(&mut self) {
        self.entries.iter_mut().for_each(|[_, sum]| *sum = Wide::ZERO);
        self.still_weight = 0.0;
    }

    /// Its product with φ or ψ, to the digit as a step gives it.
    #[inline(always)]
    pub fn product<S: Simd>(&self, simd: S, rows: &[[Wide; 2]], side: usize) -> S::V {
        let mut product = simd.splat(0.0);
        for ([z, _], row) in self.entries.iter().zip(rows) {
            product = simd.load(&row[side]).mul_add(simd.load(z), product);
        }
        simd.load(&self.factor) * product
    }

    /// Joins its sum, moves, and is projected. Gives its product with the next φ or ψ.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S, step: Step, by: Move<S::V>, side: usize) -> S::V {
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

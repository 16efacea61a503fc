//! The projection of x or y in the kernel for few features.
//!
//! Norms are taken only when needed. Each lane knows how far it is inside the ball, and takes from that the
//! most that each step could have moved it. A projection that is skipped would have done nothing, so this
//! changes no digit. One that is needed is left pending, as a factor for the next pass.

use lanes::{Simd, Vector, Wide};

use super::common::shrink;
use crate::rule::Move;

/// Where an iterate stands in its ball.
#[derive(Clone, Copy)]
pub(super) struct Ball {
    radius: f64,
    /// What the entries have still to be multiplied by, to be projected.
    pub factor: Wide,
    /// How much the weights of φ and ψ may add up to before a lane could leave the ball. A lane with a pending
    /// factor was outside it, and so has no room.
    room: Wide,
    /// A point of squared norm n has the room `room_at_centre − n · rate`.
    room_at_centre: f64,
    rate: f64,
}

impl Ball {
    /// No φ or ψ is longer than `longest`.
    pub fn new(radius: f64, longest: f64) -> Self {
        // The distance R − √n to the edge is at least (R² − n) / 2R. A little is left for rounding.
        let half = 0.5 / longest;
        Self {
            radius,
            factor: Wide::splat(1.0),
            room: Wide::splat(-1.0),
            room_at_centre: half * radius * (1.0 - 1e-9),
            rate: half / radius,
        }
    }

    /// Takes a move from the room, and gives a bit for each lane that it could take out of the ball.
    #[inline(always)]
    pub fn take_room<S: Simd>(&mut self, simd: S, Move { kept, along }: Move<S::V>) -> u8 {
        let room = along.take_from(simd.load(&self.room));
        self.room = room.store();
        let has_grown = if let Some(kept) = kept { simd.splat(-1.0).above(kept) } else { 0 };
        simd.splat(0.0).above(room) | has_grown
    }

    /// Leaves pending, and gives, the factor that projects an iterate of this squared norm.
    #[inline(always)]
    pub fn project<S: Simd>(&mut self, simd: S, squared_norm: S::V) -> S::V {
        let factor = shrink(simd, squared_norm, self.radius).unwrap_or(simd.splat(1.0));
        let room = simd.splat(-self.rate).mul_add(squared_norm, simd.splat(self.room_at_centre));
        self.factor = factor.store();
        self.room = room.store();
        factor
    }
}

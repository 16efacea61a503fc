//! x and y in the kernel for few features, with their sums.
//!
//! A pass with no projection has the iterates both before and after its step, and adds both to their sums. The
//! next pass then leaves the sums alone. That saves a fifth of a step's stores, and changes no digit.

use lanes::{Piece, Simd, Vector, Wide};

use super::common::Setting;
use super::lane_ball::Ball;
use super::lane_rows::Rows;
use crate::rule::{Along, Move};

/// What one step does.
#[derive(Clone, Copy)]
pub(super) struct Step<'a, V> {
    /// The rows of its sample, and those of the next.
    pub now: Rows<'a>,
    pub then: Rows<'a>,
    /// The moves of x and of y.
    pub moves: [Move<V>; 2],
}

/// Iterates of at most N entries, with a trajectory in each lane. Half 0 is x and half 1 is y.
#[derive(Clone, Copy)]
pub(super) struct LaneIterates<const N: usize> {
    entries: [Entry; N],
    balls: [Ball; 2],
    minus_gamma: f64,
    /// Whether the iterates as they stand are in their sums already.
    are_summed: bool,
    /// If the rule never moves y, as TD does not, the sum of its weights. That stands in for its sums.
    still_weight: f64,
}

/// One entry of x and of y, and of their sums.
#[derive(Clone, Copy)]
struct Entry {
    z: [Wide; 2],
    sums: [Wide; 2],
}

/// What a pass does besides moving the iterates.
#[derive(Clone, Copy)]
enum Upkeep {
    Nothing,
    /// It adds the iterates before and after the step to their sums, with these weights.
    SumBoth(f64, f64),
    /// It applies the pending factors, adds the iterates before the step with this weight, and takes the norms.
    Project(f64),
}

/// What a pass finds, before any projection.
#[derive(Default)]
struct Found {
    /// The next ψᵀx and φᵀy.
    products: [Wide; 2],
    squared_norms: [Wide; 2],
}

impl<const N: usize> LaneIterates<N> {
    pub fn new(z: &[Wide], Setting { domain, gamma, longest, .. }: Setting) -> Self {
        let (x, y) = z.split_at(z.len() / 2);
        let entry = |j: usize| Entry {
            z: [x, y].map(|half| half.get(j).copied().unwrap_or(Wide::ZERO)),
            sums: [Wide::ZERO; 2],
        };
        Self {
            entries: std::array::from_fn(entry),
            balls: [domain.x, domain.y].map(|radius| Ball::new(radius, longest)),
            minus_gamma: -gamma,
            are_summed: false,
            still_weight: 0.0,
        }
    }

    /// One entry of one half, with its sum.
    pub fn read(&self, half: usize, j: usize) -> (Wide, Wide) {
        let Entry { z, sums } = &self.entries[j];
        let is_still = half == 1 && self.still_weight > 0.0;
        let sum = if is_still { Wide::splat(self.still_weight) * z[half] } else { sums[half] };
        (self.balls[half].factor * z[half], sum)
    }

    pub fn clear_sum(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.sums = [Wide::ZERO; 2]);
        self.still_weight = 0.0;
    }

    /// ψᵀx and φᵀy, to the digit as a step gives them.
    #[inline(always)]
    pub fn products<S: Simd>(&self, simd: S, rows: Rows) -> [S::V; 2] {
        let mut products = [Wide::ZERO; 2];
        for piece in 0..S::PIECES {
            let load = |wide: &Wide| simd.piece(wide, piece);
            let minus_gamma = simd.splat_piece(self.minus_gamma);
            let [mut psi_x, mut phi_y] = [simd.splat_piece(0.0); 2];
            for (j, Entry { z: [x, y], .. }) in self.entries[..rows.len()].iter().enumerate() {
                let [phi, psi] = rows.entry(simd, j, piece, minus_gamma);
                psi_x = psi.times_plus(load(x), psi_x);
                phi_y = phi.times_plus(load(y), phi_y);
            }
            (load(&self.balls[0].factor) * psi_x).write(&mut products[0], piece);
            (load(&self.balls[1].factor) * phi_y).write(&mut products[1], piece);
        }
        [simd.load(&products[0]), simd.load(&products[1])]
    }

    /// The iterates join their sums with a weight, move, and are projected. Gives the next ψᵀx and φᵀy.
    /// `next_weight` is that of the next step, if that is sure to be taken before anyone looks.
    #[inline(always)]
    pub fn take<S: Simd>(
        &mut self,
        simd: S,
        step: Step<S::V>,
        weight: f64,
        next_weight: Option<f64>,
    ) -> [S::V; 2] {
        let moving = moving(&step.moves);
        if moving == 1 {
            self.still_weight += weight;
        }
        let mut may_leave = 0;
        for half in 0..moving {
            may_leave |= self.balls[half].take_room(simd, step.moves[half]);
        }
        let were_summed = std::mem::take(&mut self.are_summed);
        let Found { products, .. } = match next_weight {
            _ if may_leave == 0 && were_summed => self.pass(simd, step, Upkeep::Nothing),
            Some(next_weight) if may_leave == 0 => {
                self.are_summed = true;
                self.pass(simd, step, Upkeep::SumBoth(weight, next_weight))
            }
            _ => {
                let weight = if were_summed { 0.0 } else { weight };
                let mut found = self.pass(simd, step, Upkeep::Project(weight));
                for (half, ball) in self.balls[..moving].iter_mut().enumerate() {
                    let factor = ball.project(simd, simd.load(&found.squared_norms[half]));
                    found.products[half] = (factor * simd.load(&found.products[half])).store();
                }
                found
            }
        };
        [simd.load(&products[0]), simd.load(&products[1])]
    }

    /// The pass over the entries.
    #[inline(always)]
    fn pass<S: Simd>(&mut self, simd: S, step: Step<S::V>, upkeep: Upkeep) -> Found {
        let Step { now, then, moves: [of_x, of_y] } = step;
        let mut found = Found::default();
        for piece in 0..S::PIECES {
            let load = |wide: &Wide| simd.piece(wide, piece);
            let splat = |number: f64| simd.splat_piece(number);
            let minus_gamma = splat(self.minus_gamma);
            let factors = [load(&self.balls[0].factor), load(&self.balls[1].factor)];
            let moves = [piece_of(simd, of_x, piece), piece_of(simd, of_y, piece)];
            let mut products = [splat(0.0); 2];
            let mut squared_norms = [splat(0.0); 2];
            for (j, Entry { z, sums }) in self.entries[..now.len()].iter_mut().enumerate() {
                let [phi, psi] = now.entry(simd, j, piece, minus_gamma);
                let [then_phi, then_psi] = then.entry(simd, j, piece, minus_gamma);
                for half in 0..moving(&step.moves) {
                    let old = match upkeep {
                        Upkeep::Project(_) => factors[half] * load(&z[half]),
                        _ => load(&z[half]),
                    };
                    let Move { kept, along } = moves[half];
                    let shrunk = if let Some(kept) = kept { kept * old } else { old };
                    let new = along.add_to_piece(shrunk, phi, psi);
                    new.write(&mut z[half], piece);
                    products[half] = [then_psi, then_phi][half].times_plus(new, products[half]);
                    let sum = &mut sums[half];
                    match upkeep {
                        Upkeep::Nothing => {}
                        Upkeep::SumBoth(before, after) => {
                            let with_old = splat(before).times_plus(old, load(sum));
                            splat(after).times_plus(new, with_old).write(sum, piece);
                        }
                        Upkeep::Project(weight) => {
                            splat(weight).times_plus(old, load(sum)).write(sum, piece);
                            squared_norms[half] = new.times_plus(new, squared_norms[half]);
                        }
                    }
                }
            }
            for half in 0..2 {
                products[half].write(&mut found.products[half], piece);
                squared_norms[half].write(&mut found.squared_norms[half], piece);
            }
        }
        found
    }
}

/// How many of x and y move.
#[inline(always)]
fn moving<V: Vector>([_, of_y]: &[Move<V>; 2]) -> usize {
    if of_y.along.is_nothing() { 1 } else { 2 }
}

/// A move, in the lanes of one piece.
#[inline(always)]
fn piece_of<S: Simd>(simd: S, Move { kept, along }: Move<S::V>, piece: usize) -> Move<S::P> {
    let own = |whole: S::V| simd.piece(&whole.store(), piece);
    Move { kept: kept.map(own), along: Along { phi: along.phi.map(own), psi: along.psi.map(own) } }
}

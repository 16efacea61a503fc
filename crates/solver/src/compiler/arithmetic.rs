//! What each instruction does to the registers.
//!
//! A register holds one entry for G batches, so that choosing an instruction is paid for once in 8G
//! trajectories, and the batches' sums overlap. The order of every sum is the same for any G.

#![expect(
    clippy::needless_range_loop,
    reason = "the loops over batches and terms are meant to unroll"
)]

use std::cell::Cell;

use formula::Entrywise;
use lanes::{Simd, Vector, Wide, each};

use super::instruction::{NumberSum, Place, Placed, Upkeep, Weighted};
use super::listing::Action;
use crate::kernel::shrink_factor;

/// Some registers, as cells, since an instruction may write what it reads.
type Array<'a, const G: usize> = &'a [Cell<[Wide; G]>];

/// All the registers.
#[derive(Clone, Copy)]
pub(super) struct Registers<'a, S, const G: usize> {
    simd: S,
    cells: Array<'a, G>,
}

impl<'a, S: Simd, const G: usize> Registers<'a, S, G> {
    #[inline(always)]
    pub fn new(simd: S, registers: &'a mut [[Wide; G]]) -> Self {
        Self { simd, cells: Cell::from_mut(registers).as_slice_of_cells() }
    }

    /// The first `length` registers from a place on.
    #[inline(always)]
    fn array(self, place: Place, length: u32) -> Array<'a, G> {
        &self.cells[Place { length, ..place }.range()]
    }

    #[inline(always)]
    fn get(self, register: &Cell<[Wide; G]>, batch: usize) -> S::V {
        self.simd.load(&register.as_array_of_cells()[batch].get())
    }

    #[inline(always)]
    fn set(self, register: &Cell<[Wide; G]>, batch: usize, value: S::V) {
        register.as_array_of_cells()[batch].set(value.store());
    }

    #[inline(always)]
    fn number(self, place: Place) -> [S::V; G] {
        let register = &self.cells[place.start as usize];
        let mut number = [self.simd.splat(0.0); G];
        for (batch, number) in number.iter_mut().enumerate() {
            *number = self.get(register, batch);
        }
        number
    }

    /// Does any of the less frequent actions that all lanes can do at once. Gives whether it is one of those.
    #[inline(always)]
    pub fn try_with_vectors<const HAS_ARRAYS: bool>(
        self,
        Placed { action, to, from }: &Placed,
    ) -> bool {
        let to = *to;
        match (action, &from[..]) {
            (Action::Product, factors) => self.set_number(to, self.product(factors, factors.len())),
            (&Action::Multiply(inner), &[a, b]) => self.multiply(to, a, b, inner),
            (Action::AddOuter, &[base, a, u, v]) => self.add_outer(to, [base, a, u, v]),
            (Action::SquaredDistance, &[u, w, v]) => self.squared_distance(to, [u, w, v]),
            (Action::OverRoot, &[u, w, v, a, b]) => self.over_root(to, [u, w, v, a, b]),
            (&Action::Each(function), from) if HAS_ARRAYS => self.each(function, to, from),
            (&Action::Each(function), from) => {
                self.each_of(function, Place { length: 1, ..to }, from)
            }
            (&Action::Fold(function), &[array]) => self.fold(function, to, array),
            (&Action::Project(radius), &[array]) => self.project(to, array, radius),
            _ => return false,
        }
        true
    }

    /// The product of one, two or three numbers.
    #[inline(always)]
    fn product(self, factors: &[Place], count: usize) -> [S::V; G] {
        let mut product = self.number(factors[0]);
        for k in 1..3 {
            if k < count {
                let factor = self.number(factors[k]);
                for batch in 0..G {
                    product[batch] = product[batch] * factor[batch];
                }
            }
        }
        product
    }

    /// A number, if there is a base, plus some others with their weights.
    #[inline(always)]
    pub fn add_up(self, NumberSum { to, base, terms }: &NumberSum) {
        let mut sum = match *base {
            Some(base) => self.number(base),
            None => [self.simd.splat(0.0); G],
        };
        for term in terms {
            let weight = self.product(&term.factors, term.count);
            let number = self.number(term.array);
            for batch in 0..G {
                sum[batch] = weight[batch].mul_add(number[batch], sum[batch]);
            }
        }
        self.set_number(*to, sum);
    }

    /// The weights of some terms, and their arrays.
    #[inline(always)]
    fn terms<const N: usize>(
        self,
        terms: &[Weighted; N],
        length: u32,
    ) -> ([[S::V; G]; N], [Array<'a, G>; N]) {
        let mut weights = [[self.simd.splat(0.0); G]; N];
        let mut arrays = [self.cells; N];
        for k in 0..N {
            weights[k] = self.product(&terms[k].factors, terms[k].count);
            arrays[k] = self.array(terms[k].array, length);
        }
        (weights, arrays)
    }

    /// `base`, if there is one, plus N arrays with their weights.
    #[inline(always)]
    pub fn combine<const N: usize>(self, to: Place, base: Option<Place>, terms: &[Weighted; N]) {
        let length = to.length;
        let to = self.array(to, length);
        let (weights, arrays) = self.terms(terms, length);
        let first = if let Some(base) = base { self.array(base, length) } else { arrays[0] };
        for j in 0..length as usize {
            for batch in 0..G {
                let mut sum = self.get(&first[j], batch);
                if base.is_none() {
                    sum = sum * weights[0][batch];
                }
                for k in usize::from(base.is_none())..N {
                    sum = weights[k][batch].mul_add(self.get(&arrays[k][j], batch), sum);
                }
                self.set(&to[j], batch, sum);
            }
        }
    }

    /// Adds an iterate to its sum, adds N arrays with their weights to the iterate, and projects it.
    #[inline(always)]
    pub fn move_iterate<const N: usize>(self, to: Place, upkeep: &Upkeep, terms: &[Weighted; N]) {
        let length = to.length;
        let iterate = self.array(to, length);
        let sum = self.array(upkeep.sum, length);
        let weight = self.get(&self.cells[upkeep.weight.start as usize], 0);
        let (weights, arrays) = self.terms(terms, length);
        let mut squares = [self.simd.splat(0.0); G];
        for j in 0..length as usize {
            for batch in 0..G {
                let mut entry = self.get(&iterate[j], batch);
                self.set(&sum[j], batch, weight.mul_add(entry, self.get(&sum[j], batch)));
                for k in 0..N {
                    entry = weights[k][batch].mul_add(self.get(&arrays[k][j], batch), entry);
                }
                self.set(&iterate[j], batch, entry);
                squares[batch] = entry.mul_add(entry, squares[batch]);
            }
        }
        self.shorten(iterate, squares, upkeep.radius);
    }

    /// Projects an array on a ball, given its squared norm.
    #[inline(always)]
    fn shorten(self, array: Array<G>, squares: [S::V; G], radius: f64) {
        let limit = self.simd.splat(radius * radius);
        let mut outside = 0;
        for batch in 0..G {
            outside |= squares[batch].above(limit);
        }
        if outside == 0 {
            return;
        }
        let mut factors = squares;
        for batch in 0..G {
            factors[batch] = shrink_factor(self.simd, squares[batch], radius);
        }
        for entry in array {
            for batch in 0..G {
                self.set(entry, batch, factors[batch] * self.get(entry, batch));
            }
        }
    }

    #[inline(always)]
    pub fn set_number(self, to: Place, number: [S::V; G]) {
        let to = &self.cells[to.start as usize];
        for batch in 0..G {
            self.set(to, batch, number[batch]);
        }
    }

    /// The inner product of two arrays.
    #[inline(always)]
    pub fn dot(self, a: Place, b: Place) -> [S::V; G] {
        let mut sums = [self.simd.splat(0.0); G];
        for (a, b) in self.array(a, a.length).iter().zip(self.array(b, a.length)) {
            for batch in 0..G {
                sums[batch] = self.get(a, batch).mul_add(self.get(b, batch), sums[batch]);
            }
        }
        sums
    }

    /// ‖u + wv‖².
    #[inline(always)]
    fn squared_distance(self, to: Place, [u, w, v]: [Place; 3]) {
        let w = self.number(w);
        let mut sums = [self.simd.splat(0.0); G];
        for (u, v) in self.cells[u.range()].iter().zip(&self.cells[v.range()]) {
            for batch in 0..G {
                let entry = w[batch].mul_add(self.get(v, batch), self.get(u, batch));
                sums[batch] = entry.mul_add(entry, sums[batch]);
            }
        }
        self.set_number(to, sums);
    }

    /// u / (√(wv + a) + b), entry by entry.
    #[inline(always)]
    fn over_root(self, to: Place, [u, w, v, a, b]: [Place; 5]) {
        let w = self.number(w);
        let a = self.number(a);
        let b = self.number(b);
        let operands = self.cells[u.range()].iter().zip(&self.cells[v.range()]);
        for (to, (u, v)) in self.cells[to.range()].iter().zip(operands) {
            for batch in 0..G {
                let root = w[batch].mul_add(self.get(v, batch), a[batch]).sqrt();
                let parts = [self.get(u, batch), root + b[batch], root];
                self.set(to, batch, self.apply(Entrywise::Over, parts));
            }
        }
    }

    /// The product of two matrices that have `inner` columns and rows in common.
    #[inline(always)]
    fn multiply(self, to: Place, a: Place, b: Place, inner: usize) {
        let b = &self.cells[b.range()];
        let width = b.len() / inner;
        let rows = self.cells[to.range()].chunks(width).zip(self.cells[a.range()].chunks(inner));
        for (to, row) in rows {
            for (j, to) in to.iter().enumerate() {
                let mut sums = [self.simd.splat(0.0); G];
                for (k, a) in row.iter().enumerate() {
                    let b = &b[k * width + j];
                    for (batch, sum) in sums.iter_mut().enumerate() {
                        *sum = self.get(a, batch).mul_add(self.get(b, batch), *sum);
                    }
                }
                for batch in 0..G {
                    self.set(to, batch, sums[batch]);
                }
            }
        }
    }

    /// base + weight · uvᵀ.
    #[inline(always)]
    fn add_outer(self, to: Place, [base, weight, u, v]: [Place; 4]) {
        let weight = self.number(weight);
        let v = &self.cells[v.range()];
        let rows =
            self.cells[to.range()].chunks(v.len()).zip(self.cells[base.range()].chunks(v.len()));
        for ((to, base), u) in rows.zip(&self.cells[u.range()]) {
            let mut factor = weight;
            for (batch, factor) in factor.iter_mut().enumerate() {
                *factor = *factor * self.get(u, batch);
            }
            for ((to, base), v) in to.iter().zip(base).zip(v) {
                for (batch, factor) in factor.iter().enumerate() {
                    self.set(to, batch, factor.mul_add(self.get(v, batch), self.get(base, batch)));
                }
            }
        }
    }

    #[inline(always)]
    fn project(self, to: Place, from: Place, radius: f64) {
        let array = &self.cells[to.range()];
        if to != from {
            array.iter().zip(&self.cells[from.range()]).for_each(|(to, from)| to.set(from.get()));
        }
        self.shorten(array, self.dot(to, to), radius);
    }

    /// A function of up to three arrays, entry by entry. The common ones have a loop of their own, in
    /// which the function is known.
    #[inline(always)]
    fn each(self, function: Entrywise, to: Place, from: &[Place]) {
        macro_rules! known {
            ($($name:ident),*) => {
                match function {
                    $(Entrywise::$name => self.each_of(Entrywise::$name, to, from),)*
                    _ => self.each_of(function, to, from),
                }
            };
        }
        known!(Plus, Times, Over, Sqrt, Min, Max, Abs, If, Greater, Less, SinceCrossing)
    }

    #[inline(always)]
    fn each_of(self, function: Entrywise, to: Place, from: &[Place]) {
        let last = from.len() - 1;
        let a = &self.cells[from[0].range()];
        let b = &self.cells[from[last.min(1)].range()];
        let c = &self.cells[from[last].range()];
        for (j, to) in self.cells[to.range()].iter().enumerate() {
            let [a, b, c] = [entry(a, j), entry(b, j), entry(c, j)];
            for batch in 0..G {
                let operands = [self.get(a, batch), self.get(b, batch), self.get(c, batch)];
                self.set(to, batch, self.apply(function, operands));
            }
        }
    }

    /// The entries of an array, taken together by `Plus`, `Min` or `Max`.
    #[inline(always)]
    fn fold(self, function: Entrywise, to: Place, from: Place) {
        let mut so_far = self.number(from);
        for entry in &self.cells[from.range()][1..] {
            for (batch, so_far) in so_far.iter_mut().enumerate() {
                let operands = [*so_far, self.get(entry, batch), *so_far];
                *so_far = match function {
                    Entrywise::Min => self.apply(Entrywise::Min, operands),
                    Entrywise::Max => self.apply(Entrywise::Max, operands),
                    _ => self.apply(Entrywise::Plus, operands),
                };
            }
        }
        self.set_number(to, so_far);
    }

    /// [`Entrywise::of`] in each lane.
    #[inline(always)]
    fn apply(self, function: Entrywise, [a, b, c]: [S::V; 3]) -> S::V {
        let zero = self.simd.splat(0.0);
        let one = self.simd.splat(1.0);
        match function {
            Entrywise::Plus => a + b,
            Entrywise::Times => a * b,
            Entrywise::Over => a / (b + zero),
            Entrywise::Sqrt => a.sqrt(),
            Entrywise::Abs => a.abs(),
            Entrywise::Greater => a.if_above(b, one, zero),
            Entrywise::Less => b.if_above(a, one, zero),
            Entrywise::Min => self.if_nan(a, a, b.if_above(a, a, b)),
            Entrywise::Max => self.if_nan(a, a, a.if_above(b, a, b)),
            Entrywise::If => self.if_nan(a, b, a.abs().if_above(zero, b, c)),
            Entrywise::SinceCrossing => {
                let value = self.if_nan(b, self.simd.splat(f64::INFINITY), b);
                value.if_above(c, a + one, a.if_above(zero, a + one, zero))
            }
            _ => self.simd.load(&lane_by_lane(function, &[a.store(), b.store(), c.store()])),
        }
    }

    /// `then` in the lanes where a value is NaN, and `otherwise` in the rest.
    #[inline(always)]
    fn if_nan(self, value: S::V, then: S::V, otherwise: S::V) -> S::V {
        value.abs().if_above(self.simd.splat(-1.0), otherwise, then)
    }
}

/// Entry j of an array, or the only one of a number.
#[inline(always)]
fn entry<T>(array: &[T], j: usize) -> &T {
    &array[j.min(array.len() - 1)]
}

#[inline(never)]
fn lane_by_lane(function: Entrywise, [a, b, c]: &[Wide; 3]) -> Wide {
    Wide(each(|lane| function.of([a.0[lane], b.0[lane], c.0[lane]])))
}

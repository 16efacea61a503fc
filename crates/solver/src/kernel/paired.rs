//! Very many dense features, along a chain on which a sample's φ' is nearly always the next one's φ.
//!
//! Loads and stores limit a pass over the features, so here one pass serves a pair of steps, from row a
//! to b and on to c. It adds the first two rows of the pair before to z̃, and takes bᵀz̃, cᵀz̃ and aᵀc.
//! The moves that z̃ is still owed enter a step's products through those of the rows with each other.
//!
//! A lane that jumps, as when an episode ends, is paid up and starts afresh. That is right for any
//! samples, but slow if it happens often.

use std::mem::take;

use lanes::{LANES, Simd, Vector, Wide, each};

use super::dense::Dense;
use super::lazy::{Products, Sample, Store, Stored, Table};

/// A row for each lane, and how much of it x̃ and ỹ are owed.
#[derive(Clone, Copy, Default)]
struct Debt<'a> {
    rows: [&'a [Wide]; LANES],
    owed: [Wide; 2],
}

impl Debt<'_> {
    /// Pays it to a batch of points.
    fn add_to(&self, z: &mut [Wide]) {
        for (half, owed) in z.chunks_mut(z.len() / 2).zip(self.owed) {
            for (j, z) in half.iter_mut().enumerate() {
                *z = *z + owed * Wide(each(|lane| self.rows[lane][j / LANES].0[j % LANES]));
            }
        }
    }
}

/// Where a stands among the debts.
const A: usize = 2;

pub(super) struct Paired<'a> {
    dense: Dense<'a>,
    table: &'a Table,
    /// The first two rows of the pair before, and then a, b and c.
    debts: [Debt<'a>; 5],
    /// Which of those the lanes have reached: a or b.
    here: usize,
    states: [u32; LANES],
    /// That row's products with x̃ and ỹ, leaving out the last move along the row itself.
    with_here: [Wide; 2],
    /// The last move of `rest` along it, which is tallied with the next.
    untallied: [Wide; 2],
    /// bᵀx̃, bᵀỹ, cᵀx̃, cᵀỹ and aᵀc, leaving out all that is owed, and each lane's terms of them.
    found: [Wide; 5],
    terms: [[Wide; 5]; LANES],
    /// Whether c was known when they were found, and no lane has been paid up since.
    are_current: bool,
    /// Whether the next pass takes the lanes from the last, whose rows are still in the cache.
    backwards: bool,
}

impl<'a> Paired<'a> {
    /// The lanes begin on the row of zeros, and so with a jump.
    pub(super) fn new(dense: Dense<'a>, table: &'a Table) -> Self {
        let ended = dense.tallies.len() as u32 - 1;
        Self {
            debts: [Debt { rows: [dense.rows.of(ended); LANES], owed: Default::default() }; 5],
            dense,
            table,
            here: A,
            states: [ended; LANES],
            with_here: Default::default(),
            untallied: Default::default(),
            found: Default::default(),
            terms: Default::default(),
            are_current: false,
            backwards: false,
        }
    }

    /// The pass over the features. Taking it again changes no digit.
    #[inline(always)]
    fn pay_and_find<S: Simd>(&mut self, simd: S) {
        let debts = &mut self.debts;
        let width = self.dense.rows.width;
        let owed = [take(&mut debts[0].owed), take(&mut debts[1].owed)];
        self.backwards = !self.backwards;
        for turn in 0..LANES {
            let lane = if self.backwards { LANES - 1 - turn } else { turn };
            let row = |place: usize| &debts[place].rows[lane][..width];
            let paid = [row(0), row(1)];
            let [a, b, c] = [row(A), row(A + 1), row(A + 2)];
            let z = &mut self.dense.z[lane * width..][..width];
            let mut sums = [simd.splat(0.0); 5];
            for k in 0..width {
                let [mut x, mut y] = [simd.load(&z[k][0]), simd.load(&z[k][1])];
                for (row, [to_x, to_y]) in paid.iter().zip(&owed) {
                    x = simd.splat(to_x.0[lane]).mul_add(simd.load(&row[k]), x);
                    y = simd.splat(to_y.0[lane]).mul_add(simd.load(&row[k]), y);
                }
                z[k] = [x.store(), y.store()];
                let [a, b, c] = [simd.load(&a[k]), simd.load(&b[k]), simd.load(&c[k])];
                for (sum, [u, v]) in sums.iter_mut().zip([[b, x], [b, y], [c, x], [c, y], [a, c]]) {
                    *sum = u.mul_add_across(v, *sum);
                }
            }
            for (terms, sum) in self.terms[lane].iter_mut().zip(sums) {
                *terms = sum.store();
            }
        }
        for (i, found) in self.found.iter_mut().enumerate() {
            *found = simd.sums(each(|lane| simd.load(&self.terms[lane][i]))).store();
        }
    }

    /// Adds to one half of one lane all that it is owed.
    #[inline(always)]
    fn pay_up<S: Simd>(&mut self, simd: S, half: usize, lane: usize) {
        let z = &mut self.dense.z[lane * self.dense.rows.width..];
        for Debt { rows, owed } in &mut self.debts[..=self.here] {
            let owed = simd.splat(take(&mut owed[half].0[lane]));
            for (z, row) in z.iter_mut().zip(rows[lane]) {
                z[half] = owed.mul_add(simd.load(row), simd.load(&z[half])).store();
            }
        }
        self.are_current = false;
    }

    #[inline(always)]
    fn jump<S: Simd>(&mut self, simd: S, lane: usize, to: u32) {
        let row = self.dense.rows.of(to);
        for half in 0..2 {
            self.pay_up(simd, half, lane);
            let untallied = take(&mut self.untallied[half].0[lane]);
            self.dense.tallies[self.states[lane] as usize][lane][half] += untallied;
            let mut sum = simd.splat(0.0);
            for (z, row) in self.dense.z[lane * row.len()..].iter().zip(row) {
                sum = simd.load(row).mul_add(simd.load(&z[half]), sum);
            }
            self.with_here[half].0[lane] = sum.store().0.iter().sum();
        }
        self.debts[self.here].rows[lane] = row;
    }
}

impl Store for Paired<'_> {
    #[inline(always)]
    fn products<S: Simd>(&mut self, simd: S, gamma: f64, sample: &Sample<S::V>) -> Products<S::V> {
        let rows = self.dense.rows;
        let is_first = self.here == A;
        let states = each(|lane| sample.outcomes[lane].state);
        if states != self.states {
            std::hint::cold_path();
            for (lane, state) in states.into_iter().enumerate() {
                if state != self.states[lane] {
                    self.jump(simd, lane, state);
                }
            }
        }
        if is_first || !self.are_current {
            let later = sample.later.first().filter(|_| is_first);
            for lane in 0..LANES {
                let now = sample.outcomes[lane];
                let second = later.map_or(now, |later| &self.table.outcomes[later[lane] as usize]);
                self.debts[self.here + 1].rows[lane] = rows.of(now.next);
                self.debts[A + 2].rows[lane] = rows.of(second.next);
            }
            self.pay_and_find(simd);
            self.are_current = later.is_some();
        }

        let [phi_phi, _, _, phi_next] = sample.gram;
        let mut products = [[simd.splat(0.0); 2]; 2];
        for (half, products) in products.iter_mut().enumerate() {
            let owed = |place: usize| simd.load(&self.debts[place].owed[half]);
            let found = |i: usize| simd.load(&self.found[i]);
            let so_far =
                if is_first { found(half) } else { owed(A).mul_add(found(4), found(2 + half)) };
            let next_z = owed(self.here).mul_add(phi_next, so_far);
            let phi_z = owed(self.here).mul_add(phi_phi, simd.load(&self.with_here[half]));
            self.with_here[half] = next_z.store();
            *products = [phi_z, simd.splat(-gamma).mul_add(next_z, phi_z)];
        }
        products
    }

    #[inline(always)]
    fn pass<S: Simd>(
        &mut self,
        simd: S,
        gamma: f64,
        now: &Sample<S::V>,
        moves: &[Stored; 4],
        then: &Sample<S::V>,
    ) -> Products<S::V> {
        let add = |to: Wide, more: S::V| (simd.load(&to) + more).store();
        let mut due = [Wide::ZERO; 2];
        for (half, [of_z, of_rest]) in moves.as_chunks().0.iter().enumerate() {
            let of_z = of_z.of_rows(simd, gamma);
            let of_rest = of_rest.of_rows(simd, gamma);
            let owed = &mut self.debts[self.here].owed[half];
            let on_phi = simd.load(&of_z[0]);
            *owed = add(*owed, on_phi);
            self.debts[self.here + 1].owed[half] = of_z[1];
            self.with_here[half] = add(self.with_here[half], on_phi * now.gram[3]);
            due[half] = add(self.untallied[half], simd.load(&of_rest[0]));
            self.untallied[half] = of_rest[1];
        }
        let tallies = &mut self.dense.tallies[..];
        self.states = each(|lane| now.outcomes[lane].next);
        for (lane, outcome) in now.outcomes.iter().enumerate() {
            let tally = &mut tallies[outcome.state as usize][lane];
            *tally = [tally[0] + due[0].0[lane], tally[1] + due[1].0[lane]];
        }
        if self.here == A {
            self.here += 1;
        } else {
            self.debts.copy_within(A.., 0);
            self.here = A;
        }
        if now.later.is_empty() {
            [[simd.splat(0.0); 2]; 2]
        } else {
            self.products(simd, gamma, then)
        }
    }

    #[inline(always)]
    fn fold<S: Simd>(&mut self, simd: S, half: usize, lane: usize, scale: f64, weight: f64) {
        self.pay_up(simd, half, lane);
        self.dense.fold(simd, half, lane, scale, weight);
        self.with_here[half].0[lane] *= scale;
    }

    fn clear_rest(&mut self) {
        self.dense.clear_rest();
        self.untallied = Default::default();
    }

    fn read(&self) -> [Vec<Wide>; 2] {
        let [mut z, mut rest] = self.dense.read();
        self.debts[..=self.here].iter().for_each(|debt| debt.add_to(&mut z));
        Debt { owed: self.untallied, ..self.debts[self.here] }.add_to(&mut rest);
        [z, rest]
    }
}

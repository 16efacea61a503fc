//! Many dense features, along a chain on which each sample's φ is the φ' of the one before, unless that
//! ended an episode.
//!
//! A step's move along φ' is left owing, and is made together with the next step's along the same row. And
//! the products with φ follow from those that the step before took with its φ'. So for any rule a pass adds
//! one row to z̃, and takes the products with one other.

use lanes::{LANES, Piece, Simd, Vector, Wide, each};

use super::dense::Dense;
use super::lazy::{Products, Sample, Store, Stored};

/// Each pair of numbers is for x and for y.
pub(super) struct Chained<'a> {
    dense: Dense<'a>,
    /// The state that each lane has reached. Before its first sample, that is the end of an episode.
    states: [u32; LANES],
    /// How much of that state's row z̃ is owed, and how much `rest` is.
    owed: [Wide; 2],
    untallied: [Wide; 2],
    /// That row's product with z̃, leaving out what is owed.
    with_here: [Wide; 2],
    /// The next row's product with z̃, and with what is owed.
    with_next: [Wide; 2],
}

impl<'a> Chained<'a> {
    pub(super) fn new(dense: Dense<'a>) -> Self {
        let zero = [Wide::ZERO; 2];
        let states = [dense.rows.ended; LANES];
        Self { dense, states, owed: zero, untallied: zero, with_here: zero, with_next: zero }
    }

    /// In each lane adds a row to as many of x̃ and ỹ as have weights, and then takes their products with
    /// another row.
    #[inline(always)]
    fn sweep<S: Simd>(
        &mut self,
        simd: S,
        added: [u32; LANES],
        weights: &[Wide],
        others: [u32; LANES],
    ) -> [S::V; 2] {
        let rows = self.dense.rows.view();
        let width = rows.width;
        let z = &mut self.dense.z[..LANES * width];
        let lanes = each(
            #[inline(always)]
            |lane| {
                let added = rows.of(added[lane]);
                let other = rows.of(others[lane]);
                let z = &mut z[lane * width..(lane + 1) * width];
                let mut sums = [simd.splat_piece(0.0); 2];
                for k in 0..width {
                    for piece in 0..S::PIECES {
                        let added = simd.piece(&added[k], piece);
                        let other = simd.piece(&other[k], piece);
                        for half in 0..2 {
                            let mut entry = simd.piece(&z[k][half], piece);
                            if let Some(weights) = weights.get(half) {
                                entry = simd.splat_piece(weights.0[lane]).times_plus(added, entry);
                                entry.write(&mut z[k][half], piece);
                            }
                            sums[half] = other.times_plus(entry, sums[half]);
                        }
                    }
                }
                sums
            },
        );
        [simd.sums(each(|lane| lanes[lane][0])), simd.sums(each(|lane| lanes[lane][1]))]
    }

    /// Takes the lanes whose episode has ended to the state of a sample. What they were owed was of a row of zeros.
    #[inline(always)]
    fn begin_episodes<S: Simd>(&mut self, simd: S, sample: &Sample<S::V>) {
        let rows = self.dense.rows;
        if self.states.iter().fold(false, |any, &state| any | (state == rows.ended)) {
            std::hint::cold_path();
            for (lane, outcome) in sample.outcomes.iter().enumerate() {
                if self.states[lane] != rows.ended {
                    continue;
                }
                for half in 0..2 {
                    let product = self.dense.product(simd, half, lane, rows.of(outcome.state));
                    self.with_here[half].0[lane] = product;
                    self.owed[half].0[lane] = 0.0;
                    self.untallied[half].0[lane] = 0.0;
                }
            }
        }
    }

    /// The products with a sample's φ and ψ, given those of its φ' with z̃ that leave out what is owed.
    #[inline(always)]
    fn with_debts<S: Simd>(
        &mut self,
        simd: S,
        gamma: f64,
        sample: &Sample<S::V>,
        found: &[S::V],
    ) -> Products<S::V> {
        self.begin_episodes(simd, sample);
        let [phi_phi, _, _, phi_next] = sample.gram;
        let mut products = [[simd.splat(0.0); 2]; 2];
        for (half, &found) in found.iter().enumerate() {
            let owed = simd.load(&self.owed[half]);
            let phi_z = owed.mul_add(phi_phi, simd.load(&self.with_here[half]));
            let next_z = owed.mul_add(phi_next, found);
            self.with_next[half] = next_z.store();
            products[half] = [phi_z, simd.splat(-gamma).mul_add(next_z, phi_z)];
        }
        products
    }
}

impl Store for Chained<'_> {
    #[inline(always)]
    fn products<S: Simd>(&mut self, simd: S, gamma: f64, sample: &Sample<S::V>) -> Products<S::V> {
        let nexts = each(|lane| sample.outcomes[lane].next);
        let found = self.sweep(simd, nexts, &[], nexts);
        self.with_debts(simd, gamma, sample, &found)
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
        let add = |a: &Wide, b: &Wide| (simd.load(a) + simd.load(b)).store();
        let [.., phi_next] = now.gram;
        let mut weights = [Wide::ZERO; 2];
        let mut tallied = [Wide::ZERO; 2];
        // A rule that does not move y, as TD does not, does not read it either.
        let moving = if moves[2].is_nothing() { 1 } else { 2 };
        for (half, [of_z, of_rest]) in moves.as_chunks().0[..moving].iter().enumerate() {
            let [on_phi, on_next] = of_z.of_rows(simd, gamma);
            weights[half] = add(&self.owed[half], &on_phi);
            self.owed[half] = on_next;
            self.with_here[half] =
                simd.load(&on_phi).mul_add(phi_next, simd.load(&self.with_next[half])).store();
            let [on_phi, on_next] = of_rest.of_rows(simd, gamma);
            tallied[half] = add(&self.untallied[half], &on_phi);
            self.untallied[half] = on_next;
        }
        let states = each(|lane| now.outcomes[lane].state);
        self.states = each(|lane| now.outcomes[lane].next);
        self.dense.tally(states, tallied);
        let nexts = each(|lane| then.outcomes[lane].next);
        let found = self.sweep(simd, states, &weights[..moving], nexts);
        self.with_debts(simd, gamma, then, &found[..moving])
    }

    #[inline(always)]
    fn fold<S: Simd>(&mut self, simd: S, half: usize, lane: usize, scale: f64, weight: f64) {
        let owed = std::mem::take(&mut self.owed[half].0[lane]);
        self.dense.add_row(simd, half, lane, owed, self.dense.rows.of(self.states[lane]));
        self.dense.fold(simd, half, lane, scale, weight);
        self.with_next[half].0[lane] *= scale;
    }

    fn clear_rest(&mut self) {
        self.dense.clear_rest();
        self.untallied = Default::default();
    }

    fn read(&self) -> [Vec<Wide>; 2] {
        let [mut z, mut rest] = self.dense.read();
        let rows = self.states.map(|state| self.dense.rows.of(state));
        add_rows(&mut z, rows, self.owed);
        add_rows(&mut rest, rows, self.untallied);
        [z, rest]
    }
}

/// Adds a row for each lane to a batch of points as [`Store::read`] gives them, with weights for x and for y.
fn add_rows(z: &mut [Wide], rows: [&[Wide]; LANES], weights: [Wide; 2]) {
    for (half, weight) in z.chunks_mut(z.len() / 2).zip(weights) {
        for (j, z) in half.iter_mut().enumerate() {
            *z = *z + weight * Wide(each(|lane| rows[lane][j / LANES].0[j % LANES]));
        }
    }
}

//! Many dense features: vectors run along the features of one trajectory.
//!
//! Stores limit this kernel, so a step does not add its rows to `rest`. It adds their weights to a
//! tally for each state, and the rows are summed only when someone looks.

use lanes::{LANES, Piece, Simd, Vector, Wide, each};
use linalg::Matrix;

use super::common::padded;
use super::lazy::{Products, Sample, Store, Stored};

/// The features, each row padded with zeros to whole vectors.
pub(super) struct DenseFeatures {
    /// The vectors in a row.
    width: usize,
    vectors: Vec<Wide>,
    /// The number of the last row, which is that of the end of an episode.
    pub ended: u32,
}

impl DenseFeatures {
    pub(super) fn new(features: &Matrix) -> Self {
        let vectors =
            features.rows().flat_map(|row| row.chunks(LANES)).map(padded).map(Wide).collect();
        Self {
            width: features.width().div_ceil(LANES),
            vectors,
            ended: features.height() as u32 - 1,
        }
    }

    #[inline(always)]
    pub(super) fn of(&self, state: u32) -> &[Wide] {
        self.view().of(state)
    }

    #[inline(always)]
    pub(super) fn view(&self) -> View<'_> {
        // With a width under 2³², finding a row takes one bounds check.
        View { width: self.width as u32 as usize, vectors: &self.vectors }
    }
}

/// Those features as a local value, which a loop need not load again after each of its stores.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub width: usize,
    vectors: &'a [Wide],
}

impl<'a> View<'a> {
    #[inline(always)]
    pub(super) fn of(self, state: u32) -> &'a [Wide] {
        let start = state as usize * self.width;
        &self.vectors[start..start + self.width]
    }
}

pub(super) struct Dense<'a> {
    pub rows: &'a DenseFeatures,
    d: usize,
    /// x̃ and ỹ side by side, eight coordinates at a time, for each lane in turn.
    pub z: Vec<[Wide; 2]>,
    /// The part of `rest` that came from folding, laid out likewise.
    folded: Vec<[Wide; 2]>,
    /// The weight of each state's row in the other part, for each lane and half.
    tallies: Vec<[[f64; 2]; LANES]>,
}

impl<'a> Dense<'a> {
    pub(super) fn new(rows: &'a DenseFeatures, from: &[Wide]) -> Self {
        let d = from.len() / 2;
        let folded = vec![[Wide::ZERO; 2]; LANES * rows.width];
        let mut z = folded.clone();
        for (half, from) in from.chunks(d).enumerate() {
            for (j, from) in from.iter().enumerate() {
                (0..LANES).for_each(|lane| {
                    z[lane * rows.width + j / LANES][half].0[j % LANES] = from.0[lane]
                });
            }
        }
        Self { rows, d, z, folded, tallies: vec![[[0.0; 2]; LANES]; rows.ended as usize + 1] }
    }

    /// Adds a row with a weight to one half of one lane's z̃.
    #[inline(always)]
    pub fn add_row<S: Simd>(
        &mut self,
        simd: S,
        half: usize,
        lane: usize,
        weight: f64,
        row: &[Wide],
    ) {
        for (z, row) in self.z[lane * row.len()..].iter_mut().zip(row) {
            z[half] = simd.splat(weight).mul_add(simd.load(row), simd.load(&z[half])).store();
        }
    }

    /// The product of a row with one half of one lane's z̃.
    #[inline(always)]
    pub fn product<S: Simd>(&self, simd: S, half: usize, lane: usize, row: &[Wide]) -> f64 {
        let mut sum = simd.splat(0.0);
        for (z, row) in self.z[lane * row.len()..].iter().zip(row) {
            sum = simd.load(row).mul_add(simd.load(&z[half]), sum);
        }
        sum.store().0.iter().sum()
    }

    /// Adds a weight for x and one for y to the tally of a state in each lane.
    #[inline(always)]
    pub fn tally(&mut self, states: [u32; LANES], [x, y]: [Wide; 2]) {
        let tallies = &mut self.tallies[..];
        for lane in 0..LANES {
            let tally = &mut tallies[states[lane] as usize][lane];
            *tally = [tally[0] + x.0[lane], tally[1] + y.0[lane]];
        }
    }

    /// Moves x̃ and ỹ along the rows of `now`, and takes the products with those of `then`.
    #[inline(always)]
    fn sweep<S: Simd>(
        &mut self,
        simd: S,
        gamma: f64,
        Sample { outcomes: now, .. }: &Sample<S::V>,
        moves: &[Stored; 4],
        Sample { outcomes: then, .. }: &Sample<S::V>,
    ) -> Products<S::V> {
        let rows = self.rows.view();
        let width = rows.width;
        let z = &mut self.z[..LANES * width];
        let minus_gamma = simd.splat_piece(-gamma);
        let lanes = each(
            #[inline(always)]
            |lane| {
                let now = [rows.of(now[lane].state), rows.of(now[lane].next)];
                let then = [rows.of(then[lane].state), rows.of(then[lane].next)];
                let moves = [moves[0].of_lane(simd, lane), moves[2].of_lane(simd, lane)];
                let z = &mut z[lane * width..(lane + 1) * width];
                let mut sums = [[simd.splat_piece(0.0); 2]; 2];
                for k in 0..width {
                    for piece in 0..S::PIECES {
                        let load = |wide: &Wide| simd.piece(wide, piece);
                        let phi = load(&now[0][k]);
                        let then_phi = load(&then[0][k]);
                        let psi = minus_gamma.times_plus(load(&now[1][k]), phi);
                        let then_psi = minus_gamma.times_plus(load(&then[1][k]), then_phi);
                        for half in 0..2 {
                            let moved = moves[half].add_to_piece(load(&z[k][half]), phi, psi);
                            moved.write(&mut z[k][half], piece);
                            sums[half] = [
                                then_phi.times_plus(moved, sums[half][0]),
                                then_psi.times_plus(moved, sums[half][1]),
                            ];
                        }
                    }
                }
                sums
            },
        );
        [
            [simd.sums(each(|lane| lanes[lane][0][0])), simd.sums(each(|lane| lanes[lane][0][1]))],
            [simd.sums(each(|lane| lanes[lane][1][0])), simd.sums(each(|lane| lanes[lane][1][1]))],
        ]
    }
}

impl Store for Dense<'_> {
    #[inline(always)]
    fn pass<S: Simd>(
        &mut self,
        simd: S,
        gamma: f64,
        now: &Sample<S::V>,
        moves: &[Stored; 4],
        then: &Sample<S::V>,
    ) -> Products<S::V> {
        let [x_state, x_next] = moves[1].of_rows(simd, gamma);
        let [y_state, y_next] = moves[3].of_rows(simd, gamma);
        let states = each(|lane| now.outcomes[lane].state);
        let nexts = each(|lane| now.outcomes[lane].next);
        self.tally(states, [x_state, y_state]);
        self.tally(nexts, [x_next, y_next]);
        self.sweep(simd, gamma, now, moves, then)
    }

    #[inline(always)]
    fn products<S: Simd>(&mut self, simd: S, gamma: f64, sample: &Sample<S::V>) -> Products<S::V> {
        self.sweep(simd, gamma, sample, &[Stored::NOTHING; 4], sample)
    }

    #[inline(always)]
    fn fold<S: Simd>(&mut self, simd: S, half: usize, lane: usize, scale: f64, weight: f64) {
        for k in lane * self.rows.width..(lane + 1) * self.rows.width {
            let z = simd.load(&self.z[k][half]);
            let folded = &mut self.folded[k][half];
            *folded = simd.splat(weight).mul_add(z, simd.load(folded)).store();
            self.z[k][half] = (simd.splat(scale) * z).store();
        }
    }

    fn clear_rest(&mut self) {
        self.folded.fill([Wide::ZERO; 2]);
        self.tallies.fill([[0.0; 2]; LANES]);
    }

    fn read(&self) -> [Vec<Wide>; 2] {
        let width = self.rows.width;
        let mut rest = self.folded.clone();
        for (row, tallies) in self.rows.vectors.chunks(width).zip(&self.tallies) {
            for (rest, &tally) in rest.chunks_mut(width).zip(tallies) {
                add_tally(rest, row, tally);
            }
        }
        [&self.z, &rest].map(|part| {
            let coordinate = |(half, j): (usize, usize)| {
                Wide(each(|lane| part[lane * width + j / LANES][half].0[j % LANES]))
            };
            (0..2 * self.d).map(|j| (j / self.d, j % self.d)).map(coordinate).collect()
        })
    }
}

/// Adds a row to one lane's `rest`, with a weight for x and one for y.
fn add_tally(rest: &mut [[Wide; 2]], row: &[Wide], [x, y]: [f64; 2]) {
    if [x, y] == [0.0; 2] {
        return;
    }
    for (rest, &phi) in rest.iter_mut().zip(row) {
        *rest = [rest[0] + Wide::splat(x) * phi, rest[1] + Wide::splat(y) * phi];
    }
}

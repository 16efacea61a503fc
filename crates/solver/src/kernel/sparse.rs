//! Many features that are mostly zero: a step costs only its non-zeros.

use lanes::{LANES, Simd, Wide, each};
use linalg::Matrix;

use super::common::Outcome;
use super::lazy::{Products, Sample, Store, Stored};

/// Each state's non-zero features, as (coordinate, value).
pub(crate) struct SparseFeatures(pub Vec<Box<[(usize, f64)]>>);

impl SparseFeatures {
    pub(crate) fn new(features: &Matrix) -> Self {
        let non_zeros =
            |row: &[f64]| row.iter().copied().enumerate().filter(|e| e.1 != 0.0).collect();
        Self(features.rows().map(non_zeros).collect())
    }
}

/// One coordinate of z̃ and `rest`, for x and for y, on one cache line.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Cell([[f64; 2]; 2]);

pub(super) struct Sparse<'a> {
    rows: &'a SparseFeatures,
    cells: Vec<[Cell; LANES]>,
}

impl<'a> Sparse<'a> {
    pub(super) fn new(rows: &'a SparseFeatures, z: &[Wide]) -> Self {
        let (x, y) = z.split_at(z.len() / 2);
        let cells =
            |(x, y): (&Wide, &Wide)| each(|lane| Cell([[x.0[lane], 0.0], [y.0[lane], 0.0]]));
        Self { rows, cells: x.iter().zip(y).map(cells).collect() }
    }

    /// The products of a state's features with x̃ and ỹ.
    #[inline(always)]
    fn dots(&self, state: u32, lane: usize) -> [f64; 2] {
        self.rows.0[state as usize].iter().fold([0.0; 2], |sums, &(j, feature)| {
            let [[x, _], [y, _]] = self.cells[j][lane].0;
            [sums[0] + feature * x, sums[1] + feature * y]
        })
    }

    #[inline(always)]
    fn add_row(&mut self, state: u32, lane: usize, weights: [f64; 4]) {
        for &(j, feature) in &self.rows.0[state as usize] {
            for (part, weight) in self.cells[j][lane].0.as_flattened_mut().iter_mut().zip(weights) {
                *part += weight * feature;
            }
        }
    }

    /// In each lane adds the rows of `now` to the four parts of a cell, and takes the products with the rows of
    /// `then`. It has no use for vectors, and so is compiled only once.
    #[inline(never)]
    fn sweep(
        &mut self,
        now: &[&Outcome<u32>; LANES],
        weights: &[[Wide; 2]; 4],
        then: &[&Outcome<u32>; LANES],
    ) -> [[[f64; 2]; LANES]; 2] {
        let mut with_state = [[0.0; 2]; LANES];
        let mut with_next = [[0.0; 2]; LANES];
        for lane in 0..LANES {
            let of_row = |row: usize| weights.each_ref().map(|weights| weights[row].0[lane]);
            self.add_row(now[lane].state, lane, of_row(0));
            self.add_row(now[lane].next, lane, of_row(1));
            with_state[lane] = self.dots(then[lane].state, lane);
            with_next[lane] = self.dots(then[lane].next, lane);
        }
        [with_state, with_next]
    }
}

impl Store for Sparse<'_> {
    #[inline(always)]
    fn pass<S: Simd>(
        &mut self,
        simd: S,
        gamma: f64,
        Sample { outcomes: now, .. }: &Sample<S::V>,
        moves: &[Stored; 4],
        Sample { outcomes: then, .. }: &Sample<S::V>,
    ) -> Products<S::V> {
        let mut weights = [[Wide::ZERO; 2]; 4];
        for (weights, along) in weights.iter_mut().zip(moves) {
            *weights = along.of_rows(simd, gamma);
        }
        let [with_state, with_next] = self.sweep(now, &weights, then);
        let [x, y] = simd.pairs(with_state.each_ref());
        let [next_x, next_y] = simd.pairs(with_next.each_ref());
        [[x, x - simd.splat(gamma) * next_x], [y, y - simd.splat(gamma) * next_y]]
    }

    fn fold<S: Simd>(&mut self, _: S, half: usize, lane: usize, scale: f64, weight: f64) {
        for cells in &mut self.cells {
            let [z, rest] = cells[lane].0[half];
            cells[lane].0[half] = [z * scale, rest + z * weight];
        }
    }

    fn clear_rest(&mut self) {
        for Cell([x, y]) in self.cells.as_flattened_mut() {
            x[1] = 0.0;
            y[1] = 0.0;
        }
    }

    fn read(&self) -> [Vec<Wide>; 2] {
        let half = |half: usize, part: usize| {
            self.cells.iter().map(move |cells| Wide(each(|lane| cells[lane].0[half][part])))
        };
        [0, 1].map(|part| half(0, part).chain(half(1, part)).collect())
    }
}

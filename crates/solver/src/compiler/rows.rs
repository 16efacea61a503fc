//! A table from which each lane takes a row of its own.
//!
//! The eight rows are loaded whole and transposed, which beats gathering.

use lanes::{LANES, Simd, Vector, Wide, each};
use linalg::Matrix;

/// The rows of a matrix, cut into cache lines.
///
/// The first lines of all rows come first, then the second lines, and so on. So a row's number is the
/// position of each of its lines within those of its kind, and needs only one bounds check.
pub(super) struct Rows {
    lines: Vec<Wide>,
    height: usize,
}

impl Rows {
    pub fn new(matrix: &Matrix) -> Self {
        let line = |row: &[f64], first: usize| Wide(each(|k| *row.get(first + k).unwrap_or(&0.0)));
        let firsts = (0..matrix.width()).step_by(LANES);
        let lines = firsts.flat_map(|first| matrix.rows().map(move |row| line(row, first)));
        Self { lines: lines.collect(), height: matrix.height() }
    }

    /// How many entries a look-up writes for a row of this length. It takes at least two at a time.
    pub fn written(length: usize) -> usize {
        match length % LANES {
            0..=2 => length.next_multiple_of(2),
            _ => length.next_multiple_of(4),
        }
    }

    /// Writes each lane's row into each of G batches, given the rows' numbers in a batch.
    #[inline(always)]
    pub fn look_up<S: Simd, const G: usize>(
        &self,
        simd: S,
        numbers: [&[u32; LANES]; G],
        to: &mut [[Wide; G]],
    ) {
        let height = self.height;
        let (whole, rest) = to.as_chunks_mut::<LANES>();
        let (of_whole, of_rest) = self.lines.split_at(whole.len() * height);
        // Each kind of line has a loop of its own, so that the eight positions stay in registers.
        for batch in 0..G {
            let numbers = *numbers[batch];
            let mut later = of_whole;
            for to in &mut *whole {
                let lines;
                (lines, later) = later.split_at(height);
                write(to, batch, &simd.transposed(pick(lines, &numbers)));
            }
        }
        match rest.len() {
            0 => {}
            2 => {
                for (batch, numbers) in numbers.iter().enumerate() {
                    let own = pick(of_rest, numbers);
                    write(rest, batch, &simd.pairs(each(|lane| &own[lane].0.as_chunks().0[0])));
                }
            }
            _ => {
                for (batch, numbers) in numbers.iter().enumerate() {
                    let own = pick(of_rest, numbers);
                    write(rest, batch, &simd.quads(each(|lane| &own[lane].0.as_chunks().0[0])));
                }
            }
        }
    }
}

#[inline(always)]
fn pick<'a>(lines: &'a [Wide], numbers: &[u32; LANES]) -> [&'a Wide; LANES] {
    each(
        #[inline(always)]
        |lane| &lines[numbers[lane] as usize],
    )
}

#[inline(always)]
fn write<V: Vector, const G: usize, const N: usize>(
    to: &mut [[Wide; G]],
    batch: usize,
    columns: &[V; N],
) {
    for (to, column) in to[..N].iter_mut().zip(columns) {
        to[batch] = column.store();
    }
}

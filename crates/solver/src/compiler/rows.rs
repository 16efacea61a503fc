//! A table from which each lane takes a row of its own.
//!
//! The eight rows are loaded whole and transposed, which beats gathering.

use lanes::{LANES, Simd, Vector, Wide, each};
use linalg::Matrix;

use crate::kernel::padded;

/// The rows of a matrix, each cut into whole cache lines and an end.
///
/// The first lines of all rows come first, then the second lines, and so on. So a row's number finds each of
/// its lines, and needs only one bounds check.
pub(super) struct Rows {
    lines: Vec<Wide>,
    ends: Ends,
    height: usize,
}

/// What is left of each row after its lines, padded with zeros. Over four entries take one more line.
enum Ends {
    None,
    Pairs(Vec<[f64; 2]>),
    Quads(Vec<Quad>),
}

/// Four numbers that do not straddle a cache line.
#[repr(align(32))]
struct Quad([f64; 4]);

impl Rows {
    pub fn new(matrix: &Matrix) -> Self {
        let width = Self::written(matrix.width());
        let in_lines = width - width % LANES;
        let lines = |first| matrix.rows().map(move |row| Wide(padded(&row[first..])));
        let ends = match width - in_lines {
            0 => Ends::None,
            2 => Ends::Pairs(matrix.rows().map(|row| padded(&row[in_lines..])).collect()),
            _ => Ends::Quads(matrix.rows().map(|row| Quad(padded(&row[in_lines..]))).collect()),
        };
        let lines = (0..in_lines).step_by(LANES).flat_map(lines).collect();
        Self { lines, ends, height: matrix.height() }
    }

    /// How many entries a look-up writes for a row of this length, its padding included.
    pub fn written(length: usize) -> usize {
        match length % LANES {
            0..=2 => length.next_multiple_of(2),
            _ => length.next_multiple_of(4),
        }
    }

    /// Writes each lane's row into each of G batches, given the rows' numbers in each batch.
    #[inline(always)]
    pub fn look_up<S: Simd, const G: usize>(
        &self,
        simd: S,
        numbers: [&[u32; LANES]; G],
        to: &mut [[Wide; G]],
    ) {
        let height = self.height;
        let all_lines = &self.lines[..];
        let (in_lines, end) = to.as_chunks_mut::<LANES>();
        // The lines and the ends have loops of their own, so that the eight numbers stay in registers.
        for (batch, &&numbers) in numbers.iter().enumerate() {
            let mut later = all_lines;
            for to in &mut *in_lines {
                let lines;
                (lines, later) = later.split_at(height);
                write(to, batch, &simd.transposed(pick(lines, &numbers)));
            }
        }
        match &self.ends {
            Ends::None => {}
            Ends::Pairs(pairs) => {
                let pairs = &pairs[..];
                for (batch, numbers) in numbers.iter().enumerate() {
                    write(end, batch, &simd.pairs(pick(pairs, numbers)));
                }
            }
            Ends::Quads(quads) => {
                let quads = &quads[..];
                for (batch, numbers) in numbers.iter().enumerate() {
                    let own = pick(quads, numbers);
                    write(end, batch, &simd.quads(each(|lane| &own[lane].0)));
                }
            }
        }
    }
}

/// The item with each lane's number.
#[inline(always)]
fn pick<'a, T>(items: &'a [T], numbers: &[u32; LANES]) -> [&'a T; LANES] {
    each(
        #[inline(always)]
        |lane| &items[numbers[lane] as usize],
    )
}

/// Writes some columns into one batch of as many registers.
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

//! A part of gtdmc, with no stability promise of its own: eight numbers at a time, on any CPU.
//!
//! A kernel is written once, as a [`Task`] that is generic over [`Simd`], and [`Isa::run`] compiles
//! it for each instruction set. The width is the same on all of them, so a batch of trajectories
//! means the same on every machine. pulp proves that the CPU has an instruction before it can be
//! named, so there is no `unsafe` here.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod portable;

use std::ops::{Add, Div, Mul, Sub};

pub use portable::Wide;

/// The trajectories in a batch, and the numbers in a vector.
pub const LANES: usize = 8;

/// Eight numbers in registers.
pub trait Vector:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// `self · factor + term`, fused where the CPU can.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    /// The absolute value of each lane.
    fn abs(self) -> Self;
    /// The square root of each lane.
    fn sqrt(self) -> Self;
    /// Bit i is set where lane i is above `limit`'s. NaN is above nothing.
    fn above(self, limit: Self) -> u8;
    /// `then` in the lanes that are above `limit`, and `otherwise` in the rest.
    fn if_above(self, limit: Self, then: Self, otherwise: Self) -> Self;
    /// The numbers, in memory.
    fn store(self) -> Wide;
}

/// As many of a vector's numbers as fill one register. A loop with many running values does not spill them
/// if it goes over each piece of its vectors in turn.
pub trait Piece: Copy + Mul<Output = Self> {
    /// `self · factor + term`, to the digit as a whole vector gives it.
    fn times_plus(self, factor: Self, term: Self) -> Self;
    /// Writes it as the piece with this index.
    fn write(self, to: &mut Wide, index: usize);
}

/// Eight 64-bit words in registers: what a random generator needs.
pub trait Words: Copy {
    /// The sums, which wrap.
    fn add(self, other: Self) -> Self;
    /// The exclusive or of each lane with the other's.
    fn xor(self, other: Self) -> Self;
    /// Each shifted towards its top, by fewer than 64 bits.
    fn shift_left(self, by: u32) -> Self;
    /// Each lane's bits, rotated to the left.
    fn rotate_left(self, by: u32) -> Self;
    /// The words, in memory.
    fn store(self) -> [u64; LANES];
}

/// Proof that the CPU has an instruction set, and the ways to make its vectors.
pub trait Simd: Copy {
    /// Eight doubles, in this instruction set's registers.
    type V: Vector;
    /// Eight 64-bit words, in those registers.
    type W: Words;
    /// A piece of a vector, in one of those registers.
    type P: Piece;
    /// How many vectors those registers hold at once.
    const REGISTERS: usize;
    /// How many pieces make a vector.
    const PIECES: usize;

    /// The numbers, in registers.
    fn load(self, numbers: &Wide) -> Self::V;
    /// The piece of them with this index, in a register.
    fn piece(self, numbers: &Wide, index: usize) -> Self::P;
    /// The words, in registers.
    fn words(self, words: &[u64; LANES]) -> Self::W;
    /// One number in every lane.
    fn splat(self, number: f64) -> Self::V;
    /// The two columns of a row for each lane.
    fn pairs(self, rows: [&[f64; 2]; LANES]) -> [Self::V; 2];
    /// Lane i is the sum of `rows[i]`, added in an order that does not depend on i.
    fn sums(self, rows: [Self::P; LANES]) -> Self::V;

    /// One number throughout a piece.
    #[inline(always)]
    fn splat_piece(self, number: f64) -> Self::P {
        self.piece(&Wide::splat(number), 0)
    }

    /// The four columns of a row for each lane.
    #[inline(always)]
    fn quads(self, rows: [&[f64; 4]; LANES]) -> [Self::V; 4] {
        let [a, b] = self.pairs(each(|lane| &rows[lane].as_chunks().0[0]));
        let [c, d] = self.pairs(each(|lane| &rows[lane].as_chunks().0[1]));
        [a, b, c, d]
    }

    /// The eight columns of a row for each lane.
    #[inline(always)]
    fn transposed(self, rows: [&Wide; LANES]) -> [Self::V; LANES] {
        let [a, b, c, d] = self.quads(each(|lane| &rows[lane].0.as_chunks().0[0]));
        let [e, f, g, h] = self.quads(each(|lane| &rows[lane].0.as_chunks().0[1]));
        [a, b, c, d, e, f, g, h]
    }
}

/// A value for each lane. Unlike `array::from_fn` it is always inlined, and so always compiled for
/// its caller's instruction set.
#[inline(always)]
pub fn each<T>(mut of: impl FnMut(usize) -> T) -> [T; LANES] {
    [of(0), of(1), of(2), of(3), of(4), of(5), of(6), of(7)]
}

/// Work that can be compiled for any instruction set.
pub trait Task {
    /// Does it. Mark this `#[inline(always)]`, and all that it calls with vectors.
    fn run<S: Simd>(self, simd: S);
}

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug)]
pub enum Isa {
    /// AVX-512, which has eight doubles to a register.
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    /// AVX2 with fused multiply-adds.
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    /// What every CPU of the target has, such as SSE2 or NEON.
    Portable,
}

impl Isa {
    /// All that this CPU has, the fastest first.
    pub fn available() -> Vec<Self> {
        let candidates = [
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(Self::Avx2),
            Some(Self::Portable),
        ];
        candidates.into_iter().flatten().collect()
    }

    /// The fastest that this CPU has.
    pub fn best() -> Self {
        Self::available()[0]
    }

    /// Its name on the command line and in reports.
    pub fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            Self::Portable => "portable",
        }
    }

    /// How many vectors its registers hold at once.
    pub fn registers(self) -> usize {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => pulp::x86::V4::REGISTERS,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => pulp::x86::V3::REGISTERS,
            Self::Portable => portable::Portable::REGISTERS,
        }
    }

    /// Does a task with these instructions.
    pub fn run(self, task: impl Task) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => simd.vectorize(
                #[inline(always)]
                || aligned(task, simd),
            ),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => simd.vectorize(
                #[inline(always)]
                || aligned(task, simd),
            ),
            Self::Portable => aligned(task, portable::Portable),
        }
    }
}

/// Does a task in a stack frame that starts on a cache line. The compiler spills vectors wherever
/// the frame happens to lie, and a spill that straddles two pages can halve a kernel's speed.
#[inline(always)]
fn aligned(task: impl Task, simd: impl Simd) {
    std::hint::black_box(&mut Wide::splat(0.0));
    task.run(simd);
}

/// Implements the four operators for `$vector`, whose `zip` applies one of the named operations.
macro_rules! operators {
    ($vector:ty, $zip:ident, $add:tt, $sub:tt, $mul:tt, $div:tt) => {
        operators!(@ $vector, $zip, Add, add, $add);
        operators!(@ $vector, $zip, Sub, sub, $sub);
        operators!(@ $vector, $zip, Mul, mul, $mul);
        operators!(@ $vector, $zip, Div, div, $div);
    };
    (@ $vector:ty, $zip:ident, $trait:ident, $method:ident, $operation:tt) => {
        impl std::ops::$trait for $vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                $zip!($operation, self, other)
            }
        }
    };
}
use operators;

#[cfg(test)]
mod tests {
    use super::*;

    struct Check;

    impl Task for Check {
        fn run<S: Simd>(self, simd: S) {
            let rows = each(|lane| [0.0, 1.0, 2.0, 3.0].map(|j| 10.0 * lane as f64 + j));
            let columns = simd.quads(each(|lane| &rows[lane]));
            for (j, column) in columns.into_iter().enumerate() {
                assert_eq!(column.store().0, each(|lane| rows[lane][j]));
            }
            let square = each(|lane| Wide(each(|j| (8 * lane + j) as f64)));
            for (j, column) in simd.transposed(square.each_ref()).into_iter().enumerate() {
                assert_eq!(column.store().0, each(|lane| square[lane].0[j]));
            }
            let [tens, ..] = columns;
            // Row i is 10 × (0, 1, 2, …) × i + 1, as far as a piece goes.
            let row = |lane| (tens * simd.splat(lane as f64) + simd.splat(1.0)).store();
            let sums = simd.sums(each(|lane| simd.piece(&row(lane), 0)));
            let n = (LANES / S::PIECES) as f64;
            assert_eq!(sums.store().0, each(|lane| 5.0 * n * (n - 1.0) * lane as f64 + n));

            let mut in_pieces = Wide::ZERO;
            for index in 0..S::PIECES {
                let own = simd.piece(&tens.store(), index);
                own.times_plus(own * own, own).write(&mut in_pieces, index);
            }
            assert_eq!(in_pieces, tens.mul_add(tens * tens, tens).store());

            let mixed = simd.load(&Wide([9.0, 1.0, f64::NAN, 4.0, 2.0, 25.0, 0.0, 16.0]));
            let two = simd.splat(2.0);
            assert_eq!((two - tens).abs().store().0[..2], [2.0, 8.0]);
            assert_eq!(mixed.above(two), 0b1010_1001);
            let picked = mixed.if_above(two, mixed.sqrt().mul_add(two, tens), (tens - two) / two);
            assert_eq!(picked.store().0, [6.0, 4.0, 9.0, 34.0, 19.0, 60.0, 29.0, 78.0]);
        }
    }

    #[test]
    fn every_instruction_set_computes_the_same() {
        Isa::available().into_iter().for_each(|isa| isa.run(Check));
    }
}

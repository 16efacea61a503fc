//! Vectors as arrays, which the compiler maps to whatever the target always has.

use crate::{LANES, Piece, Simd, Vector, Words, each, operators};

/// Eight numbers on one cache line. It is also the portable vector.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(64))]
pub struct Wide(pub [f64; LANES]);

impl Wide {
    /// Zero in every lane.
    pub const ZERO: Self = Self::splat(0.0);

    /// One number in every lane.
    #[inline(always)]
    pub const fn splat(number: f64) -> Self {
        Self([number; LANES])
    }
}

macro_rules! zip {
    ($operator:tt, $a:ident, $b:ident) => { Wide(each(|lane| $a.0[lane] $operator $b.0[lane])) };
}
operators!(Wide, zip, +, -, *, /);

impl Vector for Wide {
    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        self * factor + term
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(each(|lane| self.0[lane].abs()))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(each(|lane| self.0[lane].sqrt()))
    }

    #[inline(always)]
    fn above(self, limit: Self) -> u8 {
        (0..LANES).fold(0, |bits, lane| bits | u8::from(self.0[lane] > limit.0[lane]) << lane)
    }

    #[inline(always)]
    fn if_above(self, limit: Self, then: Self, otherwise: Self) -> Self {
        Self(each(|i| if self.0[i] > limit.0[i] { then.0[i] } else { otherwise.0[i] }))
    }

    #[inline(always)]
    fn store(self) -> Wide {
        self
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Portable;

/// Two numbers, which fill a register of SSE2 or NEON.
#[derive(Clone, Copy)]
pub(crate) struct Pair([f64; 2]);

impl std::ops::Mul for Pair {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self([self.0[0] * other.0[0], self.0[1] * other.0[1]])
    }
}

impl Piece for Pair {
    #[inline(always)]
    fn times_plus(self, factor: Self, term: Self) -> Self {
        let Self([first, second]) = self * factor;
        Self([first + term.0[0], second + term.0[1]])
    }

    #[inline(always)]
    fn write(self, to: &mut Wide, index: usize) {
        to.0.as_chunks_mut().0[index] = self.0;
    }
}

impl Words for [u64; LANES] {
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        each(|lane| self[lane].wrapping_add(other[lane]))
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        each(|lane| self[lane] ^ other[lane])
    }

    #[inline(always)]
    fn shift_left(self, by: u32) -> Self {
        each(|lane| self[lane] << by)
    }

    #[inline(always)]
    fn rotate_left(self, by: u32) -> Self {
        each(|lane| self[lane].rotate_left(by))
    }

    #[inline(always)]
    fn store(self) -> [u64; LANES] {
        self
    }
}

impl Simd for Portable {
    type V = Wide;
    type W = [u64; LANES];
    type P = Pair;
    const REGISTERS: usize = 4;
    const PIECES: usize = 4;

    #[inline(always)]
    fn piece(self, numbers: &Wide, index: usize) -> Pair {
        Pair(numbers.0.as_chunks().0[index])
    }

    #[inline(always)]
    fn words(self, words: &[u64; LANES]) -> Self::W {
        *words
    }

    #[inline(always)]
    fn load(self, numbers: &Wide) -> Wide {
        *numbers
    }

    #[inline(always)]
    fn splat(self, number: f64) -> Wide {
        Wide::splat(number)
    }

    #[inline(always)]
    fn pairs(self, rows: [&[f64; 2]; LANES]) -> [Wide; 2] {
        [Wide(each(|lane| rows[lane][0])), Wide(each(|lane| rows[lane][1]))]
    }

    /// Where the compiler sees these additions, it fills its registers from different sums, and shuffles all along
    /// the loop before them.
    #[inline(never)]
    fn sums(self, rows: [Pair; LANES]) -> Wide {
        Wide(each(|lane| rows[lane].0[0] + rows[lane].0[1]))
    }
}

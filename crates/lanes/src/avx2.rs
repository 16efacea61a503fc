//! Eight numbers in two AVX2 registers, whose instructions overlap.

use std::arch::x86_64::{__m256d, __m256i, _CMP_GT_OQ};

use pulp::cast;
use pulp::x86::V3;

use crate::{LANES, Piece, Simd, Vector, Wide, Words, operators};

#[derive(Clone, Copy)]
pub struct Ymm2<T = __m256d>(V3, [T; 2]);

/// One intrinsic, of the named extension, on each half of its operands.
macro_rules! halves {
    ($extension:ident . $intrinsic:ident, $first:ident $(, $rest:ident)*) => {
        Ymm2($first.0, [
            $first.0.$extension.$intrinsic($first.1[0] $(, $rest.1[0])*),
            $first.0.$extension.$intrinsic($first.1[1] $(, $rest.1[1])*),
        ])
    };
}

macro_rules! zip {
    ($intrinsic:ident, $a:ident, $b:ident) => {
        halves!(avx.$intrinsic, $a, $b)
    };
}
operators!(Ymm2, zip, _mm256_add_pd, _mm256_sub_pd, _mm256_mul_pd, _mm256_div_pd);

impl Ymm2 {
    /// All ones in the lanes that are above `limit`.
    #[inline(always)]
    fn mask(self, limit: Self) -> Self {
        let low = self.0.avx._mm256_cmp_pd::<_CMP_GT_OQ>(self.1[0], limit.1[0]);
        Self(self.0, [low, self.0.avx._mm256_cmp_pd::<_CMP_GT_OQ>(self.1[1], limit.1[1])])
    }
}

impl Vector for Ymm2 {
    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        halves!(fma._mm256_fmadd_pd, self, factor, term)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        let sign = self.0.splat(-0.0);
        halves!(avx._mm256_andnot_pd, sign, self)
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        halves!(avx._mm256_sqrt_pd, self)
    }

    #[inline(always)]
    fn above(self, limit: Self) -> u8 {
        let avx = self.0.avx;
        let [low, high] = self.mask(limit).1;
        (avx._mm256_movemask_pd(low) | avx._mm256_movemask_pd(high) << 4) as u8
    }

    #[inline(always)]
    fn if_above(self, limit: Self, then: Self, otherwise: Self) -> Self {
        let mask = self.mask(limit);
        halves!(avx._mm256_blendv_pd, otherwise, then, mask)
    }

    #[inline(always)]
    fn store(self) -> Wide {
        Wide(cast(self.1))
    }
}

#[inline(always)]
fn four_pairs(simd: V3, [a, b, c, d]: [&[f64; 2]; 4]) -> [__m256d; 2] {
    let avx = simd.avx;
    let ac = avx._mm256_set_m128d(cast(*c), cast(*a));
    let bd = avx._mm256_set_m128d(cast(*d), cast(*b));
    [avx._mm256_unpacklo_pd(ac, bd), avx._mm256_unpackhi_pd(ac, bd)]
}

/// Shuffles are cheaper than loads, so each row is loaded once, and not as two pairs.
#[inline(always)]
fn four_quads(simd: V3, [a, b, c, d]: [&[f64; 4]; 4]) -> [__m256d; 4] {
    /// Take the lower, or the upper, halves of two registers.
    const LOWER: i32 = 0x20;
    const UPPER: i32 = 0x31;
    let avx = simd.avx;
    let ab_even = avx._mm256_unpacklo_pd(cast(*a), cast(*b));
    let ab_odd = avx._mm256_unpackhi_pd(cast(*a), cast(*b));
    let cd_even = avx._mm256_unpacklo_pd(cast(*c), cast(*d));
    let cd_odd = avx._mm256_unpackhi_pd(cast(*c), cast(*d));
    [
        avx._mm256_permute2f128_pd::<LOWER>(ab_even, cd_even),
        avx._mm256_permute2f128_pd::<LOWER>(ab_odd, cd_odd),
        avx._mm256_permute2f128_pd::<UPPER>(ab_even, cd_even),
        avx._mm256_permute2f128_pd::<UPPER>(ab_odd, cd_odd),
    ]
}

#[inline(always)]
fn four_sums(simd: V3, [a, b, c, d]: [Ymm; 4]) -> __m256d {
    let avx = simd.avx;
    let ab = avx._mm256_hadd_pd(a.1, b.1);
    let cd = avx._mm256_hadd_pd(c.1, d.1);
    avx._mm256_add_pd(
        avx._mm256_blend_pd::<0b1100>(ab, cd),
        avx._mm256_permute2f128_pd::<0x21>(ab, cd),
    )
}

/// Four numbers in one register.
#[derive(Clone, Copy)]
pub struct Ymm(V3, __m256d);

impl std::ops::Mul for Ymm {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self(self.0, self.0.avx._mm256_mul_pd(self.1, other.1))
    }
}

impl Piece for Ymm {
    #[inline(always)]
    fn times_plus(self, factor: Self, term: Self) -> Self {
        Self(self.0, self.0.fma._mm256_fmadd_pd(self.1, factor.1, term.1))
    }

    #[inline(always)]
    fn write(self, to: &mut Wide, index: usize) {
        to.0.as_chunks_mut::<4>().0[index] = cast(self.1);
    }
}

impl Words for Ymm2<__m256i> {
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        halves!(avx2._mm256_add_epi64, self, other)
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        halves!(avx2._mm256_xor_si256, self, other)
    }

    #[inline(always)]
    fn shift_left(self, by: u32) -> Self {
        let by = self.0.words(&[by.into(); LANES]);
        halves!(avx2._mm256_sllv_epi64, self, by)
    }

    #[inline(always)]
    fn rotate_left(self, by: u32) -> Self {
        let rest = self.0.words(&[(64 - by).into(); LANES]);
        self.shift_left(by).xor(halves!(avx2._mm256_srlv_epi64, self, rest))
    }

    #[inline(always)]
    fn store(self) -> [u64; LANES] {
        cast(self.1)
    }
}

impl Simd for V3 {
    type V = Ymm2;
    type W = Ymm2<__m256i>;
    type P = Ymm;
    const REGISTERS: usize = 8;
    const PIECES: usize = 2;

    #[inline(always)]
    fn piece(self, numbers: &Wide, index: usize) -> Ymm {
        Ymm(self, cast(numbers.0.as_chunks::<4>().0[index]))
    }

    #[inline(always)]
    fn words(self, words: &[u64; LANES]) -> Self::W {
        Ymm2(self, cast(*words))
    }

    #[inline(always)]
    fn load(self, numbers: &Wide) -> Ymm2 {
        Ymm2(self, cast(numbers.0))
    }

    #[inline(always)]
    fn splat(self, number: f64) -> Ymm2 {
        Ymm2(self, [self.avx._mm256_set1_pd(number); 2])
    }

    #[inline(always)]
    fn pairs(self, [a, b, c, d, e, f, g, h]: [&[f64; 2]; LANES]) -> [Ymm2; 2] {
        let low = four_pairs(self, [a, b, c, d]);
        let high = four_pairs(self, [e, f, g, h]);
        [Ymm2(self, [low[0], high[0]]), Ymm2(self, [low[1], high[1]])]
    }

    #[inline(always)]
    fn quads(self, [a, b, c, d, e, f, g, h]: [&[f64; 4]; LANES]) -> [Ymm2; 4] {
        let low = four_quads(self, [a, b, c, d]);
        let high = four_quads(self, [e, f, g, h]);
        [
            Ymm2(self, [low[0], high[0]]),
            Ymm2(self, [low[1], high[1]]),
            Ymm2(self, [low[2], high[2]]),
            Ymm2(self, [low[3], high[3]]),
        ]
    }

    #[inline(always)]
    fn sums(self, [a, b, c, d, e, f, g, h]: [Ymm; LANES]) -> Ymm2 {
        Ymm2(self, [four_sums(self, [a, b, c, d]), four_sums(self, [e, f, g, h])])
    }
}

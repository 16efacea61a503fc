//! Eight numbers in one AVX-512 register.

use std::arch::x86_64::{__m256d, __m512d, __m512i, _CMP_GT_OQ};

use pulp::cast;
use pulp::x86::V4;

use crate::{LANES, Piece, Simd, Vector, Wide, Words, operators};

/// Shuffles that take the even, or the odd, 128-bit quarters of two registers.
const EVEN: i32 = 0b10_00_10_00;
const ODD: i32 = 0b11_01_11_01;

#[derive(Clone, Copy)]
pub struct Zmm<T = __m512d>(V4, T);

macro_rules! zip {
    ($intrinsic:ident, $a:ident, $b:ident) => {
        Zmm($a.0, $a.0.avx512f.$intrinsic($a.1, $b.1))
    };
}
operators!(Zmm, zip, _mm512_add_pd, _mm512_sub_pd, _mm512_mul_pd, _mm512_div_pd);

impl Vector for Zmm {
    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        Self(self.0, self.0.avx512f._mm512_fmadd_pd(self.1, factor.1, term.1))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0, self.0.avx512f._mm512_abs_pd(self.1))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0, self.0.avx512f._mm512_sqrt_pd(self.1))
    }

    #[inline(always)]
    fn above(self, limit: Self) -> u8 {
        self.0.avx512f._mm512_cmp_pd_mask::<_CMP_GT_OQ>(self.1, limit.1)
    }

    #[inline(always)]
    fn if_above(self, limit: Self, then: Self, otherwise: Self) -> Self {
        Self(self.0, self.0.avx512f._mm512_mask_blend_pd(self.above(limit), otherwise.1, then.1))
    }

    #[inline(always)]
    fn store(self) -> Wide {
        Wide(cast(self.1))
    }
}

impl Zmm {
    /// The even lanes of the two interleaved, and the odd lanes.
    #[inline(always)]
    fn unzip_lanes(self, other: Self) -> [Self; 2] {
        [zip!(_mm512_unpacklo_pd, self, other), zip!(_mm512_unpackhi_pd, self, other)]
    }

    /// The even quarters of one and then of the other, and the odd quarters.
    #[inline(always)]
    fn unzip_quarters(self, other: Self) -> [Self; 2] {
        let simd = self.0;
        let a = self.1;
        let b = other.1;
        [
            Self(simd, simd.avx512f._mm512_shuffle_f64x2::<EVEN>(a, b)),
            Self(simd, simd.avx512f._mm512_shuffle_f64x2::<ODD>(a, b)),
        ]
    }

    #[inline(always)]
    fn join(simd: V4, low: __m256d, high: __m256d) -> Self {
        let avx = simd.avx512f;
        Self(simd, avx._mm512_insertf64x4::<1>(avx._mm512_castpd256_pd512(low), high))
    }
}

impl Piece for Zmm {
    #[inline(always)]
    fn times_plus(self, factor: Self, term: Self) -> Self {
        self.mul_add(factor, term)
    }

    #[inline(always)]
    fn write(self, to: &mut Wide, _: usize) {
        *to = Vector::store(self);
    }
}

impl Words for Zmm<__m512i> {
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        zip!(_mm512_add_epi64, self, other)
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        zip!(_mm512_xor_si512, self, other)
    }

    #[inline(always)]
    fn shift_left(self, by: u32) -> Self {
        let by = self.0.words(&[by.into(); LANES]);
        zip!(_mm512_sllv_epi64, self, by)
    }

    #[inline(always)]
    fn rotate_left(self, by: u32) -> Self {
        let by = self.0.words(&[by.into(); LANES]);
        zip!(_mm512_rolv_epi64, self, by)
    }

    #[inline(always)]
    fn store(self) -> [u64; LANES] {
        cast(self.1)
    }
}

impl Simd for V4 {
    type V = Zmm;
    type W = Zmm<__m512i>;
    type P = Zmm;
    const REGISTERS: usize = 32;
    const PIECES: usize = 1;

    #[inline(always)]
    fn piece(self, numbers: &Wide, _: usize) -> Zmm {
        self.load(numbers)
    }

    #[inline(always)]
    fn words(self, words: &[u64; LANES]) -> Self::W {
        Zmm(self, cast(*words))
    }

    #[inline(always)]
    fn load(self, numbers: &Wide) -> Zmm {
        Zmm(self, cast(numbers.0))
    }

    #[inline(always)]
    fn splat(self, number: f64) -> Zmm {
        Zmm(self, self.avx512f._mm512_set1_pd(number))
    }

    #[inline(always)]
    fn pairs(self, [a, b, c, d, e, f, g, h]: [&[f64; 2]; LANES]) -> [Zmm; 2] {
        let avx = self.avx;
        let ac = avx._mm256_set_m128d(cast(*c), cast(*a));
        let eg = avx._mm256_set_m128d(cast(*g), cast(*e));
        let bd = avx._mm256_set_m128d(cast(*d), cast(*b));
        let fh = avx._mm256_set_m128d(cast(*h), cast(*f));
        Zmm::join(self, ac, eg).unzip_lanes(Zmm::join(self, bd, fh))
    }

    #[inline(always)]
    fn quads(self, [a, b, c, d, e, f, g, h]: [&[f64; 4]; LANES]) -> [Zmm; 4] {
        let ac = Zmm::join(self, cast(*a), cast(*c));
        let bd = Zmm::join(self, cast(*b), cast(*d));
        let eg = Zmm::join(self, cast(*e), cast(*g));
        let fh = Zmm::join(self, cast(*f), cast(*h));
        let low = ac.unzip_lanes(bd);
        let high = eg.unzip_lanes(fh);
        let even = low[0].unzip_quarters(high[0]);
        let odd = low[1].unzip_quarters(high[1]);
        [even[0], odd[0], even[1], odd[1]]
    }

    #[inline(always)]
    fn transposed(self, [a, b, c, d, e, f, g, h]: [&Wide; LANES]) -> [Zmm; LANES] {
        /// Every other column, from those columns of each two neighbouring rows.
        #[inline(always)]
        fn gather(ab: Zmm, cd: Zmm, ef: Zmm, gh: Zmm) -> [Zmm; 4] {
            let low = ab.unzip_quarters(cd);
            let high = ef.unzip_quarters(gh);
            let [first, third] = low[0].unzip_quarters(high[0]);
            let [second, fourth] = low[1].unzip_quarters(high[1]);
            [first, second, third, fourth]
        }
        let ab = self.load(a).unzip_lanes(self.load(b));
        let cd = self.load(c).unzip_lanes(self.load(d));
        let ef = self.load(e).unzip_lanes(self.load(f));
        let gh = self.load(g).unzip_lanes(self.load(h));
        let even = gather(ab[0], cd[0], ef[0], gh[0]);
        let odd = gather(ab[1], cd[1], ef[1], gh[1]);
        [even[0], odd[0], even[1], odd[1], even[2], odd[2], even[3], odd[3]]
    }

    #[inline(always)]
    fn sums(self, [a, b, c, d, e, f, g, h]: [Zmm; LANES]) -> Zmm {
        #[inline(always)]
        fn add([even, odd]: [Zmm; 2]) -> Zmm {
            even + odd
        }
        let low = add(add(a.unzip_lanes(b)).unzip_quarters(add(c.unzip_lanes(d))));
        let high = add(add(e.unzip_lanes(f)).unzip_quarters(add(g.unzip_lanes(h))));
        add(low.unzip_quarters(high))
    }
}

//! A distribution of values, in bounded memory, that merges exactly.
//!
//! A value's bin is its sign, its exponent and the first nine bits of its mantissa, so a bin is under 0.2%
//! wide. Bins come in pages of four octaves, and only occupied pages exist. Within a page the values
//! are integers times one power of two, so their sums are exact.

use std::borrow::Cow;
use std::collections::BTreeMap;

use hdrhistogram::serialization::{Deserializer, Serializer, V2Serializer};
use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};
use report::{Moments, Real, Tail};

/// The bits of a value below those of its bin.
pub(crate) const BIN_SHIFT: u32 = 43;
/// A score that is not finite has overflowed, so its square has at least.
pub const OVERFLOW: f64 = 1e154;
/// What stands for −∞ among the values. Any value that is not finite would rank above all others.
pub const LOWEST: f64 = f64::MIN;
const BINS_IN_PAGE: u64 = 2048;
const OCTAVES_IN_PAGE: u64 = 4;
/// The pages from this one on are of negative values, whose sign bit is the top of a page's number.
const FIRST_NEGATIVE_PAGE: u64 = 512;
/// Every f64 is a whole number of units of 2 to this power.
const UNIT: i32 = -1075;

type Counts = hdrhistogram::Histogram<u64>;

/// The counts of some values in narrow bins, with their exact sums.
#[derive(Clone, Debug, Default)]
pub struct Histogram {
    /// The number of values.
    pub count: u64,
    /// How many are 0.
    pub zeros: u64,
    /// How many are not finite.
    pub diverged: u64,
    /// The least and the greatest finite value.
    pub range: Option<[f64; 2]>,
    /// The pages that hold a value, by number.
    pub pages: BTreeMap<u64, Page>,
}

/// Four octaves of values.
#[derive(Clone, Debug, Default)]
pub struct Page {
    /// The counts, run-length coded: a run keeps thousands of pages, and most bins are empty.
    pub packed: Vec<u8>,
    /// The sum of the values' sizes, in the page's unit.
    pub sum: u128,
    /// The sums of the low and of the high 64 bits of their squares.
    pub squares: [u128; 2],
}

impl Histogram {
    /// Adds values. Any that is not finite counts as having diverged.
    pub fn record(&mut self, values: &[f64]) {
        let mut open = BTreeMap::new();
        for &value in values {
            if !value.is_finite() {
                self.diverged += 1;
                continue;
            }
            self.widen([value + 0.0; 2]);
            if value == 0.0 {
                self.zeros += 1;
                continue;
            }
            let bin = value.to_bits() >> BIN_SHIFT;
            let (page, counts) = open.entry(bin / BINS_IN_PAGE).or_insert_with_key(|number| {
                let page = self.pages.remove(number).unwrap_or_default();
                let counts = page.counts();
                (page, counts)
            });
            *counts += bin % BINS_IN_PAGE;
            page.add_to_sums(value.abs());
        }
        self.count += values.len() as u64;
        for (number, (page, counts)) in open {
            self.pages.insert(number, Page { packed: pack(&counts), ..page });
        }
    }

    /// Adds the values of another histogram.
    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.zeros += other.zeros;
        self.diverged += other.diverged;
        other.range.into_iter().for_each(|range| self.widen(range));
        for (&number, theirs) in &other.pages {
            self.pages.entry(number).or_default().merge(theirs);
        }
    }

    /// Whether any value is under 0.
    pub fn has_negative(&self) -> bool {
        self.range.is_some_and(|[least, _]| least < 0.0)
    }

    /// The histogram of the values without their signs. Its least value is only known to be 0 or more.
    pub fn sizes(&self) -> Cow<'_, Self> {
        let Some([least, most]) = self.range.filter(|_| self.has_negative()) else {
            return Cow::Borrowed(self);
        };
        let mut pages = BTreeMap::<u64, Page>::new();
        for (number, page) in &self.pages {
            pages.entry(number % FIRST_NEGATIVE_PAGE).or_default().merge(page);
        }
        let range = Some([(-most).max(0.0), most.max(-least)]);
        Cow::Owned(Self { range, pages, ..*self })
    }

    /// The mean, its standard error and the extremes.
    pub fn moments(&self) -> Moments {
        let [min, max] = self.range.unwrap_or([f64::NAN; 2]).map(Real);
        let diverged = self.diverged;
        if min.0 == LOWEST {
            let max = if diverged > 0 { Real::NULL } else { max };
            return Moments {
                mean: Real::NULL,
                std_error: Real::NULL,
                min: Real::NULL,
                max,
                diverged,
            };
        } else if self.count == 0 || diverged > 0 {
            return Moments {
                mean: Real::NULL,
                std_error: Real::NULL,
                min,
                max: Real::NULL,
                diverged,
            };
        }
        let mut sum = BigInt::ZERO;
        let mut squares = BigInt::ZERO;
        let n = BigInt::from(self.count);
        for (number, page) in &self.pages {
            let [low, high] = page.squares.map(BigInt::from);
            let shift = number % FIRST_NEGATIVE_PAGE * OCTAVES_IN_PAGE;
            let sign = if *number < FIRST_NEGATIVE_PAGE { 1 } else { -1 };
            sum += (BigInt::from(page.sum) << shift) * sign;
            squares += (low + (high << 64)) << (2 * shift);
        }
        let variance = || (&n * squares - &sum * &sum) / (&n * &n * (self.count - 1));
        let std_error = if self.count > 1 { from_units(&variance().sqrt()) } else { f64::NAN };
        Moments {
            mean: Real(from_units(&(sum / n))),
            std_error: Real(std_error),
            min,
            max,
            diverged,
        }
    }

    /// Points (value, how many are above it), ascending: about 20 through the bulk, and then 10 for
    /// each factor of ten in the count. With negative values the lower tail gets as many.
    pub fn tail(&self) -> Tail {
        let mut points = Vec::<(f64, u64)>::new();
        let mut above = self.count;
        for ([_, top], count) in self.bins().filter(|(bin, _)| bin[1].is_finite()) {
            above -= count;
            let below = |last: u64| if self.has_negative() { self.count - last } else { last };
            let is_due =
                |last: u64| last - above >= (self.count / 20).min(last.min(below(last)) / 5);
            if points.last().is_none_or(|last| is_due(last.1)) || above == self.diverged {
                points.push((top, above));
            }
        }
        points
    }

    /// The least and the greatest that the value of each rank can be. A rank outside 1..=n has NaN.
    pub(crate) fn bins_at<const N: usize>(&self, ranks: [u64; N]) -> [[f64; 2]; N] {
        let mut found = [[f64::NAN; 2]; N];
        let mut below = 0;
        for (bin, count) in self.bins() {
            for (found, &rank) in found.iter_mut().zip(&ranks) {
                match self.range {
                    _ if rank <= below || rank > below + count => {}
                    Some([min, _]) if rank == 1 => *found = [min; 2],
                    Some([_, max]) if rank == self.count - self.diverged => *found = [max; 2],
                    _ => *found = bin,
                }
            }
            below += count;
        }
        found
    }

    /// The occupied bins, ascending, each with its ends and its count.
    pub fn bins(&self) -> impl Iterator<Item = ([f64; 2], u64)> {
        let [min, max] = self.range.unwrap_or_default();
        let of_page = move |(number, page): (&u64, &Page)| {
            let counts = page.counts();
            let bins = counts.iter_recorded().map(|slot| {
                let ends = ends_of(number * BINS_IN_PAGE + slot.value_iterated_to());
                (ends.map(|end| end.clamp(min, max)), slot.count_at_value())
            });
            Vec::from_iter(bins)
        };
        let negative = self.pages.range(FIRST_NEGATIVE_PAGE..).flat_map(of_page).rev();
        let positive = self.pages.range(..FIRST_NEGATIVE_PAGE).flat_map(of_page);
        let all = negative.chain([([0.0; 2], self.zeros)]).chain(positive);
        all.chain([([f64::INFINITY; 2], self.diverged)]).filter(|bin| bin.1 > 0)
    }

    fn widen(&mut self, [low, high]: [f64; 2]) {
        let [min, max] = self.range.unwrap_or([low, high]);
        self.range = Some([min.min(low), max.max(high)]);
    }
}

/// The least and the greatest value of a bin.
fn ends_of(bin: u64) -> [f64; 2] {
    let [near, far] = [bin << BIN_SHIFT, ((bin + 1) << BIN_SHIFT) - 1].map(f64::from_bits);
    [near.min(far), near.max(far)]
}

impl Page {
    fn merge(&mut self, other: &Self) {
        self.packed = pack(&(self.counts() + other.counts()));
        self.sum += other.sum;
        self.squares = [0, 1].map(|half| self.squares[half] + other.squares[half]);
    }

    fn counts(&self) -> Counts {
        if self.packed.is_empty() {
            // Three figures give each of 2048 slots a count of its own.
            return Counts::new_with_max(BINS_IN_PAGE - 1, 3).expect("the bounds are valid");
        }
        Deserializer::new().deserialize(&mut &self.packed[..]).expect("`pack` wrote it")
    }

    fn add_to_sums(&mut self, value: f64) {
        let exponent = value.to_bits() >> 52;
        let mantissa = value.to_bits() % (1 << 52);
        let significand = mantissa | u64::from(exponent > 0) << 52;
        let whole = u128::from(significand << (exponent.max(1) % OCTAVES_IN_PAGE));
        self.sum += whole;
        self.squares[0] += (whole * whole) % (1 << 64);
        self.squares[1] += (whole * whole) >> 64;
    }
}

fn pack(counts: &Counts) -> Vec<u8> {
    let mut packed = Vec::new();
    V2Serializer::new().serialize(counts, &mut packed).expect("a vector takes any bytes");
    packed
}

fn from_units(units: &BigInt) -> f64 {
    let dropped = units.bits().saturating_sub(128);
    let size = (units.abs() >> dropped).to_f64().unwrap_or(f64::NAN);
    libm::scalbn(if units.is_negative() { -size } else { size }, dropped as i32 + UNIT)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    fn of(values: &[f64]) -> Histogram {
        let mut histogram = Histogram::default();
        histogram.record(values);
        histogram
    }

    fn scattered() -> Vec<f64> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
        let positive = (0..3000).map(|_| 10f64.powf(rng.random_range(-300.0..300.0)));
        let signed = positive.zip([1.0, 1.0, -1.0].iter().cycle()).map(|(size, sign)| size * sign);
        signed.chain([0.0, -0.0, 1.0, 1.0]).collect()
    }

    #[test]
    fn every_rank_is_bracketed_to_two_parts_in_a_thousand() {
        let histogram = of(&scattered());
        let mut sorted = scattered();
        linalg::sort(&mut sorted);
        for (rank, &value) in (1..).zip(&sorted).step_by(77) {
            let [[low, high]] = histogram.bins_at([rank]);
            assert!(low <= value && value <= high && high - low <= value.abs() * 0.002, "{rank}");
        }
        for (value, above) in histogram.tail() {
            assert_eq!(sorted.iter().filter(|other| **other > value).count() as u64, above);
        }
    }

    #[test]
    fn any_split_and_order_gives_the_same_digits() {
        let values = scattered();
        let mut merged = Histogram::default();
        values.chunks(701).rev().for_each(|part| merged.merge(&of(part)));
        assert_eq!(format!("{merged:?}"), format!("{:?}", of(&values)));
    }

    #[test]
    fn moments_do_not_cancel_or_overflow() {
        for (offset, unit) in [
            (0.0, 1.0),
            (-2.5, 1.0),
            (-1e15, 1.0),
            (1e15, 1.0),
            (0.0, 2f64.powi(1000)),
            (0.0, 2f64.powi(-1000)),
        ] {
            let moments = of(&[1.0, 2.0, 3.0, 6.0].map(|value| offset + value * unit)).moments();
            assert_eq!(moments.mean.0, offset + 3.0 * unit);
            assert!((moments.std_error.0 / unit - (14.0f64 / 12.0).sqrt()).abs() < 1e-15);
        }
        assert_eq!(of(&[0.1; 7]).moments().mean.0, 0.1);
        assert_eq!(of(&[0.1; 7]).moments().std_error.0, 0.0);
    }
}

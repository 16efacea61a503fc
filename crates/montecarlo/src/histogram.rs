//! A distribution of values from 0 to ∞, in bounded memory, that merges exactly.
//!
//! A value's bin is its exponent and the first nine bits of its mantissa, so a bin is under 0.2%
//! wide. Bins come in pages of four octaves, and only occupied pages exist. Within a page the values
//! are integers times one power of two, so their sums are exact.

use std::collections::BTreeMap;

use hdrhistogram::serialization::{Deserializer, Serializer, V2Serializer};
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use report::{Moments, Real, Tail};

/// The bits of a value below those of its bin.
pub(crate) const BIN_SHIFT: u32 = 43;
/// A score that is not finite has overflowed, so its square has at least.
pub const OVERFLOW: f64 = 1e154;
const BINS_IN_PAGE: u64 = 2048;
const OCTAVES_IN_PAGE: u64 = 4;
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
    /// The sum of the values, in the page's unit.
    pub sum: u128,
    /// The sums of the low and of the high 64 bits of their squares.
    pub squares: [u128; 2],
}

impl Histogram {
    /// Adds values, each at least 0 or else not finite.
    pub fn record(&mut self, values: &[f64]) {
        let mut open = BTreeMap::new();
        for &value in values {
            if !value.is_finite() {
                self.diverged += 1;
                continue;
            }
            self.widen([value; 2]);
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
            page.add_to_sums(value);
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
            let page = self.pages.entry(number).or_default();
            page.packed = pack(&(page.counts() + theirs.counts()));
            page.sum += theirs.sum;
            page.squares = [0, 1].map(|half| page.squares[half] + theirs.squares[half]);
        }
    }

    /// The mean, its standard error and the extremes.
    pub fn moments(&self) -> Moments {
        let [min, max] = self.range.unwrap_or([f64::NAN; 2]).map(Real);
        let diverged = self.diverged;
        if self.count == 0 || diverged > 0 {
            return Moments {
                mean: Real::NULL,
                std_error: Real::NULL,
                min,
                max: Real::NULL,
                diverged,
            };
        }
        let mut sum = BigUint::ZERO;
        let mut squares = BigUint::ZERO;
        let n = BigUint::from(self.count);
        for (number, page) in &self.pages {
            let [low, high] = page.squares.map(BigUint::from);
            let shift = number * OCTAVES_IN_PAGE;
            sum += BigUint::from(page.sum) << shift;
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
    /// each factor of ten in the count.
    pub fn tail(&self) -> Tail {
        let mut points = Vec::<(f64, u64)>::new();
        let mut above = self.count;
        for ([_, top], count) in self.bins().filter(|(bin, _)| bin[1].is_finite()) {
            above -= count;
            let is_due = |last: u64| last - above >= (self.count / 20).min(last / 5);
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
        let positive = self.pages.iter().flat_map(move |(number, page)| {
            let counts = page.counts();
            let bins = counts.iter_recorded().map(|slot| {
                let bin = number * BINS_IN_PAGE + slot.value_iterated_to();
                let ends = [bin << BIN_SHIFT, ((bin + 1) << BIN_SHIFT) - 1];
                (ends.map(|end| f64::from_bits(end).clamp(min, max)), slot.count_at_value())
            });
            Vec::from_iter(bins)
        });
        let all = [([0.0; 2], self.zeros)].into_iter().chain(positive);
        all.chain([([f64::INFINITY; 2], self.diverged)]).filter(|bin| bin.1 > 0)
    }

    fn widen(&mut self, [low, high]: [f64; 2]) {
        let [min, max] = self.range.unwrap_or([low, high]);
        self.range = Some([min.min(low), max.max(high)]);
    }
}

impl Page {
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

fn from_units(units: &BigUint) -> f64 {
    let dropped = units.bits().saturating_sub(128);
    libm::scalbn((units >> dropped).to_f64().unwrap_or(f64::NAN), dropped as i32 + UNIT)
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
        positive.chain([0.0, 0.0, 1.0, 1.0]).collect()
    }

    #[test]
    fn every_rank_is_bracketed_to_two_parts_in_a_thousand() {
        let histogram = of(&scattered());
        let mut sorted = scattered();
        sorted.sort_by(f64::total_cmp);
        for (rank, &value) in (1..).zip(&sorted).step_by(77) {
            let [[low, high]] = histogram.bins_at([rank]);
            assert!(low <= value && value <= high && high <= low * 1.002, "{rank}");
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
        for (offset, unit) in
            [(0.0, 1.0), (1e15, 1.0), (0.0, 2f64.powi(1000)), (0.0, 2f64.powi(-1000))]
        {
            let moments = of(&[1.0, 2.0, 3.0, 6.0].map(|value| offset + value * unit)).moments();
            assert_eq!(moments.mean.0, offset + 3.0 * unit);
            assert!((moments.std_error.0 / unit - (14.0f64 / 12.0).sqrt()).abs() < 1e-15);
        }
        assert_eq!(of(&[0.1; 7]).moments().mean.0, 0.1);
        assert_eq!(of(&[0.1; 7]).moments().std_error.0, 0.0);
    }
}

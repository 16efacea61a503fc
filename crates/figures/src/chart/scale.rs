//! Values into distances along an axis.
//!
//! A logarithmic axis has no place for 0 or ∞, and a bound 10⁶ above the data would flatten them.
//! So an axis may be broken: into a slot for 0, the data, what is far above them, and a slot for ∞.

use super::{Axis, Spacing, font};
use crate::number::{power_of_ten, typeset, whole};

pub(super) const TICK_SIZE: u32 = 11;
/// The width of a break.
pub(super) const GAP: f64 = 4.0;
const SLOT: f64 = 15.0;
/// The axis breaks if the data would get less of it than this, and they then get the second share.
const LEAST_SHARE: f64 = 0.45;
const SHARE: f64 = 0.56;

pub(super) struct Scale {
    is_log: bool,
    stretches: Vec<Stretch>,
    zero: Option<f64>,
    infinity: Option<f64>,
    pub length: f64,
    pub ticks: Vec<Tick>,
    /// The middle of each break.
    pub breaks: Vec<f64>,
}

/// A minor tick has no label.
pub(super) struct Tick {
    pub at: f64,
    pub label: String,
}

/// A part of an axis that is linear in the values, or in their logarithms.
struct Stretch {
    values: [f64; 2],
    places: [f64; 2],
}

/// What an axis must hold.
#[derive(Default)]
pub(super) struct Values {
    pub subject: Vec<f64>,
    pub context: Vec<f64>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Across,
    Up,
}

impl Scale {
    pub fn new(axis: &Axis, values: &Values, length: f64, direction: Direction) -> Self {
        let is_log = axis.spacing == Spacing::Log;
        let all = || values.subject.iter().chain(&values.context).copied();
        let zero = (is_log && all().any(|value| value == 0.0)).then_some(SLOT / 2.0);
        let infinity = all().any(|value| value == f64::INFINITY).then_some(length - SLOT / 2.0);
        let start = zero.map_or(0.0, |_| SLOT + GAP);
        let end = infinity.map_or(length, |_| length - SLOT - GAP);

        let ranges = match &axis.spacing {
            Spacing::Names(names) => vec![[-0.4, names.len() as f64 - 0.6]],
            Spacing::Linear => vec![linear_range(all())],
            Spacing::Log => {
                let near = values.subject.iter().copied().filter(|value| *value <= axis.ceiling);
                log_ranges(near.map(f64::log10), &Vec::from_iter(all().map(f64::log10)))
            }
        };
        let middle = (ranges.len() > 1).then_some(start + SHARE * (end - start));
        let places = middle.map_or(vec![[start, end]], |middle| {
            vec![[start, middle - GAP / 2.0], [middle + GAP / 2.0, end]]
        });
        let stretches = Vec::from_iter(
            ranges.into_iter().zip(places).map(|(values, places)| Stretch { values, places }),
        );

        let slot = |at: Option<f64>, label: &str| at.map(|at| Tick { at, label: label.into() });
        let ticks = stretches.iter().flat_map(|stretch| match &axis.spacing {
            Spacing::Names(names) => stretch.name_ticks(names),
            Spacing::Linear => stretch.linear_ticks(),
            Spacing::Log => stretch.log_ticks(direction),
        });
        let ticks = slot(zero, "0").into_iter().chain(ticks).chain(slot(infinity, "∞")).collect();
        let breaks = [zero.map(|_| start - GAP / 2.0), middle, infinity.map(|_| end + GAP / 2.0)];
        let breaks = breaks.into_iter().flatten().collect();
        Self { is_log, stretches, zero, infinity, length, ticks, breaks }
    }

    /// How far along the axis a value lies. What is off the axis comes to its end.
    pub fn place(&self, value: f64) -> f64 {
        let value = if self.is_log { value.log10() } else { value };
        match self.stretches.iter().find(|stretch| value <= stretch.values[1]) {
            _ if value == f64::NEG_INFINITY => self.zero.unwrap_or(0.0),
            Some(stretch) => stretch.place(value),
            None => self.infinity.unwrap_or(self.length),
        }
    }

    /// Whether the scale changes part of the way along.
    pub fn is_squeezed(&self) -> bool {
        self.stretches.len() > 1
    }
}

impl Stretch {
    fn unit(&self) -> f64 {
        (self.places[1] - self.places[0]) / (self.values[1] - self.values[0])
    }

    fn place(&self, value: f64) -> f64 {
        self.places[0] + (value - self.values[0]).max(0.0) * self.unit()
    }

    fn tick(&self, value: f64, label: String) -> Tick {
        Tick { at: self.place(value), label }
    }

    fn log_ticks(&self, direction: Direction) -> Vec<Tick> {
        let [low, high] = self.values;
        let (first, last) = (low.ceil() as i32, high.floor() as i32);
        let widest = [first, last].map(|end| font::width(&power_of_ten(end), TICK_SIZE));
        let room = match direction {
            Direction::Across => widest[0].max(widest[1]) + 9.0,
            Direction::Up => 17.0,
        };
        let strides = [1, 2, 3, 4, 5, 10, 20, 50, 100, 200].into_iter();
        let stride = { strides }.find(|&n| f64::from(n) * self.unit() >= room).unwrap_or(300);
        // Round exponents read best, but it takes two labels to show a scale.
        let round = (first..=last).filter(|exponent| exponent % stride == 0).count() >= 2;
        let origin = if round { 0 } else { first };
        let decade = |exponent: i32| {
            let is_labelled = (exponent - origin) % stride == 0;
            let label = if is_labelled { power_of_ten(exponent) } else { String::new() };
            (is_labelled || self.unit() > 4.0).then(|| self.tick(exponent.into(), label))
        };
        let between = (first - 1..=last)
            .flat_map(|exponent| (2..10).map(move |n| f64::from(exponent) + f64::from(n).log10()))
            .filter(|value| stride == 1 && self.unit() > 28.0 && (low..high).contains(value));
        let between = between.map(|value| self.tick(value, String::new()));
        (first..=last).filter_map(decade).chain(between).collect()
    }

    fn linear_ticks(&self) -> Vec<Tick> {
        const ROOM: f64 = 42.0;
        let least = ROOM / self.unit();
        let exponent = least.log10().floor() as i32;
        let power = 10f64.powi(exponent);
        let lead = [1, 2, 5].into_iter().find(|&n| n as f64 * power >= least).unwrap_or(10_i64);
        let step = lead as f64 * power;
        let tick = |n: i64| {
            // By way of decimal digits, so that 3 × 0.1 reads 0.3.
            let value: f64 =
                format!("{}e{exponent}", n.saturating_mul(lead)).parse().unwrap_or(0.0);
            let label = if value >= 1.0 && value.fract() == 0.0 || value == 0.0 {
                whole(value as u64)
            } else {
                format!("{value:?}")
            };
            self.tick(value, typeset(&label))
        };
        let [low, high] = self.values.map(|end| end / step);
        (low.ceil() as i64..=high.floor() as i64).map(tick).collect()
    }

    fn name_ticks(&self, names: &[String]) -> Vec<Tick> {
        let stride = (f64::from(TICK_SIZE + 1) / self.unit()).ceil().max(1.0) as usize;
        let named = names.iter().enumerate().step_by(stride);
        named.map(|(n, name)| self.tick(n as f64, name.clone())).collect()
    }
}

fn extent(values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    let finite = values.filter(|value| value.is_finite()).map(|value| [value; 2]);
    finite.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

fn padded([low, high]: [f64; 2], share: f64) -> [f64; 2] {
    let margin = if high > low { share * (high - low) } else { 0.5 };
    [low - margin, high + margin]
}

fn linear_range(values: impl Iterator<Item = f64>) -> [f64; 2] {
    padded(extent(values).unwrap_or([0.0, 1.0]), 0.05)
}

/// One range of exponents, or two if the rest would leave what is `near` too little of the axis.
fn log_ranges(near: impl Iterator<Item = f64>, all: &[f64]) -> Vec<[f64; 2]> {
    // Two powers of ten at least, for their labels.
    let decades = |[low, high]: [f64; 2]| {
        if high.floor() > low.ceil() { [low, high] } else { [low.floor(), high.ceil()] }
    };
    let [low, high] = extent(all.iter().copied()).unwrap_or([0.0, 1.0]);
    let broken = extent(near).and_then(|[_, top]| {
        let lower = padded(decades([low, top]), 0.08);
        let upper = extent(all.iter().copied().filter(|value| *value > lower[1]))?;
        let upper = padded(decades(upper), 0.1);
        let is_flat = lower[1] - lower[0] < LEAST_SHARE * (upper[1] - lower[0]);
        is_flat.then(|| vec![lower, [upper[0].max(lower[1]), upper[1]]])
    });
    broken.unwrap_or_else(|| vec![padded(decades([low, high]), 0.05)])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log_scale(subject: &[f64], context: &[f64]) -> Scale {
        let values = Values { subject: subject.into(), context: context.into() };
        Scale::new(&Axis::new("", Spacing::Log), &values, 200.0, Direction::Up)
    }

    #[test]
    fn a_distant_bound_does_not_flatten_the_data() {
        let scale = log_scale(&[1e-4, 1e-2], &[1e4, 1e8]);
        assert!(scale.place(1e-2) - scale.place(1e-4) > 90.0);
        assert!(scale.place(1e-2) < scale.breaks[0] && scale.breaks[0] < scale.place(1e4));
        assert!(!log_scale(&[1e-4, 1e-2], &[0.1]).is_squeezed());
    }

    #[test]
    fn every_label_stands_at_its_value() {
        let scale = log_scale(&[0.0, 1e-18, 1e-15, f64::INFINITY], &[]);
        let at = |label| scale.ticks.iter().find(|tick| tick.label == label).unwrap().at;
        let places = [0.0, 1e-18, 1e-15, f64::INFINITY].map(|value| scale.place(value));
        assert_eq!(["0", "10⁻¹⁸", "10⁻¹⁵", "∞"].map(at), places);
        assert!(places.is_sorted() && scale.breaks.len() == 2);
    }
}

//! Values into distances along an axis.
//!
//! A logarithmic axis has no place for 0 or ∞, and a bound 10⁶ above the data would flatten them.
//! So an axis may be broken: into a slot for 0, the data, what is far above them, and a slot for ∞.

use super::ticks::{self, Direction, Tick};
use super::{Axis, Spacing};

/// The width of a break.
pub(super) const GAP: f64 = 4.0;
/// The length that 0 or ∞ gets.
pub(super) const SLOT: f64 = 15.0;
/// The axis breaks if the data would get less of it than this, and they then get the second share.
const LEAST_SHARE: f64 = 0.35;
const SHARE: f64 = 0.56;
/// Any range of this many decades holds two of the ticks at 1, 2 and 5.
const LEAST_DECADES: f64 = 0.7;
/// What lies further than this off an axis is drawn as if it lay here.
const FAR: f64 = 1e5;

pub(super) struct Scale {
    is_log: bool,
    /// Whether it has limits, which values may lie beyond.
    pub is_limited: bool,
    stretches: Vec<Stretch>,
    zero: Option<f64>,
    infinity: Option<f64>,
    pub length: f64,
    pub ticks: Vec<Tick>,
    /// The middle of each break.
    pub breaks: Vec<f64>,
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

impl Scale {
    pub fn new(axis: &Axis, values: &Values, length: f64, direction: Direction) -> Self {
        let limits = axis.limits.map(|ends| Values { subject: ends.into(), context: Vec::new() });
        let is_limited = limits.is_some();
        let values = limits.as_ref().unwrap_or(values);
        let all = || values.subject.iter().chain(&values.context).copied();
        let span = extent(all()).filter(|_| all().all(f64::is_finite));
        // Powers of ten would show nothing of values that differ by a few percent.
        let is_narrow = span.is_some_and(|[low, high]| match is_limited {
            true => low <= 0.0 || (high / low).log10() < LEAST_DECADES,
            false => high > low * 1.0001 && high < low * 2.0,
        });
        let spacing = if is_narrow && axis.spacing == Spacing::Log {
            &Spacing::Linear
        } else {
            &axis.spacing
        };
        let is_log = *spacing == Spacing::Log;
        let zero = (is_log && all().any(|value| value == 0.0)).then_some(SLOT / 2.0);
        let infinity = all().any(|value| value == f64::INFINITY).then_some(length - SLOT / 2.0);
        let start = zero.map_or(0.0, |_| SLOT + GAP);
        let end = infinity.map_or(length, |_| length - SLOT - GAP);

        let ranges = match (spacing, axis.limits) {
            (_, Some(ends)) => vec![if is_log { ends.map(f64::log10) } else { ends }],
            (Spacing::Names(names), _) => vec![[-0.4, names.len() as f64 - 0.6]],
            (Spacing::Linear, _) => vec![linear_range(all())],
            (Spacing::Log, _) => {
                let near = values.subject.iter().copied().map(f64::log10);
                log_ranges(near, &Vec::from_iter(all().map(f64::log10)))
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
        let inner = stretches.iter().flat_map(|stretch| {
            let ticks = match spacing {
                Spacing::Names(names) => ticks::named(names, stretch.unit()),
                Spacing::Linear => ticks::linear(stretch.values, stretch.unit(), direction),
                Spacing::Log => ticks::logarithmic(stretch.values, stretch.unit(), direction),
            };
            ticks.into_iter().map(|tick| Tick { at: stretch.place(tick.at), ..tick })
        });
        let slots = slot(zero, "0").into_iter().chain(slot(infinity, "∞"));
        let mut ticks = Vec::from_iter(slots.chain(inner));
        if !matches!(spacing, Spacing::Names(_)) {
            ticks::uncrowd(&mut ticks, direction);
        }
        let breaks = [zero.map(|_| start - GAP / 2.0), middle, infinity.map(|_| end + GAP / 2.0)];
        let breaks = breaks.into_iter().flatten().collect();
        Self { is_log, is_limited, stretches, zero, infinity, length, ticks, breaks }
    }

    /// How far along the axis a value lies. What is off one with no limits comes to its end.
    pub fn place(&self, value: f64) -> f64 {
        let value = if self.is_log { value.log10() } else { value };
        match self.stretches.iter().find(|stretch| value <= stretch.values[1]) {
            _ if value == f64::NEG_INFINITY => self.zero.unwrap_or(0.0),
            _ if self.is_limited && value.is_finite() => {
                self.stretches[0].place(value).clamp(-FAR, FAR)
            }
            Some(stretch) => stretch.place(value).max(stretch.places[0]),
            None => self.infinity.unwrap_or(self.length),
        }
    }

    pub fn has_slot_for_zero(&self) -> bool {
        self.zero.is_some()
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
        self.places[0] + (value - self.values[0]) * self.unit()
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
    let widened = |[low, high]: [f64; 2], least: f64| {
        let lack = (least - (high - low)).max(0.0);
        [low - lack / 2.0, high + lack / 2.0]
    };
    let [low, high] = extent(all.iter().copied()).unwrap_or([0.0, 1.0]);
    let broken = extent(near).and_then(|[_, top]| {
        let lower = padded(widened([low, top], LEAST_DECADES), 0.08);
        let upper = extent(all.iter().copied().filter(|value| *value > lower[1]))?;
        let is_flat = lower[1] - lower[0] < LEAST_SHARE * (upper[1] - lower[0]);
        let upper = padded(widened(upper, lower[1] - lower[0]), 0.1);
        is_flat.then(|| vec![lower, [upper[0].max(lower[1]), upper[1]]])
    });
    broken.unwrap_or_else(|| vec![padded(widened([low, high], LEAST_DECADES), 0.05)])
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

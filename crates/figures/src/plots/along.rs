//! What a sweep runs along: a swept key, or the mixing time or another quantity that the key sets.

use report::Case;
use serde_json::Value;

use crate::chart::{Axis, Spacing};
use crate::names::distinct;
use crate::{Result, Selection, names, swept};

const MIXING_TIME: &str = "mixing-time";
const NO_SWEEP: &str = "a sweep needs cases that differ, and these do not; list values under \
                        [sweep] in the experiment, or choose more cases";
const NO_MIXING_TIME: &str = "--against mixing-time needs a swept key that changes it, such as \
                              sampling.stay; a chain of over 500 states has one only beside the \
                              paper or sample bound";

/// What the x axis shows.
pub(super) struct Along<'a> {
    pub key: &'a str,
    values: Vec<&'a Value>,
    is_mixing_time: bool,
    /// A quantity of `run.exponents`, and what an axis calls it.
    pub quantity: Option<(&'a str, String)>,
    spacing: Spacing,
}

impl<'a> Along<'a> {
    pub fn new(selection: &Selection<'a>, asked: Option<&str>) -> Result<Self> {
        let keys = selection.free_keys();
        let mut fitted = selection.cases.iter().take(1).flat_map(|case| case.against.keys());
        if let Some(name) = fitted.find(|name| asked.is_none_or(|asked| asked == *name)) {
            return Self::of_quantity(selection, name);
        }
        let numbers = |key: &str| -> Option<Vec<f64>> {
            selection.values(key).into_iter().map(number).collect()
        };
        // Seeds are numbers, but a line through them means nothing.
        let is_quantity = |key: &str| numbers(key).is_some() && !key.ends_with("seed");
        let longest = keys.iter().max_by_key(|key| (is_quantity(key), selection.values(key).len()));
        let longest = *longest.ok_or(NO_SWEEP)?;
        let mixing_key = keys.iter().copied().find(|key| sets_mixing_time(selection, key));
        let (key, is_mixing_time) = match asked {
            // The probability of staying crowds near 1, where all that matters happens.
            None => (longest, longest == "sampling.stay" && mixing_key == Some(longest)),
            Some(MIXING_TIME) => (mixing_key.ok_or(NO_MIXING_TIME)?, true),
            Some(asked) => {
                let fitted = selection.cases[0].against.keys().map(String::as_str);
                let known = distinct(keys.iter().copied().chain(fitted)).join(", ");
                let refusal = format!(
                    "--against {asked} is not swept, and not in run.exponents; choose {known}"
                );
                (keys.iter().copied().find(|key| *key == asked).ok_or(refusal)?, false)
            }
        };
        let values = selection.values(key);
        let spacing = match numbers(key) {
            _ if is_mixing_time => Spacing::Log,
            Some(numbers) if suits_log(numbers.clone()) => Spacing::Log,
            Some(_) => Spacing::Linear,
            None => Spacing::Names(
                values.iter().map(|value| swept::value(selection.report, key, value)).collect(),
            ),
        };
        Ok(Self { key, values, is_mixing_time, quantity: None, spacing })
    }

    /// Along the swept key that changes a quantity by the greatest factor.
    fn of_quantity(selection: &Selection<'a>, name: &'a str) -> Result<Self> {
        let range = |key: &str| {
            let mut others = selection.free_keys();
            others.retain(|other| *other != key);
            let values = || {
                selection.groups(&others).swap_remove(0).into_iter().map(|case| case.against[name])
            };
            values().fold(0.0, f64::max) / values().fold(f64::INFINITY, f64::min)
        };
        let keys = selection.free_keys().into_iter().filter(|key| *key != report::CASE_KEY);
        let key = keys.max_by(|a, b| range(a).total_cmp(&range(b))).ok_or(NO_SWEEP)?;
        let quantity = Some((name, names::quantity(selection.report, name)));
        Ok(Self { key, values: Vec::new(), is_mixing_time: false, quantity, spacing: Spacing::Log })
    }

    pub fn x(&self, case: &Case) -> Option<f64> {
        if let Some((name, _)) = self.quantity {
            return case.against.get(name).copied();
        }
        let value = case.settings.get(self.key)?;
        match self.spacing {
            _ if self.is_mixing_time => Some(mixing_time(case)? as f64),
            Spacing::Names(_) => Some(self.values.iter().position(|known| *known == value)? as f64),
            _ => number(value),
        }
    }

    pub fn axis(&self) -> Axis {
        let label = match &self.quantity {
            Some((_, label)) => label.clone(),
            None if self.is_mixing_time => {
                format!("mixing time, set by the {}", names::key(self.key))
            }
            None => names::key(self.key),
        };
        Axis::new(label, self.spacing.clone())
    }
}

fn number(value: &Value) -> Option<f64> {
    if value == "inf" { Some(f64::INFINITY) } else { value.as_f64() }
}

fn mixing_time(case: &Case) -> Option<u64> {
    case.problem.mixing.as_ref()?.time
}

/// Whether every case has a mixing time, and it changes with this key while the others stay.
fn sets_mixing_time(selection: &Selection, key: &str) -> bool {
    let is_like_first = |case: &&&Case| {
        let mut pairs = case.settings.iter().zip(&selection.cases[0].settings);
        pairs.all(|(own, first)| own.0 == key || own == first || selection.is_picked(own.0))
    };
    let times = selection.cases.iter().filter(is_like_first).map(|case| mixing_time(case));
    selection.cases.iter().all(|case| mixing_time(case).is_some()) && distinct(times).len() > 1
}

/// Whether numbers span a wide range in ratios more even than their differences.
fn suits_log(mut numbers: Vec<f64>) -> bool {
    let has_negative = numbers.iter().any(|number| *number < 0.0);
    numbers.retain(|number| number.is_normal());
    linalg::sort(&mut numbers);
    let [least, .., most] = numbers[..] else { return false };
    let middle = numbers[(numbers.len() - 1) / 2];
    !has_negative && most >= 8.0 * least && middle < 0.4 * most
}

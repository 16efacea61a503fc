//! Rows of probabilities as people type them: checked, and rescaled to sum to 1.

use crate::entries::finite;
use crate::labels::Axes;
use crate::{Array, Content, Error, Names, Result, Table, require};

/// A row this close to 1 is rescaled without a word.
const SILENT: f64 = 1e-6;
/// No row further from 1 than this is put down to rounding. Six times 0.17 is in.
const ROUNDED: f64 = 2e-2 + 1e-12;
/// An entry this far under 0 is what 1 − Σp leaves, even in single precision.
const UNDER_ZERO: f64 = f32::EPSILON as f64;

/// A probability, with 0 for a rounding error just under it.
pub(crate) fn clamped(p: f64) -> f64 {
    if (-UNDER_ZERO..0.0).contains(&p) { 0.0 } else { p }
}

/// The sum of a row's entries, which must be numbers and not negative. `name` is what a message
/// calls the row, and `of` what its entries are for.
pub(crate) fn sum(
    entries: impl IntoIterator<Item = (usize, f64)>,
    of: &Names,
    name: impl Fn() -> String,
) -> Result<f64> {
    let mut sum = 0.0;
    for (i, p) in entries {
        let place = || format!("entry {} of {}", of.bare(i), name());
        require!(finite(p, place)? >= 0.0, "{} is {p}; a probability cannot be negative", place());
        sum += p;
    }
    Ok(sum)
}

/// Whether some probabilities sum to 1, but for what the rounding of their shown digits explains. Each was
/// written with at least these `decimals`.
pub(crate) fn sums_to_one(row: impl Iterator<Item = f64> + Clone, decimals: u8) -> bool {
    let sum: f64 = row.clone().sum();
    (sum - 1.0).abs() <= SILENT
        || is_about_one(sum) && (sum - 1.0).abs() <= rounding(row, decimals) + SILENT
}

/// The most that rounding can have changed a row's sum. The row was rounded to the most decimals that any
/// entry shows, but at least two, or else to the most significant digits, but at least three.
fn rounding(row: impl Iterator<Item = f64>, written: u8) -> f64 {
    let written = i32::from(written);
    let shown = Vec::from_iter(row.filter(|p| *p != 0.0).map(shown_digits));
    let decimals =
        shown.iter().map(|(digits, exponent)| digits - 1 - exponent).fold(written.max(2), i32::max);
    let significant = shown.iter().map(|(digits, _)| *digits).fold(written.max(3), i32::max);
    let last_place = |exponent: i32| (exponent + 1 - significant).max(-decimals);
    shown.iter().map(|(_, exponent)| 0.5 * 10_f64.powi(last_place(*exponent))).sum()
}

/// How many significant digits a number shows, and the power of ten of the first: 3 and −2 for 0.0125. Single
/// precision hides the noise of an array that was stored in it, or of percents that were divided by 100.
fn shown_digits(p: f64) -> (i32, i32) {
    let text = format!("{:e}", p as f32);
    let (digits, exponent) = text.split_once('e').unwrap_or_default();
    (digits.matches(char::is_numeric).count() as i32, exponent.parse().unwrap_or(0))
}

/// The refusal of a row with this sum.
pub(crate) fn wrong_sum(name: &str, sum: f64) -> Error {
    let rounding = if is_about_one(sum) {
        ", and the rounding of its digits does not explain the rest"
    } else {
        ""
    };
    Error(format!("{name} sums to {}; it must sum to 1{rounding}", sum as f32))
}

/// Remembers the rows of one table that had to be rescaled.
#[derive(Default)]
pub(crate) struct Rows {
    rescaled: usize,
    first: String,
}

impl Rows {
    /// Notes a row's sum, which rounding explains.
    pub fn note(&mut self, sum: f64, name: impl Fn() -> String) {
        if (sum - 1.0).abs() > SILENT {
            self.rescaled += 1;
            if self.rescaled == 1 {
                self.first = format!("{} sums to {}", name(), sum as f32);
            }
        }
    }

    /// A whole row, checked and rescaled. It was written with at least these `decimals`.
    pub fn rescale(
        &mut self,
        row: &[f64],
        decimals: u8,
        of: &Names,
        name: impl Fn() -> String,
    ) -> Result<Vec<f64>> {
        let row = row.iter().copied().map(clamped);
        let sum = sum(row.clone().enumerate(), of, &name)?;
        if !sums_to_one(row.clone(), decimals) {
            return Err(wrong_sum(&name(), sum));
        }
        self.note(sum, name);
        Ok(row.map(|p| p / sum).collect())
    }

    /// Adds one warning for all the rows that were rescaled.
    pub fn warn(self, table: &Table, warnings: &mut Vec<String>) {
        let others = match self.rescaled {
            0 => return,
            1 => "it was".to_owned(),
            rows => format!("it and {} more like it were", rows - 1),
        };
        warnings.push(format!("{}: {}; {others} rescaled to sum to 1", table.source, self.first));
    }
}

pub(crate) fn is_about_one(sum: f64) -> bool {
    (sum - 1.0).abs() <= ROUNDED
}

/// The distribution of the first state: a probability for each state, or one state.
pub(crate) fn start(table: &Table, states: &Names, warnings: &mut Vec<String>) -> Result<Vec<f64>> {
    let certain = |first| (0..states.count).map(|state| f64::from(state == first)).collect();
    if let Content::Words(names) = &table.content
        && let [name] = &names[..]
    {
        return states.place(name).map(certain);
    }
    let wanted = format!("one state, or a probability for each of the {} states", states.count);
    let fits = |array: &Array| array.shape.is_empty() || array.is_list_of(states.count);
    let array = table.joined(Axes { absent: 0.0, ..Axes::of(states) }, &wanted, fits, warnings)?;
    if array.shape.is_empty() {
        return states.of_number(array.values[0], || "the state".into()).map(certain);
    }
    let mut rows = Rows::default();
    let start =
        rows.rescale(&array.values, array.decimals, states, || "the distribution".into())?;
    rows.warn(table, warnings);
    Ok(start)
}

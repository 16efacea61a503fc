//! Rows of probabilities as people type them: checked, and rescaled to sum to 1.

use crate::array::finite;
use crate::read::Axes;
use crate::tables::Content;
use crate::{Array, Names, Result, Table, require};

/// A row this close to 1 is rescaled without a word.
const SILENT: f64 = 1e-6;
/// A row this close to 1 was rounded, and is rescaled with a warning. Three times 0.33 is in.
const ROUNDED: f64 = 1e-2 + 1e-12;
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

/// Checks the rows of one table, and remembers those that it had to rescale.
#[derive(Default)]
pub(crate) struct Rows {
    rescaled: usize,
    first: String,
}

impl Rows {
    /// Refuses a row's sum unless it is about 1.
    pub fn check(&mut self, sum: f64, name: impl Fn() -> String) -> Result<()> {
        let sums = || format!("{} sums to {}", name(), sum as f32);
        require!(is_about_one(sum), "{}; it must sum to 1", sums());
        if (sum - 1.0).abs() > SILENT {
            self.rescaled += 1;
            if self.rescaled == 1 {
                self.first = sums();
            }
        }
        Ok(())
    }

    /// A whole row, rescaled.
    pub fn rescale(
        &mut self,
        row: &[f64],
        of: &Names,
        name: impl Fn() -> String,
    ) -> Result<Vec<f64>> {
        let row = row.iter().copied().map(clamped);
        let sum = sum(row.clone().enumerate(), of, &name)?;
        self.check(sum, name)?;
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
    if let Content::Names(names) = &table.content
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
    let start = rows.rescale(&array.values, states, || "the distribution".into())?;
    rows.warn(table, warnings);
    Ok(start)
}

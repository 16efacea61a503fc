//! Rows of probabilities as people type them: checked, and rescaled to sum to 1.

use crate::array::{finite, index};
use crate::{Array, Result, Table, require};

/// A row this close to 1 is rescaled without a word.
const SILENT: f64 = 1e-6;
/// A row this close to 1 was rounded, and is rescaled with a warning. Three times 0.33 is in.
const ROUNDED: f64 = 1e-2 + 1e-12;

/// Checks the rows of one table, and remembers those that it had to rescale.
#[derive(Default)]
pub(crate) struct Rows {
    rescaled: usize,
    first: String,
}

impl Rows {
    /// The sum of a row, to divide its entries by. `name` is what a message calls the row.
    pub fn sum(
        &mut self,
        entries: impl IntoIterator<Item = (usize, f64)>,
        name: impl Fn() -> String,
    ) -> Result<f64> {
        let mut sum = 0.0;
        for (i, p) in entries {
            let place = || format!("entry {i} of {}", name());
            require!(
                finite(p, place)? >= 0.0,
                "{} is {p}; a probability cannot be negative",
                place()
            );
            sum += p;
        }
        let sums = || format!("{} sums to {}", name(), sum as f32);
        require!(is_about_one(sum), "{}; it must sum to 1", sums());
        if (sum - 1.0).abs() > SILENT {
            self.rescaled += 1;
            if self.rescaled == 1 {
                self.first = sums();
            }
        }
        Ok(sum)
    }

    /// A whole row, rescaled.
    pub fn rescale(&mut self, row: &[f64], name: impl Fn() -> String) -> Result<Vec<f64>> {
        let sum = self.sum(row.iter().copied().enumerate(), name)?;
        Ok(row.iter().map(|p| p / sum).collect())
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

/// The distribution of the first state: a probability for each state, or one state's index.
pub(crate) fn start(table: &Table, states: usize, warnings: &mut Vec<String>) -> Result<Vec<f64>> {
    let wanted = format!("one state's index, or a probability for each of the {states} states");
    let fits = |array: &Array| array.shape.is_empty() || array.is_list_of(states);
    let array = table.reading(&wanted, fits)?;
    if array.shape.is_empty() {
        let first = index(array.values[0], states, || "the state".into())?;
        return Ok((0..states).map(|state| f64::from(state == first)).collect());
    }
    let mut rows = Rows::default();
    let start = rows.rescale(&array.values, || "the distribution".into())?;
    rows.warn(table, warnings);
    Ok(start)
}

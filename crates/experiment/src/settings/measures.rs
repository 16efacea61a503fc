//! `[measures]` and `[watch]`, as they were typed.

use indexmap::IndexMap;
use mdp::{Result, require};
use serde::{Deserialize, Serialize};

use super::claims::is_part_of_report;
use super::values::Number;

const MEASURES: usize = 64;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a measure is a formula in quotes, or a table such as { formula = \"…\", nominal = 0.95 }"
)]
pub(crate) enum MeasureSettings {
    /// A formula of x, y, T and whatever is remembered.
    Formula(String),
    /// A condition, with the share of the trajectories in which it is meant to hold.
    Share { formula: String, nominal: f64 },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table, [watch]")]
pub(crate) struct WatchSettings {
    /// The names that it remembers, each with its first value.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub start: IndexMap<String, Number>,
    /// The lines that run after each step, such as "worst = max(worst, norm(x))".
    pub update: String,
}

impl MeasureSettings {
    pub fn formula(&self) -> &str {
        let (Self::Formula(formula) | Self::Share { formula, .. }) = self;
        formula
    }

    pub fn nominal(&self) -> Option<f64> {
        if let Self::Share { nominal, .. } = self { Some(*nominal) } else { None }
    }
}

/// The names of some measures, once all that needs no model is checked.
pub(super) fn checked_names(measures: &IndexMap<String, MeasureSettings>) -> Result<Vec<&str>> {
    require!(measures.len() <= MEASURES, "measures: it is over the limit of {MEASURES} measures");
    for (name, measure) in measures {
        require!(
            name.starts_with(char::is_alphabetic)
                && name.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter)),
            "measures: `{name}` will not do as a name, which is a letter and then letters, digits, `_` or `-`"
        );
        require!(
            !is_part_of_report(name),
            "measures: `{name}` already names a part of the report; call the measure something else"
        );
        if let Some(nominal) = measure.nominal() {
            require!(
                (0.0..=1.0).contains(&nominal),
                "measures.{name}.nominal: it is {nominal:?}; it must be a share from 0 to 1, such as 0.95"
            );
        }
    }
    Ok(measures.keys().map(String::as_str).collect())
}

//! `[rules]`, as it was typed.

use bounds::{Definitions, Program};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::algorithm::AlgorithmName;
use super::values::{Number, as_formulas};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table, [rules.NAME]")]
pub(crate) struct RuleSettings {
    /// The built-in rule whose A, b and x* it has. The default is td, or gda or lsa on their models.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub solves: Option<AlgorithmName>,
    /// Whether a radius that is not given is chosen as for gtd2. Otherwise it is infinite.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub projected: bool,
    /// The names that it remembers besides x and y, each with its first value.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub start: IndexMap<String, Number>,
    /// The lines that each step runs, such as "x = x + alpha(t) * (b_t - A_t * x)".
    pub update: String,
}

impl RuleSettings {
    /// Reads its text, for a problem that has a y or none.
    pub fn program(&self, definitions: &Definitions, has_y: bool) -> Result<Program, String> {
        definitions.program(has_y, &as_formulas(&self.start), &self.update)
    }
}

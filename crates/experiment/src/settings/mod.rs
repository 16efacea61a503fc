//! The tables of the experiment file, as they were typed. Their comments are the descriptions in its schema.

mod algorithm;
mod claims;
mod measures;
mod model;
mod model_files;
mod parse;
mod rules;
mod run;
mod sampling;
#[cfg(test)]
mod schema;
mod search;
mod splitting;
mod table_source;
mod values;

use indexmap::IndexMap;
use mdp::Usage;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub(crate) use self::algorithm::{
    AlgorithmName, AlgorithmSettings, DualStepSettings, StepSettings,
};
pub(crate) use self::claims::Claims;
pub(crate) use self::measures::{MeasureSettings, WatchSettings};
pub(crate) use self::model::ModelSettings;
pub(crate) use self::model_files::ModelFiles;
pub use self::model_files::missing_from;
pub(crate) use self::parse::parse;
pub(crate) use self::rules::RuleSettings;
pub(crate) use self::run::{Run, RunSettings, SEED};
pub(crate) use self::sampling::SamplingSettings;
pub(crate) use self::splitting::{SPLIT_TRAJECTORIES, Splitting};
pub(crate) use self::values::{Average, Number, OrFormula, Start, as_formulas, positive};

/// An experiment of gtdmc. Only the model is required.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, schemars(title = "Experiment"))]
pub(crate) struct Settings {
    /// A model file or a built-in, and tables that override its own.
    #[serde(default)]
    pub model: ModelSettings,
    /// Names for formulas. Each may use those above it.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub define: IndexMap<String, Number>,
    /// The update rule, its steps, its balls and its start.
    #[serde(default)]
    pub algorithm: AlgorithmSettings,
    /// Update rules of your own, each under its name.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub rules: IndexMap<String, RuleSettings>,
    /// How one sample follows another.
    #[serde(default)]
    pub sampling: SamplingSettings,
    /// Lines that run after each step, and remember what a measure needs of the path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub watch: Option<WatchSettings>,
    /// Measures of your own, each under its name.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub measures: IndexMap<String, MeasureSettings>,
    /// Bounds of your own, each under its name.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub claims: IndexMap<String, claims::ClaimSettings>,
    /// How much to simulate, and what to set it beside.
    #[serde(default)]
    pub run: RunSettings,
    /// The MDPs that `gtdmc refute` tries. A run does not read it.
    #[serde(default, skip_serializing)]
    pub search: search::SearchSettings,
    /// Named cases. Each is laid over the model, the definitions, the algorithm, the rules and the sampling, key by key.
    #[serde(default, skip_serializing)]
    #[expect(dead_code, reason = "the document takes it out; it is here for the schema")]
    cases: Map<String, Value>,
    /// Dotted keys of the model, the definitions, the algorithm or the sampling, each with a list of values.
    #[serde(default, skip_serializing)]
    #[expect(dead_code, reason = "the document takes it out; it is here for the schema")]
    sweep: Map<String, Value>,
}

impl Settings {
    /// `[sampling]`, with its kind.
    pub fn complete_sampling(&self) -> SamplingSettings {
        self.sampling.with_defaults(self.usual_usage())
    }

    /// What the model is read for. A name that is not known is refused later, when the model can say what suits it.
    pub fn usage(&self) -> Usage {
        let solves = |name: &String| match self.rules.get(name) {
            Some(typed) => typed.solves,
            None => AlgorithmName::of(name),
        };
        let goal = self.algorithm.name.as_ref().and_then(solves).map(AlgorithmName::goal);
        Usage {
            goal: goal.unwrap_or(self.usual_usage().goal),
            is_generative: self.complete_sampling().is_synchronous(),
        }
    }

    fn usual_usage(&self) -> Usage {
        self.model.builtin().ok().flatten().map_or(Usage::EVALUATION, |builtin| builtin.usage)
    }

    /// `[run]`, checked and with its defaults filled in.
    pub fn checked_run(&self) -> mdp::Result<Run> {
        self.run.check(&measures::checked_names(&self.measures)?)
    }
}

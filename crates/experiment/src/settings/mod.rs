//! The tables of the experiment file. Their comments are the descriptions in its schema.

mod algorithm;
mod model;
mod run;
mod sampling;
mod values;

use mdp::{Error, Result, unknown};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub(crate) use self::algorithm::{AlgorithmName, AlgorithmSettings};
pub(crate) use self::model::ModelSettings;
pub(crate) use self::run::{BoundName, Run, RunSettings};
pub(crate) use self::sampling::SamplingSettings;
pub(crate) use self::values::Start;

/// An experiment of gtdmc. Only the model is required.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Experiment")]
pub(crate) struct Settings {
    /// A model file or a built-in, and tables that override its own.
    #[serde(default)]
    pub model: ModelSettings,
    /// The update rule, its steps, its balls and its start.
    #[serde(default)]
    pub algorithm: AlgorithmSettings,
    /// How one sample follows another.
    #[serde(default)]
    pub sampling: SamplingSettings,
    /// How much to simulate, and what to set it beside.
    #[serde(default)]
    pub run: RunSettings,
    /// Dotted keys of the model, the algorithm or the sampling, each with a list of values.
    #[serde(default, skip_serializing)]
    #[expect(dead_code, reason = "the document takes it out; it is here for the schema")]
    sweep: Map<String, Value>,
}

impl crate::Experiment {
    /// The JSON Schema of an experiment.
    pub fn schema() -> Value {
        schemars::schema_for!(Settings).to_value()
    }
}

/// Reads typed settings. A refusal names the key, and suggests the nearest to an unknown name.
pub(crate) fn parse<T: DeserializeOwned>(value: &Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let (path, message) = (error.path().to_string(), error.inner().to_string());
        // Serde lists the names that it knows, in backticks, after the one that it does not.
        let names: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
        let (path, error) = match message.split(" `").next() {
            Some("unknown field") => (
                path.rsplit_once('.').map_or(".", |path| path.0),
                unknown("key", names[0], &names[1..]),
            ),
            Some("unknown variant") => (&*path, unknown("choice", names[0], &names[1..])),
            _ => (
                &*path,
                Error(
                    message
                        .replace("expected f64", "expected a number")
                        .replace("a sequence", "a list"),
                ),
            ),
        };
        if path == "." { error } else { error.within(path) }
    })
}

//! The parts of the experiment's schema that cannot be derived, and the test that the published schemas are current.
//!
//! The command prints the published files, so only the tests compile this.

use std::borrow::Cow;
use std::path::Path;

use mdp::{KEYS, builtin};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema, schema_for};
use serde_json::{Value, json};

use super::model::{FeatureSource, LayoutName, RewardOnName};
use super::run::HorizonRange;
use super::splitting::SplittingSettings;
use super::table_source::{CHOICE_KEYS, TableSource};
use super::values::Whole;
use super::{Average, ModelSettings, Settings};

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only for the schema: parsing each form apart gives better messages")]
pub(super) enum Horizons {
    List(Vec<Whole>),
    Range(HorizonRange),
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only for the schema: parsing each form apart gives better messages")]
pub(super) enum SplittingForms {
    Switch(bool),
    Table(SplittingSettings),
}

impl JsonSchema for Average {
    fn schema_name() -> Cow<'static, str> {
        "Average".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let tail = json!({ "type": "number", "exclusiveMinimum": 0, "maximum": 1 });
        json_schema!({ "anyOf": [
            { "enum": ["weighted", "uniform"] },
            { "type": "object", "properties": { "tail": tail }, "required": ["tail"], "additionalProperties": false },
        ] })
    }
}

impl JsonSchema for ModelSettings {
    fn schema_name() -> Cow<'static, str> {
        "ModelSettings".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let source = generator.subschema_for::<TableSource>();
        let features = generator.subschema_for::<FeatureSource>();
        let inline = json!({ "type": ["number", "array", "string"], "description": "The table itself, or its path." });
        let list = json!({ "type": "array" });
        let labelled = json!({
            "type": "object",
            "description": "A table with the labels of its rows and columns.",
            "properties": { "index": list, "index_names": list, "columns": list, "data": list },
            "required": ["data"],
        });
        let mut properties = json!({
            "file": { "type": "string", "description": "The model's file, relative to the experiment's." },
            "name": { "enum": builtin::ALL.map(|builtin| builtin.name), "description": "A built-in model." },
            "layout": generator.subschema_for::<LayoutName>(),
            "dense": { "type": "boolean", "description": "Whether to find the stationary distribution by dense elimination, up to 8,000 states." },
            "normalize": { "type": "boolean", "description": "Whether to divide each row of the transitions by its sum." },
            "reward_on": generator.subschema_for::<RewardOnName>(),
            "state_names": { "type": "array", "items": { "type": ["string", "number"] }, "description": "The names of the states, where the transitions only number them." },
            "action_names": { "type": "array", "items": { "type": ["string", "number"] }, "description": "The same for the actions." },
        });
        let choices = TableSource::json_schema(generator).to_value();
        for key in CHOICE_KEYS {
            properties[key] = choices["properties"][key].clone();
        }
        for parameter in builtin::ALL.iter().flat_map(|builtin| builtin.parameters) {
            properties[parameter.name] =
                json!({ "type": "number", "description": parameter.about });
        }
        KEYS.iter()
            .for_each(|key| properties[key] = json!({ "anyOf": [inline, source, labelled] }));
        properties["features"] = json!({ "anyOf": [inline, source, labelled, features] });
        json_schema!({ "type": "object", "properties": properties, "additionalProperties": false })
    }
}

#[test]
fn the_published_schemas_are_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/schema");
    for (name, schema) in
        [("experiment.json", schema_for!(Settings)), ("report.json", schema_for!(report::Report))]
    {
        let path = folder.join(name);
        if std::env::var_os("WRITE_SCHEMAS").is_some() {
            std::fs::write(&path, format!("{:#}\n", schema.as_value())).unwrap();
        }
        let published: Value = std::fs::read_to_string(&path).unwrap().parse().unwrap();
        assert!(
            published == schema.to_value(),
            "{name} is stale; run this test with WRITE_SCHEMAS=1"
        );
    }
}

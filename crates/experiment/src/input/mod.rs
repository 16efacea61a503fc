//! An experiment as it was written, with any overrides, before it is checked.

mod cases;
mod files;
mod old_defaults;
mod sweep;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mdp::{Error, Result, SolutionCache, Table, refuse, require};
use serde_json::Value;
use sha2::{Digest, Sha256};
use solver::SaddleProblem;

use crate::keys::{self, Object, flatten, is_within};
use crate::migration::{is_early, migrate_experiment};
use crate::settings::ModelFiles;

pub(crate) use self::old_defaults::depends_on_dense;

/// The settings of an experiment, and where they came from.
#[derive(Clone)]
pub struct Experiment {
    /// Every table but the sweep.
    pub(crate) base: Object,
    /// Each swept key, dotted, with its values.
    pub(crate) sweep: Object,
    /// What to call it in a message.
    pub(crate) name: String,
    /// The file that it was read from.
    pub(crate) file: Option<PathBuf>,
    /// Whether it was read from a report.
    pub(crate) is_report: bool,
    /// The keys that were set since it was read.
    pub(crate) edited: Vec<String>,
    /// Where the tables of its models are found.
    pub(crate) files: ModelFiles,
    /// A problem that a user has written in Rust, to run on the chain of `[model]`.
    pub(crate) problem: Option<Arc<dyn SaddleProblem>>,
    /// Where its models' costly solutions are kept.
    pub(crate) cache: SolutionCache,
}

impl Experiment {
    /// Reads a TOML file, or a `.json` one: an experiment, or a report to run again.
    pub fn from_file(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let text = formats::text(path).map_err(|error| error.within(&name))?;
        let is_json =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        match is_json {
            true => Self::from_report_or_json(&text, &name, Some(path)),
            false => Ok(Self::from_toml(&text, &name)?.read_from(Some(path), None)),
        }
    }

    /// Reads TOML. Its paths are relative to the working directory.
    pub fn from_toml(text: &str, name: &str) -> Result<Self> {
        let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
            Error(error.to_string().trim_end().into()).within(name)
        })?;
        Self::new(from_toml(table.into()), name)
    }

    /// Reads JSON of the same shape, or the experiment within a report.
    pub fn from_json(text: &str, name: &str) -> Result<Self> {
        Self::from_report_or_json(text, name, None)
    }

    /// The same, with the file that the text is from, if it is from one.
    fn from_report_or_json(text: &str, name: &str, file: Option<&Path>) -> Result<Self> {
        let mut document: Value =
            serde_json::from_str(text).map_err(|error| Error(error.to_string()).within(name))?;
        require!(
            document.get("transitions").is_none(),
            "{name}: it is a model, not an experiment; an experiment has it under `model`, and `gtdmc init FILE` writes one"
        );
        let Some(mut experiment) = document.get_mut("experiment").map(Value::take) else {
            return Ok(Self::new(document, name)?.read_from(file, None));
        };
        let is_early = document["version"].as_str().is_some_and(is_early);
        if is_early {
            migrate_experiment(&mut experiment);
        }
        let recorded = document["timing"]["experiment_folder"].as_str();
        let experiment = Self { is_report: true, ..Self::new(experiment, name)? };
        let mut experiment = experiment.read_from(file, recorded);
        let mut cases = document["cases"].as_array().into_iter().flatten();
        let states = |case: &Value| case["problem"]["stationary"].as_array().map_or(0, Vec::len);
        let was_dense =
            is_early || document["version"].as_str().is_some_and(|own| own.starts_with("0.2."));
        if was_dense && cases.any(|case| depends_on_dense(states(case))) {
            experiment = experiment.with_dense_models()?;
        }
        Ok(if is_early { experiment.with_old_defaults() } else { experiment })
    }

    pub(crate) fn new(document: Value, name: &str) -> Result<Self> {
        let Value::Object(mut base) = document else {
            refuse!("{name}: it must be a table of settings")
        };
        let sweep = base.shift_remove("sweep").map(|keys| flatten("", keys)).unwrap_or_default();
        Ok(Self {
            base,
            sweep,
            name: name.into(),
            file: None,
            is_report: false,
            edited: Vec::new(),
            files: ModelFiles::default(),
            problem: None,
            cache: SolutionCache::default(),
        })
    }

    /// Overrides one dotted key, which is then no longer swept. A value that is not TOML is a string.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let value = value.trim().parse().map_or_else(|_| value.into(), from_toml);
        let key = key.trim().replace(['"', '\''], "");
        self.edited.push(key.clone());
        if key == "sweep" {
            self.sweep = flatten("", value);
        } else if let Some(swept) = key.strip_prefix("sweep.") {
            self.sweep.extend(flatten(swept, value));
        } else {
            self.take_out_of_sweep(&key, &value)?;
            self.take_out_of_cases(&key);
            keys::set(&mut self.base, &key, value)?;
        }
        Ok(())
    }

    fn take_out_of_sweep(&mut self, key: &str, value: &Value) -> Result<()> {
        self.sweep.retain(|swept, _| !is_within(swept, key) && Some(&**swept) != keys::rival(key));
        // A swept table that holds the key would otherwise put its own value back.
        for (swept, tables) in self.sweep.iter_mut().filter(|(swept, _)| is_within(key, swept)) {
            for table in tables.as_array_mut().into_iter().flatten() {
                let mut document = Object::new();
                keys::set(&mut document, swept, table.take())?;
                keys::set(&mut document, key, value.clone())?;
                *table = keys::get(&document.into(), swept).clone();
            }
        }
        Ok(())
    }

    /// Whether someone typed what stands under any of these keys, so that it may not be what they meant.
    /// What a report holds has been run, and runs again as it is.
    pub(crate) fn is_typed(&self, keys: &[&str]) -> bool {
        let overlaps = |edited: &String| {
            keys.iter().any(|key| is_within(edited, key) || is_within(key, edited))
        };
        !self.is_report || self.edited.iter().any(overlaps)
    }

    /// Takes an array as the bytes of a `.npy` file, or of JSON with labels. A table refers to it as
    /// `{ npy_sha256 = "…" }`, with the hash of those bytes.
    pub fn attach(&mut self, npy: &[u8]) -> Result<()> {
        let content = formats::bytes(npy).map_err(|error| error.within("an array"))?;
        let mut table = Table::from(content);
        table.from_numpy = table.array().is_some();
        self.files.attached.insert(format!("{:x}", Sha256::digest(npy)), table);
        Ok(())
    }

    /// Runs a user's own problem, on the chain that `[model]` gives.
    pub fn set_problem(&mut self, problem: Arc<dyn SaddleProblem>) {
        self.problem = Some(problem);
    }
}

/// JSON has no infinity, so `inf` becomes the string that a report writes for it.
pub(crate) fn from_toml(value: toml::Value) -> Value {
    match value {
        toml::Value::Float(number) if number.is_finite() => number.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Boolean(truth) => truth.into(),
        toml::Value::String(text) => text.into(),
        toml::Value::Float(_) | toml::Value::Datetime(_) => value.to_string().into(),
        toml::Value::Array(entries) => entries.into_iter().map(from_toml).collect(),
        toml::Value::Table(members) => {
            members.into_iter().map(|(key, member)| (key, from_toml(member))).collect()
        }
    }
}

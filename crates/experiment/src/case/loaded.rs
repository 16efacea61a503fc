//! A model as it was read, with what the cases of a sweep share to run on it.

use std::sync::Arc;

use bounds::{Facts, Memo, Source};
use indexmap::{IndexMap, IndexSet};
use mdp::builtin::Builtin;
use mdp::{Footprint, Model, Process, Result, Trace};
use sampler::{Sampler, Sampling};
use serde_json::json;
use solver::{Columns, Packed, TracedRows};

use crate::document::Experiment;
use crate::hazards;
use crate::settings::{ModelSettings, Settings};

pub(crate) struct Loaded {
    pub facts: Arc<Facts>,
    pub sha256: String,
    /// The table, with a built-in's parameters filled in.
    pub settings: ModelSettings,
    pub builtin: Option<&'static Builtin>,
    pub warnings: Vec<String>,
    pub samplers: Memo<Sampling, Arc<Sampler>>,
    pub layouts: Layouts,
    pub hazards: Arc<hazards::Shared>,
}

/// The model as each kind of kernel reads it.
#[derive(Default)]
pub(crate) struct Layouts {
    pub packed: Memo<(), Arc<Packed>>,
    pub traced: Memo<Trace, Arc<TracedRows>>,
    pub columns: Memo<(), Arc<Columns>>,
}

impl Loaded {
    pub fn new(mut settings: ModelSettings, experiment: &Experiment) -> Result<Self> {
        let (mut tables, builtin) = settings.tables(experiment)?;
        let mut warnings = Vec::new();
        tables.shelf = experiment.shelf.clone();
        let (sha256, source) = if let Some(problem) = &experiment.problem {
            let process = Process::from_tables(&tables, &mut warnings)?;
            let constants = problem.constants();
            let known = [constants.diameter, constants.l1, constants.l2, constants.trivial_bound];
            (
                process.sha256(known.into_iter().chain(problem.start())),
                Source::Chain(process.into()),
            )
        } else {
            let model = Model::new(&tables, &mut warnings)?;
            (model.sha256(), Source::Model(model))
        };
        Ok(Self {
            facts: Facts::new(source).into(),
            sha256,
            settings,
            builtin,
            warnings,
            samplers: Memo::default(),
            layouts: Layouts::default(),
            hazards: Arc::default(),
        })
    }
}

/// Refuses a sweep whose models will not fit in memory together, before any of them is kept.
pub(crate) fn check_memory<'a>(
    experiment: &Experiment,
    cases: impl Iterator<Item = &'a Settings>,
) -> Result<()> {
    let mut models = IndexMap::<_, (&ModelSettings, [IndexSet<_>; 2])>::new();
    for Settings { model, sampling, algorithm, .. } in cases {
        let entry = models.entry(json!(model).to_string()).or_insert((model, Default::default()));
        entry.1[0].insert(json!(sampling).to_string());
        entry.1[1].extend(algorithm.trace_keys());
    }
    // One model with one sampler checks itself, and need not be read twice.
    if models.len() + models[0].1[0].len() > 2 || models[0].1[1].len() > 1 {
        let mut footprint = Footprint::default();
        for (model, [samplings, traces]) in models.into_values() {
            // A model that cannot be read is refused later, with its case's label.
            let Ok((tables, _)) = model.clone().tables(experiment) else { break };
            footprint = footprint.with(&tables, samplings.len(), traces.len()).check()?;
        }
    }
    Ok(())
}

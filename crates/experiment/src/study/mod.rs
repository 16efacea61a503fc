//! An experiment, checked and solved: a case for each combination of its sweep.

mod fingerprint;
mod outline;
mod plan;
mod traps;

use std::sync::Arc;

use bounds::CURVE_POINTS;
use mdp::{Error, Result, refuse, require};
use report::Statistic;
use serde_json::{Value, json};

use crate::case::Case;
use crate::estimator;
use crate::input::Experiment;
use crate::keys::Object;
use crate::model::{LoadedModel, check_memory};
use crate::options::Machine;
use crate::settings::{Claims, ModelSettings, Run, Settings, parse};
use crate::spec::CaseSpec;

/// The most quantiles in a report: cases times horizons times deltas.
const QUANTILES: usize = 300_000;
/// The most values of claims in a report, and the most terms of those values. Each takes some memory.
const CLAIMED_VALUES: usize = 500_000;
const CLAIMED_TERMS: usize = 5_000_000;

pub(crate) struct Study {
    pub run: Run,
    pub cases: Vec<Case>,
    /// Every setting, with the defaults filled in that all cases share.
    pub experiment: Value,
    /// The distinct models of those cases.
    models: Vec<Arc<LoadedModel>>,
    claims: Claims,
    /// What a message calls the experiment.
    name: String,
}

impl Study {
    pub fn new(experiment: &Experiment, machine: Machine) -> Result<Self> {
        Self::check(experiment, machine).map_err(|error| error.within(&experiment.name))
    }

    /// The same, with refusals that do not name the experiment.
    pub fn check(experiment: &Experiment, machine: Machine) -> Result<Self> {
        // Every case's keys are read before any model, so that a typing mistake is found at once.
        let combinations = experiment.combinations()?;
        let read = |swept: &Object| {
            parse(&experiment.settings_with(swept)?).map_err(|error| in_case(swept, error))
        };
        let typed: Vec<Settings> = combinations.iter().map(read).collect::<Result<_>>()?;
        let run = typed[0].run.check()?;
        traps::check_deltas(experiment, &run)?;
        let claims = Claims::new(&typed[0].define, &typed[0].claims)?;
        check_size(typed.len(), &run, &claims)?;
        check_memory(experiment, &typed)?;

        let mut models = Models::default();
        let mut cases = Vec::new();
        for (mut swept, settings) in combinations.into_iter().zip(&typed) {
            swept.values_mut().for_each(|value| experiment.files.write_out_arrays(value));
            let mut build = || {
                let model = models.get(&settings.model, experiment)?;
                let spec = CaseSpec::new(swept.clone(), settings, model, &claims.definitions)?;
                let case = Case::new(spec, &run, &claims, machine)?;
                estimator::admit(&case, &run)?;
                Ok(case)
            };
            cases.push(build().map_err(|error| in_case(&swept, error))?);
        }
        traps::check_cases(experiment, &typed, &cases)?;
        check_claims_apply(&claims, &cases)?;

        let complete = Vec::from_iter(cases.iter().map(|case| settings_of(case, &run, &claims)));
        let name = experiment.name.clone();
        let models = models.0.into_iter().map(|(_, model)| model).collect();
        Ok(Self { experiment: experiment.filled_in(&complete), run, cases, models, claims, name })
    }

    /// A refusal that names the experiment and one of its cases.
    fn refusal_of(&self, case: &Case, error: Error) -> Error {
        in_case(&case.spec.swept, error).within(&self.name)
    }
}

/// The models of a sweep, each read once.
#[derive(Default)]
struct Models(Vec<(ModelSettings, Arc<LoadedModel>)>);

impl Models {
    fn get(
        &mut self,
        settings: &ModelSettings,
        experiment: &Experiment,
    ) -> Result<Arc<LoadedModel>> {
        if let Some((_, model)) = self.0.iter().find(|(known, _)| known == settings) {
            return Ok(model.clone());
        }
        let model = Arc::new(LoadedModel::new(settings, experiment)?);
        self.0.push((settings.clone(), model.clone()));
        Ok(model)
    }
}

/// A case as an experiment of its own, with every default written out.
fn settings_of(case: &Case, run: &Run, claims: &Claims) -> Value {
    let spec = &case.spec;
    let tables = [
        ("model", json!(spec.model.settings)),
        ("define", json!(claims.define)),
        ("algorithm", json!(spec.algorithm)),
        ("sampling", json!(spec.sampling_settings)),
        ("claims", json!(claims.settings)),
        ("run", json!(run)),
    ];
    Value::from_iter(tables.into_iter().filter(|(_, table)| *table != json!({})))
}

/// Refuses a report that would not fit in memory.
fn check_size(cases: usize, run: &Run, claims: &Claims) -> Result<()> {
    let horizons = cases * run.horizons.len();
    let quantiles = horizons * run.deltas.len();
    require!(
        quantiles <= QUANTILES,
        "its cases, horizons and deltas make {quantiles} quantiles, over the limit of {QUANTILES}"
    );
    let mut values = 0;
    let mut terms = 0;
    for statement in &claims.statements {
        let is_on_mean = statement.description.statistic == Statistic::Mean;
        let own = if is_on_mean { horizons } else { quantiles };
        values += own;
        terms += (own + cases * CURVE_POINTS) * statement.bound.term_count();
    }
    require!(
        values <= CLAIMED_VALUES,
        "its claims have {values} values over all cases, horizons and deltas, over the limit of {CLAIMED_VALUES}"
    );
    require!(
        terms <= CLAIMED_TERMS,
        "its claims have {terms} terms over all cases, horizons and deltas, over the limit of {CLAIMED_TERMS}"
    );
    Ok(())
}

/// Refuses a claim that no case can judge.
fn check_claims_apply(claims: &Claims, cases: &[Case]) -> Result<()> {
    for name in claims.settings.keys() {
        if cases.iter().all(|case| case.last().left_out.contains_key(name)) {
            refuse!("claims.{name}: {}", cases[0].last().left_out[name]);
        }
    }
    Ok(())
}

fn in_case(swept: &Object, error: Error) -> Error {
    if swept.is_empty() { error } else { error.within(format!("with {}", report::label(swept))) }
}

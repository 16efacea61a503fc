//! What a search is about: an experiment with one claim or bound, and no model.

use std::ops::ControlFlow;

use bounds::{BUILT_IN, Formula};
use mdp::{refuse, require, unknown};
use parallel::ThreadPool;
use report::{Report, Space, Statistic};
use serde_json::{Value, json};

use super::problem::Problem;
use crate::error::Result;
use crate::input::Experiment;
use crate::keys;
use crate::options::{Machine, Options};
use crate::settings::{Claims, SEED, Settings, parse};

/// A rehearsal has this many times the trajectories of a candidate, unless the last run has fewer.
const REHEARSAL: u64 = 16;
/// Between the seeds of the stages, so that searches with neighbouring seeds share none.
const SEEDS_APART: u64 = 1_000_000;

pub(super) struct SearchSpec {
    /// The claim or the bound.
    pub name: String,
    pub experiment: Experiment,
    /// The parts of the claim's condition.
    pub conditions: Vec<Formula>,
    pub space: Space,
    pub stages: Stages,
    pub pool: ThreadPool,
    pub machine: Machine,
    options: Options,
}

pub(super) struct Stages {
    pub search: Stage,
    pub rehearsal: Stage,
    pub confirmation: Stage,
}

/// The random numbers that every problem of a stage is run on.
#[derive(Clone, Copy)]
pub(super) struct Stage {
    pub seed: u64,
    pub trajectories: u64,
}

impl SearchSpec {
    pub fn new(whole: &Experiment, name: Option<&str>, options: Options) -> Result<Self> {
        let pool = options.pool()?;
        let machine = options.machine()?;
        let spec = Self::check(whole, name, options, pool, machine);
        Ok(spec.map_err(|error| error.within(&whole.name))?)
    }

    fn check(
        whole: &Experiment,
        name: Option<&str>,
        options: Options,
        pool: ThreadPool,
        machine: Machine,
    ) -> mdp::Result<Self> {
        let mut experiment = without_model(whole)?;
        let typed = first_case(&experiment)?;
        let space = typed.search.space(typed.usage().goal == mdp::Goal::OptimalValue)?;
        free(&mut experiment, &space)?;
        let settings = first_case(&experiment)?;
        experiment.base.shift_remove("search");
        let run = settings.checked_run()?;
        let claims = Claims::new(&settings)?;
        require!(
            run.splitting.is_none(),
            "run.splitting: a search needs thousands of short, plain runs; remove this key, and add it to the experiment that is written"
        );
        require!(
            run.leaps_from().is_none(),
            "run.simulate_to: a leap is a prediction, so it cannot confirm a counterexample; remove this key, and keep the horizons that can be simulated"
        );
        let name = chosen(name, &claims)?;
        let statement = claims.statements.iter().find(|statement| statement.name == name);
        let claim = statement.map(|statement| &statement.description);
        narrow(&mut experiment, &name, claim.map(|claim| &*claim.measure))?;

        let finest_share = match claim.map_or(Statistic::Quantile, |claim| claim.statistic) {
            Statistic::Quantile => Some(run.least_delta()),
            Statistic::Mean => None,
            // Noise alone gives these a size, so they need as many as a far quantile.
            Statistic::Bias | Statistic::Kolmogorov => Some(0.0),
        };
        let few = settings.search.trajectories(finest_share)?;
        let stage = |k: u64, trajectories| Stage {
            seed: (run.seed + k * SEEDS_APART) % (SEED + 1),
            trajectories,
        };
        let stages = Stages {
            search: stage(0, if run.trajectories == 0 { 0 } else { few }),
            rehearsal: stage(1, run.trajectories.min(REHEARSAL * few)),
            confirmation: stage(2, run.trajectories),
        };
        let when = statement.and_then(|statement| statement.when.as_ref());
        let conditions = when.map_or(Vec::new(), |when| claims.definitions.conditions(when));
        Ok(Self { name, experiment, conditions, space, stages, pool, machine, options })
    }

    /// The whole experiment on one problem.
    pub fn on(&self, problem: &Problem, Stage { seed, trajectories }: Stage) -> Experiment {
        let mut experiment = self.experiment.clone();
        experiment.base.shift_insert(0, "model".into(), problem.model());
        if self.space.x0.is_some() {
            experiment.base["algorithm"]["x0"] = json!(problem.x0);
        }
        for ((name, _), value) in self.space.define.iter().zip(&problem.chosen) {
            experiment.base["define"][name] = json!(value);
        }
        let run = &mut experiment.base["run"];
        run["trajectories"] = trajectories.into();
        run["seed"] = seed.into();
        experiment
    }

    /// Runs an experiment to its end, as `gtdmc run` would.
    pub fn run(&self, experiment: &Experiment) -> Result<Report> {
        experiment.run(&self.options, |_| ControlFlow::Continue(()))
    }
}

fn first_case(experiment: &Experiment) -> mdp::Result<Settings> {
    parse(&experiment.settings_with(&experiment.combinations()?[0])?)
}

/// Makes a place for each setting that the search chooses, and takes that out of the sweep.
fn free(experiment: &mut Experiment, space: &Space) -> mdp::Result<()> {
    for (name, [least, _]) in &space.define {
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let is_in = |text: &str| text.split(|letter| !is_word(letter)).any(|word| word == name);
        let settings = keys::flatten("", experiment.base.clone().into());
        let swept = experiment.sweep.values().filter_map(Value::as_array).flatten();
        require!(
            settings.values().chain(swept).filter_map(Value::as_str).any(is_in),
            "search.define.{name}: no formula names it, so it would have no effect"
        );
        let key = format!("define.{name}");
        keys::vary(&mut experiment.base, &key, json!(least))?;
        experiment.set(&key, &json!(least).to_string())?;
    }
    if space.x0.is_some() {
        experiment.set("algorithm.x0", "[]")?;
    }
    Ok(())
}

fn without_model(whole: &Experiment) -> mdp::Result<Experiment> {
    require!(whole.problem.is_none(), "a search makes MDPs, and cannot vary a problem of your own");
    let mut experiment = whole.clone();
    // A built-in model may have chosen the rule and the sampling, which must outlast it.
    let with_model = first_case(whole)?;
    let usage = with_model.usage();
    if with_model.algorithm.name.is_none() && usage.goal == mdp::Goal::OptimalValue {
        experiment.set("algorithm.name", "q")?;
    }
    if usage.is_generative && !with_model.sampling.is_synchronous() {
        experiment.set("sampling.kind", "synchronous")?;
    }
    // This takes the model's keys out of the sweep too.
    experiment.set("model", "{}")?;
    experiment.files.attached.clear();
    if let Some(run) = experiment.base.get_mut("run") {
        keys::remove(run, "exponents");
    }
    Ok(experiment)
}

fn chosen(name: Option<&str>, claims: &Claims) -> mdp::Result<String> {
    let own = Vec::from_iter(claims.statements.iter().map(|statement| &*statement.name));
    let known = [&own[..], &BUILT_IN.map(|bound| bound.0)].concat();
    match (name, &own[..]) {
        (Some(name), _) if known.contains(&name) => Ok(name.into()),
        (Some(name), _) => Err(unknown("claim or bound", name, &known)),
        (None, [only]) => Ok((*only).into()),
        (None, _) => refuse!(
            "it has {} claims; say with --claim which of these to refute: {}",
            own.len(),
            known.join(", ")
        ),
    }
}

/// Leaves only the claim of this name, which is about a `measure`, or else only the built-in bound.
/// Nothing else can then be violated.
fn narrow(experiment: &mut Experiment, name: &str, measure: Option<&str>) -> mdp::Result<()> {
    if measure.is_some() {
        experiment.base["claims"] = json!({ name: experiment.base["claims"][name] });
    } else {
        experiment.base.shift_remove("claims");
    }
    if let Some(Value::Object(typed)) = experiment.base.get_mut("measures") {
        typed.retain(|name, _| Some(&**name) == measure);
    }
    let bounds = if measure.is_some() { json!([]) } else { json!([name]) };
    experiment.set("run.bounds", &bounds.to_string())?;
    experiment.set("run.measures", &json!([measure.unwrap_or("gap")]).to_string())
}

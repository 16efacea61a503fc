//! An experiment, checked and solved.

use bounds::CURVE_POINTS;
use indexmap::IndexMap;
use mdp::{Error, Result, require};
use montecarlo::Plan;
use rayon::prelude::*;
use report::Statistic;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::case::{Case, Context, Loaded, check_memory};
use crate::document::Experiment;
use crate::estimator::{Estimator, Leap};
use crate::options::Machine;
use crate::outline::{CaseOutline, Origin, Outline, rarest};
use crate::settings::{Claims, ModelSettings, Run, SPLIT_TRAJECTORIES, Settings, parse};
use crate::{hazards, traps};

/// The most quantiles in a report: cases times horizons times deltas.
const QUANTILES: usize = 300_000;
/// The most values of claims in a report, and the most terms of those values. Each takes some memory.
const CLAIMED_VALUES: usize = 500_000;
const CLAIMED_TERMS: usize = 5_000_000;

pub(crate) struct Study {
    pub run: Run,
    pub cases: Vec<Case>,
    /// Every setting, defaults filled in.
    pub experiment: Value,
    /// A hash of what a user's own problem answers, or nothing.
    probe: String,
    name: String,
}

impl Study {
    pub fn new(experiment: &Experiment, machine: Machine) -> Result<Self> {
        Self::check(experiment, machine).map_err(|error| error.within(&experiment.name))
    }

    /// The same, with refusals that do not name the experiment.
    pub fn check(experiment: &Experiment, machine: Machine) -> Result<Self> {
        // Every case's keys are read before any model, so that a typing mistake is found at once.
        let all = experiment.combinations()?.map(|combination| {
            let (swept, document) = combination?;
            let settings: Settings = parse(&document).map_err(|error| in_case(&swept, error))?;
            Ok((swept, settings))
        });
        let mut all: Vec<_> = all.collect::<Result<_>>()?;
        let run = all[0].1.run.check()?;
        traps::check_deltas(experiment, &run)?;
        let first = &mut all[0].1;
        let claims = Claims::new(&first.define, &mut first.claims)?;
        let claimed = json!(first.claims);
        check_size(all.len(), &run, &claims)?;

        check_memory(experiment, all.iter().map(|case| &case.1))?;
        let mut models = Vec::<(ModelSettings, Loaded)>::new();
        let mut cases = Vec::new();
        for (mut swept, settings) in all {
            swept.values_mut().for_each(|value| experiment.write_out_arrays(value));
            let known =
                models.iter().position(|model| model.0 == settings.model).unwrap_or(models.len());
            if known == models.len() {
                let loaded = Loaded::new(settings.model.clone(), experiment)
                    .map_err(|error| in_case(&swept, error))?;
                models.push((settings.model.clone(), loaded));
            }
            let context = Context {
                loaded: &models[known].1,
                problem: experiment.problem.as_ref(),
                run: &run,
                claims: &claims,
                machine,
            };
            let case = Case::new(swept.clone(), settings, context);
            cases.push(case.map_err(|error| in_case(&swept, error))?);
        }
        traps::check_cases(experiment, &cases)?;
        let settings: Vec<Value> = cases.iter().map(|case| json!(case.settings)).collect();
        let mut document = experiment.filled_in(&Vec::from_iter(&settings));
        document["run"] = json!(run);
        for statement in &claims.statements {
            if cases.iter().all(|case| case.last().lacking.contains_key(&statement.name)) {
                mdp::refuse!(
                    "claims.{}: {}",
                    statement.name,
                    cases[0].last().lacking[&statement.name]
                );
            }
            document["claims"][&statement.name] = claimed[&statement.name].clone();
        }
        let probe = experiment.problem.iter().map(|problem| {
            let mut hash = Sha256::new();
            for states in models.iter().map(|model| &model.1.facts.process().chain.states) {
                solver::probe(&**problem, states, |answer| hash.update(answer.to_le_bytes()));
            }
            format!("{:x}", hash.finalize())
        });
        Ok(Self {
            run,
            cases,
            experiment: document,
            probe: probe.collect(),
            name: experiment.name.clone(),
        })
    }

    /// A hash of what decides the trajectories and their scores, and of how some `experiment` judges
    /// them. It covers inputs only, so every CPU agrees on it.
    fn hash(&self, experiment: &Value, probe: &str) -> String {
        let Run { horizons, seed, .. } = &self.run;
        let judged = &experiment["run"];
        let case =
            |case: &Case| json!([case.sha256, case.settings.algorithm, case.settings.sampling]);
        let cases = Value::from_iter(self.cases.iter().map(case));
        let inputs = json!([horizons, judged["deltas"], seed, judged["bounds"], cases]);
        // Keys that the first versions lacked add nothing unless they are given.
        let definitions = (self.cases.iter())
            .flat_map(|case| case.definitions.iter().chain(&case.policies))
            .cloned();
        let later = [
            &self.experiment["run"]["splitting"],
            &self.experiment["run"]["simulate_to"],
            &judged["measures"],
            &experiment["define"],
            &experiment["claims"],
        ];
        let later = later.into_iter().filter(|value| !value.is_null()).map(Value::to_string);
        format!(
            "{:x}",
            Sha256::digest(String::from_iter(
                [inputs.to_string(), probe.into()].into_iter().chain(definitions).chain(later)
            ))
        )
    }

    /// Whether something saved is of these trajectories, however it judged them. The first versions
    /// did not probe a user's problem.
    pub fn is_of(&self, saved: &Origin) -> bool {
        [&self.probe, ""]
            .iter()
            .any(|probe| self.hash(&saved.experiment, probe) == saved.fingerprint)
    }

    /// Works out a plan's leaps.
    pub fn prepare(&self, plan: &mut Plan) -> Result<()> {
        plan.prepare().map_err(|(case, why)| {
            let error = Error(why).within("run.simulate_to");
            in_case(&self.cases[case % self.cases.len()].swept, error).within(&self.name)
        })
    }

    /// The cases' warnings, each said once, with those of the hazards in any outlines of them.
    pub fn warnings(&self, outlines: &[CaseOutline]) -> Vec<String> {
        let mut cases_with = IndexMap::<String, Vec<&Case>>::new();
        for (index, case) in self.cases.iter().enumerate() {
            let horizons = outlines.get(index).into_iter().flat_map(|outline| &outline.horizons);
            let mut own = case.warnings();
            own.extend(horizons.flat_map(|horizon| &horizon.hazards).filter_map(hazards::warning));
            own.into_iter().for_each(|warning| cases_with.entry(warning).or_default().push(case));
        }
        let said = cases_with.into_iter().map(|(warning, cases)| {
            match (cases.len(), report::label(&cases[0].swept)) {
                (count, _) if count >= self.cases.len() => warning.clone(),
                (1, label) => format!("with {label}: {warning}"),
                (count, label) => {
                    format!("with {label}, and in {} more of the cases: {warning}", count - 1)
                }
            }
        });
        said.chain(self.unequal_traces()).collect()
    }

    /// Advice, if a plain run would take days and leaps would not.
    pub fn advice_to_leap(&self, seconds: f64) -> Option<String> {
        let is_plain = self.run.splitting.is_none() && self.run.leaps_from().is_none();
        let is_long = seconds > 86_400.0 && self.run.simulated_steps() > 1_000_000;
        let can_leap = |case: &Case| Leap.admit(case.last(), &self.run).is_ok();
        (is_plain && is_long && self.cases.iter().all(can_leap)).then(|| {
            "the run would take days; with run.simulate_to = 1e6 it would simulate that far, and predict the later horizons by leaps".into()
        })
    }

    fn unequal_traces(&self) -> Option<String> {
        self.cases.iter().any(|case| case.trace() != self.cases[0].trace()).then(|| {
            "each trace of the sweep has its own A, b and x*, so only `rmsve` measures them against the same thing".into()
        })
    }

    pub fn outline(&self, all_matrices: bool) -> Result<Outline> {
        let cases = self.cases.par_iter().map(|case| {
            case.outline(&self.run, all_matrices)
                .map_err(|error| in_case(&case.swept, error).within(&self.name))
        });
        let cases: Vec<_> = cases.collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
        let mut warnings = self.warnings(&cases);
        let Run { trajectories: count, deltas, .. } = &self.run;
        let delta = deltas.iter().copied().fold(1.0, f64::min);
        let needed = report::trajectories_for(delta);
        if (*count as f64) < needed && self.run.splitting.is_none() {
            let advice = format!("; with run.splitting = true, {SPLIT_TRAJECTORIES} reach it");
            let advice =
                if needed > 1000.0 && self.run.simulate_to.is_none() { &advice } else { "" };
            warnings.push(format!(
                "{count} trajectories are too few for delta = {delta:?}, which needs {needed:.0}{advice}"
            ));
        }
        let origin = Origin {
            experiment: self.experiment.clone(),
            fingerprint: self.hash(&self.experiment, &self.probe),
            simulation: Some(self.hash(&Value::Null, &self.probe)),
        };
        Ok(Outline {
            origin,
            warnings,
            deltas: deltas.clone(),
            trajectories: *count,
            rarest: rarest(self.run.splitting.as_ref(), *count),
            cases,
        })
    }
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

fn in_case(swept: &serde_json::Map<String, Value>, error: Error) -> Error {
    if swept.is_empty() { error } else { error.within(format!("with {}", report::label(swept))) }
}

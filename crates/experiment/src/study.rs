//! An experiment, checked and solved.

use std::iter::repeat;

use indexmap::{IndexMap, IndexSet};
use mdp::{Result, require};
use montecarlo::{Job, Plan, Stop};
use rayon::prelude::*;
use report::{Judged, Report};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use solver::Measure;

use crate::Experiment;
use crate::case::{Case, Kernel, Loaded};
use crate::settings::{ModelSettings, Run, Settings, parse};

/// The most quantiles in a report: cases times horizons times deltas.
const QUANTILES: usize = 300_000;

pub(crate) struct Study {
    pub run: Run,
    pub cases: Vec<Case>,
    /// Every setting, defaults filled in.
    pub experiment: Value,
    /// A hash of what a user's own problem answers, or nothing.
    probe: String,
}

impl Study {
    pub fn new(experiment: &Experiment, kernel: Kernel) -> Result<Self> {
        Self::check(experiment, kernel).map_err(|error| error.within(&experiment.name))
    }

    fn check(experiment: &Experiment, kernel: Kernel) -> Result<Self> {
        let in_case = |swept: &serde_json::Map<String, Value>, error: mdp::Error| {
            match report::label(swept) {
                label if label.is_empty() => error,
                label => error.within(format!("with {label}")),
            }
        };
        // Every case's keys are read before any model, so that a typing mistake is found at once.
        let all = experiment.combinations()?.map(|combination| {
            let (swept, document) = combination?;
            let settings: Settings = parse(&document).map_err(|error| in_case(&swept, error))?;
            Ok((swept, settings))
        });
        let all: Vec<_> = all.collect::<Result<_>>()?;
        let run = all[0].1.run.check()?;
        let quantiles = all.len() * run.horizons.len() * run.deltas.len();
        require!(
            quantiles <= QUANTILES,
            "its cases, horizons and deltas make {quantiles} quantiles, over the limit of {QUANTILES}"
        );

        crate::case::check_memory(experiment, all.iter().map(|case| &case.1))?;
        let (mut models, mut cases) = (Vec::<(ModelSettings, Loaded)>::new(), Vec::new());
        for (mut swept, settings) in all {
            swept.values_mut().for_each(|value| experiment.write_out_arrays(value));
            let known =
                models.iter().position(|model| model.0 == settings.model).unwrap_or(models.len());
            if known == models.len() {
                let loaded = Loaded::new(settings.model.clone(), experiment)
                    .map_err(|error| in_case(&swept, error))?;
                models.push((settings.model.clone(), loaded));
            }
            let case =
                Case::new(experiment, swept.clone(), settings, (&models[known].1, &run, kernel));
            cases.push(case.map_err(|error| in_case(&swept, error))?);
        }
        let settings: Vec<Value> = cases.iter().map(|case| json!(case.settings)).collect();
        let mut document = experiment.filled_in(&Vec::from_iter(&settings));
        document["run"] = json!(run);
        let mut probe = Sha256::new();
        for (problem, (_, model)) in experiment.problem.iter().flat_map(|p| repeat(p).zip(&models))
        {
            let states = &model.process().chain.states;
            solver::probe(&**problem, states, |answer| probe.update(answer.to_le_bytes()));
        }
        let probe = experiment.problem.iter().map(|_| format!("{:x}", probe.finalize_reset()));
        Ok(Self { run, cases, experiment: document, probe: probe.collect() })
    }

    /// A hash of all that the tallies depend on. It covers inputs only, so every CPU agrees on it.
    /// Progress saved before a user's problem was probed has the second.
    pub fn fingerprints(&self) -> [String; 2] {
        let Run { horizons, deltas, seed, bounds, .. } = &self.run;
        let cases = self
            .cases
            .iter()
            .map(|case| json!([case.sha256, case.settings.algorithm, case.settings.sampling]));
        let inputs = json!([horizons, deltas, seed, bounds, Value::from_iter(cases)]).to_string();
        [inputs.clone() + &self.probe, inputs].map(|inputs| format!("{:x}", Sha256::digest(inputs)))
    }

    /// The cases' warnings, each said once.
    pub fn warnings(&self) -> Vec<String> {
        let mut cases_with = IndexMap::<&String, Vec<&Case>>::new();
        for case in &self.cases {
            case.warnings
                .iter()
                .for_each(|warning| cases_with.entry(warning).or_default().push(case));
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
        let keys = || self.cases.iter().flat_map(|case| case.settings.algorithm.optional_keys());
        let changed: IndexSet<&str> = keys().filter(|key| key.1).map(|key| key.0).collect();
        let idle = changed.into_iter().filter(|name| !keys().any(|key| key.0 == *name && key.2));
        said.chain(idle.map(|name| format!("algorithm.{name} has no effect on this algorithm")))
            .collect()
    }

    /// The report, with nothing measured.
    pub fn outline(&self, all_matrices: bool) -> Report {
        let (mut warnings, count) = (self.warnings(), self.run.trajectories);
        let delta = self.run.deltas.iter().copied().fold(1.0, f64::min);
        if (count as f64) < report::trajectories_for(delta) {
            let needed = report::trajectories_for(delta);
            warnings.push(format!(
                "{count} trajectories are too few for delta = {delta:?}, which needs {needed:.0}"
            ));
        }
        Report {
            format: report::FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            complete: false,
            fingerprint: self.fingerprints()[0].clone(),
            experiment: self.experiment.clone(),
            timing: report::Timing::default(),
            warnings,
            cases: self
                .cases
                .par_iter()
                .map(|case| case.describe(&self.run, all_matrices))
                .collect(),
            sweep_slopes: Vec::new(),
            shard: None,
        }
    }

    /// The work, which counts the exceedances of each bound in `outline`.
    pub fn plan(&self, outline: &Report) -> Plan {
        let limits = |judged: &Judged| {
            judged
                .quantiles
                .iter()
                .flat_map(|quantile| quantile.bounds.values())
                .map(|bound| bound.value.0)
                .collect()
        };
        let stop = |horizon: &report::Horizon| {
            let in_value =
                horizon.theorem2.iter().map(|judged| (Measure::RmsveAverage, limits(judged)));
            Stop {
                t: horizon.t,
                limits: in_value.chain([(Measure::Gap, limits(&horizon.gap))]).collect(),
            }
        };
        let jobs = self.cases.iter().zip(&outline.cases).enumerate().flat_map(
            |(index, (case, described))| {
                let count = described.horizons.len();
                described.horizons.chunks(if case.setup.steps.tuned { 1 } else { count }).map(
                    move |pass| {
                        let job = Job::new(
                            index,
                            count,
                            case.learner(pass[0].t),
                            pass.iter().map(stop).collect(),
                        );
                        (case.sampler.clone(), job)
                    },
                )
            },
        );
        Plan::new(self.run.seed, jobs)
    }
}

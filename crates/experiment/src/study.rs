//! An experiment, checked and solved.

use indexmap::{IndexMap, IndexSet};
use mdp::{Error, Result, require};
use montecarlo::{Job, Plan, State, Tallied};
use rayon::prelude::*;
use report::Series;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::case::{Case, Loaded, check_memory};
use crate::document::Experiment;
use crate::options::{Machine, Options};
use crate::outline::{Origin, Outline};
use crate::settings::{ModelSettings, Run, Settings, parse};

/// The most trajectories whose values are kept for slopes, and the most such values for a series.
const KEPT_TRAJECTORIES: u64 = 4096;
const KEPT_VALUES: u64 = 1 << 17;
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
    pub fn new(experiment: &Experiment, machine: Machine) -> Result<Self> {
        Self::check(experiment, machine).map_err(|error| error.within(&experiment.name))
    }

    fn check(experiment: &Experiment, machine: Machine) -> Result<Self> {
        let in_case =
            |swept: &serde_json::Map<String, Value>, error: Error| match report::label(swept) {
                label if label.is_empty() => error,
                label => error.within(format!("with {label}")),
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

        check_memory(experiment, all.iter().map(|case| &case.1))?;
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
                Case::new(experiment, swept.clone(), settings, (&models[known].1, &run, machine));
            cases.push(case.map_err(|error| in_case(&swept, error))?);
        }
        let settings: Vec<Value> = cases.iter().map(|case| json!(case.settings)).collect();
        let mut document = experiment.filled_in(&Vec::from_iter(&settings));
        document["run"] = json!(run);
        let probe = experiment.problem.iter().map(|problem| {
            let mut hash = Sha256::new();
            for states in models.iter().map(|model| &model.1.facts.process().chain.states) {
                solver::probe(&**problem, states, |answer| hash.update(answer.to_le_bytes()));
            }
            format!("{:x}", hash.finalize())
        });
        Ok(Self { run, cases, experiment: document, probe: probe.collect() })
    }

    /// A hash of what decides the trajectories and their scores, and of how some `experiment` judges
    /// them. It covers inputs only, so every CPU agrees on it.
    fn hash(&self, experiment: &Value, probe: &str) -> String {
        let (Run { horizons, seed, .. }, judged) = (&self.run, &experiment["run"]);
        let case =
            |case: &Case| json!([case.sha256, case.settings.algorithm, case.settings.sampling]);
        let cases = Value::from_iter(self.cases.iter().map(case));
        let inputs = json!([horizons, judged["deltas"], seed, judged["bounds"], cases]);
        format!("{:x}", Sha256::digest(inputs.to_string() + probe))
    }

    /// Whether something saved is of these trajectories, however it judged them. The first versions
    /// did not probe a user's problem.
    pub fn is_of(&self, saved: &Origin) -> bool {
        [&self.probe, ""]
            .iter()
            .any(|probe| self.hash(&saved.experiment, probe) == saved.fingerprint)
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

    pub fn outline(&self, all_matrices: bool) -> Outline {
        let (mut warnings, Run { trajectories: count, deltas, .. }) = (self.warnings(), &self.run);
        let delta = deltas.iter().copied().fold(1.0, f64::min);
        let needed = report::trajectories_for(delta);
        if (*count as f64) < needed {
            warnings.push(format!(
                "{count} trajectories are too few for delta = {delta:?}, which needs {needed:.0}"
            ));
        }
        let origin = Origin {
            experiment: self.experiment.clone(),
            fingerprint: self.hash(&self.experiment, &self.probe),
            simulation: Some(self.hash(&Value::Null, &self.probe)),
        };
        let cases = self.cases.par_iter().map(|case| case.outline(&self.run, all_matrices));
        Outline { origin, warnings, deltas: deltas.clone(), cases: cases.collect() }
    }

    /// The work. It counts the values above the outline's bounds, and if it goes on from a `saved`
    /// state, keeps to the series that that began with.
    pub fn plan(
        &self,
        outline: &Outline,
        saved: Option<&State>,
        options: &Options,
    ) -> Result<Plan> {
        let (all, begun) = (&self.run.horizons, saved.map(State::cases).unwrap_or_default());
        let no_gaps =
            self.cases.iter().map(|case| case.unmeasured.get("gap")).reduce(Option::and).flatten();
        if let Some(why) = no_gaps.filter(|_| options.gaps.is_some()) {
            mdp::refuse!("there are no gaps to write: {why}");
        }
        let mut jobs = Vec::new();
        for (index, case) in self.cases.iter().enumerate() {
            let mut scores = case.scores.clone();
            if let Some(row) = begun.get(index).map(|tallies| tallies.horizons[0]) {
                scores.retain(|score| row.get(&score.0.to_string()).is_some());
                require!(scores.len() == row.0.len(), "{UNFIT}");
            }
            let each = if case.setup.stepping.tuned { 1 } else { all.len() };
            for (horizons, first) in all.chunks(each).zip((0..).step_by(each)) {
                let series = scores.iter().map(|(series, score)| {
                    let (name, score) = (series.to_string(), score.clone());
                    let limits =
                        (first..first + each).map(|at| outline.limits(index, at, &name)).collect();
                    let has_slopes = [Series::gap(), Series::value_error()].contains(series);
                    let kept = KEPT_TRAJECTORIES.min(KEPT_VALUES / all.len() as u64)
                        * u64::from(has_slopes);
                    Tallied { name, score, limits, kept }
                });
                let gap = scores.iter().filter(|score| score.0.is_gap() && options.gaps.is_some());
                let (series, taps) =
                    (series.collect(), gap.map(|gap| (0, gap.1.clone())).collect());
                let job = Job {
                    case: index,
                    learner: case.learner(),
                    horizons: horizons.into(),
                    series,
                    taps,
                };
                jobs.push((case.sampler.clone(), job));
            }
        }
        let plan = Plan::new(self.run.seed, jobs);
        require!(
            saved.is_none_or(|saved| saved.shape() == State::new(&plan, 0).shape()),
            "{UNFIT}"
        );
        Ok(plan)
    }
}

const UNFIT: &str = "the saved progress has other cases or measures than this run; choose another output, or discard it with --force";

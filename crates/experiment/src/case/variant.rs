//! A case with its steps and radii worked out.

use std::sync::Arc;

use bounds::{Claimed, Game, Given, Known, Quantities, Setup, Source, Theory};
use indexmap::IndexMap;
use linalg::{difference, norm};
use mdp::{Error, Result, refuse, require};
use report::Series;
use sampler::Sampling;
use solver::{
    Custom, Domain, Dynamics, Learner, MEASURES, Method, Metric, Rule, SaddleProblem, SampleSizes,
};

use super::loaded::Loaded;
use super::method::method;
use super::scores::{Gauge, Scores};
use super::sizes::work_out;
use super::traces;
use crate::hazards;
use crate::options::Machine;
use crate::settings::{AlgorithmName, AlgorithmSettings, Claims, Run, Splitting, Start};

const UNASKED: &str = "it is not among run.measures";

/// What the cases on one model share.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub loaded: &'a Loaded,
    pub problem: Option<&'a Arc<dyn SaddleProblem>>,
    pub run: &'a Run,
    pub claims: &'a Claims,
    pub machine: Machine,
}

pub(crate) struct Variant {
    pub setup: Setup,
    pub theory: Theory,
    pub scores: Scores,
    /// What formulas mean here.
    pub quantities: Arc<Quantities>,
    /// The series that a new run takes.
    pub taken: Vec<Series>,
    /// The measures and claims that it lacks, and why.
    pub lacking: IndexMap<String, String>,
    /// Every claim of the experiment, as it was made.
    pub claims: IndexMap<String, report::Claim>,
    pub hazards: Arc<hazards::Shared>,
    /// The TD rule, if the algorithm is one.
    rule: Option<Rule>,
    /// A user's own problem, if it is one.
    problem: Option<Arc<dyn SaddleProblem>>,
    method: Arc<dyn Method>,
}

impl Variant {
    pub(super) fn new(
        algorithm: &mut AlgorithmSettings,
        sampling: Sampling,
        horizon: u64,
        context: Context,
    ) -> Result<Self> {
        let Context { loaded, run, claims, .. } = context;
        let facts = context.loaded.facts.clone();
        let name = algorithm.name.expect("the case has filled it in");
        let metric = if name == AlgorithmName::Gtd { Metric::Identity } else { Metric::Covariance };
        let (objective, start) = match (&facts.source, context.problem) {
            (Source::Model(model), _) => {
                let objective = traces::objective(&facts, model, metric, algorithm, sampling)?;
                (Some(objective.clone()), algorithm.start(&objective, loaded.builtin)?)
            }
            (_, problem) => (
                None,
                users_start(algorithm, &**problem.expect("only a problem has a bare chain"))?,
            ),
        };
        let constants = context.problem.map(|problem| problem.constants());
        let mut given = Given {
            facts: facts.clone(),
            objective,
            constants,
            sampling,
            start: start.clone(),
            radii: [None; 2],
            steps: [None; 2],
        };
        let stepping =
            work_out(algorithm, &mut given, (&claims.definitions, loaded.builtin), horizon)?;
        let (known, method, gap) = parts(algorithm, &given, context)?;
        let solves_saddle = name.solves_saddle();
        let dual_ratio = algorithm.dual_ratio()?;
        let is_mirror_prox = name == AlgorithmName::Gtd2Mp;
        let setup = Setup {
            facts,
            known,
            solves_saddle,
            is_mirror_prox,
            stepping,
            dual_ratio,
            sampling,
            start,
        };

        let scores = Scores::new(&setup, gap);
        let mut taken = Vec::new();
        let mut lacking = IndexMap::new();
        let claimed = Vec::from_iter(
            claims.statements.iter().map(|statement| statement.description.series()),
        );
        for series in scores.series() {
            let name = &series.measure;
            let is_apart = series.is_gap() && series != Series::gap();
            let is_usual = MEASURES.iter().all(|measure| measure.name != name || measure.is_usual);
            let is_asked = run.measures.as_ref().map_or(is_usual, |asked| asked.contains(name));
            // A measure is taken of both iterates, but the gap of the last only for a claim.
            let is_wanted = is_asked && !is_apart
                || claimed
                    .iter()
                    .any(|of| of.measure == *name && (!is_apart || of.iterate == series.iterate));
            match scores.of(&series) {
                Ok(_) if is_wanted => taken.push(series),
                _ if is_apart || !is_wanted && !is_usual => {}
                found => {
                    drop(lacking.insert(series.measure, found.err().unwrap_or(UNASKED).into()))
                }
            }
        }
        if let Some(split) = run.splitting.as_ref().map(Splitting::series) {
            if let Err(why) = scores.of(&split) {
                refuse!(
                    "run.splitting: there is no {}, since {why}; name another measure, as in splitting = {{ measure = \"distance\", iterate = \"last\" }}",
                    split.measure
                );
            }
            require!(
                !split.is_gap() || split == Series::gap() || !claimed.is_empty(),
                "run.splitting: the gap of the last iterate is reported only beside a claim on it"
            );
            let alone =
                |other: Series| (other.measure, "splitting takes its own measure alone".into());
            lacking.extend(std::mem::replace(&mut taken, vec![split]).into_iter().map(alone));
            lacking.shift_remove(&taken[0].measure);
        }
        let wanted = lacking.iter().filter(|(_, why)| *why != UNASKED);
        let why = Vec::from_iter(wanted.map(|(name, why)| format!("no {name}, since {why}")));
        let why = if why.is_empty() { "run.measures is empty".into() } else { why.join("; ") };
        require!(!taken.is_empty(), "algorithm: there is nothing to measure: {why}");

        let mut theory = Theory::new(&setup, &run.bounds, |series| taken.contains(series));
        let quantities = Arc::new(Quantities::new(claims.definitions.clone(), given));
        for (statement, series) in claims.statements.iter().zip(claimed) {
            let name = statement.name.clone();
            let statement = statement.clone();
            let quantities = quantities.clone();
            let scale = scores.scale(&series.measure, &setup);
            let scale = scale.map_err(|why| format!("there is no {}, since {why}", series.measure));
            match (
                scale,
                statement.conditioning((&claims.definitions, &quantities), &setup, horizon),
            ) {
                (Ok([trivial, size]), Ok(conditioning)) => {
                    let floor = bounds::floor(size, run.simulated_steps(), conditioning);
                    let claimed = Claimed { statement, quantities, trivial, floor };
                    theory.bounds.insert(name, Box::new(claimed));
                }
                (Err(why), _) | (_, Err(why)) => drop(lacking.insert(name, why)),
            }
        }
        let described =
            claims.statements.iter().map(|at| (at.name.clone(), at.description.clone()));
        Ok(Self {
            setup,
            theory,
            scores,
            quantities,
            taken,
            lacking,
            claims: described.collect(),
            hazards: loaded.hazards.clone(),
            rule: algorithm.rule(name)?,
            problem: context.problem.cloned(),
            method,
        })
    }

    /// Its steps as affine maps, if x and y each have at most so many entries.
    pub fn dynamics(&self, most_features: usize) -> Result<Dynamics> {
        let setup = &self.setup;
        let Some(game) = setup.game() else {
            refuse!("a problem of your own has no mean step to forecast with");
        };
        let dependence = setup.sampling.dependence().map_err(|kind| {
            Error(format!(
                "{kind} has no mean step to forecast with, since a step depends on many before it"
            ))
        })?;
        let primal = game.objective.primal();
        let size = primal.max(setup.start.len() - primal);
        require!(
            size <= most_features,
            "the model has {size} features, over its limit of {most_features}"
        );
        Ok(Dynamics {
            objective: game.objective.clone(),
            rule: self.rule,
            dual_ratio: setup.dual_ratio,
            domain: game.domain,
            dependence,
        })
    }

    /// How large each sample is. Of a user's own problem only the gradient at the start is known.
    pub fn sample_sizes(&self) -> SampleSizes {
        let Some(problem) = &self.problem else {
            return self.setup.game().expect("a model has a game").objective.sample_sizes();
        };
        let mut gradient = vec![0.0; self.setup.start.len()];
        let size = |&state: &usize| {
            problem.gradient(&self.setup.start, state, &mut gradient);
            norm(&gradient)
        };
        let noise = self.setup.facts.process().chain.states.iter().map(size).collect();
        SampleSizes { noise, slope: Vec::new() }
    }

    pub fn learner(&self) -> Learner {
        let Setup { stepping, start, .. } = &self.setup;
        Learner { method: self.method.clone(), stepping: *stepping, start: start.clone() }
    }
}

/// What is known of the problem, how to move on it, and its gap.
fn parts(
    algorithm: &mut AlgorithmSettings,
    given: &Given,
    context: Context,
) -> Result<(Known, Arc<dyn Method>, Gauge)> {
    let Context { loaded, machine, .. } = context;
    let (Some(objective), [Some(x), Some(y)]) = (given.objective.clone(), given.radii) else {
        let problem = context.problem.expect("a model has an objective and its radii").clone();
        let known = Known::Constants(problem.constants());
        let custom =
            Arc::new(Custom { problem, states: loaded.facts.process().chain.states.clone() });
        return Ok((known, custom.clone(), Arc::new(move |z| custom.gap(z))));
    };
    let domain = Domain { x, y };
    let method = method(algorithm, &objective, (domain, given.sampling), &loaded.layouts, machine)?;
    let game = Game::new(&loaded.facts, objective.clone(), domain, given.sampling);
    Ok((Known::Game(game), method, Arc::new(move |z| objective.gap(z, domain))))
}

/// The start of a user's own problem, once that and the settings are found sound.
fn users_start(algorithm: &mut AlgorithmSettings, problem: &dyn SaddleProblem) -> Result<Vec<f64>> {
    require!(
        algorithm.radius_x.is_none()
            && algorithm.radius_y.is_none()
            && [&algorithm.x0, &algorithm.y0] == [&None::<Start>; 2]
            && algorithm.dual_step.is_none()
            && algorithm.dual_ratio()? == 1.0,
        "algorithm: a problem of your own has its own domain and start, and one step for x and y; remove the radii, x0, y0, dual_step and dual_ratio"
    );
    let constants = problem.constants();
    let start = problem.start();
    let all = [constants.diameter, constants.l1, constants.l2, constants.trivial_bound];
    require!(
        all.iter().all(|constant| *constant >= 0.0),
        "the problem's constants are {constants:?}; each must be at least 0"
    );
    let mut projected = start.clone();
    problem.project(&mut projected);
    require!(
        !start.is_empty() && norm(&difference(&start, &projected)) <= 1e-9 * norm(&start),
        "the problem starts at {start:?}; it must start inside its domain"
    );
    Ok(start)
}

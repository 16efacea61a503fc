//! One model, algorithm and sampling: how to run it, and what is known of it beforehand.

mod assumptions;
mod describe;
mod loaded;
mod theory;

use std::sync::Arc;

use bounds::{Extremes, Lipschitz, Steps};
use lanes::Isa;
use linalg::{difference, norm};
use mdp::{Model, Result, require};
use sampler::{Sampler, Sampling};
use serde_json::{Map, Value};
use solver::{
    Custom, Descent, Domain, Learner, Method, Metric, ModelScores, Norms, Objective, Reference,
    SaddleProblem, Scores, Update, ValueErrors, Vectorised,
};

use self::loaded::Source;
pub(crate) use self::loaded::{Loaded, check_memory};
pub(crate) use self::theory::Theory;
use crate::Experiment;
use crate::settings::{AlgorithmName, Run, Settings, Start};

/// The instructions to use, and whether to use the scalar reference in place of the kernels.
#[derive(Clone, Copy)]
pub(crate) struct Kernel {
    pub isa: Isa,
    pub scalar: bool,
}

pub(crate) struct Case {
    /// The swept keys and their values.
    pub swept: Map<String, Value>,
    /// Every setting, defaults filled in.
    pub settings: Settings,
    pub sha256: String,
    pub warnings: Vec<String>,
    pub setup: Setup,
    pub theory: Theory,
    pub sampler: Arc<Sampler>,
    method: Arc<dyn Method>,
    scores: Arc<dyn Scores>,
}

/// A case's checked settings, and its problem.
pub(crate) struct Setup {
    pub name: AlgorithmName,
    pub steps: Steps,
    pub dual_ratio: f64,
    pub sampling: Sampling,
    pub start: Vec<f64>,
    pub stationary: Vec<f64>,
    pub period: usize,
    pub problem: Problem,
}

pub(crate) enum Problem {
    Quadratic(Quadratic),
    Custom(solver::Constants),
}

/// The saddle problem of a model, on a domain.
pub(crate) struct Quadratic {
    pub objective: Arc<Objective>,
    pub domain: Domain,
    /// The norms of the samples that can occur.
    pub norms: Arc<[Norms]>,
    /// What only an MDP has.
    pub mdp: Option<(Arc<ValueErrors>, Extremes)>,
}

type Parts = (Problem, Vec<f64>, Arc<dyn Method>, Arc<dyn Scores>);

impl Case {
    pub fn new(
        experiment: &Experiment,
        swept: Map<String, Value>,
        mut settings: Settings,
        (loaded, run, kernel): (&Loaded, &Run, Kernel),
    ) -> Result<Self> {
        settings.model = loaded.settings.clone();
        let sampling = settings.sampling.check(swept.contains_key("sampling.kind"))?;
        let name =
            settings.algorithm.name(matches!(loaded.source, Source::Model(Model::Mdp(_))))?;
        let (steps, dual_ratio) =
            (settings.algorithm.steps(loaded.builtin)?, settings.algorithm.dual_ratio()?);
        let (problem, start, method, scores) = match (&loaded.source, &experiment.problem) {
            (Source::Model(model), _) => {
                quadratic(&mut settings, loaded, model, (name, sampling, kernel))?
            }
            (Source::Chain(_), problem) => custom(
                &mut settings,
                loaded,
                problem.clone().expect("only a problem has a bare chain"),
            )?,
        };
        let (chain, states) = (&loaded.process().chain, loaded.process().model_states);
        let stationary = chain.spread(&chain.stationary, states);
        let setup = Setup {
            name,
            steps,
            dual_ratio,
            sampling,
            start,
            stationary,
            period: chain.period,
            problem,
        };
        let theory = Theory::new(&setup, loaded, &run.bounds);
        let warnings = [loaded.warnings.clone(), setup.warnings(), theory.warnings()].concat();
        let (sampler, sha256) = (loaded.sampler(sampling, kernel.isa), loaded.sha256.clone());
        Ok(Self { swept, settings, sha256, warnings, setup, theory, sampler, method, scores })
    }

    /// The learner of a run to `horizon`.
    pub fn learner(&self, horizon: u64) -> Learner {
        let (method, scores) = (self.method.clone(), self.scores.clone());
        Learner {
            method,
            scores,
            schedule: self.setup.steps.to(horizon),
            start: self.setup.start.clone(),
        }
    }
}

fn quadratic(
    settings: &mut Settings,
    loaded: &Loaded,
    model: &Model,
    (name, sampling, kernel): (AlgorithmName, Sampling, Kernel),
) -> Result<Parts> {
    let algorithm = &mut settings.algorithm;
    let objective = loaded.objective(
        model,
        if name == AlgorithmName::Gtd { Metric::Identity } else { Metric::Covariance },
    );
    let start = algorithm.start(&objective, loaded.builtin)?;
    let (domain, dual_ratio) =
        (algorithm.domain(name, &objective, &start)?, algorithm.dual_ratio()?);
    let method: Arc<dyn Method> = match (model, algorithm.rule(name)?) {
        (Model::Mdp(mdp), Some(rule)) => {
            let update = Update { rule, dual_ratio, domain };
            match kernel.scalar {
                true => Arc::new(Reference { mdp: mdp.clone(), update }),
                false => {
                    Arc::new(Vectorised { packed: loaded.packed(mdp), update, isa: kernel.isa })
                }
            }
        }
        _ => Arc::new(Descent { objective: objective.clone(), dual_ratio, domain }),
    };
    let (errors, has_gap) =
        (loaded.errors(&objective), name.solves_saddle() && domain.is_bounded());
    require!(
        has_gap || errors.is_some(),
        "algorithm: a saddle problem is measured by its gap alone, so radius_x and radius_y must be finite"
    );
    let scores = ModelScores::new(has_gap.then(|| (objective.clone(), domain)), errors.clone());
    let extremes = objective.mdp().map(|mdp| Extremes::new(mdp, &sampling.support(&mdp.process)));
    let problem = Quadratic {
        norms: loaded.norms(&objective, sampling),
        mdp: errors.zip(extremes),
        objective,
        domain,
    };
    Ok((Problem::Quadratic(problem), start, method, Arc::new(scores)))
}

fn custom(
    settings: &mut Settings,
    loaded: &Loaded,
    problem: Arc<dyn SaddleProblem>,
) -> Result<Parts> {
    let algorithm = &mut settings.algorithm;
    algorithm.rule(AlgorithmName::Gda)?;
    require!(
        algorithm.radius_x.or(algorithm.radius_y).is_none()
            && [&algorithm.x0, &algorithm.y0] == [&None::<Start>; 2]
            && algorithm.dual_ratio()? == 1.0,
        "algorithm: a problem of your own has its own domain and start, and one step for x and y; remove the radii, x0, y0 and dual_ratio"
    );
    let (constants, start) = (problem.constants(), problem.start());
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
    let custom = Arc::new(Custom { problem, states: loaded.process().chain.states.clone() });
    Ok((Problem::Custom(constants), start, custom.clone(), custom))
}

impl Setup {
    pub fn quadratic(&self) -> Option<&Quadratic> {
        if let Problem::Quadratic(quadratic) = &self.problem { Some(quadratic) } else { None }
    }

    /// D, which is infinite with no projection.
    pub fn diameter(&self) -> f64 {
        match &self.problem {
            Problem::Quadratic(quadratic) => quadratic.domain.diameter(),
            Problem::Custom(constants) => constants.diameter,
        }
    }

    /// The `sample` constants.
    pub fn sample_constants(&self) -> Lipschitz {
        match &self.problem {
            Problem::Quadratic(quadratic) => Lipschitz::sample(&quadratic.norms, quadratic.domain),
            Problem::Custom(constants) => Lipschitz { l1: constants.l1, l2: constants.l2 },
        }
    }

    /// The trivial bound on the gap, or why there is no gap.
    pub fn trivial_bound(&self) -> std::result::Result<f64, String> {
        match &self.problem {
            Problem::Custom(constants) => Ok(constants.trivial_bound),
            _ if !self.name.solves_saddle() => {
                Err("the algorithm is not descent and ascent on a saddle problem".into())
            }
            Problem::Quadratic(quadratic) if !quadratic.domain.is_bounded() => {
                Err("there is no projection, so the domain is unbounded".into())
            }
            Problem::Quadratic(quadratic) => {
                Ok(quadratic.objective.trivial_bound(quadratic.domain))
            }
        }
    }
}

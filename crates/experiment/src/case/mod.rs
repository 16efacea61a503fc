//! One model, algorithm and sampling: how to run it, and what is known of it beforehand.

mod assumptions;
mod describe;
mod loaded;

use std::sync::Arc;

use bounds::{Game, Known, Setup, Source, Theory};
use indexmap::{IndexMap, IndexSet};
use linalg::{difference, norm};
use mdp::{Model, Result, require};
use montecarlo::Score;
use report::{Iterate, Series};
use sampler::{Sampler, Sampling};
use serde_json::{Map, Value};
use solver::{
    Custom, Descent, Gda, Learner, MEASURES, Method, Metric, NO_MDP, Packed, Reference,
    SaddleProblem, Update, Vectorised,
};

pub(crate) use self::loaded::{Loaded, check_memory};
use crate::document::Experiment;
use crate::options::Machine;
use crate::settings::{AlgorithmName, AlgorithmSettings, Run, Settings, Start};

pub(crate) struct Case {
    /// The swept keys and their values.
    pub swept: Map<String, Value>,
    /// Every setting, defaults filled in.
    pub settings: Settings,
    pub name: AlgorithmName,
    pub sha256: String,
    pub warnings: IndexSet<String>,
    pub setup: Setup,
    pub theory: Theory,
    pub sampler: Arc<Sampler>,
    /// Every series that it has.
    pub scores: Vec<(Series, Score)>,
    /// The measures that it lacks, and why.
    pub unmeasured: IndexMap<String, String>,
    method: Arc<dyn Method>,
}

/// A problem, z[1], how to move on from there, and the gap.
type Parts = (Known, Vec<f64>, Arc<dyn Method>, Score);

impl Case {
    pub fn new(
        experiment: &Experiment,
        swept: Map<String, Value>,
        mut settings: Settings,
        (loaded, run, machine): (&Loaded, &Run, Machine),
    ) -> Result<Self> {
        settings.model = loaded.settings.clone();
        let (algorithm, facts) = (&mut settings.algorithm, loaded.facts.clone());
        let sampling = settings.sampling.check(swept.contains_key("sampling.kind"))?;
        let name = algorithm.name(matches!(facts.source, Source::Model(Model::Mdp(_))))?;
        let (stepping, dual_ratio) = (algorithm.stepping(loaded.builtin)?, algorithm.dual_ratio()?);
        let (known, start, method, gap) = match (&facts.source, experiment.problem.clone()) {
            (Source::Model(model), _) => {
                of_model(algorithm, loaded, model, (name, sampling, machine))?
            }
            (_, problem) => {
                of_user(algorithm, loaded, problem.expect("only a problem has a bare chain"))?
            }
        };
        let sampler = loaded
            .samplers
            .get(sampling, || Sampler::new(facts.process(), sampling, machine.isa).into());
        let setup = Setup {
            facts,
            known,
            solves_saddle: name.solves_saddle(),
            stepping,
            dual_ratio,
            sampling,
            start,
        };
        let (scores, unmeasured) = scores(&setup, gap);
        require!(
            !scores.is_empty(),
            "algorithm: this saddle problem is measured by its gap alone, so radius_x and radius_y must be finite"
        );
        let (theory, sha256) = (Theory::new(&setup, &run.bounds), loaded.sha256.clone());
        let warnings = loaded.warnings.iter().cloned().chain(assumptions::warnings(&setup));
        let warnings = warnings.chain(theory.warnings()).collect();
        Ok(Self {
            swept,
            settings,
            name,
            sha256,
            warnings,
            setup,
            theory,
            sampler,
            scores,
            unmeasured,
            method,
        })
    }

    pub fn learner(&self) -> Learner {
        let Setup { stepping, start, .. } = &self.setup;
        Learner { method: self.method.clone(), stepping: *stepping, start: start.clone() }
    }
}

/// Every series that a case has, and why it lacks the other measures.
fn scores(setup: &Setup, gap: Score) -> (Vec<(Series, Score)>, IndexMap<String, String>) {
    let (mut scores, mut lacking) = (Vec::new(), IndexMap::new());
    match setup.trivial_bound() {
        Ok(_) => scores.push((Series::gap(), gap)),
        Err(why) => drop(lacking.insert("gap".into(), why.into())),
    }
    for measure in &MEASURES {
        let errors = setup.mdp().ok().map(|mdp| mdp.1);
        match setup.game().ok_or(NO_MDP).and_then(|game| (measure.on)(&game.objective, errors)) {
            Ok(residual) => scores.extend(Iterate::ALL.map(|iterate| {
                let (residual, is_last) = (residual.clone(), iterate == Iterate::Last);
                let score: Score =
                    Arc::new(move |z| residual.norm(if is_last { &z.last } else { &z.average }));
                (Series::new(measure.name, iterate), score)
            })),
            Err(why) => drop(lacking.insert(measure.name.into(), why.into())),
        }
    }
    (scores, lacking)
}

fn of_model(
    algorithm: &mut AlgorithmSettings,
    loaded: &Loaded,
    model: &Model,
    (name, sampling, machine): (AlgorithmName, Sampling, Machine),
) -> Result<Parts> {
    let metric = if name == AlgorithmName::Gtd { Metric::Identity } else { Metric::Covariance };
    let objective = loaded.facts.objective(model, metric);
    let start = algorithm.start(&objective, loaded.builtin)?;
    let (domain, dual_ratio) =
        (algorithm.domain(name, &objective, &start)?, algorithm.dual_ratio()?);
    let update = algorithm.rule(name)?.map(|rule| Update { rule, dual_ratio, domain });
    let method: Arc<dyn Method> = match (model, update) {
        (Model::Mdp(mdp), Some(update)) if machine.scalar => {
            Arc::new(Reference { mdp: mdp.clone(), update })
        }
        (Model::Mdp(mdp), Some(update)) => {
            let packed = loaded.packed.get((), || Packed::new(mdp).into());
            Arc::new(Vectorised { packed, update, isa: machine.isa })
        }
        (Model::Saddle(model), _) if !machine.scalar => {
            Gda { model: model.clone(), dual_ratio, domain }.on(machine.isa)
        }
        _ => Arc::new(Descent { objective: objective.clone(), dual_ratio, domain }),
    };
    let game = Game::new(&loaded.facts, objective.clone(), domain, sampling);
    Ok((Known::Game(game), start, method, Arc::new(move |z| objective.gap(&z.average, domain))))
}

fn of_user(
    algorithm: &mut AlgorithmSettings,
    loaded: &Loaded,
    problem: Arc<dyn SaddleProblem>,
) -> Result<Parts> {
    algorithm.rule(AlgorithmName::Gda)?;
    require!(
        algorithm.radius_x.or(algorithm.radius_y).is_none()
            && [&algorithm.x0, &algorithm.y0] == [&None::<Start>; 2]
            && algorithm.dual_step.is_none()
            && algorithm.dual_ratio()? == 1.0,
        "algorithm: a problem of your own has its own domain and start, and one step for x and y; remove the radii, x0, y0, dual_step and dual_ratio"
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
    let custom = Arc::new(Custom { problem, states: loaded.facts.process().chain.states.clone() });
    Ok((
        Known::Constants(constants),
        start,
        custom.clone(),
        Arc::new(move |z| custom.gap(&z.average)),
    ))
}

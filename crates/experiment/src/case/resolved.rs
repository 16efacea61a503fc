//! A case whose steps and radii are numbers, with its kernel, its series and its bounds.

use std::sync::Arc;

use bounds::{Claimed, FormulaContext, Game, Problem, Quantities, Setup, Statement, Theory};
use indexmap::IndexMap;
use mdp::Result;
use report::Series;
use solver::{Domain, Learner, Stepping};

use super::kernel;
use super::series::SeriesChoice;
use crate::hazards::Examiner;
use crate::measures::{Gauge, Measure};
use crate::model::LoadedModel;
use crate::options::Machine;
use crate::settings::{AlgorithmName, Claims, Run};
use crate::spec::CaseSpec;

pub(crate) struct ResolvedCase {
    pub setup: Setup,
    /// The algorithm, on the kernel that runs it.
    pub learner: Learner,
    /// The bounds and the claims that apply.
    pub theory: Theory,
    /// The values of formulas here.
    pub quantities: Arc<Quantities>,
    /// The series that a new run takes.
    pub taken: Vec<Series>,
    /// The measures and the claims that do not apply, each with the reason.
    pub left_out: IndexMap<String, String>,
    /// Every claim of the experiment, whether it applies here or not.
    pub statements: Vec<Arc<Statement>>,
    model: Arc<LoadedModel>,
}

impl ResolvedCase {
    /// The case in a run to a horizon.
    pub(super) fn new(
        spec: &CaseSpec,
        horizon: u64,
        run: &Run,
        claims: &Claims,
        machine: Machine,
    ) -> Result<Self> {
        let (stepping, context) = spec.sizes_at(horizon)?;
        let setup = setup(spec, stepping, &context);
        let method = kernel::choose(&setup, &spec.model.layouts, machine);
        let claimed = claims.statements.iter().map(|statement| statement.description.series());
        let SeriesChoice { taken, left_out } =
            SeriesChoice::new(&setup, run, &Vec::from_iter(claimed))?;
        let mut case = Self {
            learner: Learner { method, stepping, start: setup.start.clone() },
            theory: Theory::new(&setup, &run.bounds, |series| taken.contains(series)),
            quantities: Quantities::new(claims.definitions.clone(), context).into(),
            setup,
            taken,
            left_out,
            statements: claims.statements.clone(),
            model: spec.model.clone(),
        };
        for statement in &claims.statements {
            match case.claimed(statement, horizon, run.simulated_steps()) {
                Ok(claim) => {
                    case.theory.bounds.insert(statement.name.clone(), Box::new(claim));
                }
                Err(why) => case.leave_out(&statement.name, why),
            }
        }
        Ok(case)
    }

    /// A claim as a bound on this case, or why it cannot be judged here.
    fn claimed(
        &self,
        statement: &Arc<Statement>,
        horizon: u64,
        steps: u64,
    ) -> std::result::Result<Claimed, String> {
        let measure = &statement.description.measure;
        let gauge =
            self.gauge(measure).map_err(|why| format!("there is no {measure}, since {why}"))?;
        let conditioning = statement.conditioning(&self.quantities, &self.setup, horizon)?;
        Ok(Claimed {
            statement: statement.clone(),
            quantities: self.quantities.clone(),
            trivial: gauge.ceiling(&self.setup),
            floor: bounds::floor(gauge.size(&self.setup), steps, conditioning),
        })
    }

    /// Takes a measure or a claim out of the case, for a reason.
    pub(super) fn leave_out(&mut self, name: &str, why: String) {
        self.theory.bounds.shift_remove(name);
        self.left_out.insert(name.into(), why);
    }

    /// The measure of this name, or why the case has none.
    pub fn gauge(&self, measure: &str) -> std::result::Result<Gauge, &'static str> {
        let measure = Measure::named(measure).map_err(|_| "there is no such measure")?;
        (measure.gauge)(&self.setup)
    }

    /// What finds the ways in which a run of the case could mislead.
    pub fn examiner(&self) -> Examiner<'_> {
        Examiner { setup: &self.setup, memos: &self.model.hazards }
    }
}

fn setup(spec: &CaseSpec, stepping: Stepping, context: &FormulaContext) -> Setup {
    let algorithm = &spec.algorithm;
    let model = spec.model.solved.clone();
    let problem = match (&algorithm.objective, context.radii) {
        (Some(objective), [Some(x), Some(y)]) => {
            Problem::Game(Game::new(&model, objective.clone(), Domain { x, y }, spec.sampling))
        }
        _ => Problem::Custom(model.custom().expect("any other has an objective and radii").clone()),
    };
    Setup {
        model,
        problem,
        rule: algorithm.rule(),
        solves_saddle: algorithm.name.solves_saddle(),
        is_mirror_prox: algorithm.name == AlgorithmName::Gtd2Mp,
        stepping,
        dual_ratio: algorithm.dual_ratio,
        sampling: spec.sampling,
        start: algorithm.start.clone(),
    }
}

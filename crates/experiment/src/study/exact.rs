//! The exact means of all the cases of a study, and their place in its outline.

use lanes::Isa;
use mdp::{Error, Result};
use report::{EXACT_MEANS, Stability};

use super::Study;
use crate::case::{Case, ExactPlan};
use crate::estimator::ExactValues;
use crate::outline::Outline;
use crate::settings::Run;

/// For each case the plan of its exact means, or why it has none.
pub(crate) struct ExactWork(Vec<std::result::Result<ExactPlan, String>>);

/// What that work has found, for each case.
pub(crate) struct ExactResults(Vec<CaseResult>);

#[derive(Default)]
struct CaseResult {
    horizons: Vec<ExactValues>,
    stability: Option<Stability>,
    left_out: Vec<(String, String)>,
}

/// Refuses one of so many cases, if the run insists on exact means and the case has none.
pub(super) fn admit(case: &Case, run: &Run, cases: usize) -> Result<()> {
    if !run.insists_on_exact() {
        return Ok(());
    }
    let key = if run.trajectories == 0 { "run.trajectories = 0" } else { "run.exact = true" };
    let refusal = |why| Error(format!("{key} needs exact means, and there are none: {why}"));
    case.exact_plan(run, cases).map(drop).map_err(refusal)
}

impl Study {
    pub fn exact_work(&self) -> ExactWork {
        let plan = |i: usize| self.cases[i].exact_plan(&self.run, self.cases.len());
        ExactWork(parallel::map(0..self.cases.len(), plan))
    }
}

impl ExactWork {
    /// About the multiply-adds that it takes.
    pub fn operations(&self) -> f64 {
        self.0.iter().flatten().map(ExactPlan::operations).sum()
    }

    /// The means and the stability.
    pub fn results(&self, isa: Isa) -> ExactResults {
        self.with(|plan| plan.values(isa))
    }

    /// The stability alone.
    pub fn stabilities(&self) -> ExactResults {
        self.with(|_| Vec::new())
    }

    fn with(&self, values: impl Fn(&ExactPlan) -> Vec<ExactValues> + Sync) -> ExactResults {
        let of_case = |plan: &std::result::Result<ExactPlan, String>| match plan {
            Ok(plan) => {
                let (horizons, stability) = parallel::join(|| values(plan), || plan.stability());
                let why = plan.stability.clone().and_then(std::result::Result::err);
                let left_out = Vec::from_iter(why.map(|why| ("stability".into(), why)));
                CaseResult { horizons, stability, left_out }
            }
            Err(why) => {
                let left_out = vec![(EXACT_MEANS.into(), why.clone())];
                CaseResult { left_out, ..CaseResult::default() }
            }
        };
        ExactResults(parallel::map(&self.0, of_case))
    }
}

impl ExactResults {
    pub fn add_to(self, outline: &mut Outline) {
        for (result, case) in self.0.into_iter().zip(&mut outline.cases) {
            case.description.stability = result.stability;
            case.description.left_out.extend(result.left_out);
            for (values, horizon) in result.horizons.into_iter().zip(&mut case.horizons) {
                horizon.exact = values;
            }
            if let Some(first) = case.horizons.iter().find(|horizon| horizon.exact.is_spoilt()) {
                let why = format!("rounding or an overflow spoils some, first at T = {}", first.t);
                case.description.left_out.insert(EXACT_MEANS.into(), why);
            }
        }
    }
}

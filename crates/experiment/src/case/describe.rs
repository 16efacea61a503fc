//! A case's outline.

use bounds::{Check, Game, Grid, Setup, Theory};
use linalg::Matrix;
use mdp::{Error, Result};
use rayon::prelude::*;
use report::Real;
use solver::{Average, Schedule, Stepping};

use super::Case;
use super::assumptions::assumptions;
use super::far;
use crate::outline::CaseOutline;
use crate::settings::{AlgorithmName, Run};

/// A run's report leaves out the matrices of a problem with more features than this.
const SHOWN_FEATURES: usize = 64;

impl Case {
    pub fn outline(&self, run: &Run, all_matrices: bool) -> Result<CaseOutline> {
        let (last, setup) = (self.last(), &self.last().setup);
        let checks = run.horizons.par_iter().enumerate().map(|(i, &t)| {
            self.variant(i)
                .theory
                .checks(t, &run.deltas, &last.theory)
                .map(|checks| (t, checks))
                .map_err(Error)
        });
        // In order, so that the same fault is named on any number of threads.
        let mut horizons: Vec<(u64, Vec<Check>)> =
            checks.collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
        horizons
            .iter_mut()
            .for_each(|at| at.1.retain(|check| check.delta.is_some() || run.splitting.is_none()));
        let mut left_out = last.lacking.clone();
        left_out.extend(last.theory.left_out.clone());
        let with_matrices = all_matrices || setup.start.len() <= 2 * SHOWN_FEATURES;
        if !with_matrices {
            let why = format!(
                "there are over {SHOWN_FEATURES} features; `gtdmc inspect --json` gives them"
            );
            left_out.insert("matrices".into(), why);
        }
        let Stepping { schedule, dual, tuned, average } = setup.stepping;
        let step =
            |Schedule { scale, power, offset }| report::StepSize { scale, power, offset, tuned };
        if self.has_own_runs() {
            left_out.insert("area_under_curve".into(), "each horizon has a run of its own".into());
        } else if run.leaps_from().is_some() {
            left_out.insert("area_under_curve".into(), "a part of the curve is leapt".into());
        }
        let mut description = report::Case {
            settings: self.swept.clone(),
            algorithm: self
                .settings
                .algorithm
                .name
                .map(AlgorithmName::as_string)
                .unwrap_or_default(),
            step: step(schedule),
            steps: self
                .variants
                .iter()
                .filter(|_| self.depends_on_horizon)
                .map(|own| step(own.setup.stepping.schedule))
                .collect(),
            dual_step: dual.map(step),
            average: match average {
                Average::Weighted => None,
                Average::Uniform => Some(report::Average::Uniform),
                Average::Tail(share) => Some(report::Average::Tail(share)),
            },
            model_sha256: self.sha256.clone(),
            problem: problem(setup, with_matrices),
            left_out,
            rare_samples: far::rare_samples(setup, run),
            ..Default::default()
        };
        let grid = Grid {
            horizons: &run.horizons,
            deltas: &run.deltas,
            rarest: run
                .splitting
                .as_ref()
                .map_or(report::rarest_among(run.trajectories), |at| at.floor),
        };
        Theory::describe(
            &Vec::from_iter(self.variants.iter().map(|own| &own.theory)),
            &mut description,
            grid,
        );
        description.assumptions = assumptions(setup, &description);
        Ok(CaseOutline { description, horizons })
    }
}

fn problem(setup: &Setup, with_matrices: bool) -> report::Problem {
    let mdp::Process { chain, model_states, states, .. } = setup.facts.process();
    let problem = report::Problem {
        states: states.names().to_vec(),
        stationary: reals(&chain.spread(&chain.stationary, *model_states)),
        period: chain.period,
        diameter: Real(setup.diameter()),
        trivial_bound: setup.trivial_bound().ok().into(),
        initial_rmspbe: Real::NULL,
        radius_x: Real::NULL,
        radius_y: Real::NULL,
        ..report::Problem::default()
    };
    let Some(Game { objective, domain, mdp, .. }) = setup.game() else { return problem };
    let (errors, (x, y)) =
        (mdp.as_ref().map(|mdp| &mdp.0), objective.solution.split_at(objective.primal()));
    let shown = |matrix: &Matrix| with_matrices.then(|| matrix.rows().map(reals).collect());
    report::Problem {
        gamma: objective.mdp().map(|mdp| mdp.gamma),
        on_policy: objective.mdp().map(mdp::Mdp::is_on_policy),
        a: shown(&objective.mean.a),
        b: Some(reals(&objective.mean.b)),
        m: shown(&objective.mean.m).filter(|_| objective.has_y()),
        n: if errors.is_none() && objective.has_y() { shown(&objective.mean.n) } else { None },
        c: errors.and_then(|errors| shown(&errors.c)),
        x_star: Some(reals(x)),
        y_star: objective.has_y().then(|| reals(y)),
        value: errors.map(|errors| reals(&errors.value)),
        initial_rmspbe: errors.map(|errors| errors.rmspbe(&setup.start[..x.len()])).into(),
        solution_rmsve: errors.and_then(|errors| errors.rmsve(x)).map(Real),
        radius_x: Real(domain.x),
        radius_y: objective.has_y().then_some(domain.y).into(),
        ..problem
    }
}

fn reals(numbers: &[f64]) -> Vec<Real> {
    numbers.iter().map(|&number| Real(number + 0.0)).collect()
}

//! A case's outline.

use bounds::{Game, Grid, Setup, Theory};
use linalg::Matrix;
use mdp::{Error, Result};
use rayon::prelude::*;
use report::Real;
use solver::{Average, Schedule, Stepping};

use super::Case;
use super::assumptions::assumptions;
use crate::estimator;
use crate::outline::{CaseOutline, HorizonOutline, rarest};
use crate::settings::{AlgorithmName, Run};

/// A sweep's cases get their mixing times, for the figures, if their chains have at most these states.
const QUICKLY_MIXED: usize = 500;
/// A run's report leaves out the matrices of a problem with more features than this.
const SHOWN_FEATURES: usize = 64;

impl Case {
    pub fn outline(&self, run: &Run, all_matrices: bool) -> Result<CaseOutline> {
        let last = self.last();
        let setup = &last.setup;
        let horizons = self.horizon_outlines(run)?;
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
            ..Default::default()
        };
        let grid = Grid {
            horizons: &run.horizons,
            deltas: &run.deltas,
            rarest: rarest(run.splitting.as_ref(), run.trajectories),
        };
        Theory::describe(
            &Vec::from_iter(self.variants.iter().map(|own| &own.theory)),
            &mut description,
            grid,
        );
        description.problem.mixing = self.mixing(&description);
        description.assumptions = assumptions(setup, &description);
        Ok(CaseOutline { description, horizons })
    }

    fn horizon_outlines(&self, run: &Run) -> Result<Vec<HorizonOutline>> {
        let mut hazards = Vec::new();
        for (variant, horizons) in self.passes(run) {
            let method = |t: u64| estimator::at(run, t).method();
            for alike in horizons.chunk_by(|&t, &next| method(t) == method(next)) {
                hazards.extend(estimator::at(run, alike[0]).hazards(variant, run, alike)?);
            }
        }
        let outlines =
            run.horizons.par_iter().zip(hazards).enumerate().map(|(i, (&t, hazards))| {
                let estimator = estimator::at(run, t);
                let theory = &self.variant(i).theory;
                let mut checks =
                    theory.checks(t, &run.deltas, &self.last().theory).map_err(Error)?;
                checks.retain(|check| check.delta.is_some() || estimator.has_means());
                Ok(HorizonOutline { t, method: estimator.method(), checks, hazards })
            });
        // In order, so that the same fault is named on any number of threads.
        outlines.collect::<Vec<_>>().into_iter().collect()
    }

    /// How fast the samples mix, where Theorem 1 has needed that, or a sweep may be drawn against it.
    fn mixing(&self, description: &report::Case) -> Option<report::Mixing> {
        let Setup { facts, sampling, .. } = &self.last().setup;
        let dependence = sampling.dependence().ok()?;
        let is_swept = self.swept.keys().any(|key| !key.starts_with("algorithm"));
        let is_quick = !sampling.walks() || facts.process().chain.states.len() <= QUICKLY_MIXED;
        let has_theorem1 = !description.problem.constants.is_empty();
        (has_theorem1 || is_swept && is_quick).then(|| facts.mixing(dependence))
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
    let errors = mdp.as_ref().map(|mdp| &mdp.0);
    let (x, y) = objective.solution.split_at(objective.primal());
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

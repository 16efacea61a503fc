//! The radii and the steps, each of which may be a formula of the others.

use std::sync::Arc;

use bounds::{Definitions, Given, Place, Quantities};
use mdp::builtin::Builtin;
use mdp::{Error, Result};
use solver::{Schedule, Stepping};

use crate::settings::{AlgorithmSettings, Number};

/// Fills in what is `given` for a run to `horizon`, in whichever order it can be worked out.
pub(super) fn work_out(
    algorithm: &mut AlgorithmSettings,
    given: &mut Given,
    (definitions, builtin): (&Arc<Definitions>, Option<&Builtin>),
    horizon: u64,
) -> Result<Stepping> {
    let mut stepping = None;
    let dual_ratio = algorithm.dual_ratio()?;
    loop {
        let known =
            |given: &Given| (given.radii.map(|r| r.is_some()), given.steps.map(|s| s.is_some()));
        let before = known(given);
        let so_far = given.clone();
        let value = &|key: &str, number: &Number| match number {
            Number::Plain(number) => Ok(*number),
            Number::Formula(text) => (definitions.parse(text))
                .and_then(|formula| {
                    Quantities::new(definitions.clone(), so_far.clone())
                        .number(&formula, Place::at(horizon, None))
                })
                .map_err(|why| Error(format!("algorithm.{key}: {why}"))),
        };
        let mut failures = Vec::new();
        let mut keep = |failure: Error| failures.push(failure.0);
        given.steps[0] = algorithm.primal_steps(builtin, value).map_err(&mut keep).ok();
        if let Some(primal) = given.steps[0] {
            stepping = algorithm.stepping(primal, value).map_err(&mut keep).ok();
            given.steps[1] = stepping.map(|Stepping { schedule, dual, tuned, .. }| {
                Stepping::new(
                    dual.unwrap_or(Schedule { scale: dual_ratio * schedule.scale, ..schedule }),
                    tuned,
                )
            });
        }
        if let Some(objective) = &so_far.objective {
            given.radii = [0, 1].map(|half| {
                algorithm.radius(half, objective, &so_far.start, value).map_err(&mut keep).ok()
            });
        }
        match stepping {
            Some(stepping) if failures.is_empty() => return Ok(stepping),
            _ if known(given) == before => return Err(Error(failures.join("\n"))),
            _ => {}
        }
    }
}

//! How estimates were made, where that is not by plain simulation.

use report::{Method, Report};

use super::verdicts::range;
use crate::number::whole;

/// How many islands there were, and how well they agree at the least δ.
pub(super) fn splitting(report: &Report) -> Option<String> {
    let horizons = report.cases.iter().flat_map(|case| &case.horizons);
    let all = Vec::from_iter(horizons.filter_map(|horizon| horizon.split.as_ref()));
    let islands = all.iter().map(|split| split.islands).min()?;
    let delta = report.deltas().into_iter().reduce(f64::min)?;
    let least = all.iter().flat_map(|split| &split.agreement).filter(|at| at.delta == delta);
    let errors = range(least.filter_map(|at| Some(100.0 * at.relative_error.get()?)));
    let agreement = errors.map_or("There are too few for an interval".into(), |errors| {
        format!("At δ = {delta:?} they give the probability with a standard error of {errors}%")
    });
    let noun = if islands == 1 { "island" } else { "islands" };
    Some(format!(
        "The quantiles come from splitting, with {islands} {noun} at each horizon. {agreement}. \
         The intervals are approximate, and blind to a way of failing that no island found."
    ))
}

/// Where the simulation ends, and what became of the leaps' checks.
pub(super) fn leaps(report: &Report) -> Option<String> {
    let end =
        report.experiment["run"]["simulate_to"].as_u64().filter(|_| report.has(Method::Leapt))?;
    let checks = Vec::from_iter(report.cases.iter().flat_map(|case| &case.leap_checks));
    let trial = format!("a leap from {} to {}", whole(end / 10), whole(end));
    let outcome = match checks.iter().filter(|check| !check.agrees).count() {
        _ if checks.is_empty() => String::new(),
        0 => format!(" As a check, {trial} agrees with the simulation."),
        failed if failed == checks.len() => {
            format!(
                " As a check, {trial} does NOT agree with the simulation, so nothing is predicted of any bound."
            )
        }
        failed => format!(
            " In {failed} of {} checks, {trial} does NOT agree with the simulation, and nothing is predicted there.",
            checks.len()
        ),
    };
    Some(format!(
        "The simulation ends at T = {}. Later horizons are leapt to: their values, and the slopes and \
         constants that rest on them, are a Gaussian approximation.{outcome}",
        whole(end)
    ))
}

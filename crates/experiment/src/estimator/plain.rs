//! Plain simulation: every trajectory runs to the horizon, and counts once.

use mdp::Result;
use montecarlo::{OVERFLOW, chance_of_exceedances, normal_tail};
use report::{Estimate, Hazard, Method, Real, Statistic};

use super::{Estimator, Evidence};
use crate::case::ResolvedCase;
use crate::settings::Run;

pub(super) struct Plain;

impl Estimator for Plain {
    fn method(&self) -> Method {
        Method::Simulated
    }

    fn takes(&self, _: &Run, _: u64) -> bool {
        true
    }

    fn hazards(&self, case: &ResolvedCase, _: &Run, horizons: &[u64]) -> Result<Vec<Vec<Hazard>>> {
        let claims = case.statements.iter().map(|statement| &statement.description);
        let on_means = claims.filter(|claim| claim.statistic == Statistic::Mean);
        let powers = on_means.map(|claim| claim.power).chain([1.0]);
        Ok(case.examiner().of_means(powers, horizons))
    }
}

pub(super) fn estimate(&Evidence { series, delta, tally, .. }: &Evidence) -> Estimate {
    match delta {
        Some(delta) => tally.quantile(delta).map(|value| value.powf(series.power)),
        None if tally.histogram.diverged > 0 => {
            Estimate { value: Real(f64::INFINITY), ..Estimate::NULL }
        }
        None => tally.histogram.power_mean(series.power).estimate(),
    }
}

pub(super) fn refutes(evidence: &Evidence, limit: f64, level: f64) -> bool {
    let histogram = &evidence.tally.histogram;
    if let Some(delta) = evidence.delta {
        let [surely_above, _] = evidence.tally.exceedances(limit);
        return surely_above > 0
            && chance_of_exceedances(histogram.count, delta, surely_above) < level;
    }
    let n = histogram.count as f64;
    let power = evidence.series.power;
    // A run that blows up has an error as large as its mean, but Markov's inequality still tells.
    let largest = histogram.moments().max.get().unwrap_or(OVERFLOW);
    let has_blown_up = n > 0.0 && n * (limit / largest).powf(power) < 1e-3 * level;
    // A run does not see what is rarer than about 1/n, and there the values might all be 0.
    let seen = (1.0 + level.ln() / n).max(0.0);
    let mean = histogram.power_mean(power);
    let excess = seen * mean.between[0] - limit.powf(power);
    has_blown_up || normal_tail(excess / mean.std_error) < level
}

//! What the tallies show of a user's own bound. It may be tight, or about a measure with no limit,
//! so it gets more care than a built-in one needs.

use bounds::{Check, Role};
use montecarlo::{CaseTallies, OVERFLOW, Tally, fitted_slope, slope};
use report::{Bound, Claim, ClaimResult, Estimate, Fit, Real, Verdict};

use super::verdict::{beside, mean_is_above};
use crate::outline::CaseOutline;

fn estimate(check: &Check, tally: &Tally) -> Estimate {
    let (histogram, power) = (&tally.histogram, check.series.power);
    let quantile = |delta| tally.quantile(delta).map(|value| value.powf(power));
    check.delta.map_or_else(|| histogram.power_mean(power).estimate(), quantile)
}

pub(super) fn result(
    claim: &Claim,
    check: &Check,
    tally: Option<&Tally>,
    level: Option<f64>,
) -> ClaimResult {
    let (value, measured) =
        (check.bound.value.0, tally.map_or(Estimate::NULL, |at| estimate(check, at)));
    let is_vacuous = value >= check.bound.trivial_bound.unwrap_or(f64::INFINITY);
    let mut bound = Bound { ratio: Some(Real(value / measured.value.0)), ..check.bound.clone() };
    if !value.is_nan() {
        let is_above = |tally: &Tally, level| {
            mean_is_too_high(tally, claim.power, check.limit(claim.floor), level)
        };
        // Where one trajectory supplies much of a mean, its interval says little.
        let is_spread = |tally: &Tally| {
            check.delta.is_some()
                || tally.histogram.power_mean(claim.power).largest_share.max(0.0) <= 0.1
        };
        let holds =
            tally.is_some_and(is_spread) && measured.upper.0 <= value * (1.0 + bounds::ROUNDING);
        bound = beside(
            bound,
            (check.delta, check.limit(claim.floor)),
            tally,
            level,
            (is_vacuous, holds),
            is_above,
        );
        bound.verdict =
            level.filter(|_| claim.up_to_constant).map(|_| Verdict::NoVerdict).or(bound.verdict);
    }
    let Estimate { value: measured, lower, upper } = measured;
    ClaimResult { name: check.name.clone(), delta: check.delta, measured, lower, upper, bound }
}

/// Whether the mean of a power is above that power of `limit`, by more than chance allows.
fn mean_is_too_high(tally: &Tally, power: f64, limit: f64, level: f64) -> bool {
    let (histogram, n) = (&tally.histogram, tally.histogram.count as f64);
    let (mean, largest) =
        (histogram.power_mean(power), histogram.moments().max.get().unwrap_or(OVERFLOW));
    // A run does not see what is rarer than about 1/n, and there the values might all be 0.
    let seen = (1.0 + level.ln() / n).max(0.0);
    // A run that blows up has an error as large as its mean, but Markov's inequality still tells.
    let has_blown_up = n > 0.0 && n * (limit / largest).powf(power) < 1e-3 * level;
    has_blown_up || mean_is_above(seen * mean.between[0], mean.std_error, limit.powf(power), level)
}

/// For each δ of a claim, or for its mean.
pub(super) fn fits(name: &str, case: &CaseOutline, tallies: &CaseTallies) -> Vec<Fit> {
    let is_own = |check: &&Check| check.name == name && check.role == Role::Claim;
    let claim = &case.description.claims[name];
    let rounding = claim.floor.powf(claim.power);
    let fit = |delta: Option<f64>| {
        let points =
            case.horizons.iter().zip(&tallies.horizons).filter_map(|((t, checks), row)| {
                let check = checks.iter().filter(is_own).find(|check| check.delta == delta)?;
                let tally = row.get(&check.series.to_string()).filter(|_| row.count() > 0)?;
                Some((*t, check.bound.value.get()?, check, tally))
            });
        let measured = |check, tally| estimate(check, tally).value.get().unwrap_or(f64::INFINITY);
        // Rounding needs no constant, and its plateau would pass for a quotient that grows.
        let points = Vec::from_iter(points.filter(|at| measured(at.2, at.3) > rounding));
        let quotient =
            |&(_, value, check, tally): &(u64, f64, _, _)| measured(check, tally) / value;
        let later = &points[(points.len() / 2).min(points.len().saturating_sub(2))..];
        let xs = Vec::from_iter(later.iter().map(|point| (point.0 as f64).ln()));
        let ys = Vec::from_iter(
            later.iter().map(|point| point.3.estimate(delta, point.2.series.power).ln()),
        );
        let horizons = [later.first()?.0, later.last()?.0];
        let (measured_slope, claimed) =
            (slope(&xs, &ys), fitted_slope(&xs, later.iter().map(|point| point.1.ln())));
        Some(Fit {
            delta,
            constant: Real(points.iter().map(quotient).fold(0.0, f64::max)),
            horizons,
            measured_slope,
            claimed_slope: Real(claimed),
            quotient_slope: measured_slope.map(|slope| slope - claimed),
        })
    };
    case.horizons[0].1.iter().filter(is_own).filter_map(|check| fit(check.delta)).collect()
}

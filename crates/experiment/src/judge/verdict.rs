//! What a tally shows of a bound.

use std::f64::consts::SQRT_2;

use bounds::Check;
use montecarlo::{Tally, chance_of_exceedances};
use report::{Bound, Real, Verdict};

/// The chance, at most, that a report whose bounds are all true calls any of them violated.
pub(crate) const FALSE_ALARM: f64 = 0.001;

/// Whether a bound could not have failed. One in value says no more than the bound on the gap, among
/// `all`, that it comes from.
pub(super) fn is_vacuous(case: &report::Case, check: &Check, all: &[Check]) -> bool {
    let mut family =
        all.iter().filter(|other| (&other.name, other.delta) == (&check.name, check.delta));
    let says_nothing = |check: &Check| {
        case.trivial_bound(&check.series).is_some_and(|trivial| check.bound.value.0 >= trivial)
    };
    check.bound.value.get().is_none()
        || says_nothing(check)
        || family.any(|other| other.series.is_gap() && says_nothing(other))
}

/// The bound with its ratio, its counts and, at a `level`, its verdict. Where nothing was measured,
/// only `vacuous` can be told.
pub(super) fn beside(
    check: &Check,
    tally: Option<&Tally>,
    is_vacuous: bool,
    level: Option<f64>,
) -> Bound {
    let (value, vacuous) = (check.bound.value.0, is_vacuous.then_some(Verdict::Vacuous));
    let Some(tally) = tally else {
        return Bound { verdict: level.and(vacuous), ..check.bound.clone() };
    };
    let (histogram, counts) = (&tally.histogram, check.delta.map(|_| tally.exceedances(value)));
    let estimate = check
        .delta
        .map_or_else(|| histogram.moments().estimate(), |delta| histogram.quantile(delta));
    let is_violated = |level: f64| match check.delta.zip(counts) {
        Some((delta, [sure, _])) => {
            sure > 0 && chance_of_exceedances(histogram.count, delta, sure) < level
        }
        None => mean_is_above(estimate.value.0, histogram.moments().std_error.0, value, level),
    };
    let otherwise = if estimate.upper.0 <= value { Verdict::Holds } else { Verdict::Undecided };
    Bound {
        verdict: level.map(|level| {
            if is_violated(level) { Verdict::Violated } else { vacuous.unwrap_or(otherwise) }
        }),
        ratio: Some(Real(value / estimate.value.0)),
        exceedances: counts.map(|[sure, _]| sure),
        exceedances_at_most: counts.and_then(|[sure, most]| (most > sure).then_some(most)),
        ..check.bound.clone()
    }
}

/// Whether a mean is above a bound by more than the normal quantile of `level`.
pub(crate) fn mean_is_above(mean: f64, std_error: f64, bound: f64, level: f64) -> bool {
    0.5 * libm::erfc((mean - bound) / std_error / SQRT_2) < level
}

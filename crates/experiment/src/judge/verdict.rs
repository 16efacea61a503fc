//! What a tally shows of a bound.

use std::f64::consts::SQRT_2;

use bounds::Check;
use montecarlo::Tally;
use report::{Bound, Real, Verdict};

/// The chance, at most, that a report whose bounds are all true calls any of them violated.
pub(crate) const FALSE_ALARM: f64 = 0.001;

/// A built-in bound beside its tally. One in value says no more than the bound on the gap, among
/// `all`, that it comes from.
pub(super) fn built_in(
    case: &report::Case,
    check: &Check,
    all: &[Check],
    tally: Option<&Tally>,
    level: Option<f64>,
) -> Bound {
    let says_nothing = |check: &Check| {
        let trivial = check.bound.trivial_bound.or(case.trivial_bound(&check.series));
        check.bound.number() >= trivial.unwrap_or(f64::INFINITY)
    };
    let mut family =
        all.iter().filter(|other| (&other.name, other.delta) == (&check.name, check.delta));
    let is_vacuous =
        says_nothing(check) || family.any(|other| other.series.is_gap() && says_nothing(other));
    let (value, mean) = (check.bound.value.0, |tally: &Tally| tally.histogram.moments());
    let estimate = tally.map(|tally| {
        check.delta.map_or_else(|| mean(tally).estimate(), |delta| tally.quantile(delta))
    });
    let bound = Bound {
        ratio: estimate.map(|estimate| Real(value / estimate.value.0)),
        ..check.bound.clone()
    };
    let holds = estimate.is_some_and(|estimate| estimate.upper.0 <= value);
    let is_above = |tally: &Tally, level| {
        mean_is_above(mean(tally).mean.0, mean(tally).std_error.0, value, level)
    };
    beside(bound, (check.delta, value), tally, level, (is_vacuous, holds), is_above)
}

/// A bound with its counts above `limit` and, at a `level`, the first verdict that applies. Where
/// nothing was measured, only `vacuous` can be told.
pub(super) fn beside(
    bound: Bound,
    (delta, limit): (Option<f64>, f64),
    tally: Option<&Tally>,
    level: Option<f64>,
    (is_vacuous, holds): (bool, bool),
    mean_is_above: impl Fn(&Tally, f64) -> bool,
) -> Bound {
    let counts = delta
        .and(tally)
        .filter(|tally| tally.islands.is_empty())
        .map(|tally| tally.exceedances(limit));
    let is_violated = |(tally, level): (&Tally, f64)| {
        delta.map_or_else(
            || mean_is_above(tally, level),
            |delta| tally.is_above(limit, delta, level),
        )
    };
    let verdict = match () {
        () if tally.zip(level).is_some_and(is_violated) => Some(Verdict::Violated),
        () if is_vacuous => Some(Verdict::Vacuous),
        () if holds => Some(Verdict::Holds),
        () => tally.map(|_| Verdict::Undecided),
    };
    Bound {
        verdict: level.and(verdict),
        exceedances: counts.map(|[sure, _]| sure),
        exceedances_at_most: counts.and_then(|[sure, most]| (most > sure).then_some(most)),
        ..bound
    }
}

/// Whether a mean is above a bound by more than the normal quantile of `level`.
pub(crate) fn mean_is_above(mean: f64, std_error: f64, bound: f64, level: f64) -> bool {
    0.5 * libm::erfc((mean - bound) / std_error / SQRT_2) < level
}

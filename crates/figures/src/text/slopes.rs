//! Measured slopes, beside those of the bounds and the claims.

use report::{Axis, Case, Iterate, Real, Report, Series, Slope};

use super::{banded, grid, joined};
use crate::names;
use crate::number::{interval, level, short, whole};

/// Those of a case's claims, of its chief series, and of its error in value where that shows a rate.
pub(super) fn of_case(case: &Case) -> String {
    // Each slope against T comes over all horizons and then over the later ones, which say more.
    let is_shown = |slope: &&Slope| {
        let is_later = |other: &Slope| {
            (other.series(), other.against, other.delta)
                == (slope.series(), slope.against, slope.delta)
                && other.horizons > slope.horizons
        };
        !case.slopes.iter().any(is_later)
    };
    let of = |series: Series| {
        let shown = case.slopes.iter().filter(|slope| slope.series() == series).filter(is_shown);
        table(shown.map(|slope| (String::new(), slope)).collect())
    };
    // Where the features cannot represent V, the RMSVE levels off, and its slope shows no rate.
    let last = case.horizons.last().and_then(|at| at.distribution(&Series::value_error())?.moments);
    let has_rate =
        last.zip(case.problem.theorem2).is_some_and(|(at, c)| at.mean.0 > 2.0 * c.floor.0);
    let chief = case.chief().filter(|chief| chief.is_gap() || case.claims.is_empty());
    joined(
        [fits(case)]
            .into_iter()
            .chain(chief.into_iter().chain(has_rate.then(Series::value_error)).map(of)),
    )
}

pub(super) fn across_cases(report: &Report) -> String {
    let all = report.sweep_slopes.iter();
    table(all.map(|sweep| (format!(" across {}", sweep.key), &sweep.slope)).collect())
}

/// The slopes of each claim, and of what it is about.
fn fits(case: &Case) -> String {
    let fits =
        case.claims.iter().flat_map(|(name, claim)| claim.fits.iter().map(move |fit| (name, fit)));
    let rows = fits.filter(|(_, fit)| fit.horizons[0] < fit.horizons[1]).map(|(name, fit)| {
        let [from, to] = fit.horizons.map(whole);
        let slope = fit.measured_slope;
        vec![
            format!("{name}, {from} to {to}"),
            level(fit.delta),
            short(slope.value),
            interval(slope),
            short(fit.claimed_slope),
        ]
    });
    grid(1, ["slope on log T, for the claim", "δ", "measured", "95% interval", "claimed"], rows)
}

fn table(slopes: Vec<(String, &Slope)>) -> String {
    let most = slopes.iter().map(|slope| &slope.1.bounds).max_by_key(|bounds| bounds.len());
    let names = Vec::from_iter(most.into_iter().flat_map(|bounds| bounds.keys()));
    let row = |(across, slope): &(String, &Slope)| {
        let [from, to] = slope.horizons.map(whole);
        let last = if slope.iterate == Some(Iterate::Last) { " (last)" } else { "" };
        let of = names::measure(&slope.of) + last;
        let what = match slope.against {
            Axis::Horizon => format!("log {of} on log T, {from} to {to}"),
            Axis::Tau => format!("log {of} on log τ{across}"),
            Axis::Delta => format!("{of} on √ln(1/δ), at {to}"),
        };
        let delta = if slope.against == Axis::Delta { String::new() } else { level(slope.delta) };
        let bounds =
            names.iter().map(|&name| short(slope.bounds.get(name).copied().unwrap_or(Real::NULL)));
        [what, delta, short(slope.estimate.value), interval(slope.estimate)]
            .into_iter()
            .chain(bounds)
            .collect()
    };
    let header = ["slope of", "δ", "measured", "95% interval"].map(String::from);
    let header = header.into_iter().chain(names.iter().copied().cloned()).collect();
    let groups = [2].into_iter().chain(names.iter().map(|_| 1));
    banded([1, 2], groups, header, slopes.iter().map(row).collect())
}

//! What became of each of the user's own bounds.

use report::{Case, Claim, ClaimResult, Horizon, Real, Report, Verdict};

use super::verdicts::{range, tally};
use crate::names::{self, claimed, distinct, with};
use crate::number::{figures, interval, short, whole};

/// A claim at one horizon that a run has reached, and one δ.
type Comparison<'a> = (&'a Case, &'a Horizon, &'a ClaimResult);

/// A sentence or three for each claim.
pub(super) fn claims(report: &Report) -> Vec<String> {
    let mut all: Vec<Comparison> = Vec::new();
    for case in &report.cases {
        let reached =
            case.horizons.iter().filter(|at| at.measured.is_none() || at.trajectories() > 0);
        all.extend(reached.flat_map(|at| at.claims.iter().map(move |result| (case, at, result))));
    }
    let sentences = distinct(all.iter().map(|at| &at.2.name)).into_iter().filter_map(|name| {
        let family = Vec::from_iter(all.iter().copied().filter(|at| at.2.name == *name));
        let claim = family[0].0.claims.get(name)?;
        let has = |verdict| family.iter().any(|at| at.2.bound.verdict == Some(verdict));
        let standing = match tally(family.iter().map(|at| at.2.bound.verdict)) {
            _ if has(Verdict::NoVerdict) => {
                "is made up to a constant, so it gets no verdict".into()
            }
            _ if family.iter().all(|at| at.2.bound.verdict == Some(Verdict::NotApplicable)) => {
                "was not tested: its condition is false at every horizon".into()
            }
            tally => format!("is {}", tally.replace("violated", "VIOLATED")),
        };
        let more =
            if claim.up_to_constant { needs(name, report) } else { tightest(claim, &family) };
        Some(format!("Claim `{name}` {standing}.{}", more.unwrap_or_default()))
    });
    sentences.collect()
}

/// Where it is violated by the most, or else comes nearest to it.
fn tightest(claim: &Claim, family: &[Comparison]) -> Option<String> {
    let order = |at: &Comparison| {
        let ratio = at.2.bound.ratio.and_then(Real::get);
        let is_violated =
            matches!(at.2.bound.verdict, Some(Verdict::Violated | Verdict::PredictedToFail));
        Some((!is_violated, ratio.or(is_violated.then_some(0.0))?))
    };
    let ranked = family.iter().filter_map(|at| Some((order(at)?, at)));
    let ((is_kept, ratio), &(case, horizon, result)) =
        ranked.min_by(|a, b| a.0.0.cmp(&b.0.0).then(a.0.1.total_cmp(&b.0.1)))?;
    let delta = result.delta.map(|delta| format!(" and δ = {delta:?}")).unwrap_or_default();
    let term = result.bound.dominant_term().filter(|_| result.bound.terms.len() > 1);
    let term = term.map(|(term, share)| {
        format!(" Its largest term there is `{term}`, with {:.0}% of it.", 100.0 * share)
    });
    Some(format!(
        " It is {} at T = {}{delta}{}, where it is {}, or {} times {}, which is {}.{}",
        if is_kept { "tightest" } else { "worst" },
        names::horizon(horizon),
        with(case),
        short(result.bound.value),
        figures(Real(ratio), 2),
        claimed(claim),
        result.measured.get().map_or("∞".into(), |_| short(result.measured)),
        term.unwrap_or_default()
    ))
}

/// The constant that it needs, and whether that is still growing.
fn needs(name: &str, report: &Report) -> Option<String> {
    let fits = Vec::from_iter(
        report.cases.iter().filter_map(|case| case.claims.get(name)).flat_map(|claim| &claim.fits),
    );
    let most =
        fits.iter().map(|fit| fit.constant.get().unwrap_or(f64::INFINITY)).reduce(f64::max)?;
    let constant = range(Real(most).get().into_iter())
        .map_or("No finite constant is enough here".into(), |most| {
            format!("Here it needs the constant {most}")
        });
    let sloped = fits.iter().filter(|fit| fit.quotient_slope.lower.get().is_some());
    let growth = sloped
        .max_by(|a, b| a.quotient_slope.lower.0.total_cmp(&b.quotient_slope.lower.0))
        .map(|fit| {
            let ([from, to], slope) = (fit.horizons.map(whole), fit.quotient_slope);
            let trend =
                if slope.lower.0 > 0.0 { "is still growing" } else { "is not seen to grow" };
            format!(
                " From T = {from} to {to} the quotient {trend}: its slope on log T is {} {}.",
                short(slope.value),
                interval(slope)
            )
        });
    Some(format!(" {constant}.{}", growth.unwrap_or_default()))
}

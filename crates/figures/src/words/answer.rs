//! What a run shows, in two or three sentences.

use report::{Axis, Case, Horizon, Kind, Method, Reading, Real, Report, Series, Verdict};

use super::caveats::incomplete;
use super::exact::{missed_tail, stability};
use super::verdicts::none_violated;
use crate::Selection;
use crate::names::{self, distinct, listed};
use crate::number::{figures, size};
use crate::selection::is_trusted;

/// The most that the last slope may differ from the fitted one, if that is to be called a rate.
/// A slope as small as this is none either.
const BEND: f64 = 0.15;

/// What was measured, and what became of the bounds.
pub(crate) fn answer(report: &Report) -> Vec<String> {
    answer_about(report, &Selection::whole(report).bounds())
}

/// The same, with only some of the bounds and claims.
pub(crate) fn answer_about(report: &Report, bounds: &[&str]) -> Vec<String> {
    if report.cases.is_empty() {
        return vec![
            "The run is incomplete: it was stopped while its model was being solved.".into(),
        ];
    }
    if let Some(shard) = &report.shard {
        let state = if report.complete { "finished" } else { "unfinished" };
        return vec![format!(
            "This is shard {}/{}, {state}. Verdicts come from `gtdmc merge`.",
            shard.index, shard.count
        )];
    }
    let selection = Selection::whole(report);
    let found = [
        incomplete(report).or_else(|| measured(&selection)),
        selection.leap_failure().map(String::from),
    ];
    let standing = standing(report, bounds);
    let unbroken =
        none_violated(report).filter(|_| bounds.iter().any(|name| selection.claim(name).is_none()));
    let all = match report.is_violated() {
        true => [&[standing][..], &found].concat(),
        false => [found, [unbroken, standing]].concat(),
    };
    all.into_iter()
        .chain([constant(report), missed_tail(report), stability(report)])
        .flatten()
        .collect()
}

/// The factor that the first claim up to a constant needs, if that is known in every case.
fn constant(report: &Report) -> Option<String> {
    let claims = || report.cases.iter().flat_map(|case| &case.claims);
    let (name, _) = claims().find(|(_, claim)| claim.up_to_constant)?;
    let fits = claims().filter(|(own, _)| *own == name).flat_map(|(_, claim)| &claim.fits);
    let constants: Vec<f64> = fits.map(|fit| fit.constant.get()).collect::<Option<_>>()?;
    let largest = figures(Real(constants.into_iter().reduce(f64::max)?), 2);
    Some(format!("The least constant with which `{name}` covers this run is {largest}."))
}

/// The chief result at the last horizon that can be trusted, and for one case its rate.
fn measured<'a>(selection: &Selection<'a>) -> Option<String> {
    let claim = selection.bounds().into_iter().find(|name| selection.claim(name).is_some());
    let series = selection.compared().ok()?;
    let typed = selection.typed(&series.measure).filter(|_| series.is_of_values());
    let delta = match typed {
        _ if claim.is_none() && selection.is_exact_alone() => None,
        Some(_) if claim.is_none() => selection.compared_level(&series),
        _ => selection.level_of(claim.unwrap_or_default()),
    };
    let last_trusted = |case: &&Case| {
        let is_trusted = |at: &Horizon| {
            at.reading(&series, delta).is_none_or(|reading| is_trusted(case, at, reading))
        };
        case.horizons.iter().rposition(is_trusted)
    };
    // With no horizon to trust, the last one says that it is in doubt.
    let last = selection.cases[0].horizons.len().checked_sub(1);
    let end = selection.cases.iter().map(last_trusted).min()?.or(last)?;
    let read = |&case: &&'a Case| Some((case, case.horizons.get(end)?.reading(&series, delta)?));
    let mut all = Vec::from_iter(selection.cases.iter().filter_map(read));
    let last = &selection.cases[0].horizons[end];
    let noun = names::noun(&series);
    let what = match delta {
        _ if !series.is_of_values() => format!("the {}", names::statistic(&series, delta)),
        None if typed.is_some_and(|typed| typed.kind == Kind::Share) => {
            format!("the share of the trajectories with `{}`", series.measure)
        }
        Some(delta) => format!("the quantile of the {noun} for δ = {delta:?}"),
        None => format!("the mean {noun}"),
    };
    let opening = format!("At T = {}, {what}", names::horizon(last));
    let doubted = all.iter().filter(|(_, reading)| reading.doubt.is_some()).count();
    if doubted == all.len() {
        let least = all.iter().map(|(_, reading)| reading.interval[0]).reduce(f64::min)?;
        let known = Real(least).get().filter(|least| *least > 0.0);
        let known =
            known.map(|least| format!(": the run shows only that it is at least {}", size(least)));
        return Some(format!("{opening} is in doubt{}.", known.unwrap_or_default()));
    }
    all.retain(|(case, reading)| {
        is_trusted(case, last, reading) && reading.doubt.is_none() && !reading.value.is_nan()
    });
    linalg::sort_by_number(&mut all, |(_, reading)| reading.value);
    let varied = selection.varied_keys();
    let labelled = |(case, reading): &(&'a Case, &Reading)| {
        format!("{} ({})", size(reading.value), selection.settings(case, &varied))
    };
    let is_last = end + 1 == selection.cases[0].horizons.len();
    let value = match &all[..] {
        [] => return None,
        [only] if doubted > 0 => labelled(only),
        [(_, only)] if only.value.is_infinite() => "∞: trajectories have diverged".into(),
        [(_, only)] if !is_last => size(only.value),
        [(case, only)] => size(only.value) + &rate(case, &series, delta).unwrap_or_default(),
        [least, .., most] if least.1.value == most.1.value && doubted == 0 => {
            format!("{} in every case", size(least.1.value))
        }
        [least, .., most] => format!("from {} to {}", labelled(least), labelled(most)),
    };
    let is = match last.method {
        _ if all.iter().all(|(_, reading)| reading.is_exact) => {
            ["is exactly", "is, by exact means,"][usize::from(all.len() > 1)]
        }
        Method::Leapt => "is predicted to be",
        _ => "is",
    };
    let rest = if doubted > 0 {
        format!(", and is in doubt in {doubted} of the cases")
    } else {
        String::new()
    };
    Some(format!("{opening} {is} {value}{rest}."))
}

/// How a series moves over the later horizons, unless the last two show that it has stopped doing so.
fn rate(case: &Case, series: &Series, delta: Option<f64>) -> Option<String> {
    let own = case.slopes.iter().filter(|at| at.series() == *series && at.delta == delta);
    let slope = own.filter(|at| at.against == Axis::Horizon).map(|at| at.estimate).next_back();
    let claims = case.claims.iter().filter(|(name, claim)| claim.series(name) == *series);
    let fit = claims.flat_map(|(_, claim)| &claim.fits).find(|fit| fit.delta == delta);
    let slope = slope.or(fit.map(|fit| fit.measured_slope))?;
    let [.., before, last] = &case.horizons[..] else { return None };
    let value = |at: &Horizon| Some(at.reading(series, delta)?.value);
    let lately = (value(last)? / value(before)?).ln() / (last.t as f64 / before.t as f64).ln();
    let power = ((lately - slope.value.0).abs() <= BEND).then(|| figures(slope.value, 2))?;
    Some(match (slope.lower.get()?, slope.upper.get()?) {
        (lower, upper) if -BEND < lower && upper < BEND => ", and it changes little with T".into(),
        (_, ..0.0) => format!(", and it falls about as T^{power}"),
        (0.0.., _) => format!(", and it grows about as T^{power}"),
        _ => ", and it is not seen to fall".into(),
    })
}

/// Each bound and claim in a few words, the worst first.
fn standing(report: &Report, bounds: &[&str]) -> Option<String> {
    const WORDS: [(&[Verdict], &str); 13] = [
        (&[Verdict::Violated], "VIOLATED"),
        (&[Verdict::PredictedToFail], "predicted to fail beyond the simulation"),
        (&[Verdict::Holds, Verdict::Undecided], "borne out in part, and in part undecided"),
        (&[Verdict::Holds, Verdict::Vacuous], "borne out where not vacuous"),
        (
            &[Verdict::Holds, Verdict::PredictedToHold],
            "borne out where simulated, and predicted to hold beyond",
        ),
        (&[Verdict::Holds], "borne out here"),
        (
            &[Verdict::PredictedToHold, Verdict::Undecided],
            "predicted to hold in part, and in part undecided",
        ),
        (&[Verdict::PredictedToHold, Verdict::Vacuous], "predicted to hold where not vacuous"),
        (&[Verdict::PredictedToHold], "predicted to hold beyond the simulation"),
        (&[Verdict::Undecided], "undecided"),
        (&[Verdict::Vacuous], "vacuous"),
        (&[Verdict::NoVerdict], "made only up to a constant"),
        (&[Verdict::NotApplicable], "not applicable"),
    ];
    let report = Some(report).filter(|report| report.was_run())?;
    let place = |name: &str| {
        let own = report.comparisons().filter(|at| at.name == name && !at.horizon.is_unreached());
        let verdicts = distinct(own.filter_map(|at| at.bound.verdict));
        WORDS.iter().position(|(needed, _)| needed.iter().all(|verdict| verdicts.contains(verdict)))
    };
    let mut all = Vec::from_iter(bounds.iter().filter_map(|&name| Some((place(name)?, name))));
    linalg::sort_by_number(&mut all, |one| one.0 as f64);
    let clauses = distinct(all.iter().map(|one| one.0)).into_iter().map(|place| {
        let names = Vec::from_iter(
            all.iter().filter(|one| one.0 == place).map(|one| format!("`{}`", one.1)),
        );
        format!(
            "{} {} {}",
            listed(&names),
            if names.len() > 1 { "are" } else { "is" },
            WORDS[place].1
        )
    });
    (!all.is_empty()).then(|| Vec::from_iter(clauses).join("; ") + ".")
}

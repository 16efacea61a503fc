//! Why some numbers and verdicts are withheld, and what would settle them.

use indexmap::{IndexMap, IndexSet};
use report::{Case, Horizon, Reading, Series, Verdict};

use crate::names::{self, listed, with};

/// The most kinds of doubt that get a sentence.
const KINDS: usize = 4;

/// One doubt about one estimate, or about a formula beside it.
struct Doubted<'a> {
    case: &'a Case,
    horizon: &'a Horizon,
    series: &'a Series,
    reading: &'a Reading,
    reason: &'a str,
    /// The bounds and claims that it leaves undecided.
    undecided: Vec<&'a str>,
}

/// A sentence for each kind of doubt in some cases, those that leave a verdict open first.
pub(crate) fn doubts(cases: &[&Case]) -> Vec<String> {
    doubts_about(cases, |_, _| true)
}

/// The same, of only some estimates.
pub(crate) fn doubts_about(
    cases: &[&Case],
    is_wanted: impl Fn(&Series, &Reading) -> bool,
) -> Vec<String> {
    let mut kinds = IndexMap::<String, Vec<Doubted>>::new();
    for doubted in cases
        .iter()
        .flat_map(|case| all_in(case))
        .filter(|doubted| is_wanted(doubted.series, doubted.reading))
    {
        // The reasons of one kind differ only in their numbers, or past their first words.
        let words = doubted.reason.split(' ').filter(|word| !word.contains(char::is_numeric));
        kinds.entry(words.take(4).collect()).or_default().push(doubted);
    }
    let mut kinds = Vec::from_iter(kinds.values());
    let is_harmless = |all: &[Doubted]| all.iter().all(|doubted| doubted.undecided.is_empty());
    linalg::sort_by_number(&mut kinds, |all| is_harmless(all).into());
    let more = (kinds.len() > KINDS).then(|| "The report has further doubts.".to_string());
    kinds.iter().take(KINDS).filter_map(|all| sentence(all)).chain(more).collect()
}

fn all_in(case: &Case) -> Vec<Doubted<'_>> {
    let mut all = Vec::new();
    for horizon in &case.horizons {
        for distribution in &horizon.distributions {
            for reading in &distribution.readings {
                let of_bounds = reading.bounds.values().filter_map(|bound| bound.doubt.as_ref());
                for reason in IndexSet::<&String>::from_iter(reading.doubt.iter().chain(of_bounds))
                {
                    let open = reading.bounds.iter().filter(|(_, bound)| {
                        bound.verdict == Some(Verdict::Undecided)
                            && bound.doubt.as_ref() == Some(reason)
                    });
                    let undecided = open.map(|(name, _)| name.as_str()).collect();
                    let series = &distribution.series;
                    all.push(Doubted { case, horizon, series, reading, reason, undecided });
                }
            }
        }
    }
    all
}

/// Of doubts of one kind, the one that matters most, and how many others there are.
fn sentence(all: &[Doubted]) -> Option<String> {
    let importance = |doubted: &&Doubted| {
        (!doubted.undecided.is_empty(), !doubted.reading.bounds.is_empty(), doubted.horizon.t)
    };
    let Doubted { case, horizon, series, reading, reason, undecided } =
        all.iter().rev().max_by_key(importance)?;
    let place = format!("at T = {}{}", names::horizon(horizon), with(case));
    let statistic = names::statistic(series, reading.delta);
    let names = Vec::from_iter(undecided.iter().map(|name| format!("`{name}`")));
    let subject = match names.len() {
        0 => format!("The {statistic} is in doubt {place}"),
        1 => format!("{} is undecided on the {statistic} {place}", names[0]),
        _ => format!("{} are undecided on the {statistic} {place}", listed(&names)),
    };
    let others = match all.len() - 1 {
        0 => String::new(),
        1 => " The same doubt touches one more estimate.".into(),
        count => format!(" The same doubt touches {count} more estimates."),
    };
    Some(format!("{subject}: {reason}.{others}"))
}

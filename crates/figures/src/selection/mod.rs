//! The part of a report that a figure or a table shows.

mod area;
mod best;
mod cases;
mod series;

use report::{Case, Claim, Horizon, Iterate, Measure, Method, Reading, Report, Series, Verdict};
use serde_json::Value;

pub use self::cases::CaseChoice;
use crate::names::{self, distinct};
use crate::{Result, swept};

/// What to keep of a report. An empty list keeps everything.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Cases by position, or by a swept setting.
    pub cases: Vec<CaseChoice>,
    /// The values of T to keep.
    pub horizons: Vec<u64>,
    /// The δ of the quantiles to keep.
    pub deltas: Vec<f64>,
    /// The names of the bounds and claims to keep.
    pub bounds: Vec<String>,
    /// A measure by name.
    pub measure: Option<String>,
    /// The iterate at which an error is measured.
    pub iterate: Option<Iterate>,
    /// Whether cases are compared by the area under their learning curves.
    pub area: bool,
    /// Swept keys, of whose values only the best are kept.
    pub best: Vec<String>,
}

/// A report, and what was chosen from it.
#[derive(Clone)]
pub struct Selection<'a> {
    pub(crate) report: &'a Report,
    pub(crate) cases: Vec<&'a Case>,
    pub(crate) filter: Filter,
    /// How the cases were chosen, and why that may mislead.
    pub(crate) remarks: Vec<String>,
    /// The picked keys that change nothing in a case, so that it has no best value of them.
    pub(crate) idle: Vec<(&'a Case, &'a str)>,
}

impl<'a> Selection<'a> {
    /// All of a report.
    pub fn whole(report: &'a Report) -> Self {
        let cases = report.cases.iter().collect();
        Self { report, cases, filter: Filter::default(), remarks: Vec::new(), idle: Vec::new() }
    }

    /// Refuses cases, horizons and bounds that the report lacks. A bound has a value at any δ, so
    /// those are checked where they are used.
    pub fn new(report: &'a Report, filter: Filter) -> Result<Self> {
        let all = Self { cases: cases::chosen(report, &filter.cases)?, ..Self::whole(report) };
        require("--horizon", &filter.horizons, &all.horizons())?;
        require(
            "--bound",
            &Vec::from_iter(filter.bounds.iter().map(String::as_str)),
            &all.bounds(),
        )?;
        let best = filter.best.iter().map(|key| all.swept_key(key)).collect::<Result<_>>()?;
        Ok(Self { filter: Filter { best, ..filter }, ..all })
    }

    /// The swept key of this name, or the only one that ends in it.
    fn swept_key(&self, name: &str) -> Result<String> {
        let keys = self.keys();
        let end = format!(".{name}");
        match Vec::from_iter(keys.iter().filter(|key| key.ends_with(&end)))[..] {
            [key] => Ok(key.to_string()),
            _ => require("--best: the swept key", &[name], &keys).map(|()| name.into()),
        }
    }

    /// Refuses a δ at which no quantile was measured.
    pub(crate) fn require_deltas(&self) -> Result<()> {
        require("--delta", &self.filter.deltas, &Self::whole(self.report).deltas())
    }

    pub(crate) fn horizons(&self) -> Vec<u64> {
        distinct(self.cases.iter().take(1).flat_map(|case| self.horizons_of(case)).map(|at| at.t))
    }

    pub(crate) fn horizons_of(&self, case: &'a Case) -> Vec<&'a Horizon> {
        case.horizons.iter().filter(|horizon| keeps(&self.filter.horizons, &horizon.t)).collect()
    }

    /// The chosen δ, or else the report's: the largest first.
    pub(crate) fn deltas(&self) -> Vec<f64> {
        let mut deltas = match &self.filter.deltas[..] {
            [] => self.report.deltas(),
            chosen => distinct(chosen.iter().copied()),
        };
        linalg::sort_by_number(&mut deltas, |delta| -delta);
        deltas
    }

    /// The level at which a bound is drawn: the mean if a claim is on that, or else the least
    /// chosen δ that its condition allows.
    pub(crate) fn level_of(&self, name: &str) -> Option<f64> {
        let deltas = self.deltas();
        let own =
            self.cases.iter().flat_map(|case| case.comparisons()).filter(|at| at.name == name);
        let claimed = own.filter(|at| at.claim().is_some() && !at.is(Verdict::NotApplicable));
        let claimed = claimed.filter_map(|at| at.reading.delta);
        let least = claimed.filter(|delta| deltas.contains(delta)).reduce(f64::min);
        let is_on_mean = self.claim(name).is_some_and(|claim| !claim.has_deltas());
        least.or(deltas.last().copied()).filter(|_| !is_on_mean)
    }

    /// Whether a quantile, or with no δ the mean, is chosen.
    pub(crate) fn keeps_level(&self, delta: Option<f64>) -> bool {
        delta.map_or(self.filter.deltas.is_empty(), |delta| keeps(&self.filter.deltas, &delta))
    }

    /// The chosen bounds and claims.
    pub(crate) fn bounds(&self) -> Vec<&'a str> {
        let names = self.cases.iter().flat_map(|case| case.bound_names());
        distinct(names.filter(|name| keeps(&self.filter.bounds, &name.to_string())))
    }

    /// Those that a run is about: its claims if it has any, and any built-in bound that is violated.
    pub(crate) fn leading_bounds(&self) -> Vec<&'a str> {
        let is_violated = |name: &str| {
            let mut all = self.cases.iter().flat_map(|case| case.comparisons());
            all.any(|at| at.name == name && at.is(Verdict::Violated))
        };
        let mut bounds = self.bounds();
        if !self.is_about_built_in_bounds() {
            bounds.retain(|name| self.claim(name).is_some() || is_violated(name));
        }
        bounds
    }

    /// The usual bounds are judged wherever they apply, but are not what a run with a claim or a measure of its own is for.
    pub(crate) fn is_about_built_in_bounds(&self) -> bool {
        let is_own = |case: &&Case| !case.claims.is_empty() || !case.measures.is_empty();
        self.report.asked_bounds() != report::USUAL_BOUNDS || !self.cases.iter().any(is_own)
    }

    /// The chosen bounds and claims that are about a series.
    pub(crate) fn bounds_on(&self, series: &Series) -> Vec<&'a str> {
        self.bounds().into_iter().filter(|name| self.series_of(name) == *series).collect()
    }

    pub(crate) fn claim(&self, name: &str) -> Option<&'a Claim> {
        self.cases.iter().find_map(|case| case.claims.get(name))
    }

    pub(crate) fn series_of(&self, name: &str) -> Series {
        self.claim(name).map_or(Series::gap(), |claim| claim.series(name))
    }

    /// The typed measure of this name, if there is one.
    pub(crate) fn typed(&self, name: &str) -> Option<&'a Measure> {
        self.cases.iter().find_map(|case| case.measures.get(name))
    }

    /// The keys that the experiment sweeps, in their order.
    pub(crate) fn keys(&self) -> Vec<&'a str> {
        self.cases
            .iter()
            .take(1)
            .flat_map(|case| case.settings.keys())
            .map(String::as_str)
            .collect()
    }

    /// The values that a swept key takes, in order.
    pub(crate) fn values(&self, key: &str) -> Vec<&'a Value> {
        distinct(self.cases.iter().filter_map(|case| case.settings.get(key)))
    }

    /// The swept keys that tell these cases apart, and those whose best value was picked.
    pub(crate) fn varied_keys(&self) -> Vec<&'a str> {
        let is_varied = |key: &&str| self.values(key).len() > 1 || self.is_picked(key);
        self.keys().into_iter().filter(is_varied).collect()
    }

    /// The swept keys that tell these cases apart, but for those whose best value was picked.
    pub(crate) fn free_keys(&self) -> Vec<&'a str> {
        self.varied_keys().into_iter().filter(|key| !self.is_picked(key)).collect()
    }

    pub(crate) fn is_picked(&self, key: &str) -> bool {
        self.filter.best.iter().any(|best| best == key)
    }

    /// The value of a swept key in a case, unless it was picked and changes nothing there.
    pub(crate) fn setting(&self, case: &'a Case, key: &str) -> Option<&'a Value> {
        let is_idle = self.idle.iter().any(|&(own, idle)| std::ptr::eq(own, case) && idle == key);
        case.settings.get(key).filter(|_| !is_idle)
    }

    /// Those of some keys that have a value in a case, in few letters.
    pub(crate) fn settings(&self, case: &'a Case, keys: &[&str]) -> String {
        let felt = keys.iter().copied().filter(|key| self.setting(case, key).is_some());
        swept::settings(self.report, case, &Vec::from_iter(felt))
    }

    /// What some of the cases are, with the swept settings that all share.
    pub(crate) fn subject(&self, cases: &[&'a Case]) -> String {
        let mut fixed = self.keys();
        let varied = self.varied_keys();
        fixed.retain(|key| !varied.contains(key) && *key != "algorithm.name");
        let settings = cases.first().map(|case| swept::settings(self.report, case, &fixed));
        let parts = [names::subject(self.report, cases)].into_iter().chain(settings);
        Vec::from_iter(parts.filter(|part| !part.is_empty())).join(", ")
    }

    /// The cases that agree in some keys, in the order of their first members.
    pub(crate) fn groups(&self, keys: &[&str]) -> Vec<Vec<&'a Case>> {
        let place = |case: &'a Case| Vec::from_iter(keys.iter().map(|key| case.settings.get(*key)));
        let cases = || self.cases.iter().copied();
        let places = distinct(cases().map(place)).into_iter();
        places.map(|at| cases().filter(|case| place(case) == at).collect()).collect()
    }

    /// The T that was asked for, or else the last that every case with results has reached.
    pub(crate) fn last_horizon(&self) -> Option<u64> {
        let reached = self.cases.iter().filter_map(|case| {
            case.horizons.iter().rfind(|horizon| horizon.trajectories() > 0).map(|at| at.t)
        });
        let asked = self.filter.horizons.iter().copied().max();
        asked.or(reached.min()).or(self.horizons().pop())
    }

    /// What must be said wherever a leapt value is shown, if a leap's check of itself failed.
    pub(crate) fn leap_failure(&self) -> Option<&'static str> {
        self.cases
            .iter()
            .any(|case| !leaps_agree(case))
            .then_some("A leap FAILED its check against the simulation.")
    }

    /// Whether the report has no trajectories, and so only exact means.
    pub(crate) fn is_exact_alone(&self) -> bool {
        self.report.has(Method::Exact)
    }

    /// A case's position in the report.
    pub(crate) fn position(&self, case: &Case) -> usize {
        self.report.cases.iter().take_while(|other| !std::ptr::eq(*other, case)).count()
    }
}

fn leaps_agree(case: &Case) -> bool {
    case.leap_checks.iter().all(|check| check.agrees)
}

/// Whether an answer may rest on a reading. It may not on a leap that is in doubt.
pub(crate) fn is_trusted(case: &Case, horizon: &Horizon, reading: &Reading) -> bool {
    horizon.method != Method::Leapt
        || reading.is_exact
        || leaps_agree(case) && reading.doubt.is_none()
}

fn keeps<T: PartialEq>(chosen: &[T], item: &T) -> bool {
    chosen.is_empty() || chosen.contains(item)
}

pub(crate) fn require<T: PartialEq + ToString>(what: &str, asked: &[T], known: &[T]) -> Result<()> {
    let missing = asked.iter().find(|item| !known.contains(item));
    missing.map_or(Ok(()), |item| Err(absent(what, &item.to_string(), known)))
}

fn absent(what: &str, item: &str, known: &[impl ToString]) -> String {
    const SHOWN: usize = 32;
    let list = Vec::from_iter(thinned(known, SHOWN).map(ToString::to_string)).join(", ");
    let known = match known.len() {
        0 => "none".into(),
        1..=SHOWN => list,
        count => format!("{count}, among them {list}"),
    };
    format!("{what} {item} is not in the report, which has {known}")
}

/// Evenly spaced items, at most `most`, with the last among them.
pub(crate) fn thinned<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    let stride = items.len().div_ceil(most).max(1);
    items.iter().rev().step_by(stride).rev()
}

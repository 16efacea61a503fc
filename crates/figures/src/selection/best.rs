//! The best cases of a sweep, and how far that choice can be trusted.

use report::{Case, Horizon, Moments, Reading, Series};

use super::Selection;
use super::area::mean_height;
use super::series::is_shared;
use crate::Result;
use crate::names::{self, listed};
use crate::number::whole;

/// The most groups of cases that a remark names.
const NAMED: usize = 4;

/// A case, with what it is ranked by.
struct Entry<'a> {
    case: &'a Case,
    reading: Reading,
    moments: Option<Moments>,
}

/// The cases that differ only in the picked keys, the best first.
struct Ranking<'a> {
    entries: Vec<Entry<'a>>,
    /// The picked keys that change nothing in the best of them.
    idle_keys: Vec<&'a str>,
}

impl<'a> Selection<'a> {
    /// For each setting of the other keys, only the case where a series is least, or nearest to its
    /// nominal level.
    pub(crate) fn best(&self, series: &Series) -> Result<Self> {
        let mut kept = self.clone();
        if self.filter.area {
            self.check_area(series)?;
        }
        if self.filter.best.is_empty() {
            kept.remarks.extend(self.coarse_area().filter(|_| self.filter.area));
            return Ok(kept);
        }
        if self.with(&series.measure)?.cases.len() < self.cases.len() {
            let measure = &series.measure;
            return Err(format!("--best: some cases have no {measure}; choose another --measure"));
        }
        let delta = self.compared_level(series);
        let groups = self.groups(&self.free_keys()).into_iter();
        let rankings = groups.map(|cases| self.rank(&cases, series, delta));
        let rankings = rankings.collect::<Result<Vec<_>>>()?;
        kept.cases = rankings.iter().map(|ranking| ranking.best().case).collect();
        for ranking in &rankings {
            kept.idle.extend(ranking.idle_keys.iter().map(|&key| (ranking.best().case, key)));
        }

        let matters =
            |key: &&String| rankings.iter().any(|all| !all.idle_keys.contains(&key.as_str()));
        let picked =
            Vec::from_iter(self.filter.best.iter().filter(matters).map(|key| names::key(key)));
        let place = match self.filter.area {
            true => "averaged over the run".into(),
            false => format!("at T\u{a0}=\u{a0}{}", whole(self.last_horizon().unwrap_or(0))),
        };
        let what = match self.ranks_exactly(series, delta) {
            true => format!("exact root mean square of the {}", names::noun(&series.to_power(1.0))),
            false => names::statistic(series, delta),
        };
        let aim = match self.nominal(series, delta) {
            Some(nominal) => format!("{what} nearest to {nominal}"),
            None => format!("least {what}"),
        };
        kept.remarks.push(match picked.is_empty() {
            true => "None of those keys changes the result.".into(),
            false => format!("The best {} is that with the {aim}, {place}.", listed(&picked)),
        });
        kept.remarks.extend(self.remarks_on(&rankings));
        Ok(kept)
    }

    /// Whether the exact root mean square takes the place of a measure's mean. Every case must have it, and a
    /// claim is ranked by what it is about.
    fn ranks_exactly(&self, series: &Series, delta: Option<f64>) -> bool {
        let is_free = delta.is_none() && series.is_of_values() && !self.compares_claim();
        is_free && self.cases.iter().all(|case| self.root_mean_square(case, series).is_some())
    }

    /// A measure's exact root mean square at the last chosen horizon, or the mean height of its curve.
    fn root_mean_square(&self, case: &Case, series: &Series) -> Option<f64> {
        let root = |horizon: &Horizon| Some(horizon.exact(&series.to_power(2.0))?.sqrt());
        if self.filter.area {
            let curve: Vec<f64> = case.horizons.iter().map(root).collect::<Option<_>>()?;
            return Some(mean_height(case, &curve));
        }
        root(case.horizons.iter().find(|horizon| Some(horizon.t) == self.last_horizon())?)
    }

    /// What an estimate is meant to be, if it is a share with a nominal level.
    fn nominal(&self, series: &Series, delta: Option<f64>) -> Option<f64> {
        self.typed(&series.measure)?.nominal.filter(|_| delta.is_none() && series.is_of_values())
    }

    /// Some cases in order, unless the first of them cannot be known to be the best.
    fn rank(&self, cases: &[&'a Case], series: &Series, delta: Option<f64>) -> Result<Ranking<'a>> {
        if !is_shared(&series.measure, cases) {
            let remedy = if self.all_have("rmsve") {
                "choose"
            } else {
                "run them with rmsve among run.measures, and choose"
            };
            return Err(format!(
                "--best: the {} is another function in each of these cases, since their solutions or their balls differ; {remedy} --measure rmsve",
                names::measure(&series.measure)
            ));
        }
        let is_exact = self.ranks_exactly(series, delta);
        let entry = |&case: &&'a Case| {
            if is_exact {
                let reading = Reading::exactly(self.root_mean_square(case, series)?, None);
                return Some(Entry { case, reading, moments: None });
            }
            let outcome = self.outcome(case, series, self.last_horizon())?;
            let reading = outcome
                .reading(delta)
                .filter(|own| own.is_exact || outcome.trajectories > 0)?
                .clone();
            Some(Entry { case, reading, moments: outcome.moments })
        };
        let entries: Option<Vec<Entry>> = cases.iter().map(entry).collect();
        let mut entries = entries.ok_or("--best: some cases have not been run this far")?;
        let nominal = self.nominal(series, delta);
        let loss = |Entry { reading, .. }: &Entry| {
            nominal.map_or(reading.value, |nominal| (reading.value - nominal).abs())
        };
        linalg::sort_by_number(&mut entries, loss);
        // A loser whose upper end alone is in doubt can only be worse.
        let could_mislead = |(place, entry): &(usize, &Entry)| {
            let Reading { value, interval: [lower, _], doubt, .. } = &entry.reading;
            doubt.is_some() && (*place == 0 || value.is_nan() || lower.is_nan())
        };
        if let Some((_, Entry { case, reading, .. })) =
            entries.iter().enumerate().find(could_mislead)
        {
            return Err(format!(
                "--best: the {}{} is in doubt, so it cannot be ranked: {}",
                names::statistic(series, delta),
                names::with(case),
                reading.doubt.as_deref().unwrap_or_default()
            ));
        }
        let picked = self.keys().into_iter().filter(|key| self.is_picked(key));
        let idle_keys = picked.filter(|key| is_idle(&entries, key)).collect();
        Ok(Ranking { entries, idle_keys })
    }

    fn remarks_on(&self, rankings: &[Ranking]) -> Vec<String> {
        let keys = self.free_keys();
        let among = |is_so: &dyn Fn(&Ranking) -> bool| {
            let cases = rankings.iter().filter(|all| is_so(all)).map(|all| all.best().case);
            let mut named =
                Vec::from_iter(cases.map(|case| crate::swept::settings(self.report, case, &keys)));
            let rest = named.split_off(named.len().min(NAMED)).len();
            named.extend((rest > 0).then(|| format!("{rest} more")));
            let all = if keys.len() > 1 { named.join("; ") } else { listed(&named) };
            named.first().map(|_| if keys.is_empty() { all } else { format!(" for {all}") })
        };
        let edges = self.filter.best.iter().filter_map(|key| {
            let cases = among(&|all| !all.has_diverged() && all.is_at_edge(key))?;
            let key = names::key(key);
            Some(format!(
                "The best {key} is at the edge of the grid{cases}, so a better one may lie beyond."
            ))
        });
        let close = among(&|all| all.is_close());
        let close = close.map(|cases| format!("The runner-up is within the error{cases}."));
        let lost =
            among(&|all| all.has_diverged()).map(|cases| format!("Every choice diverged{cases}."));
        edges.chain(close).chain(lost).collect()
    }
}

/// Whether the cases that differ from the best in this key alone give the same digits. They share their
/// samples, so they do if the rule does not read it.
fn is_idle(entries: &[Entry], key: &str) -> bool {
    let [best, others @ ..] = entries else { return false };
    let is_twin = |other: &&Entry| {
        let mut pairs = other.case.settings.iter().zip(&best.case.settings);
        pairs.all(|(own, of_best)| own.0 == key || own == of_best)
    };
    let mut twins = others.iter().filter(is_twin).peekable();
    twins.peek().is_some() && twins.all(|twin| twin.is_same_as(best))
}

impl Entry<'_> {
    fn is_same_as(&self, other: &Self) -> bool {
        let mean = |entry: &Self| entry.moments.and_then(|moments| moments.mean.get());
        self.reading.value.is_finite()
            && self.reading.value == other.reading.value
            && mean(self) == mean(other)
    }
}

impl<'a> Ranking<'a> {
    fn best(&self) -> &Entry<'a> {
        &self.entries[0]
    }

    fn has_diverged(&self) -> bool {
        self.best().reading.value.is_infinite()
    }

    /// Whether the best value of a key is the least or the greatest tried, unless no other lies that way.
    fn is_at_edge(&self, key: &str) -> bool {
        let values = self.entries.iter().map(|entry| entry.case.settings.get(key)?.as_f64());
        let values: Option<Vec<f64>> = values.collect();
        let Some([best, others @ ..]) = values.as_deref() else {
            return false;
        };
        let is_of_trace = ["algorithm.lambda", "algorithm.zeta", "algorithm.decay"].contains(&key);
        let is_limit = *best == 0.0 || *best == 1.0 && is_of_trace;
        let is_extreme =
            others.iter().all(|other| other <= best) || others.iter().all(|other| other >= best);
        is_extreme && !is_limit && !self.idle_keys.contains(&key)
    }

    /// Whether the first two results differ by less than their 95% intervals allow, were they independent.
    fn is_close(&self) -> bool {
        let best = &self.best().reading;
        let runner_up = self.entries.iter().find(|other| !other.is_same_as(self.best()));
        runner_up.is_some_and(|Entry { reading: next, .. }| {
            let error = (best.interval[1] - best.value).hypot(next.value - next.interval[0]);
            next.value.is_finite() && (error.is_nan() || (next.value - best.value).abs() <= error)
        })
    }
}

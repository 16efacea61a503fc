//! The best cases of a sweep, and how far that choice can be trusted.

use report::{Case, Reading, Series};

use super::Selection;
use crate::Result;
use crate::names::{self, listed};
use crate::number::whole;

/// An area is coarse if this share of the run lies between two horizons, or before the first.
const COARSE: f64 = 0.05;
/// The most groups of cases that a remark names.
const NAMED: usize = 4;

/// The cases that differ only in the picked keys, the best first.
type Ranking<'a> = Vec<(&'a Case, Reading<'a>)>;

impl<'a> Selection<'a> {
    /// For each setting of the other keys, only the case where a series is least.
    pub(crate) fn best(&self, series: &Series) -> Result<Self> {
        let mut kept = self.clone();
        if self.filter.area {
            self.check_area(series)?;
            kept.remarks.extend(self.coarse_area());
        }
        if self.filter.best.is_empty() {
            return Ok(kept);
        }
        if self.with(&series.measure)?.cases.len() < self.cases.len() {
            let measure = &series.measure;
            return Err(format!("--best: some cases have no {measure}; choose another --measure"));
        }
        let t = self.last_horizon();
        let has_mean = self.filter.deltas.is_empty() && self.report.split_series().is_none();
        let delta = self.deltas().pop().filter(|_| !has_mean);
        let rank = |cases: Vec<&'a Case>| {
            let read = |case| {
                let reading = self.outcome(case, series, t)?.reading(delta)?.clone();
                (!reading.value.is_nan()).then_some((case, reading))
            };
            let mut ranking: Ranking = cases.into_iter().map(read).collect::<Option<_>>()?;
            ranking.sort_by(|a, b| a.1.value.total_cmp(&b.1.value));
            Some(ranking)
        };
        let rankings: Option<Vec<_>> =
            self.groups(&self.free_keys()).into_iter().map(rank).collect();
        let rankings = rankings.ok_or("--best: some cases have not been run this far")?;
        kept.cases = rankings.iter().map(|ranking| ranking[0].0).collect();

        let picked = Vec::from_iter(self.filter.best.iter().map(|key| names::key(key)));
        let place = match self.filter.area {
            true => "averaged over the run".into(),
            false => format!("at T\u{a0}=\u{a0}{}", whole(t.unwrap_or(0))),
        };
        let what = names::statistic(series, delta);
        kept.remarks
            .push(format!("The best {} is that with the least {what}, {place}.", listed(&picked)));
        kept.remarks.extend(self.doubts(&rankings));
        if series.measure != "rmsve" && self.filter.best.iter().any(|key| is_of_trace(key)) {
            kept.remarks.push(
                "Each trace has its own A and b, so only the RMSVE compares them fairly.".into(),
            );
        }
        Ok(kept)
    }

    fn doubts(&self, rankings: &[Ranking]) -> Vec<String> {
        let (keys, has_diverged) = (self.free_keys(), |all: &Ranking| all[0].1.value.is_infinite());
        let among = |is_so: &dyn Fn(&Ranking) -> bool| {
            let cases = rankings.iter().filter(|all| is_so(all)).map(|all| all[0].0);
            let mut named = Vec::from_iter(cases.map(|case| names::settings(case, &keys)));
            let rest = named.split_off(named.len().min(NAMED)).len();
            named.extend((rest > 0).then(|| format!("{rest} more")));
            let all = if keys.len() > 1 { named.join("; ") } else { listed(&named) };
            named.first().map(|_| if keys.is_empty() { all } else { format!(" for {all}") })
        };
        let edges = self.filter.best.iter().filter_map(|key| {
            let (cases, key) =
                (among(&|all| !has_diverged(all) && is_at_edge(all, key))?, names::key(key));
            Some(format!(
                "The best {key} is at the edge of the grid{cases}, so a better one may lie beyond."
            ))
        });
        let close =
            among(&is_close).map(|cases| format!("The runner-up is within the error{cases}."));
        let lost = among(&has_diverged).map(|cases| format!("Every choice diverged{cases}."));
        edges.chain(close).chain(lost).collect()
    }

    fn check_area(&self, series: &Series) -> Result<()> {
        let why = match () {
            () if series.is_gap() => "it is of an error, so choose --measure rmspbe or rmsve",
            () if !self.filter.horizons.is_empty() => "it spans the run, so it takes no --horizon",
            () if self.cases.iter().any(|case| case.area_under_curve.is_none()) => {
                "the report has none; it takes several horizons, and a step that is not tuned"
            }
            () => return Ok(()),
        };
        Err(format!("--area: {why}"))
    }

    /// A warning, if the horizons are too far apart for trapezoids to follow a learning curve.
    pub(crate) fn coarse_area(&self) -> Option<String> {
        let horizons = [vec![0], self.horizons()].concat();
        let longest = horizons.windows(2).map(|pair| pair[1].abs_diff(pair[0])).max()?;
        let share = longest as f64 / *horizons.last()? as f64;
        (share > COARSE).then(|| {
            format!(
                "The area rests on a coarse grid: one stretch with no horizon is {:.0}% of the run, so it may favour the wrong step. It takes 20 or more evenly spaced horizons.",
                100.0 * share
            )
        })
    }
}

fn is_of_trace(key: &str) -> bool {
    ["algorithm.lambda", "algorithm.zeta", "algorithm.decay"].contains(&key)
}

/// Whether the best value of a key is the least or the greatest tried, unless no other lies that way.
fn is_at_edge(ranking: &Ranking, key: &str) -> bool {
    let values = ranking.iter().map(|(case, _)| case.settings.get(key)?.as_f64());
    let values: Option<Vec<f64>> = values.collect();
    let Some([best, others @ ..]) = values.as_deref() else {
        return false;
    };
    let is_limit = *best == 0.0 || *best == 1.0 && is_of_trace(key);
    !is_limit
        && (others.iter().all(|other| other <= best) || others.iter().all(|other| other >= best))
}

/// Whether the first two differ by less than their 95% intervals allow, were they independent.
fn is_close(ranking: &Ranking) -> bool {
    let [(_, best), (_, next), ..] = &ranking[..] else { return false };
    let error = (best.interval[1] - best.value).hypot(next.value - next.interval[0]);
    next.value.is_finite() && (error.is_nan() || next.value - best.value <= error)
}

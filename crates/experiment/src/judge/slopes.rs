//! Measured slopes against T, δ and the mixing time, beside the bounds' own.

use bounds::{Check, Role};
use indexmap::IndexMap;
use montecarlo::{CaseTallies, Noisy, Row, fitted_slope, slope};
use report::{Axis, Iterate, Real, Series, Slope, SweepSlope};

use super::leading;
use crate::outline::{CaseOutline, Outline};

/// A horizon with its checks, and what was tallied there.
type Stop<'a> = (&'a (u64, Vec<Check>), &'a Row);

/// One estimate, with the values of the bounds and rates on it.
struct Point<'a> {
    x: f64,
    t: u64,
    measured: Noisy,
    bounds: IndexMap<&'a String, f64>,
}

/// Against T through all the horizons, and through their later half, where the start matters less.
/// Then against δ, at the last.
pub(super) fn of_case(case: &CaseOutline, tallies: &CaseTallies, deltas: &[f64]) -> Vec<Slope> {
    let stops = Vec::from_iter(stops(case, tallies).filter(|stop| stop.1.count() > 0));
    let (mut slopes, in_value) =
        (Vec::new(), case.description.problem.theorem2.map(|_| Series::value_error()));
    let leading = stops.first().map_or(Vec::new(), |stop| leading(stop.1));
    for of in leading.iter().chain(in_value.iter().filter(|of| !leading.contains(of))) {
        for delta in levels(deltas) {
            let at = |&stop: &_| point(stop, of, delta, (stop.0.0 as f64).ln()).map(Point::ln);
            let points = Vec::from_iter(stops.iter().filter_map(at));
            let later = (points.len() >= 4).then_some(&points[points.len() / 2..]);
            let spans = [&points[..]].into_iter().chain(later);
            slopes.extend(spans.filter_map(|points| fit(points, of, Axis::Horizon, delta)));
        }
    }
    for of in &leading {
        let at = |&delta: &f64| point(*stops.last()?, of, Some(delta), (-delta.ln()).sqrt());
        slopes.extend(fit(&Vec::from_iter(deltas.iter().filter_map(at)), of, Axis::Delta, None));
    }
    slopes
}

/// Against the mixing time at the last horizon, for each set of cases that differ in one key, and have
/// the same mean problem. Across different problems, a slope would show nothing about mixing.
pub(super) fn across_cases(
    Outline { cases, deltas, .. }: &Outline,
    tallies: &[CaseTallies],
) -> Vec<SweepSlope> {
    let mut families = IndexMap::<_, Vec<(usize, u64)>>::new();
    let keys = cases.iter().take(1).flat_map(|case| case.description.settings.keys());
    for key in keys.filter(|key| !key.starts_with("algorithm")) {
        for (index, case) in cases.iter().enumerate().take(tallies.len()) {
            let mut others = case.description.settings.clone();
            others.shift_remove(key);
            let time = case.description.problem.mixing.as_ref().and_then(|mixing| mixing.time);
            let family = families.entry((key, serde_json::Value::from(others).to_string()));
            family.or_default().extend(time.map(|time| (index, time)));
        }
    }
    let means = |index: usize| {
        let problem = &cases[index].description.problem;
        [&problem.trivial_bound]
            .into_iter()
            .chain(problem.b.iter().chain(&problem.x_star).flatten())
    };
    let is_one_problem = |pair: &[(usize, u64)]| {
        let size: f64 = means(pair[0].0).map(|mean| mean.0.abs()).sum();
        means(pair[0].0).zip(means(pair[1].0)).all(|(a, b)| (a.0 - b.0).abs() <= 1e-9 * size)
    };
    let (mut slopes, gap) = (Vec::new(), Series::gap());
    for ((key, _), family) in
        families.iter().filter(|family| family.1.windows(2).all(is_one_problem))
    {
        for delta in levels(deltas) {
            let at = |&(index, time): &(usize, u64)| {
                let last = stops(&cases[index], &tallies[index]).last()?;
                point(last, &gap, delta, (time as f64).ln()).map(Point::ln)
            };
            let slope = fit(&Vec::from_iter(family.iter().filter_map(at)), &gap, Axis::Tau, delta);
            let cases = family.iter().map(|member| member.0).collect();
            slopes.extend(slope.map(|slope| SweepSlope { key: (*key).clone(), cases, slope }));
        }
    }
    slopes
}

fn stops<'a>(case: &'a CaseOutline, tallies: &CaseTallies<'a>) -> impl Iterator<Item = Stop<'a>> {
    case.horizons.iter().zip(tallies.horizons.iter().copied())
}

fn levels(deltas: &[f64]) -> impl Iterator<Item = Option<f64>> {
    deltas.iter().copied().map(Some).chain([None])
}

fn point<'a>(
    ((t, checks), row): Stop<'a>,
    of: &Series,
    delta: Option<f64>,
    x: f64,
) -> Option<Point<'a>> {
    let own = checks
        .iter()
        .filter(|check| check.series == *of && check.delta == delta && check.role != Role::Claim);
    let bounds = own.map(|check| (&check.name, check.bound.value.0)).collect();
    // Islands give no mean.
    let tally =
        row.get(&of.to_string()).filter(|tally| delta.is_some() || tally.islands.is_empty())?;
    Some(Point { x, t: *t, measured: tally.estimate(delta, 1.0), bounds })
}

impl Point<'_> {
    fn ln(mut self) -> Self {
        self.bounds.values_mut().for_each(|value| *value = value.ln());
        Self { measured: self.measured.ln(), ..self }
    }
}

/// The slope, if the points have more than one x.
fn fit(points: &[Point], of: &Series, against: Axis, delta: Option<f64>) -> Option<Slope> {
    let (first, last) = (points.first()?, points.last()?);
    let xs: Vec<f64> = points.iter().map(|point| point.x).collect();
    let of_bound = |&name: &&String| {
        let values: Option<Vec<f64>> =
            points.iter().map(|point| point.bounds.get(name).copied()).collect();
        Some((name.clone(), Real(fitted_slope(&xs, values?))))
    };
    xs.iter().any(|x| *x != first.x).then(|| Slope {
        of: of.measure.clone(),
        iterate: Some(of.iterate).filter(|iterate| *iterate != Iterate::Average),
        against,
        delta,
        horizons: [first.t, last.t],
        estimate: slope(&xs, &Vec::from_iter(points.iter().map(|point| point.measured.clone()))),
        bounds: first.bounds.keys().filter_map(of_bound).collect(),
    })
}

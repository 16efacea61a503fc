//! Measured slopes against T, δ and the mixing time, beside the bounds' own.

use indexmap::IndexMap;
use montecarlo::{CaseTallies, Noisy, Row, fitted_slope, slope};
use rayon::prelude::*;
use report::{Axis, Case, Horizon, Quantity, Real, Report, Slope, SweepSlope};
use solver::Measure;

/// One estimate, with the values of the bounds and rates on it.
struct Point {
    x: f64,
    t: u64,
    measured: Noisy,
    bounds: IndexMap<String, f64>,
}

pub(super) fn add(report: &mut Report, tallies: &[CaseTallies]) {
    report.cases.par_iter_mut().zip(tallies).for_each(|(case, tallies)| {
        let horizons = Vec::from_iter(
            case.horizons
                .iter()
                .zip(tallies.horizons.iter().copied())
                .filter(|(_, row)| row.count() > 0),
        );
        let against_t = [Quantity::Gap, Quantity::Rmsve]
            .into_iter()
            .flat_map(|of| against_horizon(&horizons, of));
        case.slopes =
            against_t.chain(horizons.last().and_then(|&last| against_delta(last))).collect();
    });
    let keys = report.cases[0].settings.keys().filter(|key| !key.starts_with("algorithm"));
    report.sweep_slopes =
        keys.flat_map(|key| against_mixing(&report.cases, tallies, key)).collect();
}

/// Through all the horizons, and through their later half, where the start matters less.
fn against_horizon(horizons: &[(&Horizon, &Row)], of: Quantity) -> Vec<Slope> {
    let mut slopes = Vec::new();
    for delta in horizons.first().into_iter().flat_map(|first| levels(first.0)) {
        let at = |&horizon: &(&Horizon, &Row)| {
            point(horizon, of, delta, (horizon.0.t as f64).ln()).map(Point::ln)
        };
        let points: Vec<Point> = horizons.iter().filter_map(at).collect();
        let later = (points.len() >= 4).then_some(&points[points.len() / 2..]);
        slopes.extend(
            [&points[..]]
                .into_iter()
                .chain(later)
                .filter_map(|points| fit(points, of, Axis::Horizon, delta)),
        );
    }
    slopes
}

fn against_delta(horizon: (&Horizon, &Row)) -> Option<Slope> {
    let at = |delta: f64| point(horizon, Quantity::Gap, Some(delta), (-delta.ln()).sqrt());
    fit(
        &Vec::from_iter(levels(horizon.0).flatten().filter_map(at)),
        Quantity::Gap,
        Axis::Delta,
        None,
    )
}

/// At the last horizon, for each set of cases that differ in `key` alone, and have the same mean
/// problem. Across different problems, a slope would show nothing about mixing.
fn against_mixing(cases: &[Case], tallies: &[CaseTallies], key: &str) -> Vec<SweepSlope> {
    let mut families = IndexMap::<String, Vec<(usize, u64)>>::new();
    for (index, case) in cases.iter().enumerate() {
        let mut others = case.settings.clone();
        others.shift_remove(key);
        let time = case.problem.mixing.as_ref().and_then(|mixing| mixing.time);
        families
            .entry(serde_json::Value::from(others).to_string())
            .or_default()
            .extend(time.map(|time| (index, time)));
    }
    let last = |index: usize| {
        cases[index].horizons.iter().zip(tallies[index].horizons.iter().copied()).next_back()
    };
    let mut slopes = Vec::new();
    let means = |index: usize| {
        let problem = &cases[index].problem;
        [&problem.trivial_bound]
            .into_iter()
            .chain(problem.b.iter().chain(&problem.x_star).flatten())
    };
    let is_one_problem = |family: &&Vec<(usize, u64)>| {
        let size = |index| means(index).map(|mean| mean.0.abs()).sum::<f64>();
        family.windows(2).all(|pair| {
            let (first, second) = (pair[0].0, pair[1].0);
            means(first).zip(means(second)).all(|(a, b)| (a.0 - b.0).abs() <= 1e-9 * size(first))
        })
    };
    for family in families.values().filter(is_one_problem) {
        for delta in family
            .first()
            .and_then(|first| last(first.0))
            .into_iter()
            .flat_map(|first| levels(first.0))
        {
            let at = |&(index, time): &(usize, u64)| {
                point(last(index)?, Quantity::Gap, delta, (time as f64).ln()).map(Point::ln)
            };
            let slope =
                fit(&Vec::from_iter(family.iter().filter_map(at)), Quantity::Gap, Axis::Tau, delta);
            let cases = family.iter().map(|member| member.0).collect();
            slopes.extend(slope.map(|slope| SweepSlope { key: key.into(), cases, slope }));
        }
    }
    slopes
}

fn levels(horizon: &Horizon) -> impl Iterator<Item = Option<f64>> {
    horizon.gap.levels().map(|level| level.0)
}

fn point(
    (horizon, row): (&Horizon, &Row),
    of: Quantity,
    delta: Option<f64>,
    x: f64,
) -> Option<Point> {
    let (judged, tally) = match of {
        Quantity::Gap => (&horizon.gap, row.get(Measure::Gap)?),
        Quantity::Rmsve => (horizon.theorem2.as_ref()?, row.get(Measure::RmsveAverage)?),
    };
    let quantile = judged.quantiles.iter().find(|quantile| Some(quantile.delta) == delta);
    let (bounds, rates) = quantile.map_or((&judged.mean_bounds, &judged.mean_rates), |quantile| {
        (&quantile.bounds, &quantile.rates)
    });
    let bounds = bounds.iter().map(|(name, bound)| (name, &bound.value)).chain(rates);
    Some(Point {
        x,
        t: horizon.t,
        measured: tally.estimate(delta),
        bounds: bounds.map(|(name, value)| (name.clone(), value.0)).collect(),
    })
}

impl Point {
    fn ln(mut self) -> Self {
        self.bounds.values_mut().for_each(|value| *value = value.ln());
        Self { measured: self.measured.ln(), ..self }
    }
}

/// The slope, if the points have more than one x.
fn fit(points: &[Point], of: Quantity, against: Axis, delta: Option<f64>) -> Option<Slope> {
    let (first, last) = (points.first()?, points.last()?);
    let xs: Vec<f64> = points.iter().map(|point| point.x).collect();
    let of_bound = |name: &String| {
        let values: Option<Vec<f64>> =
            points.iter().map(|point| point.bounds.get(name).copied()).collect();
        Some((name.clone(), Real(fitted_slope(&xs, values?))))
    };
    xs.iter().any(|x| *x != first.x).then(|| Slope {
        of,
        against,
        delta,
        horizons: [first.t, last.t],
        estimate: super::estimate(slope(
            &xs,
            &Vec::from_iter(points.iter().map(|point| point.measured.clone())),
        )),
        bounds: first.bounds.keys().filter_map(of_bound).collect(),
    })
}

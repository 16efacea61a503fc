//! A measure against a swept key, or against the mixing time that the key sets.

use report::Case;
use serde_json::Value;

use super::comparison::{self, Station, estimates};
use super::curves::{statistic_note, y_axis};
use super::grid::{Grid, Line};
use super::{Request, at_most_one, notes};
use crate::chart::{Axis, Chart, Panel, Role, Series, Spacing};
use crate::number::{typeset, whole};
use crate::reading::trajectories;
use crate::selection::distinct;
use crate::{Iterate, Measure, Result, Selection, names};

const MIXING_TIME: &str = "mixing-time";

pub(super) fn chart(asked: &Selection, request: &Request) -> Result<Chart> {
    let has = |measure: Measure| asked.cases.iter().all(|case| measure.is_in(case));
    let wants_error = request.area || request.iterate == Some(Iterate::Last) || !has(Measure::Gap);
    let (measure, iterate) =
        request.quantity(if wants_error { Measure::Rmspbe } else { Measure::Gap })?;
    let selection = measure.cases(asked)?;
    let along = Along::new(&selection, request.against.as_deref())?;
    let grid = Grid::of_lines(&selection, asked, Some(along.key));
    let t = if request.area {
        refuse_area(&selection, measure).map(|()| None)?
    } else {
        horizon(&selection)?
    };

    let stations = |cases: &[_]| {
        let station = |&case: &_| {
            let case: &Case = case;
            let distribution = match t {
                None => measure.area(iterate, case),
                Some(t) => measure.at(iterate, case.horizons.iter().find(|at| at.t == t)?),
            };
            Some(Station { x: along.x(case)?, case, distribution: distribution? })
        };
        let mut stations = Vec::from_iter(cases.iter().filter_map(station));
        stations.sort_by(|a, b| a.x.total_cmp(&b.x));
        stations
    };
    let all = stations(&grid.cases());
    let on_data =
        |bounds| notes::on_data(asked.report, all.iter().map(|at| &at.distribution), bounds);
    let mut y = y_axis(&selection.cases, (measure, iterate));
    y.label += &t.map_or(", mean over the run".into(), |t| {
        format!(", T\u{a0}=\u{a0}{}", typeset(&whole(t)))
    });
    let (axes, deltas, bounds) = ([along.axis(), y], selection.deltas(), selection.bounds());

    // A line alone leaves room for every quantile, and for the bounds.
    if measure == Measure::Gap && !grid.has_lines() {
        let notes = on_data(&bounds).into_iter().chain([notes::INTERVALS.into()]);
        let notes = notes.chain(comparison::note(&deltas, &bounds)).collect();
        return Ok(
            grid.chart(axes, notes, |cases| comparison::panel(&stations(cases), &deltas, &bounds))
        );
    }
    if !asked.filter.bounds.is_empty() {
        return Err(
            "a sweep shows bounds only beside one line of the gap; choose it with --case".into()
        );
    }
    let usual = deltas.last().copied().filter(|_| measure == Measure::Gap);
    let delta = at_most_one("--delta", &asked.filter.deltas)?.or(usual);
    let notes = on_data(&bounds).into_iter().chain([statistic_note(delta)]).collect();
    let series = |Line { label, style, cases }| {
        Series::new(label, style, Role::Subject, estimates(&stations(&cases), delta))
    };
    Ok(grid.chart(axes, notes, |cases| Panel {
        series: grid.lines(cases).into_iter().map(series).collect(),
        ..Panel::default()
    }))
}

/// The T that was asked for, or the last that every case has reached, or that any has.
fn horizon(selection: &Selection) -> Result<Option<u64>> {
    let reached = selection.cases.iter().filter_map(|case| {
        case.horizons.iter().rfind(|horizon| trajectories(horizon) > 0).map(|horizon| horizon.t)
    });
    let asked = at_most_one("--horizon", &selection.filter.horizons)?;
    Ok(asked.or(reached.min()).or(selection.horizons().pop()))
}

fn refuse_area(selection: &Selection, measure: Measure) -> Result<()> {
    let why = match () {
        () if measure == Measure::Gap => "it is of an error, so choose --measure rmspbe or rmsve",
        () if !selection.filter.horizons.is_empty() => "it spans the run, so it takes no --horizon",
        () if selection.cases.iter().any(|case| case.area_under_curve.is_none()) => {
            "the report has none; it takes a run with several horizons, and a step that is not tuned"
        }
        () => return Ok(()),
    };
    Err(format!("--area: {why}"))
}

/// What the x axis shows.
struct Along<'a> {
    key: &'a str,
    values: Vec<&'a Value>,
    is_mixing_time: bool,
    spacing: Spacing,
}

impl<'a> Along<'a> {
    fn new(selection: &Selection<'a>, asked: Option<&str>) -> Result<Self> {
        let keys = selection.varied_keys();
        let numbers = |key: &str| -> Option<Vec<f64>> {
            selection.values(key).into_iter().map(number).collect()
        };
        let longest =
            keys.iter().max_by_key(|key| (numbers(key).is_some(), selection.values(key).len()));
        let longest = *longest.ok_or(
            "a sweep needs cases that differ, and these do not; list values under [sweep] in the experiment, or choose more cases",
        )?;
        let mixing_key = keys.iter().copied().find(|key| sets_mixing_time(selection, key));
        let (key, is_mixing_time) = match asked {
            // The probability of staying crowds near 1, where all that matters happens.
            None => (longest, longest == "sampling.stay" && mixing_key == Some(longest)),
            Some(MIXING_TIME) => (
                mixing_key.ok_or(
                    "--against mixing-time needs a swept key that changes it, such as sampling.stay, and Theorem 1 in every case",
                )?,
                true,
            ),
            Some(asked) => (
                keys.iter().copied().find(|key| *key == asked).ok_or_else(|| {
                    format!("--against {asked} is not swept; choose {}, or {MIXING_TIME}", keys.join(", "))
                })?,
                false,
            ),
        };
        let values = selection.values(key);
        let spacing = match numbers(key) {
            _ if is_mixing_time => Spacing::Log,
            Some(numbers) if suits_log(numbers.clone()) => Spacing::Log,
            Some(_) => Spacing::Linear,
            None => Spacing::Names(values.iter().copied().map(names::brief).collect()),
        };
        Ok(Self { key, values, is_mixing_time, spacing })
    }

    fn x(&self, case: &Case) -> Option<f64> {
        let value = case.settings.get(self.key)?;
        match self.spacing {
            _ if self.is_mixing_time => Some(mixing_time(case)? as f64),
            Spacing::Names(_) => Some(self.values.iter().position(|known| *known == value)? as f64),
            _ => number(value),
        }
    }

    fn axis(&self) -> Axis {
        let label = match self.is_mixing_time {
            true => format!("mixing time, set by {}", self.key),
            false => self.key.into(),
        };
        Axis::new(label, self.spacing.clone())
    }
}

fn number(value: &Value) -> Option<f64> {
    if value == "inf" { Some(f64::INFINITY) } else { value.as_f64() }
}

fn mixing_time(case: &Case) -> Option<u64> {
    case.problem.mixing.as_ref()?.time
}

/// Whether every case has a mixing time, and it changes with this key while the others stay.
fn sets_mixing_time(selection: &Selection, key: &str) -> bool {
    let is_like_first = |case: &&&Case| {
        let mut pairs = case.settings.iter().zip(&selection.cases[0].settings);
        pairs.all(|(own, first)| own.0 == key || own == first)
    };
    let times = selection.cases.iter().filter(is_like_first).map(|case| mixing_time(case));
    selection.cases.iter().all(|case| mixing_time(case).is_some()) && distinct(times).len() > 1
}

/// Whether numbers span a wide range in ratios more even than their differences.
fn suits_log(mut numbers: Vec<f64>) -> bool {
    let has_negative = numbers.iter().any(|number| *number < 0.0);
    numbers.retain(|number| number.is_normal());
    numbers.sort_by(f64::total_cmp);
    let [least, .., most] = numbers[..] else { return false };
    let middle = numbers[(numbers.len() - 1) / 2];
    !has_negative && most >= 8.0 * least && middle < 0.4 * most
}

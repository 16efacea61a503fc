//! A report, as a pure function of an outline and any tallies. It needs no model.

mod doubts;
mod exponents;
mod fits;
mod slopes;
mod verdict;

use bounds::{Check, Role};
use indexmap::IndexSet;
use montecarlo::{CaseTallies, Histogram, State, Tallies};
use report::{
    Aspect, Distribution, Hazard, Horizon, Kind, LeapCheck, Method, Real, Report, Series, Shard,
    Split, VectorMean,
};

pub(crate) use self::verdict::FALSE_ALARM;
use self::verdict::Surroundings;
use crate::estimator::{self, Evidence, ExactValues};
use crate::outline::{CaseOutline, HorizonOutline, Outline};

/// With more horizons than this over all its cases, a report keeps the tails of only some series.
const HORIZONS_WITH_ALL_TAILS: usize = 10_000;

/// The report, but for its timing and whether it is complete. A shard gets no verdict and no slope.
pub(crate) fn judge(outline: &Outline, state: Option<&State>, shard: Option<Shard>) -> Report {
    let horizons = || outline.cases.iter().flat_map(|case| &case.horizons);
    let checks = horizons().flat_map(|horizon| &horizon.checks);
    let comparisons = checks.filter(|check| check.role != Role::Rate).count();
    let judge = Judge {
        outline,
        level: shard.is_none().then_some(FALSE_ALARM / comparisons as f64),
        keeps_all_tails: shard.is_none() && horizons().count() <= HORIZONS_WITH_ALL_TAILS,
    };
    let tallies = state.map(State::cases).unwrap_or_default();
    // The trials of estimators that check themselves are filed after the real cases.
    let trials = tallies.get(outline.cases.len()..).unwrap_or_default();
    let of_case = |i: usize| judge.case(&outline.cases[i], tallies.get(i), trials.get(i));
    let cases = parallel::map(0..outline.cases.len(), of_case);
    let is_whole = shard.is_none();
    Report {
        fingerprint: outline.origin.fingerprint.clone(),
        warnings: outline.warnings.clone(),
        sweep_slopes: if is_whole {
            slopes::across_cases(&cases, &tallies, &outline.deltas)
        } else {
            Vec::new()
        },
        exponents: if is_whole { exponents::exponents(&cases, &tallies) } else { Vec::new() },
        cases,
        shard,
        ..Report::empty(outline.origin.experiment.clone())
    }
}

struct Judge<'a> {
    outline: &'a Outline,
    /// The chance at which one true bound is called violated, if verdicts are given.
    level: Option<f64>,
    keeps_all_tails: bool,
}

/// What there is to go on at one horizon of one case.
#[derive(Clone, Copy)]
struct Record<'a> {
    case: &'a report::Case,
    horizon: &'a HorizonOutline,
    /// Whether that is the case's last horizon.
    is_last: bool,
    /// Whether the tallies are of areas under curves.
    is_area: bool,
    /// What the trajectories gave at this horizon. Under `inspect` none were run.
    tallies: Option<&'a Tallies>,
    /// The estimator's check of itself.
    check: Option<&'a LeapCheck>,
    /// The means that are known exactly of what was tallied.
    exact: &'a ExactValues,
}

impl Judge<'_> {
    fn case(
        &self,
        outline: &CaseOutline,
        tallies: Option<&CaseTallies>,
        trials: Option<&CaseTallies>,
    ) -> report::Case {
        let description = &outline.description;
        let checks = self.self_checks(outline, tallies.zip(trials));
        let record = |i: usize| Record {
            case: description,
            horizon: &outline.horizons[i],
            is_last: i + 1 == outline.horizons.len(),
            is_area: false,
            exact: &outline.horizons[i].exact,
            tallies: tallies.map(|tallies| tallies.horizons[i]),
            // The horizons of one job share its check, and else the last jobs have one each.
            check: checks
                .iter()
                .rev()
                .nth(outline.horizons.len() - 1 - i)
                .or(checks.first())
                .and_then(Option::as_ref),
        };
        let horizons = parallel::map(0..outline.horizons.len(), |i| self.horizon(record(i)));

        let has_area =
            !description.left_out.contains_key("area_under_curve") && self.outline.trajectories > 0;
        let area = tallies.and_then(|tallies| tallies.extras.first()).filter(|_| has_area);
        let areas = area.map(|area| self.areas(record(horizons.len() - 1), area));

        let mut case = report::Case {
            areas: areas.unwrap_or_default(),
            leap_checks: checks.iter().flatten().cloned().collect(),
            slopes: Vec::new(),
            ..description.clone()
        };
        if let Some(tallies) = tallies.filter(|_| self.level.is_some()) {
            for (name, claim) in case.claims.iter_mut().filter(|(_, claim)| !claim.anytime) {
                claim.fits = fits::fits(name, claim, &horizons, tallies);
            }
            case.slopes = slopes::of_case(description, &horizons, tallies, &self.outline.deltas);
        }
        report::Case { horizons, ..case }
    }

    /// The check that each of a case's jobs with a trial makes of itself.
    fn self_checks(
        &self,
        outline: &CaseOutline,
        tallies: Option<(&CaseTallies, &CaseTallies)>,
    ) -> Vec<Option<LeapCheck>> {
        let Some(((own, trials), last)) = tallies.zip(outline.horizons.last()) else {
            return Vec::new();
        };
        let estimator = estimator::named(last.method);
        let pairs = own.extras.iter().zip(&trials.horizons);
        pairs
            .map(|(simulated, trial)| estimator.check(simulated, trial, &self.outline.deltas))
            .collect()
    }

    fn horizon(&self, record: Record) -> Horizon {
        let HorizonOutline { t, method, checks, hazards, exact } = record.horizon;
        let reached = record.tallies.map(Tallies::count);
        let has_gap = !record.case.left_out.contains_key("gap");
        let mut taken = match record.tallies {
            Some(tallies) => {
                Vec::from_iter(tallies.series().filter(|own| own.is_of_values()).cloned())
            }
            None => Vec::from_iter(has_gap.then(Series::gap)),
        };
        taken.retain(|series| *method != Method::Exact || exact.covers(series));
        let squares = taken.iter().map(|series| series.to_power(2.0));
        let exact_squares = Vec::from_iter(squares.filter(|square| exact.value(square).is_some()));
        let (vectors, mut all): (Vec<Series>, _) =
            taken.into_iter().partition(|series| record.kind(series) == Kind::Vector);
        for series in checks.iter().map(|check| &check.series).chain(&exact_squares) {
            if !all.contains(series) {
                all.push(series.clone());
            }
        }
        let pooled = record.tallies.and_then(|tallies| {
            let (_, tally) = tallies.0.first()?;
            Some((tally.islands.len(), tally.pooled()?))
        });
        let split = pooled.map(|(islands, pooled)| Split {
            islands,
            agreement: self.outline.deltas.iter().map(|&delta| pooled.agreement(delta)).collect(),
            tail: pooled.tail(self.outline.rarest),
        });
        // Rare samples that so many trajectories will meet are no hazard, and every model has some.
        let count = reached.unwrap_or(self.outline.trajectories) as f64;
        let matters = |hazard: &&Hazard| match hazard {
            Hazard::RareInMean { chance, .. } | Hazard::RareDraw { chance, .. } => {
                chance * count < doubts::SEEN
            }
            _ => true,
        };
        Horizon {
            t: *t,
            method: *method,
            reached,
            distributions: all
                .iter()
                .map(|series| self.distribution(record, series, checks))
                .collect(),
            vectors: vectors.into_iter().filter_map(|series| self.vector(record, series)).collect(),
            split,
            hazards: hazards.iter().filter(matters).cloned().collect(),
        }
    }

    /// The mean of a series that is a vector, with the length of that mean and any doubt about it.
    fn vector(&self, record: Record, series: Series) -> Option<(Series, VectorMean)> {
        let exact_mean =
            record.exact.mean(&series).map(|mean| mean.iter().map(|x| Real(*x)).collect());
        let Some(sums) = &record.tallies?.get(&series, None)?.vector else {
            return Some((
                series,
                VectorMean { exact_mean: Some(exact_mean?), ..VectorMean::default() },
            ));
        };
        let sampled = Record { exact: &ExactValues::default(), ..record };
        let length =
            self.distribution(sampled, &Series { aspect: Aspect::Bias, ..series.clone() }, &[]);
        let length = length.reading(None)?;
        // A leap has the bias only to first order in the step.
        let bias = Some(length.estimate()).filter(|_| record.horizon.method == Method::Simulated);
        Some((series, VectorMean { exact_mean, bias, doubt: length.doubt.clone(), ..sums.mean() }))
    }

    /// The mean heights of the learning curves, which share the hazards of the last horizon.
    fn areas(&self, last: Record, areas: &Tallies) -> Vec<Distribution> {
        let record =
            Record { tallies: Some(areas), is_area: true, exact: &ExactValues::default(), ..last };
        let errors = areas.series().filter(|series| {
            series.is_of_values() && !series.is_gap() && record.kind(series) != Kind::Vector
        });
        errors
            .map(|series| Distribution { tail: None, ..self.distribution(record, series, &[]) })
            .collect()
    }

    /// A series with all its readings, beside those of some checks that are about it.
    fn distribution(&self, record: Record, series: &Series, checks: &[Check]) -> Distribution {
        let Record { case, horizon, tallies, check, is_last, exact, .. } = record;
        let method = horizon.method;
        let kind = record.kind(series);
        let typed = case.measures.get(&series.measure);
        let tally = |delta: Option<f64>| tallies?.get(series, delta);
        let own = Vec::from_iter(checks.iter().filter(|check| check.series == *series));
        // A power of a measure has a mean only where a claim asks for it or it is exact. A share has
        // quantiles only where a claim asks for them.
        let is_claimed =
            |has_delta: bool| own.iter().any(|check| check.delta.is_some() == has_delta);
        let [has_deltas, wants_mean] = match series.aspect {
            Aspect::Values => {
                let is_sampled =
                    method != Method::Exact && (series.power == 1.0 || !own.is_empty());
                [
                    is_sampled && kind != Kind::Share
                        || method == Method::Split
                        || is_claimed(true),
                    series.power == 1.0 || is_claimed(false) || exact.value(series).is_some(),
                ]
            }
            Aspect::Bias | Aspect::Kolmogorov => [false, true],
            Aspect::Crossed(_) | Aspect::FirstCrossing(..) => [true, false],
        };
        let deltas = self.outline.deltas.iter().copied().map(Some).filter(|_| has_deltas);
        let mean = (wants_mean && estimator::named(method).has_means()).then_some(None);
        let reading = |delta: Option<f64>| {
            let hazards = &horizon.hazards;
            let evidence = tally(delta).map(|tally| Evidence {
                series,
                kind,
                typed,
                delta,
                tally,
                method,
                hazards,
                check,
                exact,
            });
            let beside = Vec::from_iter(own.iter().copied().filter(|check| check.delta == delta));
            verdict::reading(
                delta,
                evidence.as_ref(),
                &beside,
                Surroundings { case, checks, is_last, level: self.level },
            )
        };
        let values = tally(None).filter(|_| series.is_of_values()).map(|tally| &tally.histogram);
        let keeps_tail =
            series.power == 1.0 && (self.keeps_all_tails || is_prominent(record, series));
        Distribution {
            series: series.clone(),
            trajectories: tallies.map_or(0, Tallies::count),
            method,
            moments: values.map(Histogram::moments),
            readings: deltas.chain(mean).map(reading).collect(),
            tail: values.filter(|_| keeps_tail).map(Histogram::tail),
        }
    }
}

impl Record<'_> {
    /// What the values of a series' measure are. The mean height of a condition's curve is not 1 or 0.
    fn kind(&self, series: &Series) -> Kind {
        match self.case.kind_of(&series.measure) {
            Kind::Share if self.is_area => Kind::Size,
            kind => kind,
        }
    }
}

/// Whether a series leads its case, or a claim is about it.
fn is_prominent(record: Record, series: &Series) -> bool {
    let mut claims = record.case.claims.iter();
    claims.any(|(name, claim)| claim.series(name).tallied(None) == *series)
        || record.tallies.is_some_and(|tallies| leading(tallies).contains(series))
}

/// The series that get slopes: those of the first measure that was taken, but for the gap of the last
/// iterate.
fn leading(tallies: &Tallies) -> Vec<Series> {
    let measures = IndexSet::<&str>::from_iter(tallies.series().map(|series| &*series.measure));
    let is_leading = |series: &&Series| {
        measures.first() == Some(&&*series.measure)
            && series.is_of_values()
            && (!series.is_gap() || **series == Series::gap())
    };
    tallies.series().filter(is_leading).cloned().collect()
}

//! The plan of a study's work.

use std::sync::Arc;

use lanes::Wide;
use mdp::{Error, Result, refuse, require};
use montecarlo::{Estimator, Forecasts, Job, Leaps, Plan, Score, State, Tallied, Tap};
use report::Series;

use crate::case::Variant;
use crate::options::Options;
use crate::outline::Outline;
use crate::study::Study;

/// The most trajectories whose values are kept for slopes, and the most such values for a series.
/// Those that no built-in bound is about keep an eighth.
const KEPT_TRAJECTORIES: u64 = 4096;
const KEPT_VALUES: u64 = 1 << 17;

const UNFIT: &str = "the saved progress has other cases or measures than this run; choose another output, or discard it with --force";

impl Study {
    /// The work. It counts the values above the outline's bounds, and if it goes on from a `saved`
    /// state, keeps to the series that that began with.
    pub fn plan(
        &self,
        outline: &Outline,
        saved: Option<&State>,
        options: &Options,
    ) -> Result<Plan> {
        let (all, begun) = (&self.run.horizons, saved.map(State::cases).unwrap_or_default());
        let no_gaps = self.cases.iter().map(|case| case.last().scores.of(&Series::gap()).err());
        if let Some(why) = no_gaps.reduce(Option::and).flatten().filter(|_| options.gaps.is_some())
        {
            refuse!("there are no gaps to write: {why}");
        }
        require!(
            self.run.splitting.is_none() || options.gaps.is_none() && options.iterates.is_none(),
            "split trajectories are copies with unequal masses, so an array of them would mislead; run without splitting for one"
        );
        require!(
            self.run.leaps_from().is_none() || options.gaps.is_none() && options.iterates.is_none(),
            "an array cannot mark what was leapt to, which would pass for a measurement; run without run.simulate_to for one"
        );
        let (mut jobs, kept) = (Vec::new(), KEPT_TRAJECTORIES.min(KEPT_VALUES / all.len() as u64));
        for (index, case) in self.cases.iter().enumerate() {
            let each = if case.has_own_runs() { 1 } else { all.len() };
            for (horizons, first) in all.chunks(each).zip((0..).step_by(each)) {
                let variant = case.variant(first);
                let names = match begun.get(index).and_then(|case| case.horizons.get(first)) {
                    Some(row) => Vec::from_iter(row.0.iter().map(|tally| tally.0.clone())),
                    None => variant.taken.iter().map(Series::to_string).collect(),
                };
                let tallied = |name: String| {
                    let series =
                        variant.scores.series().find(|series| series.to_string() == name)?;
                    let limits =
                        (first..first + each).map(|at| outline.limits(index, at, &name)).collect();
                    let kept = if [Series::gap(), Series::value_error()].contains(&series) {
                        kept
                    } else {
                        kept / 8
                    };
                    Some(Tallied { name, score: variant.scores.of(&series).ok()?, limits, kept })
                };
                let series = names
                    .into_iter()
                    .map(tallied)
                    .collect::<Option<_>>()
                    .ok_or(Error(UNFIT.into()))?;
                let job = Job {
                    case: index,
                    learner: variant.learner(),
                    estimator: self.estimator(variant, horizons),
                    horizons: horizons.into(),
                    series,
                    taps: self.taps(variant, options),
                };
                jobs.extend(
                    self.with_leaps(job, variant)
                        .into_iter()
                        .map(|job| (case.sampler.clone(), job)),
                );
            }
        }
        let plan = Plan::new(self.run.seed, jobs);
        require!(
            saved.is_none_or(|saved| saved.shape() == State::new(&plan, 0).shape()),
            "{UNFIT}"
        );
        Ok(plan)
    }

    fn estimator(&self, variant: &Variant, horizons: &[u64]) -> Estimator {
        match (&variant.dynamics, &self.run.splitting) {
            (Some(dynamics), Some(splitting)) => {
                let (of, islands) = (
                    (splitting.series().iterate, horizons[0]),
                    (splitting.island as usize, splitting.floor),
                );
                Estimator::Split(Forecasts::new(dynamics, &variant.setup.stepping, of, islands))
            }
            _ => Estimator::Plain,
        }
    }

    /// The job or, if it goes past the simulation's end, one that leaps from there and a trial that
    /// leaps to there. The trial is filed as a case after all the real ones.
    fn with_leaps(&self, mut job: Job, variant: &Variant) -> Vec<Job> {
        let (last, end) = (job.horizons[job.horizons.len() - 1], self.run.leaps_from());
        let Some((end, dynamics)) = end.filter(|&end| end < last).zip(variant.dynamics.as_ref())
        else {
            return vec![job];
        };
        job.learner.stepping = job.learner.stepping.fixed(last);
        job.horizons.insert(job.horizons.partition_point(|&t| t <= end), end);
        job.estimator = Estimator::Leap(Leaps::new(dynamics.clone(), end, false));
        let unjudged = |Tallied { name, score, .. }: &Tallied| Tallied {
            name: name.clone(),
            score: score.clone(),
            limits: Vec::new(),
            kept: 0,
        };
        let trial = Job {
            case: self.cases.len() + job.case,
            learner: job.learner.clone(),
            horizons: vec![end / 10, end],
            estimator: Estimator::Leap(Leaps::new(dynamics.clone(), end / 10, true)),
            series: job.series.iter().map(unjudged).collect(),
            taps: Vec::new(),
        };
        vec![job, trial]
    }

    /// The entries of the longest iterate.
    pub fn entries(&self) -> usize {
        self.cases.iter().map(|case| case.last().setup.start.len()).max().unwrap_or(0)
    }

    /// The gaps and then the iterates, as far as they are asked for.
    fn taps(&self, variant: &Variant, options: &Options) -> Vec<Tap> {
        let gap = options.gaps.as_ref().and_then(|_| variant.scores.of(&Series::gap()).ok());
        let iterates = options.iterates.as_ref().map(|_| {
            let entries = self.entries();
            let entry = |k: usize| -> Score {
                Arc::new(move |z| {
                    *[&z.average, &z.last][k / entries]
                        .get(k % entries)
                        .unwrap_or(&Wide::splat(f64::NAN))
                })
            };
            Tap {
                outlet: usize::from(options.gaps.is_some()),
                scores: (0..2 * entries).map(entry).collect(),
            }
        });
        gap.map(|gap| Tap { outlet: 0, scores: vec![gap] }).into_iter().chain(iterates).collect()
    }
}

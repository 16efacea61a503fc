//! The plan of a study's work.

use std::sync::Arc;

use lanes::Wide;
use mdp::{Error, Result, refuse, require};
use montecarlo::{Job, Plain, Plan, Score, State, Tallied, Tap};
use report::Series;

use crate::case::Variant;
use crate::estimator;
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
        self.check_arrays(options)?;
        let begun = saved.map(State::cases).unwrap_or_default();
        let mut jobs = Vec::new();
        for (index, case) in self.cases.iter().enumerate() {
            let mut first = 0;
            for (variant, horizons) in case.passes(&self.run) {
                let taken = match begun.get(index).and_then(|case| case.horizons.get(first)) {
                    Some(tallies) => Vec::from_iter(tallies.series().cloned()),
                    None => variant.taken.clone(),
                };
                let positions = first..first + horizons.len();
                let tallied = |series: Series| {
                    Ok(Tallied {
                        score: variant.scores.of(&series).map_err(|_| Error(UNFIT.into()))?,
                        limits: positions
                            .clone()
                            .map(|at| outline.limits(index, at, &series))
                            .collect(),
                        kept: self.kept(&series),
                        series,
                    })
                };
                let plain = Job {
                    case: index,
                    learner: variant.learner(),
                    procedure: Box::new(Plain),
                    horizons: horizons.into(),
                    series: taken.into_iter().map(tallied).collect::<Result<_>>()?,
                    taps: self.taps(variant, options),
                };
                let estimator = estimator::at(&self.run, horizons[horizons.len() - 1]);
                let own = estimator.jobs(plain, variant, &self.run, self.cases.len() + index)?;
                jobs.extend(own.into_iter().map(|job| (case.sampler.clone(), job)));
                first = positions.end;
            }
        }
        let plan = Plan::new(self.run.seed, jobs);
        require!(
            saved.is_none_or(|saved| saved.shape() == State::new(&plan, 0).shape()),
            "{UNFIT}"
        );
        Ok(plan)
    }

    /// Refuses arrays of the trajectories that would be empty, or would mislead.
    fn check_arrays(&self, options: &Options) -> Result<()> {
        let no_gaps = self.cases.iter().map(|case| case.last().scores.of(&Series::gap()).err());
        if let Some(why) = no_gaps.reduce(Option::and).flatten().filter(|_| options.gaps.is_some())
        {
            refuse!("there are no gaps to write: {why}");
        }
        match estimator::at(&self.run, self.run.last_horizon()).no_arrays() {
            Some(why) if options.gaps.is_some() || options.iterates.is_some() => refuse!("{why}"),
            _ => Ok(()),
        }
    }

    /// How many of the first trajectories' values a series keeps at each horizon, for its slopes.
    fn kept(&self, series: &Series) -> u64 {
        let most = KEPT_TRAJECTORIES.min(KEPT_VALUES / self.run.horizons.len() as u64);
        if [Series::gap(), Series::value_error()].contains(series) { most } else { most / 8 }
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

//! The series that a case is scored on, and why it lacks the others.

use bounds::Setup;
use indexmap::IndexMap;
use mdp::{Result, refuse, require};
use report::{Iterate, Kind, Series};

use super::gauges::Gauges;
use crate::measures::{MEASURES, Measure, SUP_ERROR};
use crate::settings::Run;

const UNASKED: &str = "it is not among run.measures";

pub(super) struct SeriesChoice {
    pub taken: Vec<Series>,
    /// Why each missing measure is missing, if a user could expect it.
    pub left_out: IndexMap<String, String>,
}

impl SeriesChoice {
    /// What a run asks for, every typed measure, and what its claims are about.
    pub fn new(setup: &Setup, gauges: &Gauges, run: &Run, claimed: &[Series]) -> Result<Self> {
        let mut choice = Self { taken: Vec::new(), left_out: IndexMap::new() };
        for measure in &MEASURES {
            choice.consider(measure, setup, run, claimed);
        }
        linalg::sort_by_number(&mut choice.taken, |series| {
            f64::from(!(setup.is_control() && series.measure == SUP_ERROR))
        });
        for (name, gauge) in &gauges.0 {
            match gauge {
                Ok(_) => {
                    choice.taken.extend(Iterate::ALL.map(|iterate| Series::new(name, iterate)))
                }
                Err(why) => drop(choice.left_out.insert(name.clone(), why.clone())),
            }
        }
        if let Some(splitting) = &run.splitting {
            choice.keep_only(splitting.series(), setup, gauges, claimed)?;
        }
        let wanted = choice.left_out.iter().filter(|(_, why)| *why != UNASKED);
        let reasons = Vec::from_iter(wanted.map(|(name, why)| format!("no {name}, since {why}")));
        let why =
            if reasons.is_empty() { "run.measures is empty".into() } else { reasons.join("; ") };
        require!(!choice.taken.is_empty(), "algorithm: there is nothing to measure: {why}");
        Ok(choice)
    }

    fn consider(&mut self, measure: &Measure, setup: &Setup, run: &Run, claimed: &[Series]) {
        let claims = || claimed.iter().filter(|series| series.measure == measure.name);
        let leads = measure.name == SUP_ERROR && setup.is_control() && run.measures.is_none();
        let is_wanted =
            leads || measure.is_asked(run.measures.as_deref()) || claims().next().is_some();
        if !is_wanted && !measure.is_usual {
            return;
        }
        match (measure.gauge)(setup) {
            Ok(_) if is_wanted => {
                let is_taken = |iterate: &Iterate| {
                    measure.iterates.contains(iterate)
                        || claims().any(|series| series.iterate == *iterate)
                };
                let iterates = Iterate::ALL.into_iter().filter(is_taken);
                self.taken.extend(iterates.map(|iterate| Series::new(measure.name, iterate)));
            }
            gauge => {
                self.left_out.insert(measure.name.into(), gauge.err().unwrap_or(UNASKED).into());
            }
        }
    }

    /// Splitting steers by one series, and so takes no other.
    fn keep_only(
        &mut self,
        only: Series,
        setup: &Setup,
        gauges: &Gauges,
        claimed: &[Series],
    ) -> Result<()> {
        let name = &only.measure.clone();
        match gauges.get(name, setup) {
            Err(why) => refuse!(
                "run.splitting: there is no {name}, since {why}; name another measure, as in splitting = {{ measure = \"distance\", iterate = \"last\" }}"
            ),
            Ok(gauge) if gauge.kind() == Kind::Vector => refuse!(
                "run.splitting: `{name}` is a vector, and so has no quantiles; split by its length, as `distance` is that of `error`"
            ),
            Ok(_) => {}
        }
        let is_usual = Measure::named(name).is_none_or(|own| own.iterates.contains(&only.iterate));
        require!(
            is_usual || !claimed.is_empty(),
            "run.splitting: the {name} of the {} iterate is reported only beside a claim on it",
            only.iterate.name()
        );
        for other in std::mem::replace(&mut self.taken, vec![only]) {
            self.left_out.insert(other.measure, "splitting takes its own measure alone".into());
        }
        self.left_out.shift_remove(name);
        Ok(())
    }
}

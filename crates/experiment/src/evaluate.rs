//! Numbers for other programs: a formula's exact value, and a measure's value in every trajectory.

use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use bounds::Place;
use mdp::require;
use montecarlo::Engine;
use parallel::on_pool;
use report::{Iterate, Series};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::input::Experiment;
use crate::measures::Measure;
use crate::options::{Event, Options};
use crate::outline::Outline;
use crate::study::Study;

/// The most numbers in an array of values, which then takes a gigabyte.
const VALUES: f64 = (1u64 << 27) as f64;
/// The seconds of a round, and so about the longest wait for a run to stop.
const ROUND: f64 = 0.25;
/// What a message calls the formula whose values are asked for.
const FORMULA: &str = "formula";

/// An array, with its last axis changing fastest.
pub struct Values {
    /// The cases, the horizons and the trajectories, and then the axes of one value.
    pub shape: Vec<usize>,
    /// The numbers.
    pub numbers: Vec<f64>,
}

impl Experiment {
    /// The value of a formula in each case, with T the last horizon and δ the least of the run's.
    pub fn evaluate(&self, formula: &str, options: &Options) -> Result<Value> {
        let machine = options.machine()?;
        on_pool(&options.pool()?, || {
            let study = Study::new(self, machine)?;
            let place = Place::at(study.run.last_horizon(), Some(study.run.least_delta()));
            let mut values = Vec::new();
            for case in &study.cases {
                let parsed = case.spec.claims.definitions.parse(formula).map_err(Error::input)?;
                let value = case.last().quantities.json(&parsed, place);
                values.push(value.map_err(|why| study.refusal_of(case, mdp::Error(why)))?);
            }
            Ok(values.into())
        })
    }

    /// A measure of an iterate of every trajectory, given its name or a formula. There is none if `watch` breaks.
    pub fn values(
        &self,
        formula: &str,
        iterate: Iterate,
        options: &Options,
        mut watch: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<Option<Values>> {
        let (experiment, measure) = self.measuring_only(formula)?;
        let options = Options { values: Some(Series::new(measure, iterate)), ..options.clone() };
        let pool = options.pool()?;
        let machine = options.machine()?;
        let study = on_pool(&pool, || Study::new(&experiment, machine))?;
        let plan = study.plan(&Outline::default(), None, &options)?;
        let shape = study.shape_of_values(measure)?;

        let each: usize = shape[3..].iter().product();
        let numbers = Mutex::new(vec![f64::NAN; shape.iter().product()]);
        let horizons = &study.run.horizons;
        let sink = |_, case: usize, t: u64, first: u64, values: &[f64]| {
            let row = case * horizons.len() + horizons.partition_point(|&horizon| horizon < t);
            let mut numbers = numbers.lock().unwrap_or_else(PoisonError::into_inner);
            numbers[(row * shape[2] + first as usize) * each..][..values.len()]
                .copy_from_slice(values);
            Ok(())
        };
        let end = study.run.trajectories;
        let total = plan.steps_each() * end as f64;
        let mut state = plan.start(0);
        let mut engine = Engine::new(&plan, end);
        while !state.is_finished(end) {
            if watch(Event::Progress { done: plan.steps_done(&state), total }).is_break() {
                return Ok(None);
            }
            on_pool(&pool, || engine.round(&mut state, ROUND, &sink)).map_err(Error::failure)?;
        }
        let numbers = numbers.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Some(Values { shape, numbers }))
    }

    /// The same trajectories with one measure and nothing to judge, and the name of that measure.
    fn measuring_only<'a>(&self, formula: &'a str) -> Result<(Self, &'a str)> {
        let mut experiment = self.clone();
        experiment.base.shift_remove("claims");
        let typed = experiment.base.shift_remove("measures").unwrap_or_default();
        let (name, settings) = match typed.get(formula) {
            Some(settings) => (formula, Some(settings.clone())),
            None if Measure::named(formula).is_some() => (formula, None),
            None => (FORMULA, Some(formula.into())),
        };
        experiment.base.extend(settings.map(|own| ("measures".into(), json!({ name: own }))));
        experiment.set("run.bounds", "[]")?;
        // Splitting takes no list of measures, and is refused for a better reason.
        if experiment.base["run"]["splitting"].is_null() {
            experiment.set("run.measures", &json!([name]).to_string())?;
        }
        Ok((experiment, name))
    }
}

impl Study {
    /// The axes of the array of a measure's values, unless the cases disagree on them or it is too large.
    fn shape_of_values(&self, measure: &str) -> Result<Vec<usize>> {
        let mut all = Vec::new();
        for case in &self.cases {
            for resolved in &case.resolved {
                let lacking = |why| mdp::Error(format!("there is no {measure}, since {why}"));
                let gauge =
                    resolved.gauge(measure).map_err(|why| self.refusal_of(case, lacking(why)));
                all.push(gauge?.axes());
            }
        }
        require!(
            all.iter().all(|axes| *axes == all[0]),
            "the values have another shape in each case, so they make no one array; ask for one case at a time"
        );
        let outer = [self.cases.len(), self.run.horizons.len(), self.run.trajectories as usize];
        let shape = [&outer, &all[0][..]].concat();
        let count: f64 = shape.iter().map(|&length| length as f64).product();
        require!(
            count <= VALUES,
            "the values would be {count:.1e} numbers, over the limit of {VALUES}; take fewer trajectories or horizons"
        );
        Ok(shape)
    }
}

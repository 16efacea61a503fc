//! Step sizes that are any formula of t.

use std::sync::Arc;

use formula::{Graph, Id, Source};

use crate::power_law::power_law;
use crate::schedule::{Schedule, Sums};

/// The longest run with a step that has no closed form. Every step is worked out once before it begins.
const LAST_HORIZON: u64 = 10_000_000_000;
/// The steps that are worked out at once, and about the most partial sums that are kept.
const CHUNK: u64 = 4096;

/// The size of each step.
#[derive(Clone, Debug, PartialEq)]
pub enum StepSizes {
    /// scale / (t + offset)^power, of which everything is known in closed form.
    Power(Schedule),
    /// Any other formula.
    Formula(Arc<StepFormula>),
}

/// A formula of t that is at least 0 at every step of a run.
#[derive(Debug, PartialEq)]
pub struct StepFormula {
    graph: Graph,
    root: Id,
    /// What `alpha` and `dual_alpha` stand for within it, as far as they are known.
    others: [Option<StepSizes>; 2],
    /// What the formula is multiplied by.
    factor: f64,
    /// The sums up to some ascending t: 0, each horizon, and others between.
    sums: Vec<(u64, Sums)>,
}

impl StepSizes {
    /// The steps that a node of a graph gives in a run through some ascending horizons.
    pub fn of_formula(
        graph: Graph,
        root: Id,
        others: [Option<StepSizes>; 2],
        horizons: &[u64],
    ) -> Result<Self, String> {
        let laws = others.each_ref().map(|other| other.as_ref()?.power_law());
        if let Some(schedule) = power_law(&graph, root, laws) {
            return Ok(Self::Power(schedule));
        }
        let mut formula = StepFormula { graph, root, others, factor: 1.0, sums: Vec::new() };
        formula.sums = formula.partial_sums(horizons)?;
        Ok(Self::Formula(formula.into()))
    }

    /// The schedule, if there is a closed form.
    pub fn power_law(&self) -> Option<Schedule> {
        if let Self::Power(schedule) = self { Some(*schedule) } else { None }
    }

    /// The step at t.
    pub fn alpha(&self, t: u64) -> f64 {
        self.at(t as f64)
    }

    /// The same, where t need not be whole.
    pub fn at(&self, t: f64) -> f64 {
        match self {
            Self::Power(schedule) => Schedule { offset: t + schedule.offset, ..*schedule }.alpha(0),
            Self::Formula(formula) => formula.values(1, |_| t)[0],
        }
    }

    /// The same as a rule's text reads it, which has no step before the first.
    pub fn within_run(&self, t: f64) -> f64 {
        if t >= 1.0 { self.at(t) } else { f64::NAN }
    }

    /// Whether [`Self::sums`] knows them up to a horizon.
    pub fn has_sums(&self, horizon: u64) -> bool {
        match self {
            Self::Power(_) => true,
            Self::Formula(formula) => formula.sums.last().is_some_and(|last| horizon <= last.0),
        }
    }

    /// The sums of the steps and of their squares. A formula has them only within its run.
    pub fn sums(&self, horizon: u64) -> Sums {
        match self {
            Self::Power(schedule) => schedule.sums(horizon),
            _ if !self.has_sums(horizon) => Sums { steps: f64::NAN, squares: f64::NAN },
            Self::Formula(formula) => {
                let (t, known) =
                    formula.sums[formula.sums.partition_point(|at| at.0 <= horizon) - 1];
                known.plus(Sums::of(&formula.after(t, (horizon - t) as usize)))
            }
        }
    }

    /// Each step multiplied by a factor.
    pub fn times(&self, factor: f64) -> Self {
        match self {
            Self::Power(own) => Self::Power(Schedule { scale: factor * own.scale, ..*own }),
            Self::Formula(own) => Self::Formula(Arc::new(StepFormula {
                graph: own.graph.clone(),
                root: own.root,
                others: own.others.clone(),
                factor: factor * own.factor,
                sums: Vec::new(),
            })),
        }
    }
}

impl StepFormula {
    /// The `count` steps after the first `done`.
    pub(crate) fn after(&self, done: u64, count: usize) -> Vec<f64> {
        self.values(count, |row| (done + 1 + row as u64) as f64)
    }

    fn values(&self, count: usize, t: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut table =
            self.graph.tabulate(
                &[self.root],
                count,
                &|vertex, rows, part, to| match vertex.source {
                    Source::StepSize(side) => {
                        let other = self.others[side].as_ref();
                        to.extend(
                            part.iter().map(|&t| other.map_or(f64::NAN, |other| other.at(t))),
                        );
                    }
                    _ => to.extend(rows.map(&t)),
                },
            );
        table[0].iter_mut().for_each(|step| *step *= self.factor);
        table.remove(0)
    }

    /// Goes through every step of a run, and refuses one that cannot be taken.
    fn partial_sums(&self, horizons: &[u64]) -> Result<Vec<(u64, Sums)>, String> {
        let last = horizons[horizons.len() - 1];
        if last > LAST_HORIZON {
            return Err(format!(
                "it cannot be written scale / (t + offset)^power, and any other step is followed only to T = {LAST_HORIZON:e}"
            ));
        }
        let mut sums = vec![(0, Sums::of(&[]))];
        let (mut done, mut so_far) = sums[0];
        for &horizon in horizons {
            while done < horizon {
                let steps = self.after(done, CHUNK.min(horizon - done) as usize);
                if let Some(bad) = steps.iter().position(|step| !(0.0..=1e30).contains(step)) {
                    let t = done + 1 + bad as u64;
                    return Err(format!(
                        "at t = {t} it is {:?}; a step must be a number from 0 to 1e30",
                        steps[bad]
                    ));
                }
                done += steps.len() as u64;
                so_far = so_far.plus(Sums::of(&steps));
                if done == horizon || done - sums[sums.len() - 1].0 > last / CHUNK {
                    sums.push((done, so_far));
                }
            }
        }
        Ok(sums)
    }
}

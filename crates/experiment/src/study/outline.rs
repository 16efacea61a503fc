//! All that is known of a study before it runs: its cases, their bounds, and what is odd about them.

use indexmap::IndexMap;
use mdp::{Error, Result};
use report::Hazard;

use super::Study;
use crate::case::Case;
use crate::estimator::{self, Pass};
use crate::hazards;
use crate::outline::{CaseOutline, HorizonOutline, Outline};
use crate::settings::SPLIT_TRAJECTORIES;

impl Study {
    /// A run's report leaves out large matrices, unless it is to have `all_matrices`.
    pub fn outline(&self, all_matrices: bool) -> Result<Outline> {
        let of_case = |case: &Case| {
            let horizons = self.horizons(case).map_err(|error| self.refusal_of(case, error))?;
            let no_area = estimator::no_area(case, &self.run);
            let mut description = case.description(&self.run, no_area, all_matrices);
            description.against = super::exponents::values(case, &self.run)?;
            Ok(CaseOutline { description, horizons })
        };
        let cases = in_order(self.cases.len(), |i| of_case(&self.cases[i]))?;
        let mut warnings = self.warnings(&cases);
        warnings.extend(self.too_few_trajectories());
        Ok(Outline {
            origin: self.origin(),
            warnings,
            deltas: self.run.deltas.clone(),
            trajectories: self.run.trajectories,
            rarest: self.run.rarest(),
            cases,
        })
    }

    fn horizons(&self, case: &Case) -> Result<Vec<HorizonOutline>> {
        let run = &self.run;
        let hazards = self.hazards(case)?;
        let outline = |position: usize| {
            let t = run.horizons[position];
            let estimator = estimator::at(run, t);
            let theory = &case.at(position).theory;
            let mut checks = theory.checks(t, &run.deltas, &case.last().theory).map_err(Error)?;
            checks.retain(|check| check.delta.is_some() || estimator.has_means());
            Ok(HorizonOutline {
                t,
                method: estimator.method(),
                checks,
                hazards: hazards[position].clone(),
                exact: Default::default(),
            })
        };
        in_order(run.horizons.len(), outline)
    }

    /// What could mislead at each horizon, as its own estimator sees it.
    fn hazards(&self, case: &Case) -> Result<Vec<Vec<Hazard>>> {
        let run = &self.run;
        let method = |t: u64| estimator::at(run, t).method();
        let mut hazards = Vec::new();
        for Pass { case, horizons, .. } in estimator::passes(case, run) {
            for alike in horizons.chunk_by(|&t, &next| method(t) == method(next)) {
                hazards.extend(estimator::at(run, alike[0]).hazards(case, run, alike)?);
            }
        }
        Ok(hazards)
    }

    /// The cases' warnings, each said once, with those of the hazards in any outlines of them.
    pub fn warnings(&self, outlines: &[CaseOutline]) -> Vec<String> {
        let mut cases_with = IndexMap::<String, Vec<&Case>>::new();
        for (index, case) in self.cases.iter().enumerate() {
            let horizons = outlines.get(index).into_iter().flat_map(|outline| &outline.horizons);
            let mut own = case.warnings();
            own.extend(horizons.flat_map(|horizon| &horizon.hazards).filter_map(hazards::warning));
            own.into_iter().for_each(|warning| cases_with.entry(warning).or_default().push(case));
        }
        let said = cases_with.into_iter().map(|(warning, cases)| {
            let label = report::label(&cases[0].spec.swept);
            match cases.len() {
                count if count == self.cases.len() => warning,
                1 => format!("with {label}: {warning}"),
                count => format!("with {label}, and in {} more of the cases: {warning}", count - 1),
            }
        });
        said.chain(self.unequal_traces()).collect()
    }

    fn unequal_traces(&self) -> Option<String> {
        let trace = |case: &Case| case.last().setup.trace();
        self.cases.iter().any(|case| trace(case) != trace(&self.cases[0])).then(|| {
            "each trace of the sweep has its own A, b and x*, so only `rmsve` measures them against the same thing".into()
        })
    }

    fn too_few_trajectories(&self) -> Option<String> {
        let count = self.run.trajectories;
        let delta = self.run.least_delta();
        let needed = report::trajectories_for(delta);
        let advice = if needed > 1000.0 && self.run.simulate_to.is_none() {
            format!("; with run.splitting = true, {SPLIT_TRAJECTORIES} reach it")
        } else {
            String::new()
        };
        (count > 0 && (count as f64) < needed && self.run.splitting.is_none()).then(|| {
            format!("{count} trajectories are too few for delta = {delta:?}, which needs {needed:.0}{advice}")
        })
    }
}

/// The results of some parallel work, or its first refusal in order. So the same fault is named on any
/// number of threads.
fn in_order<T: Send>(count: usize, of: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    parallel::map(0..count, of).into_iter().collect()
}

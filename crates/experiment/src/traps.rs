//! Settings that could be run, but would hardly give what their author meant. Each is refused with what
//! to type, unless it stands in a report, which runs again as it was.

use indexmap::IndexSet;
use mdp::{Result, refuse, require};

use crate::case::Case;
use crate::document::Experiment;
use crate::settings::Run;

/// Refuses δ that are all so large that they must be confidences.
pub(crate) fn check_deltas(experiment: &Experiment, run: &Run) -> Result<()> {
    let least = run.deltas.iter().copied().fold(1.0, f64::min);
    // By way of digits, so that 1 − 0.95 reads 0.05.
    let meant: f64 = format!("{:.9e}", 1.0 - least).parse().unwrap_or(least);
    require!(
        least <= 0.5 || !experiment.is_typed(&["run.deltas"]),
        "run.deltas: every δ is above 0.5, but δ is the chance of failure; for a confidence of {least:?} write {meant:?}, or add 0.5 to the list if you do want low quantiles"
    );
    Ok(())
}

/// Refuses cases that their defaults would make mean something else, or whose keys do nothing.
pub(crate) fn check_cases(experiment: &Experiment, cases: &[Case]) -> Result<()> {
    if !experiment.is_typed(&["model", "algorithm", "sweep"]) {
        return Ok(());
    }
    require!(
        cases.iter().all(|case| !case.lacks_power),
        "algorithm.step: it has a scale and no power, and a benchmark is usually run with a constant step; give algorithm.step.power = 0 for that, or 0.5 for scale/√t"
    );
    check_idle_keys(cases)?;
    (0..2).try_for_each(|half| check_projection(cases, half))
}

fn check_idle_keys(cases: &[Case]) -> Result<()> {
    let keys = || cases.iter().flat_map(|case| case.settings.algorithm.optional_keys());
    let is_read = |name: &str| keys().any(|key| key.name == name && key.is_read);
    if let Some(idle) = keys().find(|key| key.is_changed && !is_read(key.name)) {
        let rules = rule_names(cases.iter()).into_iter().collect::<Vec<_>>().join(" or ");
        refuse!("algorithm.{}: it would have no effect on {rules}; remove it", idle.name);
    }
    Ok(())
}

/// Refuses a sweep in which a default projects one rule's x (for 0) or y (for 1), and never another's.
fn check_projection(cases: &[Case], half: usize) -> Result<()> {
    let rules = |is_projected: bool| {
        rule_names(cases.iter().filter(|case| case.is_projected()[half] == Some(is_projected)))
    };
    let [projected, free] = [true, false].map(rules);
    let is_by_default =
        cases.iter().any(|case| case.lacks_radius[half] && case.is_projected()[half].is_some());
    if is_by_default && !projected.is_empty() && !free.is_empty() && projected.is_disjoint(&free) {
        let [projected, free] = [projected, free].map(|names| Vec::from_iter(names).join(", "));
        refuse!(
            "sweep: by default it would project {}{projected} but not {free}, which can reverse their ranking; set algorithm.radius_x and radius_y, to inf or to a number",
            ["", "the y of "][half]
        );
    }
    Ok(())
}

fn rule_names<'a>(cases: impl Iterator<Item = &'a Case>) -> IndexSet<String> {
    cases.filter_map(|case| Some(case.settings.algorithm.name?.as_string())).collect()
}

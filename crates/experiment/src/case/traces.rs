//! What a trace asks of a case, and what its user should know.

use std::sync::Arc;

use bounds::Facts;
use mdp::{Cut, Mdp, Model, Result, Trace, require};
use sampler::Sampling;
use solver::{Metric, Objective};

use crate::settings::AlgorithmSettings;

/// The problem that a rule solves: the model's own, or that of its trace.
pub(super) fn objective(
    facts: &Facts,
    model: &Model,
    metric: Metric,
    algorithm: &AlgorithmSettings,
    sampling: Sampling,
) -> Result<Arc<Objective>> {
    let Model::Mdp(mdp) = model else { return Ok(facts.objective(model, metric)) };
    let Some(trace) = algorithm.trace(mdp) else { return Ok(facts.objective(model, metric)) };
    let (what, remedy) = match trace.cut {
        _ if trace.decay > 0.0 => ("etd's emphasis and trace add", "use td"),
        Cut::Abtd { .. } => ("a trace adds", "set zeta to 0"),
        _ => ("a trace adds", "set lambda to 0"),
    };
    require!(
        sampling == Sampling::Markov,
        "sampling.kind: {what} up the steps of one trajectory, and under this kind a sample does not \
         follow from the last; traces need kind = \"markov\", so use that, or {remedy}"
    );
    facts.traced(mdp, metric, trace).map_err(|error| error.within("algorithm"))
}

/// A hash of the policies, if the trace reads them. The model's own has only their ratio.
pub(super) fn policies(mdp: &Mdp, trace: Trace) -> Option<String> {
    matches!(trace.cut, Cut::TreeBackup | Cut::Abtd { .. })
        .then(|| mdp.process.sha256(mdp.steps.iter().map(|step| step.behavior)))
}

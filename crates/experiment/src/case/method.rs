//! The kernel that runs a rule on a model.

use std::sync::Arc;

use lanes::Isa;
use mdp::{Model, Result};
use sampler::Sampling;
use solver::{
    Columns, Descent, Domain, Linear, Method, Objective, Packed, Reference, Traced, TracedRows,
    Update, Vectorised,
};

use super::loaded::Layouts;
use crate::options::Machine;
use crate::settings::{AlgorithmName, AlgorithmSettings};

pub(super) fn method(
    algorithm: &mut AlgorithmSettings,
    objective: &Arc<Objective>,
    (domain, sampling): (Domain, Sampling),
    layouts: &Layouts,
    Machine { isa, scalar }: Machine,
) -> Result<Arc<dyn Method>> {
    let name = algorithm.name.expect("the case has filled it in");
    let dual_ratio = algorithm.dual_ratio()?;
    let is_mirror_prox = name == AlgorithmName::Gtd2Mp;
    let update = algorithm.rule(name)?.map(|rule| Update { rule, dual_ratio, domain });
    Ok(match (&objective.model, update) {
        (Model::Mdp(mdp), Some(update)) if objective.trace.is_some() || is_mirror_prox => {
            let trace = objective.trace.unwrap_or_default();
            let rows = layouts.traced.get(trace, || TracedRows::new(mdp, &trace).into());
            // These are written only once, so the portable set is the plainest that they have.
            let isa = if scalar { Isa::Portable } else { isa };
            Traced { rows, update, trace, is_mirror_prox }.on(isa)
        }
        (Model::Mdp(mdp), Some(update)) if scalar => {
            Arc::new(Reference { mdp: mdp.clone(), update })
        }
        (Model::Mdp(mdp), Some(update)) => {
            let packed = layouts.packed.get((), || Packed::new(mdp).into());
            Arc::new(Vectorised {
                packed,
                update,
                isa,
                in_pairs: Vectorised::pairs_pay(mdp, sampling),
            })
        }
        (Model::Saddle(model), _) if !scalar => {
            let columns = layouts.columns.get((), || Columns::new(model).into());
            Linear { columns, dual_ratio, domain }.on(isa)
        }
        _ => Arc::new(Descent { objective: objective.clone(), dual_ratio, domain }),
    })
}

//! The kernel that runs a rule on a model.

use std::sync::Arc;

use bounds::{Game, Problem, Setup};
use lanes::Isa;
use mdp::Model;
use solver::{
    Columns, Descent, Linear, Method, Packed, Reference, Traced, TracedRows, Update, Vectorised,
};

use crate::model::Layouts;
use crate::options::Machine;

pub(super) fn choose(setup: &Setup, layouts: &Layouts, machine: Machine) -> Arc<dyn Method> {
    let Machine { isa, scalar } = machine;
    let Setup { rule, dual_ratio, is_mirror_prox, sampling, .. } = *setup;
    let &Game { ref objective, domain, .. } = match &setup.problem {
        Problem::Game(game) => game,
        Problem::Custom(custom) => return custom.clone(),
    };
    match (&objective.model, rule.map(|rule| Update { rule, dual_ratio, domain })) {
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
            let in_pairs = Vectorised::pairs_pay(mdp, sampling);
            Arc::new(Vectorised { packed, update, isa, in_pairs })
        }
        (Model::Saddle(model), _) if !scalar => {
            let columns = layouts.columns.get((), || Columns::new(model).into());
            Linear { columns, dual_ratio, domain }.on(isa)
        }
        _ => Arc::new(Descent { objective: objective.clone(), dual_ratio, domain }),
    }
}

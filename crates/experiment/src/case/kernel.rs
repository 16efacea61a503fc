//! The kernel that runs a rule on a model.

use std::sync::Arc;

use bounds::{Algorithm, Game, Problem, Setup};
use formula::Recurrence;
use mdp::{Error, Model, Result, require};
use solver::{
    Columns, Compiled, Interpreted, Linear, Method, Packed, Roster, Succession, Tabular, Teamwork,
    Vectorised,
};

use super::as_written::AsWritten;
use super::gauges::Known;
use crate::options::Machine;

/// All that the choice of a kernel depends on, but for the machine.
pub(super) struct Choice<'a> {
    pub known: Known<'a>,
    /// The rule's step with all that watches it, if anything does.
    pub watched: Option<&'a Recurrence>,
    /// Whether that includes the path of an anytime claim.
    pub has_paths: bool,
    pub seed: u64,
}

impl Choice<'_> {
    /// A tuned kernel if the rule has one and nothing else must be remembered, and else the compiled text.
    /// That may be refused as too large.
    pub fn method(&self, Machine { isa, scalar }: Machine) -> Result<Arc<dyn Method>> {
        let Known { spec, setup, horizons, .. } = self.known;
        let Setup { ref algorithm, dual_ratio, sampling, team, .. } = *setup;
        require!(
            !(scalar && self.has_paths),
            "the scalar kernel runs only what is typed as lines, and so follows no anytime claim; take another kernel"
        );
        let layouts = &spec.model.layouts;
        let &Game { ref objective, domain, .. } = match &setup.problem {
            Problem::Game(game) => game,
            Problem::Custom(custom) => return Ok(custom.clone()),
        };
        let alone = setup.recurrence.as_ref().expect("a model's rule has a text");
        let watched = self.watched.filter(|step| step.remembered.len() > alone.remembered.len());
        let recurrence = watched.unwrap_or(alone);
        let packed = |mdp| layouts.packed.get((), || Packed::new(mdp).into());
        let compiled = || {
            let compile = || {
                Compiled::new(recurrence, &objective.model, domain, || objective.mdp().map(packed))
            };
            let place = match watched {
                Some(_) => "the rule with all that watches it".into(),
                None => format!("rules.{}.update", spec.algorithm.rule.name),
            };
            let compiled =
                layouts.compiled.get((recurrence.clone(), domain), || compile().map(Arc::new));
            compiled.map_err(|why| Error(why).within(place))
        };
        let surroundings = || setup.surroundings(self.seed, horizons[0]);
        let teamwork = || {
            let roster = Roster::new(team, recurrence, &setup.start);
            let work =
                Teamwork::new(recurrence, roster, (&objective.model, domain), surroundings(), isa);
            work.map_err(|why| Error(why).within("sampling"))
        };
        let tabular = |mdp| layouts.tabular.get((), || Tabular::new(mdp).map(Arc::new));
        let succession = Succession::of(&objective.model, sampling);
        Ok(match (&objective.model, algorithm) {
            _ if scalar => {
                // The compiler's limits hold for whatever a user has typed.
                if !team.is_alone() {
                    teamwork()?;
                } else if matches!(algorithm, Algorithm::Typed) || watched.is_some() {
                    compiled()?;
                }
                Arc::new(AsWritten::new(self, self.watched.unwrap_or(alone), domain))
            }
            _ if !team.is_alone() => Arc::new(teamwork()?),
            (Model::Mdp(mdp), Algorithm::Text)
                if watched.is_none()
                    && domain.x.is_infinite()
                    && let Some(tabular) = tabular(mdp) =>
            {
                tabular
            }
            (Model::Mdp(mdp), &Algorithm::Td(rule))
                if objective.trace.is_none() && watched.is_none() =>
            {
                Arc::new(Vectorised {
                    packed: packed(mdp),
                    rule,
                    dual_ratio,
                    domain,
                    isa,
                    succession,
                })
            }
            (Model::Saddle(model), Algorithm::Gradient) if watched.is_none() => {
                let columns = layouts.columns.get((), || Columns::new(model).into());
                Arc::new(Linear { columns, dual_ratio, domain, isa })
            }
            _ => Arc::new(Interpreted {
                compiled: compiled()?,
                surroundings: surroundings(),
                isa,
                succession,
            }),
        })
    }
}

//! A model, with all that the cases of a sweep can share, each part worked out once and on demand.

use std::sync::Arc;

use formula::Value;
use mdp::{Model, Process, Trace};
use sampler::{Dependence, Sampling};
use solver::{Conditioning, Custom, Domain, Metric, Norms, Objective, ValueErrors};

use crate::OrWhyNot;
use crate::bisection::first_where;
use crate::constants::Fluctuation;
use crate::eta::Eta;
use crate::memo::Memo;
use crate::squares::Squares;

/// What `[model]` describes.
pub enum Source {
    /// An MDP, a saddle problem or a linear equation, with its chain.
    Model(Model),
    /// Only a chain, with the problem that a user has written for it in Rust.
    Custom(Box<Process>, Arc<Custom>),
}

/// A model and its exact quantities.
pub struct SolvedModel {
    /// The model as it was read.
    pub source: Source,
    shared: Shared,
}

/// Costly quantities of the vocabulary, or why the model has none.
type Named = Memo<(&'static str, Sampling, Option<Trace>), Result<Value, String>>;

#[derive(Default)]
struct Shared {
    objectives: Memo<(Metric, Option<Trace>), mdp::Result<Arc<Objective>>>,
    conditionings: Memo<(Metric, Option<Trace>), Conditioning>,
    norms: Memo<(Metric, Sampling), Arc<[Norms]>>,
    fluctuations: Memo<(Metric, Sampling, Domain), Fluctuation>,
    errors: Memo<Option<Trace>, Arc<ValueErrors>>,
    mixing: Memo<(), Arc<Eta>>,
    squares: Squares,
    /// The first lag within each distance, along the chain.
    lags: Memo<f64, OrWhyNot<Option<u64>>>,
    quantities: Named,
}

impl SolvedModel {
    /// A model of which nothing has been worked out yet.
    pub fn new(source: Source) -> Self {
        Self { source, shared: Shared::default() }
    }

    /// The process of the samples.
    pub fn process(&self) -> &Process {
        match &self.source {
            Source::Model(model) => model.process(),
            Source::Custom(process, _) => process,
        }
    }

    /// The user's own problem, if there is one.
    pub fn custom(&self) -> Option<&Arc<Custom>> {
        if let Source::Custom(_, custom) = &self.source { Some(custom) } else { None }
    }

    /// The saddle problem of the model, which is `source`, under any trace. It is refused if that trace
    /// has no finite mean.
    pub fn objective(
        &self,
        source: &Model,
        metric: Metric,
        trace: Option<Trace>,
    ) -> mdp::Result<Arc<Objective>> {
        self.shared.objectives.get((metric, trace), || match (source, trace) {
            (Model::Mdp(mdp), Some(trace)) => Ok(Objective::traced(mdp, metric, trace)?.into()),
            _ => Ok(Objective::new(source.clone(), metric).into()),
        })
    }

    /// How far one of the model's objectives magnifies rounding.
    pub(crate) fn conditioning(&self, objective: &Objective) -> Conditioning {
        let find = || Conditioning::new(objective, self.errors(objective).as_deref());
        self.shared.conditionings.get((objective.metric, objective.trace), find)
    }

    /// The errors in value under an objective, if the model is an MDP.
    pub(crate) fn errors(&self, objective: &Objective) -> Option<Arc<ValueErrors>> {
        let mdp = objective.mdp()?;
        let find = || ValueErrors::new(mdp, &objective.mean).into();
        Some(self.shared.errors.get(objective.trace, find))
    }

    /// The norms of the samples that can occur.
    pub(crate) fn norms(&self, objective: &Objective, sampling: Sampling) -> Arc<[Norms]> {
        // Only whether transient states are visited matters, so a sweep of `stay` shares one list.
        let kind = if sampling.walks() { Sampling::Markov } else { Sampling::Iid };
        self.shared.norms.get((objective.metric, kind), || {
            let all = objective.sample_norms();
            kind.support(self.process()).into_iter().map(|sample| all[sample]).collect()
        })
    }

    pub(crate) fn fluctuations(&self) -> &Memo<(Metric, Sampling, Domain), Fluctuation> {
        &self.shared.fluctuations
    }

    pub(crate) fn quantities(&self) -> &Named {
        &self.shared.quantities
    }

    /// Refuses samples along a chain that is too large for η and the Poisson equation.
    pub fn within_reach(&self, dependence: Dependence) -> Result<Dependence, String> {
        let why = self.process().chain.too_large().filter(|_| dependence == Dependence::Chain);
        why.map_or(Ok(dependence), Err)
    }

    /// At least the steps after which a sample has all but forgotten an earlier one, if that can be found.
    pub fn mixing_time(&self, sampling: Sampling) -> Option<f64> {
        let eta = self.eta(self.within_reach(sampling.dependence().ok()?).ok()?);
        Some(first_where(|tau| eta.at(tau) <= 0.5, 63).map_or(f64::INFINITY, |time| time as f64))
    }

    /// Exactly the least τ with η(τ) at most a distance. There is none if the samples never mix.
    pub(crate) fn first_lag_within(
        &self,
        dependence: Dependence,
        distance: f64,
    ) -> OrWhyNot<Option<u64>> {
        let eta = self.eta(dependence);
        let at_most = first_where(|tau| eta.at(tau) <= distance, 63);
        let Process { chain, lookahead, .. } = self.process();
        match at_most {
            Some(tau) if tau > 1 && eta.at_least(tau - 1) <= distance => {
                self.shared.lags.get(distance, || {
                    let steps =
                        self.shared.squares.first_within(chain, distance, tau - lookahead)?;
                    Ok(Some(steps + lookahead))
                })
            }
            None if !eta.exact && chain.period == 1 => {
                Err("the chain is too large and slow for it to be found".into())
            }
            settled => Ok(settled),
        }
    }

    /// What a report says of how fast the samples mix.
    pub fn mixing(&self, dependence: Dependence) -> report::Mixing {
        self.eta(dependence).described(self.first_lag_within(dependence, 0.5).ok().flatten())
    }

    /// η, under a sampling whose dependence is known.
    pub(crate) fn eta(&self, dependence: Dependence) -> Arc<Eta> {
        match dependence {
            Dependence::Repeats(stay) => Eta::sticky(self.process(), stay).into(),
            Dependence::Chain => self
                .shared
                .mixing
                .get((), || Eta::markov(self.process(), self.process().chain.mixing()).into()),
        }
    }
}

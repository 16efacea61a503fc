//! A model, with all that the cases of a sweep can share, each part worked out once and on demand.

use std::sync::{Arc, Mutex, PoisonError};

use formula::Value;
use mdp::{Mdp, Model, Process, Trace};
use sampler::{Dependence, Sampling};
use solver::{Domain, Metric, Norms, Objective, ValueErrors};

use crate::constants::Fluctuation;
use crate::eta::Eta;

/// Values by key, for keys that are few and need not hash.
pub struct Memo<K, V>(Mutex<Vec<(K, V)>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: PartialEq, V: Clone> Memo<K, V> {
    /// The value for a key, which is made if it is new.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let entries = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = entries().iter().find(|entry| entry.0 == key).map(|entry| entry.1.clone());
        known.unwrap_or_else(|| {
            let value = make();
            entries().push((key, value.clone()));
            value
        })
    }
}

/// What `[model]` gives.
pub enum Source {
    /// A whole problem.
    Model(Model),
    /// Only the chain, for a user's own problem.
    Chain(Box<Process>),
}

/// A model and its exact quantities.
pub struct Facts {
    /// The model.
    pub source: Source,
    shared: Shared,
}

/// Costly quantities of the vocabulary, or why the model has none.
type Named = Memo<(&'static str, Sampling, Option<Trace>), Result<Value, String>>;

#[derive(Default)]
struct Shared {
    objectives: Memo<Metric, Arc<Objective>>,
    traced: Memo<(Metric, Trace), mdp::Result<Arc<Objective>>>,
    norms: Memo<(Metric, Sampling), Arc<[Norms]>>,
    fluctuations: Memo<(Metric, Sampling, Domain), Fluctuation>,
    errors: Memo<Option<Trace>, Arc<ValueErrors>>,
    mixing: Memo<(), Arc<Eta>>,
    quantities: Named,
}

impl Facts {
    /// With nothing worked out yet.
    pub fn new(source: Source) -> Self {
        Self { source, shared: Shared::default() }
    }

    /// The process of the samples.
    pub fn process(&self) -> &Process {
        match &self.source {
            Source::Model(model) => model.process(),
            Source::Chain(process) => process,
        }
    }

    /// The model, unless there is only a chain.
    pub fn model(&self) -> Option<&Model> {
        if let Source::Model(model) = &self.source { Some(model) } else { None }
    }

    /// The model's saddle problem.
    pub fn objective(&self, model: &Model, metric: Metric) -> Arc<Objective> {
        self.shared.objectives.get(metric, || Objective::new(model.clone(), metric).into())
    }

    /// An MDP's under a trace, unless that has no finite mean.
    pub fn traced(
        &self,
        mdp: &Arc<Mdp>,
        metric: Metric,
        trace: Trace,
    ) -> mdp::Result<Arc<Objective>> {
        self.shared
            .traced
            .get((metric, trace), || Ok(Objective::traced(mdp, metric, trace)?.into()))
    }

    /// An MDP's errors.
    pub(crate) fn errors(&self, objective: &Objective) -> Option<Arc<ValueErrors>> {
        let mdp = objective.mdp()?;
        Some(
            self.shared
                .errors
                .get(objective.trace, || ValueErrors::new(mdp, &objective.mean).into()),
        )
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

    /// The steps after which a sample has all but forgotten an earlier one, if that can be found.
    pub fn mixing_time(&self, sampling: Sampling) -> Option<f64> {
        let eta = self.eta(self.within_reach(sampling.dependence().ok()?).ok()?);
        Some(eta.time().map_or(f64::INFINITY, |time| time as f64))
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

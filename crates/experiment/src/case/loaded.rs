//! A model, with all that the cases of a sweep can share, each part worked out once and on demand.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use bounds::{Eta, Fluctuation, Lipschitz};
use indexmap::{IndexMap, IndexSet};
use lanes::Isa;
use mdp::builtin::Builtin;
use mdp::limits::Footprint;
use mdp::{Model, Process, Result};
use sampler::{Sampler, Sampling};
use serde_json::json;
use solver::{Domain, Metric, Norms, Objective, Packed, ValueErrors};

use crate::Experiment;
use crate::settings::{ModelSettings, Settings};

/// Values by key, for keys that are few and need not hash.
struct Memo<K, V>(RefCell<Vec<(K, V)>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: PartialEq, V: Clone> Memo<K, V> {
    fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let known =
            self.0.borrow().iter().find(|entry| entry.0 == key).map(|entry| entry.1.clone());
        known.unwrap_or_else(|| {
            let value = make();
            self.0.borrow_mut().push((key, value.clone()));
            value
        })
    }
}

/// What `[model]` gives.
pub(crate) enum Source {
    Model(Model),
    /// Only the chain, for a user's own problem.
    Chain(Box<Process>),
}

pub(crate) struct Loaded {
    pub source: Source,
    pub sha256: String,
    /// The table, with a built-in's parameters filled in.
    pub settings: ModelSettings,
    pub builtin: Option<&'static Builtin>,
    pub warnings: Vec<String>,
    shared: Shared,
}

#[derive(Default)]
struct Shared {
    samplers: Memo<Sampling, Arc<Sampler>>,
    objectives: Memo<Metric, Arc<Objective>>,
    norms: Memo<(Metric, Sampling), Arc<[Norms]>>,
    fluctuations: Memo<(Metric, Sampling, Domain), Fluctuation>,
    errors: OnceCell<Arc<ValueErrors>>,
    packed: OnceCell<Arc<Packed>>,
    mixing: OnceCell<(Arc<Eta>, bool)>,
}

impl Loaded {
    pub fn new(mut settings: ModelSettings, experiment: &Experiment) -> Result<Self> {
        let ((tables, builtin), mut warnings) = (settings.tables(experiment)?, Vec::new());
        let (sha256, source) = if let Some(problem) = &experiment.problem {
            let (process, constants) =
                (Process::from_tables(&tables, &mut warnings)?, problem.constants());
            let known = [constants.diameter, constants.l1, constants.l2, constants.trivial_bound];
            (
                process.sha256(known.into_iter().chain(problem.start())),
                Source::Chain(process.into()),
            )
        } else {
            let model = Model::new(&tables, &mut warnings)?;
            (model.sha256(), Source::Model(model))
        };
        Ok(Self { source, sha256, settings, builtin, warnings, shared: Shared::default() })
    }

    pub fn process(&self) -> &Process {
        match &self.source {
            Source::Model(model) => model.process(),
            Source::Chain(process) => process,
        }
    }

    pub fn sampler(&self, sampling: Sampling, isa: Isa) -> Arc<Sampler> {
        self.shared.samplers.get(sampling, || Sampler::new(self.process(), sampling, isa).into())
    }

    pub fn objective(&self, model: &Model, metric: Metric) -> Arc<Objective> {
        self.shared.objectives.get(metric, || Objective::new(model.clone(), metric).into())
    }

    /// An MDP's errors.
    pub fn errors(&self, objective: &Objective) -> Option<Arc<ValueErrors>> {
        let mdp = objective.mdp()?;
        Some(
            self.shared
                .errors
                .get_or_init(|| ValueErrors::new(mdp, &objective.mean).into())
                .clone(),
        )
    }

    pub fn packed(&self, mdp: &mdp::Mdp) -> Arc<Packed> {
        self.shared.packed.get_or_init(|| Packed::new(mdp).into()).clone()
    }

    /// The norms of the samples that can occur.
    pub fn norms(&self, objective: &Objective, sampling: Sampling) -> Arc<[Norms]> {
        // Only whether transient states are visited matters, so a sweep of `stay` shares one list.
        let kind = if let Sampling::Iid | Sampling::Sticky { .. } = sampling {
            Sampling::Iid
        } else {
            Sampling::Markov
        };
        self.shared.norms.get((objective.metric, kind), || {
            let all = objective.sample_norms();
            kind.support(self.process()).into_iter().map(|sample| all[sample]).collect()
        })
    }

    pub fn fluctuation(
        &self,
        objective: &Objective,
        sampling: Sampling,
        domain: Domain,
        sample: Lipschitz,
    ) -> Fluctuation {
        let key = (objective.metric, sampling, domain);
        self.shared.fluctuations.get(key, || Fluctuation::new(objective, sampling, domain, sample))
    }

    /// η, and whether it is exact.
    pub fn eta(&self, sampling: Sampling) -> (Arc<Eta>, bool) {
        let markov = || {
            let mixing = self.process().chain.mixing();
            let exact = mixing.exact;
            (Eta::markov(self.process(), mixing).into(), exact)
        };
        match sampling {
            Sampling::Iid => (Eta::ZERO.into(), true),
            Sampling::Sticky { stay } => (Eta::sticky(self.process(), stay).into(), true),
            Sampling::Markov | Sampling::Replay { .. } => {
                self.shared.mixing.get_or_init(markov).clone()
            }
        }
    }
}

/// Refuses a sweep whose models will not fit in memory together, before any of them is kept.
pub(crate) fn check_memory<'a>(
    experiment: &Experiment,
    cases: impl Iterator<Item = &'a Settings>,
) -> Result<()> {
    let mut models = IndexMap::<_, (&ModelSettings, IndexSet<_>)>::new();
    for Settings { model, sampling, .. } in cases {
        let entry = models.entry(json!(model).to_string()).or_insert((model, IndexSet::new()));
        entry.1.insert(json!(sampling).to_string());
    }
    // One model with one sampler checks itself, and need not be read twice.
    if models.len() + models[0].1.len() > 2 {
        let mut footprint = Footprint::default();
        for (model, samplings) in models.into_values() {
            // A model that cannot be read is refused later, with its case's label.
            let Ok((tables, _)) = model.clone().tables(experiment) else { break };
            footprint = footprint.with(&tables, samplings.len()).check()?;
        }
    }
    Ok(())
}

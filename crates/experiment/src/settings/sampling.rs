//! `[sampling]`.

use mdp::{Error, Result, Usage, require};
use sampler::Sampling;
use serde::{Deserialize, Serialize};
use solver::Team;

use super::values::Whole;

/// The most samples in a replay buffer. Each trajectory under way holds one.
const BUFFER: u64 = 1_000_000;
/// The most agents, and the most samples that all of them take in one step.
const AGENTS: u64 = 4096;
const SAMPLES: usize = 1 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table, [sampling]")]
pub(crate) struct SamplingSettings {
    /// The default is markov, or on hard-q synchronous.
    kind: Option<Kind>,
    /// Under sticky, the probability of the last sample again.
    #[serde(skip_serializing_if = "Option::is_none")]
    stay: Option<f64>,
    /// Under replay, how many of the latest samples are drawn from.
    #[serde(skip_serializing_if = "Option::is_none")]
    buffer: Option<Whole>,
    /// The learners of a trajectory, each with samples of its own. The default is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    agents: Option<Whole>,
    /// After every so many steps, each agent's x and y become the mean of all. The default is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    local_steps: Option<Whole>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
enum Kind {
    Markov,
    Iid,
    Sticky,
    Replay,
    Synchronous,
}

impl SamplingSettings {
    /// The same table with its kind, on a model that is usually read for some use.
    pub fn with_defaults(&self, usual: Usage) -> Self {
        let kind = if usual.is_generative { Kind::Synchronous } else { Kind::Markov };
        Self { kind: self.kind.or(Some(kind)), ..self.clone() }
    }

    pub fn is_synchronous(&self) -> bool {
        self.kind == Some(Kind::Synchronous)
    }

    /// How the samples of a step are shared out, on a model in which a step can begin in so many states.
    pub fn team(&self, states: usize) -> Result<Team> {
        require!(
            self.local_steps.is_none_or(|steps| steps.0 == 1) || self.agents.is_some(),
            "sampling.local_steps: it would have no effect; it needs sampling.agents"
        );
        let team = Team {
            agents: self.agents.unwrap_or(Whole(1)).within("sampling.agents", 1, AGENTS)? as usize,
            local_steps: self.local_steps.unwrap_or(Whole(1)).within(
                "sampling.local_steps",
                1,
                bounds::LAST_HORIZON,
            )?,
            sweep: self.is_synchronous().then_some(states),
        };
        require!(
            team.agents == 1 || self.kind != Some(Kind::Replay),
            "sampling.agents: a trajectory has one replay buffer, so its agents cannot have samples of their own; take another kind"
        );
        let samples = team.agents * team.samples_each();
        require!(
            samples <= SAMPLES,
            "sampling: a step would take {samples} samples, over the limit of {SAMPLES}"
        );
        Ok(team)
    }

    /// Checks the table. Where the kind is swept, it may hold the keys of other kinds.
    pub fn check(&self, kind_is_swept: bool) -> Result<Sampling> {
        let strays = [
            ("stay", self.stay.is_some(), Kind::Sticky),
            ("buffer", self.buffer.is_some(), Kind::Replay),
        ];
        for (key, given, kind) in strays {
            require!(
                !given || Some(kind) == self.kind || kind_is_swept,
                "sampling.{key}: it would have no effect; it needs kind = \"{}\"",
                format!("{kind:?}").to_lowercase()
            );
        }
        let missing = |example: &str| {
            Error(format!("sampling: this kind needs one more key, such as {example}"))
        };
        Ok(match self.kind.unwrap_or(Kind::Markov) {
            Kind::Markov => Sampling::Markov,
            Kind::Iid => Sampling::Iid,
            Kind::Synchronous => Sampling::Synchronous,
            Kind::Sticky => {
                let stay = self.stay.ok_or_else(|| missing("stay = 0.9"))?;
                require!(
                    (0.0..1.0).contains(&stay),
                    "sampling.stay: it is {stay:?}; it must be at least 0 and under 1"
                );
                Sampling::Sticky { stay }
            }
            Kind::Replay => {
                let buffer = self.buffer.ok_or_else(|| missing("buffer = 1000"))?;
                Sampling::Replay { buffer: buffer.within("sampling.buffer", 1, BUFFER)? as usize }
            }
        })
    }
}

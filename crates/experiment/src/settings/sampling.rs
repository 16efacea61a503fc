//! `[sampling]`.

use mdp::{Error, Result, require};
use sampler::Sampling;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::Whole;

/// The most samples in a replay buffer. Each trajectory under way holds one.
const BUFFER: u64 = 1_000_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table, [sampling]")]
pub(crate) struct SamplingSettings {
    /// The default is markov.
    #[serde(default)]
    kind: Kind,
    /// Under sticky, the probability of the last sample again.
    #[serde(skip_serializing_if = "Option::is_none")]
    stay: Option<f64>,
    /// Under replay, how many of the latest samples are drawn from.
    #[serde(skip_serializing_if = "Option::is_none")]
    buffer: Option<Whole>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    #[default]
    Markov,
    Iid,
    Sticky,
    Replay,
}

impl SamplingSettings {
    /// Checks the table. Where the kind is swept, it may hold the keys of other kinds.
    pub fn check(&self, kind_is_swept: bool) -> Result<Sampling> {
        let strays = [
            ("stay", self.stay.is_some(), Kind::Sticky),
            ("buffer", self.buffer.is_some(), Kind::Replay),
        ];
        for (key, given, kind) in strays {
            require!(
                !given || kind == self.kind || kind_is_swept,
                "sampling.{key}: it would have no effect; it needs kind = \"{}\"",
                format!("{kind:?}").to_lowercase()
            );
        }
        let missing = |example: &str| {
            Error(format!("sampling: this kind needs one more key, such as {example}"))
        };
        Ok(match self.kind {
            Kind::Markov => Sampling::Markov,
            Kind::Iid => Sampling::Iid,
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

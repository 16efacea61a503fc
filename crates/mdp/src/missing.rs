//! What a model's tables still lack, all at once, for someone who is writing an experiment around them.

use crate::mdp::terminal;
use crate::transitions::Transitions;
use crate::{Error, Footprint, Layout, Tables};

/// Something that must be settled before a model can run.
pub struct Missing {
    /// Why it is needed.
    pub reason: String,
    /// The key that settles it and an example of its value, if there is one such key.
    pub setting: Option<(&'static str, String)>,
}

impl Missing {
    fn key(key: &'static str, example: &str, reason: &str) -> Self {
        Self { reason: reason.into(), setting: Some((key, example.into())) }
    }
}

impl From<Error> for Missing {
    fn from(Error(reason): Error) -> Self {
        Self { reason, setting: None }
    }
}

impl Tables {
    /// The keys that the model cannot do without, and any fault in its transitions.
    pub fn missing(&self) -> Vec<Missing> {
        if let Err(refusal) = Footprint::default().with(self, 1, 0).check() {
            return vec![refusal.into()];
        }
        let mut missing = Vec::new();
        // A log, or a cube of either layout, can still show what else it lacks.
        let settled;
        let transitions = match Transitions::read(self, &mut Vec::new()) {
            Err(refusal) => {
                missing.push(refusal.into());
                settled =
                    Self { normalize: true, layout: Some(Layout::StateFirst), ..self.clone() };
                Transitions::read(&settled, &mut Vec::new())
            }
            read => read,
        };
        let Ok(transitions) = transitions else { return missing };
        let is_mdp = !self.has("A");
        let mut episodes_end = transitions.list.iter().any(|t| t.done) || self.has("terminal");
        match terminal(self, &transitions.states) {
            Ok(mut terminal) => {
                let rowless = transitions.rowless(&terminal);
                if is_mdp && !rowless.is_empty() {
                    let states = transitions.states.set(&rowless);
                    let reason = format!(
                        "the states {states} have no row. Mend any that is misspelt, and list those where episodes end"
                    );
                    missing.push(Missing::key("terminal", "[…]", &reason));
                    rowless.into_iter().for_each(|state| terminal[state] = true);
                    episodes_end = true;
                }
                missing.extend(transitions.check(&terminal).err().map(Missing::from));
            }
            Err(refusal) => missing.push(refusal.into()),
        }
        let mut needs = |key, is_needed: bool, example: &str, reason: &str| {
            missing.extend(
                (is_mdp && is_needed && !self.has(key)).then(|| Missing::key(key, example, reason)),
            );
        };
        let unused = |key| self.unused_advice(key);
        needs("gamma", true, "0.9", "the discount, from 0 to 1");
        needs(
            "start",
            episodes_end,
            "…",
            "the state in which episodes start, or a probability for each",
        );
        let rewards = "the rewards, as a list or the path of a table, or 0 if every reward is 0";
        needs(
            "rewards",
            !transitions.has_rewards,
            "\"rewards.csv\"",
            &unused("rewards").unwrap_or(rewards.into()),
        );
        if let Some(advice) = unused("features") {
            needs(
                "features",
                true,
                "\"one-hot\"",
                &format!(
                    "{advice}. Give any other part of the model in the same way. If none holds the features, keep one for each state"
                ),
            );
        }
        missing
    }
}

//! What a model's tables still lack, all at once, for someone who is writing an experiment around them.

use crate::mdp::terminal;
use crate::transitions::Transitions;
use crate::{Error, Footprint, Layout, Tables};

const ROWLESS: &str = "Mend any that is misspelt, and list those where episodes end";
const REWARDS: &str = "the rewards, as a list or the path of a table, or 0 if every reward is 0";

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
        let mut terminal = match terminal(self, &transitions.states) {
            Ok(terminal) => terminal,
            Err(refusal) => return vec![refusal.into()],
        };
        let rowless = transitions.rowless(&terminal);
        let is_mdp = !self.has("A");
        if is_mdp && !rowless.is_empty() {
            let states = transitions.states.set(&rowless);
            let reason = format!("the states {states} have no row. {ROWLESS}");
            missing.push(Missing::key("terminal", "[…]", &reason));
            rowless.into_iter().for_each(|state| terminal[state] = true);
        }
        missing.extend(transitions.check(&terminal).err().map(Missing::from));
        if is_mdp {
            missing.extend(self.missing_keys(&transitions, &terminal));
        }
        missing
    }

    fn missing_keys(&self, transitions: &Transitions<'_>, terminal: &[bool]) -> Vec<Missing> {
        let episodes_end = terminal.contains(&true) || transitions.list.iter().any(|t| t.done);
        let mut missing = Vec::new();
        if !self.has("gamma") {
            missing.push(Missing::key("gamma", "0.9", "the discount, from 0 to 1"));
        }
        if !self.has("start") && episodes_end {
            let reason = "the state in which episodes start, or a probability for each";
            missing.push(Missing::key("start", "…", reason));
        }
        if !self.has("rewards") && !transitions.has_rewards {
            let reason = self.unused_advice("rewards").unwrap_or(REWARDS.into());
            missing.push(Missing::key("rewards", "\"rewards.csv\"", &reason));
        }
        if let Some(reason) = self.doubt_of_features() {
            missing.push(Missing::key("features", "…", &reason));
        }
        missing
    }
}

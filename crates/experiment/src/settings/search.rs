//! `[search]`.

use indexmap::IndexMap;
use mdp::{Result, limits, require};
use report::Space;
use serde::{Deserialize, Serialize};

use super::values::Whole;

/// The most states, features and actions. A search over more numbers than these give is hopeless.
const SIZES: [u64; 3] = [16, 16, 8];
const TRAJECTORIES: u64 = 1_000_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table, [search]")]
pub(crate) struct SearchSettings {
    /// The most states that a problem has.
    states: Whole,
    /// The most features.
    features: Whole,
    /// The most actions. With more than one, the target and behavior policies may differ. The default is 1, or 2 for Q-learning.
    #[serde(skip_serializing_if = "Option::is_none")]
    actions: Option<Whole>,
    /// The least and the greatest discount.
    #[cfg_attr(test, schemars(length(equal = 2)))]
    gamma: Vec<f64>,
    /// The least and the greatest reward.
    #[cfg_attr(test, schemars(length(equal = 2)))]
    rewards: Vec<f64>,
    /// The least and the greatest length of the longest feature vector.
    #[cfg_attr(test, schemars(length(equal = 2)))]
    lengths: Vec<f64>,
    /// The least and the greatest entry of the first x. By default the start is the experiment's.
    #[serde(skip_serializing_if = "Option::is_none")]
    x0: Option<Vec<f64>>,
    /// Definitions that the search may choose, each with its least and its greatest value.
    define: IndexMap<String, Vec<f64>>,
    /// For each candidate. The default is 32, or for quantiles 2 / delta, from 32 to 256.
    #[serde(skip_serializing_if = "Option::is_none")]
    trajectories: Option<Whole>,
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self {
            states: Whole(3),
            features: Whole(2),
            actions: None,
            gamma: vec![0.0, 0.99],
            rewards: vec![-100.0, 100.0],
            lengths: vec![0.01, 100.0],
            x0: None,
            define: IndexMap::new(),
            trajectories: None,
        }
    }
}

impl SearchSettings {
    /// The problems to try, which are for control or else for the value of a policy.
    pub fn space(&self, is_for_control: bool) -> Result<Space> {
        let size = |key, given: Whole, most| given.within(key, 1, most).map(|size| size as usize);
        let gamma = range("gamma", &self.gamma)?;
        let rewards = range("rewards", &self.rewards)?;
        require!(
            gamma[0] >= 0.0 && gamma[1] < 1.0,
            "search.gamma: it is {gamma:?}; it must be from 0 to under 1, since no episode ends"
        );
        let lengths = range("lengths", &self.lengths)?;
        require!(lengths[0] > 0.0, "search.lengths: it is {lengths:?}; a length must be above 0");
        let definition = |(name, ends): (&String, &Vec<f64>)| {
            Ok((name.clone(), range(&format!("define.{name}"), ends)?))
        };
        Ok(Space {
            states: size("search.states", self.states, SIZES[0])?,
            features: size("search.features", self.features, SIZES[1])?,
            actions: size(
                "search.actions",
                self.actions.unwrap_or(Whole(1 + u64::from(is_for_control))),
                SIZES[2],
            )?,
            is_for_control,
            gamma,
            rewards,
            lengths,
            x0: self.x0.as_ref().map(|ends| range("x0", ends)).transpose()?,
            define: self.define.iter().map(definition).collect::<Result<_>>()?,
        })
    }

    /// For each candidate, given the least δ if quantiles are judged.
    pub fn trajectories(&self, delta: Option<f64>) -> Result<u64> {
        let usual = delta.map_or(0, |delta| (2.0 / delta) as u64).clamp(32, 256);
        self.trajectories.unwrap_or(Whole(usual)).within("search.trajectories", 8, TRAJECTORIES)
    }
}

fn range(key: &str, ends: &[f64]) -> Result<[f64; 2]> {
    require!(
        ends.len() == 2 && ends[0] <= ends[1],
        "search.{key}: it is {ends:?}; it must be two numbers, the least and then the greatest"
    );
    require!(
        ends.iter().all(|end| end.abs() <= limits::MAGNITUDE),
        "search.{key}: it is {ends:?}; the size of each must be at most 1e30"
    );
    Ok([ends[0], ends[1]])
}

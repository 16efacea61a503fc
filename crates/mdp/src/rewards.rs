//! Rewards from a table of their own.

use crate::entries::finite;
use crate::labels::Axes;
use crate::transitions::{Transition, Transitions, layout};
use crate::{Array, Error, Layout, Result, RewardOn, Table, Tables, refuse, require};

impl Transitions<'_> {
    /// Takes each transition's reward from `rewards`, if there is such a table.
    pub fn set_rewards(
        &mut self,
        tables: &Tables,
        terminal: &[bool],
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        let given = tables.check("rewards", |table| self.pay(table, tables, terminal, warnings))?;
        if !self.has_rewards {
            let refusal = Error(format!(
                "{}: the model has no `rewards`; give them in [model], or say rewards = 0 if every reward is 0",
                self.table.source
            ));
            return Err(tables.unused_advice("rewards").into_iter().fold(refusal, Error::advising));
        }
        require!(
            given.is_some() || tables.reward_on != Some(RewardOn::Arrival),
            "model.reward_on: it needs `rewards`, with one for each state"
        );
        Ok(())
    }

    fn pay(
        &mut self,
        table: &Table,
        tables: &Tables,
        terminal: &[bool],
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        self.has_rewards = true;
        if let Some(constant) = table.array().filter(|array| array.shape.is_empty()) {
            self.list.iter_mut().for_each(|t| t.reward = constant.values[0]);
            return Ok(());
        }
        let states = self.states.count;
        let actions = self.actions.count;
        let (wanted, across, shapes) = match self.layout {
            None => ("[s] or [s][s']", &self.states, vec![vec![states, states]]),
            Some(_) => (
                "[s], [s][a] or [s][a][s']",
                &self.actions,
                vec![
                    vec![states, actions],
                    vec![states, actions, states],
                    vec![actions, states, states],
                ],
            ),
        };
        let wanted = format!("{wanted}, with {states} states and {actions} action(s)");
        let fits = |array: &Array| array.is_list_of(states) || shapes.contains(&array.shape);
        let on_arrival = tables.reward_on == Some(RewardOn::Arrival);
        let axes = Axes { across: Some(across), may_be_next: on_arrival, ..Axes::of(&self.states) };
        let array = table.joined(axes, &wanted, fits, warnings)?;
        let is_list = array.is_list_of(states);
        require!(
            is_list || !on_arrival,
            "its shape is {:?}, and `reward_on` is for one reward for each state; remove that key",
            array.shape
        );
        let is_lost =
            |&state: &usize| is_list && terminal[state] && array.values[state].abs() > 0.0;
        if let Some(state) = (0..states).find(is_lost).filter(|_| tables.reward_on.is_none()) {
            refuse!(
                "{} is terminal, so no step leaves it, but it has a reward. In [model], set reward_on = \
                 \"arrival\" to pay each state's reward on entering it, or \"departure\" to pay it on \
                 leaving, and so never there",
                self.states.one(state)
            );
        }

        let chosen = tables.layout.filter(|_| states == actions);
        let layout = layout(&array.shape, chosen, table.from_numpy)?;
        for t in &mut self.list {
            t.reward = array.values[match (layout, self.layout) {
                _ if on_arrival => t.next,
                _ if is_list => t.state,
                (None, None) => t.state * states + t.next,
                (None, Some(_)) => t.state * actions + t.action,
                (Some(Layout::StateFirst), _) => (t.state * actions + t.action) * states + t.next,
                (Some(Layout::ActionFirst), _) => (t.action * states + t.state) * states + t.next,
            }];
        }
        Ok(())
    }

    /// Refuses a reward that can occur and is not a finite number.
    pub fn check_rewards(&self) -> Result<()> {
        let Self { states, actions, .. } = self;
        self.list.iter().try_for_each(|&Transition { state, action, next, reward, .. }| {
            let place = || {
                let state = states.one(state);
                let action = actions.one(action);
                let next = states.one(next);
                format!("the reward of {state}, {action}, next {next}")
            };
            finite(reward, place).map(drop)
        })
    }
}

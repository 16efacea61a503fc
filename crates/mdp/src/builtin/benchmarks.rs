//! The field's standard problems, from their definitions.

use crate::{Array, Tables};

/// An MDP whose `outcomes(state, action)` are equally likely pairs (next state, reward).
fn mdp(
    gamma: f64,
    (states, actions): (usize, usize),
    outcomes: impl Fn(usize, usize) -> Vec<(usize, f64)>,
) -> Tables {
    let mut rows = Vec::new();
    for (state, action) in (0..states).flat_map(|s| (0..actions).map(move |a| (s, a))) {
        let outcomes = outcomes(state, action);
        for &(next, reward) in &outcomes {
            let probability = 1.0 / outcomes.len() as f64;
            rows.extend([state as f64, action as f64, next as f64, probability, reward]);
        }
    }
    Tables::default()
        .with("gamma", number(gamma))
        .with("transition_list", Array::new(&[rows.len() / 5, 5], rows))
}

fn number(value: f64) -> Array {
    Array::new(&[], vec![value])
}

fn list(values: &[f64]) -> Array {
    Array::new(&[values.len()], values.to_vec())
}

/// A policy over two actions, from the row of each state.
fn policy(states: usize, row: impl Fn(usize) -> [f64; 2]) -> Array {
    Array::from_fn(states, 2, |state, action| row(state)[action])
}

/// Action 0 goes to one of the six upper states, and action 1 to the lower one. Every state has
/// feature `shared`, and its own among the rest.
fn star(shared: usize) -> Tables {
    let feature =
        |state: usize, j: usize| match (j == shared, j == state + usize::from(shared == 0)) {
            (true, _) => 1.0 + f64::from(state == 6),
            (_, true) => 2.0 - f64::from(state == 6),
            _ => 0.0,
        };
    mdp(0.99, (7, 2), |_, action| [0..6, 6..7][action].clone().map(|next| (next, 0.0)).collect())
        .with("features", Array::from_fn(7, 8, feature))
        .with("behavior", policy(7, |_| [6.0 / 7.0, 1.0 / 7.0]))
        .with("target", policy(7, |_| [0.0, 1.0]))
}

pub fn baird() -> Tables {
    star(0).with("start", number(6.0))
}

pub fn baird_book() -> Tables {
    star(7).with("start", list(&[1.0 / 7.0; 7]))
}

/// Four hat functions, evenly spaced from the first state to the `last`.
fn hats(last: usize) -> Array {
    let spacing = last as f64 / 3.0;
    Array::from_fn(last + 1, 4, |state, j| {
        (1.0 - (state as f64 / spacing - j as f64).abs()).max(0.0)
    })
}

/// Action 0 moves one state on and action 1 two. The states from `first_without_jump` on offer only
/// the first.
pub fn boyan(first_without_jump: usize) -> Tables {
    let reward = |state| if state == 11 { -2.0 } else { -3.0 };
    let behavior = |state| if state < first_without_jump { [0.5, 0.5] } else { [1.0, 0.0] };
    mdp(1.0, (13, 2), |state, action| vec![((state + 1 + action).min(12), reward(state))])
        .with("features", hats(12))
        .with("behavior", policy(13, behavior))
        .with("terminal", number(12.0))
        .with("start", number(0.0))
}

pub fn boyan14() -> Tables {
    let outcomes = |state, _| match state {
        ..12 => vec![(state + 1, -3.0), (state + 2, -3.0)],
        _ => vec![(13, -2.0)],
    };
    mdp(0.95, (14, 1), outcomes)
        .with("features", hats(13))
        .with("terminal", number(13.0))
        .with("start", number(0.0))
}

/// States 1 to 5 between two ends that pay −1 and 1. `has(i, j)` says whether the walk's i-th state
/// has feature j; each state's features have length 1.
pub fn walk(d: usize, has: fn(usize, usize) -> bool) -> Tables {
    let outcomes = |state: usize, action: usize| {
        let next = (state + 2 * action).saturating_sub(1).min(6);
        vec![(next, f64::from(next == 6) - f64::from(next == 0))]
    };
    let feature = |state: usize, j| match state {
        1..=5 if has(state - 1, j) => {
            1.0 / ((0..d).filter(|&k| has(state - 1, k)).count() as f64).sqrt()
        }
        _ => 0.0,
    };
    mdp(1.0, (7, 2), outcomes)
        .with("features", Array::from_fn(7, d, feature))
        .with("target", policy(7, |_| [0.4, 0.6]))
        .with("terminal", list(&[0.0, 6.0]))
        .with("start", number(3.0))
}

/// Action 0 drives on, and pays 1 from the last state; action 1 turns away and ends the episode.
pub fn collision() -> Tables {
    const ACTIVE: [[usize; 3]; 8] =
        [[0, 1, 2], [0, 2, 4], [1, 2, 3], [0, 3, 5], [1, 4, 5], [2, 3, 4], [0, 1, 3], [2, 4, 5]];
    let outcomes = |state: usize, action| match action {
        0 => vec![((state + 1).min(8), f64::from(state == 7))],
        _ => vec![(8, 0.0)],
    };
    mdp(0.9, (9, 2), outcomes)
        .with("features", Array::from_fn(9, 6, |s, j| f64::from(s < 8 && ACTIVE[s].contains(&j))))
        .with("behavior", policy(9, |state| if state < 4 { [1.0, 0.0] } else { [0.5, 0.5] }))
        .with("target", policy(9, |_| [1.0, 0.0]))
        .with("terminal", number(8.0))
        .with("start", list(&[0.25, 0.25, 0.25, 0.25, 0.0, 0.0, 0.0, 0.0, 0.0]))
}

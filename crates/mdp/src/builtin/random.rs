//! Seeded random models: the Garnet MDP, and a saddle problem on a Metropolis–Hastings chain.

use linalg::{dot, largest};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Builtin, Parameter};
use crate::{Array, FeatureKind, Result, Tables, limits, require};

const fn parameter(name: &'static str, default: f64, about: &'static str) -> Parameter {
    Parameter { name, default, about }
}

pub const GARNET: Builtin = Builtin {
    name: "garnet",
    about: "a random MDP with random features of length 1, gamma 0.9",
    parameters: &[
        parameter("states", 20.0, "the number of states"),
        parameter("actions", 2.0, "the number of actions"),
        parameter("branching", 4.0, "next states for each state and action"),
        parameter("features", 4.0, "the number of features"),
        parameter("off_policy", 0.0, "the target's weight on one random action, from 0 to 1"),
        parameter("seed", 0.0, "which model of the family"),
    ],
    x0: None,
    usual_step: None,
    usage: crate::Usage::EVALUATION,
    build: garnet,
};

pub const METROPOLIS: Builtin = Builtin {
    name: "metropolis",
    about: "a random quadratic saddle problem on a Metropolis–Hastings chain, for gda",
    parameters: &[
        parameter("states", 1000.0, "the number of states"),
        parameter("dimension", 10.0, "the entries of x, and of y"),
        parameter("second_eigenvalue", 0.9, "the chain's, from 0.1 to just under 1"),
        parameter("seed", 0.0, "which model of the family"),
    ],
    x0: None,
    usual_step: None,
    usage: crate::Usage::EVALUATION,
    build: metropolis,
};

const SEEDS: usize = (1 << 53) - 1;

fn whole(name: &str, value: f64, least: usize, most: usize) -> Result<usize> {
    require!(
        value.fract() == 0.0 && (least as f64..=most as f64).contains(&value),
        "{name} is {value}; it must be a whole number from {least} to {most}"
    );
    Ok(value as usize)
}

/// Uniform draws, from a stream apart from any run's or features' with the same seed.
struct Uniform(Xoshiro256PlusPlus);

impl Uniform {
    fn new(seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        rng.long_jump();
        rng.long_jump();
        Self(rng)
    }

    fn unit(&mut self) -> f64 {
        self.0.random()
    }

    fn below(&mut self, count: usize) -> usize {
        (self.unit() * count as f64) as usize
    }

    fn signed(&mut self, count: usize, size: f64) -> Vec<f64> {
        (0..count).map(|_| size * (2.0 * self.unit() - 1.0)).collect()
    }
}

/// Each state and action leads to `branching` distinct states, with the pieces of a randomly cut
/// unit interval as their probabilities, and pays a reward from [0, 1). One of action 0's is the
/// next state round a ring, so every seed gives an irreducible chain.
fn garnet(parameters: &[f64]) -> Result<Tables> {
    let states = whole("states", parameters[0], 1, limits::STATES)?;
    let actions = whole("actions", parameters[1], 1, limits::ACTIONS)?;
    let branching = whole("branching", parameters[2], 1, states)?;
    let count = states * actions * branching;
    require!(
        count <= limits::LISTED,
        "states × actions × branching is {count} transitions; the limit of {} GB of memory for an \
         experiment holds {}",
        limits::MEMORY / 1e9,
        limits::LISTED
    );
    let dimension = whole("features", parameters[3], 1, limits::FEATURES)?;
    let off_policy = parameters[4];
    let seed = whole("seed", parameters[5], 0, SEEDS)? as u64;
    require!(
        (0.0..=1.0).contains(&off_policy),
        "off_policy is {off_policy}; it must be from 0 to 1"
    );

    let mut uniform = Uniform::new(seed);
    let mut rows = Vec::with_capacity(5 * count);
    for (state, action) in (0..states).flat_map(|s| (0..actions).map(move |a| (s, a))) {
        let mut next =
            std::collections::BTreeSet::from_iter((action == 0).then_some((state + 1) % states));
        while next.len() < branching {
            next.insert(uniform.below(states));
        }
        let mut cuts: Vec<f64> = (1..branching).map(|_| uniform.unit()).chain([0.0, 1.0]).collect();
        linalg::sort(&mut cuts);
        let reward = uniform.unit();
        for (next, cut) in next.into_iter().zip(cuts.windows(2)) {
            rows.extend([state as f64, action as f64, next as f64, cut[1] - cut[0], reward]);
        }
    }
    let mut tables = Tables::default()
        .with("gamma", Array::new(&[], vec![0.9]))
        .with("transition_list", Array::new(&[rows.len() / 5, 5], rows));
    if off_policy > 0.0 {
        let favourite: Vec<usize> = (0..states).map(|_| uniform.below(actions)).collect();
        let target = |state: usize, action| {
            (1.0 - off_policy) / actions as f64 + off_policy * f64::from(action == favourite[state])
        };
        tables = tables.with("target", Array::from_fn(states, actions, target));
    }
    tables.set_feature_kind(FeatureKind::Random { dimension, seed });
    Ok(tables)
}

/// The chain proposes a uniform state with probability h, and accepts by the Metropolis rule for
/// weights w of mean 1. Its second eigenvalue is exactly 1 − h / max w, and h leaves π, and so the
/// problem, unchanged.
fn metropolis(parameters: &[f64]) -> Result<Tables> {
    let states = whole("states", parameters[0], 2, 4096)?;
    let d = whole("dimension", parameters[1], 1, (limits::ENTRIES / states).isqrt().min(256))?;
    let second = parameters[2];
    require!(
        (0.1..1.0).contains(&second),
        "second_eigenvalue is {second}; it must be at least 0.1 and less than 1"
    );
    let mut uniform = Uniform::new(whole("seed", parameters[3], 0, SEEDS)? as u64);

    let weights: Vec<f64> = (0..states).map(|_| 1.0 + 0.1 * uniform.unit()).collect();
    let propose = (1.0 - second) * largest(weights.iter().copied()) / weights.iter().sum::<f64>();
    let accept =
        |from: usize, to: usize| f64::from(from != to) * (weights[to] / weights[from]).min(1.0);
    let mut transitions = Array::from_fn(states, states, |from, to| propose * accept(from, to));
    for state in 0..states {
        transitions.values[state * states + state] =
            1.0 - transitions.row(state).iter().sum::<f64>();
    }

    // Each state's coefficients are common ones plus its own noise, of the same size.
    let size = (d as f64).sqrt().recip();
    let mut noisy = |count: usize| -> Vec<f64> {
        let common = uniform.signed(count, size);
        (0..states * count).map(|k| common[k % count] + uniform.signed(1, size)[0]).collect()
    };
    let gram = |factors: Vec<f64>| {
        let rows: Vec<&[f64]> = factors.chunks(d).collect();
        let entry = |k: usize| 0.5 * dot(rows[k / d], rows[k / (d * d) * d + k % d]);
        Array::new(&[states, d, d], (0..states * d * d).map(entry).collect())
    };
    Ok(Tables::default()
        .with("transitions", transitions)
        .with("A", Array::new(&[states, d, d], noisy(d * d)))
        .with("b", Array::new(&[states, d], noisy(d)))
        .with("M", gram(noisy(d * d)))
        .with("N", gram(noisy(d * d))))
}

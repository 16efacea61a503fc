//! The Markov chain of the states at which steps begin.

use std::collections::VecDeque;

use linalg::{Matrix, add_scaled, largest};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::limits::{DENSE_STATES, FEW_STATES};
use crate::stationary::{dense, dense_stationary, stationary, sum_until};
use crate::{Law, Names, Result, SolutionCache, Tables, large, require};

/// The non-zeros of a row.
pub(crate) fn sparse(row: &[f64]) -> Law {
    row.iter().copied().enumerate().filter(|(_, p)| *p != 0.0).collect()
}

/// The states that count, numbered from 0, with exactly one closed class among them.
#[derive(Clone, Debug)]
pub struct Chain {
    /// Each state's number in the model.
    pub states: Vec<usize>,
    /// The transition matrix P, as the law of the next state from each state.
    pub rows: Vec<Law>,
    /// The stationary distribution π.
    pub stationary: Vec<f64>,
    /// The period of the closed class.
    pub period: usize,
    /// The model's numbers of the states outside the closed class, less any that `start` never reaches.
    pub transient: Vec<usize>,
    /// Where its costly solutions are kept.
    pub cache: SolutionCache,
}

impl Chain {
    /// The part of `rows` that counts: what `start` reaches, or with no start the closed class.
    pub(crate) fn new(
        rows: &[Law],
        start: Option<&Law>,
        names: &Names,
        tables: &Tables,
    ) -> Result<Self> {
        let cache = &tables.cache;
        let first: Vec<usize> = match start {
            Some(start) => start.iter().map(|&(state, _)| state).collect(),
            None => (0..rows.len()).collect(),
        };
        let reached = distances(rows, &first);
        let mut classes = closed_classes(rows);
        classes.retain(|class| reached[class[0]].is_some());
        require!(
            classes.len() == 1,
            "the chain has {} closed classes of states, {}{}, so no single stationary \
             distribution; give a `start` that reaches only one, or list the states where episodes \
             end in `terminal`",
            classes.len(),
            classes.iter().take(6).map(|class| names.set(class)).collect::<Vec<_>>().join(" and "),
            if classes.len() > 6 { " among them" } else { "" }
        );
        let class = &classes[0];
        let states = match start {
            Some(_) => (0..rows.len()).filter(|&state| reached[state].is_some()).collect(),
            None => class.clone(),
        };
        let within = |states: &[usize]| -> Vec<Law> {
            states.iter().map(|&state| renumber(&rows[state], states)).collect()
        };
        let recurrent = within(class);
        let is_dense = tables.is_dense && class.len() <= DENSE_STATES;
        let solve = if is_dense { dense_stationary } else { stationary };
        let pi = cache.get(&recurrent, || format!("π, dense: {is_dense}"), || solve(&recurrent));
        require!(
            pi.iter().all(|p| p.is_finite()),
            "the chain is too close to splitting{} for its stationary distribution to be computed",
            if class.len() > DENSE_STATES { ", or too slow for its size," } else { "" }
        );
        let weight = |state| class.binary_search(state).map_or(0.0, |i| pi[i]);
        Ok(Self {
            rows: within(&states),
            stationary: states.iter().map(weight).collect(),
            period: period(&recurrent),
            transient: (0..rows.len())
                .filter(|s| reached[*s].is_some() && class.binary_search(s).is_err())
                .collect(),
            states,
            cache: cache.clone(),
        })
    }

    /// Some states that are all sampled at every step, and so have equal weights and no moves.
    pub(crate) fn generative(states: Vec<usize>, cache: &SolutionCache) -> Self {
        let stationary = vec![(states.len() as f64).recip(); states.len()];
        let rows = vec![Law::new(); states.len()];
        Self { states, rows, stationary, period: 1, transient: Vec::new(), cache: cache.clone() }
    }

    /// Why its mixing and its Poisson equation are out of reach, if they are. Ask before either.
    pub fn too_large(&self) -> Option<String> {
        (self.rows.len() > DENSE_STATES).then(|| {
            format!("the chain has over {DENSE_STATES} states, too many to prove how fast it mixes")
        })
    }

    /// P as a dense matrix.
    pub fn matrix(&self) -> Matrix {
        dense(&self.rows)
    }

    /// The U of mean 0 with U − PU = f, whose `width` columns have mean 0, and the most that rounding
    /// can put it off by, as a share of the largest number that f was made from.
    ///
    /// U is the sum of f until the likeliest state, less its mean. Each term may be off by some
    /// roundings for each state, and one more column counts the terms.
    pub fn poisson(&self, width: usize, f: impl Fn(usize, usize) -> f64) -> (Matrix, f64) {
        let n = self.rows.len();
        let pi = &self.stationary;
        let likeliest = (0..n).max_by(|&s, &t| pi[s].total_cmp(&pi[t])).unwrap_or(0);
        let sums =
            sum_until(
                &self.rows,
                likeliest,
                width + 1,
                |s, j| if j < width { f(s, j) } else { 1.0 },
            );
        let mut mean = vec![0.0; width];
        sums.rows().zip(pi).for_each(|(row, &pi)| add_scaled(&mut mean, pi, row));
        let mut rounding =
            8.0 * n as f64 * f64::EPSILON * largest(sums.rows().map(|row| row[width]));
        if n > FEW_STATES {
            // The sums may have come of an iteration, whose error is a share of the largest.
            let terms = largest(
                (0..n).flat_map(|s| (0..width).map(move |j| (s, j))).map(|(s, j)| f(s, j).abs()),
            );
            let greatest = largest(sums.rows().flat_map(|row| &row[..width]).map(|sum| sum.abs()));
            rounding += 2.0 * large::ERROR * greatest / terms.max(f64::MIN_POSITIVE);
        }
        (Matrix::from_fn(n, width, |s, j| sums[(s, j)] - mean[j]), rounding)
    }

    /// P·F: for each state, the mean of F's rows over the next state.
    pub(crate) fn expect(&self, f: &Matrix) -> Matrix {
        let mut means = Matrix::zeros(f.height(), f.width());
        // One row is too little work to hand to a thread.
        const BAND: usize = 64;
        let bands = means.entries_mut().chunks_mut(BAND * f.width()).zip(self.rows.chunks(BAND));
        parallel::for_each(bands, |(means, rows)| {
            for (mean, row) in means.chunks_mut(f.width()).zip(rows) {
                row.iter().for_each(|&(next, p)| add_scaled(mean, p, f.row(next)));
            }
        });
        means
    }

    /// A vector over the chain's states, spread over all `count` states of the model.
    pub fn spread(&self, values: &[f64], count: usize) -> Vec<f64> {
        let mut spread = vec![0.0; count];
        self.states.iter().zip(values).for_each(|(&state, &value)| spread[state] = value);
        spread
    }
}

/// A law over the sorted `states`, with each state's position there in place of its number.
pub(crate) fn renumber(law: &Law, states: &[usize]) -> Law {
    law.iter().filter_map(|(state, p)| Some((states.binary_search(state).ok()?, *p))).collect()
}

/// The fewest steps to each state from any of the `first` ones.
pub(crate) fn distances(rows: &[Law], first: &[usize]) -> Vec<Option<usize>> {
    let mut distances = vec![None; rows.len()];
    first.iter().for_each(|&state| distances[state] = Some(0));
    let mut queue: VecDeque<usize> = first.iter().copied().collect();
    while let Some(state) = queue.pop_front() {
        for &(next, _) in &rows[state] {
            if distances[next].is_none() {
                distances[next] = distances[state].map(|steps| steps + 1);
                queue.push_back(next);
            }
        }
    }
    distances
}

/// The classes that no move leaves, each sorted, in the order of their first states.
fn closed_classes(rows: &[Law]) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<_> = rows.iter().map(|_| graph.add_node(())).collect();
    for (state, row) in rows.iter().enumerate() {
        graph.extend_with_edges(row.iter().map(|&(next, _)| (nodes[state], nodes[next])));
    }
    let mut classes: Vec<Vec<usize>> = (kosaraju_scc(&graph).iter())
        .map(|class| class.iter().map(|node| node.index()).collect())
        .collect();
    classes.iter_mut().for_each(|class| class.sort_unstable());
    classes.retain(|class| {
        class
            .iter()
            .flat_map(|&state| &rows[state])
            .all(|(next, _)| class.binary_search(next).is_ok())
    });
    classes.sort();
    classes
}

/// The period of an irreducible chain: the gcd, over its moves, of how far each is from a
/// shortest path.
fn period(rows: &[Law]) -> usize {
    fn gcd(a: usize, b: usize) -> usize {
        if b == 0 { a } else { gcd(b, a % b) }
    }
    let depth: Vec<usize> = distances(rows, &[0]).into_iter().flatten().collect();
    let moves =
        rows.iter().enumerate().flat_map(|(s, row)| row.iter().map(move |&(next, _)| (s, next)));
    moves.fold(0, |period, (state, next)| gcd(period, depth[state] + 1 - depth[next]))
}

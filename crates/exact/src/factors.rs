//! The values of the nodes of a rule that depend on nothing that is remembered.

use std::collections::BTreeMap;
use std::ops::Range;

use formula::{Graph, Id, Source};
use mdp::Model;
use solver::{StepSizes, sample_word};

/// The entries of some nodes that do not change with t, for each of some samples.
pub(crate) fn of_samples(
    graph: &Graph,
    roots: &[Id],
    model: &Model,
    samples: &[usize],
) -> Vec<Vec<f64>> {
    graph.tabulate(roots, samples.len(), &|vertex, rows, _, to| {
        let Source::Sample(name) = vertex.source else { unreachable!("nothing else varies here") };
        for &sample in &samples[rows] {
            to.extend(sample_word(model, name, sample).expect("the rule has compiled").entries());
        }
    })
}

/// Some nodes that change with t, and perhaps with the sample.
pub(crate) struct Factors {
    /// Their graph. A part that depends on the sample alone stands in it as a remembered name.
    graph: Graph,
    roots: Vec<Id>,
    /// The entries of each such part, for each sample.
    tables: BTreeMap<usize, Vec<f64>>,
}

impl Factors {
    pub fn new(whole: &Graph, roots: &[Id], model: &Model, samples: &[usize]) -> Self {
        let mut graph = Graph::default();
        let mut ids = vec![0; whole.vertices().len()];
        for id in whole.needed_by(roots) {
            let vertex = &whole[id];
            ids[id] = if vertex.varies.sample && !vertex.varies.time {
                graph.add(vertex.shape, Source::Remembered(id), Vec::new())
            } else {
                let parts = vertex.parts.iter().map(|&part| ids[part]).collect();
                graph.add(vertex.shape, vertex.source.clone(), parts)
            };
        }
        let roots = Vec::from_iter(roots.iter().map(|&root| ids[root]));
        let tabled = graph.needed_by(&roots).into_iter().filter_map(|id| match graph[id].source {
            Source::Remembered(part) => Some(part),
            _ => None,
        });
        let tabled = Vec::from_iter(tabled);
        let tables = of_samples(whole, &tabled, model, samples);
        Self { graph, roots, tables: tabled.into_iter().zip(tables).collect() }
    }

    /// About the arithmetic operations for one sample at one t.
    pub fn operations(&self) -> f64 {
        /// What the evaluator spends on a number, and on setting a matrix up, beside a vector's multiply-add.
        const NUMBER: usize = 20;
        const MATRIX: usize = 1000;
        let cost = |id: Id| match self.graph[id].shape.size() {
            1 => NUMBER,
            entries => MATRIX + NUMBER * entries,
        };
        self.graph.needed_by(&self.roots).into_iter().map(cost).sum::<usize>() as f64
    }

    /// Each node's entries for each of some steps, if they do not depend on the sample.
    pub fn along(&self, steps: Range<u64>, step_sizes: &[StepSizes; 2]) -> Vec<Vec<f64>> {
        let count = (steps.end - steps.start) as usize;
        self.tabulate(count, |row| steps.start + row as u64, step_sizes)
    }

    /// Each node's entries at one step, for each of so many samples.
    pub fn at(&self, t: u64, samples: usize, step_sizes: &[StepSizes; 2]) -> Vec<Vec<f64>> {
        self.tabulate(samples, |_| t, step_sizes)
    }

    fn tabulate(
        &self,
        count: usize,
        t: impl Fn(usize) -> u64,
        step_sizes: &[StepSizes; 2],
    ) -> Vec<Vec<f64>> {
        if self.roots.is_empty() {
            return Vec::new();
        }
        self.graph.tabulate(&self.roots, count, &|vertex, rows, part, to| match &vertex.source {
            Source::Remembered(id) => {
                let size = vertex.shape.size();
                to.extend(&self.tables[id][rows.start * size..rows.end * size]);
            }
            Source::StepSize(side) => {
                for same in part.chunk_by(|t, next| t == next) {
                    let size = step_sizes[*side].within_run(same[0]);
                    to.extend(same.iter().map(|_| size));
                }
            }
            Source::Tabulated(table) => to.extend(rows.map(|row| table[t(row) as usize - 1])),
            _ => to.extend(rows.map(|row| t(row) as f64)),
        })
    }
}

//! Formulas that vary from step to step, as a list of operations whose shapes are known.
//!
//! Whatever is known before the run is a constant here. A node stands after its parts, and stands once
//! however often it is used.

use std::cell::OnceCell;
use std::sync::Arc;

use crate::entrywise::Entrywise;
use crate::functions::Law;
use crate::operation::Operation;
use crate::shape::Shape;
use crate::value::Value;

/// The most entries that a table of one node's values holds at a time.
const TABLE_ENTRIES: usize = 1 << 16;

/// Appends a node's entries in some rows, given those of its part.
type Given<'a> = dyn Fn(&Vertex, std::ops::Range<usize>, &[f64], &mut Vec<f64>) + 'a;

/// The position of a node in its graph.
pub type Id = usize;

/// Some values, and the way in which each is made from earlier ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph(Vec<Vertex>);

/// One value of a graph.
#[derive(Clone, Debug, PartialEq)]
pub struct Vertex {
    /// Where it comes from.
    pub source: Source,
    /// What it is made of.
    pub parts: Vec<Id>,
    /// Its rows and columns.
    pub shape: Shape,
    /// What it changes with.
    pub varies: Varies,
}

/// Where a value comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// It is known before the run.
    Constant(Value),
    /// It is `t`.
    Time,
    /// It is a word of the step's sample.
    Sample(&'static str),
    /// It is the remembered name with this position, as the step found it.
    Remembered(usize),
    /// It is drawn from a law, by the call with this position.
    Random(Law, usize),
    /// It is x's step size for side 0, or y's, at the t that its one part gives.
    StepSize(usize),
    /// It is entry t − 1 of a table.
    Tabulated(Arc<[f64]>),
    /// It is a function of its parts.
    Apply(Operation),
}

/// What a value changes with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Varies {
    /// The number of the step.
    pub time: bool,
    /// The step's sample.
    pub sample: bool,
    /// What is remembered, or random numbers.
    pub trajectory: bool,
}

impl std::ops::Index<Id> for Graph {
    type Output = Vertex;

    fn index(&self, id: Id) -> &Vertex {
        &self.0[id]
    }
}

impl Graph {
    /// Every node, in order.
    pub fn vertices(&self) -> &[Vertex] {
        &self.0
    }

    /// The value of a node, if it is known before the run.
    pub fn value(&self, id: Id) -> Option<&Value> {
        if let Source::Constant(value) = &self[id].source { Some(value) } else { None }
    }

    /// The node of a value that is known.
    pub fn constant(&mut self, value: Value) -> Id {
        let value = if let Value::Truth(holds) = value { f64::from(holds).into() } else { value };
        self.add(value.shape(), Source::Constant(value), Vec::new())
    }

    /// The node with this shape, source and parts, which is added if it is new.
    pub fn add(&mut self, shape: Shape, source: Source, parts: Vec<Id>) -> Id {
        let any = |with: fn(Varies) -> bool| parts.iter().any(|&part| with(self[part].varies));
        let varies = Varies {
            time: matches!(source, Source::Time | Source::StepSize(_) | Source::Tabulated(_))
                || any(|part| part.time),
            sample: matches!(source, Source::Sample(_)) || any(|part| part.sample),
            trajectory: matches!(source, Source::Remembered(_) | Source::Random(..))
                || any(|part| part.trajectory),
        };
        let vertex = Vertex { source, parts, shape, varies };
        self.0.iter().position(|known| *known == vertex).unwrap_or_else(|| {
            self.0.push(vertex);
            self.0.len() - 1
        })
    }

    /// The node of an operation whose value has this shape. A factor that is known to be 0 drops its
    /// term, so a rule with λ = 0 has no trace.
    pub fn apply(&mut self, operation: Operation, shape: Shape, parts: Vec<Id>) -> Id {
        use Entrywise::{Minus, Plus, Times};
        let values: Option<Vec<Value>> = parts.iter().map(|&id| self.value(id).cloned()).collect();
        if let Some(values) = values {
            return self.constant(operation.apply_or_nan(shape, &values));
        }
        let is_all = |id: Id, number: f64| {
            self.value(id).is_some_and(|value| value.entries().iter().all(|x| *x == number))
        };
        let fits = |id: Id| self[id].shape == shape;
        match (operation, &parts[..]) {
            (Operation::Each(Times) | Operation::Product, &[a, b])
                if is_all(a, 0.0) || is_all(b, 0.0) =>
            {
                self.constant(Value::from_fn(shape, |_| 0.0))
            }
            (Operation::Each(Times), &[a, b]) if is_all(a, 1.0) && fits(b) => b,
            (Operation::Each(Times), &[a, b]) if is_all(b, 1.0) && fits(a) => a,
            (Operation::Each(Plus), &[a, b]) if is_all(a, 0.0) && fits(b) => b,
            (Operation::Each(Plus | Minus), &[a, b]) if is_all(b, 0.0) && fits(a) => a,
            (Operation::Transpose, &[a]) if shape.is_number() => a,
            _ => self.add(shape, Source::Apply(operation), parts),
        }
    }

    /// The nodes that some others are made of, those included, in order.
    pub fn needed_by(&self, roots: &[Id]) -> Vec<Id> {
        let mut is_needed = vec![false; self.0.len()];
        roots.iter().for_each(|&root| is_needed[root] = true);
        for (id, vertex) in self.0.iter().enumerate().rev() {
            if is_needed[id] {
                vertex.parts.iter().for_each(|&part| is_needed[part] = true);
            }
        }
        (0..self.0.len()).filter(|&id| is_needed[id]).collect()
    }

    /// The entries of some nodes in each of `count` rows, such as samples or steps.
    ///
    /// `given` appends the entries of a node that is neither a constant nor an operation, in some of the
    /// rows. It is handed the entries of that node's part, if it has one.
    pub fn tabulate(&self, roots: &[Id], count: usize, given: &Given) -> Vec<Vec<f64>> {
        let needed = self.needed_by(roots);
        let largest = needed.iter().map(|&id| self[id].shape.size()).max().unwrap_or(1);
        let chunk = (TABLE_ENTRIES / largest).clamp(1, 256);
        let mut tables = vec![Vec::new(); roots.len()];
        let mut columns = vec![Vec::new(); self.0.len()];
        for first in (0..count).step_by(chunk) {
            let rows = first..count.min(first + chunk);
            for &id in &needed {
                let (earlier, [column, ..]) = columns.split_at_mut(id) else { continue };
                let vertex = &self[id];
                column.clear();
                match &vertex.source {
                    Source::Constant(Value::Number(number)) => column.resize(rows.len(), *number),
                    Source::Constant(value) => {
                        rows.clone().for_each(|_| column.extend(value.entries()))
                    }
                    Source::Apply(operation) => {
                        self.apply_to_rows(*operation, vertex, earlier, rows.len(), column)
                    }
                    _ => {
                        let part = vertex.parts.first().map_or(&[][..], |&part| &earlier[part]);
                        given(vertex, rows.clone(), part, column);
                    }
                }
            }
            tables.iter_mut().zip(roots).for_each(|(table, &root)| table.extend(&columns[root]));
        }
        tables
    }

    fn apply_to_rows(
        &self,
        operation: Operation,
        vertex: &Vertex,
        columns: &[Vec<f64>],
        rows: usize,
        to: &mut Vec<f64>,
    ) {
        if let (Operation::Each(function), Shape::NUMBER) = (operation, vertex.shape) {
            let [a, b, c] =
                [0, 1, 2].map(|k| &columns[vertex.parts[k.min(vertex.parts.len() - 1)]]);
            let operands = a.iter().zip(b).zip(c).map(|((a, b), c)| [*a, *b, *c]);
            let sources = vertex.parts.iter().map(|&part| &self[part].source);
            return match function {
                Entrywise::Power
                    if let [Source::Constant(Value::Number(base)), Source::Time] =
                        Vec::from_iter(sources)[..] =>
                {
                    to.extend(powers(*base, b))
                }
                // The commonest has a loop of its own, which the compiler can vectorise.
                Entrywise::Times => to.extend(operands.map(|pair| Entrywise::Times.of(pair))),
                _ => to.extend(operands.map(|operands| function.of(operands))),
            };
        }
        for row in 0..rows {
            let part = |&id: &Id| {
                let shape = self[id].shape;
                Value::from_fn(shape, |position| columns[id][row * shape.size() + position])
            };
            let parts = Vec::from_iter(vertex.parts.iter().map(part));
            to.extend(operation.apply_or_nan(vertex.shape, &parts).entries());
        }
    }
}

/// A number to the power of each of some steps, as in Adam's 0.9ᵗ.
///
/// A power is slow, so each is the product of two that neighbouring steps share: one for the nearest multiple of
/// 16 below t, and one for the rest. That is a rounding less exact, and depends on t alone.
fn powers(base: f64, steps: &[f64]) -> impl Iterator<Item = f64> {
    let power = move |exponent: f64| Entrywise::Power.of([base, exponent, exponent]);
    let of_rests: [OnceCell<f64>; 16] = Default::default();
    let mut multiple = 0.0;
    let mut of_multiple = 1.0;
    steps.iter().map(move |&t| {
        let rest = t as u64 % 16;
        if t - rest as f64 != multiple {
            multiple = t - rest as f64;
            of_multiple = power(multiple);
        }
        of_multiple * of_rests[rest as usize].get_or_init(|| power(rest as f64))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powers_are_right_to_rounding_wherever_they_begin() {
        let steps = Vec::from_iter((1..300).chain(1_000_000..1_000_040).map(f64::from));
        for base in [0.9f64, -1.0, 0.0, 0.999_999, 1.000_01] {
            let all = Vec::from_iter(powers(base, &steps));
            for (position, (&t, &found)) in steps.iter().zip(&all).enumerate() {
                let wanted = base.powf(t);
                assert!((found - wanted).abs() <= 2.0 * f64::EPSILON * wanted.abs(), "{base}^{t}");
                assert_eq!(powers(base, &steps[position..]).next(), Some(found));
            }
        }
    }
}

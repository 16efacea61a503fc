//! Each node of a rule's graph as a sum of terms, with the instructions that those need.

use formula::{Entrywise, Id, Operation, Recurrence, Shape, Source, Varies, Vertex};
use mdp::Model;

use super::listing::{Action, Listing, Origin, Slot};
use super::terms::{Atom, Sum, Term, Weight};
use crate::kernel::are_sparse;

/// A sum of more terms than this is added up at once, so that none can grow from line to line.
const LONGEST_SUM: usize = 8;

/// A rule's step, but for the last additions.
#[derive(Clone)]
pub(super) struct Lowered {
    pub listing: Listing,
    /// The next value of each remembered name.
    pub nexts: Vec<Sum>,
    /// Whether the features are sparse.
    pub sparse_rows: bool,
}

/// Adds the step to a listing that has its graph.
pub(super) fn lower(recurrence: &Recurrence, model: &Model, listing: Listing) -> Lowered {
    let graph = &recurrence.graph;
    let mdp = if let Model::Mdp(mdp) = model { Some(mdp) } else { None };
    let mut lowering = Lowering {
        listing,
        sums: vec![Sum::new(); graph.vertices().len()],
        gamma: mdp.map(|mdp| mdp.gamma),
        gain: mdp.map_or(0.0, |mdp| mdp.gain),
        sparse_rows: mdp.is_some_and(|mdp| are_sparse(&mdp.features)),
    };
    let needed = recurrence.needed();
    let roots = Vec::from_iter(recurrence.remembered.iter().map(|own| own.next));
    let mut uses = vec![0; graph.vertices().len()];
    needed.iter().flat_map(|&id| &graph[id].parts).chain(&roots).for_each(|&id| uses[id] += 1);

    let mut nexts = vec![Sum::new(); roots.len()];
    for id in needed {
        let mut sum = lowering.node(id, &graph[id]);
        for (next, _) in nexts.iter_mut().zip(&roots).filter(|(_, root)| **root == id) {
            next.clone_from(&sum);
        }
        let is_shared = uses[id] > 1 && sum.len() > 1 && !lowering.is_of_rows(&sum);
        if is_shared || sum.len() > LONGEST_SUM {
            sum = lowering.settled(&sum, graph[id].shape);
        }
        lowering.sums[id] = sum;
    }
    Lowered { listing: lowering.listing, nexts, sparse_rows: lowering.sparse_rows }
}

pub(super) struct Lowering {
    pub listing: Listing,
    /// The value of each node so far.
    pub sums: Vec<Sum>,
    /// The discount, if the model is an MDP.
    gamma: Option<f64>,
    gain: f64,
    pub sparse_rows: bool,
}

impl Lowering {
    fn node(&mut self, id: Id, vertex: &Vertex) -> Sum {
        let Vertex { source, parts, shape, varies } = vertex;
        if let Some(weight) = looked_up(id, vertex) {
            return vec![weight.on(Atom::One)];
        }
        let origin = match *source {
            Source::Apply(operation) => return self.operation(operation, parts, *shape),
            Source::Sample(word @ ("A_t" | "b_t")) if let Some(gamma) = self.gamma => {
                return self.of_rows(word, shape.height, gamma);
            }
            Source::Remembered(position) => Origin::Kept(position),
            Source::Random(law, call) => Origin::Made(Action::Random(law, call), Vec::new()),
            Source::StepSize(side) => {
                Origin::Made(Action::StepSize(side), vec![self.slot(parts[0])])
            }
            _ if varies.sample => Origin::OfSample(id),
            _ => Origin::Constant(id),
        };
        let slot = self.listing.slot(origin, shape.size());
        vec![self.listing.term(slot)]
    }

    /// An MDP's Â = ρφ(φ − γφ')ᵀ, or its b̂ = ρ(r − gain)φ.
    fn of_rows(&mut self, word: &str, d: usize, gamma: f64) -> Sum {
        let mut word_of = |name, length| {
            self.listing.graph.add(Shape::column(length), Source::Sample(name), Vec::new())
        };
        let rows = ["phi", "phi_next"].map(|name| word_of(name, d));
        let [rho, reward] =
            ["rho", "r"].map(|name| Weight { of_sample: Some(word_of(name, 1)), ..Weight::ONE });
        let [phi, next] = rows.map(|id| self.listing.slot(Origin::OfSample(id), d));
        let terms = match word {
            "b_t" if self.gain == 0.0 => vec![reward.on(Atom::Array(phi))],
            "b_t" => vec![reward.on(Atom::Array(phi)), Weight::of(-self.gain).on(Atom::Array(phi))],
            _ => vec![
                Weight::ONE.on(Atom::Outer(phi, phi)),
                Weight::of(-gamma).on(Atom::Outer(phi, next)),
            ],
        };
        self.listing.scaled(&terms, &rho)
    }

    /// Whether a sum is made of the features' rows alone. It is then cheaper to use term by term.
    pub fn is_of_rows(&self, sum: &[Term]) -> bool {
        let is_row = |slot: Slot| self.listing.row(slot).is_some();
        sum.iter().all(|term| match term.atom {
            Atom::One => false,
            Atom::Array(array) => is_row(array),
            Atom::Outer(u, v) => is_row(u) && is_row(v),
        })
    }

    pub fn shape(&self, id: Id) -> Shape {
        self.listing.graph[id].shape
    }

    /// A sum, added up.
    fn settled(&mut self, sum: &[Term], shape: Shape) -> Sum {
        let slot = self.listing.added_up(sum, shape.size(), self.sparse_rows);
        vec![self.listing.term(slot)]
    }

    /// The slot that holds a node's value.
    pub fn slot(&mut self, id: Id) -> Slot {
        let length = self.shape(id).size();
        self.listing.added_up(&self.sums[id], length, self.sparse_rows)
    }

    /// A node as one term.
    pub fn single(&mut self, id: Id) -> Term {
        let length = self.shape(id).size();
        self.listing.single(&self.sums[id], length)
    }

    /// A node that is no number, as a weight and the slot that it multiplies.
    fn weighted_array(&mut self, id: Id) -> (Weight, Slot) {
        let Term { weight, atom: Atom::Array(array) } = self.single(id) else {
            unreachable!("a single term of several entries is an array")
        };
        (weight, array)
    }

    fn made(&mut self, action: Action, operands: &[Slot], length: usize) -> Sum {
        let slot = self.listing.make(action, operands, length);
        vec![self.listing.term(slot)]
    }

    fn operation(&mut self, operation: Operation, parts: &[Id], shape: Shape) -> Sum {
        let first = self.shape(parts[0]);
        match operation {
            Operation::Each(function) => self.entrywise(function, parts, shape),
            Operation::Product => self.product(parts[0], parts[1]),
            Operation::Transpose => self.transpose(parts[0]),
            Operation::Entry(position) => {
                let array = self.slot(parts[0]);
                self.made(Action::Pick([position].into()), &[array], 1)
            }
            Operation::Sum => self.fold(Entrywise::Plus, parts[0]),
            Operation::Least => self.fold(Entrywise::Min, parts[0]),
            Operation::Greatest => self.fold(Entrywise::Max, parts[0]),
            Operation::Greedy => {
                let array = self.slot(parts[0]);
                self.made(Action::Greedy, &[array], shape.size())
            }
            Operation::Mean => {
                let total = self.fold(Entrywise::Plus, parts[0]);
                let total = self.listing.added_up(&total, 1, false);
                let count = self.listing.number(first.size() as f64);
                self.made(Action::Each(Entrywise::Over), &[total, count], 1)
            }
            Operation::Norm if first.is_flat() => {
                let array = self.slot(parts[0]);
                let square = self.listing.make(Action::Dot, &[array, array], 1);
                self.made(Action::Each(Entrywise::Sqrt), &[square], 1)
            }
            Operation::Project if self.known_radius(parts[1]) == Some(f64::INFINITY) => {
                self.sums[parts[0]].clone()
            }
            Operation::Project if let Some(radius) = self.known_radius(parts[1]) => {
                let array = self.slot(parts[0]);
                self.made(Action::Project(radius), &[array], shape.size())
            }
            _ => {
                let shapes = parts.iter().map(|&part| self.shape(part)).collect();
                let operands = Vec::from_iter(parts.iter().map(|&part| self.slot(part)));
                self.made(Action::LaneByLane(operation, shape, shapes), &operands, shape.size())
            }
        }
    }

    fn known_radius(&self, id: Id) -> Option<f64> {
        Some(self.listing.graph.value(id)?.entries()[0]).filter(|radius| *radius > 0.0)
    }

    fn fold(&mut self, function: Entrywise, part: Id) -> Sum {
        let array = self.slot(part);
        self.made(Action::Fold(function), &[array], 1)
    }

    fn entrywise(&mut self, function: Entrywise, parts: &[Id], shape: Shape) -> Sum {
        let minus_one = Weight::of(-1.0);
        let are_whole = parts.iter().all(|&part| self.shape(part) == shape);
        let is_number = |part: Id| self.shape(part).is_number();
        let known = |part: Id| self.listing.graph.value(part).map(|value| value.entries());
        match (function, parts) {
            (Entrywise::Negative, &[a]) => self.listing.scaled(&self.sums[a], &minus_one),
            (Entrywise::Plus, &[a, b]) if are_whole => [&self.sums[a][..], &self.sums[b]].concat(),
            (Entrywise::Minus, &[a, b]) if are_whole => {
                let both = [&self.sums[a][..], &self.sums[b]].concat();
                let taken = self.listing.scaled(&self.sums[b], &minus_one);
                let sum = [&self.sums[a][..], &taken].concat();
                // x − x* is exactly 0 at the solution, and a weight on each of its terms would spoil that.
                let is_plain =
                    both.len() == 2 && both.iter().all(|term| term.weight == Weight::ONE);
                if is_plain && !self.is_of_rows(&sum) { self.settled(&sum, shape) } else { sum }
            }
            (Entrywise::Times, &[a, b]) if is_number(a) || is_number(b) => {
                let [number, other] = if is_number(a) { [a, b] } else { [b, a] };
                let weight = self.single(number).weight;
                let other = if shape.is_number() {
                    vec![self.single(other)]
                } else {
                    self.sums[other].clone()
                };
                self.listing.scaled(&other, &weight)
            }
            (Entrywise::Over, &[a, b]) if is_number(b) && !shape.is_number() => {
                let weight = self.reciprocal(b);
                self.listing.scaled(&self.sums[a], &weight)
            }
            (Entrywise::Power, &[a, b]) if known(b) == Some(&[2.0]) && shape.is_number() => {
                self.each(Entrywise::Times, &[a, a], shape)
            }
            (Entrywise::Power, &[a, b]) if known(b) == Some(&[2.0]) => {
                self.entrywise(Entrywise::Times, &[a, a], shape)
            }
            // The weight of a factor or of a numerator is left for later, which saves a pass.
            (Entrywise::Times, &[a, b]) if are_whole => {
                let (left_weight, left) = self.weighted_array(a);
                let (right_weight, right) = self.weighted_array(b);
                let product = self.made(Action::Each(function), &[left, right], shape.size());
                let weight = self.listing.times(&left_weight, &right_weight);
                self.listing.scaled(&product, &weight)
            }
            (Entrywise::Over, &[a, b]) if are_whole && !shape.is_number() => {
                let (weight, numerator) = self.weighted_array(a);
                let operands = [numerator, self.slot(b)];
                let quotient = self.made(Action::Each(function), &operands, shape.size());
                self.listing.scaled(&quotient, &weight)
            }
            _ => self.each(function, parts, shape),
        }
    }

    fn reciprocal(&mut self, id: Id) -> Weight {
        let graph = &mut self.listing.graph;
        let one = graph.constant(1.0.into());
        let reciprocal =
            graph.apply(Operation::Each(Entrywise::Over), Shape::NUMBER, vec![one, id]);
        looked_up(reciprocal, &graph[reciprocal]).unwrap_or_else(|| {
            let operands = [self.listing.number(1.0), self.slot(id)];
            Weight::in_slot(self.listing.make(Action::Each(Entrywise::Over), &operands, 1))
        })
    }

    /// An instruction that goes entry by entry, after any that stretch a row or a column.
    fn each(&mut self, function: Entrywise, parts: &[Id], shape: Shape) -> Sum {
        let mut operands = Vec::new();
        for &part in parts {
            let own = self.shape(part);
            let mut slot = self.slot(part);
            if own != shape && !own.is_number() {
                let positions = (0..shape.size()).map(|position| own.source(position, shape));
                slot = self.listing.make(Action::Pick(positions.collect()), &[slot], shape.size());
            }
            operands.push(slot);
        }
        self.made(Action::Each(function), &operands, shape.size())
    }
}

/// A node as a weight, if it is a number that is known, or depends on the sample alone or on t alone.
fn looked_up(id: Id, vertex: &Vertex) -> Option<Weight> {
    match (&vertex.source, vertex.varies) {
        _ if !vertex.shape.is_number() => None,
        (Source::Constant(value), _) => Some(Weight::of(value.entries()[0])),
        (_, Varies { trajectory: true, .. } | Varies { time: true, sample: true, .. }) => None,
        (_, Varies { time: true, .. }) => Some(Weight { of_time: Some(id), ..Weight::ONE }),
        _ => Some(Weight { of_sample: Some(id), ..Weight::ONE }),
    }
}

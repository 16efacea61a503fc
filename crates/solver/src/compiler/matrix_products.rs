//! Transposes and products of matrices, term by term. An outer product stays as its two vectors for as long as it can.

use formula::{Id, Operation, Shape, Source};

use super::listing::{Action, Origin, Slot};
use super::lowering::Lowering;
use super::terms::{Atom, Sum, Term, Weight};

impl Lowering {
    pub fn transpose(&mut self, part: Id) -> Sum {
        let Shape { height, width } = self.shape(part);
        let mut sum = self.sums[part].clone();
        for term in sum.iter_mut().filter(|_| height > 1 && width > 1) {
            term.atom = match term.atom {
                Atom::Outer(u, v) => Atom::Outer(v, u),
                Atom::Array(array) => {
                    let positions = (0..height * width).map(|k| k % height * width + k / height);
                    let action = Action::Pick(positions.collect());
                    Atom::Array(self.listing.make(action, &[array], height * width))
                }
                Atom::One => Atom::One,
            };
        }
        sum
    }

    /// The product of two matrices, term by term.
    pub fn product(&mut self, a: Id, b: Id) -> Sum {
        let Shape { height, width: inner } = self.shape(a);
        let shape = Shape { height, width: self.shape(b).width };
        // (wᵀΦ′)v is taken as wᵀ(Φ′v), so that the rows of the next actions are never added up.
        if let Some([weights, choices]) = self.weighted_choices(a).filter(|_| shape.is_number()) {
            let [weights, choices, vector] = [weights, choices, b].map(|id| self.slot(id));
            let values = self.multiplied(choices, vector, inner);
            let product = self.multiplied(weights, values, self.listing.length(values));
            return vec![self.listing.term(product)];
        }
        let [left, right] = [a, b].map(|id| self.factor(id, shape));
        let mut sum = Sum::new();
        for (left, right) in
            left.iter().flat_map(|left| right.iter().map(move |right| (left, right)))
        {
            let weight = self.listing.times(&left.weight, &right.weight);
            let product = self.product_of_atoms([left.atom, right.atom], inner, shape);
            sum.extend(self.listing.scaled(&[product], &weight));
        }
        sum
    }

    /// The two factors of a node, if it is a product whose second factor is `Phi_next`.
    fn weighted_choices(&self, id: Id) -> Option<[Id; 2]> {
        let graph = &self.listing.graph;
        let parts: [Id; 2] = graph[id].parts[..].try_into().ok()?;
        let is_product = graph[id].source == Source::Apply(Operation::Product);
        (is_product && graph[parts[1]].source == Source::Sample("Phi_next")).then_some(parts)
    }

    /// A node as a factor of a product with some shape. It keeps its terms apart where that is cheaper.
    fn factor(&mut self, id: Id, product: Shape) -> Sum {
        let sum = &self.sums[id];
        let has_outer = sum.iter().any(|term| matches!(term.atom, Atom::Outer(..)));
        if has_outer || self.is_of_rows(sum) && product.is_number() {
            return sum.clone();
        }
        vec![self.single(id)]
    }

    fn product_of_atoms(&mut self, atoms: [Atom; 2], inner: usize, shape: Shape) -> Term {
        match atoms {
            [Atom::Array(u), Atom::Array(v)] if inner == 1 => Weight::ONE.on(Atom::Outer(u, v)),
            [Atom::Array(identity), other] | [other, Atom::Array(identity)]
                if self.is_identity(identity, inner) =>
            {
                Weight::ONE.on(other)
            }
            [Atom::Array(a), Atom::Array(b)] => {
                let slot = self.multiplied(a, b, inner);
                self.listing.term(slot)
            }
            [Atom::Outer(u, v), Atom::Array(b)] => {
                let row = self.multiplied(v, b, inner);
                self.outer(u, row, shape)
            }
            [Atom::Array(a), Atom::Outer(u, v)] => {
                let column = self.multiplied(a, u, inner);
                self.outer(column, v, shape)
            }
            [Atom::Outer(u, v), Atom::Outer(w, z)] => {
                Weight::in_slot(self.multiplied(v, w, inner)).on(Atom::Outer(u, z))
            }
            [Atom::One, _] | [_, Atom::One] => unreachable!("a product with a number is entrywise"),
        }
    }

    /// uvᵀ, where either may be a number.
    fn outer(&self, u: Slot, v: Slot, shape: Shape) -> Term {
        match shape {
            Shape { width: 1, .. } => Weight::in_slot(v).on(Atom::Array(u)),
            Shape { height: 1, .. } => Weight::in_slot(u).on(Atom::Array(v)),
            _ => Weight::ONE.on(Atom::Outer(u, v)),
        }
    }

    fn multiplied(&mut self, a: Slot, b: Slot, inner: usize) -> Slot {
        let listing = &mut self.listing;
        let length = listing.length(a) / inner * (listing.length(b) / inner);
        let sparse =
            |row: Slot, other: Slot| Some((listing.row(row).filter(|_| self.sparse_rows)?, other));
        match sparse(a, b).or(sparse(b, a)) {
            _ if self.sparse_rows && listing.holds_choices(a) && listing.length(b) == inner => {
                listing.make(Action::ChoiceDots, &[b], length)
            }
            _ if length > 1 => listing.make(Action::Multiply(inner), &[a, b], length),
            Some((row, other)) => listing.make(Action::RowDot(row), &[other], 1),
            None => listing.make(Action::Dot, &[a.min(b), a.max(b)], 1),
        }
    }

    fn is_identity(&self, slot: Slot, order: usize) -> bool {
        let Origin::Constant(id) = self.listing.slots[slot].0 else { return false };
        let entries = self.listing.graph.value(id).map_or(&[][..], |value| value.entries());
        let is_right = |(k, entry): (usize, &f64)| *entry == f64::from(k % (order + 1) == 0);
        entries.len() == order * order && entries.iter().enumerate().all(is_right)
    }
}

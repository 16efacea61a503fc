//! A typed rule that moves x and y along φ and φ' alone, on the tuned kernels for many features.
//!
//! The kernel takes the inner products, moves the vectors, averages and projects. The interpreter works
//! out only the coefficients, so a step on sparse features costs just its non-zeros.

use formula::Recurrence;
use lanes::{Simd, Vector, Wide};
use mdp::Model;

use super::code::{Code, Wanted};
use super::interpreter::{Cursor, Interpreter, Surroundings};
use super::listing::{Action, Listing, Origin, Row, Slot};
use super::lowering::Lowered;
use super::terms::{Atom, Term};
use crate::method::{Standing, Steps};
use crate::rule::{Along, Move, Mover, Seen};

/// Up to so many dense features, the interpreter is faster if it takes the whole step.
const FEW_FEATURES: usize = 24;

/// The kernels know φ and ψ = φ − γφ'. With a smaller γ, finding φ' from those would lose digits.
const LEAST_GAMMA: f64 = 0.01;

/// The code for the coefficients. It is given φᵀx, φ'ᵀx, φᵀy and φ'ᵀy. Its results are, for x and then
/// for y, the share that is kept and the weights of φ and of φ'.
pub(super) struct Coefficients {
    code: Code,
    gamma: f64,
    /// How many numbers the rule remembers besides x and y.
    memory: usize,
    /// Whether x and y are multiplied by anything but 1.
    are_scaled: [bool; 2],
}

impl Coefficients {
    /// Those of a rule, if it has this form and the model has many features.
    pub fn new(lowered: Lowered, recurrence: &Recurrence, model: &Model) -> Option<Self> {
        let Model::Mdp(mdp) = model else { return None };
        let d = mdp.features.width();
        let memory = &recurrence.remembered[2..];
        let has_only_numbers = memory.iter().all(|own| own.start.shape().is_number());
        let are_few = d <= FEW_FEATURES && !lowered.sparse_rows;
        if are_few || mdp.gamma < LEAST_GAMMA || !has_only_numbers || mdp.control.is_some() {
            return None;
        }
        let Lowered { mut listing, nexts, .. } = lowered;
        let mut results = Vec::new();
        let mut are_scaled = [false; 2];
        for (half, sum) in nexts[..2].iter().enumerate() {
            let own = Atom::Array(listing.slot(Origin::Kept(half), d));
            let row_of = |term: &Term| {
                if let Atom::Array(slot) = term.atom { listing.row(slot) } else { None }
            };
            if sum.iter().any(|term| term.atom != own && row_of(term).is_none()) {
                return None;
            }
            let rows = [Row::State, Row::Next].map(|row| {
                sum.iter()
                    .find(|term| row_of(term) == Some(row))
                    .map_or(Atom::One, |term| term.atom)
            });
            let weights = [own, rows[0], rows[1]].map(|atom| listing.weight_of(atom, sum));
            are_scaled[half] = weights[0].is_some();
            results.extend(weights.map(|weight| weight.unwrap_or_else(|| listing.number(1.0))));
        }
        let kept = Vec::from_iter(nexts[2..].iter().map(|sum| listing.added_up(sum, 1, false)));

        // A result must outlast the step, in which a remembered number may change.
        let results = Vec::from_iter(results.into_iter().map(|slot| match listing.slots[slot].0 {
            Origin::Kept(_) => listing.make(Action::Copy, &[slot], 1),
            _ => slot,
        }));
        let origins =
            Vec::from_iter((0..listing.slots.len()).map(|slot| without_vectors(&listing, slot)));
        listing.slots.iter_mut().zip(origins).for_each(|(slot, origin)| slot.0 = origin);
        let needed = listing.needed_by(&[&kept[..], &results].concat());
        if needed.iter().any(|&slot| listing.length(slot) > 1) {
            return None;
        }
        let code = Code::new(listing, Wanted { nexts: &kept, given: 4, results: &results }, model);
        Some(Self { code: code.ok()?, gamma: mdp.gamma, memory: memory.len(), are_scaled })
    }

    /// The mover of one batch.
    pub fn mover<'a>(&'a self, surroundings: &'a Surroundings, batch: Standing) -> Typed<'a> {
        let mut interpreter = Interpreter::new(&self.code, surroundings, [batch.first]);
        let memory = &batch.z[batch.z.len() - self.memory..];
        interpreter.registers.as_flattened_mut()[..self.memory].copy_from_slice(memory);
        Typed { coefficients: self, interpreter }
    }
}

/// A slot's origin once x and y are the kernel's, which gives their products with the rows.
fn without_vectors(listing: &Listing, slot: Slot) -> Origin {
    let product = |row: Option<Row>, iterate: Slot| match listing.slots[iterate].0 {
        Origin::Kept(half @ 0..2) => Some(Origin::Given(2 * half + row? as usize)),
        _ => None,
    };
    let origin = &listing.slots[slot].0;
    let changed = match (origin, listing.operands(slot)) {
        (Origin::Made(Action::RowDot(row), _), &[iterate]) => product(Some(*row), iterate),
        (Origin::Made(Action::Dot, _), &[a, b]) => {
            product(listing.row(a), b).or(product(listing.row(b), a))
        }
        (&Origin::Kept(0..2), _) => Some(Origin::Given(0)),
        (&Origin::Kept(position), _) => Some(Origin::Kept(position - 2)),
        _ => None,
    };
    changed.unwrap_or_else(|| origin.clone())
}

pub(super) struct Typed<'a> {
    coefficients: &'a Coefficients,
    interpreter: Interpreter<'a, 1>,
}

impl Mover for Typed<'_> {
    fn prepare(&mut self, steps: &Steps) {
        self.interpreter.prepare(steps);
    }

    #[inline(always)]
    fn moves<S: Simd>(&mut self, simd: S, steps: &Steps, seen: Seen<S::V>) -> [Move<S::V>; 2] {
        let Coefficients { code, gamma, memory, are_scaled } = self.coefficients;
        let over_gamma = simd.splat(gamma.recip());
        let given = &mut self.interpreter.registers[*memory..][..4];
        for (half, [with_phi, with_psi]) in seen.products.into_iter().enumerate() {
            given[2 * half] = [with_phi.store()];
            given[2 * half + 1] = [((with_phi - with_psi) * over_gamma).store()];
        }
        self.interpreter.step::<S, false>(simd, steps, Cursor::at(seen.position));

        let mut moves = [Move { kept: None, along: Along::NOTHING }; 2];
        for (half, places) in code.results.as_chunks::<3>().0[..2].iter().enumerate() {
            let result = |k: usize| &self.interpreter.registers[places[k].start as usize][0];
            // aφ + bφ' = (a + b/γ)φ − (b/γ)ψ.
            let on_next = simd.load(result(2)) * over_gamma;
            moves[half] = Move {
                kept: if are_scaled[half] { Some(simd.load(result(0))) } else { None },
                along: Along {
                    phi: Some(simd.load(result(1)) + on_next),
                    psi: Some(simd.splat(0.0) - on_next),
                },
            };
        }
        moves
    }

    fn memory(&self) -> &[Wide] {
        &self.interpreter.registers.as_flattened()[..self.coefficients.memory]
    }
}

//! Chains of instructions that rules often have, each as one pass that stores nothing on the way.
//!
//! The links of a chain stay in the listing, and are dropped later if nothing else needs them.

use formula::Entrywise;

use super::listing::{Action, Listing, Origin, Slot};

impl Listing {
    /// An action that does this one together with some that lead up to it, and its operands.
    pub fn fused(&mut self, action: &Action, operands: &[Slot]) -> Option<(Action, Vec<Slot>)> {
        match (action, operands) {
            (Action::Dot, &[a, b]) if a == b => self.squared_distance(a),
            (Action::Each(Entrywise::Over), &[a, b]) if self.length(a) == self.length(b) => {
                self.over_root(a, b)
            }
            _ => None,
        }
    }

    /// The squared norm of u + wv, as in the distance to a solution.
    fn squared_distance(&self, array: Slot) -> Option<(Action, Vec<Slot>)> {
        let operands =
            self.made_by(array, &Action::Combine { has_base: true, factors: vec![1] })?;
        Some((Action::SquaredDistance, operands))
    }

    /// u / (√(wv + a) + b), as in the steps of AdaGrad and Adam. Any of w, a and b may be missing.
    fn over_root(&mut self, numerator: Slot, denominator: Slot) -> Option<(Action, Vec<Slot>)> {
        let (root, outer) = self.without_offset(denominator);
        let radicand = self.made_by(root, &Action::Each(Entrywise::Sqrt))?[0];
        let (scaled, inner) = self.without_offset(radicand);
        let scaling = Action::Combine { has_base: false, factors: vec![1] };
        let weight_and_array =
            self.made_by(scaled, &scaling).unwrap_or_else(|| vec![self.number(1.0), scaled]);
        let offsets = [inner, outer].map(|offset| offset.unwrap_or_else(|| self.number(0.0)));
        Some((Action::OverRoot, [&[numerator], &weight_and_array[..], &offsets].concat()))
    }

    /// An array as it was before a number was added to each of its entries, and that number, if one was.
    fn without_offset(&self, slot: Slot) -> (Slot, Option<Slot>) {
        match self.made_by(slot, &Action::Each(Entrywise::Plus)).as_deref() {
            Some(&[array, number]) if self.length(number) == 1 => (array, Some(number)),
            Some(&[number, array]) if self.length(number) == 1 => (array, Some(number)),
            _ => (slot, None),
        }
    }

    /// The operands of a slot, if this action makes it.
    fn made_by(&self, slot: Slot, action: &Action) -> Option<Vec<Slot>> {
        match &self.slots[slot].0 {
            Origin::Made(own, operands) if own == action => Some(operands.clone()),
            _ => None,
        }
    }
}

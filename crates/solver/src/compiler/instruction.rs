//! Instructions with their registers, and those that are fused into one pass over an iterate.

use std::ops::Range;

use super::listing::Action;
use super::terms::FACTORS_AT_ONCE;

/// Some consecutive registers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Place {
    pub start: u32,
    pub length: u32,
}

impl Place {
    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        // With both under 2³² the end cannot overflow, so a slice takes one bounds check.
        self.start as usize..self.start as usize + self.length as usize
    }
}

/// An array, and the first `count` of some numbers to multiply it by.
#[derive(Clone, Copy)]
pub(super) struct Weighted {
    pub factors: [Place; FACTORS_AT_ONCE],
    pub count: usize,
    pub array: Place,
}

/// What else a pass that adds to an iterate does.
#[derive(Clone, Copy)]
pub(super) struct Upkeep {
    /// The iterate's sum, and the weight with which its old value joins that.
    pub sum: Place,
    pub weight: Place,
    /// The radius of the ball that its new value is projected on.
    pub radius: f64,
}

/// A sum of weighted numbers, which needs none of the loops of one of arrays.
pub(super) struct NumberSum {
    pub to: Place,
    pub base: Option<Place>,
    pub terms: Vec<Weighted>,
}

/// The most frequent ones are taken apart beforehand, so that each is one jump away.
#[repr(u8)]
pub(super) enum Instruction {
    Combine1 { to: Place, terms: [Weighted; 1] },
    Combine2 { to: Place, terms: [Weighted; 2] },
    Combine3 { to: Place, terms: [Weighted; 3] },
    Add1 { to: Place, base: Place, terms: [Weighted; 1] },
    Add2 { to: Place, base: Place, terms: [Weighted; 2] },
    Add3 { to: Place, base: Place, terms: [Weighted; 3] },
    Move1 { to: Place, upkeep: Upkeep, terms: [Weighted; 1] },
    Move2 { to: Place, upkeep: Upkeep, terms: [Weighted; 2] },
    Move3 { to: Place, upkeep: Upkeep, terms: [Weighted; 3] },
    Sum(NumberSum),
    Dot { to: Place, a: Place, b: Place },
    Copy { to: Place, from: Place },
    Other(Placed),
}

/// An action with the registers that it writes and reads.
pub(super) struct Placed {
    pub action: Action,
    pub to: Place,
    pub from: Vec<Place>,
}

impl Placed {
    /// Its base and its terms, if it combines arrays.
    fn terms(&self) -> Option<(Option<Place>, Vec<Weighted>)> {
        let Action::Combine { has_base, factors } = &self.action else { return None };
        let mut operands = self.from.iter().copied();
        let base = if *has_base { operands.next() } else { None };
        let term = |&count: &usize| {
            let own = Vec::from_iter(operands.by_ref().take(count + 1));
            Weighted {
                factors: std::array::from_fn(|k| own[k.min(count)]),
                count,
                array: own[count],
            }
        };
        Some((base, factors.iter().map(term).collect()))
    }

    /// Its terms, if it adds them to an array in place.
    fn added(&self) -> Option<Vec<Weighted>> {
        self.terms().filter(|(base, _)| *base == Some(self.to)).map(|(_, terms)| terms)
    }

    fn instruction(self, upkeep: Option<Upkeep>) -> Instruction {
        let to = self.to;
        let Some((base, terms)) = self.terms() else {
            return match (&self.action, &self.from[..]) {
                (Action::Dot, &[a, b]) => Instruction::Dot { to, a, b },
                (Action::Copy, &[from]) => Instruction::Copy { to, from },
                _ => Instruction::Other(self),
            };
        };
        match (upkeep, base, &terms[..]) {
            (None, ..) if to.length == 1 => Instruction::Sum(NumberSum { to, base, terms }),
            (Some(upkeep), _, &[a]) => Instruction::Move1 { to, upkeep, terms: [a] },
            (Some(upkeep), _, &[a, b]) => Instruction::Move2 { to, upkeep, terms: [a, b] },
            (Some(upkeep), _, &[a, b, c]) => Instruction::Move3 { to, upkeep, terms: [a, b, c] },
            (_, Some(base), &[a]) => Instruction::Add1 { to, base, terms: [a] },
            (_, Some(base), &[a, b]) => Instruction::Add2 { to, base, terms: [a, b] },
            (_, Some(base), &[a, b, c]) => Instruction::Add3 { to, base, terms: [a, b, c] },
            (_, None, &[a]) => Instruction::Combine1 { to, terms: [a] },
            (_, None, &[a, b]) => Instruction::Combine2 { to, terms: [a, b] },
            (_, None, &[a, b, c]) => Instruction::Combine3 { to, terms: [a, b, c] },
            _ => unreachable!("an instruction has one to three terms"),
        }
    }
}

/// The instructions of some actions. `weight` is the register of the average's weight, if there is one.
///
/// Adding an iterate to its sum waits for the pass that moves the iterate, and projecting it is done in that
/// pass too.
pub(super) fn instructions(mut actions: Vec<Placed>, weight: Option<Place>) -> Vec<Instruction> {
    let mut instructions = Vec::new();
    // Each iterate whose sum is waiting, with that sum.
    let mut waiting: Vec<(Place, Upkeep)> = Vec::new();
    actions.reverse();
    while let Some(action) = actions.pop() {
        if let Some(&[Weighted { factors: [factor, ..], count: 1, array }]) =
            action.added().as_deref()
            && Some(factor) == weight
            && actions.iter().rfind(|later| later.to == array).and_then(Placed::added).is_some()
        {
            waiting.push((array, Upkeep { sum: action.to, weight: factor, radius: f64::INFINITY }));
            continue;
        }
        let position = waiting.iter().position(|(iterate, _)| *iterate == action.to);
        let mut upkeep = position.map(|position| waiting.remove(position).1);
        if let Some(upkeep) = &mut upkeep
            && let Some(&Placed { action: Action::Project(radius), to, ref from }) = actions.last()
            && [to, from[0]] == [action.to; 2]
        {
            upkeep.radius = radius;
            actions.pop();
        }
        instructions.push(action.instruction(upkeep));
    }
    instructions
}

//! A step as a list of instructions, each of which writes a slot of its own.

use std::sync::Arc;

use formula::{Entrywise, Graph, Id, Law, Operation, Shape};

/// The position of a value in a listing. Its entries lie row by row.
pub(super) type Slot = usize;

/// φ or φ'.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Row {
    State,
    Next,
}

/// What an instruction does with its operands. Each entry is a vector, with a trajectory in each lane.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    /// A sum of weighted arrays. The operands are an array to add them to, if there is a base, and then for
    /// each term so many numbers to multiply, and its array.
    Combine { has_base: bool, factors: Vec<usize> },
    /// The product of two or three numbers.
    Product,
    /// The inner product of two arrays.
    Dot,
    /// The squared norm of u + wv, from the operands u, w and v.
    SquaredDistance,
    /// u / (√(wv + a) + b) entry by entry, from the operands u, w, v, a and b.
    OverRoot,
    /// The product of two matrices that have so many columns and rows in common.
    Multiply(usize),
    /// M + auvᵀ, from the operands M, a, u and v.
    AddOuter,
    /// The inner product of a sparse row with an array.
    RowDot(Row),
    /// The inner product of an array with the sparse row of each action in the next state.
    ChoiceDots,
    /// The unit column at an array's first largest entry.
    Greedy,
    /// v + aφ for a sparse row φ, from the operands v and a.
    AddRow(Row),
    /// A function, entry by entry. An operand with one entry serves for all.
    Each(Entrywise),
    /// The entries of an array, taken together by a function of two numbers.
    Fold(Entrywise),
    /// An array as it is.
    Copy,
    /// The entries of an array at some positions.
    Pick(Arc<[usize]>),
    /// A vector, shortened to a radius if it is longer.
    Project(f64),
    /// The random numbers of the call with this position.
    Random(Law, usize),
    /// x's step size for side 0, or y's, at the t that the operand gives.
    StepSize(usize),
    /// Any other operation, one lane at a time, with the shape of its value and those of its operands.
    LaneByLane(Operation, Shape, Vec<Shape>),
}

impl Action {
    /// Whether its value may be written over the operand with this position.
    pub fn can_overwrite(&self, operand: usize) -> bool {
        match self {
            Self::Multiply(_) | Self::Pick(_) | Self::ChoiceDots => false,
            Self::AddOuter | Self::AddRow(_) => operand == 0,
            _ => true,
        }
    }
}

/// A number that depends on t alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Timed {
    /// A node of the graph.
    Node(Id),
    /// The weight of the iterate in the average.
    Weight,
    /// W, the sum of those weights so far, this step's included.
    TotalWeight,
}

/// Where a slot's value comes from.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Origin {
    /// It lasts from step to step, and has this position among those that do.
    Kept(usize),
    /// It is a node of the graph that is known before the run.
    Constant(Id),
    /// It is a node that depends on the sample alone, and so is looked up.
    OfSample(Id),
    /// It is a number that depends on t alone, and so is worked out once for all lanes.
    OfTime(Timed),
    /// A kernel writes it before the instructions run. It has this position among those.
    Given(usize),
    /// It is made by an instruction from other slots.
    Made(Action, Vec<Slot>),
}

/// The slots of one step, each after those that it is made from.
#[derive(Clone)]
pub(super) struct Listing {
    pub graph: Graph,
    /// Each slot's origin, and its number of entries.
    pub slots: Vec<(Origin, usize)>,
    /// Whether a sum of φ and φ' with fixed weights is looked up as one row.
    pub joins_rows: bool,
}

impl Listing {
    /// The slot with this origin, which is added if it is new.
    pub fn slot(&mut self, origin: Origin, length: usize) -> Slot {
        let new = (origin, length);
        self.slots.iter().position(|known| *known == new).unwrap_or_else(|| {
            self.slots.push(new);
            self.slots.len() - 1
        })
    }

    /// The slot that an instruction writes.
    pub fn make(&mut self, action: Action, operands: &[Slot], length: usize) -> Slot {
        let (action, operands) = self.fused(&action, operands).unwrap_or((action, operands.into()));
        self.slot(Origin::Made(action, operands), length)
    }

    /// The slot of a number that is known.
    pub fn number(&mut self, number: f64) -> Slot {
        let id = self.graph.constant(number.into());
        self.slot(Origin::Constant(id), 1)
    }

    pub fn length(&self, slot: Slot) -> usize {
        self.slots[slot].1
    }

    pub fn operands(&self, slot: Slot) -> &[Slot] {
        if let Origin::Made(_, operands) = &self.slots[slot].0 { operands } else { &[] }
    }

    /// Which row of the features a slot is, if it is one.
    pub fn row(&self, slot: Slot) -> Option<Row> {
        let Origin::OfSample(id) = self.slots[slot].0 else { return None };
        match self.graph[id].source {
            formula::Source::Sample("phi") => Some(Row::State),
            formula::Source::Sample("phi_next") => Some(Row::Next),
            _ => None,
        }
    }

    /// Whether a slot holds the rows of the next state's actions.
    pub fn holds_choices(&self, slot: Slot) -> bool {
        matches!(self.slots[slot].0, Origin::OfSample(id) if self.graph[id].source == formula::Source::Sample("Phi_next"))
    }

    /// The slots that some others are made from, those included, in order.
    pub fn needed_by(&self, roots: &[Slot]) -> Vec<Slot> {
        let mut is_needed = vec![false; self.slots.len()];
        roots.iter().for_each(|&root| is_needed[root] = true);
        for slot in (0..self.slots.len()).rev() {
            if is_needed[slot] {
                self.operands(slot).iter().for_each(|&operand| is_needed[operand] = true);
            }
        }
        (0..self.slots.len()).filter(|&slot| is_needed[slot]).collect()
    }
}

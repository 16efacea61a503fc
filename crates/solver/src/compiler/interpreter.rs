//! Runs a rule's code over some batches of trajectories.

use formula::{Operation, Shape, Source, Value};
use lanes::{LANES, Simd, Wide};
use sampler::Samples;

use super::arithmetic::Registers;
use super::code::Code;
use super::instruction::{Instruction, Place, Placed};
use super::listing::{Action, Row, Timed};
use crate::method::Steps;
use crate::noise::Noise;
use crate::step_formula::StepSizes;

/// What a rule needs of its run, besides the samples and the sizes of the steps at t.
#[derive(Clone)]
pub struct Surroundings {
    /// The run's seed, for the rule's own random numbers.
    pub seed: u64,
    /// x's step sizes and y's, for a rule that asks for them at another time than t.
    pub step_sizes: [StepSizes; 2],
    /// What [`Sizes::dual`](crate::Sizes::dual) is multiplied by.
    pub dual_ratio: f64,
}

/// Where the code is run among some steps.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    /// The position of the step, and that of the sample among those of all the steps.
    pub step: usize,
    pub sample: usize,
    /// The position of the sample within its own step.
    pub member: usize,
}

impl Cursor {
    /// The way from one step to the next, where each has one sample.
    pub const NEXT: Self = Self::at(1);

    /// At one of some steps that each have one sample.
    pub const fn at(step: usize) -> Self {
        Self { step, sample: step, member: 0 }
    }

    #[inline(always)]
    pub fn plus(self, stride: Self) -> Self {
        Self {
            step: self.step + stride.step,
            sample: self.sample + stride.sample,
            member: self.member + stride.member,
        }
    }
}

/// A rule's code, with its registers for G batches.
pub(super) struct Interpreter<'a, const G: usize> {
    code: &'a Code,
    surroundings: &'a Surroundings,
    /// The index of each batch's first trajectory.
    firsts: [u64; G],
    pub registers: Vec<[Wide; G]>,
    /// For each register that depends on t alone, its value in each of the steps at hand.
    of_time: Vec<Vec<f64>>,
    /// The sum of the average's weights, up to the end of those steps.
    pub total_weight: f64,
}

impl<'a, const G: usize> Interpreter<'a, G> {
    /// One whose kept values are all 0.
    pub fn new(code: &'a Code, surroundings: &'a Surroundings, firsts: [u64; G]) -> Self {
        let mut registers = vec![[Wide::ZERO; G]; code.registers];
        for &(register, constant) in &code.constants {
            registers[register] = [Wide::splat(constant); G];
        }
        Self { code, surroundings, firsts, registers, of_time: Vec::new(), total_weight: 0.0 }
    }

    /// Works out all that depends on t alone, for some steps.
    pub fn prepare(&mut self, &Steps { done, drawn, sizes }: &Steps) {
        let Code { graph, of_time, .. } = self.code;
        let Surroundings { step_sizes, dual_ratio, .. } = self.surroundings;
        let node = |(_, timed): &(usize, Timed)| {
            if let Timed::Node(id) = timed { Some(*id) } else { None }
        };
        let ids = Vec::from_iter(of_time.iter().filter_map(node));
        let columns =
            graph.tabulate(&ids, drawn.count(), &|vertex, rows, t, to| match vertex.source {
                Source::StepSize(side) if graph[vertex.parts[0]].source != Source::Time => {
                    to.extend(t.iter().map(|&t| step_sizes[side].within_run(t)))
                }
                Source::StepSize(0) => to.extend(&sizes.alpha[rows]),
                Source::StepSize(_) => {
                    to.extend(sizes.dual[rows].iter().map(|dual| dual * dual_ratio))
                }
                Source::Tabulated(ref table) => to.extend(&table[done as usize..][rows]),
                _ => to.extend(rows.map(|row| (done + 1 + row as u64) as f64)),
            });
        let mut columns = columns.into_iter();
        let totals = Vec::from_iter(sizes.weight.iter().map(|weight| {
            self.total_weight += weight;
            self.total_weight
        }));
        let column = |(_, timed): &(usize, Timed)| match timed {
            Timed::Node(_) => columns.next().expect("each node has a column"),
            Timed::Weight => sizes.weight.into(),
            Timed::TotalWeight => totals.clone(),
        };
        self.of_time = of_time.iter().map(column).collect();
    }

    /// Runs the code once, at a place among the steps that it was prepared for.
    ///
    /// The loops over arrays are most of this function. A caller whose code has only numbers does without them.
    #[inline(always)]
    pub fn step<S: Simd, const HAS_ARRAYS: bool>(
        &mut self,
        simd: S,
        steps: &Steps,
        cursor: Cursor,
    ) {
        let code = self.code;
        code.records.look_up(simd, &steps.drawn, cursor.sample, &mut self.registers);
        for (&(register, _), column) in code.of_time.iter().zip(&self.of_time) {
            self.registers[register] = [Wide::splat(column[cursor.step]); G];
        }
        let mut registers = Registers::new(simd, &mut self.registers);
        for instruction in &code.instructions {
            match instruction {
                Instruction::Dot { to, a, b } => registers.set_number(*to, registers.dot(*a, *b)),
                Instruction::Sum(sum) => registers.add_up(sum),
                Instruction::Copy { to, from } => {
                    self.registers.copy_within(from.range(), to.start as usize);
                    registers = Registers::new(simd, &mut self.registers);
                }
                Instruction::Other(placed) if registers.try_with_vectors::<HAS_ARRAYS>(placed) => {}
                Instruction::Other(placed) => {
                    self.without_vectors(placed, steps, cursor);
                    registers = Registers::new(simd, &mut self.registers);
                }
                _ if !HAS_ARRAYS => unreachable!("the code has only numbers"),
                Instruction::Combine1 { to, terms } => registers.combine(*to, None, terms),
                Instruction::Combine2 { to, terms } => registers.combine(*to, None, terms),
                Instruction::Combine3 { to, terms } => registers.combine(*to, None, terms),
                Instruction::Add1 { to, base, terms } => registers.combine(*to, Some(*base), terms),
                Instruction::Add2 { to, base, terms } => registers.combine(*to, Some(*base), terms),
                Instruction::Add3 { to, base, terms } => registers.combine(*to, Some(*base), terms),
                Instruction::Move1 { to, upkeep, terms } => {
                    registers.move_iterate(*to, upkeep, terms)
                }
                Instruction::Move2 { to, upkeep, terms } => {
                    registers.move_iterate(*to, upkeep, terms)
                }
                Instruction::Move3 { to, upkeep, terms } => {
                    registers.move_iterate(*to, upkeep, terms)
                }
            }
        }
    }

    /// The actions that are no arithmetic on whole vectors.
    #[inline(never)]
    fn without_vectors(&mut self, placed: &Placed, steps: &Steps, cursor: Cursor) {
        let samples = std::array::from_fn(|batch| &steps.drawn.0[batch][cursor.sample]);
        let t = steps.done + 1 + cursor.step as u64;
        let Placed { action, to, from } = placed;
        let lanes = (0..G).flat_map(|batch| (0..LANES).map(move |lane| (batch, lane)));
        match *action {
            Action::Pick(ref positions) => {
                for (to, position) in to.range().zip(positions.iter()) {
                    self.registers[to] = self.registers[from[0].start as usize + position];
                }
            }
            Action::RowDot(row) => self.row_dot(row, *to, from[0], samples),
            Action::ChoiceDots => self.choice_dots(*to, from[0], samples),
            Action::Greedy => self.greedy(*to, from[0]),
            Action::AddRow(row) => self.add_row(row, *to, [from[0], from[1]], samples),
            Action::Random(law, call) => lanes.for_each(|(batch, lane)| {
                let trajectory = self.firsts[batch] + lane as u64;
                let mut noise = Noise::new(
                    law,
                    self.surroundings.seed,
                    trajectory,
                    t,
                    Noise::call_of(call, cursor.member),
                );
                self.registers[to.range()]
                    .iter_mut()
                    .for_each(|to| to[batch].0[lane] = noise.draw());
            }),
            Action::StepSize(side) => lanes.for_each(|(batch, lane)| {
                let t = self.registers[from[0].start as usize][batch].0[lane];
                let size = self.surroundings.step_sizes[side].within_run(t);
                self.registers[to.start as usize][batch].0[lane] = size;
            }),
            Action::LaneByLane(operation, shape, ref shapes) => lanes.for_each(|at| {
                self.apply(
                    operation,
                    (*to, shape),
                    from.iter().copied().zip(shapes.iter().copied()),
                    at,
                )
            }),
            _ => unreachable!("any other is done with vectors"),
        }
    }

    fn row_dot(&mut self, row: Row, to: Place, array: Place, samples: [&Samples; G]) {
        let array = &self.registers[array.range()];
        let mut products = [Wide::ZERO; G];
        for (batch, samples) in samples.iter().enumerate() {
            for (lane, &sample) in samples.iter().enumerate() {
                for &(j, feature) in self.code.records.non_zeros(row, sample) {
                    products[batch].0[lane] += feature * array[j][batch].0[lane];
                }
            }
        }
        self.registers[to.start as usize] = products;
    }

    fn choice_dots(&mut self, to: Place, array: Place, samples: [&Samples; G]) {
        for (batch, samples) in samples.iter().enumerate() {
            for (lane, &sample) in samples.iter().enumerate() {
                for (to, non_zeros) in to.range().zip(self.code.records.choices(sample)) {
                    let array = &self.registers[array.range()];
                    let term = |sum: f64, &(j, feature): &(usize, f64)| {
                        sum + feature * array[j][batch].0[lane]
                    };
                    self.registers[to][batch].0[lane] = non_zeros.iter().fold(0.0, term);
                }
            }
        }
    }

    /// The unit column at the first largest entry, or NaN throughout if an entry is NaN.
    fn greedy(&mut self, to: Place, array: Place) {
        for batch in 0..G {
            let mut best = self.registers[array.start as usize][batch].0;
            let mut places = [0; LANES];
            for (place, entry) in self.registers[array.range()].iter().enumerate().skip(1) {
                for (lane, &value) in entry[batch].0.iter().enumerate() {
                    let is_better = value > best[lane] || value.is_nan();
                    best[lane] = if is_better { value } else { best[lane] };
                    places[lane] = if is_better { place } else { places[lane] };
                }
            }
            for (place, to) in self.registers[to.range()].iter_mut().enumerate() {
                let entry = |lane: usize| {
                    if best[lane].is_nan() { f64::NAN } else { f64::from(places[lane] == place) }
                };
                to[batch] = Wide(lanes::each(entry));
            }
        }
    }

    fn add_row(&mut self, row: Row, to: Place, [base, weight]: [Place; 2], samples: [&Samples; G]) {
        let weights = self.registers[weight.start as usize];
        if to != base {
            self.registers.copy_within(base.range(), to.start as usize);
        }
        let to = &mut self.registers[to.range()];
        for (batch, samples) in samples.iter().enumerate() {
            for (lane, &sample) in samples.iter().enumerate() {
                for &(j, feature) in self.code.records.non_zeros(row, sample) {
                    to[j][batch].0[lane] += feature * weights[batch].0[lane];
                }
            }
        }
    }

    /// An operation of the language, on the values that one lane of one batch holds.
    fn apply(
        &mut self,
        operation: Operation,
        (to, shape): (Place, Shape),
        operands: impl Iterator<Item = (Place, Shape)>,
        (batch, lane): (usize, usize),
    ) {
        let value = |(place, shape): (Place, Shape)| {
            Value::from_fn(shape, |j| self.registers[place.start as usize + j][batch].0[lane])
        };
        let result = operation.apply_or_nan(shape, &Vec::from_iter(operands.map(value)));
        for (to, entry) in self.registers[to.range()].iter_mut().zip(result.entries()) {
            to[batch].0[lane] = *entry;
        }
    }
}

//! The kernel for any rule: the interpreter takes the whole step, with the average and the projection.

use std::ops::Range;

use formula::Recurrence;
use lanes::{Isa, Simd, Task, Wide};
use mdp::Model;

use super::code::{Code, Wanted};
use super::interpreter::{Cursor, Interpreter, Surroundings};
use super::listing::{Action, Listing, Origin, Slot, Timed};
use super::lowering::Lowered;
use super::terms::{Atom, Term, Weight};
use crate::method::{CREW, Kernel, Standing, Steps};

/// The code of a whole step.
///
/// It keeps what the rule remembers, and then a sum for x and one for y.
/// An iterate that stays still, or moves along sparse rows alone, is not added to its sum at every step.
/// With W the sum of the weights, it holds Σwz − Wz instead, which changes only where z does.
pub(super) struct Whole {
    pub code: Code,
    /// The entries of all that the rule remembers.
    remembered: usize,
    /// For each entry of z, whether its sum lacks Wz.
    is_deferred: Vec<bool>,
    /// If the code only adds up the changes that its samples would make, the names that can change.
    changing: Vec<Changing>,
}

/// A name whose changes are added up, in registers of their own after the sums.
struct Changing {
    entries: Range<usize>,
    /// The radius of its ball, if it is an iterate.
    radius: Option<f64>,
}

/// The bytes that a crew's registers may take of the first two levels of the cache. The tables need the rest.
const FIRST_LEVEL: usize = 20 << 10;
const SECOND_LEVEL: usize = 256 << 10;

/// The largest crew for a processor whose own registers hold so many vectors. An instruction keeps about
/// four in them for each batch.
const fn largest_crew(vectors: usize) -> usize {
    if vectors / 4 < CREW { vectors / 4 } else { CREW }
}

/// The entries of each name that a rule remembers.
fn lengths(recurrence: &Recurrence) -> Vec<usize> {
    recurrence.remembered.iter().map(|own| own.start.entries().len()).collect()
}

/// The sum of the iterate with this position, once its value before the step has joined it.
fn next_sum(listing: &mut Listing, recurrence: &Recurrence, position: usize) -> Slot {
    let length = recurrence.remembered[position].start.entries().len();
    let weight = listing.slot(Origin::OfTime(Timed::Weight), 1);
    let old = listing.slot(Origin::Kept(position), length);
    let old_sum = listing.slot(Origin::Kept(recurrence.remembered.len() + position), length);
    let mut sum = vec![listing.term(old_sum)];
    sum.extend(listing.scaled(&[listing.term(old)], &Weight::in_slot(weight)));
    listing.added_up(&sum, length, false)
}

impl Whole {
    /// The listing to lower a step into. It begins with the iterates' sums, so that nothing needs an old
    /// iterate once a watch has asked for the new one.
    pub fn listing(recurrence: &Recurrence, iterates: usize, joins_rows: bool) -> Listing {
        let mut listing =
            Listing { graph: recurrence.graph.clone(), slots: Vec::new(), joins_rows };
        for position in 0..iterates {
            next_sum(&mut listing, recurrence, position);
        }
        listing
    }

    /// `radii` has the radius of each iterate's ball.
    pub fn new(
        lowered: Lowered,
        recurrence: &Recurrence,
        model: &Model,
        radii: &[f64],
    ) -> Result<Self, String> {
        let Lowered { mut listing, nexts, sparse_rows } = lowered;
        let lengths = lengths(recurrence);
        let count = lengths.len();
        let total = listing.slot(Origin::OfTime(Timed::TotalWeight), 1);

        let mut sums = Vec::new();
        let mut is_deferred = Vec::new();
        for (k, &radius) in radii.iter().enumerate() {
            let old = listing.slot(Origin::Kept(k), lengths[k]);
            let old_sum = listing.slot(Origin::Kept(count + k), lengths[k]);
            let is_row =
                |term: &Term| matches!(term.atom, Atom::Array(row) if listing.row(row).is_some());
            let (rows, others): (Vec<Term>, Vec<Term>) = nexts[k].iter().cloned().partition(is_row);
            let adds_rows = matches!(&others[..], [own] if own.weight == Weight::ONE && own.atom == Atom::Array(old));
            let defers = !recurrence.moves(k) || adds_rows && sparse_rows && radius.is_infinite();
            sums.push(if !defers {
                next_sum(&mut listing, recurrence, k)
            } else if rows.is_empty() {
                old_sum
            } else {
                let mut sum = vec![listing.term(old_sum)];
                sum.extend(
                    listing.scaled(&rows, &Weight { constant: -1.0, ..Weight::in_slot(total) }),
                );
                listing.added_up(&sum, lengths[k], sparse_rows)
            });
            is_deferred.extend(vec![defers; lengths[k]]);
        }

        let mut kept: Vec<Slot> = Vec::new();
        for (k, next) in nexts.iter().enumerate() {
            let slot = listing.added_up(next, lengths[k], sparse_rows);
            kept.push(
                match radii.get(k).filter(|radius| radius.is_finite() && recurrence.moves(k)) {
                    Some(&radius) => listing.make(Action::Project(radius), &[slot], lengths[k]),
                    None => slot,
                },
            );
        }
        kept.extend(sums);
        let code = Code::new(listing, Wanted { nexts: &kept, given: 0, results: &[] }, model)?;
        Ok(Self { code, remembered: lengths.iter().sum(), is_deferred, changing: Vec::new() })
    }

    /// The code that leaves every name as it is, and adds up what the step would change of it. So a rule that
    /// moves one entry of x costs one entry for each sample.
    pub fn adding_changes(
        lowered: Lowered,
        recurrence: &Recurrence,
        model: &Model,
        radii: &[f64],
    ) -> Result<Self, String> {
        let Lowered { mut listing, nexts, sparse_rows } = lowered;
        let lengths = lengths(recurrence);
        let still = lengths.iter().chain(&lengths[..radii.len()]).enumerate();
        let mut kept =
            Vec::from_iter(still.map(|(k, &length)| listing.slot(Origin::Kept(k), length)));
        let mut is_deferred = Vec::new();
        let mut changing = Vec::new();
        let mut first = 0;
        for (k, mut change) in nexts.into_iter().enumerate() {
            let old = listing.term(kept[k]);
            match change.iter().position(|term| term.weight == old.weight && term.atom == old.atom)
            {
                Some(own) => drop(change.remove(own)),
                None => change.extend(listing.scaled(&[old], &Weight::of(-1.0))),
            }
            let so_far = listing.slot(Origin::Kept(kept.len()), lengths[k]);
            kept.push(match change.is_empty() {
                true => so_far,
                false => listing.added_up(
                    &[vec![listing.term(so_far)], change].concat(),
                    lengths[k],
                    sparse_rows,
                ),
            });
            let entries = first..first + lengths[k];
            first = entries.end;
            is_deferred
                .extend(entries.clone().filter(|_| k < radii.len()).map(|_| !recurrence.moves(k)));
            changing.extend(
                recurrence.moves(k).then(|| Changing { entries, radius: radii.get(k).copied() }),
            );
        }
        let code = Code::new(listing, Wanted { nexts: &kept, given: 0, results: &[] }, model)?;
        Ok(Self { code, remembered: first, is_deferred, changing })
    }

    /// How many batches it is fastest with.
    pub fn crew(&self, isa: Isa) -> usize {
        let bytes = self.code.registers * size_of::<Wide>();
        let by_cache = match bytes {
            _ if CREW * bytes <= FIRST_LEVEL => CREW,
            _ if 2 * bytes <= SECOND_LEVEL => 2,
            _ => 1,
        };
        by_cache.min(largest_crew(isa.registers()))
    }

    /// A kernel for up to G batches.
    pub fn running<'a, const G: usize>(
        &'a self,
        surroundings: &'a Surroundings,
        isa: Isa,
        batches: &[Standing],
    ) -> Running<'a, G> {
        let batches: [Standing; G] = std::array::from_fn(|k| batches[k.min(batches.len() - 1)]);
        let mut interpreter =
            Interpreter::new(&self.code, surroundings, batches.map(|batch| batch.first));
        for (j, register) in interpreter.registers[..self.remembered].iter_mut().enumerate() {
            *register = batches.map(|batch| batch.z[j]);
        }
        Running { whole: self, isa, interpreter }
    }
}

pub(super) struct Running<'a, const G: usize> {
    whole: &'a Whole,
    isa: Isa,
    interpreter: Interpreter<'a, G>,
}

impl<const G: usize> Running<'_, G> {
    /// Gets ready for some steps.
    pub fn prepare(&mut self, steps: &Steps) {
        self.interpreter.prepare(steps);
    }

    /// Runs the code so many times, from one place among those steps, and a stride further each time.
    pub fn run(&mut self, steps: &Steps, first: Cursor, stride: Cursor, count: usize) {
        self.isa.run(Run { interpreter: &mut self.interpreter, steps, first, stride, count });
    }

    /// The remembered number with this position.
    #[inline(always)]
    pub fn value(&self, entry: usize) -> [Wide; G] {
        self.interpreter.registers[entry]
    }

    /// Changes that between two steps, when the average's weights add up to `total_weight`.
    #[inline(always)]
    pub fn set(&mut self, entry: usize, value: [Wide; G], total_weight: f64) {
        let registers = &mut self.interpreter.registers;
        let old = std::mem::replace(&mut registers[entry], value);
        if self.whole.is_deferred.get(entry) == Some(&true) {
            for (batch, sum) in registers[self.whole.remembered + entry].iter_mut().enumerate() {
                *sum = *sum - Wide::splat(total_weight) * (value[batch] - old[batch]);
            }
        }
    }

    /// Ends a step whose changes were added up. The iterates join their sums with this weight, and are then
    /// changed and projected.
    pub fn add_changes(&mut self, weight: f64) {
        let Whole { remembered, ref is_deferred, ref changing, .. } = *self.whole;
        let (z, rest) = self.interpreter.registers.split_at_mut(remembered);
        let (sums, changes) = rest.split_at_mut(is_deferred.len());
        for Changing { entries, radius } in changing {
            let z = z[entries.clone()].as_flattened_mut();
            if radius.is_some() {
                let sums = sums[entries.clone()].as_flattened_mut().iter_mut();
                sums.zip(&*z).for_each(|(sum, &old)| *sum = *sum + Wide::splat(weight) * old);
            }
            let changes = changes[entries.clone()].as_flattened_mut();
            z.iter_mut().zip(changes).for_each(|(z, change)| *z = *z + std::mem::take(change));
            radius
                .iter()
                .filter(|radius| radius.is_finite())
                .for_each(|&radius| project::<G>(z, radius));
        }
    }
}

/// Shortens each of G batches of vectors to a radius. Their entries take turns.
fn project<const G: usize>(entries: &mut [Wide], radius: f64) {
    for batch in 0..G {
        let squares = entries.iter().skip(batch).step_by(G).fold(Wide::ZERO, |sum, &z| sum + z * z);
        let factor = |square: f64| {
            if square > radius * radius { radius / square * square.sqrt() } else { 1.0 }
        };
        let factors = Wide(squares.0.map(factor));
        entries.iter_mut().skip(batch).step_by(G).for_each(|z| *z = *z * factors);
    }
}

impl<const G: usize> Kernel for Running<'_, G> {
    fn advance(&mut self, steps: Steps) {
        self.prepare(&steps);
        self.run(&steps, Cursor::at(0), Cursor::NEXT, steps.drawn.count());
    }

    fn read(&self, batch: usize) -> [Vec<Wide>; 2] {
        let Whole { remembered, is_deferred, .. } = self.whole;
        let (z, sums) = self.interpreter.registers.split_at(*remembered);
        let total = Wide::splat(self.interpreter.total_weight);
        let sum = |(j, &is_deferred): (usize, &bool)| {
            if is_deferred { sums[j][batch] + total * z[j][batch] } else { sums[j][batch] }
        };
        [z.iter().map(|z| z[batch]).collect(), is_deferred.iter().enumerate().map(sum).collect()]
    }

    fn clear_sum(&mut self) {
        let Whole { remembered, is_deferred, .. } = self.whole;
        self.interpreter.registers[*remembered..][..is_deferred.len()].fill([Wide::ZERO; G]);
        self.interpreter.total_weight = 0.0;
    }
}

struct Run<'a, 'b, const G: usize> {
    interpreter: &'a mut Interpreter<'b, G>,
    steps: &'a Steps<'a>,
    first: Cursor,
    stride: Cursor,
    count: usize,
}

impl<const G: usize> Task for Run<'_, '_, G> {
    #[inline(always)]
    fn run<S: Simd>(self, simd: S) {
        if const { G > largest_crew(S::REGISTERS) } {
            unreachable!("no such crew is formed, and so none is compiled");
        }
        let mut cursor = self.first;
        for _ in 0..self.count {
            self.interpreter.step::<S, true>(simd, self.steps, cursor);
            cursor = cursor.plus(self.stride);
        }
    }
}

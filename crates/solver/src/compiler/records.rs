//! What a step looks up by its sample.
//!
//! A small model has one record for each sample, with the features in it. A larger one keeps those by state.

use std::sync::Arc;

use formula::{Id, Source};
use lanes::{LANES, Simd, Wide, each};
use linalg::Matrix;
use mdp::{Mdp, Model};

use super::code::Layout;
use super::instruction::Place;
use super::listing::{Action, Listing, Origin, Row, Slot};
use super::rows::Rows;
use crate::kernel::{SparseFeatures, are_sparse, rows_with_end};
use crate::method::Drawn;
use crate::sample_words::sample_word;

/// The most numbers of features that are repeated for each sample. They stay in the second-level cache.
const REPEATED: usize = 1 << 16;

/// A table, and the registers that one of its rows goes to.
struct Table {
    rows: Arc<Rows>,
    /// The number of each sample's row, unless each has its own.
    numbers: Option<Vec<u32>>,
    to: Place,
}

pub(super) struct Records {
    tables: Vec<Table>,
    /// The features' non-zeros, with each sample's state and next state, if an instruction needs them.
    sparse: Option<(SparseFeatures, [Vec<u32>; 2])>,
    /// The row of each action in each sample's next state, if an instruction needs those.
    choices: Option<Choices>,
}

struct Choices {
    actions: usize,
    /// The row of each action in each state, and then at the end of an episode.
    rows: Vec<u32>,
    next_states: Vec<u32>,
}

impl Choices {
    fn new(mdp: &Mdp) -> Option<Self> {
        let control = mdp.control.as_ref()?;
        let ended = std::iter::repeat_n(mdp.features.height(), mdp.actions);
        let rows = (0..mdp.states()).flat_map(|state| control.choices(state)).chain(ended);
        let next_state = |step| mdp.next_state(step).unwrap_or(mdp.states()) as u32;
        Some(Self {
            actions: mdp.actions,
            rows: rows.map(|row| row as u32).collect(),
            next_states: mdp.steps.iter().map(next_state).collect(),
        })
    }
}

/// Whether a model is small enough for each sample's record to hold its features.
pub(super) fn hold_features(mdp: &Mdp) -> bool {
    let rows = 1 + if mdp.control.is_some() { mdp.actions } else { 1 };
    rows * mdp.features.width() * mdp.steps.len() <= REPEATED && !are_sparse(&mdp.features)
}

impl Records {
    /// The tables of some slots with their nodes. Each is given its place.
    pub fn new(
        listing: &Listing,
        slots: &[(Slot, Id)],
        model: &Model,
        layout: &mut Layout,
    ) -> Self {
        let mdp = if let Model::Mdp(mdp) = model { Some(&**mdp) } else { None };
        let is_large = mdp.is_some_and(|mdp| !hold_features(mdp));
        let (by_state, by_sample) =
            slots.iter().copied().partition::<Vec<(Slot, Id)>, _>(|(slot, _)| {
                let is_of_state = listing.row(*slot).is_some() || listing.holds_choices(*slot);
                is_large && listing.length(*slot) > 1 && is_of_state
            });
        let mut tables = Vec::new();
        if !by_sample.is_empty() {
            let records = records(listing, &by_sample, model);
            let to = layout.fresh(Rows::written(records.width()));
            let mut start = to.start;
            for &(slot, _) in &by_sample {
                layout.places[slot] = Place { start, length: listing.length(slot) as u32 };
                start += listing.length(slot) as u32;
            }
            tables.push(Table { rows: Rows::new(&records).into(), numbers: None, to });
        }
        if let Some(mdp) = mdp.filter(|_| !by_state.is_empty()) {
            let features = rows_with_end(mdp);
            let of_rows = Arc::new(Rows::new(&features));
            for &(slot, _) in &by_state {
                let to = layout.fresh(Rows::written(listing.length(slot)));
                layout.places[slot] = Place { length: listing.length(slot) as u32, ..to };
                tables.push(match Choices::new(mdp).filter(|_| listing.holds_choices(slot)) {
                    Some(Choices { rows, next_states, .. }) => {
                        let entries = rows.iter().flat_map(|&row| features.row(row as usize));
                        let by_state =
                            Matrix::new(listing.length(slot), entries.copied().collect());
                        Table { rows: Rows::new(&by_state).into(), numbers: Some(next_states), to }
                    }
                    None => {
                        let numbers = listing.row(slot).map(|row| states(mdp, row));
                        Table { rows: of_rows.clone(), numbers, to }
                    }
                });
            }
        }
        let is_sparse = |slot: &(Origin, usize)| {
            matches!(
                slot.0,
                Origin::Made(Action::RowDot(_) | Action::AddRow(_) | Action::ChoiceDots, _)
            )
        };
        let sparse = mdp.filter(|_| listing.slots.iter().any(is_sparse)).map(|mdp| {
            let features = SparseFeatures::new(&rows_with_end(mdp));
            (features, [Row::State, Row::Next].map(|row| states(mdp, row)))
        });
        Self { tables, choices: sparse.as_ref().and(mdp).and_then(Choices::new), sparse }
    }

    /// How many numbers a step looks up.
    pub fn width(&self) -> u32 {
        self.tables.iter().map(|table| table.to.length).sum()
    }

    /// Writes what each batch's samples at a position give.
    #[inline(always)]
    pub fn look_up<S: Simd, const G: usize>(
        &self,
        simd: S,
        drawn: &Drawn,
        position: usize,
        registers: &mut [[Wide; G]],
    ) {
        let mut samples = [&[0; LANES]; G];
        for (samples, drawn) in samples.iter_mut().zip(&drawn.0) {
            *samples = &drawn[position];
        }
        for Table { rows, numbers, to } in &self.tables {
            let mut of_states;
            let mut own = samples;
            if let Some(numbers) = numbers {
                of_states = [[0; LANES]; G];
                for (to, samples) in of_states.iter_mut().zip(samples) {
                    *to = each(
                        #[inline(always)]
                        |lane| numbers[samples[lane] as usize],
                    );
                }
                own = of_states.each_ref();
            }
            rows.look_up(simd, own, &mut registers[to.range()]);
        }
    }

    /// The non-zeros of the row of each action in a sample's next state.
    #[inline(always)]
    pub fn choices(&self, sample: u32) -> impl Iterator<Item = &[(usize, f64)]> {
        let known = self.sparse.as_ref().zip(self.choices.as_ref());
        let ((features, _), choices) = known.expect("an instruction has those rows");
        let first = choices.next_states[sample as usize] as usize * choices.actions;
        choices.rows[first..][..choices.actions].iter().map(|&row| &*features.0[row as usize])
    }

    /// The non-zeros of a sample's φ or φ', as (coordinate, value).
    #[inline(always)]
    pub fn non_zeros(&self, row: Row, sample: u32) -> &[(usize, f64)] {
        let (features, states) = self.sparse.as_ref().expect("an instruction has a sparse row");
        &features.0[states[row as usize][sample as usize] as usize]
    }
}

/// For each sample, the entries of some nodes side by side.
fn records(listing: &Listing, slots: &[(Slot, Id)], model: &Model) -> Matrix {
    let samples = model.process().samples.len();
    let ids = Vec::from_iter(slots.iter().map(|(_, id)| *id));
    let columns = listing.graph.tabulate(&ids, samples, &|vertex, rows, _, to| {
        let Source::Sample(word) = vertex.source else {
            unreachable!("it depends on the sample alone")
        };
        for sample in rows {
            to.extend(sample_word(model, word, sample).expect("the model has the word").entries());
        }
    });
    let mut entries = Vec::new();
    for sample in 0..samples {
        for column in &columns {
            let length = column.len() / samples;
            entries.extend(&column[sample * length..][..length]);
        }
    }
    Matrix::new(entries.len() / samples, entries)
}

/// Each sample's state or next state. The end of an episode comes after the last state.
fn states(mdp: &Mdp, row: Row) -> Vec<u32> {
    let state = |step: &mdp::Step| match row {
        Row::State => step.state,
        Row::Next => step.next.unwrap_or(mdp.features.height()),
    };
    mdp.steps.iter().map(|step| state(step) as u32).collect()
}

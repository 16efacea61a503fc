//! Walker's alias method: one random word picks an outcome in constant time.
//!
//! A distribution has a power of two of columns, so the word's top bits pick one, and the whole word
//! is compared with its cut. An outcome comes with the columns of the distribution that follows it,
//! so a step of a chain takes one look-up.

use std::hint::select_unpredictable;

use lanes::LANES;

/// An outcome and where to draw the next. From the top: the first column in 32 bits, the outcome in
/// 26, and in 6 the shift that takes a word to a column.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link(pub(crate) u64);

const SHIFT_BITS: u32 = 6;
const _: () = assert!(mdp::limits::TRANSITIONS < 1 << (32 - SHIFT_BITS));

impl Link {
    /// The same distribution, after this outcome.
    pub(crate) fn after(self, outcome: usize) -> Self {
        Self(self.0 | (outcome as u64) << SHIFT_BITS)
    }

    #[inline(always)]
    pub(crate) fn outcome(self) -> u32 {
        self.0 as u32 >> SHIFT_BITS
    }
}

/// Many distributions in one table. A word below a column's cut takes its alias, and any other its
/// own outcome.
#[derive(Clone, Debug)]
pub(crate) struct AliasTable {
    cuts: Vec<u64>,
    owns: Vec<u64>,
    /// The bits in which a column's alias differs from its own link. Unlike a choice between two
    /// links, they are loaded before the comparison is known.
    differences: Vec<u64>,
}

/// Columns whose outcomes are not yet tied to what follows them: a cut, its own outcome and its alias.
#[derive(Default)]
pub(crate) struct Columns(Vec<(u64, usize, usize)>);

impl Columns {
    /// Adds a distribution over (outcome, weight), and gives the link to it. An outcome of weight 0
    /// is in no column, so no rounding can draw it.
    pub(crate) fn add(&mut self, outcomes: impl Iterator<Item = (usize, f64)>) -> Link {
        let (outcomes, weights): (Vec<usize>, Vec<f64>) = outcomes.filter(|o| o.1 > 0.0).unzip();
        let first = self.0.len();
        let count = outcomes.len().next_power_of_two().max(2);
        let shift = 64 - count.ilog2();
        let scale = count as f64 / weights.iter().sum::<f64>();
        let outcome = |column: usize| outcomes[column % outcomes.len()];
        self.0.extend((0..count).map(|column| (0, outcome(column), outcome(column))));

        let mut shares: Vec<f64> = weights.iter().map(|weight| weight * scale).collect();
        shares.resize(count, 0.0);
        let (mut small, mut large): (Vec<usize>, Vec<usize>) =
            (0..count).partition(|&i| shares[i] < 1.0);
        while let (Some(taker), Some(&giver)) = (small.pop(), large.last()) {
            let top = (taker as u64) << shift | u64::MAX >> (64 - shift);
            let cut = top - (shares[taker] * (1u64 << shift) as f64) as u64;
            self.0[first + taker] = (cut, outcome(taker), outcome(giver));
            shares[giver] -= 1.0 - shares[taker];
            if shares[giver] < 1.0 {
                small.extend(large.pop());
            }
        }
        Link((first as u64) << 32 | u64::from(shift))
    }
}

impl AliasTable {
    /// The table, given each outcome's link.
    pub(crate) fn new(Columns(columns): &Columns, links: &[Link]) -> Self {
        Self {
            cuts: columns.iter().map(|&(cut, ..)| cut).collect(),
            owns: columns.iter().map(|&(_, own, _)| links[own].0).collect(),
            differences: columns
                .iter()
                .map(|&(_, own, alias)| links[own].0 ^ links[alias].0)
                .collect(),
        }
    }

    /// Follows a chain in each lane, from the links in the first row. Each later row holds random
    /// words, and is replaced by the links that they pick. The lanes do not wait for each other.
    #[inline(always)]
    pub(crate) fn follow(&self, rows: &mut [[u64; LANES]]) {
        // Lengths that are known to match leave one bounds check.
        let cuts = &self.cuts[..];
        let owns = &self.owns[..cuts.len()];
        let differences = &self.differences[..cuts.len()];
        let Some((mut before, rows)) = rows.split_first_mut() else { return };
        for words in rows {
            for (word, &mut link) in words.iter_mut().zip(before) {
                let column = ((link >> 32) + word.wrapping_shr(link as u32)) as usize;
                *word = owns[column]
                    ^ select_unpredictable(*word < cuts[column], differences[column], 0);
            }
            before = words;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_columns_add_up_to_each_probability() {
        let weights = [0.5, 1e-9, 0.0, 0.25, 0.125, 0.125 - 1e-9];
        let mut columns = Columns::default();
        let mut met = [0.0; 6];
        columns.add(weights.into_iter().enumerate());
        for (column, (cut, own, alias)) in (0..8).zip(columns.0) {
            let below = cut.saturating_sub(column << 61) as f64 / 2f64.powi(64);
            met[alias] += below;
            met[own] += 1.0 / 8.0 - below;
        }
        assert!(met.iter().zip(weights).all(|(met, weight)| (met - weight).abs() < 1e-15));
        assert_eq!(met[2], 0.0);
    }

    #[test]
    fn the_largest_draw_stays_among_the_possible_outcomes() {
        let mut columns = Columns::default();
        let row = columns.add([0.5, 0.4999999, 0.0].into_iter().enumerate());
        let table = AliasTable::new(&columns, &[0, 1, 2].map(|outcome| row.after(outcome)));
        for (word, outcome) in [(0, 0), (u64::MAX, 1)] {
            let mut rows = [[row.0; LANES], [word; LANES]];
            table.follow(&mut rows);
            assert_eq!(Link(rows[1][0]).outcome(), outcome);
        }
    }
}

//! Walker's alias method: one random word picks an outcome in constant time.

/// An equal share of one distribution, split between two outcomes.
#[derive(Clone, Copy, Debug)]
struct Column {
    cut: u64,
    /// The outcome below the cut in the low half, and the other in the high half. Picking one by a
    /// shift keeps a second load off the path from one sample to the next.
    outcomes: u64,
}

/// The columns of one distribution.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    first: u32,
    count: u32,
}

/// Many distributions in one table.
#[derive(Clone, Debug, Default)]
pub(crate) struct AliasTable(Vec<Column>);

impl AliasTable {
    /// Adds a distribution over (outcome, weight). An outcome of weight 0 gets no column, so no
    /// rounding can draw it.
    pub(crate) fn add(&mut self, outcomes: impl Iterator<Item = (usize, f64)>) -> Span {
        let (outcomes, weights): (Vec<usize>, Vec<f64>) = outcomes.filter(|o| o.1 > 0.0).unzip();
        let (first, count) = (self.0.len(), outcomes.len());
        let column = |cut, own: usize, alias: usize| Column {
            cut,
            outcomes: outcomes[own] as u64 | (outcomes[alias] as u64) << 32,
        };
        self.0.extend((0..count).map(|i| column(0, i, i)));

        let scale = count as f64 / weights.iter().sum::<f64>();
        let mut shares: Vec<f64> = weights.iter().map(|weight| weight * scale).collect();
        let (mut small, mut large): (Vec<usize>, Vec<usize>) =
            (0..count).partition(|&i| shares[i] < 1.0);
        while let (Some(taker), Some(&giver)) = (small.pop(), large.last()) {
            self.0[first + taker] = column(threshold(shares[taker]), taker, giver);
            shares[giver] -= 1.0 - shares[taker];
            if shares[giver] < 1.0 {
                small.extend(large.pop());
            }
        }
        Span { first: first as u32, count: count as u32 }
    }

    /// The outcome that 64 random bits pick from one of the distributions.
    #[inline(always)]
    pub(crate) fn draw(&self, span: Span, bits: u64) -> u32 {
        // The product's high word picks the column, and its low word is uniform within it.
        let scaled = u128::from(bits) * u128::from(span.count);
        let column = self.0[span.first as usize + (scaled >> 64) as usize];
        (column.outcomes >> (32 * u32::from(scaled as u64 >= column.cut))) as u32
    }
}

/// The word that a uniform word is below with this probability.
pub(crate) fn threshold(probability: f64) -> u64 {
    (probability * (1u128 << 64) as f64) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_columns_add_up_to_each_probability() {
        let weights = [0.5, 1e-9, 0.0, 0.25, 0.125, 0.125 - 1e-9];
        let mut table = AliasTable::default();
        let span = table.add(weights.into_iter().enumerate());
        let mut met = [0.0; 6];
        for column in &table.0 {
            let own = column.cut as f64 / 2f64.powi(64);
            met[column.outcomes as u32 as usize] += own / f64::from(span.count);
            met[(column.outcomes >> 32) as usize] += (1.0 - own) / f64::from(span.count);
        }
        assert!(met.iter().zip(weights).all(|(met, weight)| (met - weight).abs() < 1e-15));
        assert_eq!(met[2], 0.0);
    }

    #[test]
    fn the_largest_draw_stays_among_the_possible_outcomes() {
        let mut table = AliasTable::default();
        let span = table.add([0.5, 0.4999999, 0.0].into_iter().enumerate());
        assert!(table.draw(span, u64::MAX) < 2);
        assert!(table.draw(span, 0) < 2);
    }
}

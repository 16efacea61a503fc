//! How fast a chain forgets where it began: the worst ‖Pᵏ(s,·) − π‖₁, from powers of P.
//!
//! The work is capped by counts of operations, never by a clock, so a report does not depend on
//! the machine. The distance never rises with k, so a gap in the table is safe to fill with the
//! entry before it.

use linalg::{Matrix, largest};

use crate::{Chain, spreading};

/// A distance this small ends the table: not far below it there is only rounding.
const MIXED: f64 = 1e-12;
/// With this many entries for each doubling of k, the best τ is found to within 0.1%.
const PER_OCTAVE: u64 = 2048;
/// No τ is larger.
const LAST_STEP: u64 = 1 << 59;
/// Up to this many states, powers of P cost too little to try anything else first.
const FEW_STATES: usize = 256;
/// Multiply-adds allowed for single steps, which use P's non-zeros only.
const STEP_BUDGET: f64 = 4e9;
/// Multiply-adds allowed for squaring, to see the chain mix at all.
const SQUARE_BUDGET: f64 = 7e11;
/// Multiply-adds allowed for filling in between the squares.
const FILL_BUDGET: f64 = 5e10;

/// The worst distance from stationarity after each of some numbers of steps.
#[derive(Clone, Debug)]
pub struct Mixing {
    /// (k, the distance after k steps), from k = 0.
    pub distances: Vec<(u64, f64)>,
    /// Whether the table is fine and long enough to stand for every k. If not, it is an upper bound.
    pub exact: bool,
}

impl Chain {
    /// The table of distances from stationarity.
    pub fn mixing(&self) -> Mixing {
        let flat = self.cache.get(
            &self.rows,
            || "mixing".into(),
            || {
                let Mixing { distances, exact } =
                    self.spread_out().unwrap_or_else(|| self.powers());
                // Every k has few enough significant bits for a double.
                distances
                    .into_iter()
                    .flat_map(|(k, distance)| [k as f64, distance])
                    .chain([f64::from(exact)])
                    .collect()
            },
        );
        let (pairs, exact) = flat.as_chunks();
        Mixing {
            distances: pairs.iter().map(|&[k, distance]| (k as u64, distance)).collect(),
            exact: exact == [1.0],
        }
    }

    /// The multiply-adds of one step of one law.
    fn step_cost(&self) -> usize {
        self.rows.iter().map(|row| 1 + row.len()).sum()
    }

    /// The table, if single steps reach its end for the multiply-adds of one squaring.
    fn spread_out(&self) -> Option<Mixing> {
        let n = Some(self.rows.len()).filter(|&n| n > FEW_STATES)?;
        let steps = n * n / self.step_cost();
        let distances = spreading::distances(&self.rows, &self.stationary, steps, MIXED)?;
        let least_yet = |least: &mut f64, distance: f64| {
            *least = least.min(distance);
            Some(*least)
        };
        let distances = (0..).zip(distances.into_iter().scan(2.0, least_yet)).collect();
        Some(Mixing { distances, exact: true })
    }

    fn powers(&self) -> Mixing {
        let n = self.states.len() as f64;
        let step_cost = n * self.step_cost() as f64;
        let head = power_of_two_below(STEP_BUDGET / step_cost).min(2 * PER_OCTAVE);
        let mut table = Vec::new();
        let mut power = Matrix::identity(self.states.len());
        for k in 0..head {
            if self.record(&mut table, k, &mut power) {
                return Mixing { distances: table, exact: true };
            }
            power = self.expect(&power);
        }
        let mut mixed = self.record(&mut table, head, &mut power);

        let known = table.len();
        let products = |budget: f64| budget / n.powi(3);
        let after_head = (products(FILL_BUDGET) >= 2.0).then(|| power.clone());
        let mut k = head;
        let mut octaves = 0.0;
        while !mixed && k < LAST_STEP && octaves + 1.0 <= products(SQUARE_BUDGET) {
            power = power.times(&power);
            k *= 2;
            octaves += 1.0;
            mixed = self.record(&mut table, k, &mut power);
        }
        let per_octave = power_of_two_below(products(FILL_BUDGET) / octaves).min(PER_OCTAVE);
        if let Some(power) = after_head.filter(|_| per_octave > 1 && k > head) {
            table.truncate(known);
            self.fill(&mut table, power, head..k, per_octave);
        }
        let fine = k == head || per_octave >= PER_OCTAVE.min(k / 2);
        Mixing { distances: table, exact: fine && (mixed || k >= LAST_STEP) }
    }

    /// Goes on from `power`, which is P to the start of `steps`, in strides that grow with k.
    fn fill(
        &self,
        table: &mut Vec<(u64, f64)>,
        mut power: Matrix,
        steps: std::ops::Range<u64>,
        per_octave: u64,
    ) {
        let mut k = steps.start;
        let mut stride = 1;
        let mut leap = self.matrix();
        while k < steps.end {
            while 2 * stride * per_octave <= k {
                stride *= 2;
                leap = leap.times(&leap);
                renormalise(&mut leap);
            }
            k += stride;
            power = leap.times(&power);
            if self.record(table, k, &mut power) {
                return;
            }
        }
    }

    /// Adds Pᵏ's distance to the table, and says whether the chain has mixed.
    fn record(&self, table: &mut Vec<(u64, f64)>, k: u64, power: &mut Matrix) -> bool {
        renormalise(power);
        let from_pi =
            |row: &[f64]| row.iter().zip(&self.stationary).map(|(p, pi)| (p - pi).abs()).sum();
        let distance =
            largest(power.rows().map(from_pi)).min(table.last().map_or(2.0, |last| last.1));
        table.push((k, distance));
        distance <= MIXED
    }
}

/// Makes each row sum to 1 again, since squaring doubles any error in the sums.
fn renormalise(power: &mut Matrix) {
    for state in 0..power.height() {
        let scale = power.row(state).iter().sum::<f64>().recip();
        // Entries that could become subnormal would slow the products a hundredfold.
        let tidy = |p: f64| if p < 1e-150 { 0.0 } else { p * scale };
        power.row_mut(state).iter_mut().for_each(|p| *p = tidy(*p));
    }
}

fn power_of_two_below(count: f64) -> u64 {
    1 << (count as u64).max(1).ilog2()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// On a lazy shift register of nine bits, whose starts mix at different speeds.
    #[test]
    fn following_each_start_gives_the_table_of_the_powers() {
        let row = |s: usize| {
            let mut row = vec![0.0; 512];
            for (to, p) in [(s, 0.2), (2 * s % 512, 0.3), (2 * s % 512 + 1, 0.5)] {
                row[to] += p;
            }
            crate::chain::sparse(&row)
        };
        let rows = Vec::from_iter((0..512).map(row));
        let chain = Chain::new(&rows, None, &Default::default(), &Default::default()).unwrap();
        let spread = chain.spread_out().unwrap().distances;
        let powers = chain.powers().distances;
        assert_eq!(spread.len(), powers.len());
        for (spread, powers) in spread.into_iter().zip(powers) {
            assert!(spread.0 == powers.0 && (spread.1 - powers.1).abs() < 1e-13, "{spread:?}");
        }
    }

    #[test]
    fn two_states_mix_as_their_second_eigenvalue_says() {
        for leave in [0.3, 1e-3, 1e-9] {
            let rows = [vec![(0, 1.0 - leave), (1, leave)], vec![(0, leave), (1, 1.0 - leave)]];
            let mixing =
                Chain::new(&rows, None, &Default::default(), &Default::default()).unwrap().mixing();
            assert!(mixing.exact);
            assert!(mixing.distances.last().unwrap().1 <= MIXED);
            for pair in mixing.distances.windows(2) {
                let (k, distance) = pair[1];
                let expected = (k as f64 * f64::ln_1p(-2.0 * leave)).exp();
                assert!((distance - expected).abs() < 1e-6 * expected + 1e-12, "{leave} at {k}");
                assert!(k - pair[0].0 <= (k / PER_OCTAVE).max(1));
            }
        }
    }
}

//! The five terms of the paper's equation (3), added up along real trajectories.

use lanes::{LANES, Wide, each};
use sampler::{Sampler, Walk};
use solver::STRIDE;

use super::ledger::{Ledger, Regret};
use super::{Inequality, Proof};
use crate::{Lipschitz, Theorem1};
use report::Form::{Corrected, Printed, Sound};

/// What one trajectory shows.
pub struct Path {
    /// (a) to (e), at the z that maximises the whole.
    pub terms: [f64; 5],
    /// Σ α (z[t] − z)ᵀ g(z[t]) at that z, added up on its own.
    pub total: f64,
    /// Γ · Err(z̄): the sum of the steps, times the gap of the average.
    pub weighted_gap: f64,
    /// The inequalities that are claimed of every path.
    pub claims: Vec<Inequality>,
}

impl Proof<'_> {
    /// Follows the eight trajectories of a walk.
    pub fn follow(&self, sampler: &Sampler, mut walk: Walk) -> [Path; LANES] {
        let mut ahead = walk.clone();
        let mut now = [[0; LANES]; STRIDE];
        let mut later = [[0; LANES]; STRIDE];
        (0..self.tau).for_each(|_| sampler.draw(&mut ahead, &mut later[..1]));
        let mut ledger = Ledger::new(self);
        let mut values = each(|_| Vec::new());
        while ledger.t < self.horizon {
            // Lemmas 11 and 12 are checked at each power of two.
            let due = (ledger.t + 1).next_power_of_two().min(self.horizon);
            let count = STRIDE.min((due - ledger.t) as usize);
            sampler.draw(&mut walk, &mut now[..count]);
            sampler.draw(&mut ahead, &mut later[..count]);
            ledger.advance(&now[..count], &later[..count]);
            if ledger.t == due {
                self.check_value(&ledger.average(), &mut values);
            }
        }
        let gaps =
            Wide::splat(ledger.step_sum) * self.objective.gap(&ledger.average(), self.domain);
        each(|lane| self.close(&ledger, lane, gaps.0[lane], &values[lane]))
    }

    /// The bound on (b): Lemma 6's on a quantile, or with no δ Lemma 8's on the mean.
    pub fn bound_on_b(&self, delta: Option<f64>) -> f64 {
        let steps = if delta.is_some() { self.horizon } else { self.horizon - self.tau };
        let alpha = self.schedule.alpha(1);
        let eta = self.theorem.eta.at(self.tau);
        let [.., bias, _, deviation] =
            self.theorem.terms(alpha, self.schedule.sums(steps), self.tau, eta, delta);
        bias + deviation
    }

    fn check_value(&self, average: &[Wide], worst: &mut [Vec<Inequality>; LANES]) {
        let Some(lemmas) = &self.value_lemmas else { return };
        let gaps = self.objective.gap(average, self.domain);
        for (lane, worst) in worst.iter_mut().enumerate() {
            let x = Vec::from_iter(average[..self.objective.primal()].iter().map(|x| x.0[lane]));
            let claims = lemmas.at(&x, gaps.0[lane]);
            worst.iter_mut().zip(&claims).for_each(|(worst, claim)| worst.worsen(*claim));
            if worst.is_empty() {
                *worst = claims;
            }
        }
    }

    /// What one lane's sums show.
    fn close(&self, ledger: &Ledger, lane: usize, weighted_gap: f64, value: &[Inequality]) -> Path {
        let [a, d, e, whole] = &ledger.regrets;
        let primal = self.objective.primal();
        let [b, c] = [ledger.b.0[lane], ledger.c.0[lane]];
        let drift = [Printed, Corrected].into_iter().zip(&ledger.drift).map(
            |(form, [measured, bound, _])| {
                Inequality::new("3", "drift of the iterate", form, measured.0[lane], bound.0[lane])
            },
        );
        let Theorem1 { diameter, constants: Lipschitz { l1, l2 }, .. } = *self.theorem;
        let s = |lags: u64| self.schedule.sums(self.horizon - lags * self.tau).squares;
        let tau = self.tau as f64;
        let z = whole.maximiser(lane, primal, self.domain);
        let edge = tau * diameter * l1 * self.schedule.alpha(1);
        let most = |term: &Regret| term.at(lane, &term.maximiser(lane, primal, self.domain));
        let terms = [
            Inequality::new(
                "4",
                "term (a)",
                Sound,
                most(a),
                0.5 * diameter * diameter + 0.5 * l1 * l1 * s(1),
            ),
            Inequality::new(
                "5",
                "term (d)",
                Sound,
                most(d),
                0.5 * diameter * diameter + 2.0 * l1 * l1 * s(1),
            ),
            Inequality::new(
                "7",
                "term (c)",
                Sound,
                c,
                2.0 * l1 * tau * (diameter * l2 + 3.0 * l1) * s(2) + 5.0 * edge,
            ),
            Inequality::new("(e)", "term (e)", Sound, most(e), edge),
        ];
        Path {
            terms: [a.at(lane, &z), b, c, d.at(lane, &z), e.at(lane, &z)],
            total: whole.at(lane, &z),
            weighted_gap,
            claims: drift.chain(terms).chain(value.iter().copied()).collect(),
        }
    }
}

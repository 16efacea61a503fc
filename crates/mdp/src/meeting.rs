//! Laws of the state that are followed step by step, above all to see how soon a trajectory meets one of
//! some samples.
//!
//! Rare samples often come in clumps, so their probability under π says little of that. The law of the
//! trajectories that have met none is followed instead.

use crate::Process;

/// The most multiply-adds for following one law.
const BUDGET: usize = 2_000_000;
/// The most steps over which a rate of growth is taken.
const GROWTH_STEPS: u64 = 400;

/// The chance of having met one of some samples, after each number of steps.
#[derive(Clone, Debug)]
pub struct Meeting {
    /// −ln of the chance of having met none, after 0, 1, 2, … steps. There are at least two.
    hazards: Vec<f64>,
}

impl Meeting {
    /// That of independent draws which each meet one with this chance, and last so many steps.
    pub fn of_draws(chance: f64, steps_per_draw: f64) -> Self {
        let first = -libm::log1p(-chance.min(1.0));
        let later = first / steps_per_draw;
        Self { hazards: vec![0.0, first, first + later] }
    }

    /// The chance within some steps. Past the steps that were followed, it goes on at the rate of the
    /// later half of those.
    pub fn within(&self, steps: f64) -> f64 {
        let last = self.hazards.len() - 1;
        let hazard = match self.hazards.get(steps as usize) {
            Some(hazard) => *hazard,
            None if self.hazards[last].is_infinite() => f64::INFINITY,
            None => {
                let middle = last / 2;
                let rate = (self.hazards[last] - self.hazards[middle]) / (last - middle) as f64;
                self.hazards[last] + rate * (steps - last as f64)
            }
        };
        -libm::expm1(-hazard)
    }
}

impl Process {
    /// The law of the first state, over the chain's states.
    pub fn first_states(&self) -> Vec<f64> {
        let mut law = vec![0.0; self.chain.states.len()];
        self.laws[self.laws.len() - 1].iter().for_each(|&(state, p)| law[state] += p);
        law
    }

    /// The most steps for which a law is followed.
    pub fn followed_steps(&self) -> u64 {
        let step_cost = self.samples.len() + self.laws.iter().map(Vec::len).sum::<usize>();
        (BUDGET / step_cost).max(2) as u64
    }

    /// The share of its first steps that a trajectory begins in each state.
    pub fn occupancy(&self, steps: u64) -> Vec<f64> {
        let mut law = self.first_states();
        let mut shares = vec![0.0; law.len()];
        for _ in 0..steps {
            linalg::add_scaled(&mut shares, 1.0 / steps as f64, &law);
            law = self.step(&law, |_| 1.0);
        }
        shares
    }

    /// How soon a trajectory from a law of the states meets a sample that is `marked`. It is followed
    /// until that is as likely as not.
    pub fn meeting(&self, mut law: Vec<f64>, marked: &[bool]) -> Meeting {
        let mut hazards = vec![0.0];
        let mut met = 0.0f64;
        let most = self.followed_steps();
        while met < 0.5 && hazards.len() as u64 <= most {
            let masses = self.samples.iter().map(|sample| law[sample.state] * sample.probability);
            met += masses
                .zip(marked)
                .filter(|(_, marked)| **marked)
                .map(|(mass, _)| mass)
                .sum::<f64>();
            law = self.step(&law, |sample| f64::from(!marked[sample]));
            hazards.push(-libm::log1p(-met.min(1.0)));
        }
        Meeting { hazards }
    }

    /// The rate at which the mean of a product grows, where each sample multiplies it by its factor. It is
    /// the logarithm for one step, taken over the later half of those that are followed from π.
    pub fn growth_rate(&self, factors: &[f64]) -> f64 {
        let half = self.followed_steps().min(GROWTH_STEPS) / 2;
        let mut law = self.chain.stationary.clone();
        let mut logarithm = 0.0;
        for step in 0..2 * half {
            law = self.step(&law, |sample| factors[sample]);
            let total: f64 = law.iter().sum();
            if !total.is_normal() {
                return if total < 1.0 { f64::NEG_INFINITY } else { f64::INFINITY };
            }
            law.iter_mut().for_each(|mass| *mass /= total);
            if step >= half {
                logarithm += libm::log(total);
            }
        }
        logarithm / half as f64
    }

    /// The law after one step, in which each sample multiplies the mass that takes it by a factor.
    fn step(&self, law: &[f64], factor: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut following = vec![0.0; self.laws.len()];
        for (index, sample) in self.samples.iter().enumerate() {
            following[sample.then] += law[sample.state] * sample.probability * factor(index);
        }
        let mut next = vec![0.0; law.len()];
        for (mass, law) in following.iter().zip(&self.laws) {
            law.iter().for_each(|&(state, p)| next[state] += mass * p);
        }
        next
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// State 1 is entered once in 1e9 steps and then kept for 1e5, so π gives it 1e-4.
    #[test]
    fn a_clump_of_visits_counts_once() {
        let rows = [vec![(0, 1.0 - 1e-9), (1, 1e-9)], vec![(0, 1e-5), (1, 1.0 - 1e-5)]];
        let start = vec![(0, 1.0)];
        let process =
            Process::of_states(&rows, Some(&start), Default::default(), &Default::default())
                .unwrap();
        let meeting = process.meeting(process.first_states(), &[false, true]);
        for steps in [100.0, 1e7, 1e9] {
            let wanted = 1.0 - ((steps - 1.0) * f64::ln_1p(-1e-9)).exp();
            assert!((meeting.within(steps) / wanted - 1.0).abs() < 1e-6, "{steps}");
        }
    }
}

//! Samples that are large enough to decide an estimate, and so rare that a run may meet none.

use std::sync::Arc;

use linalg::largest;
use mdp::{Meeting, Process};
use report::{Hazard, Iterate};

use super::Examiner;
use crate::settings::Splitting;

/// Samples can decide a mean if they carry this share of a moment of the noise, or of the slope.
const DECIDING_SHARE: f64 = 0.1;
/// What a trajectory meets with this chance is not rare, however few the trajectories.
const COMMON: f64 = 0.5;
/// The first steps in which the start, and not π, says which samples there are.
const FIRST_STEPS: u64 = 1024;
/// A sample that one island expects fewer times than this is listed.
const SEEN_BY_ISLAND: f64 = 10.0;
/// A sample that is this many times as large as every common one can do what they cannot.
const OUTSIZED: f64 = 1.25;

/// The fewest of the largest samples that carry the deciding share of a moment.
pub(super) struct Carriers {
    /// The largest of them.
    first: usize,
    meeting: Meeting,
}

impl Examiner<'_> {
    /// For each iterate, the rarest carriers of a moment, unless a trajectory is likely to meet them while
    /// they still matter at T.
    pub(super) fn rare_in_mean(&self, power: f64, t: u64) -> Vec<Hazard> {
        let setup = self.setup;
        let process = self.process();
        let stationary = self.carriers(power, None);
        let has_own_start =
            self.setup.sampling.walks() && process.first_states() != process.chain.stationary;
        let first_steps = 1 << t.min(FIRST_STEPS).min(process.followed_steps()).ilog2();
        let early = has_own_start.then(|| self.carriers(power, Some(first_steps)));
        let of_iterate = |iterate| {
            let remembered = self.remembered_steps(iterate, t) * setup.team.samples_each() as f64;
            let late = stationary.iter().map(|set| (set.first, set.meeting.within(remembered)));
            let early = early.iter().flat_map(|sets| sets.iter());
            let early = early.map(|set| (set.first, set.meeting.within(t as f64)));
            let (sample, chance) = late.chain(early).min_by(|a, b| a.1.total_cmp(&b.1))?;
            (chance < COMMON).then(|| Hazard::RareInMean {
                iterate,
                power,
                sample: self.name_of(sample),
                chance,
            })
        };
        Iterate::ALL.into_iter().filter_map(of_iterate).collect()
    }

    /// The carriers of the noise's moment and of the slope's, under π or else over some first steps.
    fn carriers(&self, power: f64, first_steps: Option<u64>) -> Arc<[Carriers]> {
        let setup = self.setup;
        let process = self.process();
        self.memos.carriers.get((setup.trace(), setup.sampling, power, first_steps), || {
            let stationary = || process.chain.stationary.clone();
            let occupancy = first_steps.map_or_else(stationary, |steps| process.occupancy(steps));
            let weight = |sample: &mdp::Sample| occupancy[sample.state] * sample.probability;
            let weights = Vec::from_iter(process.samples.iter().map(weight));
            let of_sizes = |sizes: &Vec<f64>| {
                let members = largest_carriers(sizes, &weights, power);
                let first = *members.first()?;
                let meeting = match self.steps_per_draw() {
                    Some(steps) => {
                        Meeting::of_draws(members.iter().map(|&at| weights[at]).sum(), steps)
                    }
                    None => {
                        let mut marked = vec![false; sizes.len()];
                        members.iter().for_each(|&at| marked[at] = true);
                        let from = first_steps.map_or_else(stationary, |_| process.first_states());
                        process.meeting(from, &marked)
                    }
                };
                Some(Carriers { first, meeting })
            };
            let sizes = self.sample_sizes();
            [&sizes.noise, &sizes.slope].into_iter().filter_map(of_sizes).collect()
        })
    }

    /// For each δ, the sample with which the rarest ones together pass a chance of δ, if one island is
    /// expected to meet it fewer than ten times. Splitting cannot steer towards a single sample.
    ///
    /// A rare sample counts if it is larger than every common one, or is drawn in a rare state, where a
    /// trajectory may linger. Any other does nothing that common ones do not.
    pub fn rare_in_tail(&self, splitting: &Splitting, deltas: &[f64], t: u64) -> Vec<Hazard> {
        let setup = self.setup;
        let process = self.process();
        let first_states = process.first_states();
        let visits = |sample: usize, draws: f64| {
            visits(process, &first_states, process.samples[sample].state, draws)
        };
        let expected =
            |sample: usize, draws: f64| process.samples[sample].probability * visits(sample, draws);
        // Visits come in clumps, so there is only about one fresh chance in each mixing time.
        let mixing_time = setup.model.mixing_time(setup.sampling).unwrap_or(1.0);
        let fresh_draws = |steps: f64| 1.0 + (steps - 1.0) / mixing_time;
        let whole_run = fresh_draws(t as f64);
        let remembered = fresh_draws(self.remembered_steps(splitting.series().iterate, t));
        let is_rare = |chance: f64| chance * (splitting.island as f64) < SEEN_BY_ISLAND;

        let all = setup.sampling.support(process);
        let common =
            Vec::from_iter(all.iter().filter(|&&sample| !is_rare(expected(sample, remembered))));
        let sizes = self.sample_sizes();
        let kinds = [&sizes.noise, &sizes.slope]
            .map(|sizes| (sizes, largest(common.iter().map(|&&at| sizes[at]))));
        let chance_of = |sample: usize| {
            if kinds.iter().any(|(sizes, usual)| sizes[sample] > OUTSIZED * usual) {
                // It decides by itself, and so must come in time to be remembered.
                Some((sample, expected(sample, remembered)))
            } else {
                is_rare(visits(sample, whole_run)).then(|| (sample, expected(sample, whole_run)))
            }
        };
        let mut rarest_first = Vec::from_iter(all.iter().copied().filter_map(chance_of));
        linalg::sort_by_number(&mut rarest_first, |sample| sample.1);
        let deciding = |&delta: &f64| {
            let mut together = 0.0;
            let &(sample, chance) = rarest_first.iter().find(|&&(sample, _)| {
                together += expected(sample, t as f64);
                together > delta
            })?;
            Some(Hazard::RareInTail { delta, sample: self.name_of(sample), chance })
        };
        deltas.iter().filter_map(deciding).collect()
    }

    /// What a sentence calls a sample.
    fn name_of(&self, sample: usize) -> String {
        let process = self.process();
        let states = &process.states;
        match self.setup.game().and_then(|game| game.objective.mdp()) {
            Some(mdp) => {
                let mdp::Step { state, next, reward, .. } = mdp.steps[sample];
                let next = next.map_or("the episode's end".into(), |next| match mdp.control {
                    Some(_) => format!("the state of {}", states.one(next)),
                    None => states.one(next),
                });
                format!(
                    "the move from {} to {next} with reward {}",
                    states.one(state),
                    reward as f32
                )
            }
            None => states.one(process.chain.states[process.samples[sample].state]),
        }
    }
}

/// The samples from the largest down, until they carry the deciding share of the mean of size^power.
/// Those of the same size as the last go with it. There are none if every size is 0.
fn largest_carriers(sizes: &[f64], weights: &[f64], power: f64) -> Vec<usize> {
    let mut order = Vec::from_iter((0..sizes.len()).filter(|&at| sizes[at] * weights[at] > 0.0));
    linalg::sort_by_number(&mut order, |&sample| -sizes[sample]);
    let unit = largest(order.iter().map(|&at| sizes[at]));
    let part = |at: usize| weights[at] * libm::pow(sizes[at] / unit, power);
    let whole: f64 = order.iter().map(|&at| part(at)).sum();
    let mut carried = 0.0;
    let last = order.iter().find(|&&at| {
        carried += part(at);
        carried > DECIDING_SHARE * whole
    });
    let least_size = last.map_or(0.0, |&at| sizes[at] * (1.0 - 1e-9));
    order.retain(|&at| sizes[at] >= least_size);
    order
}

/// How often a state comes up in some draws from π. A transient one is visited about once at most, and
/// perhaps only as an unlikely start.
fn visits(process: &Process, first_states: &[f64], state: usize, draws: f64) -> f64 {
    match (process.chain.stationary[state], first_states[state]) {
        (0.0, 0.0) => 1.0,
        (0.0, as_start) => as_start,
        (weight, _) => weight * draws,
    }
}

//! The ways to draw samples, for eight trajectories at once.

use std::hint::select_unpredictable;

use lanes::{Isa, LANES, Simd, Task, each};
use mdp::Process;
use serde::{Deserialize, Serialize};

use crate::Streams;
use crate::alias::{AliasTable, Span, threshold};
use crate::streams::Generators;

/// One step's sample for each lane.
pub type Samples = [u32; LANES];

/// The steps whose random bits are drawn together.
const RUN: usize = 32;

/// How one sample follows another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sampling {
    /// Along one trajectory of the chain.
    Markov,
    /// Each afresh, with the state from π.
    Iid,
    /// The last again, or else as `Iid`.
    Sticky {
        /// The probability of the last sample again.
        stay: f64,
    },
    /// Uniformly from a trajectory's latest samples, the new one included.
    Replay {
        /// How many are kept.
        buffer: usize,
    },
}

impl Sampling {
    /// The samples of a process that can occur. Only a trajectory visits transient states.
    pub fn support(self, process: &Process) -> Vec<usize> {
        let walks = matches!(self, Self::Markov | Self::Replay { .. });
        let occurs = |&i: &usize| walks || process.chain.stationary[process.samples[i].state] > 0.0;
        (0..process.samples.len()).filter(occurs).collect()
    }
}

/// Where eight trajectories stand.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Walk {
    generators: Generators,
    last: Samples,
    /// How many samples each has drawn.
    drawn: u64,
    /// Under replay, a ring of the latest samples.
    memory: Vec<Samples>,
}

/// A process, ready to draw from.
#[derive(Clone, Debug)]
pub struct Sampler {
    table: AliasTable,
    /// The distribution of the sample after each sample, and at the end that of the first.
    follows: Vec<Span>,
    sampling: Sampling,
    isa: Isa,
}

impl Sampler {
    /// Builds the tables.
    pub fn new(process: &Process, sampling: Sampling, isa: Isa) -> Self {
        let mut table = AliasTable::default();
        let follows = match sampling {
            Sampling::Iid | Sampling::Sticky { .. } => {
                vec![table.add(process.weights().enumerate()); process.samples.len() + 1]
            }
            // A state and the sample in it are drawn jointly, so a step takes one look-up.
            Sampling::Markov | Sampling::Replay { .. } => {
                let states = 0..process.chain.states.len();
                let ranges: Vec<_> = states.map(|state| process.samples_of(state)).collect();
                let joint = |&(state, p): &(usize, f64)| {
                    ranges[state].clone().map(move |i| (i, p * process.samples[i].probability))
                };
                let laws = process.laws.iter().map(|law| table.add(law.iter().flat_map(joint)));
                let spans: Vec<Span> = laws.collect();
                let thens = process.samples.iter().map(|sample| sample.then);
                thens.chain([spans.len() - 1]).map(|law| spans[law]).collect()
            }
        };
        Self { table, follows, sampling, isa }
    }

    /// The next eight of `streams`, before their first sample.
    pub fn start(&self, streams: &mut Streams) -> Walk {
        let last = [self.follows.len() as u32 - 1; LANES];
        Walk { generators: streams.batch(), last, drawn: 0, memory: Vec::new() }
    }

    /// Fills `samples` with the next steps of a walk.
    pub fn draw(&self, walk: &mut Walk, samples: &mut [Samples]) {
        self.isa.run(Draw { sampler: self, walk, samples });
    }

    /// The most memory that one walk takes, in bytes.
    pub fn walk_bytes(&self) -> usize {
        let kept = if let Sampling::Replay { buffer } = self.sampling { buffer } else { 0 };
        size_of::<Walk>() + kept * size_of::<Samples>()
    }

    /// Each lane's sample after `last`. The lanes' look-ups do not wait for each other.
    #[inline(always)]
    fn after(&self, last: &Samples, bits: &[u64; LANES], next: &mut Samples) {
        for lane in 0..LANES {
            next[lane] = self.table.draw(self.follows[last[lane] as usize], bits[lane]);
        }
    }

    /// A sample for each lane that does not depend on the last.
    #[inline(always)]
    fn afresh(&self, bits: &[u64; LANES], next: &mut Samples) {
        for lane in 0..LANES {
            next[lane] = self.table.draw(self.follows[0], bits[lane]);
        }
    }
}

struct Draw<'a> {
    sampler: &'a Sampler,
    walk: &'a mut Walk,
    samples: &'a mut [Samples],
}

impl Task for Draw<'_> {
    #[inline(always)]
    fn run<S: Simd>(self, _: S) {
        self.sampler.fill(self.walk, self.samples);
    }
}

impl Sampler {
    #[inline(always)]
    fn fill(&self, walk: &mut Walk, samples: &mut [Samples]) {
        let draws = if let Sampling::Markov | Sampling::Iid = self.sampling { 1 } else { 2 };
        let (mut bits, mut last) = ([[0; LANES]; 2 * RUN], walk.last);
        for run in samples.chunks_mut(RUN) {
            let steps = walk.drawn..walk.drawn + run.len() as u64;
            walk.drawn = steps.end;
            walk.generators.fill(&mut bits[..draws * run.len()]);
            match self.sampling {
                Sampling::Markov => {
                    let mut before = &last;
                    for (samples, bits) in run.iter_mut().zip(&bits) {
                        self.after(before, bits, samples);
                        before = samples;
                    }
                    last = *before;
                }
                Sampling::Iid => {
                    for (samples, bits) in run.iter_mut().zip(&bits) {
                        self.afresh(bits, samples);
                    }
                }
                Sampling::Sticky { stay } => {
                    let (stay, bits) = (threshold(stay), bits.as_chunks().0);
                    for (samples, [bits, _]) in run.iter_mut().zip(bits) {
                        self.afresh(bits, samples);
                    }
                    for ((samples, [_, coin]), t) in run.iter_mut().zip(bits).zip(steps) {
                        let stay = if t == 0 { 0 } else { stay };
                        last = each(|i| select_unpredictable(coin[i] < stay, last[i], samples[i]));
                        *samples = last;
                    }
                }
                Sampling::Replay { buffer } => {
                    for ((samples, [bits, pick]), t) in
                        run.iter_mut().zip(bits.as_chunks().0).zip(steps)
                    {
                        self.after(&last, bits, samples);
                        last = *samples;
                        match walk.memory.get_mut((t % buffer as u64) as usize) {
                            Some(oldest) => *oldest = last,
                            None => walk.memory.push(last),
                        }
                        let kept = walk.memory.len() as u128;
                        *samples =
                            each(|i| walk.memory[((u128::from(pick[i]) * kept) >> 64) as usize][i]);
                    }
                }
            }
        }
        walk.last = last;
    }
}

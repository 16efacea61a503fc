//! How a job's trajectories become tallies: plainly, by splitting or by leaps.

use std::io;

use lanes::Wide;
use solver::{StepTable, Stepping};

use crate::plain;
use crate::plan::Group;
use crate::population::Population;
use crate::state::JobTallies;

/// Takes a tap's outlet, the case, T, the index of a first trajectory, and the values from it on.
pub type Sink<'a> = dyn Fn(usize, usize, u64, u64, &[f64]) -> io::Result<()> + Sync + 'a;

/// What one round asks of a wave, the trajectories of a group that are under way together.
pub struct Round<'a> {
    pub(crate) group: &'a Group,
    /// The step sizes of each of its jobs.
    pub(crate) steps: &'a [StepTable],
    pub(crate) seed: u64,
    /// The index of the wave's first trajectory.
    pub(crate) first: u64,
    /// The step at which the round ends.
    pub(crate) to: u64,
    pub(crate) sink: &'a Sink<'a>,
}

/// A way to run trajectories. Each method's default is that of plain simulation.
pub trait Procedure: Send + Sync {
    /// The step at which its simulation ends, if later horizons are reached in another way. That step
    /// is one more of the job's horizons, even if it is among them already, and its tallies come last.
    fn simulates_to(&self) -> Option<u64> {
        None
    }

    /// The batches of trajectories that depend on each other. With several, a job shares no samples.
    fn batches_together(&self) -> usize {
        1
    }

    /// Learns what it needs from a pilot, the first trajectories where the simulation ends, in the
    /// job with this position. It says why if it cannot go on from there.
    fn prepare(
        &mut self,
        _pilot: &Population,
        _job: usize,
        _stepping: &Stepping,
        _horizons: &[u64],
    ) -> Result<(), String> {
        Ok(())
    }

    /// Takes a wave through a round, and adds to each job's tallies. A group follows its first job's.
    fn advance(
        &self,
        wave: &mut Population,
        round: &Round,
        tallies: &mut [JobTallies],
    ) -> io::Result<()> {
        plain::advance(wave, round, tallies)
    }

    /// Once a job's simulation has ended, adds the scores of its later horizons to each batch's.
    fn score_beyond(
        &self,
        _job: usize,
        _wave: &Population,
        _round: &Round,
        _scored: &mut [Vec<Vec<Wide>>],
    ) {
    }
}

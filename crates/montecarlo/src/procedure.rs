//! How a job's trajectories become tallies: plainly, by splitting or by leaps.

use std::io;

use lanes::Wide;

use crate::job::Job;
use crate::plain;
use crate::population::Population;
use crate::round::Round;
use crate::state::JobTallies;

/// A way to run trajectories. Each method's default is that of plain simulation.
pub trait Procedure: Send + Sync {
    /// The batches of trajectories that depend on each other. With several, a job shares no samples.
    fn batches_together(&self) -> usize {
        1
    }

    /// Learns what it needs from a pilot: the first trajectories, where the simulation ends. Its job has
    /// this position in their group. It says why if it cannot go on from there.
    fn prepare(&mut self, _pilot: &Population, _position: usize, _job: &Job) -> Result<(), String> {
        Ok(())
    }

    /// Takes a wave through a round, and adds to each job's tallies. A group follows the procedure of its
    /// first job, which is given those of `all` of them.
    fn advance(
        &self,
        wave: &mut Population,
        round: &Round,
        tallies: &mut [JobTallies],
        all: &[Box<dyn Procedure>],
    ) -> io::Result<()> {
        let from = wave.t;
        let mut scored = wave.advance(round.group, round.steps, round.to, &plain::score);
        for (position, (job, procedure)) in round.group.jobs.iter().zip(all).enumerate() {
            if from < job.last() && job.last() <= round.to {
                procedure.score_beyond(position, wave, round, &mut scored);
            }
        }
        let count = (wave.end - round.first) as usize;
        plain::record(round, from, count, &scored, tallies)
    }

    /// Once the simulation of the job with this position has ended, adds the scores of its later
    /// horizons to each batch's.
    fn score_beyond(
        &self,
        _position: usize,
        _wave: &Population,
        _round: &Round,
        _scored: &mut [Vec<Vec<Wide>>],
    ) {
    }
}

/// Simulates each trajectory to the last horizon.
pub struct Plain;

impl Procedure for Plain {}

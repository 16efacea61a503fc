//! One round of work, between two moments at which a run can stop.

use std::io;

use solver::StepTable;

use crate::job::Group;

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

//! The seam between a set and the DPUs behind it.

mod simulator;

use dpu_isa::Reg;
use sim_harness::Run;
pub(crate) use simulator::Simulator;

use crate::{Error, Memory, Program, TaskletId};

/// A tasklet's general registers.
pub(crate) type Registers = [u32; Reg::COUNT as usize];

/// A fixed number of DPUs. The set checks all indices and ranges before it calls.
///
/// A transfer has one part for each DPU from `first` on, because hardware serves a whole rank at
/// once. Parts have any length and alignment: padding them is the back end's job.
pub(crate) trait Backend: Send + Sync {
    fn load(&mut self, program: &Program) -> Result<(), Error>;

    fn write(&mut self, first: usize, to: (Memory, u32), parts: &[&[u8]]) -> Result<(), Error>;

    fn read(&self, first: usize, from: (Memory, u32), parts: &mut [&mut [u8]])
    -> Result<(), Error>;

    /// Runs all DPUs, each until it ends in one way or another.
    fn launch(&mut self, cycle_limit: u64) -> Result<Vec<Run>, Error>;

    fn registers(&self, dpu: usize, tasklet: TaskletId) -> Result<Registers, Error>;
}

//! Simulated DPUs. Each stays on one host thread while it runs, so results do not depend on the host.

use rayon::prelude::*;
use sim_harness::{Dpu, Run};

use super::{Backend, Registers};
use crate::{Error, Memory, Program, TaskletId};

const CHECKED: &str = "the set asks only for what the chip has";

pub(crate) struct Simulator(Vec<Dpu>);

impl Simulator {
    /// Each DPU starts with garbage of its own.
    pub fn new(program: &Program, count: usize) -> Self {
        let image = program.image();
        Self((0..count).into_par_iter().map(|index| Dpu::new(image, index as u64)).collect())
    }
}

impl Backend for Simulator {
    fn load(&mut self, program: &Program) -> Result<(), Error> {
        let image = program.image();
        self.0.par_iter_mut().for_each(|dpu| dpu.load(image));
        Ok(())
    }

    fn write(&mut self, first: usize, to: (Memory, u32), parts: &[&[u8]]) -> Result<(), Error> {
        let transfers = self.0[first..].par_iter_mut().zip(parts);
        transfers.for_each(|(dpu, part)| dpu.write(to.0, to.1, part).expect(CHECKED));
        Ok(())
    }

    fn read(
        &self,
        first: usize,
        from: (Memory, u32),
        parts: &mut [&mut [u8]],
    ) -> Result<(), Error> {
        let transfers = self.0[first..].par_iter().zip(parts);
        transfers.for_each(|(dpu, part)| dpu.read(from.0, from.1, part).expect(CHECKED));
        Ok(())
    }

    fn launch(&mut self, cycle_limit: u64) -> Result<Vec<Run>, Error> {
        // Run times differ, so let an idle thread take any single DPU.
        Ok(self.0.par_iter_mut().with_max_len(1).map(|dpu| dpu.launch(cycle_limit)).collect())
    }

    fn registers(&self, dpu: usize, tasklet: TaskletId) -> Result<Registers, Error> {
        Ok(self.0[dpu].registers(tasklet).expect(CHECKED))
    }
}

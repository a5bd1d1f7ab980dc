//! One DPU of the simulator, for tests that need more than the host library allows.

use bytemuck::Pod;
use dpu_host::Program;
use sim_harness::{Dpu, Image, Memory, Outcome, Run};

use crate::CYCLE_LIMIT;

pub struct Bare {
    pub dpu: Dpu,
    program: Program,
}

impl Bare {
    pub fn new(program: &Program) -> Self {
        Self { dpu: Dpu::new(&Image::new(program.executable()), 0), program: program.clone() }
    }

    #[track_caller]
    pub fn launch(&mut self) -> Run {
        finished(self.dpu.launch(CYCLE_LIMIT))
    }

    /// Reads WRAM, `offset` bytes into a symbol.
    pub fn get<T: Pod>(&self, symbol: &str, offset: usize) -> T {
        let mut value = T::zeroed();
        let address = self.address(symbol, offset);
        self.dpu.read(Memory::Wram, address, bytemuck::bytes_of_mut(&mut value)).unwrap();
        value
    }

    pub fn set<T: Pod>(&mut self, symbol: &str, offset: usize, value: T) {
        let address = self.address(symbol, offset);
        self.dpu.write(Memory::Wram, address, bytemuck::bytes_of(&value)).unwrap();
    }

    pub fn address(&self, symbol: &str, offset: usize) -> u32 {
        self.program.symbol(symbol).unwrap().address + offset as u32
    }
}

#[track_caller]
pub fn finished(run: Run) -> Run {
    assert!(run.outcome == Outcome::Finished && run.findings.is_empty(), "{run:?}");
    run
}

//! A set of DPUs: allocating, loading and launching.

use std::fmt;

use crate::{
    Error, LaunchError, Memory, Program, Report,
    backend::{Backend, Simulator},
    diagnosis,
};

/// DPUs that hold the same program, numbered from 0. All their state persists from launch to launch.
pub struct DpuSet {
    pub(crate) backend: Box<dyn Backend>,
    program: Program,
    count: usize,
    cycle_limit: u64,
}

impl DpuSet {
    /// The most DPUs in a set: those of a full server.
    pub const MAX_DPUS: usize = 2560;

    /// The cycle limit of a new set: ten seconds on v1A.
    pub const DEFAULT_CYCLE_LIMIT: u64 = 3_500_000_000;

    /// Allocates `count` DPUs of the program's chip, and loads it. Memory that the program does not
    /// initialise holds garbage.
    pub fn new(program: &Program, count: usize) -> Result<Self, Error> {
        if !(1..=Self::MAX_DPUS).contains(&count) {
            return Err(Error::DpuCount(count));
        }
        Ok(Self {
            backend: Box::new(Simulator::new(program, count)),
            program: program.clone(),
            count,
            cycle_limit: Self::DEFAULT_CYCLE_LIMIT,
        })
    }

    /// Loads a program, which resets its variables. Other MRAM keeps its contents, unless the
    /// program is for the other chip. A Rust kernel needs this after a launch that did not finish.
    pub fn load(&mut self, program: &Program) -> Result<(), Error> {
        self.backend.load(program)?;
        self.program = program.clone();
        Ok(())
    }

    /// The program that is loaded.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The number of DPUs.
    #[expect(clippy::len_without_is_empty, reason = "a set is never empty")]
    pub fn len(&self) -> usize {
        self.count
    }

    /// Sets the number of cycles after which a launch is given up.
    pub fn set_cycle_limit(&mut self, cycles: u64) {
        self.cycle_limit = cycles;
    }

    /// Runs the program on all DPUs, and waits for them.
    ///
    /// # Errors
    ///
    /// [`Error::Launch`] if any DPU faults, deadlocks or meets the cycle limit. The others run to
    /// their end, and the memories and logs of all can still be read.
    pub fn launch(&mut self) -> Result<Report, Error> {
        let runs = self.backend.launch(self.cycle_limit)?;
        let report = Report::new(self.program.chip(), &runs);
        let mut failures = Vec::new();
        for (dpu, run) in runs.iter().enumerate() {
            failures.extend(diagnosis::diagnose(self, dpu, run)?);
        }
        if failures.is_empty() {
            Ok(report)
        } else {
            Err(Error::Launch(Box::new(LaunchError { report, failures })))
        }
    }

    pub(crate) fn check_index(&self, index: usize) -> Result<(), Error> {
        if index < self.count { Ok(()) } else { Err(Error::NoSuchDpu { index, count: self.count }) }
    }

    /// Reads a range that is known to lie in its memory.
    pub(crate) fn read_raw(
        &self,
        dpu: usize,
        from: (Memory, u32),
        length: usize,
    ) -> Result<Vec<u8>, Error> {
        let mut bytes = vec![0; length];
        self.backend.read(dpu, from, &mut [&mut bytes])?;
        Ok(bytes)
    }
}

impl fmt::Debug for DpuSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DpuSet")
            .field("program", &self.program)
            .field("count", &self.count)
            .finish_non_exhaustive()
    }
}

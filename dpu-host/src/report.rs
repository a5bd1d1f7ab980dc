//! What a launch cost.

use std::{fmt, time::Duration};

use sim_harness::Run;

use crate::Chip;

/// What a launch cost. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    chip: Chip,
    dpus: Vec<DpuReport>,
}

/// What a launch cost one DPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DpuReport {
    /// The instructions of all its tasklets.
    pub instructions: u64,
    /// The cycles until it ended.
    pub cycles: u64,
}

impl Report {
    pub(crate) fn new(chip: Chip, runs: &[Run]) -> Self {
        let cost = |run: &Run| DpuReport { instructions: run.instructions, cycles: run.cycles };
        Self { chip, dpus: runs.iter().map(cost).collect() }
    }

    /// The instructions of all DPUs together.
    pub fn instructions(&self) -> u64 {
        self.dpus.iter().map(|dpu| dpu.instructions).sum()
    }

    /// The cycles of the slowest DPU.
    pub fn cycles(&self) -> u64 {
        self.dpus.iter().map(|dpu| dpu.cycles).max().unwrap_or(0)
    }

    /// The time that those cycles take at the chip's nominal clock. Transfers and the host's part
    /// of a launch are not in it.
    pub fn time(&self) -> Duration {
        Duration::from_secs(self.cycles()) / self.chip.clock_hz()
    }

    /// The figures of each DPU.
    pub fn dpus(&self) -> &[DpuReport] {
        &self.dpus
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} instructions, {} cycles, {:.3?} on {} simulated {} DPU{}",
            self.instructions(),
            self.cycles(),
            self.time(),
            self.dpus.len(),
            self.chip,
            if self.dpus.len() == 1 { "" } else { "s" }
        )
    }
}

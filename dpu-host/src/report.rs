//! What a launch cost.

use std::{fmt, time::Duration};

use crate::{Backend, Chip, Transfers};

/// What a launch cost. It displays as one line, which says whether the DPUs were simulated.
///
/// Hardware does not count for the host: there, cycles are the time that the host waited, at the
/// chip's nominal clock, and instructions are 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    backend: Backend,
    chip: Chip,
    transfers: Transfers,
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
    pub(crate) fn new(
        backend: Backend,
        chip: Chip,
        dpus: Vec<DpuReport>,
        transfers: Transfers,
    ) -> Self {
        Self { backend, chip, transfers, dpus }
    }

    /// What ran the DPUs.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// The instructions of all DPUs together.
    pub fn instructions(&self) -> u64 {
        self.dpus.iter().map(|dpu| dpu.instructions).sum()
    }

    /// The cycles of the slowest DPU.
    pub fn cycles(&self) -> u64 {
        self.dpus.iter().map(|dpu| dpu.cycles).max().unwrap_or(0)
    }

    /// The kernel's time: that of those cycles at the chip's nominal clock. Transfers are not in it.
    pub fn time(&self) -> Duration {
        Duration::from_secs(self.cycles()) / self.chip.clock_hz()
    }

    /// The transfers between the previous launch and this one. [`DpuSet::transfers`] also has those
    /// that fetch the results.
    ///
    /// [`DpuSet::transfers`]: crate::DpuSet::transfers
    pub fn transfers(&self) -> Transfers {
        self.transfers
    }

    /// An estimate of the time that those transfers take on a real server.
    pub fn transfer_time(&self) -> Duration {
        self.transfers.time()
    }

    /// The figures of each DPU of the set, in order.
    pub fn dpus(&self) -> &[DpuReport] {
        &self.dpus
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (cycles, time, chip, count) = (self.cycles(), self.time(), self.chip, self.dpus.len());
        let dpus = if count == 1 { "DPU" } else { "DPUs" };
        match self.backend {
            Backend::Simulator => {
                write!(f, "{} instructions, {cycles} cycles, ", self.instructions())?;
                write!(f, "{time:.3?} on {count} simulated {chip} {dpus}")?;
            }
            Backend::Hardware => {
                write!(
                    f,
                    "about {cycles} cycles, {time:.3?} on {count} {chip} {dpus} through libdpu"
                )?;
            }
        }
        match self.transfer_time() {
            Duration::ZERO => Ok(()),
            time => write!(f, ", after about {time:.1?} of transfers"),
        }
    }
}

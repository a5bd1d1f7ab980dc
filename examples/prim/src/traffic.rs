//! The DMA-bound minimum.

use sim_harness::{DmaCost, Timing};

const LONGEST_TRANSFER: u64 = 2048;
const WORD: u64 = 8;

/// Bytes that cross between MRAM and WRAM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traffic {
    /// From MRAM.
    pub read: usize,
    /// To MRAM.
    pub written: usize,
}

impl Traffic {
    /// The cycles for which the DMA engines of `dpus` DPUs are busy, if they share the bytes evenly
    /// and move them in the longest transfers.
    pub fn cycles(self, dpus: usize) -> u64 {
        let timing = Timing::default();
        let cycles = |bytes: usize, cost: DmaCost| {
            let bytes = bytes.div_ceil(dpus) as u64;
            bytes.div_ceil(LONGEST_TRANSFER) * u64::from(cost.engine)
                + bytes.div_ceil(WORD) * u64::from(timing.dma_cycles_per_word)
        };
        cycles(self.read, timing.dma_read) + cycles(self.written, timing.dma_write)
    }
}

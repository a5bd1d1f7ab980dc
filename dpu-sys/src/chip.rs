//! The sizes of the chip that the kernel is compiled for. Other targets see those of v1A.

const V1B: bool = cfg!(target_env = "v1b");

/// The number of hardware threads.
pub const MAX_TASKLETS: usize = if V1B { 16 } else { 24 };
/// How many instructions IRAM holds.
pub const IRAM_INSTRUCTIONS: usize = if V1B { 3968 } else { 4096 };
/// The size of WRAM.
pub const WRAM_BYTES: usize = if V1B { 63488 } else { 65536 };
/// The size of MRAM.
pub const MRAM_BYTES: usize = 64 << 20;
/// The clock rate that the chip is sold with, in cycles per second.
pub const NOMINAL_CLOCK_HZ: u32 = if V1B { 400_000_000 } else { 350_000_000 };
/// The atomic bits that a program may use.
pub const ATOMIC_BITS: usize = if V1B { 64 } else { 56 };
/// Both addresses of a DMA transfer, and its length, are multiples of this.
pub const DMA_ALIGN: usize = 8;
/// The longest DMA transfer.
pub const DMA_MAX_BYTES: usize = 2048;

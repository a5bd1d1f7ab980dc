//! Ways for tasklets to work together. Their state persists across launches.

mod barrier;
mod mutex;
mod raw_lock;

pub use barrier::{Barrier, BarrierWaitResult};
pub use mutex::{Mutex, MutexGuard};

/// The running tasklet's bit in a set of tasklets.
#[inline(always)]
fn own_bit() -> u32 {
    1u32.wrapping_shl(dpu_sys::id())
}

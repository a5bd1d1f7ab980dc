//! Ways for tasklets to work together. Their state persists across launches.

mod barrier;
mod mutex;

pub use barrier::{Barrier, BarrierWaitResult};
pub use mutex::{Mutex, MutexGuard};

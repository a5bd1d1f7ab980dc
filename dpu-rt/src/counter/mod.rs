//! Counting cycles and instructions.
//!
//! [`Cycles`] and [`Instructions`] are stopwatches, and a [`Timer`] adds up a section's cycles for
//! the host. All rest on the DPU's one counter, which its tasklets share:
//!
//! - It counts for the whole DPU, so instructions are those of all tasklets.
//! - It shows multiples of 16, so a result is up to 15 too high or too low.
//! - It wraps at 2³⁶, after about three minutes. Any shorter span is right, wrap or not; for longer
//!   ones add up [laps](Cycles::lap).
//! - Nothing here resets it, so any number of measurements can overlap.
//! - **v1A** counts one thing at a time. Starting a stopwatch of the other kind switches over, and
//!   those of the first kind that still run then panic when read.
//! - **v1B** counts both once a kernel has asked for instructions. From then on each reading halts
//!   the counting for five of the reader's instructions.
//!
//! ```no_run
#![doc = include_str!("../../doc/counter.rs")]
//! ```

mod clock;
mod hardware;
mod stopwatch;
mod timer;

pub use clock::cycles_per_second;
#[cfg(not(target_env = "v1a"))]
pub use stopwatch::{Both, Counts};
pub use stopwatch::{Cycles, Instructions};
pub use timer::{TimedSection, Timer};

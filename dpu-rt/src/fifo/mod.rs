//! Mailboxes: queues in WRAM that the host fills and drains while the kernel runs.
//!
//! [`#[fifo]`](macro@crate::fifo) declares an [`InputFifo`] or an [`OutputFifo`]. Any number of
//! tasklets may use one. The host cannot wake a tasklet, so one of those that wait polls, and the
//! others sleep behind it. What is queued persists from launch to launch.
//!
//! ```no_run
#![doc = include_str!("../../doc/fifo.rs")]
//! ```

mod input;
mod output;
pub(crate) mod ring;

pub use input::InputFifo;
pub use output::OutputFifo;

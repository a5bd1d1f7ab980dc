//! What more than one kernel needs.

#![no_std]

pub mod matrix;
pub mod scan;

use dpu_rt::prelude::*;

pub const TASKLETS: usize = 16;

/// The tasklet that has the block before this one's, when blocks are dealt out in turn.
pub fn previous(me: &Tasklet) -> usize {
    (me.id() + TASKLETS - 1) % TASKLETS
}

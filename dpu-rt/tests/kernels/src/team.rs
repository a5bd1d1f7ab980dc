//! Lets one link of a kernel serve every number of tasklets.
//!
//! The kernel runs [`TASKLETS`], and those from [`size`] on return at once.

#![allow(dead_code, reason = "each kernel uses a part")]

use dpu_rt::{prelude::*, sys::chip::MAX_TASKLETS};

pub const TASKLETS: usize = if cfg!(feature = "tasklets-1") {
    1
} else if cfg!(feature = "tasklets-2") {
    2
} else if cfg!(feature = "tasklets-11") {
    11
} else {
    MAX_TASKLETS
};

#[host]
static TEAM_SIZE: u32 = TASKLETS as u32;

/// How many tasklets take part.
pub fn size() -> usize {
    TEAM_SIZE.get() as usize
}

/// A barrier for the team. Returns `true` to one of them.
#[inline(never)]
pub fn meet() -> bool {
    static BARRIERS: [Barrier; 5] = [
        Barrier::new(1),
        Barrier::new(2),
        Barrier::new(11),
        Barrier::new(16),
        Barrier::new(TASKLETS),
    ];
    let index = [1, 2, 11, 16, TASKLETS].iter().position(|&count| count == size());
    BARRIERS[index.expect("no barrier has the team's size")].wait().is_leader()
}

/// Adds 1 slowly enough that an update without a lock would be lost.
#[inline(never)]
pub fn increment(counter: &mut u32) {
    let after = *core::hint::black_box(&mut *counter) + 1;
    (0..4).for_each(|_| dpu_rt::sys::nop());
    *counter = after;
}

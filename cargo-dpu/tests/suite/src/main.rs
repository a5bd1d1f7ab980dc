//! A kernel whose own entry point and variables must stay out of its tests.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]
#![deny(unused, warnings)]

use dpu_rt::prelude::*;

#[cfg(test)]
mod fails;
#[cfg(feature = "mistakes")]
mod mistakes;
#[cfg(test)]
mod passes;

/// With the other of its size, in `passes`, this would not fit in WRAM.
#[host]
static LARGE: [u32; 10_000];
#[host]
static TASKLETS_SEEN: u32 = 0;

#[entry(tasklets = 7)]
fn main(me: Tasklet) {
    if me.id() == 0 {
        TASKLETS_SEEN.set(suite::double(me.count() as u32) / 2);
    }
}

//! All tasklets pass more words than there are registers for, in recursive calls.

#![no_std]
#![no_main]

use core::hint::black_box;

use dpu_rt::{prelude::*, sys::chip::MAX_TASKLETS};

#[host]
static RESULTS: [u64; MAX_TASKLETS];

#[entry(tasklets = MAX_TASKLETS)]
fn main(me: Tasklet) {
    let n = me.id() as u64;
    RESULTS.at(me.id()).set(rotate(n as u32, n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7));
}

/// The sum of each first argument, as the arguments move round `depth` times.
#[inline(never)]
#[expect(clippy::too_many_arguments)]
fn rotate(depth: u32, a: u64, b: u64, c: u64, d: u64, e: u64, f: u64, g: u64, h: u64) -> u64 {
    if depth == 0 { a } else { black_box(rotate(depth - 1, b, c, d, e, f, g, h, a)) + a }
}

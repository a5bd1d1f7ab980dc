//! Recurses on stacks of less than one call needs.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;

#[host]
static KIND: u32;
#[host]
static DEPTHS: [u32; 16];

static FULL: Barrier = Barrier::new(16);

#[entry(tasklets = 16, recursion_stack = 8)]
fn main(me: Tasklet) {
    let (depth, seed) = (DEPTHS.at(me.id()), (me.id() as u32) << 16);
    let meet = || _ = FULL.wait();
    depth.set(common::recursion::descend(KIND.get(), depth.get(), seed, &meet) + 1);
}

//! Recurses as deeply as the host asks.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;

#[host]
static DEPTH: u32;
/// It turns back when less stack than this is left.
#[host]
static MARGIN: u32;

#[entry(recursion_stack = 2048)]
fn main() {
    DEPTH.set(descend(DEPTH.get()));
}

fn descend(depth: u32) -> u32 {
    let is_deep_enough = depth == 0 || dpu_rt::stack_left() < MARGIN.get() as usize;
    if is_deep_enough { 0 } else { core::hint::black_box(descend(depth - 1)) + 2 }
}

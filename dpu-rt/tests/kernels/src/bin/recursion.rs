//! Recurses as deeply as the host asks.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;

#[host]
static DEPTH: u32;

#[entry(recursion_stack = 2048)]
fn main() {
    DEPTH.set(descend(DEPTH.get()));
}

fn descend(depth: u32) -> u32 {
    if depth == 0 { 0 } else { core::hint::black_box(descend(depth - 1)) + 2 }
}

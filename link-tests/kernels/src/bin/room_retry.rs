//! Fits only when it is optimised for size: its loops are too long once inlined and unrolled.

#![no_std]
#![no_main]

use common::repeat;
use dpu_rt::prelude::*;

#[host]
static COUNT: u32;

#[entry]
fn main() {
    if cfg!(feature = "few-steps") {
        repeat!(step(); 8);
    } else {
        repeat!(step(); 8 8 2 2);
    }
}

#[inline]
fn step() {
    for _ in 0..8 {
        COUNT.set(COUNT.get().rotate_left(1) ^ 5);
        dpu_rt::sys::nop();
    }
}

//! Has 5120 instructions that cannot be shortened.

#![no_std]
#![no_main]

use common::repeat;
use dpu_rt::sys::nop;

#[dpu_rt::entry]
fn main() {
    smaller();
    larger();
}

#[inline(never)]
fn smaller() {
    repeat!(nop(); 8 8 8 2);
}

#[inline(never)]
fn larger() {
    repeat!(nop(); 8 8 8 8);
}

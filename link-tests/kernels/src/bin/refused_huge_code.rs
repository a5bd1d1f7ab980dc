//! Has more than 8 times as many instructions as IRAM holds.

#![no_std]
#![no_main]

use common::repeat;

#[dpu_rt::entry]
fn main() {
    repeat!(block(); 8 8 2);
    block();
}

#[inline(always)]
fn block() {
    repeat!(dpu_rt::sys::nop(); 8 8 2 2);
}

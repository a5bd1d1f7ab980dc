//! Each statement has an instruction that tells which line it came from.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;

#[host]
static VALUE: u32;

#[entry]
fn main() {
    let mut value = VALUE.get() ^ 1001;
    while value & 1 == 0 {
        value = called(value) ^ 1002;
    }
    VALUE.set(inlined(value.rotate_left(1)) + 1003);
}

#[inline(never)]
fn called(value: u32) -> u32 {
    let raised = value + 1004;
    raised ^ 1005
}

#[inline(always)]
fn inlined(value: u32) -> u32 {
    value ^ 1006
}

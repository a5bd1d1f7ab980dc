//! Needs 5000 bytes of stack in each of 16 tasklets.

#![no_std]
#![no_main]

use common::with_canaries;

#[dpu_rt::entry(tasklets = 16)]
fn main() {
    aside();
    outer();
}

#[inline(never)]
fn aside() -> u32 {
    with_canaries::<1000>(1, || 0)
}

#[inline(never)]
fn outer() -> u32 {
    with_canaries::<500>(2, inner)
}

#[inline(never)]
fn inner() -> u32 {
    with_canaries::<750>(3, || 0)
}

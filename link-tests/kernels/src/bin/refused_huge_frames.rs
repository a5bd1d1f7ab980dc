//! Has frames whose sizes add up to more than 32 bits.

#![no_std]
#![no_main]

use core::{hint::black_box, mem::MaybeUninit};

#[dpu_rt::entry(tasklets = 16)]
fn main() {
    frame(|| frame(|| frame(|| frame(|| {}))));
}

#[inline(never)]
fn frame(inner: impl FnOnce()) {
    let mut bytes = MaybeUninit::<[u8; 1 << 30]>::uninit();
    black_box(&mut bytes);
    inner();
    black_box(&mut bytes);
}

//! The dot product of two blocks of `i8`.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use dpu_rt::prelude::*;

const LEN: usize = 1024;

#[mram]
static A: [i8; LEN];
#[mram]
static B: [i8; LEN];
/// Without it the blocks are only moved, so the difference is the cost of the loop.
#[host]
static COMPUTE: u32 = 0;
#[host]
static DOT: i32 = 0;

#[entry]
fn main() {
    let (mut a, mut b) = (DmaBuf::<i8, LEN>::zeroed(), DmaBuf::<i8, LEN>::zeroed());
    A.read(0, &mut a);
    B.read(0, &mut b);
    if COMPUTE.get() != 0 {
        DOT.set(a.iter().zip(b.iter()).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum());
    }
}

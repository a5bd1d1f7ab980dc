//! Asks for more stack than there is WRAM.

#![no_std]
#![no_main]

#[dpu_rt::entry(tasklets = 16, recursion_stack = 5000)]
fn main() {
    common::recursion::descend(0, core::hint::black_box(3), 0, &|| {});
}

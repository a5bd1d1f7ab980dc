//! Has 70,000 bytes of WRAM variables.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;

#[host]
static SMALLER: [u8; 30_000];
static LARGER: Mutex<[u8; 40_000]> = Mutex::new([0; 40_000]);

#[entry]
fn main() {
    core::hint::black_box(&LARGER);
}

//! The baseline for the size of logging: a call that is filtered out must cost nothing.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;

#[host]
static NUMBER: u32;

#[entry]
fn main() {
    NUMBER.get();
    trace!("filtered out {}", NUMBER.get() as f32 / 3.0);
}

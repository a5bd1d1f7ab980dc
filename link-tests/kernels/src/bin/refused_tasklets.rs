//! Asks for the tasklets of v1A, on any chip.

#![no_std]
#![no_main]

#[dpu_rt::entry(tasklets = 24)]
fn main() {}

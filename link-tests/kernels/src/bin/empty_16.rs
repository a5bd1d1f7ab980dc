//! Does nothing.

#![no_std]
#![no_main]

#[dpu_rt::entry(tasklets = 16)]
fn main() {}

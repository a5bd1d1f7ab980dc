//! Does nothing.

#![no_std]
#![no_main]

#[dpu_rt::entry(tasklets = 1)]
fn main() {}

//! Does nothing.

#![no_std]
#![no_main]

#[dpu_rt::entry(tasklets = dpu_rt::sys::chip::MAX_TASKLETS)]
fn main() {}

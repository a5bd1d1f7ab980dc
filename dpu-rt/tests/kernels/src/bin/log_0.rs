//! The baseline for the size of logging.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;

#[host]
static NUMBER: u32;

#[entry]
fn main() {
    NUMBER.get();
}

//! Fits in the dev profile only without the code that formats a panic's values.

#![no_std]
#![no_main]

use common::repeat;
use dpu_rt::{prelude::*, sys::nop};

#[host]
static NUMBER: u32;

#[entry]
fn main() {
    repeat!(nop(); 8 8 8 2 2);
    repeat!(nop(); 8 8 8 2);
    repeat!(nop(); 8 8 8);
    assert!(NUMBER.get() == 0, "{:e} is not zero", f64::from(NUMBER.get()));
}

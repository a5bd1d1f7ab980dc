//! Arithmetic on integers of up to 32 bits.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use costs_kernel::{Chosen, operations};
use dpu_rt::prelude::*;

#[entry]
fn main() {
    operations::words(&mut Chosen::by_host());
}

//! Arithmetic on 64-bit integers.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use costs_kernel::{Chosen, operations};
use dpu_rt::prelude::*;

#[entry]
fn main() {
    operations::doublewords(&mut Chosen::by_host());
}

//! Arithmetic on floats.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use costs_kernel::{Chosen, operations};
use dpu_rt::prelude::*;

#[entry]
fn main() {
    operations::floats(&mut Chosen::by_host());
}

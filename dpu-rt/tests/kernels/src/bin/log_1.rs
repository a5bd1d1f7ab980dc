//! Logs one integer.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;

#[host]
static NUMBER: u32;

#[entry]
fn main() {
    info!("first {}", NUMBER.get());
}

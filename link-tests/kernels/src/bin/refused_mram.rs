//! Has 8 bytes of MRAM variables too many.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;

#[mram]
static SMALLER: [u8; 24 << 20];
#[mram]
static LARGER: [u8; 40 << 20];
#[mram]
static STRAW: u64 = 1;

#[entry]
fn main() {}

//! Has MRAM variables whose sizes add up to more than 32 bits.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;

#[mram]
static FIRST: [u8; 0x6000_0000];
#[mram]
static SECOND: [u8; 0x6000_0000];
#[mram]
static THIRD: [u8; 0x4000_0008];

#[entry]
fn main() {}

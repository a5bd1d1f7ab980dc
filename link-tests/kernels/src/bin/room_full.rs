//! Fills MRAM to the last byte, and WRAM nearly.

#![no_std]
#![no_main]

use dpu_rt::{prelude::*, sys::chip};

#[mram]
static ALL: [u64; chip::MRAM_BYTES / 8];
#[host]
static MOST: [u64; (chip::WRAM_BYTES - 512) / 8];

#[entry]
fn main() {
    ALL.at(ALL.len() - 1).set(MOST.at(MOST.len() - 1).get() + 1);
}

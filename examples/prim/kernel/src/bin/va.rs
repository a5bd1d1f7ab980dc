//! VA: adds two vectors, element by element.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;
use prim_kernels::TASKLETS;

const CAPACITY: usize = 7 << 20;
/// Two blocks of 2048 bytes for each tasklet would be all of WRAM.
const BLOCK: usize = 384;

#[mram]
static A: [i32; CAPACITY];
/// The sums replace it.
#[mram]
static B: [i32; CAPACITY];
#[host]
static LEN: u32;

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    A.slice(..LEN.get() as usize).blocks::<BLOCK>(&me).zip_into(B, B, i32::wrapping_add);
}

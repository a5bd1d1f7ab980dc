//! SCAN-SSA: one launch scans this DPU's part, and another adds the sum of the parts before it.

#![no_std]
#![no_main]

use dpu_rt::prelude::*;
use prim_kernels::{
    TASKLETS,
    scan::{BLOCK, scan},
};

const CAPACITY: usize = 4_000_000;

#[mram]
static INPUT: [i64; CAPACITY];
#[mram]
static OUTPUT: [i64; CAPACITY];
#[host]
static LEN: u32;
/// 0 to scan, 1 to add.
#[host]
static STEP: u32;
/// The sum of this DPU's part, unless that is empty.
#[host]
static TOTAL: i64;
#[host]
static OFFSET: i64;

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    let len = LEN.get() as usize;
    let (input, output) = (INPUT.slice(..len), OUTPUT.slice(..len));
    if STEP.get() == 0 {
        if let Some(total) = scan(&me, input, output, 0) {
            TOTAL.set(total);
        }
    } else {
        let offset = OFFSET.get();
        output.blocks::<BLOCK>(&me).map_in_place(|sum| sum.wrapping_add(offset));
    }
}

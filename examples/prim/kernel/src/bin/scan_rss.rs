//! SCAN-RSS: one launch sums this DPU's part, and another scans it from the sum of the parts before
//! it.

#![no_std]
#![no_main]

use dpu_rt::{prelude::*, sync::Phased};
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
/// 0 to sum, 1 to scan.
#[host]
static STEP: u32;
#[host]
static TOTAL: i64;
#[host]
static OFFSET: i64;

static SUMS: Phased<i64, TASKLETS> = Phased::new([0; TASKLETS]);

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    let input = INPUT.slice(..LEN.get() as usize);
    if STEP.get() == 0 {
        let mut own = SUMS.write(&me);
        own[0] = input.blocks::<BLOCK>(&me).fold_elements(0, i64::wrapping_add);
        own.share_then(|sums| TOTAL.set(sums.iter().copied().fold(0, i64::wrapping_add)));
    } else {
        scan(&me, input, OUTPUT.as_slice(), OFFSET.get());
    }
}

//! RED: sums an array.

#![no_std]
#![no_main]

use dpu_rt::{prelude::*, sync::Phased};
use prim_kernels::TASKLETS;

const BLOCK: usize = 256;

#[mram]
static INPUT: [i64; 7 << 20];
#[host]
static LEN: u32;
#[host]
static SUM: i64;

static SUMS: Phased<i64, TASKLETS> = Phased::new([0; TASKLETS]);

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    let input = INPUT.slice(..LEN.get() as usize);
    let mut own = SUMS.write(&me);
    own[0] = input.blocks::<BLOCK>(&me).fold_elements(0, i64::wrapping_add);
    own.share_then(|sums| SUM.set(sums.iter().copied().fold(0, i64::wrapping_add)));
}

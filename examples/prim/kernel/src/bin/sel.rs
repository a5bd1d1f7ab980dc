//! SEL: keeps the odd elements of an array, in their order.

#![no_std]
#![no_main]

use dpu_rt::{mram::Buffer, prelude::*, sync::Handshake};
use prim_kernels::{TASKLETS, previous};

const CAPACITY: usize = 4_000_000;
const BLOCK: usize = 256;

#[mram]
static INPUT: [u64; CAPACITY];
#[mram]
static OUTPUT: [u64; CAPACITY];
#[host]
static LEN: u32;
/// The length of the output, unless the input is empty.
#[host]
static KEPT: u32;

/// Tells the next block where its output starts.
static POSITION: Handshake<usize> = Handshake::new();

/// Moves the odd values to the front, and returns them.
fn select(values: &mut [u64]) -> &[u64] {
    let mut kept = 0;
    for index in 0..values.len() {
        if values[index] % 2 == 1 {
            values[kept] = values[index];
            kept += 1;
        }
    }
    &values[..kept]
}

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    let input = INPUT.slice(..LEN.get() as usize);
    let mut buffer = Buffer::<u64, BLOCK>::new();
    for block in input.blocks(&me) {
        let kept = select(block.load(&mut buffer));
        let start = if block.start() == 0 { 0 } else { POSITION.wait_for(previous(&me)) };
        let end = start + kept.len();
        if block.range().end < input.len() {
            POSITION.notify(end);
        } else {
            KEPT.set(end as u32);
        }
        OUTPUT.write(start, kept);
    }
}

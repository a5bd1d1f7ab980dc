//! UNI: keeps the first element of each run of equal elements.

#![no_std]
#![no_main]

use dpu_rt::{mram::Buffer, prelude::*, sync::Handshake};
use prim_kernels::{TASKLETS, previous};

const CAPACITY: usize = 4_000_000;
const BLOCK: usize = 256;

#[mram]
static INPUT: [i64; CAPACITY];
#[mram]
static OUTPUT: [i64; CAPACITY];
#[host]
static LEN: u32;
/// The length of the output, unless the input is empty.
#[host]
static KEPT: u32;

/// Tells the next block where its output starts, and which element came last.
static SEAM: Handshake<(usize, i64)> = Handshake::new();

/// Moves the first value of each run to the front, and returns those. There is at least one.
fn unique(values: &mut [i64]) -> &[i64] {
    let (mut kept, mut last) = (1, values[0]);
    for index in 1..values.len() {
        if values[index] != last {
            last = values[index];
            values[kept] = last;
            kept += 1;
        }
    }
    &values[..kept]
}

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    let input = INPUT.slice(..LEN.get() as usize);
    let mut buffer = Buffer::<i64, BLOCK>::new();
    for block in input.blocks(&me) {
        let runs = unique(block.load(&mut buffer));
        let (start, kept) = if block.start() == 0 {
            (0, runs)
        } else {
            let (start, last) = SEAM.wait_for(previous(&me));
            (start, if runs[0] == last { &runs[1..] } else { runs })
        };
        let end = start + kept.len();
        if block.range().end < input.len() {
            SEAM.notify((end, runs[runs.len() - 1]));
        } else {
            KEPT.set(end as u32);
        }
        OUTPUT.write(start, kept);
    }
}

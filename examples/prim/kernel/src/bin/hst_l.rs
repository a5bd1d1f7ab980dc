//! HST-L: a long histogram. WRAM holds only one, in which all tasklets count under locks.

#![no_std]
#![no_main]

use core::mem;

use dpu_rt::{mram::Buffer, prelude::*};
use prim_kernels::TASKLETS;

/// A pixel has 12 bits.
const LEVELS: usize = 1 << 12;
const MOST_BINS: usize = LEVELS;
/// A lock is quick if it has one of the 56 atomic bits.
const LOCKS: usize = 32;
const BLOCK: usize = 256;
const BINS_AT_ONCE: usize = 8;

#[mram]
static PIXELS: [u32; 15 << 20];
#[mram]
static HISTOGRAM: [u32; MOST_BINS];
#[host]
static LEN: u32;
/// With a pixel, it makes a 16-bit multiplication, which is a third as long as a 32-bit one.
#[host]
static BINS: u16;

/// Neighbouring bins have different locks. All are zero between launches.
static COUNTS: [Mutex<[u32; MOST_BINS / LOCKS]>; LOCKS] = [const { Mutex::new([0; _]) }; _];

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    let bins = usize::from(BINS.get());
    let histogram = HISTOGRAM.slice(..bins);
    let mut buffer = Buffer::<u32, BLOCK>::new();
    for block in PIXELS.slice(..LEN.get() as usize).blocks(&me) {
        for &pixel in block.load(&mut buffer).iter() {
            let bin = pixel as usize % LEVELS * bins / LEVELS;
            COUNTS[bin % LOCKS].lock()[bin / LOCKS] += 1;
        }
    }

    barrier();
    let mut totals = DmaBuf::<u32, BINS_AT_ONCE>::zeroed();
    for block in histogram.blocks::<BINS_AT_ONCE>(&me) {
        for (total, bin) in totals.iter_mut().zip(block.range()) {
            *total = mem::take(&mut COUNTS[bin % LOCKS].lock()[bin / LOCKS]);
        }
        block.store(&totals[..block.len()]);
    }
}

//! HST-S: a short histogram. Each tasklet counts in its own, and then they add them up.

#![no_std]
#![no_main]

use dpu_rt::{mram::Buffer, prelude::*, sync::Phased};
use prim_kernels::TASKLETS;

/// A pixel has 12 bits.
const LEVELS: usize = 1 << 12;
const MOST_BINS: usize = 512;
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

static COUNTS: Phased<[u32; MOST_BINS], TASKLETS> = Phased::new([[0; MOST_BINS]; TASKLETS]);

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    let bins = usize::from(BINS.get());
    let mut own = COUNTS.write(&me);
    let counts = &mut own[0][..bins];
    counts.fill(0);
    let mut buffer = Buffer::<u32, BLOCK>::new();
    for block in PIXELS.slice(..LEN.get() as usize).blocks(&me) {
        for &pixel in block.load(&mut buffer).iter() {
            counts[pixel as usize % LEVELS * bins / LEVELS] += 1;
        }
    }

    let all = own.share();
    let mut totals = DmaBuf::<u32, BINS_AT_ONCE>::zeroed();
    for block in HISTOGRAM.slice(..bins).blocks::<BINS_AT_ONCE>(&me) {
        for (total, bin) in totals.iter_mut().zip(block.range()) {
            *total = all.iter().map(|counts| counts[bin]).sum();
        }
        block.store(&totals[..block.len()]);
    }
}

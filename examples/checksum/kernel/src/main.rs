//! Sums the first `LEN` bytes of `INPUT`.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use dpu_rt::prelude::*;

const TASKLETS: usize = 16;
/// The most that one DMA instruction moves.
const BLOCK: usize = 2048;

#[mram]
static INPUT: [u8; 32 << 20];
#[host]
static LEN: u32 = 0;
#[host(name = "checksum")]
static SUM: u64 = 0;

static TOTAL: Mutex<u64> = Mutex::new(0);
static DONE: Barrier = Barrier::new(TASKLETS);

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    let mut buffer = mram::Buffer::<u8, BLOCK>::new();
    let mut sum = 0;
    for block in INPUT.slice(..LEN.get() as usize).blocks(&me) {
        let bytes = block.load(&mut buffer);
        // A block's sum fits in 32 bits, which cost half as much as 64.
        sum += u64::from(bytes.iter().map(|&byte| u32::from(byte)).sum::<u32>());
    }
    *TOTAL.lock() += sum;
    if DONE.wait().is_leader() {
        // Taking the total leaves 0 for the next launch.
        SUM.set(core::mem::take(&mut *TOTAL.lock()));
    }
}

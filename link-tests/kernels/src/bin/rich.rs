//! Most of the language and of the runtime at once, for builds with unusual settings.

#![no_std]
#![no_main]

use core::sync::atomic::{AtomicU32, Ordering};

use dpu_rt::prelude::*;

const TASKLETS: usize = 4;

#[mram]
static INPUT: [u32; TASKLETS * 16];
#[host]
static LEN: u32 = 16;
#[host]
static DIGEST: u64;

static TOTAL: Mutex<u64> = Mutex::new(0);
static ARRIVALS: AtomicU32 = AtomicU32::new(0);
static DONE: Barrier = Barrier::new(TASKLETS);

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    let mut block = DmaBuf::<u32, 16>::zeroed();
    INPUT.read(me.id() * 16, &mut block);
    let digest = common::workload::digest(&mut block[..LEN.get() as usize]);
    *TOTAL.lock() ^= digest;
    ARRIVALS.fetch_add(1, Ordering::Relaxed);
    if DONE.wait().is_leader() {
        DIGEST.set(core::mem::take(&mut *TOTAL.lock()));
        info!("{} arrivals", ARRIVALS.load(Ordering::Relaxed));
    }
}

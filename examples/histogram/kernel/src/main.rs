//! Counts the first `LEN` of `SAMPLES` into the bins of `SCALE`.

#![no_std]
#![no_main]
#![forbid(unsafe_code)]

use dpu_rt::prelude::*;
use histogram_shared::{Histogram, Scale};

#[mram]
static SAMPLES: [u32; 8 << 20];
#[host]
static LEN: u32;
#[host]
static SCALE: Scale;
#[host]
static RESULT: Histogram;

static TOTAL: Mutex<Histogram> = Mutex::new(Histogram::EMPTY);

#[entry(tasklets = 16)]
fn main(me: Tasklet) {
    // Each tasklet counts alone, and so needs the lock only once.
    let mut own = Histogram::EMPTY;
    let scale = SCALE.get();
    let blocks = SAMPLES.slice(..LEN.get() as usize).blocks::<512>(&me);
    blocks.for_each_element(|sample| own.add(scale, sample));
    TOTAL.lock().merge(&own);

    // The next launch must find the total empty again.
    barrier_then(|| RESULT.set(core::mem::replace(&mut TOTAL.lock(), Histogram::EMPTY)));
}

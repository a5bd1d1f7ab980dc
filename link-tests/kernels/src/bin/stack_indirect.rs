//! Reaches its deepest frame through a table and a trait object, in all tasklets at once.

#![no_std]
#![no_main]

use core::hint::black_box;

use common::with_canaries;
use dpu_rt::{prelude::*, sys::chip::MAX_TASKLETS};

#[host]
static CASE: u32;

static FULL: Barrier = Barrier::new(MAX_TASKLETS);
static TABLE: [fn(u32) -> u32; 2] = [shallow, deep];

#[entry(tasklets = MAX_TASKLETS)]
fn main(me: Tasklet) {
    let seed = me.id() as u32;
    with_canaries::<10>(seed, || TABLE[CASE.get() as usize](seed + 100));
}

fn shallow(seed: u32) -> u32 {
    with_canaries::<150>(seed, || seed)
}

fn deep(seed: u32) -> u32 {
    with_canaries::<100>(seed, || black_box::<&dyn Bottom>(&Meeting).reach(seed + 100))
}

trait Bottom {
    fn reach(&self, seed: u32) -> u32;
}

struct Meeting;

impl Bottom for Meeting {
    fn reach(&self, seed: u32) -> u32 {
        with_canaries::<200>(seed, || FULL.wait().is_leader().into())
    }
}

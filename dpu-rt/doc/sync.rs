#![no_std]
#![no_main]
use dpu_rt::{
    prelude::*,
    sync::{Handshake, Phased},
};

const TASKLETS: usize = 8;

static CARRY: Handshake<u32> = Handshake::new();
static PREFIX_SUMS: Phased<u32, 64> = Phased::new([0; 64]);
static LARGEST: Mutex<u32> = Mutex::new(0);

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    // Each tasklet sums its own part of the numbers from 1 to 64.
    let mut part = PREFIX_SUMS.write(&me);
    let mut sum = 0;
    for (index, slot) in part.range().zip(part.iter_mut()) {
        sum += index as u32 + 1;
        *slot = sum;
    }

    // The sum of all earlier parts passes from each tasklet to the next.
    let before = if me.id() > 0 { CARRY.wait_for(me.id() - 1) } else { 0 };
    if me.id() + 1 < TASKLETS {
        CARRY.notify(before + sum);
    }
    part.iter_mut().for_each(|slot| *slot += before);

    // Once all have written, each can read the whole array.
    let all = part.share();
    assert_eq!((all[9], all[63]), (55, 2080));

    {
        let mut largest = LARGEST.lock();
        *largest = sum.max(*largest);
    }
    if barrier().is_leader() {
        assert_eq!(*LARGEST.lock(), all[63] - all[55]);
    }
}

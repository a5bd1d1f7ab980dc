//! What needs all of a kernel's tasklets.

#![no_std]
#![no_main]

#[path = "../team.rs"]
mod team;

use dpu_rt::{
    prelude::*,
    sync::{PerTasklet, Phased},
};
use team::TASKLETS;

const ROUNDS: u32 = 4;

#[host]
static REACHED: [u32; TASKLETS];
#[host]
static LEADERS: u32;
#[host]
static SUMS: [u32; TASKLETS];

#[mram]
static STORED: [u32; 37];

static BUFFERS: PerTasklet<DmaBuf<u32, 37>, TASKLETS> = PerTasklet::new(DmaBuf::zeroed());
static COUNTED: Barrier = Barrier::new(TASKLETS);
/// Few counts divide 37, and with 24 tasklets some parts are empty.
static RAGGED: Phased<u32, 37> = Phased::new([0; 37]);
static ONE_EACH: Phased<u32, TASKLETS> = Phased::new([0; TASKLETS]);

#[entry(tasklets = TASKLETS)]
fn main(me: Tasklet) {
    let lead = || LEADERS.set(LEADERS.get() + 1);
    for round in 0..ROUNDS {
        REACHED.at(me.id()).set(round);
        if barrier().is_leader() {
            lead();
        }
        assert!(REACHED.get().iter().all(|&reached| reached == round));
        barrier_then(lead);
        COUNTED.wait_then(lead);
        assert!(LEADERS.get().is_multiple_of(3));
    }

    for round in 0..ROUNDS {
        // Giving up a part and asking again is no new round.
        if me.id() as u32 == round {
            drop(RAGGED.write(&me));
        }
        let mut part = RAGGED.write(&me);
        part.range().zip(part.iter_mut()).for_each(|(index, cell)| *cell += index as u32);
        STORED.write(part.range().start, &part);
        part.fill(0);
        STORED.read(part.range().start, &mut part);
        let all = part.share();
        STORED.read(0, &mut *BUFFERS.borrow_mut());
        assert!(**BUFFERS.borrow() == all.as_ref());

        let mut own = ONE_EACH.write(&me);
        own[0] = all.iter().sum();
        let sums = own.share_then(|sums| sums[0] = sums.iter().sum());
        SUMS.at(me.id()).set(sums[0]);
    }
}

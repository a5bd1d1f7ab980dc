use core::{
    hint::black_box,
    sync::atomic::{AtomicBool, Ordering::Acquire},
};

use dpu_rt::{
    prelude::*,
    sync::{Channel, Handshake, Semaphore},
};

use crate::{RESULT, TASKLETS};

static FIRST: Mutex<u32> = Mutex::new(0);
static SECOND: Mutex<u32> = Mutex::new(0);
/// More than there are atomic bits.
pub static MANY: [Mutex<u32>; 80] = [const { Mutex::new(0) }; 80];

pub fn skipped_barrier(me: &Tasklet) {
    static ALL: Barrier = Barrier::new(TASKLETS);
    if me.id() != 2 {
        ALL.wait();
    }
}

pub fn opposite_lock_order(me: &Tasklet) {
    static BOTH: Barrier = Barrier::new(2);
    if me.id() == 0 {
        let first = FIRST.lock();
        BOTH.wait();
        *SECOND.lock() += *first;
    } else if me.id() == 1 {
        let second = SECOND.lock();
        BOTH.wait();
        *FIRST.lock() += *second;
    }
}

pub fn locking_twice(_: &Tasklet) {
    let outer = FIRST.lock();
    *FIRST.lock() += *outer;
}

pub fn forgotten_guard(_: &Tasklet) {
    core::mem::forget(SECOND.lock());
}

pub fn mutex_without_a_bit(me: &Tasklet) {
    if me.id() == 2 {
        let _guard = MANY[black_box(79)].lock();
        barrier();
        barrier();
    } else {
        barrier();
        *MANY[black_box(79)].lock() += 1;
    }
}

pub fn flag_that_nobody_sets(me: &Tasklet) {
    static GO: AtomicBool = AtomicBool::new(false);
    if me.id() == 3 {
        barrier();
        GO.store(true, core::sync::atomic::Ordering::Release);
    }
    while !GO.load(Acquire) {}
}

pub fn each_waits_for_another(me: &Tasklet) {
    static PERMITS: Semaphore = Semaphore::new(0);
    static WORK: Channel<u32, 2> = Channel::new();
    static CARRY: Handshake<u32> = Handshake::new();
    match me.id() {
        0 => PERMITS.acquire(),
        1 => RESULT.set(WORK.recv().unwrap_or(0)),
        2 => RESULT.set(CARRY.wait_for(1)),
        _ => while *FIRST.lock() == 0 {},
    }
}

pub fn endless_loop(me: &Tasklet) {
    if me.id() == 1 {
        while black_box(true) {}
    }
    barrier();
}

/// The host could still write the variable, so this is no deadlock.
pub fn waiting_for_the_host(_: &Tasklet) {
    while RESULT.get() == 0 {}
}

use core::{
    cell::UnsafeCell,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
};

use dpu_rt::{prelude::*, sys};

use crate::{OUTPUT, RESULT, TASKLETS};

#[host]
static PARTS: [u32; TASKLETS] = [0; TASKLETS];

pub struct Shared<T>(pub UnsafeCell<T>);

// SAFETY: it is not, which is what the checkers are to find.
unsafe impl<T> Sync for Shared<T> {}

pub fn unlocked_counter(_: &Tasklet) {
    RESULT.set(RESULT.get() + 1);
}

pub fn missing_barrier(me: &Tasklet) {
    PARTS.at(me.id()).set(7);
    if me.id() == 0 {
        RESULT.set(PARTS.at(2).get());
    }
}

pub fn different_locks(me: &Tasklet) {
    static LOCKS: [Mutex<()>; 2] = [const { Mutex::new(()) }; 2];
    let _guard = LOCKS[me.id() % 2].lock();
    RESULT.set(me.id() as u32);
}

pub fn relaxed_flag(me: &Tasklet) {
    static MESSAGE: Shared<u32> = Shared(UnsafeCell::new(0));
    static READY: AtomicBool = AtomicBool::new(false);
    if me.id() == 0 {
        // SAFETY: none, as a relaxed store publishes nothing.
        unsafe { MESSAGE.0.get().write_volatile(42) };
        READY.store(true, Relaxed);
    } else if me.id() == 1 {
        while !READY.load(Relaxed) {}
        // SAFETY: likewise.
        RESULT.set(unsafe { MESSAGE.0.get().read_volatile() });
    }
}

pub fn same_mram_element(_: &Tasklet) {
    OUTPUT.at(5).set(1);
}

pub fn overlapping_blocks(me: &Tasklet) {
    let block = DmaBuf::<u32, 10>::zeroed();
    OUTPUT.write(me.id() * 8, &block[..]);
}

pub fn unlocked_merge(me: &Tasklet) {
    let mut word = DmaBuf::<u8, 8>::zeroed();
    // SAFETY: both sides are aligned words.
    unsafe { sys::ldma(word.as_mut_ptr(), OUTPUT.address(), 8) };
    word[me.id()] = 1;
    // SAFETY: likewise.
    unsafe { sys::sdma(word.as_ptr(), OUTPUT.address(), 8) };
}

/// The log's lock orders the two accesses in most runs, but not by design.
pub fn hidden_by_the_log(me: &Tasklet) {
    if me.id() == 0 {
        RESULT.set(1);
    }
    info!("here");
    if me.id() == TASKLETS - 1 {
        PARTS.at(0).set(RESULT.get());
    }
}

/// No data race, and right as long as tasklet 0 comes first, as it does in the chip's order.
pub fn rare_order(me: &Tasklet) {
    static ARRIVED: AtomicUsize = AtomicUsize::new(0);
    let place = ARRIVED.fetch_add(1, Relaxed);
    assert!(me.id() != 0 || place == 0, "tasklet 0 was overtaken");
}

//! A meeting point.

#![expect(unsafe_code, reason = "stop and resume must be paired")]

use core::cell::UnsafeCell;

use super::own_bit;
use crate::tasklet::tasklet_count;

dpu_sys::atomic_bit! {
    /// Guards the sleepers of every barrier. Nobody waits while holding it.
    static LOCK
}

/// Holds tasklets until a given number have arrived. It can be used again at once.
///
/// A waiting tasklet sleeps and takes no slots. What any of them wrote before the barrier, all can
/// read after it.
///
/// ```no_run
/// use dpu_rt::prelude::*;
///
/// static DONE: Barrier = Barrier::new(16);
///
/// if DONE.wait().is_leader() {
///     // Exactly one of the 16 comes here.
/// }
/// ```
#[derive(Debug)]
pub struct Barrier {
    /// How many sleep before the last one arrives.
    others: u32,
    /// A bit for each tasklet that has stopped, or is about to.
    sleepers: UnsafeCell<u32>,
}

// SAFETY: `sleepers` is accessed only under `LOCK`.
unsafe impl Sync for Barrier {}

impl Barrier {
    /// A barrier for any `count` tasklets.
    ///
    /// # Panics
    ///
    /// If `count` is 0 or more than the chip has. In a static that is a compile error.
    #[inline]
    #[track_caller]
    pub const fn new(count: usize) -> Self {
        Self { others: tasklet_count(count) - 1, sleepers: UnsafeCell::new(0) }
    }

    /// Sleeps until `count` tasklets have called this.
    pub fn wait(&self) -> BarrierWaitResult {
        let me = own_bit();
        LOCK.acquire();
        // SAFETY: this tasklet holds the lock.
        let (mut sleepers, is_leader) = unsafe {
            let sleepers = self.sleepers.get().read();
            let is_leader = sleepers.count_ones() == self.others;
            self.sleepers.get().write(if is_leader { 0 } else { sleepers | me });
            LOCK.release();
            (sleepers, is_leader)
        };
        if is_leader {
            // The barrier is already empty, so those woken first can start the next round.
            while let Some(sleeper) = sleepers.checked_ilog2() {
                // SAFETY: it set its bit on the way to the `stop` below, and only this tasklet took
                // that bit out.
                unsafe { dpu_sys::resume(sleeper) };
                sleepers ^= 1 << sleeper;
            }
        } else {
            // SAFETY: this tasklet is recorded here and nowhere else, so only the leader wakes it.
            unsafe { dpu_sys::stop() };
        }
        BarrierWaitResult { is_leader }
    }
}

/// What [`Barrier::wait`] returns.
#[derive(Clone, Copy, Debug)]
pub struct BarrierWaitResult {
    is_leader: bool,
}

impl BarrierWaitResult {
    /// Whether this tasklet is the one of its round that arrived last.
    #[inline]
    pub const fn is_leader(&self) -> bool {
        self.is_leader
    }
}

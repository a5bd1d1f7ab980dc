//! Meeting points.

#![expect(unsafe_code, reason = "the last to arrive wakes the others")]

use core::fmt;

use super::{Mutex, sleep};
use crate::tasklet::{self, tasklet_count};

/// Sleeps until every tasklet of the kernel has called this. It can be called again at once.
///
/// What any tasklet wrote before the barrier, all can read after it.
///
/// ```no_run
/// if dpu_rt::sync::barrier().is_leader() {
///     // Exactly one tasklet comes here, while the others go on.
/// }
/// ```
#[inline(always)]
pub fn barrier() -> BarrierWaitResult {
    BarrierWaitResult { is_leader: barrier_then(|| ()).is_some() }
}

/// As [`barrier`], but the last tasklet to arrive runs `leader` before any goes on, and gets its
/// result. That saves the second barrier around a step that one tasklet does for all.
#[inline(always)]
pub fn barrier_then<R>(leader: impl FnOnce() -> R) -> Option<R> {
    static ALL_TASKLETS: FullBarrier = FullBarrier::new();
    ALL_TASKLETS.wait_then(leader)
}

/// A barrier for all tasklets, which need not record who sleeps.
pub(super) struct FullBarrier {
    arrived: Mutex<usize>,
}

impl FullBarrier {
    pub const fn new() -> Self {
        Self { arrived: Mutex::new(0) }
    }

    #[inline(always)]
    pub fn wait_then<R>(&self, leader: impl FnOnce() -> R) -> Option<R> {
        if tasklet::count() == 1 {
            return Some(leader());
        }
        // Arrivals queue for the lock, so only the addition is done under it.
        let arrived = {
            let mut arrived = self.arrived.lock();
            *arrived = arrived.wrapping_add(1);
            *arrived
        };
        if arrived != tasklet::count() {
            // SAFETY: the count is this tasklet's record.
            unsafe { dpu_sys::stop() };
            return None;
        }
        *self.arrived.lock() = 0;
        let result = leader();
        // SAFETY: a sleeper cannot arrive twice, so the count stood for each of the others.
        unsafe { sleep::wake_all_others() };
        Some(result)
    }
}

/// Holds tasklets until a given number have arrived. It can be used again at once.
///
/// What any of them wrote before the barrier, all can read after it. For all of a kernel's
/// tasklets, [`barrier`] needs no count and is a little quicker.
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
pub struct Barrier {
    /// In the top byte, how many more will sleep in this round, so that the last to arrive makes
    /// the word negative. Below it, the [`sleep::own_bit`] of each sleeper.
    state: Mutex<i32>,
    /// The state between rounds.
    empty: i32,
}

const COUNT_SHIFT: u32 = 24;
const SET_SHIFT: u32 = u32::BITS - COUNT_SHIFT;

const fn empty_state(count: u32) -> i32 {
    ((count - 1) << COUNT_SHIFT) as i32
}

impl Barrier {
    /// A barrier for any `count` tasklets.
    ///
    /// # Panics
    ///
    /// If `count` is 0 or more than the chip has. In a static that is a compile error.
    #[inline]
    #[track_caller]
    pub const fn new(count: usize) -> Self {
        let empty = empty_state(tasklet_count(count));
        Self { state: Mutex::new(empty), empty }
    }

    /// Sleeps until `count` tasklets have called this.
    #[inline(always)]
    pub fn wait(&self) -> BarrierWaitResult {
        BarrierWaitResult { is_leader: self.wait_then(|| ()).is_some() }
    }

    /// As [`wait`](Self::wait), but the last tasklet to arrive runs `leader` before any goes on,
    /// and gets its result.
    #[inline(always)]
    pub fn wait_then<R>(&self, leader: impl FnOnce() -> R) -> Option<R> {
        // Arrivals queue for the lock, so under it one addition sets the bit and counts down.
        let arrival = computed_now((sleep::own_bit() >> SET_SHIFT) as i32 - (1 << COUNT_SHIFT));
        let mut state = self.state.lock();
        let next = state.wrapping_add(arrival);
        if next >= 0 {
            *state = next;
            // SAFETY: the bit is this tasklet's record.
            unsafe { sleep::unlock_and_sleep(state) };
            return None;
        }
        // The barrier is empty again, so those woken first can start the next round.
        let empty = self.empty;
        *state = empty;
        drop(state);
        let result = leader();
        // SAFETY: this tasklet took the bits of the others out.
        unsafe {
            if empty == empty_state(tasklet::count() as u32) {
                sleep::wake_all_others();
            } else {
                sleep::wake_set((next as u32) << SET_SHIFT ^ sleep::own_bit());
            }
        }
        Some(result)
    }
}

/// Keeps the compiler from moving the computation of `value` down to its use.
#[inline(always)]
fn computed_now(value: i32) -> i32 {
    #[cfg(target_os = "dpurte")]
    {
        let mut value = value;
        // SAFETY: the block is empty.
        unsafe { core::arch::asm!("/* {} */", inout(reg) value, options(nostack)) };
        value
    }
    #[cfg(not(target_os = "dpurte"))]
    value
}

impl fmt::Debug for Barrier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = (self.empty >> COUNT_SHIFT) + 1;
        f.debug_struct("Barrier").field("count", &count).finish_non_exhaustive()
    }
}

/// What [`Barrier::wait`] and [`barrier`] return.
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

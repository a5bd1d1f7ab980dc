//! Sleeping and waking.
//!
//! The hardware forgets a wake-up sent to a running tasklet, and a wake-up does not say what it is
//! for. So every primitive follows one protocol:
//!
//! 1. Under the primitive's lock, a tasklet records itself in exactly one place.
//! 2. It unlocks and stops, and runs nothing in between.
//! 3. Under the same lock, another tasklet removes the record, which gives it the [`Sleeper`].
//! 4. That one unlocks, and repeats `resume` until it has found the tasklet stopped.
//!
//! Step 4 covers the gap in step 2, so no wake-up is lost. There is one `Sleeper` for each stop, so
//! none reaches a tasklet that waits for something else.

#![expect(unsafe_code, reason = "stop and resume must be paired")]

use core::{cell::UnsafeCell, mem, num::NonZeroU32};

use dpu_sys::chip::MAX_TASKLETS;

use super::MutexGuard;
use crate::tasklet;

/// No tasklet has this index.
pub const NOBODY: u8 = u8::MAX;

/// The sole right to wake a tasklet that has stopped, or is about to.
#[must_use = "the tasklet sleeps until it is woken"]
pub struct Sleeper(u32);

impl Sleeper {
    /// # Safety
    ///
    /// The caller has removed the record that `tasklet` made before its [`unlock_and_sleep`].
    #[inline(always)]
    pub unsafe fn new(tasklet: usize) -> Self {
        Self(tasklet as u32)
    }

    #[inline(always)]
    pub fn wake(self) {
        // SAFETY: the tasklet waits for the owner of `self`.
        unsafe { dpu_sys::resume(self.0) }
    }
}

/// # Safety
///
/// This tasklet is recorded in what `guard` protects, and nowhere else.
#[inline(always)]
pub unsafe fn unlock_and_sleep<T>(guard: MutexGuard<'_, T>) {
    drop(guard);
    // SAFETY: only the tasklet that removes the record resumes this one.
    unsafe { dpu_sys::stop() }
}

/// Sleeping tasklets, to be woken one at a time in the order of their arrival.
pub struct WaitQueue {
    first: u8,
    /// Means nothing while the queue is empty.
    last: u8,
}

/// Who stands behind each tasklet. A tasklet is in one queue at most, so all queues share this.
struct Links(UnsafeCell<[u8; MAX_TASKLETS]>);

// SAFETY: a tasklet's link is used only while it is in a queue, through `&mut` of that queue.
unsafe impl Sync for Links {}

static LINKS: Links = Links(UnsafeCell::new([NOBODY; MAX_TASKLETS]));

#[inline(always)]
fn link(tasklet: u8) -> *mut u8 {
    LINKS.0.get().cast::<u8>().wrapping_add(tasklet.into())
}

impl WaitQueue {
    pub const EMPTY: Self = Self { first: NOBODY, last: NOBODY };

    /// Joins a queue in what `guard` protects, unlocks, and sleeps until woken.
    #[inline(always)]
    pub fn wait<T>(mut guard: MutexGuard<'_, T>, queue: impl FnOnce(&mut T) -> &mut Self) {
        let (queue, me) = (queue(&mut guard), tasklet::id() as u8);
        if queue.first == NOBODY {
            queue.first = me;
        } else {
            // SAFETY: `last` is a tasklet in this queue.
            unsafe { *link(queue.last) = me };
        }
        queue.last = me;
        // SAFETY: a running tasklet had no record, and now has this one.
        unsafe { unlock_and_sleep(guard) }
    }

    /// Removes the tasklet that has waited longest.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<Sleeper> {
        let first = self.first;
        if first == NOBODY {
            return None;
        }
        // SAFETY: `first` is a tasklet in this queue.
        self.first = if first == self.last { NOBODY } else { unsafe { *link(first) } };
        // SAFETY: that was its record.
        Some(unsafe { Sleeper::new(first.into()) })
    }

    /// Removes all tasklets.
    #[inline]
    pub fn take(&mut self) -> Self {
        mem::replace(self, Self::EMPTY)
    }

    #[inline(never)]
    pub fn wake_all(mut self) {
        while let Some(sleeper) = self.pop() {
            sleeper.wake();
        }
    }
}

/// The running tasklet's bit in a set for [`wake_set`]. Tasklet 0 has the highest, so that one
/// `clz` finds an index, and the low byte is free.
#[inline(always)]
pub fn own_bit() -> u32 {
    (1u32 << 31).wrapping_shr(dpu_sys::id())
}

/// Wakes the tasklets whose [`own_bit`] is in `set`.
///
/// # Safety
///
/// As for [`Sleeper::new`], for each of them.
#[inline(never)]
pub unsafe fn wake_set(mut set: u32) {
    while let Some(rest) = NonZeroU32::new(set) {
        let tasklet = rest.leading_zeros();
        // SAFETY: the caller vouches for it, and its bit goes before the next turn.
        unsafe { Sleeper::new(tasklet as usize) }.wake();
        set ^= 1 << 31 >> tasklet;
    }
}

/// Wakes every tasklet but this one, which is quicker than searching a set.
///
/// # Safety
///
/// As for [`Sleeper::new`], for each of them.
#[inline(always)]
pub unsafe fn wake_all_others() {
    // SAFETY: the caller vouches for them, and a kernel has at least one tasklet.
    unsafe { dpu_sys::resume_others(tasklet::count() as u32) }
}

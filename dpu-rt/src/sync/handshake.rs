//! Meetings of two tasklets.

#![expect(unsafe_code, reason = "a value passes through the sleeping tasklet's slot")]

use core::{cell::UnsafeCell, fmt, mem::MaybeUninit};

use dpu_sys::chip::MAX_TASKLETS;

use super::{
    Mutex,
    sleep::{self, NOBODY, Sleeper},
};
use crate::tasklet;

/// Lets any tasklet meet another and hand it a value.
///
/// One side calls [`notify`](Self::notify), the other [`wait_for`](Self::wait_for) with the first
/// one's index. Whichever comes first sleeps until the other does. What either wrote before the
/// meeting, the other can read after it. One `Handshake` serves all pairs of tasklets at once.
///
/// ```no_run
/// use dpu_rt::{prelude::*, sync::Handshake};
///
/// /// The sum of `own` over the tasklets before this one.
/// fn sum_before(me: &Tasklet, own: u32) -> u32 {
///     static CARRY: Handshake<u32> = Handshake::new();
///     let before = if me.id() > 0 { CARRY.wait_for(me.id() - 1) } else { 0 };
///     if me.id() + 1 < me.count() {
///         CARRY.notify(before + own);
///     }
///     before
/// }
/// ```
pub struct Handshake<T = ()> {
    /// For each notifier, who sleeps at its meeting: itself, its partner or [`NOBODY`].
    sleepers: Mutex<[u8; MAX_TASKLETS]>,
    /// A slot belongs to its tasklet, and while that sleeps here, to the one that will wake it. So
    /// a notifier that hurries on to its next meeting cannot overwrite a value still to be read.
    slots: [UnsafeCell<MaybeUninit<T>>; MAX_TASKLETS],
}

// SAFETY: a slot has one owner at a time, and values only move between tasklets.
unsafe impl<T: Send> Sync for Handshake<T> {}

impl<T> Handshake<T> {
    /// A handshake at which nobody waits.
    #[inline]
    pub const fn new() -> Self {
        Self {
            sleepers: Mutex::new([NOBODY; MAX_TASKLETS]),
            slots: [const { UnsafeCell::new(MaybeUninit::uninit()) }; MAX_TASKLETS],
        }
    }

    /// Hands `value` to the tasklet that waits for this one, and sleeps until one does.
    #[inline(always)]
    pub fn notify(&self, value: T) {
        let me = tasklet::id();
        let mut sleepers = self.sleepers.lock();
        let partner = sleepers[me];
        if partner == NOBODY {
            sleepers[me] = me as u8;
            // SAFETY: the slot is this tasklet's own until it unlocks, and it has just made its
            // record.
            unsafe {
                self.slot(me).write(value);
                sleep::unlock_and_sleep(sleepers);
            }
        } else {
            sleepers[me] = NOBODY;
            drop(sleepers);
            // SAFETY: this tasklet removed the partner's record, and so owns its slot.
            unsafe {
                self.slot(partner.into()).write(value);
                Sleeper::new(partner.into()).wake();
            }
        }
    }

    /// Sleeps until the tasklet with index `notifier` calls [`notify`](Self::notify), and returns
    /// its value.
    ///
    /// # Panics
    ///
    /// If `notifier` is this tasklet or none of the kernel's, or another tasklet waits for it.
    #[inline(always)]
    #[track_caller]
    pub fn wait_for(&self, notifier: usize) -> T {
        let me = tasklet::id();
        assert!(notifier < tasklet::count(), "a handshake with a tasklet that does not run");
        assert!(notifier != me, "a tasklet cannot wait for itself");
        let mut sleepers = self.sleepers.lock();
        let sleeper = sleepers[notifier];
        if sleeper == NOBODY {
            sleepers[notifier] = me as u8;
            // SAFETY: that is this tasklet's record. The notifier fills the slot before it wakes it.
            unsafe {
                sleep::unlock_and_sleep(sleepers);
                self.slot(me).read()
            }
        } else {
            assert!(usize::from(sleeper) == notifier, "two tasklets wait for the same notifier");
            sleepers[notifier] = NOBODY;
            drop(sleepers);
            // SAFETY: this tasklet removed the notifier's record, and so owns the slot it filled.
            unsafe {
                let value = self.slot(notifier).read();
                Sleeper::new(notifier).wake();
                value
            }
        }
    }

    #[inline(always)]
    fn slot(&self, tasklet: usize) -> *mut T {
        UnsafeCell::raw_get(self.slots.as_ptr().wrapping_add(tasklet)).cast()
    }
}

impl<T> Default for Handshake<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for Handshake<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handshake").finish_non_exhaustive()
    }
}

//! Counting semaphores.

use core::fmt;

use super::{Mutex, sleep::WaitQueue};

/// A number of permits that tasklets take and give.
///
/// Any tasklet may give a permit, whether or not it took one, so a semaphore also signals events.
/// Waiting tasklets sleep, and get permits in the order of their arrival.
///
/// ```no_run
/// use dpu_rt::sync::Semaphore;
///
/// static FREE_BUFFERS: Semaphore = Semaphore::new(4);
///
/// FREE_BUFFERS.acquire();
/// // At most four tasklets are here at once.
/// FREE_BUFFERS.release();
/// ```
pub struct Semaphore(Mutex<State>);

/// There are no permits while anybody sleeps.
struct State {
    permits: usize,
    sleepers: WaitQueue,
}

impl Semaphore {
    /// A semaphore that starts with `permits`.
    #[inline]
    pub const fn new(permits: usize) -> Self {
        Self(Mutex::new(State { permits, sleepers: WaitQueue::EMPTY }))
    }

    /// Takes a permit, and sleeps until there is one.
    #[inline(always)]
    pub fn acquire(&self) {
        let mut state = self.0.lock();
        match state.permits.checked_sub(1) {
            Some(left) => state.permits = left,
            None => {
                core::hint::cold_path();
                WaitQueue::wait(state, |state| &mut state.sleepers);
            }
        }
    }

    /// Takes a permit if there is one, and says whether it did.
    #[inline(always)]
    #[must_use = "there may have been no permit"]
    pub fn try_acquire(&self) -> bool {
        let mut state = self.0.lock();
        state.permits.checked_sub(1).map(|left| state.permits = left).is_some()
    }

    /// Gives a permit: to the tasklet that has waited longest, if any waits.
    ///
    /// # Panics
    ///
    /// If there are `usize::MAX` permits already.
    #[inline(always)]
    #[track_caller]
    pub fn release(&self) {
        let mut state = self.0.lock();
        if let Some(sleeper) = state.sleepers.pop() {
            drop(state);
            sleeper.wake();
        } else {
            state.permits = state.permits.wrapping_add(1);
            assert!(state.permits != 0, "the semaphore has too many permits");
        }
    }

    /// How many permits there are at this moment.
    #[inline]
    pub fn available_permits(&self) -> usize {
        self.0.lock().permits
    }
}

impl fmt::Debug for Semaphore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Semaphore").field("permits", &self.available_permits()).finish()
    }
}

//! Mutual exclusion.

#![expect(unsafe_code, reason = "the lock is what makes the cell safe to share")]

use core::{
    cell::UnsafeCell,
    fmt,
    marker::PhantomData,
    num::NonZeroU32,
    ops::{Deref, DerefMut},
    sync::atomic::{AtomicU32, Ordering},
};

use super::own_bit;

const NOBODY: u32 = 0;

/// A value that one tasklet at a time can use.
///
/// Waiting tasklets sleep, take no slots, and get the lock in turn. Locking twice from one tasklet
/// is a deadlock. There is no poisoning, because a panic halts the DPU.
///
/// ```no_run
/// use dpu_rt::Mutex;
///
/// static TOTAL: Mutex<u32> = Mutex::new(0);
///
/// *TOTAL.lock() += 2;
/// let total = TOTAL.lock();
/// assert!(TOTAL.try_lock().is_none());
/// assert_eq!(*total, 2);
/// ```
pub struct Mutex<T: ?Sized> {
    /// A bit for the holder, and one for each tasklet that has stopped to wait, or is about to.
    ///
    /// An atomic operation holds one of the few atomic bits only while it updates this word, so
    /// there can be any number of mutexes, and they can move.
    contenders: AtomicU32,
    value: UnsafeCell<T>,
}

// SAFETY: the lock hands the value from one tasklet to the next.
unsafe impl<T: Send + ?Sized> Sync for Mutex<T> {}

impl<T> Mutex<T> {
    /// A free mutex that holds `value`.
    #[inline]
    pub const fn new(value: T) -> Self {
        Self { contenders: AtomicU32::new(NOBODY), value: UnsafeCell::new(value) }
    }

    /// Takes the value out.
    #[inline]
    pub fn into_inner(self) -> T {
        self.value.into_inner()
    }
}

impl<T: ?Sized> Mutex<T> {
    /// Waits until the mutex is free, and holds it until the guard is dropped.
    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        if self.contenders.fetch_or(own_bit(), Ordering::Acquire) != NOBODY {
            // SAFETY: this tasklet waits here and nowhere else, so only the holder wakes it, and
            // thereby makes it the holder.
            unsafe { dpu_sys::stop() };
        }
        MutexGuard { mutex: self, not_send: PhantomData }
    }

    /// Locks the mutex if it is free.
    #[inline]
    pub fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        // Polling with a load leaves the atomic bit free for the holder, who needs it to unlock.
        let was_free = self.contenders.load(Ordering::Relaxed) == NOBODY
            && self
                .contenders
                .compare_exchange(NOBODY, own_bit(), Ordering::Acquire, Ordering::Relaxed)
                .is_ok();
        was_free.then(|| MutexGuard { mutex: self, not_send: PhantomData })
    }

    /// The value, which needs no lock while nobody else can reach the mutex.
    #[inline]
    pub const fn get_mut(&mut self) -> &mut T {
        self.value.get_mut()
    }
}

impl<T: Default> Default for Mutex<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: ?Sized> fmt::Debug for Mutex<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mutex").finish_non_exhaustive()
    }
}

/// Access to the value of a [`Mutex`], which it unlocks when dropped.
#[must_use = "dropping the guard unlocks the mutex at once"]
pub struct MutexGuard<'a, T: ?Sized> {
    mutex: &'a Mutex<T>,
    not_send: PhantomData<*mut ()>,
}

// SAFETY: a shared guard gives only `&T`.
unsafe impl<T: Sync + ?Sized> Sync for MutexGuard<'_, T> {}

impl<T: ?Sized> Deref for MutexGuard<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: this guard holds the lock.
        unsafe { &*self.mutex.value.get() }
    }
}

impl<T: ?Sized> DerefMut for MutexGuard<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this guard holds the lock, and is borrowed exclusively.
        unsafe { &mut *self.mutex.value.get() }
    }
}

impl<T: ?Sized> Drop for MutexGuard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        // A guard is not `Send`, so this is the tasklet that locked.
        let waiting = self.mutex.contenders.fetch_xor(own_bit(), Ordering::Release) ^ own_bit();
        if let Some(waiting) = NonZeroU32::new(waiting) {
            // SAFETY: their bits keep newcomers out, so nobody else hands this mutex on.
            unsafe { hand_on(waiting) };
        }
    }
}

/// Wakes the next waiting tasklet below this one, going round, so that none waits for ever.
///
/// # Safety
///
/// All of `waiting` are at or on their way to the `stop` in `lock`, and wait for this tasklet.
#[inline(never)]
unsafe fn hand_on(waiting: NonZeroU32) {
    let below = NonZeroU32::new(waiting.get() & own_bit().wrapping_sub(1));
    // SAFETY: it is one of `waiting`.
    unsafe { dpu_sys::resume(below.unwrap_or(waiting).ilog2()) };
}

impl<T: fmt::Debug + ?Sized> fmt::Debug for MutexGuard<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

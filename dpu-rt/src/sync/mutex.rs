//! Mutual exclusion.

#![expect(unsafe_code, reason = "the lock is what makes the cell safe to share")]

use core::{
    cell::UnsafeCell,
    fmt,
    marker::PhantomData,
    ops::{Deref, DerefMut},
    sync::atomic::{AtomicU32, Ordering},
};

const FREE: u32 = 0;
const HELD: u32 = 1;

/// A value that one tasklet at a time can use.
///
/// A waiting tasklet spins, and takes slots from the others, so hold a lock briefly. Locking twice
/// from one tasklet never returns. There is no poisoning, because a panic halts the DPU.
///
/// ```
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
    /// An atomic operation holds one of the few atomic bits only while it updates this word, so
    /// there can be any number of mutexes, and they can move.
    state: AtomicU32,
    value: UnsafeCell<T>,
}

// SAFETY: the lock hands the value from one tasklet to the next.
unsafe impl<T: Send + ?Sized> Sync for Mutex<T> {}

impl<T> Mutex<T> {
    /// A free mutex that holds `value`.
    #[inline]
    pub const fn new(value: T) -> Self {
        Self { state: AtomicU32::new(FREE), value: UnsafeCell::new(value) }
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
        loop {
            // Waiting with loads leaves the atomic bit free for the holder, who needs it to unlock.
            while self.state.load(Ordering::Relaxed) != FREE {}
            if let Some(guard) = self.try_lock() {
                return guard;
            }
        }
    }

    /// Locks the mutex if it is free.
    #[inline]
    pub fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        let was_free = self.state.swap(HELD, Ordering::Acquire) == FREE;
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
        self.mutex.state.store(FREE, Ordering::Release);
    }
}

impl<T: fmt::Debug + ?Sized> fmt::Debug for MutexGuard<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

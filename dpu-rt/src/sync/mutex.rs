//! Mutual exclusion.

#![expect(unsafe_code, reason = "the lock is what makes the cell safe to share")]

use core::{
    cell::UnsafeCell,
    fmt,
    marker::PhantomData,
    ops::{Deref, DerefMut},
};

use super::raw_lock::{Held, RawLock};

/// A value that one tasklet at a time can use.
///
/// Waiting tasklets spin, in no order, so hold it briefly. Locking twice from one tasklet is a
/// deadlock. There is no poisoning, because a panic halts the DPU.
///
/// The linker gives the mutexes in statics one of the hardware's locks each, as long as those last.
/// Locking and unlocking one by name is then two instructions. There can be any number of others,
/// anywhere; they take a few more.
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
    lock: RawLock,
    value: UnsafeCell<T>,
}

// SAFETY: the lock hands the value from one tasklet to the next.
unsafe impl<T: Send + ?Sized> Sync for Mutex<T> {}

impl<T> Mutex<T> {
    /// A free mutex that holds `value`.
    #[inline]
    pub const fn new(value: T) -> Self {
        Self { lock: RawLock::new(), value: UnsafeCell::new(value) }
    }

    /// Takes the value out.
    #[inline]
    pub fn into_inner(self) -> T {
        self.value.into_inner()
    }
}

impl<T: ?Sized> Mutex<T> {
    /// Waits until the mutex is free, and holds it until the guard is dropped.
    #[inline(always)]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        MutexGuard { mutex: self, held: self.lock.lock(), not_send: PhantomData }
    }

    /// Locks the mutex if it is free.
    #[inline(always)]
    pub fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        Some(MutexGuard { mutex: self, held: self.lock.try_lock()?, not_send: PhantomData })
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
    held: Held,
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
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: this guard holds the lock, which it has borrowed ever since.
        unsafe { self.mutex.lock.unlock(self.held) }
    }
}

impl<T: fmt::Debug + ?Sized> fmt::Debug for MutexGuard<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::fmt(self, f)
    }
}

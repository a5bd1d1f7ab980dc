//! Many locks of one bit each.

#![expect(unsafe_code, reason = "a few mutexes guard the bits, and those who wait for them")]

use core::{cell::UnsafeCell, fmt, marker::PhantomData, mem};

use super::{Mutex, MutexGuard, sleep};

/// `8 * BYTES` separate locks, at a bit of WRAM each.
///
/// No two numbers share a lock, so a tasklet may hold any number of them. As with any locks, all
/// tasklets should take them in the same order. Waiting tasklets sleep.
///
/// The bits are changed under `STRIPES` mutexes, a power of two, each held for a few instructions.
///
/// ```no_run
/// use dpu_rt::sync::LockBitmap;
///
/// const ROWS: usize = 4096;
/// static ROW_LOCKS: LockBitmap<{ ROWS / 8 }> = LockBitmap::new();
///
/// let upper = ROW_LOCKS.lock(7);
/// let lower = ROW_LOCKS.lock(4007);
/// assert!(ROW_LOCKS.try_lock(7).is_none());
/// ```
pub struct LockBitmap<const BYTES: usize, const STRIPES: usize = 4> {
    /// Number `id` is bit `id % 8` of byte `id / 8`. Stripe `byte % STRIPES` guards a byte.
    bytes: [UnsafeCell<u8>; BYTES],
    /// The [`sleep::own_bit`] of each tasklet that waits for one of the stripe's numbers.
    stripes: [Mutex<u32>; STRIPES],
}

// SAFETY: a byte is used only under its stripe's mutex.
unsafe impl<const BYTES: usize, const STRIPES: usize> Sync for LockBitmap<BYTES, STRIPES> {}

impl<const BYTES: usize, const STRIPES: usize> LockBitmap<BYTES, STRIPES> {
    /// A bitmap whose locks are all free.
    #[inline]
    pub const fn new() -> Self {
        const { assert!(STRIPES.is_power_of_two(), "the stripes must number a power of two") };
        Self {
            bytes: [const { UnsafeCell::new(0) }; BYTES],
            stripes: [const { Mutex::new(0) }; STRIPES],
        }
    }

    /// Sleeps until `id` is free, and holds it until the guard is dropped. Locking one number twice
    /// from one tasklet is a deadlock.
    ///
    /// # Panics
    ///
    /// If `id` is `8 * BYTES` or more.
    #[inline]
    #[track_caller]
    pub fn lock(&self, id: usize) -> LockBitmapGuard<'_> {
        let bit = self.bit(id);
        loop {
            match bit.try_set() {
                Ok(guard) => return guard,
                Err(mut sleepers) => {
                    *sleepers |= sleep::own_bit();
                    // SAFETY: the bit is this tasklet's record.
                    unsafe { sleep::unlock_and_sleep(sleepers) };
                }
            }
        }
    }

    /// Locks `id` if it is free.
    ///
    /// # Panics
    ///
    /// If `id` is `8 * BYTES` or more.
    #[inline]
    #[track_caller]
    pub fn try_lock(&self, id: usize) -> Option<LockBitmapGuard<'_>> {
        self.bit(id).try_set().ok()
    }

    #[inline(always)]
    #[track_caller]
    fn bit(&self, id: usize) -> Bit<'_> {
        assert!(id / 8 < BYTES, "the lock bitmap has no such number");
        let (byte, stripe) = (&self.bytes[id / 8], &self.stripes[id / 8 % STRIPES]);
        Bit { byte, stripe, mask: 1 << (id % 8) }
    }
}

#[derive(Clone, Copy)]
struct Bit<'a> {
    byte: &'a UnsafeCell<u8>,
    stripe: &'a Mutex<u32>,
    mask: u8,
}

impl<'a> Bit<'a> {
    /// A failure keeps the stripe locked, so that the caller can wait without missing the unlock.
    #[inline(always)]
    fn try_set(self) -> Result<LockBitmapGuard<'a>, MutexGuard<'a, u32>> {
        let sleepers = self.stripe.lock();
        // SAFETY: this tasklet holds the byte's stripe.
        let byte = unsafe { &mut *self.byte.get() };
        if *byte & self.mask != 0 {
            return Err(sleepers);
        }
        *byte |= self.mask;
        Ok(LockBitmapGuard { bit: self, not_send: PhantomData })
    }
}

/// Holds one number of a [`LockBitmap`] until it is dropped.
#[must_use = "dropping the guard unlocks at once"]
pub struct LockBitmapGuard<'a> {
    bit: Bit<'a>,
    not_send: PhantomData<*mut ()>,
}

impl Drop for LockBitmapGuard<'_> {
    #[inline]
    fn drop(&mut self) {
        let mut stripe = self.bit.stripe.lock();
        // SAFETY: this tasklet holds the byte's stripe.
        unsafe { *self.bit.byte.get() ^= self.bit.mask };
        // The stripe does not know who wants which number, so all try again.
        let sleepers = mem::take(&mut *stripe);
        drop(stripe);
        if sleepers != 0 {
            // SAFETY: this tasklet took those bits out.
            unsafe { sleep::wake_set(sleepers) };
        }
    }
}

impl<const BYTES: usize, const STRIPES: usize> Default for LockBitmap<BYTES, STRIPES> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const BYTES: usize, const STRIPES: usize> fmt::Debug for LockBitmap<BYTES, STRIPES> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LockBitmap").field("locks", &(8 * BYTES)).finish_non_exhaustive()
    }
}

impl fmt::Debug for LockBitmapGuard<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LockBitmapGuard").finish_non_exhaustive()
    }
}

//! A few locks that stand for many numbers.

use core::fmt;

use super::{Mutex, MutexGuard, per_tasklet::OwnFlag};

/// `N` locks that guard any number of things, such as the elements of an array in MRAM. Number `id`
/// takes lock `id % N`, and `N` is a power of two.
///
/// Different numbers can share a lock, so holding one while locking another could deadlock. A
/// tasklet therefore has one guard of a pool at most, and [`lock_many`](Self::lock_many) takes
/// several numbers at once. [`LockBitmap`](super::LockBitmap) has no such rule.
///
/// ```no_run
/// use dpu_rt::{prelude::*, sync::LockPool};
///
/// #[mram]
/// static BALANCES: [u64; 1 << 20];
/// static LOCKS: LockPool<16> = LockPool::new();
///
/// fn transfer(from: usize, to: usize, amount: u64) {
///     let _both = LOCKS.lock_many([from, to]);
///     BALANCES.at(from).set(BALANCES.at(from).get() - amount);
///     BALANCES.at(to).set(BALANCES.at(to).get() + amount);
/// }
/// ```
pub struct LockPool<const N: usize> {
    locks: [Mutex<()>; N],
    has_guard: OwnFlag,
}

impl<const N: usize> LockPool<N> {
    /// A pool whose locks are all free.
    #[inline]
    pub const fn new() -> Self {
        const { assert!(N.is_power_of_two(), "the size of a lock pool must be a power of two") };
        Self { locks: [const { Mutex::new(()) }; N], has_guard: OwnFlag::new() }
    }

    /// Spins until the lock of `id` is free, and holds it until the guard is dropped.
    ///
    /// # Panics
    ///
    /// If this tasklet has a guard of this pool already, whether or not the numbers collide.
    #[inline(always)]
    #[track_caller]
    pub fn lock(&self, id: usize) -> LockPoolGuard<'_> {
        let claim = self.claim();
        LockPoolGuard { _held: [Some(self.locks[id % N].lock())], _claim: claim }
    }

    /// Takes the lock of `id` if it is free.
    ///
    /// # Panics
    ///
    /// As for [`lock`](Self::lock).
    #[inline(always)]
    #[track_caller]
    pub fn try_lock(&self, id: usize) -> Option<LockPoolGuard<'_>> {
        let claim = self.claim();
        Some(LockPoolGuard { _held: [Some(self.locks[id % N].try_lock()?)], _claim: claim })
    }

    /// Locks all of `ids`, which may be equal, share a lock, and come in any order.
    ///
    /// # Panics
    ///
    /// As for [`lock`](Self::lock).
    #[inline]
    #[track_caller]
    pub fn lock_many<const K: usize>(&self, ids: [usize; K]) -> LockPoolGuard<'_, K> {
        let claim = self.claim();
        // All tasklets take locks in ascending order, so none waits for one that waits for it.
        let mut order = ids.map(|id| id % N);
        for end in 1..K {
            for at in (0..end).rev() {
                (order[at], order[at + 1]) =
                    (order[at].min(order[at + 1]), order[at].max(order[at + 1]));
            }
        }
        let mut held = [const { None }; K];
        for at in 0..K {
            if at == 0 || order[at] != order[at - 1] {
                held[at] = Some(self.locks[order[at]].lock());
            }
        }
        LockPoolGuard { _held: held, _claim: claim }
    }

    #[inline(always)]
    #[track_caller]
    fn claim(&self) -> Claim<'_> {
        assert!(
            !self.has_guard.replace(true),
            "this tasklet holds a lock of the pool already; take both with `lock_many`"
        );
        Claim(&self.has_guard)
    }
}

/// Marks a tasklet as having a guard.
struct Claim<'a>(&'a OwnFlag);

impl Drop for Claim<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.replace(false);
    }
}

/// Holds `K` numbers of a [`LockPool`] until it is dropped.
#[must_use = "dropping the guard unlocks at once"]
pub struct LockPoolGuard<'a, const K: usize = 1> {
    _held: [Option<MutexGuard<'a, ()>>; K],
    _claim: Claim<'a>,
}

impl<const N: usize> Default for LockPool<N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const N: usize> fmt::Debug for LockPool<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LockPool").field("locks", &N).finish_non_exhaustive()
    }
}

impl<const K: usize> fmt::Debug for LockPoolGuard<'_, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LockPoolGuard").finish_non_exhaustive()
    }
}

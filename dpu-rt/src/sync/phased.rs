//! An array that tasklets write in parts and read as a whole, in turn.

#![expect(unsafe_code, reason = "barriers, not locks, keep the borrows apart")]

use core::{
    cell::{Cell, UnsafeCell},
    fmt,
    marker::PhantomData,
    mem,
    ops::{Deref, DerefMut, Range},
};

use dpu_sys::chip::MAX_TASKLETS;

use super::barrier::FullBarrier;
use crate::{Tasklet, tasklet};

/// A WRAM array that is shared in rounds: each tasklet writes its own part, and then all read the
/// whole. Within a phase the elements are plain slices, and an access costs nothing extra.
///
/// Every tasklet of the kernel takes part in every round, with [`write`](Self::write) and then
/// [`share`](WritePhase::share). If one stays away, the others sleep for ever, which the simulator
/// reports as a deadlock. The elements persist across rounds and launches.
///
/// ```no_run
/// use dpu_rt::{prelude::*, sync::Phased};
///
/// static SUMS: Phased<u32, 16> = Phased::new([0; 16]);
///
/// /// The sum of `own` over 16 tasklets.
/// fn total(me: &Tasklet, own: u32) -> u32 {
///     let mut part = SUMS.write(me);
///     part[0] = own;
///     part.share().iter().sum()
/// }
/// ```
// The elements come first, so that DMA can reach them.
#[repr(C, align(8))]
pub struct Phased<T, const N: usize> {
    elements: UnsafeCell<[T; N]>,
    /// The phase changes here and nowhere else, so only while no tasklet has a borrow. A barrier
    /// that other code could reach would not prove that.
    turn: FullBarrier,
    /// Each tasklet uses only its own.
    standings: [Cell<Standing>; MAX_TASKLETS],
}

/// What a tasklet knows of the phase. None can miss a change, as each needs them all.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Writing,
    Reading,
    /// It has a guard, or has forgotten one.
    Borrowed,
}

// SAFETY: tasklets get `&mut` to disjoint parts, or all get `&`, and a barrier lies between.
unsafe impl<T: Send + Sync, const N: usize> Sync for Phased<T, N> {}

impl<T, const N: usize> Phased<T, N> {
    /// An array that starts with `elements`.
    #[inline]
    pub const fn new(elements: [T; N]) -> Self {
        Self {
            elements: UnsafeCell::new(elements),
            turn: FullBarrier::new(),
            standings: [const { Cell::new(Standing::Writing) }; MAX_TASKLETS],
        }
    }

    /// Starts a round, and lends this tasklet its part. After an earlier round, it first sleeps
    /// until all tasklets have come back here, and so have finished reading.
    ///
    /// The parts are consecutive, in the order of the tasklets, and have `N.div_ceil(me.count())`
    /// elements. The last ones get what is left, which may be nothing.
    ///
    /// # Panics
    ///
    /// If this tasklet has not dropped its guard from an earlier round.
    #[inline(always)]
    #[track_caller]
    pub fn write<'a>(&'a self, _me: &'a Tasklet<'_>) -> WritePhase<'a, T, N> {
        let standing = self.standing().replace(Standing::Borrowed);
        if standing != Standing::Writing {
            assert!(standing == Standing::Reading, "this tasklet still borrows the phased array");
            self.turn.wait_then(|| ());
        }
        WritePhase { array: self, on_this_tasklet: PhantomData }
    }

    #[inline(always)]
    fn standing(&self) -> &Cell<Standing> {
        &self.standings[tasklet::id()]
    }
}

/// One tasklet's part of a [`Phased`] array, as a mutable slice.
#[must_use = "the other tasklets wait for this one to `share`"]
pub struct WritePhase<'a, T, const N: usize> {
    array: &'a Phased<T, N>,
    on_this_tasklet: PhantomData<*mut ()>,
}

impl<'a, T, const N: usize> WritePhase<'a, T, N> {
    /// Where this part lies in the whole array.
    #[inline(always)]
    pub fn range(&self) -> Range<usize> {
        let len = N.div_ceil(tasklet::count());
        let start = tasklet::id().saturating_mul(len);
        // Spelled out so that equal parts have a constant length.
        if N.is_multiple_of(tasklet::count()) {
            start..start + len
        } else {
            start.min(N)..start.saturating_add(len).min(N)
        }
    }

    /// Sleeps until all tasklets have written their parts, and lends the whole array.
    #[inline(always)]
    pub fn share(self) -> ReadPhase<'a, T, N> {
        self.share_then(|_| ())
    }

    /// As [`share`](Self::share), but the last tasklet to arrive first runs `leader`, which may
    /// change the whole array.
    #[inline(always)]
    pub fn share_then(self, leader: impl FnOnce(&mut [T; N])) -> ReadPhase<'a, T, N> {
        let array = self.array;
        mem::forget(self);
        // SAFETY: every tasklet has given up its part, and the others sleep.
        array.turn.wait_then(|| leader(unsafe { &mut *array.elements.get() }));
        ReadPhase { array, on_this_tasklet: PhantomData }
    }

    #[inline(always)]
    fn part(&self) -> *mut [T] {
        let range = self.range();
        // SAFETY: the range lies within the array.
        let first = unsafe { self.array.elements.get().cast::<T>().add(range.start) };
        core::ptr::slice_from_raw_parts_mut(first, range.end - range.start)
    }
}

impl<T, const N: usize> Deref for WritePhase<'_, T, N> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the parts are disjoint, and this tasklet has one guard at most.
        unsafe { &*self.part() }
    }
}

impl<T, const N: usize> DerefMut for WritePhase<'_, T, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`, and the guard is borrowed exclusively.
        unsafe { &mut *self.part() }
    }
}

impl<T, const N: usize> AsRef<[T]> for WritePhase<'_, T, N> {
    #[inline(always)]
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T, const N: usize> AsMut<[T]> for WritePhase<'_, T, N> {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut [T] {
        self
    }
}

impl<T, const N: usize> Drop for WritePhase<'_, T, N> {
    #[inline(always)]
    fn drop(&mut self) {
        self.array.standing().set(Standing::Writing);
    }
}

/// The whole of a [`Phased`] array, to read. Drop it before the next round.
pub struct ReadPhase<'a, T, const N: usize> {
    array: &'a Phased<T, N>,
    on_this_tasklet: PhantomData<*mut ()>,
}

impl<T, const N: usize> Deref for ReadPhase<'_, T, N> {
    type Target = [T; N];

    #[inline(always)]
    fn deref(&self) -> &[T; N] {
        // SAFETY: nobody writes before this tasklet has dropped the guard and reached `turn`.
        unsafe { &*self.array.elements.get() }
    }
}

impl<T, const N: usize> AsRef<[T]> for ReadPhase<'_, T, N> {
    #[inline(always)]
    fn as_ref(&self) -> &[T] {
        self.as_slice()
    }
}

impl<T, const N: usize> Drop for ReadPhase<'_, T, N> {
    #[inline(always)]
    fn drop(&mut self) {
        self.array.standing().set(Standing::Reading);
    }
}

impl<T, const N: usize> fmt::Debug for Phased<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Phased").finish_non_exhaustive()
    }
}

impl<T: fmt::Debug, const N: usize> fmt::Debug for WritePhase<'_, T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: fmt::Debug, const N: usize> fmt::Debug for ReadPhase<'_, T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

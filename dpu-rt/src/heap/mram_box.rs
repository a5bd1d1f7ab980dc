//! Values that an [`MramBuddy`] has allocated.

#![expect(unsafe_code, reason = "a box vouches for the MRAM behind it")]

use core::{fmt, hint::assert_unchecked, mem::ManuallyDrop};

use dpu_sys::MramAddress;

use super::{Error, MramBuddy};
use crate::{Mram, Plain};

/// A value or a slice in an [`MramBuddy`], 8-aligned. It can be sent to another tasklet, or kept in
/// a static for a later launch.
///
/// [`view`](Self::view) lends it as an [`Mram`], with all of that type's methods. The commonest are
/// here too.
pub struct MramBox<'a, T: ?Sized> {
    view: Mram<'a, T>,
    home: &'a MramBuddy<'a>,
    offset: u32,
    bytes: usize,
}

/// Where a block starts. The range is checked, because the offset may come from a spoilt arena.
#[inline(never)]
fn address(home: &MramBuddy<'_>, offset: u32, bytes: usize) -> MramAddress {
    let words = home.words().0.slice(offset as usize / 8..);
    words.slice(..bytes.div_ceil(8)).address()
}

impl<'a, T: ?Sized> MramBox<'a, T> {
    /// A view that cannot outlive the box.
    #[inline(always)]
    pub fn view(&self) -> Mram<'_, T> {
        // SAFETY: every block starts at a word. Saying so lets a transfer be a single DMA.
        unsafe { assert_unchecked(self.view.address().offset().is_multiple_of(8)) };
        self.view
    }

    /// Keeps the value for as long as the allocator lives.
    #[inline(always)]
    pub fn leak(self) -> Mram<'a, T> {
        ManuallyDrop::new(self).view
    }

    /// Keeps the block allocated, and returns its offset in the arena. That is plain data, so one
    /// block can hold the way to another. [`MramBuddy::attach`] gives the box back.
    #[inline(always)]
    #[must_use = "without the offset the block can never be freed"]
    pub fn detach(self) -> u32 {
        ManuallyDrop::new(self).offset
    }
}

impl<'a, T: Plain> MramBox<'a, T> {
    #[inline(always)]
    pub(super) fn of_value(home: &'a MramBuddy<'a>, offset: u32) -> Self {
        let bytes = size_of::<T>();
        // SAFETY: the address is 8-aligned, and that many bytes there are in the arena's view.
        let view = unsafe { Mram::from_address(address(home, offset, bytes)) };
        Self { view, home, offset, bytes }
    }

    /// Copies the value out.
    #[inline(always)]
    pub fn get(&self) -> T {
        self.view().get()
    }

    /// Replaces the value.
    #[inline(always)]
    pub fn set(&self, value: T) {
        self.view().set(value);
    }
}

impl<'a, T: Plain> MramBox<'a, [T]> {
    /// The size of `len` elements must not overflow.
    #[inline(always)]
    pub(super) fn of_slice(home: &'a MramBuddy<'a>, offset: u32, len: usize) -> Self {
        let bytes = len * size_of::<T>();
        // SAFETY: the address is 8-aligned, and that many bytes there are in the arena's view.
        let view = unsafe { Mram::from_raw_parts(address(home, offset, bytes), len) };
        Self { view, home, offset, bytes }
    }

    /// The number of elements.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.view.len()
    }

    /// Whether there are no elements.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.view.is_empty()
    }

    /// The element at `index`, as from [`Mram::at`].
    #[inline(always)]
    #[track_caller]
    pub fn at(&self, index: usize) -> Mram<'_, T> {
        self.view().at(index)
    }

    /// Fills `into` with the elements from `start` on, as [`Mram::read`] does.
    #[inline(always)]
    #[track_caller]
    pub fn read<B: AsMut<[T]> + ?Sized>(&self, start: usize, into: &mut B) {
        self.view().read(start, into);
    }

    /// Replaces the elements from `start` on, as [`Mram::write`] does.
    #[inline(always)]
    #[track_caller]
    pub fn write<B: AsRef<[T]> + ?Sized>(&self, start: usize, from: &B) {
        self.view().write(start, from);
    }

    /// Changes the length, filling new places with copies of `value`.
    ///
    /// The elements stay where they are if the block is large enough, or can merge with free
    /// buddies after it. On an error the slice is as it was; making it shorter never fails.
    #[inline]
    pub fn resize(&mut self, len: usize, value: T) -> Result<(), Error> {
        let kept = self.len().min(len);
        self.resize_unfilled(len).map(|()| self.view().slice(kept..).fill(value))
    }

    /// [`resize`](Self::resize) that leaves the new elements arbitrary until they are written.
    #[inline]
    pub fn resize_unfilled(&mut self, len: usize) -> Result<(), Error> {
        let bytes = len.checked_mul(size_of::<T>()).ok_or(Error::Full)?;
        let offset = self.home.reallocate(self.offset, self.bytes, bytes)?;
        // The old block is no longer this box's to free.
        self.bytes = 0;
        *self = Self::of_slice(self.home, offset, len);
        Ok(())
    }
}

impl<T: ?Sized> Drop for MramBox<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.home.free(self.offset, self.bytes);
    }
}

impl<T: ?Sized> fmt::Debug for MramBox<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MramBox").field(&self.view).finish()
    }
}

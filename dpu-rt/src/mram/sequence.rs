//! What views of arrays and of slices can both do.

#![expect(unsafe_code, reason = "each part of a view is checked to lie within it")]

use core::ops::RangeBounds;

use dpu_sys::{MramAddress, chip::DMA_ALIGN};

use super::{Mram, transfer};
use crate::{Plain, bounds};

/// `[T; N]` or `[T]`, of plain data. An [`Mram`] of either has elements.
pub trait Sequence: sealed::Length {
    /// `T`.
    type Element: Plain;
}

mod sealed {
    pub trait Length {
        fn length(pointer: *const Self) -> usize;
    }
}

impl<T: Plain, const N: usize> Sequence for [T; N] {
    type Element = T;
}

impl<T: Plain> Sequence for [T] {
    type Element = T;
}

impl<T, const N: usize> sealed::Length for [T; N] {
    #[inline(always)]
    fn length(_: *const Self) -> usize {
        N
    }
}

impl<T> sealed::Length for [T] {
    #[inline(always)]
    fn length(pointer: *const Self) -> usize {
        pointer.len()
    }
}

impl<'a, T: Plain, S: Sequence<Element = T> + ?Sized> Mram<'a, S> {
    /// The number of elements.
    #[inline(always)]
    pub fn len(self) -> usize {
        S::length(self.pointer)
    }

    /// Whether there are no elements.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// All the elements, as a slice.
    #[inline(always)]
    pub fn as_slice(self) -> Mram<'a, [T]> {
        // SAFETY: it is the whole view.
        unsafe { self.part(0, self.len()) }
    }

    /// The element at `index`, to [`get`](Mram::get), [`set`](Mram::set) or
    /// [`update`](Mram::update) alone.
    ///
    /// # Panics
    ///
    /// If `index` is out of range.
    #[inline(always)]
    #[track_caller]
    pub fn at(self, index: usize) -> Mram<'a, T> {
        bounds::check_index(index, self.len());
        // SAFETY: the element is in the view.
        unsafe { Mram::from_address(self.address_of(index)) }
    }

    /// The elements in `range`.
    ///
    /// # Panics
    ///
    /// If they are not all in range.
    #[inline(always)]
    #[track_caller]
    pub fn slice(self, range: impl RangeBounds<usize>) -> Mram<'a, [T]> {
        let range = bounds::resolve(range, self.len());
        // SAFETY: the range is in the view.
        unsafe { self.part(range.start, range.end - range.start) }
    }

    /// The elements before `middle`, and the rest.
    ///
    /// # Panics
    ///
    /// If `middle` is past the end.
    #[inline(always)]
    #[track_caller]
    pub fn split_at(self, middle: usize) -> (Mram<'a, [T]>, Mram<'a, [T]>) {
        (self.slice(..middle), self.slice(middle..))
    }

    /// `len` values of any plain type, from `byte_offset` bytes into this view. This is how a
    /// kernel finds the arrays that the host put in the [heap](super::heap).
    ///
    /// # Panics
    ///
    /// If they do not all lie within this view, or are not aligned for `U`.
    #[inline(always)]
    #[track_caller]
    pub fn view<U: Plain>(self, byte_offset: usize, len: usize) -> Mram<'a, [U]> {
        let room = bounds::resolve(byte_offset.., self.len() * size_of::<T>());
        if let Some(capacity) = (room.end - room.start).checked_div(size_of::<U>()) {
            bounds::check_range(0, len, capacity);
        }
        let address = self.address().byte_add(byte_offset);
        let is_aligned = (address.offset() as usize).is_multiple_of(align_of::<U>().min(DMA_ALIGN));
        assert!(is_aligned, "the MRAM offset is not aligned for the type of the view");
        // SAFETY: the values are in the view and aligned, and any bytes are valid for both types.
        unsafe { Mram::from_raw_parts(address, len) }
    }

    /// Fills `into`, a slice, array or [`DmaBuf`](crate::DmaBuf), with the elements from `start` on.
    ///
    /// # Panics
    ///
    /// If they are not all in range.
    #[inline(always)]
    #[track_caller]
    pub fn read<B: AsMut<[T]> + ?Sized>(self, start: usize, into: &mut B) {
        let into = into.as_mut();
        bounds::check_range(start, into.len(), self.len());
        // SAFETY: the elements are in the view, and the slice holds as many.
        unsafe { transfer::read(self.address_of(start), into.as_mut_ptr(), into.len()) }
    }

    /// Replaces the elements from `start` on with `from`, a slice, array or
    /// [`DmaBuf`](crate::DmaBuf).
    ///
    /// # Panics
    ///
    /// If they are not all in range.
    #[inline(always)]
    #[track_caller]
    pub fn write<B: AsRef<[T]> + ?Sized>(self, start: usize, from: &B) {
        let from = from.as_ref();
        bounds::check_range(start, from.len(), self.len());
        // SAFETY: the elements are in the view.
        unsafe { transfer::write(self.address_of(start), from) }
    }

    /// # Safety
    ///
    /// The `len` elements from `start` on are in the view.
    #[inline(always)]
    pub(super) unsafe fn part(self, start: usize, len: usize) -> Mram<'a, [T]> {
        // SAFETY: they are, and elements keep the alignment of the first.
        unsafe { Mram::from_raw_parts(self.address_of(start), len) }
    }

    #[inline(always)]
    pub(super) fn address_of(self, index: usize) -> MramAddress {
        self.address().byte_add(index.wrapping_mul(size_of::<T>()))
    }
}

impl<'a, T: Plain, const N: usize> From<Mram<'a, [T; N]>> for Mram<'a, [T]> {
    #[inline(always)]
    fn from(array: Mram<'a, [T; N]>) -> Self {
        array.as_slice()
    }
}

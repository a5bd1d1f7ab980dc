//! WRAM for a block of MRAM.

#![expect(unsafe_code, reason = "only what a transfer has filled is lent out")]

use core::{fmt, mem::MaybeUninit, slice};

use dpu_sys::{chip::DMA_MAX_BYTES, ldma};

use super::{
    Mram, Sequence,
    split::{padded, skew_of},
    transfer,
};
use crate::{Plain, bounds};

/// 8-aligned room for up to `N` elements from MRAM.
///
/// Unlike a [`DmaBuf`](crate::DmaBuf) it costs nothing to make, because only what was loaded can be
/// seen, and an odd length costs no second transfer.
///
/// ```no_run
/// # use dpu_rt::prelude::*;
/// #[mram]
/// static TEXT: [u8; 4096];
///
/// let mut buffer = mram::Buffer::<u8, 64>::new();
/// let word = buffer.load(TEXT.slice(8..13));
/// word.make_ascii_uppercase();
/// TEXT.write(8, word);
/// ```
#[repr(C, align(8))]
pub struct Buffer<T, const N: usize>(MaybeUninit<[T; N]>);

impl<T: Plain, const N: usize> Buffer<T, N> {
    /// An empty buffer.
    #[inline(always)]
    pub const fn new() -> Self {
        Self(MaybeUninit::uninit())
    }

    /// Copies in all of `from`, and lends the copy.
    ///
    /// # Panics
    ///
    /// If it has more than `N` elements.
    #[inline(always)]
    #[track_caller]
    pub fn load<S: Sequence<Element = T> + ?Sized>(&mut self, from: Mram<'_, S>) -> &mut [T] {
        bounds::check_range(0, from.len(), N);
        let (address, bytes) = (from.address(), from.len() * size_of::<T>());
        let into = self.as_mut_ptr();
        // SAFETY: the elements fit, and so does the rest of their last word, because the buffer's
        // size is a multiple of 8. Any bytes are valid `T`s.
        unsafe {
            if skew_of::<T>(address) != 0 {
                transfer::read_by_call::<T>(address, into.cast(), bytes);
            } else if size_of::<Self>() > DMA_MAX_BYTES {
                transfer::read_words(address, into.cast(), padded(bytes));
            } else if bytes != 0 {
                ldma(into.cast(), address, padded(bytes));
            }
            slice::from_raw_parts_mut(into, from.len())
        }
    }

    /// The pointer is valid for the padding too.
    #[inline(always)]
    pub(super) fn as_mut_ptr(&mut self) -> *mut T {
        (&raw mut *self).cast()
    }
}

impl<T: Plain, const N: usize> Default for Buffer<T, N> {
    #[inline(always)]
    fn default() -> Self {
        Self::new()
    }
}

impl<T, const N: usize> fmt::Debug for Buffer<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer").finish_non_exhaustive()
    }
}

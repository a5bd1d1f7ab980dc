//! The view of a value in MRAM.

#![expect(unsafe_code, reason = "a view vouches for the MRAM behind it")]

use core::{fmt, marker::PhantomData, ptr};

use dpu_sys::{MramAddress, chip::DMA_ALIGN};

use super::transfer;
use crate::Plain;

/// A `T` in MRAM, as `&'a T` is one in WRAM: an [`#[mram]`](macro@crate::mram) variable, the
/// [heap](super::heap), an allocation, or a part of one of those.
///
/// Only DMA reaches MRAM, so the value is read and written by copy. Tasklets that write different
/// elements never disturb one another. Accesses to one element that no lock or barrier orders may
/// tear.
///
/// A transfer is one DMA instruction if it has 8 to 2048 bytes and its length and both addresses
/// are multiples of 8. Any other is split at run time.
///
/// ```no_run
/// use dpu_rt::prelude::*;
///
/// #[mram]
/// static SAMPLES: [i16; 1 << 20];
///
/// let mut block = DmaBuf::<i16, 512>::zeroed();
/// SAMPLES.read(1024, &mut block);
/// SAMPLES.write(3, &block[..5]);
/// let tail: Mram<[i16]> = SAMPLES.slice(1000..);
/// tail.at(0).set(-1);
/// ```
pub struct Mram<'a, T: ?Sized> {
    /// The offset in MRAM, a multiple of `T`'s alignment or of 8. It is kept as a pointer because a
    /// constant cannot turn one into a number, and so that a slice carries its length.
    pub(super) pointer: *const T,
    borrow: PhantomData<&'a ()>,
}

// SAFETY: the pointer is never dereferenced. The compiler assumes nothing of MRAM's contents, so a
// race there can only mix bytes, and any bytes are valid plain data.
unsafe impl<T: ?Sized> Sync for Mram<'_, T> {}
// SAFETY: as for `Sync`.
unsafe impl<T: ?Sized> Send for Mram<'_, T> {}

impl<T: ?Sized> Copy for Mram<'_, T> {}

impl<T: ?Sized> Clone for Mram<'_, T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Mram<'_, T> {
    /// # Safety
    ///
    /// The pointer's address is the MRAM offset of a `T` that the view may overwrite while it
    /// lives, and a multiple of `T`'s alignment or of 8.
    #[inline(always)]
    pub(super) const unsafe fn from_pointer(pointer: *const T) -> Self {
        Self { pointer, borrow: PhantomData }
    }

    /// Where the value starts, for the instructions of [`sys`](crate::sys).
    #[inline(always)]
    pub fn address(self) -> MramAddress {
        MramAddress::new(self.pointer.addr() as u32)
    }

    /// The same view, which the compiler now knows to start at a multiple of 8. Transfers from a
    /// view whose place is only known at run time then need no test and no code for other cases.
    ///
    /// # Panics
    ///
    /// If it does not start at a multiple of 8.
    #[inline(always)]
    #[track_caller]
    #[must_use]
    pub fn aligned(self) -> Self {
        assert!(self.pointer.addr().is_multiple_of(DMA_ALIGN), "the MRAM view is not 8-aligned");
        self
    }
}

impl<'a, T: Plain> Mram<'a, T> {
    /// The value at `address`.
    ///
    /// # Safety
    ///
    /// `address` is a multiple of `T`'s alignment or of 8, and the view may overwrite a `T` there
    /// while it lives.
    #[inline(always)]
    pub(crate) const unsafe fn from_address(address: MramAddress) -> Self {
        // SAFETY: the contracts are the same.
        unsafe { Self::from_pointer(ptr::without_provenance(address.offset() as usize)) }
    }

    /// Copies the value out.
    #[inline(always)]
    pub fn get(self) -> T {
        // SAFETY: `self` is the address of a `T`.
        unsafe { transfer::read_one(self.address()) }
    }

    /// Replaces the value.
    #[inline(always)]
    pub fn set(self, value: T) {
        // SAFETY: `self` is the address of a `T`.
        unsafe { transfer::write_one(self.address(), value) }
    }

    /// The value's bytes. With [`view`](Mram::view) and `offset_of!`, they lead to one field.
    #[inline(always)]
    pub fn bytes(self) -> Mram<'a, [u8]> {
        // SAFETY: it is the same memory, and any bytes are a valid `T`.
        unsafe { Mram::from_raw_parts(self.address(), size_of::<T>()) }
    }
}

impl<T: Plain> Mram<'_, [T]> {
    /// The `len` elements from `address` on.
    ///
    /// # Safety
    ///
    /// `address` is a multiple of `T`'s alignment or of 8, and the view may overwrite that many
    /// elements there while it lives.
    #[inline(always)]
    pub(crate) const unsafe fn from_raw_parts(address: MramAddress, len: usize) -> Self {
        let first = ptr::without_provenance(address.offset() as usize);
        // SAFETY: the contracts are the same.
        unsafe { Self::from_pointer(ptr::slice_from_raw_parts(first, len)) }
    }
}

impl<'a, T, const N: usize> Mram<'a, [T; N]> {
    /// [`as_slice`](Self::as_slice) for constants.
    pub(crate) const fn unsize(self) -> Mram<'a, [T]> {
        Mram { pointer: self.pointer, borrow: PhantomData }
    }
}

impl<T: ?Sized> fmt::Debug for Mram<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.address().fmt(f)
    }
}

//! MRAM variables.

#![expect(unsafe_code, reason = "a handle vouches for the MRAM behind it")]

use core::{cell::UnsafeCell, fmt, mem::MaybeUninit, slice};

use dpu_sys::MramAddress;

use crate::{Plain, bounds, transfer};

/// The address of a `T` in MRAM: an [`#[mram]`](macro@crate::mram) variable, or an element of one.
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
/// SAMPLES.at(0).set(-1);
/// ```
#[derive(Clone, Copy)]
pub struct Mram<T> {
    /// The ELF address, because a constant cannot turn a pointer into a number.
    pointer: *const T,
}

// SAFETY: the pointer is never dereferenced. The compiler assumes nothing of MRAM's contents, so a
// race there can only mix bytes, and any bytes are a valid `T`.
unsafe impl<T: Send> Sync for Mram<T> {}
// SAFETY: as for `Sync`.
unsafe impl<T: Send> Send for Mram<T> {}

impl<T: Plain> Mram<T> {
    /// Copies the value out.
    #[inline]
    pub fn get(&self) -> T {
        // SAFETY: `self` is the address of a `T`.
        unsafe { transfer::read_one(self.address()) }
    }

    /// Replaces the value.
    #[inline]
    pub fn set(&self, value: T) {
        let value = transfer::Aligned(value);
        // SAFETY: `self` is the address of a `T`.
        unsafe { transfer::write(self.address(), slice::from_ref(&value.0)) }
    }

    /// Where the value starts, for the instructions of [`sys`](crate::sys).
    #[inline(always)]
    pub fn address(&self) -> MramAddress {
        MramAddress::of_static(self.pointer)
    }
}

impl<T: Plain, const N: usize> Mram<[T; N]> {
    /// The number of elements.
    #[inline]
    #[expect(clippy::len_without_is_empty, reason = "the length is a constant")]
    pub const fn len(&self) -> usize {
        N
    }

    /// The element at `index`, to [`get`](Self::get) or [`set`](Self::set) alone.
    ///
    /// # Panics
    ///
    /// If `index` is out of range.
    #[inline]
    #[track_caller]
    pub fn at(&self, index: usize) -> Mram<T> {
        bounds::check_index::<N>(index);
        self.element(index)
    }

    /// Fills `into`, a slice, array or [`DmaBuf`](crate::DmaBuf), with the elements from `start` on.
    ///
    /// # Panics
    ///
    /// If they are not all in range.
    #[inline(always)]
    #[track_caller]
    pub fn read<B: AsMut<[T]> + ?Sized>(&self, start: usize, into: &mut B) {
        let into = into.as_mut();
        bounds::check_range::<N>(start, into.len());
        // SAFETY: the elements are in the array, and the slice holds as many.
        unsafe { transfer::read(self.element(start).address(), into.as_mut_ptr(), into.len()) }
    }

    /// Replaces the elements from `start` on with `from`, a slice, array or
    /// [`DmaBuf`](crate::DmaBuf).
    ///
    /// # Panics
    ///
    /// If they are not all in range.
    #[inline(always)]
    #[track_caller]
    pub fn write<B: AsRef<[T]> + ?Sized>(&self, start: usize, from: &B) {
        let from = from.as_ref();
        bounds::check_range::<N>(start, from.len());
        // SAFETY: the elements are in the array.
        unsafe { transfer::write(self.element(start).address(), from) }
    }

    #[inline(always)]
    fn element(&self, index: usize) -> Mram<T> {
        Mram { pointer: self.pointer.cast::<T>().wrapping_add(index) }
    }
}

impl<T> fmt::Debug for Mram<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        MramAddress::of_static(self.pointer).fmt(f)
    }
}

/// The static that reserves the room of an `#[mram]` variable.
#[repr(transparent)]
pub struct MramStorage<T>(UnsafeCell<MaybeUninit<T>>);

// SAFETY: it gives no access to its contents.
unsafe impl<T> Sync for MramStorage<T> {}

/// Room that the loader fills with `value`.
pub const fn mram_storage<T: Plain>(value: T) -> MramStorage<T> {
    MramStorage(UnsafeCell::new(MaybeUninit::new(value)))
}

/// Room that the loader leaves alone.
pub const fn mram_uninit<T: Plain>() -> MramStorage<T> {
    MramStorage(UnsafeCell::new(MaybeUninit::uninit()))
}

impl<T> MramStorage<T> {
    /// The variable that `storage` holds.
    ///
    /// # Safety
    ///
    /// `storage` is a static in an MRAM section.
    pub const unsafe fn handle(storage: *const Self) -> Mram<T> {
        Mram { pointer: storage.cast() }
    }
}

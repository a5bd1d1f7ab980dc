//! WRAM variables that the host can see.

#![expect(unsafe_code, reason = "tasklets share these variables without a lock")]

use core::{cell::UnsafeCell, fmt, mem::MaybeUninit};

use dpu_sys::data::zeroed;

use crate::{Plain, bounds};

/// A [`#[host]`](macro@crate::host) variable, or an element of one.
///
/// It is read and written by copy. Accesses by two tasklets that no lock or barrier orders may
/// tear: a reader then sees parts of both values.
///
/// ```
/// use dpu_rt::prelude::*;
///
/// #[host]
/// static COUNTS: [u32; 4] = [1, 2, 3, 4];
///
/// COUNTS.at(0).set(COUNTS.at(3).get());
/// COUNTS.write(1, &[0, 0]);
/// assert_eq!(COUNTS.get(), [4, 0, 0, 4]);
/// ```
#[repr(transparent)]
pub struct Host<T>(UnsafeCell<T>);

// SAFETY: no reference to the contents is ever made. Every access is a volatile load or store of
// an integer, which LLVM leaves to the hardware even in a race, and any mix of bytes is a valid `T`.
unsafe impl<T: Send> Sync for Host<T> {}

/// The initialiser of a `#[host]` static.
pub const fn host<T: Plain>(value: T) -> Host<T> {
    Host(UnsafeCell::new(value))
}

/// The same for one that gives no value.
pub const fn host_zeroed<T: Plain>() -> Host<T> {
    host(zeroed())
}

impl<T: Plain> Host<T> {
    /// Copies the value out.
    #[inline]
    pub fn get(&self) -> T {
        let mut value = MaybeUninit::uninit();
        // SAFETY: both sides hold one `T`, which the copy initialises.
        unsafe {
            copy(Shared::Source, self.0.get(), value.as_mut_ptr(), 1);
            value.assume_init()
        }
    }

    /// Replaces the value.
    #[inline]
    pub fn set(&self, value: T) {
        // SAFETY: both sides hold one `T`.
        unsafe { copy(Shared::Destination, &value, self.0.get(), 1) }
    }
}

impl<T: Plain, const N: usize> Host<[T; N]> {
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
    pub fn at(&self, index: usize) -> &Host<T> {
        bounds::check_index(index, N);
        // SAFETY: the element is inside the cell, and `Host` is transparent.
        unsafe { &*self.0.get().cast::<Host<T>>().add(index) }
    }

    /// Sets every element to `value`. Unlike [`set`](Self::set), it needs no copy of the array on
    /// the stack.
    #[inline]
    pub fn fill(&self, value: T) {
        (0..N).for_each(|index| self.at(index).set(value));
    }

    /// Fills `into` with the elements from `start` on.
    ///
    /// # Panics
    ///
    /// If they are not all in range.
    #[inline]
    #[track_caller]
    pub fn read<B: AsMut<[T]> + ?Sized>(&self, start: usize, into: &mut B) {
        let into = into.as_mut();
        bounds::check_range(start, into.len(), N);
        // SAFETY: both sides hold `into.len()` elements.
        unsafe {
            let from = self.0.get().cast::<T>().add(start);
            copy(Shared::Source, from, into.as_mut_ptr(), into.len());
        }
    }

    /// Replaces the elements from `start` on with `from`.
    ///
    /// # Panics
    ///
    /// If they are not all in range.
    #[inline]
    #[track_caller]
    pub fn write<B: AsRef<[T]> + ?Sized>(&self, start: usize, from: &B) {
        let from = from.as_ref();
        bounds::check_range(start, from.len(), N);
        // SAFETY: both sides hold `from.len()` elements.
        unsafe {
            let into = self.0.get().cast::<T>().add(start);
            copy(Shared::Destination, from.as_ptr(), into, from.len());
        }
    }
}

impl<T: Plain + fmt::Debug> fmt::Debug for Host<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Host").field(&self.get()).finish()
    }
}

/// The side of a copy that other tasklets can reach. The other stays open to optimisation.
#[derive(Clone, Copy)]
enum Shared {
    Source,
    Destination,
}

/// Copies in the widest integers that `T`'s alignment allows. One volatile access to a whole array
/// would take an instruction for each element.
///
/// # Safety
///
/// Both pointers are aligned and valid for `count` elements.
#[inline(always)]
unsafe fn copy<T: Plain>(shared: Shared, from: *const T, into: *mut T, count: usize) {
    macro_rules! copy_as {
        ($unit:ty) => {{
            let (from, into) = (from.cast::<$unit>(), into.cast::<$unit>());
            for index in 0..count * (size_of::<T>() / size_of::<$unit>()) {
                // SAFETY: the unit divides `T`'s alignment, and so its size. `T` has no padding.
                unsafe {
                    match shared {
                        Shared::Source => into.add(index).write(from.add(index).read_volatile()),
                        Shared::Destination => into.add(index).write_volatile(*from.add(index)),
                    }
                }
            }
        }};
    }
    match const { align_of::<T>() } {
        1 => copy_as!(u8),
        2 => copy_as!(u16),
        4 => copy_as!(u32),
        _ => copy_as!(u64),
    }
}

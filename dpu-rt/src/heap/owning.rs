//! What the boxes in WRAM have in common.

#![expect(unsafe_code, reason = "a box is a pointer to a value that it owns")]

use core::ptr::NonNull;

/// Gives a box the traits of `std`'s. Its field `value` must point to a `T` that it alone owns, and
/// its other fields must be `Send` and `Sync`.
macro_rules! owning_pointer {
    ($name:ident $(, T: ?$sized:ident)?) => {
        // SAFETY: the box owns its value, and the allocator has a lock.
        unsafe impl<T: Send $(+ ?$sized)?> Send for $name<'_, T> {}
        // SAFETY: a shared box gives only `&T`.
        unsafe impl<T: Sync $(+ ?$sized)?> Sync for $name<'_, T> {}

        impl<T $(: ?$sized)?> core::ops::Deref for $name<'_, T> {
            type Target = T;

            #[inline(always)]
            fn deref(&self) -> &T {
                // SAFETY: the box owns its value.
                unsafe { self.value.as_ref() }
            }
        }

        impl<T $(: ?$sized)?> core::ops::DerefMut for $name<'_, T> {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut T {
                // SAFETY: the box owns its value, and is borrowed exclusively.
                unsafe { self.value.as_mut() }
            }
        }

        impl<T $(: ?$sized)?> AsRef<T> for $name<'_, T> {
            #[inline(always)]
            fn as_ref(&self) -> &T {
                self
            }
        }

        impl<T $(: ?$sized)?> AsMut<T> for $name<'_, T> {
            #[inline(always)]
            fn as_mut(&mut self) -> &mut T {
                self
            }
        }

        impl<T: PartialEq $(+ ?$sized)?> PartialEq for $name<'_, T> {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                **self == **other
            }
        }

        impl<T: Eq $(+ ?$sized)?> Eq for $name<'_, T> {}

        impl<T: core::fmt::Debug $(+ ?$sized)?> core::fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                T::fmt(self, f)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: crate::Format $(+ ?$sized)?> crate::Format for $name<'_, T> {
            #[inline]
            fn format(&self, f: crate::Formatter<'_>) {
                T::format(self, f);
            }
        }

        impl<T> $name<'_, T> {
            /// Moves the value out, and frees its room.
            #[inline]
            pub fn into_inner(this: Self) -> T {
                let this = core::mem::ManuallyDrop::new(this);
                // SAFETY: the value is read once, and the box is not used or dropped afterwards.
                unsafe {
                    let value = this.value.read();
                    this.free(core::alloc::Layout::new::<T>());
                    value
                }
            }
        }

        impl<T $(: ?$sized)?> Drop for $name<'_, T> {
            #[inline]
            fn drop(&mut self) {
                let layout = core::alloc::Layout::for_value::<T>(self);
                // SAFETY: the box owns its value, and ends here. No lock is held while the value is
                // dropped, so it may hold other boxes.
                unsafe {
                    self.value.drop_in_place();
                    self.free(layout);
                }
            }
        }
    };
}

/// Writes the elements from `from` up to `len`, and returns the whole slice.
///
/// # Safety
///
/// `start` is aligned, and valid for writing `len` elements.
#[inline(always)]
pub unsafe fn fill<T>(
    start: NonNull<u8>,
    from: usize,
    len: usize,
    mut element: impl FnMut(usize) -> T,
) -> NonNull<[T]> {
    let start = start.cast::<T>();
    for index in from..len {
        // SAFETY: the index is below `len`.
        unsafe { start.add(index).write(element(index)) };
    }
    NonNull::slice_from_raw_parts(start, len)
}

//! A value for each tasklet.

#![expect(unsafe_code, reason = "cells are shared because each tasklet reaches only its own")]

use core::{
    cell::{Cell, Ref, RefCell, RefMut},
    fmt,
    mem::{self, MaybeUninit},
};

use dpu_sys::chip::MAX_TASKLETS;

use crate::tasklet;

/// A value of which each tasklet has its own, as with `thread_local!`. It needs no lock, and
/// persists from launch to launch.
///
/// There is room for `N` tasklets; give the kernel's count to save WRAM. Every method panics on a
/// tasklet whose index is `N` or more, and on a borrow that a [`RefCell`] would refuse.
///
/// ```no_run
/// use dpu_rt::sync::PerTasklet;
///
/// static SEED: PerTasklet<u32> = PerTasklet::new(1);
///
/// fn next_random() -> u32 {
///     let mut seed = SEED.borrow_mut();
///     *seed ^= *seed << 13;
///     *seed ^= *seed >> 17;
///     *seed ^= *seed << 5;
///     *seed
/// }
/// ```
pub struct PerTasklet<T, const N: usize = MAX_TASKLETS>([RefCell<T>; N]);

// SAFETY: a tasklet reaches only its own cell, and `Ref` and `RefMut` cannot leave it. The values
// come from whoever made `self`, hence `Send`.
unsafe impl<T: Send, const N: usize> Sync for PerTasklet<T, N> {}

impl<T, const N: usize> PerTasklet<T, N> {
    /// Gives each tasklet a copy of `value`.
    pub const fn new(value: T) -> Self
    where
        T: Copy,
    {
        Self::from_array([value; N])
    }

    /// Gives each tasklet the value at its index. For a type that is not `Copy`, write
    /// `from_array([const { Vec::new() }; _])`.
    pub const fn from_array(values: [T; N]) -> Self {
        let mut cells = MaybeUninit::<[RefCell<T>; N]>::uninit();
        let mut index = 0;
        // `array::map` is not `const`.
        while index < N {
            // SAFETY: both arrays have this element, and `values` is forgotten below.
            unsafe {
                let cell = RefCell::new(values.as_ptr().add(index).read());
                cells.as_mut_ptr().cast::<RefCell<T>>().add(index).write(cell);
            }
            index += 1;
        }
        mem::forget(values);
        // SAFETY: the loop wrote every element.
        Self(unsafe { cells.assume_init() })
    }

    /// Borrows this tasklet's value.
    #[inline]
    #[track_caller]
    pub fn borrow(&self) -> Ref<'_, T> {
        let Ok(value) = self.own().try_borrow() else {
            panic!("this tasklet's value is already borrowed mutably")
        };
        value
    }

    /// Borrows this tasklet's value to change it.
    #[inline]
    #[track_caller]
    pub fn borrow_mut(&self) -> RefMut<'_, T> {
        let Ok(value) = self.own().try_borrow_mut() else {
            panic!("this tasklet's value is already borrowed")
        };
        value
    }

    /// A copy of this tasklet's value.
    #[inline]
    #[track_caller]
    pub fn get(&self) -> T
    where
        T: Copy,
    {
        *self.borrow()
    }

    /// Changes this tasklet's value.
    #[inline]
    #[track_caller]
    pub fn set(&self, value: T) {
        self.replace(value);
    }

    /// Changes this tasklet's value, and returns the old one.
    #[inline]
    #[track_caller]
    pub fn replace(&self, value: T) -> T {
        mem::replace(&mut self.borrow_mut(), value)
    }

    #[inline(always)]
    #[track_caller]
    fn own(&self) -> &RefCell<T> {
        &self.0[tasklet::id()]
    }
}

impl<T, const N: usize> fmt::Debug for PerTasklet<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PerTasklet").finish_non_exhaustive()
    }
}

/// A flag of which each tasklet has its own, in one byte.
pub(super) struct OwnFlag([Cell<bool>; MAX_TASKLETS]);

// SAFETY: a tasklet reaches only its own cell.
unsafe impl Sync for OwnFlag {}

impl OwnFlag {
    pub const fn new() -> Self {
        Self([const { Cell::new(false) }; MAX_TASKLETS])
    }

    #[inline(always)]
    pub fn replace(&self, value: bool) -> bool {
        self.0[tasklet::id()].replace(value)
    }
}

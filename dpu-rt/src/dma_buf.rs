//! WRAM buffers that DMA reaches directly.

use core::{
    ops::{Deref, DerefMut},
    slice,
};

use dpu_sys::data::zeroed;

use crate::{Format, Plain};

/// An 8-aligned `[T; N]`, to which it dereferences.
///
/// [`Mram::read`](crate::Mram::read) and [`write`](crate::Mram::write) take any slice, but only an
/// aligned one is sure to move without a further copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(8))]
pub struct DmaBuf<T, const N: usize>([T; N]);

impl<T: Plain, const N: usize> DmaBuf<T, N> {
    /// A buffer that holds `elements`.
    #[inline(always)]
    pub const fn new(elements: [T; N]) -> Self {
        Self(elements)
    }

    /// A buffer of zeros.
    #[inline(always)]
    pub const fn zeroed() -> Self {
        Self(zeroed())
    }
}

impl<T: Plain, const N: usize> Default for DmaBuf<T, N> {
    #[inline(always)]
    fn default() -> Self {
        Self::zeroed()
    }
}

impl<T, const N: usize> Deref for DmaBuf<T, N> {
    type Target = [T; N];

    #[inline(always)]
    fn deref(&self) -> &[T; N] {
        &self.0
    }
}

impl<T, const N: usize> DerefMut for DmaBuf<T, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T; N] {
        &mut self.0
    }
}

impl<T, const N: usize> AsRef<[T]> for DmaBuf<T, N> {
    #[inline(always)]
    fn as_ref(&self) -> &[T] {
        &self.0
    }
}

impl<T, const N: usize> AsMut<[T]> for DmaBuf<T, N> {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<'a, T, const N: usize> IntoIterator for &'a DmaBuf<T, N> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl<'a, T, const N: usize> IntoIterator for &'a mut DmaBuf<T, N> {
    type Item = &'a mut T;
    type IntoIter = slice::IterMut<'a, T>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.0.iter_mut()
    }
}

#[diagnostic::do_not_recommend]
impl<T: Format, const N: usize> Format for DmaBuf<T, N> {
    #[inline]
    fn format(&self, f: crate::Formatter<'_>) {
        self.0.format(f);
    }
}
